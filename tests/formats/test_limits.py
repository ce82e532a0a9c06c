"""Small files that ask for much are refused, within a cap on memory and on processor time."""
import os
import resource
import struct
import subprocess
import unittest
from pathlib import Path

import numpy as np

from support import small_files
from support.cli import ENSUE, CliTest
from support.gltf import TETRAHEDRON, Builder

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
PLY = "ply\nformat {} 1.0\nelement vertex {}\nproperty float x\nproperty float y\n" \
      "property float z\n{}end_header\n"
IS_SANITIZED = b"__asan_init" in Path(ENSUE).read_bytes()


def cap():
    """Time on the processor does not depend on what else is running."""
    if not IS_SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (3, 3))


def grid(count=30000, **more):
    gltf = Builder()
    gltf.node(mesh=gltf.mesh(np.arange(count * 3).reshape(-1, 3), None, **more))
    return gltf, gltf.json["meshes"][0]["primitives"]


def instances(gltf, count):
    places = {"TRANSLATION": gltf.accessor(np.zeros((count, 3)), 5120)}
    return {"EXT_mesh_gpu_instancing": {"attributes": places}}


class Limits(CliTest):
    def assert_refused(self, name, content, words, *others):
        if isinstance(content, Builder):
            content.save(self.folder / name)
        elif content is not None:
            (self.folder / name).write_bytes(content if isinstance(content, bytes)
                                             else content.encode())
        done = subprocess.run([ENSUE, "convert", *others, name, "-o", "out.glb", "--threads", "1"],
                              cwd=self.folder, capture_output=True, text=True, preexec_fn=cap,
                              check=False)
        with self.subTest(words):
            self.assertEqual(done.returncode, 1, done.stderr)
            self.assertIn(name, done.stderr)
            self.assertIn(words, done.stderr)

    def test_headers_that_claim_too_much(self):
        for encoding in ["ascii", "binary_big_endian"]:
            self.assert_refused("a.ply", PLY.format(encoding, 2 * 10**9, ""), "than the file holds")
        faces = "element face 1\nproperty list int int vertex_indices\n"
        self.assert_refused("a.ply", PLY.format("ascii", 0, faces) + "2000000000 1", "file holds")
        self.assert_refused("a.obj", TRIANGLE + "f 1 2 4000000000", "the file has 3")
        (self.folder / "mesh.obj").write_text(TRIANGLE)
        self.assert_refused("a.pc2", struct.pack("<12siiffi", b"POINTCACHE2", 1, 3, 0, 0.1, 2**30),
                            "the file holds 0", "mesh.obj")
        self.assert_refused("a.glb", struct.pack("<4sII", b"glTF", 2, 2**32 - 1), "cut short")
        self.assert_refused("a.ensue", b"ENSUESCN" + struct.pack("<3Q", 1, 16, 2**40), "cut short")
        edgebreaker = b"DRACO\2\2\1\1\0\0\0" + small_files.varint(10**8) * 2 + b"\0" \
            + small_files.varint(10**8) + bytes(20)
        for data in [small_files.draco_tetrahedron(points=10**9), edgebreaker]:
            self.assert_refused("a.gltf", small_files.with_draco(data), "than the file holds")

    def test_counts_and_sizes(self):
        for line, count, words in [("usemtl m{}", 10001, "10000 materials"),
                                   ("mtllib m{}", 1001, "1000 MTL files"),
                                   ("o {}", 1000001, "1000000 objects"),
                                   ("#:faces attribute a{} value 1", 1025, "1024 fields")]:
            self.assert_refused("a.obj", "\n".join(map(line.format, range(count))), words)
        self.assert_refused("a.ply", PLY.format("ascii", 0, "property int a\n" * 1024),
                            "1024 properties")
        gltf, parts = grid(3)
        parts[0]["attributes"].update({f"_A{number}": 0 for number in range(1024)})
        self.assert_refused("a.gltf", gltf, "1024 attributes")
        gltf, _ = grid(3)
        gltf.json["nodes"] = [{"mesh": 0, "extensions": instances(gltf, 1000001)}]
        self.assert_refused("a.gltf", gltf, "1000000 nodes")
        os.truncate(self.folder / "a.obj", 17 << 30)
        self.assert_refused("a.obj", None, "16 GB")

    def test_nesting(self):
        self.assert_refused("a.gltf", "[" * 100000, "depth")
        gltf, _ = grid(3)
        gltf.json["nodes"] += [{"children": [child]} for child in range(4096)]
        self.assert_refused("a.gltf", gltf, "4096 deep")

    def test_distances(self):
        self.assert_refused("a.obj", TRIANGLE + "v 0 0 1e30\n", "from the origin")
        (self.folder / "mesh.obj").write_text(TRIANGLE)
        self.assert_refused("a.pc2", small_files.pc2(TETRAHEDRON[:3] * 1e38 / 6), "from the origin",
                            "mesh.obj")
        gltf, _ = grid(3)
        gltf.json["nodes"] += [{"children": [child], "scale": [1e30] * 3} for child in range(20)]
        self.assert_refused("a.gltf", gltf, "from the origin")

    def test_data_used_over_and_over(self):
        gltf, parts = grid()
        parts *= 5000
        self.assert_refused("triangles.gltf", gltf, "too many times")

        gltf, parts = grid()
        gltf.json["bufferViews"] *= 5000
        gltf.json["accessors"] = [{**gltf.json["accessors"][0], "bufferView": view}
                                  for view in range(5000)]
        parts[0]["targets"] = [{"POSITION": accessor} for accessor in range(5000)]
        self.assert_refused("views.gltf", gltf, "too many times")

        gltf, parts = grid(300000)
        small = gltf.primitive()
        small["attributes"].update({f"_A{number}": small["attributes"]["POSITION"]
                                    for number in range(1000)})
        parts.append(small)
        self.assert_refused("attributes.gltf", gltf, "too many times")

        gltf, _ = grid(3)
        gltf.json["nodes"][0]["extensions"] = instances(gltf, 100000)
        gltf.json["nodes"] += [{"children": [child]} for child in range(4000)]
        self.assert_refused("groups.gltf", gltf, "too many times")

        gltf, _ = grid(targets=[{"POSITION": 0}])
        gltf.json["nodes"][0]["extensions"] = instances(gltf, 100000)
        self.assert_refused("morphs.gltf", gltf, "export fewer")


if __name__ == "__main__":
    unittest.main()
