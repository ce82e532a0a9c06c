"""Jolt's initialisers may need AVX2, and would crash an older processor as the library loads."""
import os
import subprocess
import unittest
from pathlib import Path

BUILD = Path(os.environ.get("ENSUE_BUILD", "build")).resolve()


def needs_avx2(name):
    notes = subprocess.run(["readelf", "--notes", BUILD / name], capture_output=True, text=True,
                           check=True).stdout
    return any("ISA needed" in line and "x86-64-v3" in line for line in notes.splitlines())


class Linking(unittest.TestCase):
    def test_the_library_is_marked_just_when_the_program_checks(self):
        checks = b"needs AVX2" in (BUILD / "ensue").read_bytes()
        self.assertEqual(needs_avx2("libensue.so"), checks)
        self.assertFalse(needs_avx2("ensue"))  # or the loader's message would replace its own


if __name__ == "__main__":
    unittest.main()
