"""`ensue chop` on shots exported from Blender, and on its own demo."""
import unittest

import numpy as np

from support.cli import CliTest, Ply


class Shots(CliTest):
    def chop(self, shot, food, *flags):
        return self.report("chop", self.data(f"shots/{shot}.glb"), "--food", food, "--knife",
                           "Knife", "--result-only", *flags)

    def frame(self, number):
        return Ply(self.folder / f"f{number:04}.ply")

    def assert_whole(self, first, last, count):
        self.assertEqual(set(first.face["piece"]), {0})
        self.assertEqual(set(last.face["piece"]), set(range(count)))
        self.assertTrue(last.is_closed())
        self.assertAlmostEqual(last.volume() / first.volume(), 1, delta=1e-4)
        for piece in range(count):
            self.assertGreater(last.volume(piece), 0)

    def test_the_carrot_gives_eight_slices_that_fall_and_settle(self):
        report = self.chop("carrot", "Carrot", "--collider", "Board", "--detail", 0,
                           "-o", "f####.ply")
        np.testing.assert_allclose([24 * stroke["end"] for stroke in report["strokes"]],
                                   range(6, 77, 10), atol=0.01)
        kinds = [event["kind"] for event in report["events"]]
        self.assertEqual(kinds.count("cut"), 8)
        self.assertGreaterEqual(kinds.count("impact"), 8)
        last = self.frame(120)
        self.assert_whole(self.frame(1), last, 9)
        for number in range(1, 121):
            self.assertGreater(self.frame(number).points[:, 1].min(), -0.0005)
        np.testing.assert_array_equal(self.frame(110).points, last.points)

        rest = np.column_stack([last.vertex[f"rest_{axis}"] for axis in "xyz"])
        for piece in range(9):
            points = np.unique(last.triangles(piece))
            drop = rest[points, 1].max() - last.points[points, 1].max()
            if piece == 0:
                np.testing.assert_allclose(last.points[points], rest[points], atol=1e-7)
            else:
                self.assertGreater(drop, 0.005)

    def test_the_cuts_that_are_shown_are_those_that_are_made(self):
        shot = self.data("shots/carrot.glb")
        plain = "--until", "cut", "--inside", "plain", "--detail", 0
        self.ensue("chop", shot, "--food", "Carrot", "--knife", "Knife", *plain, "--show-cuts",
                   "--frames", "80-81", "-o", "shown.glb")
        for name in "Carrot", "Carrot_cuts", "Knife_edge", "Knife":
            self.ensue("convert", "shown.glb", "--object", name, "--frames", 81,
                       "-o", f"{name}.ply")
        self.ensue("chop", shot, "Carrot_cuts.ply", "--food", "Carrot", "--surfaces", "Carrot_cuts",
                   *plain, "--result-only", "--frames", 81, "-o", "again.ply")
        made, again, edge, knife = (Ply(self.folder / f"{name}.ply")
                                    for name in ("Carrot", "again", "Knife_edge", "Knife"))
        np.testing.assert_allclose(*(sorted(map(ply.volume, range(9))) for ply in (made, again)),
                                   rtol=1e-3)
        lowest = [ply.points[ply.points[:, 1].argmin()] for ply in (edge, knife)]
        np.testing.assert_allclose(*lowest, atol=0.002)

    def test_the_tomato_is_slit_three_times_and_then_sliced(self):
        report = self.chop("tomato", "Tomato", "--frames", "120", "-o", "f####.ply")
        self.assertEqual([stroke["through"] for stroke in report["strokes"]], [0, 0, 0, 1, 1, 1])
        self.assertTrue(self.frame(120).is_closed())
        self.assertGreater(self.frame(120).points[:, 1].min(), -0.0005)

    def test_slits_that_are_carried_through_dice_the_tomato(self):
        self.chop("tomato", "Tomato", "--cut-through", 0.02, "--until", "cut", "--detail", 0,
                  "--inside", "plain", "--frames", 120, "-o", "f####.ply")
        last = self.frame(120)
        self.assertTrue(last.is_closed())
        shares = [last.volume(piece) / last.volume() for piece in set(last.face["piece"])]
        self.assertEqual(sum(share > 0.002 for share in shares), 16)  # the rest are bits of leaf

    def test_cheese_passed_over_a_still_blade_drops_its_slices_on_the_board(self):
        report = self.chop("slicer", "Cheese", "--direction", "-1,0,0", "--frames", "120",
                           "-o", "f####.ply")
        self.assertEqual(len(report["strokes"]), 5)
        last = self.frame(120)
        self.assertTrue(last.is_closed())
        self.assertAlmostEqual(last.points[:, 1].min(), -0.06, delta=0.0005)
        for piece in set(last.face["piece"]) - {0}:
            self.assertLess(last.points[last.triangles(piece)][..., 1].min(), -0.03)

    def test_the_wrong_direction_is_explained_and_nothing_is_written(self):
        done = self.ensue("chop", self.data("shots/slicer.glb"), "--food", "Cheese", "--knife",
                          "Knife", "--direction", "0,0,1", "-o", "out.glb", status=1)
        self.assertRegex(done.stderr, "Knife never meets Cheese.*--direction")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_threads_and_frame_ranges_change_nothing(self):
        self.chop("carrot", "Carrot", "--threads", 1, "--frames", "30", "-o", "a####.ply")
        self.chop("carrot", "Carrot", "--threads", 3, "--frames", "29-33", "-o", "b####.ply")
        self.assertEqual((self.folder / "a0030.ply").read_bytes(),
                         (self.folder / "b0030.ply").read_bytes())

    def test_a_plain_inside_is_a_paler_orange_unless_a_colour_is_given(self):
        def inside(*flags):
            self.chop("carrot", "Carrot", "--until", "cut", "--frames", "9", "-o", "c.obj", *flags)
            material = (self.folder / "c.mtl").read_text().split("newmtl Carrot_inside")[1]
            return [float(word) for word in material.split("Kd")[1].split()[:3]]

        red, green, blue = inside("--inside", "plain")
        self.assertTrue(red > 1.3 * green > 2 * blue > 0)
        self.assertEqual(inside("--inside-color", "0,1,0"), [0, 1, 0])


class Demo(CliTest):
    def test_the_demo_makes_twelve_slices_that_rest_on_the_board(self):
        report = self.report("demo", "chop", "--result-only", "--frames", "96", "-o", "last.ply")
        self.assertEqual([stroke["new_pieces"] for stroke in report["strokes"]], [1] * 12)
        self.assertEqual(report["warnings"], [])
        self.assertAlmostEqual(Ply(self.folder / "last.ply").points[:, 1].min(), 0, delta=0.0005)


if __name__ == "__main__":
    unittest.main()
