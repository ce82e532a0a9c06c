"""Several files, sequences and caches on the command line."""
import json
import unittest

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from support.cli import CliTest, Ply

FLAG = "v 0 {} 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n"


class Commands(CliTest):
    def points(self, name):
        return Ply(self.folder / name).points

    def test_every_format_gives_the_same_points(self):
        fox = self.data("assets/characters/Fox.glb")
        self.ensue("convert", fox, "--frames", "2-4", "--subdivide", 1,
                   "-o", "a.#.ply", "-o", "b.#.obj", "-o", "c.pc2")
        expected = self.points("a.3.ply")
        self.assertTrue(Ply(self.folder / "a.3.ply").is_closed())
        cache = np.fromfile(self.folder / "c.pc2", "<f4", offset=32).reshape(3, -1, 3)
        assert_array_equal(cache[1], expected)
        for inputs in ["a.#.ply"], ["b.#.obj"], ["b.2.obj", "c.pc2"]:
            self.ensue("convert", *inputs, "--frames", 3, "-o", "back.ply")
            assert_array_equal(self.points("back.ply"), expected)

    def test_a_clip_need_only_be_in_one_file(self):
        fox, man = (self.data(f"assets/characters/{name}.glb") for name in ("Fox", "CesiumMan"))
        self.ensue("convert", fox, "--clip", "Run", "--frames", 5, "-o", "alone.ply")
        self.ensue("convert", fox, man, "--clip", "Run", "--frames", 5, "-o", "both.ply")
        alone = self.points("alone.ply")
        assert_array_equal(self.points("both.ply")[:len(alone)], alone)
        failed = self.ensue("convert", fox, man, "--clip", "Fly", "-o", "a.glb", status=1)
        self.assertIn("Survey, Walk, Run", failed.stderr)

    def test_a_sequence_takes_the_frame_rate_that_another_file_states(self):
        for frame in range(3):
            (self.folder / f"flag.{frame}.obj").write_text(FLAG.format(frame))
        self.ensue("convert", "flag.#.obj", "--fps", 50, "-o", "fast.glb")
        self.ensue("convert", "flag.#.obj", "fast.glb", "--frames", 1, "-o", "a.ply")
        assert_allclose(self.points("a.ply")[:, 1], [1, 0, 0, 1, 0, 0], atol=1e-6)

    def test_unit_and_up_axis(self):
        (self.folder / "flag.obj").write_text(FLAG.format(200))
        self.ensue("convert", "flag.obj", "--unit", 0.01, "--up", "z", "-o", "a.ply")
        assert_allclose(self.points("a.ply"), [[0, 0, -2], [0.01, 0, 0], [0, 0.01, 0]], atol=1e-7)

    def test_several_frames_need_a_numbered_name(self):
        (self.folder / "flag.obj").write_text(FLAG.format(1))
        failed = self.ensue("convert", "flag.obj", "--frames", "1-2", "-o", "a.obj", status=2)
        self.assertIn("-o a.####.obj", failed.stderr)
        self.ensue("convert", "flag.obj", "--frames", "1-2", "-o", "a.##.glb")
        info = json.loads(self.ensue("info", "a.02.glb", "--json").stdout)
        self.assertEqual(len(info["objects"]), 1)


unittest.main()
