"""Blender's evaluated meshes as Ensue's."""
import re
from contextlib import contextmanager
from typing import Any, Collection, Iterator, NamedTuple, Optional

import numpy as np

from . import coordinates, layers
from .cache import Array, Attribute, Mesh
from .layers import get
from .material_reading import shown_colors
from .space import Space

RESERVED = re.compile(r"(uv|color|normal|tangent)\d*|material|crease|corner|seam|")
# Blender's own attributes, which are read in other ways or mean nothing to Ensue.
BUILT_IN = {"position", "material_index", "normal", "custom_normal", "shade_smooth", "sharp_face",
            "sharp_edge", "uv_seam", "crease", "crease_edge", "crease_vert", "bevel_weight_edge",
            "bevel_weight_vert", "freestyle_edge", "freestyle_face"}
# Ensue's fields in world space that Blender is given as vectors.
VECTORS = {"rest": ("rest_x", "rest_y", "rest_z"), "rest2": ("rest2_x", "rest2_y", "rest2_z"),
           "velocity": ("vx", "vy", "vz")}


class Weights(NamedTuple):
    """Every membership of a point in a vertex group, in the order of the points."""
    points: Array
    groups: Array
    values: Array

    def of_group(self, number: int, point_count: int) -> Array:
        values, members = np.zeros((point_count, 1), np.float32), self.groups == number
        values[self.points[members], 0] = self.values[members]
        return values


class Skin(NamedTuple):
    joints: list[str]
    parents: list[int]  # -1 for a root
    start: Array  # point p has entries start[p] to start[p + 1] - 1
    indices: Array
    weights: Array


def attribute_name(blender_name: str) -> str:
    """What Ensue calls a vertex group or attribute."""
    name = re.sub(r"\W", "_", blender_name.lower()).lstrip("_")
    return f"{name}_map".lstrip("_") if RESERVED.fullmatch(name) else name


def uv_name(number: int) -> str:
    return f"uv{number or ''}"


def uv_layers(data: Any) -> list[Any]:
    """In Ensue's order: the one that renders comes first."""
    return sorted(data.uv_layers, key=lambda layer: not layer.active_render)


@contextmanager
def evaluated_mesh(thing: Any) -> Iterator[Any]:
    """Gives None for an object that has no surface."""
    try:
        yield thing.to_mesh()
    finally:
        thing.to_mesh_clear()


def armatures(thing: Any) -> list[Any]:
    rigs = [each.object for each in thing.modifiers if each.type == "ARMATURE" and each.object]
    return rigs + ([thing.parent] if thing.parent and thing.parent_type == "ARMATURE" else [])


def material_slots(thing: Any) -> list[Any]:
    return [slot.material and slot.material.original for slot in thing.material_slots]


def read_weights(thing: Any, data: Any) -> Weights:
    """Slow, since Blender has no call that gives them all at once."""
    rows = [(point, member.group, member.weight)
            for point, vertex in enumerate(data.vertices if thing.vertex_groups else ())
            for member in vertex.groups]
    table = np.array(rows).reshape(-1, 3)
    table = table[table[:, 1] < len(thing.vertex_groups)]
    return Weights(table[:, 0].astype(int), table[:, 1].astype(int), table[:, 2].astype(np.float32))


def read_geometry(data: Any, space: Space) -> Mesh:
    return Mesh(space.to_ensue(layers.get_points(data)), *layers.get_faces(data))


def _add_shading(mesh: Mesh, data: Any, materials: list[Any]) -> None:
    for number, layer in enumerate(uv_layers(data)):
        mesh.attributes[uv_name(number)] = Attribute("corner", "uv", get(layer.data, "uv", 2))
    domain, normals = layers.get_normals(data)
    normals[~normals.any(axis=1), 2] = 1  # of faces that have no area
    mesh.attributes["normal"] = Attribute(domain, "normal", Space.direction_to_ensue(normals))
    if len(materials) > 1:
        labels = get(data.polygons, "material_index", 1, np.int32).clip(0, len(materials) - 1)
        mesh.attributes["material"] = Attribute("face", "label", labels)
    colors = shown_colors(data, materials)
    if colors:
        mesh.attributes["color"] = Attribute(layers.DOMAINS[colors.domain], "color",
                                             layers.get_attribute(colors))


