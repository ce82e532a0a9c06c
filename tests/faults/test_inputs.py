"""No output replaces an input, and runs that write one file at once do not spoil it."""
import fcntl
import os
import subprocess
import unittest

from faults.trials import FAULTY
from support.cli import CliTest, Ply
from support.small_shots import PICTURE, write_inputs


class Inputs(CliTest):
    def setUp(self):
        super().setUp()
        write_inputs(self.folder, self.ensue)

    def contents(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def test_each_kind_of_input_is_spared(self):
        (self.folder / "here").symlink_to(".")
        (self.folder / "link.ply").symlink_to("text.ply")
        os.link(self.folder / "text.ply", self.folder / "twin.ply")
        self.ensue("convert", "character.gltf", "--frames", "0-8", "-o", "long.##.ply")
        self.ensue("preview", "a.obj", *PICTURE.split(), "-o", "map.png")
        before = self.contents()
        for command in ["convert text.ply -o here/text.ply",
                        "convert link.ply -o text.ply",
                        "convert text.ply -o twin.ply",
                        "convert a.obj a.pc2 -o a.pc2",
                        "convert a.obj -o new.ply --report a.mtl",
                        "convert ours.ensue -o ours.ensue",
                        "convert character.gltf --report character.bin",
                        "preview a.obj -o b.png",
                        "preview set.gltf -o new.gif -o a.png",
                        "preview text.ply -o a.png",
                        "convert long.#.ply --frames 4 -o long.04.ply",
                        "convert long.04.ply --frames 0-8 -o long.##.ply",
                        "contact worm.gltf --skin Worm --bulge-map map.png -o map.png"]:
            with self.subTest(command):
                self.assertIn("is also an input", self.ensue(*command.split(), status=2).stderr)
                self.assertEqual(self.contents(), before)
        self.ensue("convert", "long.04.ply", "--frames", "5-8", "-o", "long.##.ply")

    def test_side_files_that_are_inputs_get_other_names(self):
        self.ensue("convert", "a.obj", "-o", "first.obj")
        (self.folder / "first.obj").rename(self.folder / "kept.obj")
        before = self.contents()
        self.ensue("convert", "kept.obj", "set.gltf", "-o", "first.obj")
        self.assertLessEqual(before.items(), self.contents().items())
        self.assertIn("mtllib first.ensue.mtl", (self.folder / "first.obj").read_text())

    def test_only_an_abandoned_temporary_is_removed(self):
        words = ["convert", "a.obj", "-o", "out/a.ply"]
        for _ in range(3):
            subprocess.run([FAULTY, *words], cwd=self.folder, capture_output=True, check=False,
                           env={"FAULT": "kill", "FAULT_AT": "2", "FAULT_LOG": os.devnull})
        temporary, = (self.folder / "out").iterdir()
        with temporary.open("w") as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            self.ensue(*words)
            self.assertEqual(temporary.stat().st_size, 0)
            self.assertEqual(len(Ply(self.folder / "out/a.ply").points), 8)
        self.ensue(*words)
        self.assertEqual(os.listdir(self.folder / "out"), ["a.ply"])


if __name__ == "__main__":
    unittest.main()
