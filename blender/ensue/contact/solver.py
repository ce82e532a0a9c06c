"""One contact effect's skins and colliders, solved again whenever Blender has moved any of them."""
import math
from typing import Any, NamedTuple, Optional

import numpy as np

from .. import effects, library, values
from ..cast import Cast
from ..changes import Changes
from ..exchange.cache import Array
from ..exchange.cast import SURFACES
from ..messages import Messages, Problem
from ..tables import TABLES
from . import ellipsoids, profile, stand_ins
from .bodies import Body, Layer, Member
from .colliders import Ground, Prop, Solid

PARAMETERS = TABLES["contact"].parameters
CARRY_LATTICE = 10  # cells, when objects are carried and no number is given
SHAPING = [each for each in PARAMETERS.values()
           if each.per_name and hasattr(library.ColliderSettings, each.attribute)]


class Plan(NamedTuple):
    """All that a solver is built for. When it changes, another is built."""
    skins: list[list[Any]]
    carried: list[Any]
    solids: list[tuple[Any, str, bool]]  # each with its shape, and whether it is a container
    parts: list[str]
    has_ground: bool
    ground_image: Optional[str]
    mode: str  # the viewport and the render have meshes of their own


class Settings:
    """The settings as they are evaluated for this frame."""

    def __init__(self, effect: Any, graph: Any, cast: Cast) -> None:
        holder = effects.settings_of(effect.evaluated_get(graph))
        self.given = {name: values.read(holder, parameter) for name, parameter in PARAMETERS.items()
                      if parameter.type != "names"}
        self._overrides = [
            ([thing.name for thing in cast.family(each.thing)] if each.thing else [each.text],
             each.parameter.name, values.read(each.holder, each.parameter, is_override=True))
            for each in values.overrides(holder)]

    def given_for(self, name: str) -> dict[str, Any]:
        return {**self.given,
                **{flag: value for names, flag, value in self._overrides if name in names}}

    def layers(self, flag: str) -> list[Layer]:
        return [("", self.given[flag])] + [(name, value) for names, each, value in self._overrides
                                           if each == flag for name in names]

    def targets(self) -> set[str]:
        return {name for names, flag, _ in self._overrides if flag not in library.MAPS
                for name in names}

    def images(self) -> list[Any]:
        return values.images([*self.given.values(), *(value for _, _, value in self._overrides)])


def make_plan(effect: Any, cast: Cast, settings: Settings, graph: Any) -> Plan:
    skins = [[each for each in family if each.type in SURFACES] for family in cast.families("skin")]
    parts = list(dict.fromkeys(each.text for each in effects.settings_of(effect).part if each.text))
    image = settings.given["ground-map"]
    has_ground = settings.given["ground"] is not None or bool(image)
    containers, pressing = cast.members("inside"), cast.members("inside", "collider")
    if not (pressing or parts or has_ground):
        pressing = [each for each in cast.bystanders(graph.view_layer)
                    if not stand_ins.is_one(each)] + cast.members("skin")
    solids = [(each, settings.given_for(each.name)["shape"], each in containers)
              for each in pressing if each.type in SURFACES]
    for each in filter(stand_ins.is_one, (*pressing, *cast.members("skin"))):
        raise Problem(f"{each.name} is itself live; bake it first, or use a single effect")
    carried = [each for each in cast.members("carry") if each.type in SURFACES]
    if not all(skins):
        raise Problem("an instance cannot be a skin; make it real with Object > Apply")
    return Plan(skins, carried, solids, parts, has_ground, image and image.name, graph.mode)


def _share(own: float, other: float) -> float:
    """Of the overlap of two skins, where each may have said how much it takes."""
    if math.isnan(own):
        return 0.5 if math.isnan(other) else 1 - other
    if math.isnan(other):
        return own
    return own / (own + other) if own + other else 0.5


