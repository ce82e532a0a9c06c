"""Solves a stage, a moment at a time. It reads no scene, and serves the viewport and the bake."""
import math
from typing import Callable, NamedTuple, Optional

import numpy as np

from .. import library, meshes
from ..exchange.cache import Array
from ..problems import Problem
from .bodies import Body
from .colliders import GroundProp, Prop, SolidProp
from .stage import Moment, Part, Pose, Stage

CARRY_LATTICE = 10  # cells, when objects are carried and no number is given


class Response(NamedTuple):
    offsets: Array  # in the object's space
    fields: Array  # the depths and the bulges


def _response(pose: Pose, moves: Array, fields: Array) -> Response:
    inverse = np.linalg.pinv(pose.matrix[:3, :3])
    return Response(moves @ np.ascontiguousarray(inverse.T, np.float32), fields)


def _share(own: float, other: float) -> float:
    """Of the overlap of two skins, where each may have said how much it takes."""
    if math.isnan(own):
        return 0.5 if math.isnan(other) else 1 - other
    if math.isnan(other):
        return own
    return own / (own + other) if own + other else 0.5


class Solver:
    def __init__(self, stage: Stage, warn: Callable[[str], None]) -> None:
        context = library.Context()
        self._carried = stage.carried
        self._bodies = [Body(context, skin) for skin in stage.skins]
        owners = {member: body for body in self._bodies for member in body.ranges}
        self._solids = [SolidProp(context, each, self._bodies[0], owners.get(each.member))
                        for each in stage.solids]
        self._parts = [Prop(self._fit(part, warn)) for part in stage.parts]
        self._props = [*self._solids, *self._parts]
        if stage.has_ground:  # last, to have the last word
            self._props.append(GroundProp(context, self._bodies[0], stage.ground_heights))
        if not self._props:
            warn(f'nothing presses on {stage.skins[0].name} yet; pick a "Collider", set the '
                 '"Ground" or fit body parts')

    def _fit(self, part: Part, warn: Callable[[str], None]) -> Optional[library.Collider]:
        try:
            return self._bodies[part.skin].contact.fit_part(part.weights)
        except Problem:
            warn(f"{part.name} has too few points to fit an ellipsoid to; weight more")
            return None

    def ellipsoids(self) -> list[Array]:
        """The body parts' matrices at the last moment."""
        return [prop.collider.matrix() for prop in self._parts if prop.collider]

    def _share_overlap(self, prop: SolidProp, owner: Body, body: Body) -> float:
        """Of two skins the first takes its share, and the second clears the first's new shape."""
        if self._bodies.index(owner) < self._bodies.index(body) and prop.solid.shape == "mesh":
            prop.take_shape(owner.result)
            return math.nan
        own = next((each for each in self._solids if each.owner is body), None)
        return _share(prop.settings.share, own.settings.share) if own else math.nan

    def _pressing_on(self, body: Body, profile: Optional[Array]) -> list[library.Collider]:
        colliders = []
        for prop in self._props:
            if not prop.collider:
                continue
            settings = library.ColliderSettings.from_buffer_copy(prop.settings)
            if isinstance(prop, SolidProp) and prop.owner:
                if prop.owner is body:
                    continue
                settings.share = self._share_overlap(prop, prop.owner, body)
            prop.collider.set(settings, profile)
            colliders.append(prop.collider)
        return colliders

    def solve(self, moment: Moment) -> dict[int, Response]:
        """For each member of a skin, and each that is carried."""
        poses, responses = moment.poses, {}
        whole = library.contact_settings(moment.settings)
        whole.lattice = whole.lattice or (CARRY_LATTICE if self._carried else 0)
        for body in self._bodies:
            body.pose(poses)
        for prop, given in zip(self._props, moment.prop_settings):
            prop.place(poses, given)
        for body, maps in zip(self._bodies, moment.maps):
            body.paint(maps)
            body.result = body.contact.deform(whole, self._pressing_on(body, moment.profile))
            moves, fields = body.result - body.points, body.contact.depths_and_bulges()
            for member, at in body.ranges.items():
                responses[member] = _response(poses[member], moves[at], fields[:, at])
        for member in self._carried:
            points = meshes.transformed(poses[member].mesh.points, poses[member].matrix)
            moves = self._bodies[0].contact.carry(points) - points
            responses[member] = _response(poses[member], moves, np.zeros((2, len(points))))
        return responses
