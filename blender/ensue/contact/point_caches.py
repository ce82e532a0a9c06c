"""The .pc2 files of a bake, one for each object. They grow by a frame at a time."""
import struct
from pathlib import Path

import numpy as np

from ..exchange.cache import Array

# Its mark, version, points, first frame, frames a sample, and samples.
HEADER = struct.Struct("<12siiffi")


class PointCache:
    def __init__(self, folder: Path, number: int) -> None:
        self.path = folder / f"skin-{number}.part"

    def begin(self, point_count: int, frames: range) -> None:
        self.path.write_bytes(
            HEADER.pack(b"POINTCACHE2", 1, point_count, frames.start, 1, len(frames)))

    def _layout(self) -> tuple[int, range]:
        with self.path.open("rb") as file:
            _, _, point_count, first, _, length = HEADER.unpack(file.read(HEADER.size))
        return point_count, range(int(first), int(first) + length)

    @property
    def point_count(self) -> int:
        return self._layout()[0]

    @property
    def frames(self) -> range:
        return self._layout()[1]

    def _offset(self, frame: int) -> int:
        return HEADER.size + 12 * self.point_count * self.frames.index(frame)

    def holds(self, frame: int) -> bool:
        return self.path.stat().st_size >= self._offset(frame) + 12 * self.point_count

    def write(self, frame: int, points: Array) -> None:
        with self.path.open("r+b") as file:
            file.seek(self._offset(frame))
            file.write(points.astype("<f4").tobytes())

    def read(self, frame: int) -> Array:
        return np.fromfile(self.path, "<f4", 3 * self.point_count, offset=self._offset(frame))

    def finish(self) -> Path:
        """Gives it the name of a whole file."""
        return self.path.replace(self.path.with_suffix(".pc2"))
