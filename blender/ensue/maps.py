"""Vertex groups, attributes and images, as values at an evaluated object's points."""
from pathlib import Path
from typing import Any, NamedTuple, Optional

import bpy
import numpy as np

from .exchange import images, layers, mesh_reading
from .exchange.cache import Array
from .problems import Problem
from .values import Source, describe


class Painted(NamedTuple):
    values: Array  # a row a point
    is_color: bool

    def grey(self) -> Array:
        return np.asarray(self.values[:, :3].mean(1) if self.values.shape[1] > 2
                          else self.values[:, 0])


def _unreadable(name: str) -> Problem:
    return Problem(f"the image {name} cannot be read; check its file")


def pixels_of(name: str) -> Array:
    pixels = images.read_pixels(bpy.data.images[name])
    if pixels is None:
        raise _unreadable(name)
    return pixels


def save_image(name: str, path: Path, is_color: bool) -> None:
    data = images.image_file(bpy.data.images[name], is_color)
    if data is None:
        raise _unreadable(name)
    path.write_bytes(data)


def _sample(pixels: Array, uvs: Array) -> Array:
    """Bilinear, and repeating."""
    size = np.array(pixels.shape[1::-1])
    place = np.nan_to_num(uvs) * size - 0.5
    low = np.floor(place).astype(int) % size
    high, (right, up) = (low + 1) % size, (place % 1).T[..., None]
    rows = [pixels[y, low[:, 0]] * (1 - right) + pixels[y, high[:, 0]] * right
            for y in (low[:, 1], high[:, 1])]
    return np.asarray(rows[0] * (1 - up) + rows[1] * up)


def _at_points(data: Any, domain: str, values: Array) -> Array:
    if domain == "POINT":
        return values.astype(np.float32)
    if domain == "FACE":
        values = np.repeat(values, layers.get(data.polygons, "loop_total", 1, np.int32)[:, 0], 0)
    points, count = layers.get(data.loops, "vertex_index", 1, np.int32)[:, 0], len(data.vertices)
    sums = np.column_stack([np.bincount(points, column, count) for column in values.T])
    return np.asarray(sums / np.bincount(points, None, count).clip(1)[:, None], np.float32)


class MapReader:
    """For one object, for as long as its mesh is not edited."""

    def __init__(self) -> None:
        self._weights: Optional[mesh_reading.Weights] = None
        self._read: dict[Source, Optional[Painted]] = {}

    def read(self, thing: Any, source: Source) -> Optional[Painted]:
        """None if the object lacks it."""
        if source not in self._read:
            with mesh_reading.evaluated_mesh(thing) as data:
                self._read[source] = self._find(thing, data, source) if data else None
        return self._read[source]

    def _find(self, thing: Any, data: Any, source: Source) -> Optional[Painted]:
        if source.kind == "GROUP":
            return self._group(thing, data, source.name)
        if source.kind == "IMAGE":
            for layer in mesh_reading.uv_layers(data)[:1]:
                colors = _sample(pixels_of(source.name), layers.get(layer.data, "uv", 2))
                return Painted(_at_points(data, "CORNER", colors), True)
            return None
        attribute = data.attributes.get(source.name)
        if not attribute or attribute.domain == "EDGE" or attribute.data_type not in layers.TYPES:
            return None
        return Painted(_at_points(data, attribute.domain, layers.get_attribute(attribute)),
                       attribute.data_type.endswith("COLOR"))

    def _group(self, thing: Any, data: Any, name: str) -> Optional[Painted]:
        if name not in thing.vertex_groups:
            return None
        if self._weights is None:
            self._weights = mesh_reading.read_weights(thing, data)
        return Painted(self._weights.of_group(thing.vertex_groups[name].index, len(data.vertices)),
                       False)


def missing(label: str, source: Source, name: str) -> Problem:
    if source.kind == "IMAGE":
        return Problem(f'"{label}": {name} has no UVs to read the image through; unwrap it')
    return Problem(f'"{label}": {name} has no {describe(source)} called {source.name}; choose '
                   "another")
