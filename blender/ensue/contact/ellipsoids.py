"""Chooses body parts, and shows the ellipsoids that are fitted to them."""
from typing import Any

import bpy
import numpy as np

from .. import effects, meshes, surfaces
from ..cast import Cast
from ..exchange import layers, mesh_reading
from ..exchange.cache import Array
from ..problems import Problem

ROWS, COLUMNS = 12, 24
COLOR = (0.05, 0.45, 0.9, 0.3)
LEAST_POINTS, LEAST_WEIGHT = 8, 0.5  # fewer points than this are no body part

_around, _down = np.meshgrid(np.linspace(0, 2 * np.pi, COLUMNS, endpoint=False),
                             np.linspace(0, np.pi, ROWS + 1))
_POINTS = np.dstack([np.cos(_around) * np.sin(_down), np.sin(_around) * np.sin(_down),
                     np.cos(_down)]).reshape(-1, 3).astype(np.float32)
_grid = np.arange(len(_POINTS)).reshape(ROWS + 1, COLUMNS)
_next = np.roll(_grid, -1, axis=1)
_QUADS = np.dstack([_grid[:-1], _grid[1:], _next[1:], _next[:-1]]).reshape(-1, 4)


def _groups_of(skin: Any, graph: Any, selected_bones: set[str]) -> list[str]:
    thing = skin.evaluated_get(graph)
    with mesh_reading.evaluated_mesh(thing) as data:
        weights = mesh_reading.read_weights(thing, data)
    sizes = np.bincount(weights.groups[weights.values >= LEAST_WEIGHT], None,
                        len(skin.vertex_groups))
    bones = {bone.name for rig in mesh_reading.armatures(skin) for bone in rig.data.bones}
    wanted = bones & selected_bones or bones
    return [group.name for group, size in zip(skin.vertex_groups, sizes)
            if size >= LEAST_POINTS and (group.name in wanted or not bones)]


def choose_parts(context: Any, effect: Any) -> None:
    """The selected bones; else every bone; else, with no armature, every vertex group."""
    selected = {bone.name for bone in getattr(context, "selected_pose_bones", None) or ()}
    cast, graph = Cast(context.scene, effect), context.evaluated_depsgraph_get()
    cast.check()
    names = [name for skin in cast.members("skin") if skin.type == "MESH"
             for name in _groups_of(skin, graph, selected)]
    if not names:
        raise Problem("the skin has no vertex groups to fit ellipsoids to; rig it, or make a "
                      "group for each body part")
    settings = effects.settings_of(effect)
    settings.part.clear()
    for name in dict.fromkeys(names):
        settings.part.add().text = name
    settings.show_colliders = True


def prepare(effect: Any) -> None:
    if not effects.settings_of(effect).show_colliders or effects.objects_in(effect, "guides"):
        return
    material = bpy.data.materials.new("Ensue ellipsoids")
    material.diffuse_color, material[effects.MADE] = COLOR, True
    thing = bpy.data.objects.new("Ellipsoids", bpy.data.meshes.new("Ellipsoids"))
    thing.data.materials.append(material)
    thing.color, thing.show_in_front, thing.hide_select = COLOR, True, True
    effects.collection(effect, "guides").objects.link(thing)


def draw(effect: Any, matrices: list[Array]) -> None:
    """As one mesh, since an object's transform cannot shear."""
    points = np.array([meshes.transformed(_POINTS, each) for each in matrices]).reshape(-1, 3)
    for data in (thing.data for thing in effects.objects_in(effect, "guides")[:1]):
        if len(data.vertices) != len(points):
            quads = _QUADS + len(_POINTS) * np.arange(len(matrices))[:, None, None]
            data.clear_geometry()
            data.from_pydata(points.tolist(), [], quads.reshape(-1, 4).tolist())
            layers.put_smooth(data, True)
        surfaces.write_points(data, points)
        data.update()
