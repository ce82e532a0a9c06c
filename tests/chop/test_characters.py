"""A blade sweeps through the legs of a figure in mid-stride, far from its rest pose."""
import unittest

import numpy as np

from support.cli import CliTest, Ply

HEIGHT = 0.42


class Characters(CliTest):
    def test_both_legs_are_cut_where_the_blade_passed(self):
        for frame in range(25):
            x = np.interp(frame, [16, 17], [-4, 0.4])
            corners = [(x, -0.8), (x, 0.8), (x - 0.1, 0.8), (x - 0.1, -0.8)]
            (self.folder / f"Knife.{frame:04d}.obj").write_text(
                "".join(f"v {x} {HEIGHT} {z}\n" for x, z in corners) + "f 1 2 3 4\n")
        man = self.data("assets/characters/CesiumMan.glb")
        report = self.report("chop", man, "Knife.####.obj", "--knife", "Knife", "--direction",
                             "1,0,0", "--until", "cut", "--inside", "plain", "--result-only",
                             "--frames", 17, "-o", "cut.ply")
        self.assertEqual([stroke["new_pieces"] for stroke in report["strokes"]], [2])

        cut = Ply(self.folder / "cut.ply")
        inside = cut.vertex["surface_distance"] > 1e-4
        self.assertGreater(inside.sum(), 20)
        np.testing.assert_allclose(cut.points[inside, 1], HEIGHT, atol=0.01)

        # Every point of the figure is still where its skin puts it.
        self.ensue("convert", man, "--frames", 17, "-o", "whole.ply")
        for point in Ply(self.folder / "whole.ply").points[::7]:
            self.assertLess(np.linalg.norm(cut.points - point, axis=1).min(), 1e-6)


if __name__ == "__main__":
    unittest.main()
