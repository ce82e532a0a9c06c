"""Other programs play a peel, which is a skin, and bending slices, which are morphs."""
import unittest

from support.gltf import Glb
from support.peers import PeerTest


class Deformation(PeerTest):
    def test_a_peel_and_a_slice(self):
        for name, last in (("apple", 24), ("cheddar", 14)):
            self.ensue("demo", name, "--frames", f"0-{last}", "--inside", "plain",
                       "-o", f"{name}.glb", "-o", f"{name}.####.ply")
        self.assert_plays({"apple": [0, 24], "cheddar": [14]})
        apple = Glb(self.folder / "apple.glb").json
        self.assertEqual(len(apple["skins"]), 1)
        self.assertFalse(any("targets" in mesh["primitives"][0] for mesh in apple["meshes"]))


if __name__ == "__main__":
    unittest.main()
