"""Arithmetic on plain meshes."""
from typing import Sequence

import numpy as np

from .exchange.cache import Array, Mesh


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


def ranges(meshes: Sequence[Mesh]) -> list[slice]:
    """Where each one's points lie once they are joined."""
    ends = np.cumsum([0] + [len(each.points) for each in meshes]).tolist()
    return [slice(*pair) for pair in zip(ends, ends[1:])]


def joined(meshes: Sequence[Mesh]) -> Mesh:
    sizes = np.concatenate([[0]] + [np.diff(each.face_start) for each in meshes])
    return Mesh(np.concatenate([each.points for each in meshes]), np.cumsum(sizes, dtype=np.int32),
                np.concatenate([each.corner_point + np.int32(at.start)
                                for each, at in zip(meshes, ranges(meshes))]))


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
