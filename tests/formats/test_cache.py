"""The scene cache: round trips, and files put together here from docs/scene-cache.md alone."""
import json
import struct
import unittest

import numpy as np

from support.cli import CliTest, Ply

SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], "<f4")
IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0]


class Cache:
    """A square, sampled at frames 0 and 4 of 8 a second."""

    def __init__(self, motion, later=SQUARE, lift=0, **later_keys):
        self.data = bytearray(b"ENSUESCN" + struct.pack("<II", 1, 0))
        self.mesh = {"points": self.block(SQUARE), "face_start": self.indices(0, 4),
                     "corner_point": self.indices(0, 1, 2, 3),
                     "attributes": [self.field("vx", [2] * 4), self.field("vy", [0] * 4),
                                    self.field("vz", [0] * 4)]}
        moved = {**self.mesh, "points": self.block(later),
                 **{key: self.indices(*value) for key, value in later_keys.items()}}
        tables = [self.pose(0, [0, 0]), self.pose(lift, self.block(json.dumps(moved).encode()))]
        self.object = {"name": "Square", "motion": motion, "mesh": self.mesh, "to_world": IDENTITY}
        self.index = {"fps": 8, "clip": {"name": "Move", "start": 0, "end": 0.5},
                      "times": self.block(np.array([0, 0.5])), "objects": [self.object],
                      "poses": self.block(np.array(tables, "<u8")), "a later key": 1}

    def block(self, data):
        span = [len(self.data), memoryview(data).nbytes]
        self.data += bytes(data)
        return span

    def indices(self, *values):
        return self.block(np.array(values, "<u4"))

    def field(self, name, values):
        return {"name": name, "domain": "point", "role": "value", "width": 1,
                "values": self.block(np.array(values, "<f4"))}

    def pose(self, lift, mesh):
        rows = IDENTITY[:7] + [lift] + IDENTITY[8:]
        return self.block(struct.pack("<12d3Q", *rows, *mesh, 1))[0]

    def finish(self):
        index = self.block(json.dumps(self.index).encode())
        return bytes(self.data + struct.pack("<2Q", *index))


class Reading(CliTest):
    def points(self, cache, frame, *flags):
        (self.folder / "a.ensue").write_bytes(cache.finish())
        self.ensue("convert", "a.ensue", "--frames", frame, "-o", "a.ply", *flags)
        return Ply(self.folder / "a.ply").points

    def refused(self, data, words):
        (self.folder / "bad.ensue").write_bytes(data)
        message = self.ensue("convert", "bad.ensue", "-o", "b.#.ply", status=1).stderr
        self.assertIn("bad.ensue", message)
        self.assertIn(words, message)

    def test_deforming_objects_blend_hold_and_loop(self):
        for frame, flags, share in (1, [], 0.25), (9, [], 1), (7, ["--loop"], 0.75):
            points = self.points(Cache("deforming", SQUARE * 3, lift=8), frame, *flags)
            np.testing.assert_allclose(points, SQUARE * (1 + 2 * share) + [0, 8 * share, 0])

    def test_changing_objects_move_by_their_velocity(self):
        for frame, expected in (1, SQUARE + [0.25, 0, 0]), (3, SQUARE * 3 - [0.25, 0, 0]):
            np.testing.assert_allclose(self.points(Cache("changing", SQUARE * 3), frame), expected)

    def test_damage_is_refused(self):
        whole = Cache("deforming").finish()
        self.refused(whole[:-9], "cut short")
        self.refused(whole[:8] + b"\2" + whole[9:], "version 2")
        self.refused(Cache("deforming", corner_point=[0, 1, 2, 4]).finish(), "faces or edges")
        self.refused(Cache("deforming", corner_point=[1, 2, 3, 0]).finish(), "faces change")
        self.refused(Cache("deforming", SQUARE * np.nan).finish(), "NaN")

    def test_false_claims_are_refused(self):
        def huge_span(cache):
            cache.mesh["points"] = [16, 12 << 27]

        def short_field(cache):
            cache.mesh["attributes"].append(cache.field("morph", [1] * 3))

        def false_image(cache):
            cache.index["images"] = [{"name": "a", "bytes": cache.block(b"some private text")}]

        def looped_joints(cache):
            cache.object["skin"] = {"joints": ["a", "b"], "parents": [1, 0]}

        for spoil, words in ((huge_span, "more than it holds"), (short_field, "attribute morph"),
                             (false_image, "no picture"), (looped_joints, "own ancestor")):
            cache = Cache("deforming")
            spoil(cache)
            self.refused(cache.finish(), words)


def contents(path):
    data = path.read_bytes()
    offset, size = struct.unpack("<2Q", data[-16:])
    return data[:offset], json.loads(data[offset:offset + size])


class RoundTrip(CliTest):
    def check(self, *command):
        """A shot gives the same frames and picture through a cache as it does directly."""
        def outputs(name):
            return ["-o", f"{name}/frame.#.ply", "-o", f"{name}/sheet.png", "--size", "96x64"]

        self.ensue(*command, *outputs("direct"), "-o", "shot.ensue")
        self.ensue("convert", "shot.ensue", *outputs("cached"), "-o", "again.ensue")
        direct = sorted((self.folder / "direct").iterdir())
        self.assertGreater(len(direct), 2)
        for path in direct:
            self.assertTrue(path.read_bytes() == (self.folder / "cached" / path.name).read_bytes(),
                            path.name)
        first, second = (contents(self.folder / name) for name in ("shot.ensue", "again.ensue"))
        for entry in first[1]["objects"]:
            entry["groups"].append("shot")  # a file's stem names all that is in it
        self.assertEqual(first[1], second[1])
        self.assertTrue(first[0] == second[0])

    def test_a_textured_character(self):
        self.check("convert", self.data("assets/characters/CesiumMan.glb"), "--frames", "3-5")

    def test_pieces_that_appear(self):
        self.check("chop", self.data("shots/carrot.glb"), "--food", "Carrot", "--knife", "Knife",
                   "--until", "cut", "--inside", "plain", "--frames", "20-30")

    def test_a_mesh_a_frame(self):
        self.check("liquid", self.data("assets/characters/RiggedFigure.glb"), "--frames", "0-2",
                   "--preroll", "0", "--voxel", "0.08")

    def test_what_stays_is_stored_once(self):
        for last in 1, 40:
            self.ensue("convert", self.data("shots/carrot.glb"), "--frames", f"0-{last}", "-o",
                       f"{last}.ensue")
        short, long = ((self.folder / f"{last}.ensue").stat().st_size for last in (1, 40))
        self.assertLess(long - short, 39 * 1000)


if __name__ == "__main__":
    unittest.main()
