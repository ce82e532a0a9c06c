"""Other programs play heavy results, whose morphs and attributes are stored as integers."""
import unittest

from support.gltf import Glb
from support.peers import PeerTest


class Packed(PeerTest):
    def test_a_walker_that_deforms_and_one_that_drips(self):
        man = self.data("assets/characters/CesiumMan.glb")
        self.ensue("contact", man, "--ground", 0.08, "--frames", "1-46", "-o", "walk.glb",
                   "-o", "walk.####.ply")
        self.ensue("liquid", man, "--voxel", 0.05, "--detail", 3, "--preroll", 0, "--result-only",
                   "--frames", "1-16", "--carry-color", 1, "-o", "tar.glb", "-o", "tar.####.ply")
        for name in "walk", "tar":
            gltf = Glb(self.folder / f"{name}.glb").json
            self.assertEqual(gltf["extensionsRequired"], ["KHR_mesh_quantization"], name)
        self.assert_plays({"walk": [1, 13, 46], "tar": [9]})


if __name__ == "__main__":
    unittest.main()
