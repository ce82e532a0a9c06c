"""What the command-line tests share: running the program, and reading its results."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

ENSUE = str(Path(os.environ.get("ENSUE", "build/ensue")).resolve())
DATA = Path(os.environ.get("ENSUE_TEST_DATA", "../shared")).resolve()
PLY_TYPES = {"char": "i1", "uchar": "u1", "short": "<i2", "ushort": "<u2", "int": "<i4",
             "uint": "<u4", "float": "<f4", "double": "<f8"}


class CliTest(unittest.TestCase):
    """Each test runs the program in an empty folder of its own, self.folder."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="ensue-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def data(self, relative):
        if not DATA.is_dir():
            print(f"skipped: the tests that need {DATA}; set ENSUE_TEST_DATA")
            self.skipTest("no test data")
        return DATA / relative

    def ensue(self, *words, status=0, program=ENSUE):
        done = subprocess.run([program, *map(str, words)], cwd=self.folder, capture_output=True,
                              text=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertNotRegex(done.stderr, "Sanitizer|runtime error")
        return done

    def report(self, *words):
        self.ensue(*words, "--report", "report.json")
        return json.loads((self.folder / "report.json").read_text())


def read_element(data, at, count, properties):
    if all(len(words) == 2 for words in properties):
        row = np.dtype([(name, PLY_TYPES[kind]) for kind, name in properties])
        rows = np.frombuffer(data, row, count, at)
        return {name: rows[name] for name in row.names}, at + rows.nbytes
    columns = {words[-1]: [] for words in properties}
    for _ in range(count):
        for words in properties:
            value = np.frombuffer(data, PLY_TYPES[words[1] if len(words) > 2 else words[0]], 1, at)
            at += value.nbytes
            if len(words) > 2:
                value = np.frombuffer(data, PLY_TYPES[words[2]], int(value[0]), at)
                at += value.nbytes
            columns[words[-1]].append(value if len(words) > 2 else value[0])
    for words in properties:
        if len(words) == 2:
            columns[words[1]] = np.array(columns[words[1]])
    return columns, at


class Ply:
    """A binary little-endian PLY file: .vertex and .face hold the properties by name."""

    def __init__(self, path):
        header, data = Path(path).read_bytes().split(b"end_header\n", 1)
        elements = []
        for words in map(str.split, header.decode().splitlines()):
            if words[0] == "element":
                elements.append((words[1], int(words[2]), []))
            elif words[0] == "property":
                elements[-1][2].append(words[1:])
        at, read = 0, {}
        for name, count, properties in elements:
            read[name], at = read_element(data, at, count, properties)
        self.vertex, self.face = read["vertex"], read["face"]
        self.points = np.column_stack([self.vertex[axis] for axis in "xyz"]).astype(float)

    def triangles(self, piece=None):
        """The faces as fans: all of them, or one piece's."""
        return np.array([(f[0], f[i - 1], f[i]) for k, f in enumerate(self.face["vertex_indices"])
                         if piece is None or self.face["piece"][k] == piece
                         for i in range(2, len(f))]).reshape(-1, 3)

    def volume(self, piece=None):
        a, b, c = (self.points - self.points.mean(0))[self.triangles(piece).T]
        return np.einsum("ij,ij", a, np.cross(b, c)) / 6

    def is_closed(self):
        """Every edge is run exactly once each way."""
        edges = [(int(f[i - 1]), int(f[i])) for f in self.face["vertex_indices"]
                 for i in range(len(f))]
        return len(set(edges)) == len(edges) > 0 and set(edges) == {(b, a) for a, b in edges}
