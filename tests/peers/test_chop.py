"""Other programs play a chopped carrot as we do, each piece appearing when it is cut."""
import unittest

from support.peers import PeerTest


class Chop(PeerTest):
    def test_the_carrot_plays(self):
        self.ensue("chop", self.data("shots/carrot.glb"), "--food", "Carrot", "--knife", "Knife",
                   "--frames", "1-40", "-o", "carrot.glb", "-o", "carrot.####.ply")
        self.assert_plays({"carrot": [1, 4, 5, 16, 40]})


if __name__ == "__main__":
    unittest.main()
