"""Which objects an effect's pickers stand for."""
from typing import Any, Iterator

from . import effects, hints
from .exchange.selection import SURFACES, collections_of
from .problems import Problem
from .tables import TABLES


def _has_surface(thing: Any) -> bool:
    return bool(thing.type in SURFACES or thing.instance_collection)


class Cast:
    """A picked object brings its children, but for those that are picked themselves."""

    def __init__(self, scene: Any, effect: Any) -> None:
        self._scene, self._effect = scene, effect
        self._table = TABLES[effect.ensue.kind]
        settings = effects.settings_of(effect)
        self._picks = {name: list(dict.fromkeys(
                           each.object for each in getattr(settings, parameter.attribute)
                           if effects.is_in(scene, each.object)))
                       for name, parameter in self._table.parameters.items()
                       if parameter.picks_objects}
        self._picked = {thing for things in self._picks.values() for thing in things}
        self._own = effects.own_objects(effect)
        self._stood_in_for = {each.object for each in scene.ensue.originals if not each.was_hidden}
        self._children: dict[Any, list[Any]] = {}
        for thing in scene.objects:
            if thing.parent:
                self._children.setdefault(thing.parent, []).append(thing)

    def _renders(self, thing: Any) -> bool:
        return thing not in self._own and (not thing.hide_render or thing in self._stood_in_for)

    def _descendants(self, thing: Any) -> Iterator[Any]:
        for child in self._children.get(thing, ()):
            if child not in self._picked:
                yield child
                yield from self._descendants(child)

    def family(self, thing: Any) -> list[Any]:
        members = [thing, *filter(self._renders, self._descendants(thing))]
        return list(filter(_has_surface, members))

    def families(self, role: str) -> list[list[Any]]:
        return [members for members in map(self.family, self._picks[role]) if members]

    def members(self, *roles: str) -> list[Any]:
        return list(dict.fromkeys(thing for role in roles for members in self.families(role)
                                  for thing in members))

    def everyone(self) -> list[Any]:
        return self.members(*self._picks)

    def bystanders(self, view_layer: Any) -> list[Any]:
        """The objects that render and have no role."""
        shown = {thing for collection, _, renders in collections_of(view_layer) if renders
                 for thing in collection.objects}
        shown.difference_update(self.everyone(), self._own)
        return sorted((thing for thing in shown if _has_surface(thing) and not thing.hide_render),
                      key=lambda thing: str(thing.name))

    def check(self) -> None:
        settings = effects.settings_of(self._effect)
        for role in self._picks:
            parameter = self._table.parameters[role]
            for thing in (each.object for each in getattr(settings, parameter.attribute)):
                if thing and not effects.is_in(self._scene, thing):
                    raise Problem(f'{thing.name} is no longer in the scene; take it out of '
                                  f'"{parameter.label}"')
                if thing and not self.family(thing):
                    raise Problem(f'{thing.name} has no surface, nor have its children; pick '
                                  f'another for "{parameter.label}"')
        subject = self._table.parameters[hints.REPLACED[self._table.name][0]]
        if not self._picks[subject.name]:
            raise Problem(f'there is nothing to work on; pick an object for "{subject.label}"')
