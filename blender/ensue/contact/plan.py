"""What a contact effect's pickers and settings ask for."""
from typing import Any, NamedTuple, Optional

from .. import effects, library, values
from ..cast import Cast
from ..exchange.selection import SURFACES
from ..problems import Problem
from ..tables import TABLES
from . import stand_ins
from .painting import Layer

PARAMETERS = TABLES["contact"].parameters


class Settings:
    """As they are evaluated for this frame."""

    def __init__(self, effect: Any, graph: Any, cast: Cast) -> None:
        holder = effects.settings_of(effect.evaluated_get(graph))
        self.given = {name: values.read(holder, parameter) for name, parameter in PARAMETERS.items()
                      if parameter.type != "names"}
        self._overrides = [
            ([thing.name for thing in cast.family(each.thing)] if each.thing else [each.text],
             each.parameter.name, values.read(each.holder, each.parameter, is_override=True))
            for each in values.overrides(holder)]

    def given_for(self, name: Optional[str]) -> dict[str, Any]:
        """All but the maps."""
        own = {flag: value for names, flag, value in self._overrides if name in names}
        return {flag: value for flag, value in {**self.given, **own}.items()
                if PARAMETERS[flag].type != "map"}

    def layers(self, flag: str) -> list[Layer]:
        return [("", self.given[flag])] + [(name, value) for names, each, value in self._overrides
                                           if each == flag for name in names]

    def targets(self) -> set[str]:
        return {name for names, flag, _ in self._overrides if flag not in library.MAPS
                for name in names}

    def images(self) -> list[Any]:
        return values.images([*self.given.values(), *(value for _, _, value in self._overrides)])


class Plan(NamedTuple):
    """All that a stage is read for. When it changes, another is read."""
    skins: list[list[Any]]
    carried: list[Any]
    solids: list[tuple[Any, str, bool]]  # each with its shape, and whether it is a container
    parts: list[str]
    has_ground: bool
    ground_image: Optional[str]

    def deformed(self) -> list[Any]:
        return list(dict.fromkeys([*(each for skin in self.skins for each in skin), *self.carried]))

    def members(self) -> list[Any]:
        return list(dict.fromkeys([*self.deformed(), *(each for each, _, _ in self.solids)]))


def make_plan(effect: Any, cast: Cast, settings: Settings, view_layer: Any) -> Plan:
    skins = [[each for each in family if each.type in SURFACES] for family in cast.families("skin")]
    if not all(skins):
        raise Problem("an instance cannot be a skin; make it real with Object > Apply")
    parts = list(dict.fromkeys(each.text for each in effects.settings_of(effect).part if each.text))
    image = settings.given["ground-map"]
    has_ground = settings.given["ground"] is not None or bool(image)
    containers, pressing = cast.members("inside"), cast.members("inside", "collider")
    if not (pressing or parts or has_ground):
        pressing = [each for each in cast.bystanders(view_layer)
                    if not stand_ins.is_one(each)] + cast.members("skin")
    for each in filter(stand_ins.is_one, (*pressing, *cast.members("skin"))):
        raise Problem(f"{each.name} is itself live; bake it first, or use a single effect")
    lone_skin = skins[0] if len(skins) == 1 else []  # which cannot press on itself
    solids = [(each, settings.given_for(each.name)["shape"], each in containers)
              for each in pressing if each.type in SURFACES and each not in lone_skin]
    carried = [each for each in cast.members("carry") if each.type in SURFACES]
    return Plan(skins, carried, solids, parts, has_ground, image and image.name)
