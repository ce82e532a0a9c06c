"""Reads and writes the scene cache of docs/scene-cache.md. Lengths are metres, with Y up."""
import hashlib
import json
import os
import struct
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Optional

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Entry = dict[str, Any]  # a JSON object of the index
Span = tuple[int, int]

MAGIC = b"ENSUESCN"
VERSION = 1
RECORD = np.dtype([("matrix", "<f8", (3, 4)), ("mesh", "<u8", 2), ("state", "<u8")])
HIDDEN, VISIBLE, UNSAMPLED = 0, 1, 2


class ExchangeError(Exception):
    """Its text names the cause and the remedy, and can be shown as it is."""


@dataclass
class Attribute:
    domain: str
    role: str
    values: Array  # a row an element: int32 for a label, else float32


@dataclass
class Mesh:
    points: Array = field(default_factory=lambda: np.zeros((0, 3), np.float32))
    face_start: Array = field(default_factory=lambda: np.zeros(1, np.int32))
    corner_point: Array = field(default_factory=lambda: np.zeros(0, np.int32))
    # Only those that carry attributes.
    edges: Array = field(default_factory=lambda: np.zeros((0, 2), np.int32))
    attributes: dict[str, Attribute] = field(default_factory=dict)

    def count(self, domain: str) -> int:
        return {"point": len(self.points), "corner": len(self.corner_point),
                "edge": len(self.edges), "face": len(self.face_start) - 1}[domain]

    def vector(self, names: tuple[str, ...]) -> Optional[Array]:
        """Fields of the points, side by side; None unless all are there."""
        fields = [self.attributes.get(name) for name in names]
        columns = [each.values[:, 0] for each in fields if each and each.domain == "point"]
        return np.column_stack(columns) if len(columns) == len(names) else None


class Pose(NamedTuple):
    matrix: Array  # 4 x 4
    mesh: Mesh
    visible: bool


def square(matrices: Array) -> Array:
    """Gives 3 x 4 matrices their last row."""
    result = np.zeros(matrices.shape[:-2] + (4, 4))
    result[..., :3, :] = matrices
    result[..., 3, 3] = 1
    return result


