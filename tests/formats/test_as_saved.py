"""Every text format, as people save it, gives the bytes that the clean file does."""
import json
import re
import struct
import unicodedata
import unittest

import numpy as np

from support import small_files
from support.cli import CliTest, Ply
from support.gltf import TETRAHEDRON, Builder, Glb

LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"

ANY_TEXT = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 big-endian": lambda text: b"\xfe\xff" + text.encode("utf-16-be"),
    "Latin-1": lambda text: text.encode("latin-1"),
    "tabs": lambda text: text.replace("\n", "\t\n\t").encode(),
    "blank lines": lambda text: re.sub(r"(?<!\\)\n", "\n \n\n", text).encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "exponents": lambda text: text.replace(" 0.5", " 5E-01").encode(),
}
LINES = {
    "comments": lambda text: re.sub(r"(?<!\\)\n", "\n# é, 1 2\n", text).encode(),
    "decimal commas": lambda text: text.replace(" 0.5", " 0,5").encode(),
    "continued": lambda text: text.replace(" 0.5", " \\\n 0.5").encode(),
    "tabs between": lambda text: re.sub(r"(?<=\d) (?=\d)", "\t", text).encode(),
}
JSON = {
    "comments": lambda text: text.replace("{\n", '{ // a "note" \n /* and\nmore */').encode(),
    "last commas": lambda text: re.sub(r"([\]}])\n(?=.)", r"\1,\n", text).encode(),
    "huge integers": lambda text: text.replace("{", '{"extras": 1' + "0" * 38 + ",", 1).encode(),
    "padding": lambda text: text.encode() + b"\0\0",
}


def textured(uri):
    gltf = Builder()
    gltf.node(name="Crêpe // à /* 2", mesh=gltf.mesh(attributes={"TEXCOORD_0": TETRAHEDRON[:, :2]},
                                                     material=0), translation=[0.5, 0, 0])
    texture = {"index": gltf.add("textures", source=gltf.add("images", uri=uri))}
    gltf.add("materials", pbrMetallicRoughness={"baseColorTexture": texture})
    return gltf


