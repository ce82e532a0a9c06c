"""The validator accepts baked interiors and creased pieces."""
import unittest

from support.peers import PeerTest


class Inside(PeerTest):
    def test_the_tomato_is_valid_with_and_without_subdivision(self):
        for levels in (0, 1):
            self.ensue("chop", self.data("shots/tomato.glb"), "--food", "Tomato", "--knife",
                       "Knife", "--until", "cut", "--result-only", "--subdivide-pieces", levels,
                       "-o", f"cut{levels}.glb")
        self.assertFalse(self.assert_valid("cut0.glb", "cut1.glb"))


if __name__ == "__main__":
    unittest.main()
