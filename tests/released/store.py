"""Stores what users would store with this release, for test_stored.py to open in all later ones.

Usage: PYTHONPATH=tests python3 tests/released/store.py FOLDER

Run it once, at a release that changes a format, on a new folder that has a shot.yaml. The folders
of earlier releases are never made again.
"""
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from support import small_shots
from support.cli import ENSUE

# Its input is a scene cache, whose poses owe nothing to a later release's readers.
LIQUID = ("liquid worm.ensue --character Worm --collider Ball --ground 0 --voxel 0.15 --morph 1 "
          "--preroll 1 --cross-fade 1 --carry-color 1 --result-only").split()
CHOP = "chop kitchen.ensue --food Fruit --knife Knife --inside plain --detail 0".split()
PLATES = "plates worm.ensue --skin Worm --count 4 --crumble 1 --collider Ball".split()


def store(folder, scratch):
    def ensue(*words):
        subprocess.run([ENSUE, *map(str, words), "--quiet"], cwd=scratch, check=True)

    small_shots.write_inputs(scratch, ensue)
    ensue("convert", "worm.gltf", "--frames", "0-4", "-o", "worm.ensue")
    ensue(*LIQUID, "--frames", "0-1", "--cache", "liquid", "--detail", 1, "--simplify", 0,
          "-o", "liquid.ensue")
    ensue("convert", "ours.ensue", "liquid.ensue", "--frames", "0-1", "-o", "scene.ensue")
    ensue("convert", "scene.ensue", "-o", folder / "scene.ensue")
    shutil.copy(scratch / "worm.ensue", folder)
    shutil.copytree(scratch / "liquid", folder / "liquid")
    ensue("convert", "kitchen.gltf", "--frames", "0-12", "-o", "kitchen.ensue")
    shutil.copy(scratch / "kitchen.ensue", folder)
    for words, last in (CHOP, 6), (PLATES, 3):
        ensue(*words, "--frames", last, "--cache", folder / words[0], "-o", "frame.ply")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        store(Path(sys.argv[1]).resolve(), Path(temporary))