class AsSaved(CliTest):
    def setUp(self):
        super().setUp()
        small_files.write_all(self.folder)

    def put(self, name, content):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True, parents=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def convert(self, *scenes):
        self.messages = self.ensue("convert", *scenes, "-o", "out.glb").stderr
        return (self.folder / "out.glb").read_bytes()

    def refusal(self, *scenes):
        return self.ensue("convert", *scenes, "-o", "out.glb", status=1).stderr

    def assert_all_alike(self, scene, name, text, variants):
        self.put(name, text)
        clean = self.convert(scene)
        for variant, save in variants.items():
            with self.subTest(variant):
                self.put(name, save(text))
                self.assertTrue(self.convert(scene) == clean)

    def test_obj(self):
        self.assert_all_alike("a.OBJ", "a.OBJ", small_files.OBJ.replace("First", "Crêpe à 2"),
                              {**ANY_TEXT, **LINES})

    def test_mtl(self):
        self.put("peau é.png", small_files.picture())
        self.assert_all_alike("a.obj", "a.mtl", small_files.MTL.replace("a.png", "peau é.png"),
                              {**ANY_TEXT, **LINES})

    def test_ply(self):
        self.put("peau é.png", small_files.picture())
        text = small_files.ply("ascii").decode().replace("a.png", "peau é.png")
        self.assert_all_alike("a.PLY", "a.PLY", text, {**ANY_TEXT, **LINES})

    def test_gltf(self):
        document = json.loads(textured("a.png").save(self.folder / "a.gltf").read_text())
        text = json.dumps(document, indent=1, ensure_ascii=False) + "\n"
        self.assert_all_alike("a.GLTF", "a.GLTF", text, {**ANY_TEXT, **JSON})

    def test_big_endian_data(self):
        self.put("a.ply", small_files.ply("binary_little_endian"))
        clean = self.convert("a.ply")
        self.put("a.ply", small_files.ply("binary_big_endian"))
        self.assertTrue(self.convert("a.ply") == clean)
        clean, cache = self.convert("a.obj", "a.pc2"), (self.folder / "a.pc2").read_bytes()
        self.put("a.pc2", cache[:12] + np.frombuffer(cache, "u4", offset=12).byteswap().tobytes())
        self.assertTrue(self.convert("a.obj", "a.pc2") == clean)

    def test_texture_paths(self):
        picture = small_files.picture(color="green")
        self.put(unicodedata.normalize("NFD", "Mes Cartes/façade été.png"), picture)
        self.put("Maps/Über.PNG", picture)
        self.put("m.obj", "mtllib m.mtl\nusemtl a\n" + TRIANGLE)
        for path in ["Mes Cartes/façade été.png", "mes%20cartes%5Cfa%C3%A7ade%20%C3%89t%C3%A9.png",
                     "C:\\art\\MAPS\\über.png", "file:///home/art/Maps/U\u0308ber.PNG"]:
            self.put("m.mtl", f"newmtl a\nmap_Kd {path}\n")
            for scene in ["m.obj", textured(path).save(self.folder / "m.gltf")]:
                with self.subTest(path, scene=scene):
                    self.assertIn(picture, self.convert(scene))
        self.assertNotIn(picture, self.convert(textured("Maps/Uber.PNG").save(scene)))
        self.assertIn("warning", self.messages)

    def test_git_lfs_pointers(self):
        for name, scene, is_needed in [("a.png", "a.obj", False), ("a.png", "set.gltf", False),
                                       ("a.png", "text.ply", False), ("a.mtl", "a.obj", False),
                                       ("set.bin", "set.gltf", True), ("a.1.obj", "a.#.obj", True)]:
            with self.subTest(name, scene=scene):
                self.put(name, LFS_POINTER)
                done = self.ensue("convert", scene, "-o", "out.glb", status=int(is_needed))
                self.assertIn(f"{name} is a Git LFS pointer", done.stderr)

    def test_a_comma_that_may_group_thousands(self):
        self.put("m.obj", TRIANGLE + "v 1,234 0,5 0\n")
        self.ensue("convert", "m.obj", "-o", "out.ply")
        np.testing.assert_allclose(Ply(self.folder / "out.ply").points[3], [1.234, 0.5, 0])
        self.put("m.obj", TRIANGLE + "v -1,234 0 0\nv 0.5 0 0\n")
        self.assertIn("line 5: -1,234 is ambiguous", self.refusal("m.obj"))
        self.put("m.ply", small_files.ply("ascii").replace(b"\n1.0 ", b"\n12,345 "))
        self.assertIn("12,345 is ambiguous", self.refusal("m.ply"))

    def test_a_vertex_behind_an_unseen_character_is_not_skipped(self):
        for line in ["v\xa05 5 5", "\u200bv 5 5 5", "\x1b[32mv 5 5 5"]:
            self.put("m.obj", f"{line}\n{TRIANGLE}")
            self.assertIn("line 1: there is a no-break space", self.refusal("m.obj"))

    def test_mtl_and_ply_name_an_unseen_character_too(self):
        self.put("m.obj", f"mtllib m.mtl\nusemtl a\n{TRIANGLE}")
        self.put("m.mtl", "newmtl a\nKd\xa01 0 0\nmap_Kd\xa0a.png\n")
        said = self.ensue("info", "m.obj").stderr
        for line in (2, 3):
            self.assertIn(f"m.mtl: line {line}: there is a no-break space", said)
        self.put("m.ply", small_files.ply("ascii").replace(b"element ", b"element\xc2\xa0"))
        self.assertIn("there is a no-break space", self.refusal("m.ply"))

    def test_other_files_are_not_embedded(self):
        # It has the few header bytes that a TGA needs, and nothing else marks one.
        private = struct.pack("<3B9x2H2B", 0, 0, 3, 4, 4, 8, 0) + b"private words, " * 9
        self.put("private/notes", private)
        self.put("private/notes.bin", private)
        (self.folder / "link.tga").symlink_to("private/notes")
        self.put("a.mtl", "newmtl a\nmap_Kd link.tga\nnewmtl b\nmap_Kd private/notes\n")
        self.convert("a.obj")
        self.assertNotIn("images", Glb(self.folder / "out.glb").json)
        self.put("real.tga", private)
        self.put("a.mtl", "newmtl a\nmap_Kd real.tga\n")
        self.convert("a.obj")
        self.assertIn("images", Glb(self.folder / "out.glb").json)

        gltf, scene = textured("a.png"), self.folder / "scenes/a.gltf"
        scene.parent.mkdir()
        self.assertIn("another folder", self.refusal(gltf.save(scene, "../private/notes.bin")))
        self.put("data/a.bin", gltf.data)
        self.convert(gltf.save(scene, "../data/a.bin"))


if __name__ == "__main__":
    unittest.main()
