"""Shots that trouble other tools, for the deformers' command-line tests: a ball on a keyed node."""
import numpy as np

from support.cli import CliTest, Ply
from support.gltf import Builder

CHARACTERS = ["Barbarian", "CesiumMan", "Fox", "Horse", "RiggedFigure", "RobotExpressive"]


def ball(rows=10):
    """The points and triangles of a unit sphere with no plane of symmetry."""
    v, u = np.meshgrid(np.linspace(0, np.pi, rows + 1), np.arange(2 * rows) * np.pi / rows + 0.1,
                       indexing="ij")
    points = np.stack([np.sin(v) * np.cos(u), np.sin(v) * np.sin(u), np.cos(v)], -1).round(9)
    at = np.arange(u.size).reshape(u.shape)
    a, b, c, d = at[:-1], at[1:], np.roll(at, -1, 1)[1:], np.roll(at, -1, 1)[:-1]
    return points.reshape(-1, 3) + 0.0, np.stack([a, b, c, a, c, d], -1).ravel()


class OddShots(CliTest):
    def write(self, path, frames, values):
        """shot.gltf, whose node jumps from each value to the next."""
        shot = Builder()
        shot.keys(shot.node(name="Ball", mesh=shot.mesh(*ball())), path, frames, values, "STEP")
        shot.save(self.folder / "shot.gltf")

    def frames(self, command, first, last, *words, scene="shot.gltf"):
        self.ensue(command, scene, *words, "--frames", f"{first}-{last}", "-o", "out.#.ply")
        plies = [Ply(self.folder / f"out.{frame}.ply") for frame in range(first, last + 1)]
        for ply in plies:
            self.assertTrue(np.isfinite(ply.points).all())
        return plies
