"""Any number of threads gives the same bytes, with AVX2 or without. ./run race runs this too."""
import hashlib
import shutil
import unittest

from support.cli import ENSUE, CliTest
from support.small_shots import COMMANDS, write_inputs

# Large enough that the loops are split into many chunks. Later flags win.
ROWS = 40
LARGER = {
    "gltf": "worm.gltf --subdivide 1",
    "preview": "worm.gltf --size 96x64",
    "shot-afresh": "--set report=",
    "chop": "--inside-resolution 256",
    "chop-shatter": "--shards 24 --until rest",
    "plates": "--count 150",
    "plates-chips": "--count 60",
    "liquid": "--voxel 0.035",
    **dict.fromkeys(["chop-bend", "chop-recut", "chop-peel", "chop-moving", "contact",
                     "contact-parts", "contact-lattice"], ""),
}


class Threads(CliTest):
    def results(self, words, program=ENSUE):
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        self.ensue(*words, program=program)
        return {path.name: hashlib.sha256(path.read_bytes()).hexdigest()
                for path in self.folder.glob("out/**/*.*") if path.is_file()}

    def test_the_bytes_are_the_same(self):
        write_inputs(self.folder, self.ensue, ROWS)
        for name, flags in LARGER.items():
            with self.subTest(name):
                first, *others = [self.results(f"{COMMANDS[name]} {flags} --threads {count}".split())
                                  for count in (1, 2, 7)]
                self.assertTrue(first)
                self.assertEqual(others, [first, first])
                self.assertEqual(self.results(f"{COMMANDS[name]} {flags}".split(),
                                              f"{ENSUE}-portable"), first)


if __name__ == "__main__":
    unittest.main()
