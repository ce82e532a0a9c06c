"""Ensue's meshes as Blender's."""
from typing import Any, Mapping, Optional

import bpy
import numpy as np

from . import layers
from .cache import Array, Attribute, Mesh
from .layers import get, put, put_attribute
from .mesh_reading import VECTORS
from .space import Space

BLENDER_DOMAINS = {ours: theirs for theirs, ours in layers.DOMAINS.items()}
TYPES_BY_WIDTH = {1: "FLOAT", 2: "FLOAT2", 3: "FLOAT_VECTOR", 4: "FLOAT_COLOR"}


def _without_null_edges(mesh: Mesh) -> Mesh:
    """Blender cannot hold a face that stays on one point from a corner to the next."""
    following = np.roll(mesh.corner_point, -1)
    following[mesh.face_start[1:] - 1] = mesh.corner_point[mesh.face_start[:-1]]
    corners = mesh.corner_point != following
    if corners.all():
        return mesh
    sizes = np.add.reduceat(corners.astype(int), mesh.face_start[:-1])
    kept = {"face": sizes >= 3, "corner": corners & np.repeat(sizes >= 3, np.diff(mesh.face_start))}
    return Mesh(mesh.points, np.append(0, sizes[kept["face"]].cumsum()),
                mesh.corner_point[kept["corner"]], mesh.edges,
                {name: Attribute(each.domain, each.role,
                                 each.values[kept.get(each.domain, slice(None))])
                 for name, each in mesh.attributes.items()})


def _add_geometry(data: Any, mesh: Mesh, space: Space) -> None:
    data.vertices.add(len(mesh.points))
    data.loops.add(len(mesh.corner_point))
    data.polygons.add(mesh.count("face"))
    layers.put_points(data, space.to_blender(mesh.points))
    put(data.loops, "vertex_index", mesh.corner_point, np.int32)
    put(data.polygons, "loop_start", mesh.face_start[:-1], np.int32)
    if bpy.app.version < (3, 6, 0):
        put(data.polygons, "loop_total", np.diff(mesh.face_start), np.int32)
    layers.put_smooth(data, "normal" in mesh.attributes)
    data.update(calc_edges=True)


def _at_corners(mesh: Mesh, attribute: Attribute) -> Array:
    if attribute.domain == "face":
        return np.repeat(attribute.values, np.diff(mesh.face_start), axis=0)
    return attribute.values[mesh.corner_point] if attribute.domain == "point" else attribute.values


def _at_edges(data: Any, mesh: Mesh, values: Array) -> Array:
    """Spreads the values of the listed edges over all of Blender's."""
    listed, there = (np.sort(pairs, axis=1).astype(np.int64) @ [len(mesh.points), 1]
                     for pairs in (mesh.edges, get(data.edges, "vertices", 2, np.int32)))
    _, sources, targets = np.intersect1d(listed, there, return_indices=True)
    spread = np.zeros((len(there), values.shape[1]), values.dtype)
    spread[targets] = values[sources]
    return spread


def _add_attribute(data: Any, mesh: Mesh, space: Space, name: str, shown_as: str) -> None:
    attribute = mesh.attributes[name]
    domain, values = BLENDER_DOMAINS[attribute.domain], attribute.values
    if domain == "EDGE":
        values = _at_edges(data, mesh, values)
    if attribute.role == "uv":
        layer = data.uv_layers.new(name=shown_as, do_init=False)
        if layer:  # Blender holds eight
            put(layer.data, "uv", _at_corners(mesh, attribute))
    elif (name, domain) == ("material", "FACE"):
        put(data.polygons, "material_index", values, np.int32)
    elif (name, domain) == ("seam", "EDGE"):
        put(data.edges, "use_seam", values, np.bool_)
    elif (name, domain) in (("crease", "EDGE"), ("corner", "POINT")):
        layers.put_creases(data, domain, values)
    elif attribute.role == "label":
        put_attribute(data, shown_as, "INT", domain, values)
    elif attribute.role == "vector":
        put_attribute(data, shown_as, "FLOAT_VECTOR", domain, space.to_blender(values))
    elif attribute.role in ("value", "color") and values.shape[1] in TYPES_BY_WIDTH:
        put_attribute(data, shown_as, TYPES_BY_WIDTH[values.shape[1]], domain, values)


def _set_normals(data: Any, mesh: Mesh) -> None:
    if layers.HAS_AUTO_SMOOTH:
        data.use_auto_smooth = True
    normals = mesh.attributes["normal"]
    if normals.domain == "point":
        setter, values = data.normals_split_custom_set_from_vertices, normals.values
    else:
        setter, values = data.normals_split_custom_set, _at_corners(mesh, normals)
    # Tuples are the quickest form that these calls take.
    setter(list(zip(*Space.direction_to_blender(values).T.tolist())))


def fill_mesh(data: Any, mesh: Mesh, space: Space, names: Optional[Mapping[str, str]] = None,
              exact_normals: bool = True, to_world: Optional[Array] = None) -> None:
    """Replaces all that a Blender mesh holds but its materials.

    `names` has Blender's names for attributes. Without `exact_normals`, which are slow to set, a
    mesh that is smooth all over takes the normals that Blender works out. `to_world`, Ensue's
    matrix, brings `velocity` into the object's space, where Cycles takes it to be.
    """
    data.clear_geometry()
    if layers.HAS_AUTO_SMOOTH:
        data.use_auto_smooth = False
    if not mesh.count("face"):
        return
    mesh = _without_null_edges(mesh)
    _add_geometry(data, mesh, space)
    # The first UV map that is added is the one that renders.
    for name in sorted(mesh.attributes, key=lambda name: name != "uv"):
        _add_attribute(data, mesh, space, name, (names or {}).get(name, name))
    for name, fields in VECTORS.items():
        vectors = mesh.vector(fields)
        if vectors is not None and name not in data.attributes:
            if name == "velocity" and to_world is not None:
                vectors = vectors @ np.linalg.pinv(to_world[:3, :3]).T.astype(np.float32)
            put_attribute(data, name, "FLOAT_VECTOR", "POINT", space.to_blender(vectors))
    if data.color_attributes:
        data.color_attributes.render_color_index = max(data.color_attributes.find("color"), 0)
    normals = mesh.attributes.get("normal")
    if normals and (exact_normals or normals.domain != "point"):
        _set_normals(data, mesh)
    data.update()
