"""Writes the fuzzers' first inputs to FOLDER/TARGET/: seeds.py FOLDER"""
import json
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from support import small_files, small_shots
from support.cli import ENSUE
from support.gltf import TETRAHEDRON, Glb


def json_then_buffer(document, data):
    """The gltf target's own layout, which the fuzzer can change without breaking its framing."""
    buffers = [{"uri": "in.bin", "byteLength": len(data)}]
    return json.dumps({**document, "buffers": buffers}).encode() + b"\0" + data


def made_by_hand():
    yield "obj", small_files.OBJ.encode()
    yield "obj", small_files.OBJ.replace("\n", "\r\n").encode("utf-16")
    yield "mtl", small_files.MTL.encode()
    yield "pc2", small_files.pc2(TETRAHEDRON)
    for encoding in ["ascii", "binary_little_endian", "binary_big_endian"]:
        yield "ply", small_files.ply(encoding)
    for path in sorted(Path("examples").glob("*.yaml")):
        yield "shot", path.read_bytes()
    for setting in ["plates.count=[3, 4]", "frames=", "pictures.view=top"]:
        yield "shot", f"{small_shots.SHOT}#set {setting}".encode()
    for gltf in small_files.gltfs().values():
        yield "gltf", json_then_buffer(gltf.json, gltf.data)


def made_by_ensue(folder):
    """Its own files hold notes and fields that no others do."""
    scenes = small_files.write_all(folder)
    for frame, name in enumerate(["text.ply", "a.obj"]):
        subprocess.run([ENSUE, "convert", name, "-o", f"changing.{frame}.ply"], cwd=folder,
                       check=True, capture_output=True)
    for scene in [*scenes, ["changing.#.ply"]]:
        for outputs in ["--frames 0-2 -o out.glb -o out.ensue", "--frames 0 -o out.obj -o out.ply"]:
            subprocess.run([ENSUE, "convert", *scene, *outputs.split()], cwd=folder, check=True,
                           capture_output=True)
        glb = Glb(folder / "out.glb")
        yield "gltf", json_then_buffer(glb.json, glb.data)
        cache = (folder / "out.ensue").read_bytes()
        start, size = struct.unpack("<2Q", cache[-16:])
        yield "cache", cache[start:start + size] + b"\0" + cache[:start]
        for target in ["obj", "mtl", "ply"]:
            yield target, (folder / f"out.{target}").read_bytes()
    yield "gltf", (folder / "out.glb").read_bytes()
    yield "cache", cache


def main(corpus):
    with tempfile.TemporaryDirectory() as folder:
        for number, (target, data) in enumerate([*made_by_hand(), *made_by_ensue(Path(folder))]):
            (corpus / target).mkdir(parents=True, exist_ok=True)
            (corpus / target / f"seed-{number}").write_bytes(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
