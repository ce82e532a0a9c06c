"""Evaluated objects as arrays, in Blender's own axes and units, read often and quickly."""
from contextlib import contextmanager
from typing import Any, Iterator, Optional

from .exchange import layers
from .exchange.cache import Array, Mesh
from .exchange.mesh_reading import evaluated_mesh
from .exchange.selection import SURFACES


@contextmanager
def _data_of(thing: Any) -> Iterator[Any]:
    if thing.type == "MESH" and thing.mode != "EDIT":
        yield thing.data  # which saves a copy
    elif thing.type in SURFACES:
        with evaluated_mesh(thing) as data:
            yield data
    else:
        yield None


def read(thing: Any, known: Optional[Mesh] = None) -> Mesh:
    """In the object's space. It shares `known`'s faces if no count has changed."""
    with _data_of(thing) as data:
        if not data:
            return Mesh()
        points = layers.get_points(data)
        if known and (len(points), len(data.polygons), len(data.loops)) == (
                len(known.points), known.count("face"), known.count("corner")):
            return Mesh(points, known.face_start, known.corner_point)
        return Mesh(points, *layers.get_faces(data))


def write_points(data: Any, points: Array) -> None:
    """A mesh of loose points is resized to fit."""
    if len(data.vertices) != len(points):
        data.clear_geometry()
        data.vertices.add(len(points))
    layers.put_points(data, points)
