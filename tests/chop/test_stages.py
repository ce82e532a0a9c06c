"""Cutting, simulating and shading, each from the files of the stage before."""
import re
import unittest

import numpy as np

from support.cli import CliTest, Ply
from support.gltf import Glb
from support.staging import CUT, LAST, ROLES, VOLUME, centroids, write_shot


class Stages(CliTest):
    def cut(self, *flags, drift=0.2):
        write_shot(self.folder / "shot.gltf", drift)
        self.ensue("chop", "shot.gltf", *CUT, "--stage", "cut", *flags)

    def frame(self, *words, number=LAST, volume=VOLUME):
        self.ensue(*words, "--frames", number, "--result-only", "-o", "frame.ply")
        ply = Ply(self.folder / "frame.ply")
        self.assertTrue(ply.is_closed())
        self.assertEqual(set(ply.face["piece"]), {0, 1, 2, 3})
        self.assertAlmostEqual(ply.volume() / volume, 1, delta=1e-4)
        return ply

    def simulated(self, *words, **more):
        return self.frame("chop", *words, *ROLES, "--stage", "simulate", **more)

    def test_simulating_the_cut_file_agrees_with_a_single_run(self):
        for drift in 0, 0.2:
            self.cut("-o", "cut.glb", drift=drift)
            single = centroids(self.frame("chop", "shot.gltf", *CUT))
            self.assertLess(single[1, 1], 0.004)  # it lies flat
            np.testing.assert_allclose(centroids(self.simulated("cut.glb")), single, atol=5e-4)

    def test_simulating_again_takes_new_settings(self):
        self.cut("-o", "cut.glb")
        pinned = centroids(self.simulated("cut.glb", "--pin", "Bar_piece2"))
        np.testing.assert_allclose(pinned[2], [0.031, 0.015, 0.2], atol=1e-6)
        dropped = centroids(self.simulated("cut.glb", "--hold", "none"))
        self.assertLess(dropped[0, 2], 0.15)
        self.ensue("chop", "cut.glb", *ROLES, "--stage", "simulate", "-o", "fallen.glb")
        done = self.ensue("chop", "fallen.glb", *ROLES, "--stage", "simulate", "-o", "again.glb",
                          status=1)
        self.assertRegex(done.stderr, "Bar_piece0.* has been simulated already")

    def test_sequences_serve_as_the_cut_file(self):
        def flying_and_landed(*words):
            self.ensue("chop", "shot.gltf", *words, "--result-only", "-o", "f.####.ply")
            return [centroids(Ply(self.folder / f"f.{frame:04}.ply")) for frame in (6, LAST)]

        self.cut("--result-only", "-o", "c.####.obj", "-o", "c.####.ply")
        single = flying_and_landed(*CUT)
        for files in "c.####.obj", "c.####.ply":
            staged = flying_and_landed(files, "--food", "Bar", *ROLES, "--stage", "simulate")
            np.testing.assert_allclose(staged[0], single[0], atol=2e-5)
            np.testing.assert_allclose(staged[1][0], single[1][0], atol=1e-6)
            # A slice that falls flat may land on either corner first.
            np.testing.assert_allclose(staged[1], single[1], atol=2e-3)

    def test_sequences_without_the_uncut_food_come_free_on_frames_and_say_so(self):
        self.cut("-o", "c.####.obj")
        report = self.report("chop", "c.####.obj", *ROLES, "--stage", "simulate")
        self.assertRegex(" ".join(report["warnings"]), "first frame that shows it; give the uncut")
        self.assertLess(centroids(self.simulated("c.####.obj"))[1:, 1].max(), 0.014)

    def test_a_ply_is_the_same_whether_or_not_another_output_needs_the_inside_painted(self):
        write_shot(self.folder / "shot.gltf")
        words = ["chop", "shot.gltf", *CUT, "--inside", "onion", "--inside-resolution", 128,
                 "--until", "cut", "--frames", LAST]
        self.ensue(*words, "-o", "alone.ply")
        self.ensue(*words, "-o", "beside.ply", "-o", "beside.glb")
        self.assertEqual(len(Glb(self.folder / "beside.glb").json["images"]), 1)
        self.assertEqual((self.folder / "alone.ply").read_bytes(),
                         (self.folder / "beside.ply").read_bytes())

    def test_shading_keeps_the_motion_and_matches_a_single_run(self):
        def inside_picture(name):
            glb = Glb(self.folder / name)
            image, = glb.json["images"]
            return glb.view(image["bufferView"])

        look = ["--inside", "onion", "--inside-resolution", 128]
        self.cut("-o", "cut.glb")
        self.ensue("chop", "cut.glb", *ROLES, "--stage", "simulate", "-o", "fallen.glb")
        self.ensue("chop", "fallen.glb", "--stage", "shade", *look, "-o", "shaded.glb")
        self.assertGreater(len(inside_picture("shaded.glb")), 1000)
        fallen = self.simulated("cut.glb")
        shaded = self.frame("chop", "fallen.glb", "--stage", "shade", *look)
        single = self.frame("chop", "shot.gltf", *CUT, *look)
        np.testing.assert_allclose(shaded.points, fallen.points, atol=1e-6)
        self.assertEqual(shaded.face["internal"].sum(), single.face["internal"].sum())
        for field in "surface_distance", "centroid_distance", "rest_x":
            np.testing.assert_allclose(np.sort(shaded.vertex[field]), np.sort(single.vertex[field]),
                                       atol=1e-6)

    def test_a_scene_without_pieces_is_refused(self):
        write_shot(self.folder / "shot.gltf")
        done = self.ensue("chop", "shot.gltf", "--stage", "shade", "-o", "out.glb", status=1)
        self.assertIn("no object is a piece", done.stderr)