def _add_creases_and_seams(mesh: Mesh, data: Any) -> None:
    for name, domain in (("crease", "EDGE"), ("corner", "POINT")):
        sharpness = layers.get_creases(data, domain)
        if sharpness is not None:
            mesh.attributes[name] = Attribute(layers.DOMAINS[domain], "value", sharpness)
    seams = get(data.edges, "use_seam", 1, np.bool_)
    if seams.any():
        mesh.attributes["seam"] = Attribute("edge", "label", seams.astype(np.int32))


def _add_custom(mesh: Mesh, data: Any) -> None:
    for each in data.attributes:
        is_copy = each.name in VECTORS and VECTORS[each.name][0] in data.attributes
        if (each.name in BUILT_IN or each.name.startswith(".") or each.name in data.uv_layers
                or each.data_type not in layers.TYPES or is_copy):
            continue
        role = layers.TYPES[each.data_type][3]
        values = layers.get_attribute(each).astype(np.int32 if role == "label" else np.float32)
        mesh.attributes.setdefault(attribute_name(each.name),
                                   Attribute(layers.DOMAINS[each.domain], role, values))


def _split_velocity(mesh: Mesh, thing: Any, space: Space) -> None:
    """A fluid's or a cache's velocities, so that Ensue can move it between samples."""
    velocity = mesh.attributes.get("velocity")
    if velocity and velocity.domain == "point" and velocity.values.shape[1] == 3:
        in_world = space.to_ensue(velocity.values @ np.array(thing.matrix_world)[:3, :3].T)
        del mesh.attributes["velocity"]
        for name, values in zip(VECTORS["velocity"], in_world.T.astype(np.float32)):
            mesh.attributes[name] = Attribute("point", "value", values[:, None])


def _add_groups(mesh: Mesh, thing: Any, weights: Weights, maps: Collection[str]) -> None:
    bones = {bone.name for rig in armatures(thing) for bone in rig.data.bones}
    for number, group in enumerate(thing.vertex_groups):
        if group.name in maps or group.name not in bones:
            values = weights.of_group(number, len(mesh.points))
            mesh.attributes[attribute_name(group.name)] = Attribute("point", "value", values)


def _list_marked_edges(mesh: Mesh, data: Any) -> None:
    on_edges = [each for each in mesh.attributes.values() if each.domain == "edge"]
    if on_edges:
        marked = np.hstack([each.values for each in on_edges]).any(axis=1)
        mesh.edges = get(data.edges, "vertices", 2, np.int32)[marked]
        for each in on_edges:
            each.values = each.values[marked]


def add_attributes(mesh: Mesh, thing: Any, data: Any, space: Space, weights: Weights,
                   maps: Collection[str]) -> None:
    """Completes the result of read_geometry."""
    materials = material_slots(thing)
    _add_shading(mesh, data, materials)
    if any(map(coordinates.needs_coordinates, materials)):
        mesh.attributes[coordinates.ATTRIBUTE] = Attribute(
            "point", "value", coordinates.generated_coordinates(thing, data))
    _add_creases_and_seams(mesh, data)
    _add_custom(mesh, data)
    _split_velocity(mesh, thing, space)
    _add_groups(mesh, thing, weights, maps)
    _list_marked_edges(mesh, data)


def skin_from(thing: Any, weights: Weights, point_count: int) -> Optional[Skin]:
    bones = {bone.name: bone for rig in armatures(thing) for bone in rig.data.bones
             if bone.use_deform}
    numbers = {name: number for number, name in enumerate(bones)}
    joints = np.array([numbers.get(group.name, -1) for group in thing.vertex_groups], int)
    kept = (joints[weights.groups] >= 0) & (weights.values > 0)
    if not kept.any():
        return None
    points, values = weights.points[kept], weights.values[kept]
    parents = [next((numbers[up.name] for up in bone.parent_recursive if up.name in numbers), -1)
               for bone in bones.values()]
    return Skin(list(bones), parents, np.searchsorted(points, np.arange(point_count + 1)),
                joints[weights.groups[kept]],
                (values / np.bincount(points, values)[points]).astype(np.float32))
