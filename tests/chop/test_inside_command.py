"""Interiors and creases through the command line and its files."""
import struct
import unittest
import zlib

import numpy as np

from support.cli import CliTest, Ply
from support.gltf import Glb

# A bar 2 wide and 8 long, along z, and a sheet across its middle.
BAR = ("o Bar\n" + "".join(f"v {x} {y} {z}\n" for z in (-4, 4) for y in (-1, 1) for x in (-1, 1))
       + "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n")
SHEET = "o Sheet\nv -3 -3 0.5\nv 3 -3 0.5\nv 3 3 0.5\nv -3 3 0.5\nf -4 -3 -2 -1\n"


def png(rgb):
    def chunk(kind, data):
        check = zlib.crc32(kind + data)
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", check)

    rows = b"".join(b"\0" + row.astype("u1").tobytes() for row in rgb)
    header = struct.pack(">IIBBBBB", rgb.shape[1], rgb.shape[0], 8, 2, 0, 0, 0)
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows))
            + chunk(b"IEND", b""))


def pixels(data):
    """Of an RGB PNG whose rows all use Paeth's filter."""
    width, height = struct.unpack(">II", data[16:24])
    at, packed = 8, b""
    while at < len(data):
        size, kind = struct.unpack(">I4s", data[at:at + 8])
        packed += data[at + 8:at + 8 + size] if kind == b"IDAT" else b""
        at += size + 12
    rows = np.frombuffer(zlib.decompress(packed), "u1").reshape(height, -1)
    assert (rows[:, 0] == 4).all()
    image = np.zeros((height + 1, width + 1, 3), int)
    image[1:, 1:] = rows[:, 1:].reshape(height, width, 3)
    for diagonal in range(2, width + height + 1):
        y = np.arange(max(1, diagonal - width), min(height, diagonal - 1) + 1)
        x = diagonal - y
        near = np.array([image[y, x - 1], image[y - 1, x], image[y - 1, x - 1]])
        best = abs(near[0] + near[1] - near[2] - near).argmin(0)
        image[y, x] = (image[y, x] + np.take_along_axis(near, best[None], 0)[0]) % 256
    return image[1:, 1:]


class Inside(CliTest):
    def chop(self, *flags, status=0):
        (self.folder / "bar.obj").write_text(BAR + SHEET)
        return self.ensue("chop", "bar.obj", "--food", "Bar", "--surfaces", "Sheet", "--until",
                          "cut", *flags, status=status)

    def test_a_picture_lies_upright_on_the_cross_section(self):
        quarters = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 0)]])
        (self.folder / "section.png").write_bytes(png(quarters.repeat(32, 0).repeat(32, 1)))
        self.chop("--inside-picture", "section.png", "--inside-resolution", 128, "-o", "cut.obj",
                  "-o", "cut.ply")
        atlas = pixels(next(self.folder.glob("cut_textures/*inside*")).read_bytes())
        cut, seen = Ply(self.folder / "cut.ply"), set()
        for face in np.flatnonzero(cut.face["internal"]):
            x, y, _ = cut.points[cut.face["vertex_indices"][face]].mean(0)
            u, v = cut.face["texcoord"][face].reshape(-1, 2).mean(0)
            if 0.15 < min(abs(x), abs(y)) and max(abs(x), abs(y)) < 0.9:
                quarter = int(y < 0), int(x > 0)
                seen.add(quarter)
                shown = atlas[int((1 - v) * atlas.shape[0]), int(u * atlas.shape[1])]
                np.testing.assert_array_equal(shown, quarters[quarter])
        self.assertEqual(len(seen), 4)

    def test_all_shapes_of_all_pieces_share_one_texture(self):
        self.ensue("chop", self.data("shots/tomato.glb"), "--food", "Tomato", "--knife", "Knife",
                   "--until", "cut", "-o", "cut.glb")
        file = Glb(self.folder / "cut.glb").json
        inside = [m for m in file["materials"] if m["name"] == "Tomato_inside"]
        self.assertEqual(len(inside), 1)
        texture = file["textures"][inside[0]["pbrMetallicRoughness"]["baseColorTexture"]["index"]]
        self.assertEqual(file["images"][texture["source"]]["name"], "Tomato_inside")

    def test_the_gap_of_a_kerf_is_not_taken_for_skin_when_shading_alone(self):
        self.chop("--kerf", 0.1, "-o", "cut.glb")
        self.ensue("chop", "cut.glb", "--stage", "shade", "--inside-ramp", "0:0,0,0,1:1,0,0",
                   "--inside-resolution", 128, "-o", "shaded.obj", "-o", "shaded.ply")
        atlas = pixels(next(self.folder.glob("shaded_textures/*inside*")).read_bytes())
        cut = Ply(self.folder / "shaded.ply")
        for face in np.flatnonzero(cut.face["internal"]):
            depth = 1 - abs(cut.points[cut.face["vertex_indices"][face]].mean(0)[:2]).max()
            u, v = cut.face["texcoord"][face].reshape(-1, 2).mean(0)
            red = atlas[int((1 - v) * atlas.shape[0]), int(u * atlas.shape[1]), 0] / 255
            if depth > 0.1:
                self.assertAlmostEqual(red, depth**2 * (3 - 2 * depth), delta=0.08)

    def test_creases_survive_files(self):
        self.chop("--subdivide-pieces", 2, "-o", "direct.ply")
        direct = Ply(self.folder / "direct.ply")
        self.assertTrue(direct.is_closed())
        on_cut = np.concatenate([direct.face["vertex_indices"][face]
                                 for face in np.flatnonzero(direct.face["internal"])])
        np.testing.assert_allclose(direct.points[on_cut, 2], 0.5, atol=1e-6)
        for name in ("cut.glb", "cut.ply"):
            self.chop("-o", name)
            self.ensue("convert", name, "--subdivide", 2, "-o", "later.ply")
            later = Ply(self.folder / "later.ply")
            np.testing.assert_allclose(np.sort(later.points, 0), np.sort(direct.points, 0),
                                       atol=1e-5)

    def test_mistakes_name_the_flag(self):
        (self.folder / "section.png").write_bytes(png(np.zeros((2, 2, 3))))
        ramp = "0:0,0,0,1:1,1,1"
        for flags, words in [(["--inside", "granite"], "cucumber"),
                             (["--inside-ramp", "1:0,0,0,0:1,1,1"], "rising depths"),
                             (["--inside-picture", "section"], "PNG"),
                             (["--inside-picture", "section.png", "--inside-ramp", ramp], "both"),
                             (["--inside-axis", "0,0,0"], "--inside-axis has no length"),
                             (["--inside-resolution", "8"], "out of range")]:
            self.assertIn(words, self.chop(*flags, "-o", "cut.glb", status=2).stderr)
        self.assertFalse((self.folder / "cut.glb").exists())


if __name__ == "__main__":
    unittest.main()
