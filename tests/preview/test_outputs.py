"""The preview's files, as Pillow and ffprobe read them."""
import base64
import json
import os
import struct
import subprocess
from unittest import main, mock

import numpy as np
from PIL import Image, ImageSequence

from support.cli import CliTest

SMALL = ("--size", "96x64", "--quality", "draft")


def sliding_pyramid():
    """A glTF scene: a red pyramid that slides for a quarter of a second, then rests."""
    corners = [(0, 1, 0), (0, 0, 1), (1, 0, -0.5), (-1, 0, -0.5)]
    points = [x for i in (0, 1, 2, 0, 2, 3, 0, 3, 1, 1, 3, 2) for x in corners[i]]
    data = struct.pack("<44f", *points, 0, 0.25, 0, 0, 0, 2, 0, 0)
    return {
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "Pyramid", "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0.7, 0.1, 0.05, 1],
                                                "metallicFactor": 0}}],
        "animations": [{"samplers": [{"input": 1, "output": 2}], "channels": [
            {"sampler": 0, "target": {"node": 0, "path": "translation"}}]}],
        "accessors": [{"bufferView": 0, "byteOffset": offset, "componentType": 5126,
                       "count": count, "type": kind} for offset, count, kind in
                      [(0, 12, "VEC3"), (144, 2, "SCALAR"), (152, 2, "VEC3")]],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data), "uri": "data:application/octet-stream;base64,"
                     + base64.b64encode(data).decode()}]}


