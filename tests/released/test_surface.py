"""All that a release made public is still there. surface.txt lists it, and only ever gains lines:
at a release, add those that this prints when run with --print."""
import json
import re
import subprocess
import sys
import unittest
from pathlib import Path

from support.cli import ENSUE

ROOT = Path(__file__).resolve().parents[2]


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


def surface():
    for header in sorted((ROOT / "include/ensue").glob("*.h")):
        yield from declarations(header)
    yield from flags()
    keys = json.loads(output("--schema"))["properties"]
    yield from (f"shot file: {key}" for key in keys)
    yield from (f"shot file: farm.{key}" for key in keys["farm"]["properties"])


class Surface(unittest.TestCase):
    def test_nothing_released_is_gone_or_changed(self):
        released = Path(__file__).with_name("surface.txt").read_text().splitlines()
        now = set(surface())
        self.assertEqual([line for line in released if line not in now], [])


if __name__ == "__main__":
    print(*surface(), sep="\n") if "--print" in sys.argv else unittest.main()
