"""The cutting stage's file goes through Blender on its way to the other stages."""
import unittest
from pathlib import Path

import numpy as np

from support.cli import Ply
from support.peers import PeerTest, run
from support.staging import CUT, LAST, ROLES, VOLUME, centroids, write_shot


class RoundTrip(PeerTest):
    def last_frame(self, *words, last=LAST):
        self.ensue("chop", *words, "--frames", last, "--result-only", "-o", "last.ply")
        return Ply(self.folder / "last.ply")

    def test_edited_pieces_are_simulated_and_shaded_or_named(self):
        write_shot(self.folder / "shot.gltf", drift=0.2)
        self.ensue("chop", "shot.gltf", *CUT, "--stage", "cut", "-o", "cut.glb")
        self.assert_valid("cut.glb")
        run("blender", "--background", "--factory-startup", "--python-exit-code", 1, "--python",
            Path(__file__).with_name("stages_in_blender.py"), "--", self.folder)
        simulate = [*ROLES, "--stage", "simulate"]

        single = self.last_frame("shot.gltf", *CUT)
        same = self.last_frame("same.glb", *simulate)
        self.assertTrue(same.is_closed())
        self.assertAlmostEqual(same.volume() / VOLUME, 1, delta=1e-4)
        # Blender reorders the points, which changes the contacts a little once a slice tips over.
        np.testing.assert_allclose(centroids(same), centroids(single), atol=0.002)
        np.testing.assert_allclose(centroids(self.last_frame("same.glb", *simulate, last=5)),
                                   centroids(self.last_frame("shot.gltf", *CUT, last=5)), atol=1e-5)

        self.ensue("chop", "lowered.glb", *simulate, "-o", "fallen.glb")
        shaded = self.last_frame("fallen.glb", "--stage", "shade", "--inside", "meat",
                                 "--inside-resolution", 64)
        self.assertTrue(shaded.is_closed())
        self.assertAlmostEqual(shaded.volume(3) / single.volume(3), 0.5, delta=1e-4)
        self.assertAlmostEqual(shaded.vertex["surface_distance"].max(), 0.015, delta=0.004)
        self.assertEqual(set(shaded.face["internal"]), {0, 1})

        for name, message in ("renamed", "Slab is among the pieces"), ("missing", "Bar_piece3 is"):
            done = self.ensue("chop", f"{name}.glb", *simulate, "-o", "out.glb", status=1)
            self.assertIn(message, done.stderr)


if __name__ == "__main__":
    unittest.main()
