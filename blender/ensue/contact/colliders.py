"""What presses on a skin. These follow src/effects/contact/shot/props.c, so that the viewport and
the command line agree."""
from typing import Any, Optional

import numpy as np

from .. import library, meshes
from ..exchange.cache import Array, Mesh
from ..exchange.space import TURN, Space
from ..library import Collider
from ..problems import Problem
from .bodies import Body
from .stage import Pose, Solid

# As shares of the skin's size: the spacing of a rendered ground map, and a picture's extents.
GROUND_SPACING, GROUND_WIDTH, GROUND_RELIEF = 0.004, 4, 0.1
Y_TO_Z = TURN.T  # the library's ground has Y up


class Prop:
    """A collider and its settings. By itself it is a body part, which follows its skin."""

    def __init__(self, collider: Optional[Collider]) -> None:
        self.collider = collider
        self.settings = library.ColliderSettings()

    def place(self, poses: list[Pose], given: dict[str, Any]) -> None:
        self.settings = library.collider_settings(given)


class GroundProp(Prop):
    def __init__(self, context: library.Context, skin: Body, heights: Optional[Array]) -> None:
        self._extent: Optional[tuple[float, ...]] = None
        if heights is not None:
            width = GROUND_WIDTH * skin.size
            self._extent = (width, width * len(heights) / heights.shape[1],
                            GROUND_RELIEF * skin.size)
        super().__init__(Collider.of_shape(context, "plane") if heights is None
                         else Collider.of_heights(context, heights))

    def place(self, poses: list[Pose], given: dict[str, Any]) -> None:
        super().place(poses, given)
        x, y, z = (given["ground-size"] or self._extent) if self._extent else (2, 2, 1)
        frame = np.diag([x / 2, y / 2, z, 1.0])
        frame[:3, 3] = np.add(given["ground-centre"], (0, 0, given["ground"] or 0))
        assert self.collider
        self.collider.place(frame @ Y_TO_Z)


def _bounding_frame(pose: Pose) -> Array:
    """From the cube between -1 and 1, with Y up, to the object's bounding box."""
    low, high = pose.mesh.points.min(0), pose.mesh.points.max(0)
    frame = np.diag([*np.maximum((high - low) / 2, 1e-6 * np.linalg.norm(high - low)), 1.0])
    frame[:3, 3] = (low + high) / 2
    return np.asarray(pose.matrix @ frame @ Y_TO_Z)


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


def _same_faces(a: Mesh, b: Mesh) -> bool:
    return (a.corner_point is b.corner_point and a.face_start is b.face_start
            and len(a.points) == len(b.points))


class SolidProp(Prop):
    """An object of the scene, which may be part of another skin: its `owner`."""

    def __init__(self, context: library.Context, solid: Solid, skin: Body,
                 owner: Optional[Body]) -> None:
        super().__init__(None)
        self._context, self.solid, self._skin, self.owner = context, solid, skin, owner
        self._pose = Pose(Mesh(), np.zeros((4, 4)))

    def place(self, poses: list[Pose], given: dict[str, Any]) -> None:
        super().place(poses, given)
        self.settings.inside = self.solid.is_container
        earlier, self._pose = self._pose, poses[self.solid.member]
        mesh, matrix = self._pose
        if not _same_faces(mesh, earlier.mesh):
            self.collider = None
        has_deformed = mesh.points is not earlier.mesh.points
        if not mesh.count("face") or not np.linalg.det(matrix):
            self.collider = None
        elif self.owner and self.solid.shape == "mesh":
            self.take_shape(self.owner.points)
        elif not self.collider or has_deformed or (matrix != earlier.matrix).any():
            self.collider = self._placed_collider(has_deformed)

    def take_shape(self, body_points: Array) -> None:
        assert self.owner
        points, mesh = body_points[self.owner.ranges[self.solid.member]], self._pose.mesh
        self.collider = self.collider or Collider.of_mesh(
            self._context, Mesh(points, mesh.face_start, mesh.corner_point))
        self.collider.place(np.eye(4), points)

    def _placed_collider(self, has_deformed: bool) -> Collider:
        (mesh, matrix), shape = self._pose, self.solid.shape
        if shape == "ground":
            return self._terrain()
        if shape == "mesh":
            collider = self.collider or Collider.of_mesh(self._context, mesh)
            collider.place(matrix, mesh.points if self.collider and has_deformed else None)
            return collider
        collider = self.collider or Collider.of_shape(self._context, shape)
        box = _bounding_frame(self._pose)
        collider.place(box @ _primitive_frame(shape, box, self._skin))
        return collider

    def _terrain(self) -> Collider:
        mesh = meshes.in_world(*self._pose)
        if not np.ptp(mesh.points[:, :2], axis=0).all():
            raise Problem(f"{self.solid.name} covers no area seen from above, so it cannot be a "
                          'ground; give it another "Shape"')
        mesh.points = Space.direction_to_ensue(mesh.points)
        collider = Collider.of_terrain(self._context, mesh, GROUND_SPACING * self._skin.size)
        collider.place(Y_TO_Z @ collider.matrix())
        return collider
