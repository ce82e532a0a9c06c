"""The command line's own conventions: usage, exit status, reports and the safety of files."""
import json
import os
import pty
import signal
import subprocess
import unittest
from pathlib import Path

from support.cli import ENSUE, CliTest, Ply

TETRAHEDRON = "o {}\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 2\n" \
              "f -4 -2 -3\nf -4 -3 -1\nf -4 -1 -2\nf -3 -2 -1\n"


class Commands(CliTest):
    def setUp(self):
        super().setUp()
        self.scene = self.folder / "scene.obj"
        self.scene.write_text(TETRAHEDRON.format("Left") + TETRAHEDRON.format("Right"))

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def test_bad_usage_exits_with_2_and_says_what_to_do(self):
        for words, remedy in [
            (["convrt"], "did you mean convert?"),
            (["convert"], "needs a scene file"),
            (["convert", "scene.obj"], "add -o"),
            (["convert", "scene.obj", "-o"], "needs a value"),
            (["convert", "scene.obj", "--frame", "1"], "did you mean --frames?"),
            (["convert", "scene.obj", "-o", "a.ply", "--frames", "5-2"], "FIRST-LAST"),
            (["convert", "scene.obj", "-o", "a.ply", "--fps", "0"], "more than 0"),
            (["convert", "scene.obj", "-o", "a.glb", "--fps", "1e-40"], "raise --fps"),
            (["convert", "scene.obj", "-o", "a.ply", "--subdivide", "9"], "from 0 to 8"),
            (["convert", "scene.obj", "-o", "./scene.obj"], "also an input"),
            (["convert", "scene.obj", "-o", "a.ply", "--report", "a.ply"], "another name"),
            (["demo", "soup"], "choose from"),
        ]:
            with self.subTest(words):
                self.assertIn(remedy, self.ensue(*words, status=2).stderr)
        self.assertEqual(self.files(), ["scene.obj"])

    def test_bad_input_exits_with_1_and_spares_earlier_output(self):
        (self.folder / "a.ply").write_text("earlier")
        done = self.ensue("convert", "scene.obj", "--object", "Rigth", "-o", "a.ply", status=1)
        self.assertIn("Left, Right", done.stderr)
        self.assertIn("gone.obj", self.ensue("convert", "gone.obj", "-o", "a.ply", status=1).stderr)
        done = self.ensue("convert", "scene.obj", "-o", "a.ply", "-o", "a.ply/b/c.ply", status=1)
        self.assertIn("Not a directory", done.stderr)
        self.assertEqual((self.folder / "a.ply").read_text(), "earlier")
        self.assertEqual(self.files(), ["a.ply", "scene.obj"])

    def test_globs_units_and_negative_frames(self):
        self.ensue("convert", "scene.obj", "--object=R*", "--unit", "0.5", "--up", "z",
                   "--frames", "-2--1", "-o", "new/a.###.ply")
        ply = Ply(self.folder / "new/a.-002.ply")
        self.assertEqual(ply.points.max(0).tolist(), [0.5, 1, 0])
        self.assertAlmostEqual(ply.volume(), 1 / 24)

    def test_info(self):
        info = json.loads(self.ensue("info", "scene.obj", "--json").stdout)
        self.assertEqual([(o["name"], o["faces"], o["closed"]) for o in info["objects"]],
                         [("Left", 4, True), ("Right", 4, True)])
        self.assertEqual((info["fps"], info["last_frame"], info["max"]), (24, 0, [1, 1, 2]))
        self.assertIn("4 points, 4 faces, 1 shell, closed", self.ensue("info", "scene.obj").stdout)

    def test_names_that_are_not_utf8_are_taken_for_latin_1(self):
        # The last three only look like UTF-8: a surrogate, a long spelling, and too high a code.
        for name in b"Cr\xeape", b"\xed\xa0\xa1", b"\xe0\x81\xa1", b"\xf4\x90\xa1\xa1":
            path = os.fsdecode(name + b".obj")
            (self.folder / path).write_bytes(TETRAHEDRON.encode().replace(b"{}", b"A" + name))
            self.ensue("convert", path, "-o", "a.glb")
            for scene in path, "a.glb":
                found = json.loads(self.ensue("info", scene, "--json").stdout)["objects"][0]
                self.assertEqual(found["name"], "A" + name.decode("latin-1"))
                self.assertIn(name.decode("latin-1"), found["groups"])

    def test_a_report_alone_writes_nothing_else(self):
        report = self.report("convert", "scene.obj", "--frames", "3-12")
        self.assertEqual((report["frames"], report["warnings"], report["events"]), (10, [], []))
        self.assertLessEqual({"read", "write", "setup", "frames"}, set(report["seconds"]))
        self.assertGreater(report["peak_bytes"], 1e6)
        self.assertEqual(self.files(), ["report.json", "scene.obj"])

    def test_a_terminal_gets_a_bar_and_ctrl_c_leaves_no_file(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        with subprocess.Popen([ENSUE, "preview", "scene.obj", "--frames", "1-1000000", "--size",
                               "32x32", "-o", "a.gif"], cwd=self.folder, stderr=theirs) as run:
            os.close(theirs)
            shown = b""
            while b"%" not in shown:
                shown += os.read(ours, 100)
            run.send_signal(signal.SIGINT)
            self.assertEqual(run.wait(), 1)
        self.assertEqual(self.files(), ["scene.obj"])

    def test_the_reference_page_is_up_to_date(self):
        self.assertTrue(self.ensue("--reference").stdout == Path("docs/reference.md").read_text(),
                        "run: build/ensue --reference > docs/reference.md")


if __name__ == "__main__":
    unittest.main()
