"""Names stay text: they reach no path, no shell and no terminal, and break no file."""
import json
import unittest

from support import small_files
from support.cli import CliTest
from support.gltf import TETRAHEDRON, Builder, data_uri

NAMES = ["../../../escaped", "/tmp", "$(touch escaped)`touch escaped`;'\"", "%s%s%n{0}", "-o",
         "a\nf 1 2 3\nend_header\nmap_Kd x", "a\rv 9 9 9", "ends\\", "# #", "*[?", "\x1b[2J\x9b\a",
         " ", "@</A>@", "é 名", "n" * 3000]


def named(name):
    """Everything that can have a name has this one."""
    gltf = Builder()
    source = gltf.add("images", name=name, uri=data_uri(small_files.picture()))
    gltf.add("materials", name=name, pbrMetallicRoughness={
        "baseColorTexture": {"index": gltf.add("textures", source=source)}})
    sets = {"TEXCOORD_0": TETRAHEDRON[:, :2], f"_{name}": TETRAHEDRON[:, :2]}
    child = gltf.node(name=name, mesh=gltf.mesh(attributes=sets, material=0))
    gltf.node(name=name, children=[child], camera=gltf.add("cameras", perspective={"yfov": 1}))
    gltf.keys(child, "translation", [0, 1], [[0, 0, -5], [1, 0, -5]], clip=name)
    return gltf


class Names(CliTest):
    def objects(self, scene):
        return json.loads(self.ensue("info", scene, "--json").stdout)["objects"]

    def test_in_every_format(self):
        outputs = [f"a/b/c/out.{kind}" for kind in ["glb", "ensue", "obj", "ply"]]
        for name in NAMES:
            with self.subTest(name[:40]):
                scene = named(name).save(self.folder / "in.gltf")
                self.ensue("convert", scene, "--frames", 0, *(f"--output={o}" for o in outputs))
                found = [self.objects(path) for path in outputs]
                self.assertEqual([[(o["points"], o["faces"]) for o in held] for held in found],
                                 [[(4, 4)]] * len(outputs))
                self.assertEqual([held[0]["name"] for held in found[:2]], [name, name])
        folders = {str(path.parent.relative_to(self.folder))
                   for path in self.folder.rglob("*") if path.is_file() and path != scene}
        self.assertEqual(folders, {"a/b/c", "a/b/c/out_textures"})

    def test_on_the_terminal(self):
        scene = named("\x1b[2J\x9b\a\nensue: forged").save(self.folder / "in.gltf")
        refused = self.ensue("convert", scene, "--object", "None", "-o", "a.glb", status=1)
        for text in [self.ensue("info", scene).stdout, refused.stderr]:
            self.assertIn("[2J", text)
            self.assertNotRegex(text, "[\x1b\x9b\a]|\nensue: forged")


if __name__ == "__main__":
    unittest.main()
