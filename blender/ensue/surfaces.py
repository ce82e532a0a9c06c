"""Evaluated objects as arrays, in Blender's own axes and units, read often and quickly."""
from contextlib import contextmanager
from typing import Any, Iterator, Optional, Sequence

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


def transformed(points: Array, matrix: Array) -> Array:
    single = matrix.astype(np.float32)
    return np.asarray(points @ np.ascontiguousarray(single[:3, :3].T) + single[:3, 3])


def corner_faces(mesh: Mesh) -> Array:
    return np.repeat(np.arange(mesh.count("face")), np.diff(mesh.face_start))


def in_world(mesh: Mesh, matrix: Array) -> Mesh:
    """Under a mirror the faces are reversed, so that they still face outwards."""
    corners = mesh.corner_point
    if np.linalg.det(matrix[:3, :3]) < 0:
        faces = corner_faces(mesh)
        starts, sizes = mesh.face_start[faces], np.diff(mesh.face_start)[faces]
        corners = corners[starts + (starts - np.arange(len(corners))) % sizes]
    return Mesh(transformed(mesh.points, matrix), mesh.face_start, corners)


def joined(meshes: Sequence[Mesh]) -> Mesh:
    points = np.cumsum([0] + [len(each.points) for each in meshes])
    sizes = np.concatenate([[0]] + [np.diff(each.face_start) for each in meshes])
    return Mesh(np.concatenate([each.points for each in meshes]), np.cumsum(sizes, dtype=np.int32),
                np.concatenate([each.corner_point + np.int32(first)
                                for each, first in zip(meshes, points)]))


def fans(mesh: Mesh) -> Array:
    """Three points for each triangle."""
    faces = corner_faces(mesh)
    corners = np.flatnonzero(np.arange(len(faces)) >= mesh.face_start[faces] + 2)
    return np.asarray(mesh.corner_point[
        np.column_stack([mesh.face_start[faces[corners]], corners - 1, corners])])


def point_normals(mesh: Mesh) -> Array:
    triangles = fans(mesh)
    a, b, c = mesh.points[triangles.T]
    normals = np.zeros_like(mesh.points)
    np.add.at(normals, triangles, np.cross(b - a, c - a)[:, None])
    return np.asarray(normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30))
