"""What release 0.1 stored still opens whole. Its files are never made again; see store.py."""
import json
import shutil
import struct
import unittest
from pathlib import Path

import numpy as np
import yaml

from released.store import CHOP, LIQUID, PLATES
from support.cli import CliTest, Ply

STORED = Path(__file__).resolve().with_name("0.1")
SPANS = {"points", "face_start", "corner_point", "edges", "values", "start", "indices", "weights",
         "bytes", "times", "poses"}
POSE = struct.Struct("<12d3Q")


def contents(path):
    """All that a scene cache holds, as docs/scene-cache.md lays it out, by its path."""
    data = path.read_bytes()

    def unpack(offset, size):
        return json.loads(data[offset:offset + size], object_hook=lambda item: {
            key: data[value[0]:sum(value)] if key in SPANS and isinstance(value, list) else value
            for key, value in item.items()})

    def leaves(place, item):
        if isinstance(item, (dict, list)):
            for key, value in item.items() if isinstance(item, dict) else enumerate(item):
                yield from leaves(f"{place}/{key}", value)
        else:
            yield place, item

    def pose(offset):
        *matrix, mesh, size, shows = POSE.unpack_from(data, offset)
        return {"matrix": matrix, "mesh": unpack(mesh, size) if size else None, "shows": shows}

    index = unpack(*struct.unpack("<2Q", data[-16:]))
    count = len(index["objects"]) + len(index.get("cameras", []))
    index["poses"] = [[pose(table + number * POSE.size) for number in range(count)]
                      for (table,) in struct.iter_unpack("<Q", index["poses"])]
    return dict(leaves("", index))


class Stored(CliTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(STORED, self.folder, dirs_exist_ok=True)

    def frame(self, *words):
        self.ensue(*words, "-o", "frame.ply")
        return Ply(self.folder / "frame.ply")

    def test_a_scene_cache_loses_nothing_when_it_is_written_again(self):
        self.ensue("convert", "scene.ensue", "-o", "again.ensue")
        stored, again = (contents(self.folder / name) for name in ("scene.ensue", "again.ensue"))
        self.assertEqual(stored["/objects/1/skin/joints/1"], "Knee")
        for place, value in stored.items():
            if isinstance(value, float):
                self.assertAlmostEqual(again.get(place), value, msg=place)
            else:
                self.assertEqual(again.get(place), value, place)

    def test_a_scene_cache_plays(self):
        """The ball moved from x = 0.4 to 0.25 in two frames, and the knee bent by 80 in four."""
        ball = self.frame("convert", "worm.ensue", "--object", "Ball", "--frames", 1)
        np.testing.assert_allclose(np.linalg.norm(ball.points - (0.325, 0.27, 0), axis=1), 0.15,
                                   atol=1e-6)
        worm = self.frame("convert", "worm.ensue", "--object", "Worm", "--frames", 4)
        self.assertTrue(worm.is_closed())
        tip = 0.5 * np.array([-np.sin(np.radians(80)), 1 + np.cos(np.radians(80)), 0])
        self.assertLess(np.linalg.norm(worm.points - tip, axis=1).min(), 1e-6)

    def test_a_shot_file_keeps_every_value_and_runs(self):
        self.ensue("run", "shot.yaml", "--save", "again.yaml")
        stored, again = (yaml.safe_load((self.folder / name).read_text())
                         for name in ("shot.yaml", "again.yaml"))
        self.assertEqual(again, {**stored, "inputs": "worm.ensue"})
        self.ensue("run", "shot.yaml")
        self.assertTrue((self.folder / "out/a.png").exists())
        for take in ("count=4", "count=6"):
            self.assertLessEqual({"contact_depth", "surface_distance", "separation", "thickness"},
                                 set(Ply(self.folder / "out" / take / "a.02.ply").vertex))

    def test_a_liquid_keeps_its_frames_and_goes_on_from_its_checkpoint(self):
        coarse = [*LIQUID, "--detail", 1, "--simplify", 0]
        report = self.report(*coarse, "--frames", "0-3", "--cache", "liquid", "-o", "a.#.ply")
        self.assertEqual(report["warnings"], [])
        self.assertEqual([row["frame"] for row in report["liquid"]], [2, 3])  # those simulated
        # A later release may surface and simulate a little differently.
        meant = {1: self.frame("convert", "scene.ensue", "--object", "Liquid", "--frames", 1),
                 3: self.frame(*coarse, "--frames", 3)}
        for number, ply in meant.items():
            found = Ply(self.folder / f"a.{number}.ply")
            self.assertTrue(found.is_closed())
            self.assertAlmostEqual(found.volume() / ply.volume(), 1, delta=0.03)
            np.testing.assert_allclose(found.points.mean(0), ply.points.mean(0), atol=0.02)

    def check_resumes(self, words, last, kind):
        pages = {path: path.stat().st_ino for path in (self.folder / words[0]).glob("*.page")}
        words = [*words, "--frames", last]
        report = self.report(*words, "--cache", words[0], "-o", "a.ply")
        if "rigid-body solver" in "".join(report["warnings"]):
            self.skipTest("stored with another build of Jolt")
        self.assertEqual(report["warnings"], [])
        self.assertIn(kind, [event["kind"] for event in report["events"]])
        self.assertEqual({path: path.stat().st_ino for path in pages}, pages)
        self.assertEqual(len(list((self.folder / words[0]).glob("*.page"))), len(pages) + 1)
        # A later release may simulate the rest a little differently.
        found, meant = Ply(self.folder / "a.ply").points, self.frame(*words).points
        self.assertLess(np.abs(found - meant).mean(), 0.002)

    def test_a_chop_goes_on_from_its_checkpoint(self):
        self.check_resumes(CHOP, 8, "impact")

    def test_plates_go_on_from_their_checkpoint(self):
        self.check_resumes(PLATES, 4, "chip")


if __name__ == "__main__":
    unittest.main()
