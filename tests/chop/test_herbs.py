"""The first strokes of `ensue demo herbs`."""
import unittest

from support.cli import CliTest, Ply


class Herbs(CliTest):
    def test_leaves_are_cut_where_they_lie_and_some_rise_with_the_knife(self):
        report = self.report("demo", "herbs", "--result-only", "--frames", "0-22",
                             "-o", "f##.ply")
        self.assertEqual(report["warnings"], [])
        first, last = Ply(self.folder / "f00.ply"), Ply(self.folder / "f22.ply")
        self.assertEqual(len(set(first.face["piece"])), 6)
        self.assertGreater(len(set(last.face["piece"])), 12)
        self.assertTrue(last.is_closed())
        self.assertAlmostEqual(last.volume() / first.volume(), 1, delta=1e-4)
        self.assertGreater(last.points[:, 1].min(), -0.0005)
        self.assertGreater(last.points[:, 1].max(), first.points[:, 1].max() + 0.02)


if __name__ == "__main__":
    unittest.main()
