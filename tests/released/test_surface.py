"""All that a release made public is still there. surface.txt lists it, and only ever gains lines:
at a release, add those that this prints when run with --print."""
import contextlib
import json
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from support import small_shots
from support.cli import ENSUE, Ply

ROOT = Path(__file__).resolve().parents[2]
EFFECTS = ["chop kitchen.gltf --food Fruit --knife Knife --inside plain --until cut",
           "contact worm.gltf --skin Worm --collider Ball",
           "plates worm.gltf --skin Worm --count 6",
           "liquid worm.gltf --character Worm --voxel 0.15 --preroll 0 --cross-fade 1 --morph 1"]
TIMINGS = "read", "write", "setup", "frames", "cut"  # the other stages may change
SHADING = re.compile("n[xyz]|corner_normal|material_index")  # which depends on the scene


def output(*words):
    return subprocess.run([ENSUE, *words], capture_output=True, text=True, check=True).stdout


def declarations(header):
    text = re.sub(r"\s+", " ", re.sub(r"//.*|#.*", "", header.read_text()))
    yield from re.findall(r"ENSUE_API ([^;]*\))", text)
    yield from re.findall(r"typedef [^;{]*\(\*ensue_[^;]*", text)
    for kind, name, body in re.findall(r"typedef (struct|enum) (\w+) \{(.*?)\}", text):
        members = [m.strip() for m in body.split(";" if kind == "struct" else ",") if m.strip()]
        yield from (f"{name} {place}: {member}" for place, member in enumerate(members))


def flags():
    commands = re.search(r"Commands:\n(.*?)\n\n", output("--help"), re.S)[1]
    for command in re.findall(r"^  (\w+)", commands, re.M):
        names = re.findall(r"^  --(?:\[no-\])?(\S+)(?: (?:\[NAME=\])?([a-z]\S*))?",
                           output(command, "--help"), re.M)
        for name, choices in names:
            yield f"{command} --{name}"
            # The add-on stores a choice by its place.
            yield from (f"{command} --{name} {place}: {choice}"
                        for place, choice in enumerate(choices.split("|")) if choice)


def fields():
    """The properties of each effect's PLY frames, and what its report holds."""
    with tempfile.TemporaryDirectory(prefix="ensue-test-") as folder, contextlib.chdir(folder):
        small_shots.kitchen(6).save("kitchen.gltf")
        small_shots.worm(6).save("worm.gltf")
        for command in EFFECTS:
            effect, *words = command.split()
            output(effect, *words, "--frames", "3", "--result-only", "-o", "a.ply",
                   "--report", "a.json")
            ply, report = Ply("a.ply"), json.loads(Path("a.json").read_text())
            for kind, names in ("point", ply.vertex), ("face", ply.face):
                yield from (f"{effect} {kind} field: {name}" for name in names
                            if not SHADING.fullmatch(name))
            yield from (f"{effect} report: {key}" for key in report)
            yield from (f"{effect} report: seconds.{key}" for key in TIMINGS
                        if key in report["seconds"])
            yield from (f"{effect} report: events.{key}"
                        for event in report["events"][:1] for key in event)


def surface():
    for header in sorted((ROOT / "include/ensue").glob("*.h")):
        yield from declarations(header)
    yield from flags()
    keys = json.loads(output("--schema"))["properties"]
    yield from (f"shot file: {key}" for key in keys)
    yield from (f"shot file: farm.{key}" for key in keys["farm"]["properties"])
    yield from fields()


class Surface(unittest.TestCase):
    def test_nothing_released_is_gone_or_changed(self):
        released = Path(__file__).with_name("surface.txt").read_text().splitlines()
        now = set(surface())
        self.assertEqual([line for line in released if line not in now], [])


if __name__ == "__main__":
    print(*surface(), sep="\n") if "--print" in sys.argv else unittest.main()
