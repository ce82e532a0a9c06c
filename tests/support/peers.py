"""Has other programs read our .glb files: the Khronos validator, three.js and Blender.

For an effect, write the same run as "name.glb" and "name.####.ply", then call
self.assert_plays({"name": [1, 12, 24]}).
"""
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np

from support.cli import CliTest, Ply

HERE = Path(__file__).resolve().parent
NODE_FOLDER = HERE.parents[1] / "build" / "node"  # ./run test installs it


def run(*words):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, check=False)
    if done.returncode:
        raise AssertionError(f"{words[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def area_vectors(triangles):
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2


def without_repeats(triangles):
    """Blender drops the triangles that use one point twice."""
    return triangles[(triangles != np.roll(triangles, 1, axis=1)).any(2).all(1)]


def farthest_stray(points, others):
    """How far a spread of `points` gets from the nearest of `others`."""
    spread = points[::max(1, len(points) // 300)]
    squares = (spread**2).sum(1)[:, None] - 2 * spread @ others.T + (others**2).sum(1)
    return np.sqrt(max(squares.min(1).max(), 0))


class PeerTest(CliTest):
    def setUp(self):
        super().setUp()
        if not (NODE_FOLDER / "node_modules").is_dir() or not shutil.which("blender"):
            if os.environ.get("CI"):
                self.fail("the peers are not installed")
            print("skipped: the tests that need Blender and build/node; use ./run test")
            self.skipTest("no peers")

    def assert_valid(self, *names):
        """The validator finds no errors in these files. Gives its warnings."""
        reports = json.loads(run("node", HERE / "peer_validator.mjs", NODE_FOLDER,
                                 *(self.folder / name for name in names)))
        self.assertEqual({name: report["errors"] for name, report in zip(names, reports)},
                         {name: [] for name in names})
        return [warning for report in reports for warning in report["warnings"]]

    def play(self, peer, shots, fps=24):
        """What "three" or "blender" shows of each NAME.glb in `shots`, at the frames it lists.

        Gives world-space triangles, n x 3 x 3 and with Y up, by name and frame.
        """
        jobs = [{"path": str(self.folder / f"{name}.glb"), "fps": fps, "frames": list(frames),
                 "outputs": [str(self.folder / f"{name}.{frame}.{peer}") for frame in frames]}
                for name, frames in shots.items()]
        listed = self.folder / "jobs.json"
        listed.write_text(json.dumps(jobs))
        if peer == "three":
            run("node", HERE / "peer_three.mjs", NODE_FOLDER, listed)
        else:
            run("blender", "--background", "--factory-startup", "--python-exit-code", 1,
                "--python", HERE / "peer_blender.py", "--", listed)
        y_up = np.eye(3) if peer == "three" else np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
        return {(name, frame): np.fromfile(output, np.float32).reshape(-1, 3, 3) @ y_up
                for name, job in zip(shots, jobs)
                for frame, output in zip(job["frames"], job["outputs"])}

    def assert_same_surface(self, shown, meant, tolerance):
        """Two sets of triangles agree, to within `tolerance` of their size."""
        shown, meant = without_repeats(shown), without_repeats(meant)
        self.assertEqual(len(shown), len(meant))
        if not len(meant):
            return
        centre = meant.mean((0, 1))
        size = np.linalg.norm(np.ptp(meant, axis=(0, 1)))
        shown, meant = (shown - centre) / size, (meant - centre) / size
        points = [np.unique(triangles.reshape(-1, 3), axis=0) for triangles in (shown, meant)]
        self.assertLess(farthest_stray(*points), tolerance)
        self.assertLess(farthest_stray(*points[::-1]), tolerance)
        # The volume shows which way faces point. Polygons may be split in different ways.
        volumes = [np.einsum("ij,ij->i", area_vectors(triangles), triangles[:, 0]) / 3
                   for triangles in (shown, meant)]
        self.assertAlmostEqual(volumes[0].sum(), volumes[1].sum(),
                               delta=0.02 * np.abs(volumes[1]).sum() + tolerance**2)

    def assert_plays(self, shots, fps=24, tolerance=1e-4, peers=("three", "blender")):
        """Each NAME.glb is valid, and the peers show what NAME.####.ply holds at these frames."""
        self.assert_valid(*(f"{name}.glb" for name in shots))
        for peer in peers:
            for (name, frame), shown in self.play(peer, shots, fps).items():
                with self.subTest(peer=peer, name=name, frame=frame):
                    ply = Ply(self.folder / f"{name}.{frame:04d}.ply")
                    self.assert_same_surface(shown, ply.points[ply.triangles().astype(int)],
                                             tolerance)
