"""Plates on odd scales and times, and on real characters with no flags."""
import unittest

import numpy as np

from support.odd_shots import CHARACTERS, OddShots

FEW = "--count", 20


class Generated(OddShots):
    def assert_whole(self, ply, centre=(0, 0, 0)):
        """The plates are joined, and over the skin beneath."""
        radii = np.linalg.norm(ply.points - centre, axis=1)
        self.assertEqual(ply.vertex["separation"].max(), 0)
        self.assertAlmostEqual(radii.max(), 1, places=3)
        self.assertLess(radii[ply.triangles(-1)].max(), 0.95)
        self.assertGreater(ply.volume(-1), 2)

    def test_a_statue_is_hidden_and_mirrored_with_its_skin(self):
        self.write("scale", range(5), [[0, 0, 0], [1, 1, 1], [-1, 1, 1], [0, 0, 0], [1, 1, 1]])
        hidden, plain, mirrored, hidden_again, again = self.frames("plates", 0, 4, *FEW)
        self.assertEqual(len(hidden.points) + len(hidden_again.points), 0)
        for ply in plain, mirrored, again:
            self.assert_whole(ply)
        np.testing.assert_allclose(mirrored.points * [-1, 1, 1], plain.points, atol=1e-5)

    def test_uneven_scale_cracks_it_only_if_it_comes_after_the_rest_pose(self):
        self.write("scale", [0, 2], [[-2, 1, 0.5], [-2.5, 1, 0.5]])
        frames = self.frames("plates", 0, 4, *FEW)
        self.assertEqual([ply.vertex["separation"].max() for ply in frames[::4]], [0, 1])
        self.assertGreater(frames[-1].volume(-1), 2)

    def test_a_teleport_cracks_nothing(self):
        self.write("translation", [0, 1], [[0, 0, 0], [500, 0, 0]])
        self.assert_whole(self.frames("plates", 2, 2, *FEW, "--preset", "clay")[0], [500, 0, 0])

    def test_a_clip_of_one_frame_plays_at_negative_frames_and_any_rate(self):
        self.write("translation", [3], [[0, 0, 0]])
        self.assertEqual(self.report("plates", "shot.gltf", *FEW)["frames"], 1)
        for ply in self.frames("plates", -2, 0, *FEW, "--fps", 23.976):
            self.assert_whole(ply)


class Shared(OddShots):
    def test_each_character_keeps_its_outline(self):
        for name in CHARACTERS:
            with self.subTest(name):
                scene = self.data(f"assets/characters/{name}.glb")
                bounds = []
                for command in "convert", "plates":
                    self.ensue(command, scene, "--frames", 12, "-o", "out.obj")
                    lines = (self.folder / "out.obj").read_text().splitlines()
                    points = np.array([line.split()[1:4] for line in lines if line[:2] == "v "],
                                      float)
                    bounds.append([points.min(0), points.max(0)])
                size = np.linalg.norm(np.diff(bounds[0], axis=0))
                np.testing.assert_allclose(bounds[1], bounds[0], atol=0.03 * size)


if __name__ == "__main__":
    unittest.main()
