"""Reads a plan's objects from Blender, as a stage and its moments."""
from typing import Any, Callable, Iterator, Optional

import numpy as np

from .. import effects, library, maps, surfaces
from ..exchange.cache import Mesh
from . import profile, stand_ins
from .painting import Painter
from .plan import PARAMETERS, Plan, Settings
from .stage import Moment, Part, Pose, Skin, Solid, Stage


def _pose(source: Any, graph: Any, known: Optional[Mesh], has_reshaped: bool) -> Pose:
    thing = source.evaluated_get(graph)
    mesh = known if known and not has_reshaped else surfaces.read(thing, known)
    return Pose(mesh, np.array(thing.matrix_world))


class Reader:
    def __init__(self, effect: Any, plan: Plan, graph: Any, warn: Callable[[str], None]) -> None:
        self.plan, self.members = plan, plan.members()
        self.poses = [_pose(each, graph, None, True) for each in self.members]
        self.has_rests = True  # unless a skin has been given other points since they were taken
        skins = [self._skin(effect, family) for family in plan.skins]
        self._painters = [Painter(family, skin.rests) for family, skin in zip(plan.skins, skins)]
        place = self.members.index
        self.stage = Stage(
            skins, [place(each) for each in plan.carried],
            [Solid(each.name, place(each), shape, holds) for each, shape, holds in plan.solids],
            list(self._parts(graph, warn)), plan.has_ground,
            maps.pixels_of(plan.ground_image)[::-1, :, :3].mean(2) if plan.ground_image else None)

    def _rest(self, effect: Any, member: int) -> Pose:
        now = self.poses[member]
        rest = stand_ins.rest_of(effect, self.members[member], len(now.mesh.points))
        if not rest:
            self.has_rests = False
            return now
        return Pose(Mesh(rest[0], now.mesh.face_start, now.mesh.corner_point), rest[1])

    def _skin(self, effect: Any, family: list[Any]) -> Skin:
        members = [self.members.index(each) for each in family]
        return Skin(family[0].name, members, [self._rest(effect, each) for each in members])

    def _parts(self, graph: Any, warn: Callable[[str], None]) -> Iterator[Part]:
        for name in self.plan.parts:
            found = [painter.weights(graph, name) for painter in self._painters]
            if all(weights is None for weights in found):
                warn(f"the skin has no vertex group called {name}; choose another body part")
            yield from (Part(name, skin, weights) for skin, weights in enumerate(found)
                        if weights is not None)

    def prop_names(self) -> list[str]:
        """What the colliders' own settings are looked up by."""
        return [*(each.name for each, _, _ in self.plan.solids),
                *(each.name for each in self.stage.parts), *["ground"] * self.plan.has_ground]

    def follow(self, graph: Any, has_reshaped: Callable[[Any], bool]) -> Optional[Any]:
        """Reads the poses again. Gives a skin whose faces have changed, if there is one."""
        before = self.poses
        self.poses = [_pose(each, graph, pose.mesh, has_reshaped(each))
                      for each, pose in zip(self.members, before)]
        for member in (each for skin in self.stage.skins for each in skin.members):
            old, new = before[member].mesh, self.poses[member].mesh
            if new.corner_point is not old.corner_point and len(old.points) + len(new.points):
                return self.members[member]
        return None

    def moment(self, effect: Any, graph: Any, settings: Settings) -> Moment:
        painted = [{flag: painter.map(graph, PARAMETERS[flag], settings.layers(flag))
                    for flag in library.MAPS} for painter in self._painters]
        return Moment(self.poses, settings.given_for(None),
                      [settings.given_for(name) for name in self.prop_names()], painted,
                      profile.heights(effects.settings_of(effect)))