class Outputs(CliTest):
    def setUp(self):
        super().setUp()
        (self.folder / "in.gltf").write_text(json.dumps(sliding_pyramid()))

    def preview(self, *words, status=0):
        return self.ensue("preview", "in.gltf", *SMALL, *words, status=status)

    def png(self, name):
        with Image.open(self.folder / name) as image:
            return np.array(image.convert("RGB"), int)

    def gif(self, name):
        """The frames, and their lengths in milliseconds."""
        with Image.open(self.folder / name) as film:
            self.assertEqual(film.info["loop"], 0)
            return zip(*[(np.array(frame.convert("RGB"), int), frame.info["duration"])
                         for frame in ImageSequence.Iterator(film)])

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def test_a_sheet_holds_labelled_frames_from_first_to_last(self):
        self.preview("-o", "sheet.png", "-o", "f.##.png", "--tiles", 4)
        sheet = self.png("sheet.png")
        self.assertEqual(sheet.shape, (2 * 64 + 4, 2 * 96 + 4, 3))
        labels = set()
        for place, frame in enumerate([0, 2, 4, 6]):
            tile = sheet[place // 2 * 68:, place % 2 * 100:][:64, :96]
            np.testing.assert_array_equal(tile[20:], self.png(f"f.{frame:02}.png")[20:])
            labels.add((tile[:20, :20].sum(2) < 300).tobytes())
        self.assertEqual(len(labels), 4)

    def test_a_single_frame_is_a_plain_picture(self):
        self.preview("-o", "one.png", "-o", "f.#.png", "--frames", "3-3")
        np.testing.assert_array_equal(self.png("one.png"), self.png("f.3.png"))

    def test_a_gif_shows_the_frames_and_is_still_where_they_are(self):
        self.preview("-o", "a.gif", "-o", "f.#.png", "--frames", "0-8")
        frames, _ = self.gif("a.gif")
        self.assertEqual(len(frames), 9)
        exact = [self.png(f"f.{number}.png") for number in range(9)]
        for shown, wanted in zip(frames, exact):
            self.assertLess(abs(shown - wanted).mean(), 1.2)
            self.assertLess(abs(shown - wanted).max(), 20)
        for number in range(1, 9):
            still = (exact[number] == exact[number - 1]).all(2)
            self.assertGreater(still.mean(), 0.3)
            np.testing.assert_array_equal(frames[number][still], frames[number - 1][still])

    def test_frames_at_rest_add_almost_nothing_to_a_gif(self):
        self.preview("-o", "short.gif", "--frames", "6-6")
        self.preview("-o", "long.gif", "--frames", "6-106")
        short, long = ((self.folder / name).stat().st_size for name in ("short.gif", "long.gif"))
        self.assertLess(long - short, 100 * 30)

    def test_a_gif_keeps_time_at_any_rate(self):
        for fps, count in [(24, 48), (23.976, 48), (30, 7), (60, 30), (240, 25), (0.001, 2)]:
            self.preview("-o", "a.gif", "--fps", fps, "--frames", f"1-{count}", "--size", "16x16")
            _, lengths = self.gif("a.gif")
            self.assertAlmostEqual(sum(lengths), 1000 * count / fps, delta=5)
            self.assertGreaterEqual(min(lengths), 20)
            if 1 <= fps <= 50:
                self.assertEqual(len(lengths), count)
                self.assertLessEqual(max(lengths) - min(lengths), 10)

    def test_an_mp4_has_the_frames_rate_and_colours(self):
        name = "a b;$(c) 'd'%d.mp4"
        self.preview("-o", name, "-o", "f.#.png", "--fps", 23.976, "--frames", "0-5")
        path = str(self.folder / name)
        stream = json.loads(subprocess.check_output(
            ["ffprobe", "-v", "error", "-show_streams", "-of", "json", path]))["streams"][0]
        self.assertEqual((stream["width"], stream["height"], stream["nb_frames"],
                          stream["pix_fmt"]), (96, 64, "6", "yuv420p"))
        frames, seconds = map(int, stream["r_frame_rate"].split("/"))
        self.assertAlmostEqual(frames / seconds, 23.976, 3)
        raw = subprocess.check_output(["ffmpeg", "-v", "error", "-i", path, "-f", "rawvideo",
                                       "-pix_fmt", "rgb24", "-"])
        for number, shown in enumerate(np.frombuffer(raw, np.uint8).reshape(6, 64, 96, 3)):
            self.assertLess(abs(shown - self.png(f"f.{number}.png")).mean(), 3)

    def test_the_same_bytes_with_any_number_of_threads(self):
        for threads in 1, 4:
            self.preview("--threads", threads, "--size", "201x99", "-o", f"{threads}.gif",
                         "-o", f"{threads}.mp4", "-o", f"{threads}.png")
        for kind in "gif", "mp4", "png":
            self.assertEqual((self.folder / f"1.{kind}").read_bytes(),
                             (self.folder / f"4.{kind}").read_bytes())

    def test_a_missing_or_failing_ffmpeg_is_reported_and_leaves_nothing(self):
        (self.folder / "a.mp4").write_text("earlier")
        with mock.patch.dict(os.environ, PATH=str(self.folder)):
            self.assertIn("needs ffmpeg", self.preview("-o", "a.mp4", status=1).stderr)
            (self.folder / "ffmpeg").write_text("#!/bin/sh\necho no encoder >&2\nexit 1\n")
            (self.folder / "ffmpeg").chmod(0o755)
            done = self.preview("-o", "a.mp4", "-o", "a.gif", "--frames", "0-99", status=1)
        self.assertIn("no encoder", done.stderr)
        self.assertEqual(self.files(), ["a.mp4", "ffmpeg", "in.gltf"])
        self.assertEqual((self.folder / "a.mp4").read_text(), "earlier")

    def test_bad_flags_say_what_to_give(self):
        for flag, value, status, words in [
                ("--size", "640", 2, "1280x720"), ("--size", "0x9", 2, "1280x720"),
                ("--size", "99.5x64", 2, "1280x720"), ("--view", "0,91", 2, "front, side, top"),
                ("--view", "nan,0", 2, "front, side, top"), ("--look-at", "Cube", 1, "Pyramid"),
                ("--camera", "Main", 1, "auto"), ("-o", "a.##.gif", 2, "one file")]:
            self.assertIn(words, self.preview("-o", "a.gif", flag, value, status=status).stderr)
        self.assertEqual(self.files(), ["in.gltf"])


if __name__ == "__main__":
    main()
