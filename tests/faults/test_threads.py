"""Any number of threads gives the same bytes, with AVX2 or without. ./run race runs this too."""
import hashlib
import shutil
import unittest
from pathlib import Path

from support.cli import ENSUE, CliTest
from support.small_shots import COMMANDS, write_inputs

WATCHES_RACES = b"__tsan_init" in Path(ENSUE).read_bytes()

# Large enough that the loops are split into many chunks. Later flags win.
ROWS = 30
LARGER = {
    "gltf": "worm.gltf --subdivide 1",
    "preview": "worm.gltf --size 96x64",
    "shot-afresh": "--set report=",
    "chop": "--inside-resolution 256",
    "chop-shatter": "--shards 12",
    "plates": "--count 150",
    "plates-chips": "--count 60",
    "liquid": "--voxel 0.045",
    **dict.fromkeys(["chop-bend", "chop-recut", "chop-peel", "chop-moving", "contact",
                     "contact-parts", "contact-lattice"], ""),
}


class Threads(CliTest):
    def results(self, words, program=ENSUE):
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        self.ensue(*words, program=program)
        return {path.name: hashlib.sha256(path.read_bytes()).hexdigest()
                for path in self.folder.glob("out/**/*.*") if path.is_file()}

    def setUp(self):
        super().setUp()
        write_inputs(self.folder, self.ensue, ROWS)

    @unittest.skipUnless(WATCHES_RACES, "needs ThreadSanitizer")
    def test_there_is_no_race(self):
        for name, flags in LARGER.items():
            with self.subTest(name):
                self.assertTrue(self.results(f"{COMMANDS[name]} {flags} --threads 3".split()))

    @unittest.skipIf(WATCHES_RACES, "slow under ThreadSanitizer")
    def test_the_bytes_are_the_same(self):
        for name, flags in LARGER.items():
            with self.subTest(name):
                words = f"{COMMANDS[name]} {flags} --threads".split()
                first, *others = [self.results([*words, count]) for count in (1, 2, 7)]
                self.assertTrue(first)
                self.assertEqual(others, [first, first])
                self.assertEqual(self.results(f"{COMMANDS[name]} {flags}".split(),
                                              f"{ENSUE}-portable"), first)


if __name__ == "__main__":
    unittest.main()
