"""Other programs play contact's .glb as its own frames have it."""
import unittest

from support.peers import PeerTest


class Contact(PeerTest):
    def test_a_dented_cow_and_a_skinned_walker(self):
        self.ensue("contact", self.data("shots/spot.glb"), "--skin", "Spot", "--frames", "15-22",
                   "-o", "spot.glb", "-o", "spot.####.ply")
        self.ensue("contact", self.data("assets/characters/CesiumMan.glb"), "--ground", 0.08,
                   "--frames", "1-6", "-o", "walk.glb", "-o", "walk.####.ply")
        self.assert_plays({"spot": [15, 20], "walk": [2, 6]})


if __name__ == "__main__":
    unittest.main()
