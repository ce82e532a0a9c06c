"""Contact on odd scales and times, and on real characters with no flags."""
import unittest

import numpy as np

from support.odd_shots import CHARACTERS, OddShots, ball

FLOOR = "--ground", -0.8


class Generated(OddShots):
    def assert_squashed(self, ply, centre=(0, 0, 0)):
        self.assertAlmostEqual(ply.points[:, 1].min(), -0.8, places=4)
        self.assertGreater(np.linalg.norm(ply.points - centre, axis=1).max(), 1.02)  # it bulges out

    def test_a_skin_may_appear_be_mirrored_and_be_flattened(self):
        self.write("scale", range(5), [[0, 0, 0], [1, 1, 1], [-1, 1, 1], [1, 0, 1], [1, 1, 1]])
        hidden, plain, mirrored, flat, again = self.frames("contact", 0, 4, *FLOOR)
        self.assertEqual(len(hidden.points), 0)
        self.assert_squashed(plain)
        np.testing.assert_allclose(mirrored.points * [-1, 1, 1], plain.points, atol=2e-3)
        self.assertEqual(np.abs(flat.points[:, 1]).max(), 0)
        np.testing.assert_array_equal(again.points, plain.points)

    def test_a_skin_may_teleport(self):
        self.write("translation", [0, 1], [[0, 0, 0], [500, 0, 0]])
        here, there = self.frames("contact", 0, 1, *FLOOR)
        self.assert_squashed(there, [500, 0, 0])
        np.testing.assert_allclose(there.points - [500, 0, 0], here.points, atol=5e-3)

    def test_a_clip_of_one_frame_plays_at_negative_frames_and_any_rate(self):
        self.write("translation", [3], [[0, 0, 0]])
        self.assertEqual(self.report("contact", "shot.gltf", *FLOOR)["frames"], 1)
        for ply in self.frames("contact", -2, 0, *FLOOR, "--fps", 23.976):
            self.assert_squashed(ply)


class Shared(OddShots):
    def test_each_character_is_picked_out_and_kept_out_of_a_prop(self):
        for name in CHARACTERS:
            with self.subTest(name):
                scene = self.data(f"assets/characters/{name}.glb")
                before, = self.frames("convert", 8, 8, scene=scene)
                size = np.linalg.norm(np.ptp(before.points, axis=0))
                radius, top = 0.15 * size, before.points[before.points[:, 1].argmax()]
                centre = top + [0, radius - 0.03 * size, 0]
                points, corners = ball(24)
                (self.folder / "prop.obj").write_text(
                    "".join("v %f %f %f\n" % tuple(p) for p in points * radius + centre) +
                    "".join("f %d %d %d\n" % tuple(f) for f in corners.reshape(-1, 3) + 1))
                after, = self.frames("contact", 8, 8, "prop.obj", "--result-only", scene=scene)
                self.assertGreater(np.linalg.norm(after.points - centre, axis=1).min(),
                                   0.98 * radius)
                moves = np.linalg.norm(after.points - before.points, axis=1)
                self.assertTrue(0.025 * size < moves.max() < 0.08 * size, moves.max() / size)


if __name__ == "__main__":
    unittest.main()