class Edits(CliTest):
    """The last frame as an OBJ file, in which all the pieces are free from the start."""

    def setUp(self):
        super().setUp()
        write_shot(self.folder / "shot.gltf")
        self.ensue("chop", "shot.gltf", *CUT, "--stage", "cut", "--frames", LAST, "--result-only",
                   "-o", "cut.obj", "-o", "cut.ply")
        text = (self.folder / "cut.obj").read_text()
        self.blocks = re.split(r"(?m)^(?=o )", re.sub(r"(?m)^#.*\n", "", text))
        self.slice, = (k for k, text in enumerate(self.blocks) if text.startswith("o Bar_piece2\n"))

    def run_edited(self, edit, status):
        blocks = [edit(text) if k == self.slice else text for k, text in enumerate(self.blocks)]
        (self.folder / "edited.obj").write_text("".join(blocks))
        return self.ensue("chop", "edited.obj", "--stage", "simulate", "--frames", 12,
                          "-o", "out.ply", status=status).stderr

    def test_a_reshaped_piece_is_simulated_as_it_now_is(self):
        def shrink(text):
            return re.sub(r"(?m)^v (\S+) (\S+)", lambda v: f"v {v[1]} {float(v[2]) / 2 + 0.015}",
                          text)

        self.run_edited(shrink, 0)
        before, after = Ply(self.folder / "cut.ply"), Ply(self.folder / "out.ply")
        self.assertTrue(after.is_closed())
        self.assertAlmostEqual(after.volume(2) / before.volume(2), 0.5, delta=1e-4)
        self.assertAlmostEqual(centroids(after)[2, 1], 0.0075, delta=3e-4)

    def test_a_piece_that_no_longer_fits_is_named(self):
        def flip(text):
            return re.sub(r"(?m)^f (.*)", lambda f: "f " + " ".join(f[1].split()[::-1]), text)

        for edit, message in [
                (lambda text: re.sub(r"(?m)^f .*\n", "", text, count=1), "Bar_piece2 is open"),
                (flip, "Bar_piece2 is inside out"),
                (lambda text: re.sub(r"(?m)^f .*\n", "", text), "Bar_piece2 is missing"),
                (lambda text: text.replace("Bar_piece2", "Slab"), "Bar_piece2 .* renamed"),
                (lambda text: text.replace("Bar_piece2", "Bar_piece1_was9"), "both piece 1")]:
            self.assertRegex(self.run_edited(edit, 1), message)
            self.assertFalse((self.folder / "out.ply").exists())


if __name__ == "__main__":
    unittest.main()
