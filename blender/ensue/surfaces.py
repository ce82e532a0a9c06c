"""Evaluated objects as arrays, in Blender's own axes and units, read often and quickly."""
from contextlib import contextmanager
from typing import Any, Iterator, Optional

import numpy as np

from .exchange.cache import Array, Mesh
from .exchange.cast import SURFACES
from .exchange.layers import get, put
from .exchange.mesh_reading import evaluated_mesh


@contextmanager
def _data_of(thing: Any) -> Iterator[Any]:
    if thing.type == "MESH" and thing.mode != "EDIT":
        yield thing.data  # which saves a copy
    elif thing.type in SURFACES:
        with evaluated_mesh(thing) as data:
            yield data
    else:
        yield None


def _positions(data: Any) -> tuple[Any, str]:
    """Since Blender 3.5 they are an attribute, which is the quick way to them."""
    attribute = data.attributes.get("position")
    return (attribute.data, "vector") if attribute else (data.vertices, "co")


def read(thing: Any, known: Optional[Mesh] = None) -> Mesh:
    """In the object's space. It shares `known`'s faces if no count has changed."""
    with _data_of(thing) as data:
        if not data:
            return Mesh()
        points = get(*_positions(data), 3)
        if known and (len(points), len(data.polygons), len(data.loops)) == (
                len(known.points), known.count("face"), known.count("corner")):
            return Mesh(points, known.face_start, known.corner_point)
        starts = get(data.polygons, "loop_start", 1, np.int32).ravel()
        return Mesh(points, np.append(starts, np.int32(len(data.loops))),
                    get(data.loops, "vertex_index", 1, np.int32).ravel())


def write_points(data: Any, points: Array) -> None:
    """A mesh of loose points is resized to fit."""
    if len(data.vertices) != len(points):
        data.clear_geometry()
        data.vertices.add(len(points))
    put(*_positions(data), points)
