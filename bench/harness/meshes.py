"""Triangle meshes in NumPy: making them, reading and writing them, and checking results."""
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
PLY_TYPES = {"char": "i1", "uchar": "u1", "short": "<i2", "ushort": "<u2", "int": "<i4",
             "uint": "<u4", "float": "<f4", "double": "<f8"}


@dataclass(frozen=True)
class Mesh:
    points: Array     # n x 3
    triangles: Array  # m x 3
    fields: dict[str, Array] = field(default_factory=dict)  # of the points, by name

    def volume(self) -> float:
        points = self.points.astype(float)
        a, b, c = (points - points.mean(0))[self.triangles.T]
        return float(np.einsum("ij,ij", a, np.cross(b, c)) / 6)

    def edges(self) -> tuple[Array, Array]:
        triangles = self.triangles.astype(np.int64)
        return triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()

    def is_closed(self) -> bool:
        """Every edge is run as often one way as the other."""
        start, end = self.edges()
        return len(start) > 0 and bool(np.array_equal(np.sort(start << 32 | end),
                                                      np.sort(end << 32 | start)))

    def shell_count(self) -> int:
        start, end = self.edges()
        root = np.arange(len(self.points))
        while len(start):
            root[np.maximum(start, end)] = np.minimum(start, end)
            while not np.array_equal(root, root[root]):
                root = root[root]
            apart = root[start] != root[end]
            start, end = root[start[apart]], root[end[apart]]
        return len(np.unique(root[self.triangles[:, 0]]))


def joined(meshes: Sequence[Mesh]) -> Mesh:
    firsts = np.cumsum([0] + [len(mesh.points) for mesh in meshes])
    return Mesh(np.vstack([mesh.points for mesh in meshes]),
                np.vstack([mesh.triangles + first for mesh, first in zip(meshes, firsts)]))


def grid_triangles(index: Array) -> Array:
    """Two triangles for each cell of a table of point numbers."""
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    return np.reshape(np.stack([a, b, c, a, c, d], axis=-1), (-1, 3))


def globe(around: int, rings: int) -> Mesh:
    """The unit sphere with its poles on Z, in 2 * around * rings triangles."""
    down, turn = np.meshgrid(np.pi * np.arange(1, rings + 1) / (rings + 1),
                             2 * np.pi * np.arange(around) / around, indexing="ij")
    points = np.stack([np.sin(down) * np.cos(turn), np.sin(down) * np.sin(turn), np.cos(down)], -1)
    count = rings * around
    index = np.vstack([np.full(around, count), np.arange(count).reshape(rings, around),
                       np.full(around, count + 1)])
    triangles = grid_triangles(np.hstack([index, index[:, :1]]))
    return Mesh(np.vstack([points.reshape(-1, 3), [[0, 0, 1], [0, 0, -1]]]),
                triangles[(triangles != np.roll(triangles, 1, axis=1)).all(1)])


def write_ply(path: Path, mesh: Mesh) -> None:
    faces = np.zeros(len(mesh.triangles), [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, mesh.triangles
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(mesh.points)}",
              *(f"property float {axis}" for axis in "xyz"), f"element face {len(faces)}",
              "property list uchar int vertex_indices", "end_header\n"]
    path.write_bytes("\n".join(header).encode() + mesh.points.astype("<f4").tobytes() +
                     faces.tobytes())


def read_faces(data: bytes, at: int, count: int, properties: list[list[str]]) -> Array:
    """The fans of a PLY file's faces, whose first property lists their points."""
    sizes = [[np.dtype(PLY_TYPES[kind]).itemsize for kind in words[:-1] if kind != "list"]
             for words in properties]
    lists = []
    for _ in range(count):
        for k, size in enumerate(sizes):
            at += size[0]
            if len(size) > 1:
                length = int.from_bytes(data[at - size[0]:at], "little") * size[1]
                if k == 0:
                    lists.append(data[at:at + length])
                at += length
    corners = np.frombuffer(b"".join(lists), PLY_TYPES[properties[0][2]])
    counts = np.array([len(face) for face in lists], int) // corners.itemsize
    first = np.repeat(np.cumsum(counts) - counts, counts)
    last = np.flatnonzero(np.arange(len(corners)) - first >= 2)
    return np.column_stack([corners[first[last]], corners[last - 1], corners[last]])


def read_ply(path: Path) -> Mesh:
    """Reads the binary files that Ensue writes."""
    header, data = path.read_bytes().split(b"end_header\n", 1)
    elements: list[tuple[int, list[list[str]]]] = []
    for words in map(str.split, header.decode().splitlines()):
        if words[0] == "element":
            elements.append((int(words[2]), []))
        elif words[0] == "property":
            elements[-1][1].append(words[1:])
    count, properties = elements[0]
    rows = np.frombuffer(data, [(name, PLY_TYPES[kind]) for kind, name in properties], count)
    return Mesh(np.column_stack([rows[axis] for axis in "xyz"]),
                read_faces(data, rows.nbytes, *elements[1]),
                {name: rows[name] for _, name in properties})


def write_raw(path: Path, meshes: Sequence[Mesh]) -> None:
    """For peers. Each mesh is its counts of points and triangles, then both arrays, in 32 bits."""
    with path.open("wb") as file:
        for mesh in meshes:
            file.write(np.array([len(mesh.points), len(mesh.triangles)], "<u4").tobytes())
            file.write(mesh.points.astype("<f4").tobytes())
            file.write(mesh.triangles.astype("<u4").tobytes())


def read_raw(path: Path) -> list[Mesh]:
    words, meshes = np.frombuffer(path.read_bytes(), "<u4"), []
    while len(words):
        points, triangles, words = np.split(words[2:], 3 * np.cumsum(words[:2], dtype=int))
        meshes.append(Mesh(points.view("<f4").reshape(-1, 3), triangles.reshape(-1, 3)))
    return meshes