class Solver:
    def __init__(self, effect: Any, plan: Plan, graph: Any, messages: Messages) -> None:
        self.plan, self.graph_id = plan, graph.as_pointer()
        self.profile: tuple[Any, ...] = ()  # as it was at the last solve
        context = library.Context()
        records = {each.source: each for each in effect.ensue.stand_ins}
        self._stand_ins = {source: record.object for source, record in records.items()}
        self.bodies = [Body(context, [Member(each, graph) for each in family],
                            [records[each] for each in family]) for family in plan.skins]
        self._carried = [Member(each, graph) for each in plan.carried]
        self._props: list[Prop] = []
        self._written: dict[Any, Array] = {}
        for source, shape, is_container in plan.solids:
            self._add_solid(context, graph, source, shape, is_container)
        self._parts = [prop for part in plan.parts for prop in self._fit(graph, part, messages)]
        self._props += self._parts
        if plan.has_ground:  # last, to have the last word
            self._props.append(Ground(context, self.bodies[0], plan.ground_image))
        if not self._props:
            messages.warn(f'nothing presses on {self.bodies[0].name} yet; pick a "Collider", set '
                          'the "Ground" or fit body parts')

    def _add_solid(self, context: library.Context, graph: Any, source: Any, shape: str,
                   is_container: bool) -> None:
        owner, member = next(((body, member) for body in self.bodies for member in body.members
                              if member.source == source), (None, None))
        if not owner or len(self.bodies) > 1:
            solid = Solid(context, member or Member(source, graph), shape, self.bodies[0], owner)
            solid.is_container = is_container
            self._props.append(solid)

    def _fit(self, graph: Any, part: str, messages: Messages) -> list[Prop]:
        found = [(body, body.weights(graph, part)) for body in self.bodies]
        if all(weights is None for _, weights in found):
            messages.warn(f"the skin has no vertex group called {part}; choose another body part")
        fitted = []
        for body, weights in found:
            try:
                if weights is not None:
                    fitted.append(Prop(body.contact.fit_part(weights), part, body))
            except Problem:
                messages.warn(f"{part} has too few points to fit an ellipsoid to; weight more")
        return fitted

    def follow(self, changes: Changes) -> bool:
        """Reads the skins' poses. False if their faces have changed."""
        for member in self._carried:
            member.follow(changes)
        return all(member.follow(changes) for body in self.bodies for member in body.members)

    def unknown_targets(self, settings: Settings) -> set[str]:
        return settings.targets() - {prop.name for prop in self._props}

    def _place(self, prop: Prop, changes: Changes, settings: Settings) -> None:
        given = settings.given_for(prop.name)
        prop.settings = library.collider_settings()
        for parameter in SHAPING:
            if given[parameter.name] is not None:
                setattr(prop.settings, parameter.attribute, given[parameter.name])
        prop.settings.inside = prop.is_container
        prop.place(changes, given)

    def _ready(self, prop: Prop, body: Body, heights: Optional[Array]) -> None:
        """Of two skins the first takes its share, and the second clears the first's new shape."""
        assert prop.collider
        settings = library.ColliderSettings.from_buffer_copy(prop.settings)
        if isinstance(prop, Solid) and prop.owner:
            own = next((each for each in self._props if each.member and each.owner is body), None)
            is_done = (self.bodies.index(prop.owner) < self.bodies.index(body)
                       and prop.shape == "mesh")
            settings.share = (_share(settings.share, own.settings.share) if own and not is_done
                              else math.nan)
            if is_done:
                prop.take_shape(prop.owner.result)
        prop.collider.set(settings, heights)

    def _write(self, member: Member, moves: Array, fields: Array) -> None:
        offsets = member.to_local(moves)
        if not np.array_equal(offsets, self._written.get(member.source, ())):
            self._written[member.source] = offsets
            stand_ins.write(self._stand_ins[member.source], offsets, fields)

    def solve(self, effect: Any, changes: Changes, settings: Settings) -> None:
        whole = library.contact_settings()
        whole.lattice = settings.given["lattice"] or (CARRY_LATTICE if self._carried else 0)
        whole.keep_volume = settings.given["keep-volume"]
        heights = profile.heights(effects.settings_of(effect))
        self.profile = profile.shape(effects.settings_of(effect))
        for body in self.bodies:
            body.pose()
        for prop in self._props:
            self._place(prop, changes, settings)
        for body in self.bodies:
            for flag in library.MAPS:
                body.set_map(changes.graph, PARAMETERS[flag], settings.layers(flag))
            pressing = [prop for prop in self._props
                        if prop.collider and not (prop.member and prop.owner is body)]
            for prop in pressing:
                self._ready(prop, body, heights)
            body.result = body.contact.deform(whole, [prop.collider for prop in pressing
                                                      if prop.collider])
            moves, fields = body.result - body.points, body.contact.depths_and_bulges()
            for member, at in zip(body.members, body.ranges):
                self._write(member, moves[at], fields[:, at])
        for member in self._carried:
            points = member.world_points()
            self._write(member, self.bodies[0].contact.carry(points) - points,
                        np.zeros((2, len(points))))
        if settings.given["show-colliders"] and self.plan.mode == "VIEWPORT":
            ellipsoids.draw(effect, [prop.collider.matrix() for prop in self._parts
                                     if prop.collider])
