"""What the USD tests share: writing small stages, and having USD itself read and check files."""
import json
import os
from pathlib import Path

import numpy as np

from support.cli import ENSUE, CliTest, Ply
from support.peers import HERE, run

BUILD = Path(ENSUE).parent
Z_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])  # takes rows to Y up
TETRAHEDRON = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]])
FACES = """int[] faceVertexCounts = [3, 3, 3, 3]
int[] faceVertexIndices = [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]
"""
POINTS = "point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]\n"
POLYGONS = 'uniform token subdivisionScheme = "none"\n'


def prim(kind, name, *body, meta=""):
    return f'def {kind} "{name}" ({meta})\n{{\n' + "\n".join(body) + "\n}\n"


def mesh(name, *body, meta=""):
    """The unit tetrahedron, whose volume is a sixth."""
    return prim("Mesh", name, FACES, POINTS, POLYGONS, *body, meta=meta)


def moved(value):
    """A translation: one, or samples in braces."""
    suffix = ".timeSamples" if str(value).startswith("{") else ""
    return (f"double3 xformOp:translate{suffix} = {value}\n"
            'uniform token[] xformOpOrder = ["xformOp:translate"]')


def to_metres(stage, points):
    return np.array(points) * stage["unit"] @ (Z_UP if stage["up"] == "Z" else np.eye(3))


def shown(prims):
    return {path: found for path, found in prims.items()
            if found["type"] == "Mesh" and found["shows"]}


def world_points(stage, found):
    matrix = np.array(found["matrix"])
    return to_metres(stage, np.array(found["points"]) @ matrix[:3, :3] + matrix[3, :3])


class UsdTest(CliTest):
    def setUp(self):
        super().setUp()
        chosen = BUILD / "usd" / "chosen"
        self.programs = Path(chosen.read_text().strip() if chosen.exists() else BUILD) / "bin"
        if not (BUILD / "ensue-usd").exists() or not (self.programs / "python").exists():
            if os.environ.get("CI"):
                self.fail("USD is not installed")
            print("skipped: the tests that need conda-forge's USD; use ./run setup usd")
            self.skipTest("no USD")

    def save(self, name, *prims, meta="metersPerUnit = 1"):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(f"#usda 1.0\n(\n{meta}\n)\n" + "\n".join(prims))
        return name

    def info(self, *words):
        return json.loads(self.ensue("info", *words, "--json").stdout)

    def frames(self, *words):
        """The PLY frames that a command gives, by number."""
        for old in self.folder.glob("frame.*.ply"):
            old.unlink()
        self.ensue(*words, "-o", "frame.#.ply")
        return {int(path.name.split(".")[1]): Ply(path) for path in self.folder.glob("frame.*.ply")}

    def usd_reads(self, name, *codes):
        return json.loads(run(self.programs / "python", "-I", HERE / "peer_usd.py",
                              self.folder / name, *codes))

    def assert_checked(self, *names):
        for name in names:
            self.assertIn("Success", run(self.programs / "usdchecker", "--strict",
                                         self.folder / name))

    def assert_near(self, found, meant, tolerance=1e-6):
        self.assertEqual(np.shape(found), np.shape(meant))
        np.testing.assert_allclose(found, meant, rtol=0, atol=tolerance)