class Cache:
    """A cache that is open for reading."""

    def __init__(self, path: str) -> None:
        self.path = str(path)
        try:
            self._file = open(path, "rb")
        except OSError as error:
            raise ExchangeError(f"{path}: {error.strerror}; bake again") from error
        try:
            self._read_index()
        except ExchangeError:
            self.close()
            raise
        except (KeyError, TypeError, ValueError, struct.error) as error:
            self.close()
            raise self._damaged() from error

    def __enter__(self) -> "Cache":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.close()

    def _damaged(self) -> ExchangeError:
        return ExchangeError(f"{self.path} is damaged or incomplete; bake again")

    def _read_index(self) -> None:
        self._size = os.fstat(self._file.fileno()).st_size
        magic, version = struct.unpack_from("<8sI", self.block((0, 16)))
        if magic != MAGIC:
            raise ExchangeError(f"{self.path} is not an Ensue scene cache; bake again")
        if version > VERSION:
            raise ExchangeError(f"{self.path} is from a later version of Ensue; update the add-on")
        offset, size = struct.unpack("<QQ", self.block((self._size - 16, 16)))
        index = json.loads(self.block((offset, size)))
        self.fps: float = index.get("fps", 0)
        self.objects: list[Entry] = index["objects"]
        self.materials: list[Entry] = index.get("materials", [])
        self.images: list[Entry] = index.get("images", [])
        self.times = self._array(index["times"], "<f8")
        self._tables = self._array(index["poses"], "<u8")
        if not 0 < len(self.times) == len(self._tables):
            raise self._damaged()

    def block(self, span: Span) -> bytearray:
        offset, size = map(int, span)
        if min(offset, size) < 0 or offset + size > self._size:
            raise self._damaged()
        data = bytearray(size)
        try:
            self._file.seek(offset)
            if self._file.readinto(data) != size:
                raise self._damaged()
        except OSError as error:
            raise ExchangeError(f"{self.path}: {error.strerror}; bake again") from error
        return data

    def _array(self, span: Span, kind: Any) -> Array:
        return np.frombuffer(self.block(span), kind)

    def sample_at(self, seconds: float) -> int:
        """The nearest sample."""
        return int(np.abs(self.times - seconds).argmin())

    def table(self, sample: int) -> Array:
        """Each object's RECORD."""
        return self._array((self._tables[sample], len(self.objects) * RECORD.itemsize), RECORD)

    def record(self, number: int, sample: int) -> Any:
        """One object's RECORD: the latest at which it was sampled."""
        for offset in self._tables[sample::-1]:
            span = (int(offset) + number * RECORD.itemsize, RECORD.itemsize)
            record = self._array(span, RECORD)[0]
            if record["state"] != UNSAMPLED:
                return record
        raise self._damaged()

    def pose(self, number: int, sample: int) -> Pose:
        entry = self.objects[number]
        if entry["motion"] == "still":
            return Pose(square(np.reshape(entry["to_world"], (3, 4))), self.mesh(number), True)
        record = self.record(number, sample)
        return Pose(square(record["matrix"]), self.mesh(number, record["mesh"]),
                    record["state"] == VISIBLE)

    def mesh(self, number: int, span: Span = (0, 0), geometry_only: bool = False) -> Mesh:
        """The mesh that a record's span names, which may be the object's own."""
        try:
            entry = json.loads(self.block(span)) if span[1] else self.objects[number]["mesh"]
            mesh = self._read_mesh(entry, [] if geometry_only else entry.get("attributes", []))
        except (KeyError, TypeError, ValueError) as error:
            raise self._damaged() from error
        # Blender trusts these, and crashes on an index that is out of range.
        starts = mesh.face_start
        if (starts[0] != 0 or starts[-1] != len(mesh.corner_point) or (np.diff(starts) < 3).any()
                or any(each.size and not 0 <= each.min() <= each.max() < len(mesh.points)
                       for each in (mesh.corner_point, mesh.edges))):
            raise self._damaged()
        return mesh

    def _read_mesh(self, entry: Entry, attributes: list[Entry]) -> Mesh:
        mesh = Mesh(points=self._array(entry["points"], "<f4").reshape(-1, 3),
                    corner_point=self._array(entry["corner_point"], "<i4"),
                    edges=self._array(entry.get("edges", (0, 0)), "<i4").reshape(-1, 2))
        if entry["face_start"][1]:
            mesh.face_start = self._array(entry["face_start"], "<i4")
        for each in attributes:
            values = self._array(each["values"], "<i4" if each["role"] == "label" else "<f4")
            values = values.reshape(mesh.count(each["domain"]), each["width"])
            mesh.attributes[each["name"]] = Attribute(each["domain"], each["role"], values)
        return mesh


class CacheWriter:
    """Writes under a temporary name until `finish`. Raises OSError."""

    def __init__(self, path: str) -> None:
        self._path = str(path)
        os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
        self._file = open(f"{path}.{os.getpid()}.part", "wb")
        self._file.write(struct.pack("<8sII", MAGIC, VERSION, 0))
        self._spans: dict[bytes, Span] = {}

    def __enter__(self) -> "CacheWriter":
        return self

    def __exit__(self, *_: object) -> None:
        if os.path.exists(self._file.name):
            os.remove(self._file.name)
        self._file.close()

    def block(self, data: bytes) -> Span:
        """Equal blocks are stored once, and so have equal spans."""
        digest = hashlib.blake2b(data).digest()
        if digest not in self._spans:
            self._spans[digest] = (self._file.tell(), len(data))
            self._file.write(data)
        return self._spans[digest]

    def array(self, values: Array, kind: Any) -> Span:
        return self.block(np.asarray(values, kind).tobytes())

    def json(self, entry: Entry) -> Span:
        return self.block(json.dumps(entry, separators=(",", ":")).encode())

    def mesh(self, mesh: Mesh) -> Entry:
        return {"points": self.array(mesh.points, "<f4"),
                "face_start": self.array(mesh.face_start, "<u4"),
                "corner_point": self.array(mesh.corner_point, "<u4"),
                "edges": self.array(mesh.edges, "<u4"),
                "attributes": [
                    {"name": name, "domain": each.domain, "role": each.role,
                     "width": each.values.shape[1],
                     "values": self.array(each.values, "<i4" if each.role == "label" else "<f4")}
                    for name, each in mesh.attributes.items()]}

    def finish(self, index: Entry, tables: dict[float, Span]) -> None:
        """`tables` has each sample's pose table, by its time."""
        times = sorted(tables)
        span = self.json({**index, "times": self.array(np.array(times), "<f8"),
                          "poses": self.array(np.array([tables[t][0] for t in times]), "<u8")})
        self._file.write(struct.pack("<QQ", *span))
        self._file.close()
        os.replace(self._file.name, self._path)
