"""Blender reads our OBJ, PLY and PC2 files, and we read its OBJ and PLY."""
import json
import subprocess
import unittest
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose
from PIL import Image

from support.cli import CliTest, Ply

SCRIPT = Path(__file__).resolve().with_name("text_formats_in_blender.py")
FRAME = """mtllib in.mtl
o Tent é
v 0 0 0 1 0 0
v 1 0 0 0 1 0
v 1 1 0 0 0 1
v 0 1 0 1 1 1
v 0.5 0.5 {height} 0.2 0.2 0.2
vt 0.25 0.5
vt 0.75 1
vn 0 0 -1
vn 0 -0.6 0.8
usemtl Painted
f 4/1/1 3/2/1 2/1/1 1/2/1
usemtl Plain red
f 1/1/2 2/1/2 5/2/2
o Peg
v 3 0 0
v 4 0 0
v 3 1e-5 0
f 6 7 8
#:faces attribute piece label 1
#= 4
"""
MATERIALS = "newmtl Painted\nmap_Kd paint.png\nnewmtl Plain red\nKd 0.5 0 0.125\nPr 0.25\n"
TENT = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0.5, 0.5, 1]])
PEG = np.array([[3, 0, 0], [4, 0, 0], [3, 1e-5, 0]])


class TextFormats(CliTest):
    def test_blender_agrees(self):
        for frame in range(2):
            (self.folder / f"in.{frame}.obj").write_text(FRAME.format(height=1 + frame), "utf-8")
        (self.folder / "in.mtl").write_text(MATERIALS)
        Image.new("RGB", (3, 2)).save(self.folder / "paint.png")
        self.ensue("convert", "in.#.obj", "-o", "out.####.obj", "-o", "out.####.ply",
                   "-o", "out.pc2")
        (self.folder / "paint.png").unlink()
        done = subprocess.run(["blender", "--background", "--factory-startup",
                               "--python-exit-code", "1", "--python", SCRIPT],
                              cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        seen = json.loads((self.folder / "seen.json").read_text())
        for check in self.check_obj, self.check_ply, self.check_pc2, self.check_monkey:
            with self.subTest(check.__name__):
                check(seen)

    def check_obj(self, seen):
        tent = seen["obj"]["Tent é"]
        assert_allclose(tent["points"], TENT, atol=1e-7)
        assert_allclose(seen["obj"]["Peg"]["points"], PEG, atol=1e-7)
        self.assertEqual(tent["faces"], [[3, 2, 1, 0], [0, 1, 4]])
        assert_allclose(tent["uvs"], np.array([[0.25, 0.5], [0.75, 1]])[[0, 1, 0, 1, 0, 0, 1]])
        assert_allclose(tent["normals"], [[0, 0, -1]] * 4 + [[0, -0.6, 0.8]] * 3, atol=1e-3)
        assert_allclose(tent["colors"][4], [0.0331, 0.0331, 0.0331, 1], atol=1e-3)
        painted, plain = tent["materials"]
        self.assertEqual(painted["texture"], [[3, 2]])
        self.assertEqual(plain, {"name": "Plain red", "color": [0.5, 0, 0.125, 1],
                                 "roughness": 0.25, "texture": []})

    def check_ply(self, seen):
        assert_allclose(seen["ply"]["points"], np.vstack([TENT, PEG]), atol=1e-7)
        # This importer may start a face at another corner.
        faces = [list(np.roll(face, -np.argmin(face))) for face in seen["ply"]["faces"]]
        self.assertEqual(faces, [[0, 3, 2, 1], [0, 1, 4], [5, 6, 7]])
        self.assertIn([0, 1, 0, 1], seen["ply"]["colors"])

    def check_pc2(self, seen):
        assert_allclose(seen["pc2"]["points"], np.vstack([TENT * [1, 1, 2], PEG]), atol=1e-7)

    def check_monkey(self, seen):
        monkey = seen["monkey"]
        corners = np.array(monkey["points"])[np.concatenate(monkey["faces"])]
        for name in "monkey.obj", "monkey.ply":
            self.ensue("convert", name, "-o", "back.ply")
            back = Ply(self.folder / "back.ply")
            assert_allclose(back.points[np.concatenate(back.face["vertex_indices"])], corners,
                            atol=1e-6)
            assert_allclose(np.concatenate(back.face["texcoord"]), np.ravel(monkey["uvs"]),
                            atol=1e-4)


unittest.main()
