"""A Blender mesh's arrays, wherever the running version keeps them."""
from typing import Any, Optional

import bpy
import numpy as np

from .cache import Array

DOMAINS = {"POINT": "point", "CORNER": "corner", "EDGE": "edge", "FACE": "face"}
# By Blender's type: the property that holds the values, their width and type, and Ensue's role.
TYPES: dict[str, tuple[str, int, Any, str]] = {
    "FLOAT": ("value", 1, np.float32, "value"),
    "INT": ("value", 1, np.int32, "label"),
    "INT8": ("value", 1, np.int32, "label"),
    "BOOLEAN": ("value", 1, np.bool_, "label"),
    "FLOAT2": ("vector", 2, np.float32, "value"),
    "FLOAT_VECTOR": ("vector", 3, np.float32, "value"),
    "FLOAT_COLOR": ("color", 4, np.float32, "color"),
    "BYTE_COLOR": ("color", 4, np.float32, "color"),
}
FULLY_SHARP = 10  # Blender's crease c, from 0 to 1, is OpenSubdiv's sharpness 10 c^2
CREASES_ARE_ATTRIBUTES = bpy.app.version >= (4, 0, 0)
HAS_AUTO_SMOOTH = bpy.app.version < (4, 1, 0)
CREASE_NAMES = {"EDGE": "crease_edge", "POINT": "crease_vert"}


def get(items: Any, name: str, width: int = 1, kind: Any = np.float32) -> Array:
    values = np.empty(len(items) * width, kind)
    items.foreach_get(name, values)
    return values.reshape(-1, width)


def put(items: Any, name: str, values: Array, kind: Any = np.float32) -> None:
    # Anything but a flat array of the property's own type is copied a number at a time.
    items.foreach_set(name, np.ascontiguousarray(values, kind).ravel())


def _positions(mesh: Any) -> tuple[Any, str]:
    """Since Blender 3.5 they are an attribute, which is the quick way to them."""
    attribute = mesh.attributes.get("position")
    return (attribute.data, "vector") if attribute else (mesh.vertices, "co")


def get_points(mesh: Any) -> Array:
    return get(*_positions(mesh), 3)


def put_points(mesh: Any, points: Array) -> None:
    put(*_positions(mesh), points)


def get_faces(mesh: Any) -> tuple[Array, Array]:
    """A Mesh's face_start and corner_point."""
    starts = get(mesh.polygons, "loop_start", 1, np.int32).ravel()
    return (np.append(starts, np.int32(len(mesh.loops))),
            get(mesh.loops, "vertex_index", 1, np.int32).ravel())


def put_smooth(mesh: Any, is_smooth: bool) -> None:
    put(mesh.polygons, "use_smooth", np.full(len(mesh.polygons), is_smooth), np.bool_)


def get_attribute(attribute: Any) -> Array:
    name, width, kind, _ = TYPES[attribute.data_type]
    return get(attribute.data, name, width, kind)


def put_attribute(mesh: Any, name: str, data_type: str, domain: str, values: Array) -> None:
    key, _, kind, _ = TYPES[data_type]
    put(mesh.attributes.new(name, data_type, domain).data, key, values, kind)


def get_creases(mesh: Any, domain: str) -> Optional[Array]:
    """The sharpness of each "EDGE" or "POINT"; None if all are smooth."""
    if CREASES_ARE_ATTRIBUTES:
        layer = mesh.attributes.get(CREASE_NAMES[domain])
    else:
        layer = next(iter(mesh.edge_creases if domain == "EDGE" else mesh.vertex_creases), None)
    creases = get(layer.data, "value") if layer else np.zeros(0)
    return FULLY_SHARP * creases**2 if creases.any() else None


def put_creases(mesh: Any, domain: str, sharpness: Array) -> None:
    creases = np.sqrt(np.clip(sharpness / FULLY_SHARP, 0, 1))
    if CREASES_ARE_ATTRIBUTES:
        put_attribute(mesh, CREASE_NAMES[domain], "FLOAT", domain, creases)
    elif domain == "EDGE":
        put(mesh.edges, "crease", creases)
    else:
        import bmesh  # before 4.0 nothing else can add the points' layer
        editable = bmesh.new()
        editable.from_mesh(mesh)
        editable.verts.layers.crease.verify()
        editable.to_mesh(mesh)
        editable.free()
        put(mesh.vertex_creases[0].data, "value", creases)


def get_normals(mesh: Any) -> tuple[str, Array]:
    """The normals that Blender shades with, and their domain."""
    if HAS_AUTO_SMOOTH:
        smooth = not mesh.use_auto_smooth and get(mesh.polygons, "use_smooth", 1, np.bool_).all()
    else:
        smooth = mesh.normals_domain == "POINT"
    if smooth:
        return "point", get(mesh.vertex_normals, "vector", 3)
    if not HAS_AUTO_SMOOTH:
        return "corner", get(mesh.corner_normals, "vector", 3)
    mesh.calc_normals_split()
    return "corner", get(mesh.loops, "normal", 3)
