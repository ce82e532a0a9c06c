"""The command line reads .blend, .fbx and .abc files through Blender."""
import os
import re
import unittest
from pathlib import Path
from unittest import mock

import numpy as np

from support import fbx
from support.cli import Ply
from support.peers import PeerTest, farthest_stray, run

Y_UP, Z_UP = np.eye(3), np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
SAUSAGE = "maya_game_sausage_7500_binary_combined"
# The file, its take, what makes its references metres with Y up, and their names by frame.
REFERENCES = [
    ("blender440_shape_weight_anim_7400_binary", "Action", Y_UP, "blender440_shape_weight_anim",
     {5: 5, 15: 15, 25: 25}),
    ("max_transformed_skin_7500_binary", "0", Z_UP / 100, "max_transformed_skin", {5: 5, 15: 15}),
    (SAUSAGE, "wiggle", Y_UP / 100, "maya_game_sausage_wiggle", {10: 10, 18: 18}),
    (SAUSAGE, "1", Y_UP / 100, "maya_game_sausage_spin", {27: 7, 35: 15}),
    (SAUSAGE, "deform", Y_UP / 100, "maya_game_sausage_deform", {48: 8, 55: 15}),
]


class BlenderFiles(PeerTest):
    def assert_pose(self, name, reference, to_ours):
        text = self.data(f"assets/fbx/reference/{reference}.obj").read_text()
        meant = np.array([line.split()[1:4] for line in text.splitlines()
                          if line.startswith("v ")], float) @ to_ours
        read = Ply(self.folder / name).points
        with self.subTest(reference):
            self.assertEqual(len(read), len(meant))
            farthest = max(farthest_stray(read, meant), farthest_stray(meant, read))
            share = farthest / np.linalg.norm(np.ptp(meant, axis=0))
            print(f"{reference}: {share:.0e} of the diagonal")
            self.assertLess(share, 1e-4)

    def test_fbx_against_the_poses_that_its_makers_exported(self):
        for name, take, to_ours, stem, numbers in REFERENCES:
            self.ensue("convert", self.data(f"assets/fbx/{name}.fbx"), "--clip", take,
                       "-o", f"{stem}.####.ply")
            for frame, number in numbers.items():
                self.assert_pose(f"{stem}.{frame:04d}.ply", f"{stem}_{number}", to_ours)

    def test_in_between_shapes_against_maya(self):
        text = self.data("assets/fbx/maya_blend_inbetween_7500_ascii.fbx")
        self.assertIn("Blender's importer, which cannot read ASCII FBX; export it again as binary",
                      self.ensue("info", text, status=1).stderr)
        (self.folder / "a.fbx").write_bytes(fbx.to_binary(text.read_text()))
        self.ensue("convert", "a.fbx", "-o", "a.#.ply")
        for frame in (30, 65):
            self.assert_pose(f"a.{frame}.ply", f"maya_blend_inbetween_{frame}", Y_UP / 100)

    def test_what_blender_does_not_play_is_warned_of(self):
        scene = fbx.Scene()
        mesh, model = scene.triangle("Sail")
        for height in (1, 5):
            scene.keys(scene.layer(), model, "Lcl Translation", "Y", {0: 0, 2: height})
        scene.add("Deformer", "Deformer::Skin", "Skin", mesh, 'SkinningType: "DualQuaternion"')
        scene.add("Deformer", "Deformer::Cache", "VertexCacheDeformer", mesh)
        scene.save(self.folder / "a.fbx")
        said = self.ensue("convert", "a.fbx", "--frames", 2, "-o", "a.ply").stderr
        self.assertEqual(re.findall(r"a.fbx: Blender ([^,;]*)", said), [
            "does not blend a take's layers", "blends a dual-quaternion skin linearly",
            "does not play its vertex cache"])
        np.testing.assert_allclose(Ply(self.folder / "a.ply").points[0], (0, 1, 0), atol=1e-6)

    def test_shapes_beyond_their_ends_and_a_broken_frame_rate(self):
        scene = fbx.Scene(fps=24000 / 1001, first=1000, last=1004)
        mesh, _ = scene.triangle("Sail")
        scene.channel(mesh, 0, -50, {100: 1})
        scene.channel(mesh, 1, 150, {50: 3, 100: 1})
        keyed = scene.channel(mesh, 2, 0, {-50: 2, 25: 1, 100: 4})
        scene.keys(scene.layer(), keyed, "DeformPercent", "DeformPercent", {1000: -100, 1004: 200})
        scene.save(self.folder / "a.fbx")
        self.assertNotIn("Blender", self.ensue("convert", "a.fbx", "-o", "a.#.ply").stderr)
        heights = {int(path.name.split(".")[1]): Ply(path).points[:, 2]
                   for path in self.folder.glob("a.*.ply")}
        self.assertEqual(sorted(heights), list(range(1000, 1005)))
        # The keyed weights are -100, -25, 50, 125 and 200.
        np.testing.assert_allclose([heights[frame] for frame in sorted(heights)],
                                   [(-0.5, -1, z) for z in (4, 1, 2, 5, 8)], atol=1e-3)

    def test_in_between_shapes_without_their_weights(self):
        scene = fbx.Scene()
        scene.channel(scene.triangle("Sail")[0], 0, 0, {50: 1, 100: 2})
        (self.folder / "a.fbx").write_bytes(fbx.to_binary(scene.text().replace("50,100", "100")))
        self.assertIn("a.fbx: the in-between shapes of Lift do not each have a weight of their own",
                      self.ensue("info", "a.fbx", status=1).stderr)

    def test_a_take_that_is_not_there(self):
        done = self.ensue("info", self.data(f"assets/fbx/{SAUSAGE}.fbx"), "--clip", "x", status=1)
        self.assertIn("one of: wiggle, spin, deform", done.stderr)

    def test_a_blend_file_plays_without_its_scripts(self):
        run("blender", "--background", "--factory-startup", "--python-exit-code", 1, "--python",
            Path(__file__).with_name("files_from_blender.py"), "--", self.folder)
        done = self.ensue("convert", "arm.blend", "-o", "bend.####.ply", "-o", "arm.ensue")
        self.assertIn("its Python was not run", done.stderr)
        self.assertFalse((self.folder / "ran").exists())
        self.assertIn("frames 1-4 at 25 a second\n1 object", self.ensue("info", "arm.ensue").stdout)
        top = Ply(self.folder / "bend.0004.ply").points[1::2]
        np.testing.assert_allclose(top.mean(axis=0), (0, 1, 1), atol=1e-6)

        self.ensue("convert", "arm.blend", "--clip", "Lift", "-o", "lift.####.ply")
        self.assertEqual(len(list(self.folder.glob("lift.*.ply"))), 3)
        top = Ply(self.folder / "lift.0012.ply").points[1::2]
        np.testing.assert_allclose(top.mean(axis=0), (0, 5, 0), atol=1e-6)

        (self.folder / "shot.yaml").write_text("version: 1\ninputs: cloth.blend\noutputs: a.glb\n")
        self.ensue("run", "shot.yaml")
        self.assertIn("up to date", self.ensue("run", "shot.yaml").stderr)
        baked = sorted(self.folder.glob("blendcache_cloth/*.bphys"))
        baked[2].write_bytes(baked[1].read_bytes())
        self.assertIn("wrote a.glb", self.ensue("run", "shot.yaml").stderr)

        (self.folder / "junk.abc").write_text("not Alembic")
        done = self.ensue("info", "junk.abc", status=1)
        self.assertRegex(done.stderr, r"^ensue: junk.abc: Blender \d\.\d+.*" + (
            "cannot open it as Alembic" if (self.folder / "has_alembic").read_text() else
            ", at /.*blender, was built without Alembic; put one from blender.org first on PATH$"))

    def test_files_that_blender_cannot_read(self):
        for name, start, message in (
                ("later.blend", b"BLENDER-v909", "it is from Blender 9.9, and"),
                ("cut.fbx", b"Kaydara FBX Binary  \0\x1a\0", "cannot read it"),
                ("text.fbx", b"; FBX 7.5.0 project file", "is an ASCII FBX file")):
            (self.folder / name).write_bytes(start)
            done = self.ensue("info", name, status=1)
            self.assertRegex(done.stderr, f"^ensue: {name}.*{message}")
            self.assertNotIn("Traceback", done.stderr)

    def test_a_blender_that_is_missing_or_dies(self):
        (self.folder / "a.blend").write_text("BLENDER")
        with mock.patch.dict(os.environ, PATH=str(self.folder), TMPDIR=str(self.folder)):
            self.assertIn("there is no `blender` on PATH",
                          self.ensue("info", "a.blend", status=1).stderr)
            (self.folder / "blender").write_text("#!/bin/sh\necho no GL here\nexit 3\n")
            (self.folder / "blender").chmod(0o755)
            self.assertRegex(self.ensue("info", "a.blend", status=1).stderr,
                             "(?s)a.blend: Blender stopped, with status 3.*no GL here")
        self.assertEqual({each.name for each in self.folder.iterdir()}, {"a.blend", "blender"})


if __name__ == "__main__":
    unittest.main()
