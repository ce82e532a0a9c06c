"""Other programs play the .glb of plates as its own frames have it."""
import unittest

from support.peers import PeerTest


class Plates(PeerTest):
    def test_a_crumbling_fox(self):
        self.ensue("plates", self.data("assets/characters/Fox.glb"), "--clip", "Run", "--preset",
                   "clay", "--count", 20, "--frames", "4-8", "-o", "fox.glb", "-o", "fox.####.ply")
        self.assert_plays({"fox": [4, 8]})


if __name__ == "__main__":
    unittest.main()
