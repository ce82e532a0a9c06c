"""Skins of quads, and the files that animate them."""
import json
import struct
from pathlib import Path
from typing import Any

import numpy as np

from harness.meshes import Array


def quad_ball(cells: int) -> tuple[Array, Array]:
    """The points and quads of a unit sphere blown up from a cube, `cells` along each edge."""
    side = cells + 1
    row, column = np.divmod(np.arange(side**2), side)
    first = np.flatnonzero((row < cells) & (column < cells))
    sheet = first[:, None] + [0, side, side + 1, 1]
    steps = np.vstack([np.roll(np.column_stack([0 * row + level, row, column]), axis, 1)
                       for axis in range(3) for level in (0, cells)])
    quads = np.vstack([sheet[:, ::1 if face % 2 else -1] + face * side**2 for face in range(6)])
    _, kept, welded = np.unique(steps @ [side**2, side, 1], return_index=True, return_inverse=True)
    points = np.tan((steps[kept] / cells - 0.5) * np.pi / 2)
    return points / np.linalg.norm(points, axis=1, keepdims=True), welded[quads]


def halved(quads: Array) -> Array:
    return np.reshape(quads[:, [0, 1, 2, 0, 2, 3]], (-1, 3))


class Glb:
    """One mesh, on the first node, and one clip at 24 frames a second."""

    def __init__(self, name: str, points: Array, triangles: Array) -> None:
        self.data = b""
        self.json: dict[str, Any] = {
            "asset": {"version": "2.0"}, "accessors": [], "bufferViews": [],
            "nodes": [{"name": name, "mesh": 0}], "animations": [{"channels": [], "samplers": []}]}
        self.attributes = {"POSITION": self.store(points)}
        indices = self.store(triangles.reshape(-1, 1), "<u4")
        self.json["meshes"] = [{"primitives": [{"attributes": self.attributes,
                                                "indices": indices}]}]

    def store(self, rows: Array, kind: str = "<f4") -> int:
        """Gives the accessor's number."""
        packed, number = rows.astype(kind).tobytes(), len(self.json["accessors"])
        self.json["bufferViews"].append(
            {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(packed)})
        self.json["accessors"].append({
            "bufferView": number, "count": len(rows),
            "componentType": {"<u2": 5123, "<u4": 5125, "<f4": 5126}[kind],
            "type": {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[rows.shape[1]]})
        self.data += packed
        return number

    def animate(self, node: int, path: str, frames: list[int], values: Array) -> None:
        clip = self.json["animations"][0]
        clip["channels"].append({"sampler": len(clip["samplers"]),
                                 "target": {"node": node, "path": path}})
        clip["samplers"].append({"input": self.store(np.array(frames)[:, None] / 24),
                                 "output": self.store(values)})

    def bind(self, places: Array, joints: Array, weights: Array) -> None:
        """Adds a node at each place, after the mesh's. Each point has four joints and weights."""
        binds = np.tile(np.eye(4), (len(places), 1, 1))
        binds[:, 3, :3] = -places
        self.json["nodes"][0]["skin"] = 0
        self.json["nodes"] += [{"translation": place} for place in places.tolist()]
        self.json["skins"] = [{"joints": list(range(1, len(places) + 1)),
                               "inverseBindMatrices": self.store(binds.reshape(-1, 16))}]
        self.attributes.update(JOINTS_0=self.store(joints, "<u2"), WEIGHTS_0=self.store(weights))

    def write(self, path: Path) -> None:
        text = json.dumps({**self.json, "buffers": [{"byteLength": len(self.data)}]}).encode()
        text += b" " * (-len(text) % 4)
        chunks = (struct.pack("<I4s", len(text), b"JSON") + text +
                  struct.pack("<I4s", len(self.data), b"BIN") + self.data)
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
