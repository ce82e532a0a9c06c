"""A skin in the library, of one object or several."""
from typing import Optional

import numpy as np

from .. import library, meshes
from ..exchange.cache import Array
from ..problems import Problem
from .stage import Pose, Skin


class Body:
    def __init__(self, context: library.Context, skin: Skin) -> None:
        rest = meshes.joined([meshes.in_world(*each) for each in skin.rests])
        if not rest.count("face"):
            raise Problem(f"{skin.name} has no faces, so it cannot be a skin; pick another")
        self.contact = library.Contact(context, rest)
        low, high = rest.points.min(0), rest.points.max(0)
        self.size, self.centre = float(np.linalg.norm(high - low)), (low + high) / 2
        # Where each member's points lie among the body's.
        self.ranges = dict(zip(skin.members, meshes.ranges([each.mesh for each in skin.rests])))
        self.points = self.result = rest.points
        self._maps: dict[str, Optional[Array]] = {}

    def pose(self, poses: list[Pose]) -> None:
        self.points = np.concatenate([meshes.transformed(mesh.points, matrix)
                                      for mesh, matrix in map(poses.__getitem__, self.ranges)])
        self.contact.pose(self.points)

    def paint(self, maps: dict[str, Optional[Array]]) -> None:
        for flag, values in maps.items():
            if values is not self._maps.get(flag):
                self.contact.set_map(flag, values)
        self._maps = maps
