"""What presses on a skin. These follow src/effects/contact/shot/props.c, so that the viewport and
the command line agree."""
from typing import Any, Optional

import numpy as np

from .. import library, maps, surfaces
from ..changes import Changes
from ..exchange.cache import Array, Mesh
from ..exchange.space import TURN, Space
from ..library import Collider
from ..messages import Problem
from .bodies import Body, Member

# As shares of the skin's size: the spacing of a rendered ground map, and a picture's extents.
GROUND_SPACING, GROUND_WIDTH, GROUND_RELIEF = 0.004, 4, 0.1
Y_TO_Z = TURN.T  # the library's ground has Y up


class Prop:
    """A collider, and what its settings are looked up by."""

    def __init__(self, collider: Optional[Collider] = None, name: str = "",
                 owner: Optional[Body] = None) -> None:
        self.collider, self.name, self.owner = collider, name, owner
        self.member: Optional[Member] = None
        self.is_container = False
        self.settings = library.ColliderSettings()

    def place(self, changes: Changes, given: dict[str, Any]) -> None:
        """A body part follows its skin by itself."""


class Ground(Prop):
    def __init__(self, context: library.Context, skin: Body, image: Optional[str]) -> None:
        self._extent: Optional[tuple[float, ...]] = None
        if image:
            heights = maps.pixels_of(image)[::-1, :, :3].mean(2)
            width = GROUND_WIDTH * skin.size
            self._extent = (width, width * len(heights) / heights.shape[1],
                            GROUND_RELIEF * skin.size)
        super().__init__(Collider.of_heights(context, heights) if image
                         else Collider.of_shape(context, "plane"), "ground")

    def place(self, changes: Changes, given: dict[str, Any]) -> None:
        x, y, z = (given["ground-size"] or self._extent) if self._extent else (2, 2, 1)
        frame = np.diag([x / 2, y / 2, z, 1.0])
        frame[:3, 3] = np.add(given["ground-centre"], (0, 0, given["ground"] or 0))
        assert self.collider
        self.collider.place(frame @ Y_TO_Z)


def _bounding_frame(member: Member) -> Array:
    """From the cube between -1 and 1, with Y up, to the object's bounding box."""
    low, high = member.mesh.points.min(0), member.mesh.points.max(0)
    frame = np.diag([*np.maximum((high - low) / 2, 1e-6 * np.linalg.norm(high - low)), 1.0])
    frame[:3, 3] = (low + high) / 2
    return np.asarray(member.matrix @ frame @ Y_TO_Z)


def _primitive_frame(shape: str, box: Array, skin: Body) -> Array:
    """A plane is the box's broad face towards the skin. A cylinder's axis is the side that is
    least like the other two."""
    sides = np.linalg.norm(box[:3, :3], axis=0).clip(1e-30)
    scores = sides if shape == "plane" else abs(np.log(np.roll(sides, -1) / np.roll(sides, -2)))
    up = 1
    for axis in range(3):
        up = axis if scores[axis] < 0.99 * scores[up] else up
    frame = np.eye(4)[:, [(up + 2) % 3, up, (up + 1) % 3, 3]]
    if shape == "plane":
        frame[:3, 1] *= -1 if np.dot(skin.centre - box[:3, 3], box[:3, up]) < 0 else 1
        frame[:3, 3] = frame[:3, 1]
    return frame


class Solid(Prop):
    """An object of the scene, which may be part of another skin: its `owner`."""

    def __init__(self, context: library.Context, member: Member, shape: str, skin: Body,
                 owner: Optional[Body]) -> None:
        super().__init__(None, member.source.name, owner)
        self._context, self._member, self.shape, self._skin = context, member, shape, skin
        self.member = member
        self._placed: tuple[Optional[Mesh], Array] = (None, np.zeros((4, 4)))

    def place(self, changes: Changes, given: dict[str, Any]) -> None:
        member, (mesh, matrix) = self._member, self._placed
        if not self.owner:
            member.follow(changes)
        if not member.mesh.count("face") or not np.linalg.det(member.matrix):
            self.collider, self._placed = None, (None, matrix)
        elif self.owner and self.shape == "mesh":
            self.take_shape(self.owner.points)
        elif mesh is not member.mesh or (matrix != member.matrix).any():
            self.collider = self._placed_collider(mesh)
            self._placed = (member.mesh, member.matrix)

    def take_shape(self, body_points: Array) -> None:
        assert self.owner
        points = body_points[self.owner.ranges[self.owner.members.index(self._member)]]
        mesh = self._member.mesh
        self.collider = self.collider or Collider.of_mesh(
            self._context, Mesh(points, mesh.face_start, mesh.corner_point))
        self.collider.place(np.eye(4), points)

    def _placed_collider(self, earlier: Optional[Mesh]) -> Collider:
        member, collider = self._member, self.collider
        if self.shape == "ground":
            return self._terrain()
        if self.shape == "mesh":
            if not (collider and earlier and earlier.corner_point is member.mesh.corner_point):
                collider, earlier = Collider.of_mesh(self._context, member.mesh), member.mesh
            collider.place(member.matrix, None if earlier is member.mesh else member.mesh.points)
            return collider
        collider = collider or Collider.of_shape(self._context, self.shape)
        box = _bounding_frame(member)
        collider.place(box @ _primitive_frame(self.shape, box, self._skin))
        return collider

    def _terrain(self) -> Collider:
        mesh = surfaces.in_world(self._member.mesh, self._member.matrix)
        if not np.ptp(mesh.points[:, :2], axis=0).all():
            raise Problem(f"{self.name} covers no area seen from above, so it cannot be a ground; "
                          'give it another "Shape"')
        mesh.points = Space.direction_to_ensue(mesh.points)
        collider = Collider.of_terrain(self._context, mesh, GROUND_SPACING * self._skin.size)
        collider.place(Y_TO_Z @ collider.matrix())
        return collider
