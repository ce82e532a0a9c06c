"""Other programs play a chopped carrot: its slices appear on the frames that they are cut."""
import math
import unittest

import numpy as np

from support.cli import Ply
from support.gltf import Glb
from support.peers import PeerTest


class Chop(PeerTest):
    def test_the_carrot(self):
        report = self.report("chop", self.data("shots/carrot.glb"), "--food", "Carrot", "--knife",
                             "Knife", "--collider", "Board", "-o", "cut.glb", "-o", "cut.####.ply")
        cuts = [math.floor(24 * event["time"]) for event in report["events"]
                if event["kind"] == "cut"]
        self.assertEqual(len(cuts), 8)
        frames = sorted({1, 120, *(cut + near for cut in cuts for near in (-1, 0, 1, 2))})
        self.assert_plays({"cut": frames})

        meshes = Glb(self.folder / "cut.glb").json["meshes"]
        fields = {name for mesh in meshes for name in mesh["primitives"][0]["attributes"]}
        self.assertLessEqual({"_PIECE", "_INTERNAL", "_SURFACE_DISTANCE"}, fields)

        # Ensue itself reads back the same pieces, as they were at each frame.
        for frame in (cuts[3] - 1, cuts[3] + 2, 120):
            self.ensue("convert", "cut.glb", "--frames", frame, "-o", "back.ply")
            back, meant = (Ply(self.folder / name) for name in ("back.ply", f"cut.{frame:04d}.ply"))
            np.testing.assert_allclose(back.points, meant.points, atol=1e-6)
            for field in ("piece", "internal"):
                np.testing.assert_array_equal(back.face[field], meant.face[field])
            np.testing.assert_array_equal(back.vertex["surface_distance"],
                                          meant.vertex["surface_distance"])


if __name__ == "__main__":
    unittest.main()
