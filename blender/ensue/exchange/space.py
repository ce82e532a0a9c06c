"""Blender's axes, units and frames, and Ensue's."""
from typing import Any

import numpy as np

from .cache import Array

# From Z up to Y up. An object's own space is turned like the world's, as in Blender's glTF files.
TURN = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


class Space:
    def __init__(self, scene: Any) -> None:
        units = scene.unit_settings
        # Blender keeps the scale as a float, so that 0.01 would be 0.009999999776.
        self.metres = 1.0 if units.system == "NONE" else float(f"{units.scale_length:.7g}")
        self.fps: float = scene.render.fps / float(f"{scene.render.fps_base:.7g}")
        self._to_ensue = np.diag([self.metres] * 3 + [1]) @ TURN
        self._to_blender = TURN.T @ np.diag([1 / self.metres] * 3 + [1])

    @staticmethod
    def direction_to_ensue(vectors: Any) -> Array:
        turned = np.take(vectors, [0, 2, 1], axis=-1)
        turned[..., 2] *= -1
        return np.asarray(turned)

    @staticmethod
    def direction_to_blender(vectors: Any) -> Array:
        turned = np.take(vectors, [0, 2, 1], axis=-1)
        turned[..., 1] *= -1
        return np.asarray(turned)

    def to_ensue(self, points: Any) -> Array:
        return self.direction_to_ensue(points) * self.metres

    def to_blender(self, points: Any) -> Array:
        return self.direction_to_blender(points) / self.metres

    def matrix_to_ensue(self, matrix: Any) -> Array:
        return np.asarray(self._to_ensue @ np.array(matrix) @ self._to_blender)

    def matrix_to_blender(self, matrix: Any) -> Array:
        return np.asarray(self._to_blender @ np.array(matrix) @ self._to_ensue)

    def camera_to_ensue(self, matrix: Any) -> Array:
        """A camera looks down its own -Z in both programs, so only its world is turned."""
        turned = TURN @ np.array(matrix.normalized())
        turned[:3, 3] *= self.metres
        return np.asarray(turned)
