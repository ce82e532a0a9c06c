"""The objects that show the dented skins, and the rest poses that are saved with them."""
from typing import Any, Optional

import bpy
import numpy as np

from .. import effects, hints, surfaces
from ..cast import Cast
from ..exchange.cache import Array
from ..exchange.layers import get_points, put
from ..exchange.selection import SURFACES
from . import nodes

MODIFIER = "Ensue contact"
is_binding = False  # the scene is evaluated meanwhile, with nothing ready to solve


def sources(cast: Cast) -> list[Any]:
    return [each for each in cast.members(*hints.REPLACED["contact"]) if each.type in SURFACES]


def is_one(thing: Any) -> bool:
    """Blender updates it after the handlers have run, too late for another effect to read."""
    modifier = thing.modifiers.get(MODIFIER)
    return bool(modifier and modifier.type == "NODES")


def follower(name: str, data: Any, source: Any) -> Any:
    """An object that goes where `source` does, without becoming its child."""
    thing = bpy.data.objects.new(name, data)
    thing.constraints.new("COPY_TRANSFORMS").target = source
    return thing


def match_slots(thing: Any, source: Any) -> None:
    """A mesh brings its own materials along, but not those that are linked to its object."""
    for number, slot in enumerate(source.material_slots):
        while slot.link == "OBJECT" and len(thing.material_slots) <= number:
            thing.data.materials.append(None)
    for own, slot in zip(thing.material_slots, source.material_slots):
        own.link = slot.link
        if slot.link == "OBJECT":
            own.material = slot.material


def _create(effect: Any, source: Any) -> Any:
    name = f"{source.name} contact"
    thing = follower(name, bpy.data.meshes.new(name), source)
    modifier = thing.modifiers.new(MODIFIER, "NODES")
    modifier.node_group = nodes.create(source)
    modifier.node_group[effects.MADE] = True
    effects.collection(effect, "live").objects.link(thing)
    return thing


def _differs_in_render(source: Any) -> bool:
    return any(each.show_viewport != each.show_render
               or getattr(each, "levels", 0) != getattr(each, "render_levels", 0)
               for each in source.modifiers)


def _evaluated_points(scene: Any, thing: Any) -> Array:
    layer = effects.view_layer_of(scene)
    layer.update()
    return surfaces.read(thing.evaluated_get(layer.depsgraph)).points


def _points_of_twin(scene: Any, source: Any, for_render: bool) -> Array:
    """Through a passing copy, since the source may be hidden and must not be changed."""
    twin = source.copy()
    try:
        twin.hide_viewport = False
        for modifier in twin.modifiers if for_render else ():
            modifier.show_viewport = modifier.show_render
            if hasattr(modifier, "render_levels"):
                modifier.levels = modifier.render_levels
        scene.collection.objects.link(twin)
        return _evaluated_points(scene, twin)
    finally:
        bpy.data.objects.remove(twin)


def _keep(old: Any, points: Optional[Array]) -> Any:
    if old:
        bpy.data.meshes.remove(old)
    if points is None:
        return None
    data = bpy.data.meshes.new(".Ensue rest")
    surfaces.write_points(data, points)
    return data


def _take_rest(scene: Any, record: Any) -> None:
    source = record.source
    record.rest = _keep(record.rest, _points_of_twin(scene, source, False))
    record.render_rest = _keep(record.render_rest, _points_of_twin(scene, source, True)
                               if _differs_in_render(source) else None)
    record.rest_matrix = np.array(source.matrix_world).ravel()


def rest_of(effect: Any, source: Any, count: int) -> Optional[tuple[Array, Array]]:
    """The points and the matrix; None if the mesh has since been given other points."""
    record = next(each for each in effect.ensue.stand_ins if each.source == source)
    for data in record.rest, record.render_rest:
        if data and len(data.vertices) == count:
            return get_points(data), np.reshape(record.rest_matrix, (4, 4))
    return None


def release(effect: Any, kept: list[Any]) -> None:
    records = effect.ensue.stand_ins
    live = effects.objects_in(effect, "live")
    for at, record in reversed(list(enumerate(records))):
        if record.source not in kept or record.object not in live:
            _keep(record.rest, None)
            _keep(record.render_rest, None)
            effects.delete([record.object] if record.object else [])
            records.remove(at)


def bind(scene: Any, effect: Any, retake: bool = False) -> None:
    """Gives each skin a stand-in and a rest pose, which is the present one."""
    global is_binding
    cast = Cast(scene, effect)
    wanted, records = sources(cast), effect.ensue.stand_ins
    is_binding = True
    try:
        release(effect, wanted)
        for source in wanted:
            record = next((each for each in records if each.source == source), None)
            if not record:
                thing = _create(effect, source)
                record = records.add()
                record.source, record.object = source, thing
            match_slots(record.object, source)
            if (retake or not record.rest) and source.mode != "EDIT":
                _take_rest(scene, record)
        for record in records[:1]:
            nodes.watch(record.object.modifiers[MODIFIER].node_group,
                        [effect, *cast.members("collider", "inside")])
    finally:
        is_binding = False


def write(thing: Any, offsets: Array, fields: Array) -> None:
    data = thing.data
    surfaces.write_points(data, offsets)
    for name, values in zip(nodes.FIELDS, fields):
        attribute = data.attributes.get(name) or data.attributes.new(name, "FLOAT", "POINT")
        put(attribute.data, "value", values)
    data.update_tag()


def clear(effect: Any) -> None:
    """Shows the skins as they are."""
    for record in effect.ensue.stand_ins:
        if record.object and len(record.object.data.vertices):
            write(record.object, np.zeros((0, 3)), np.zeros((0, 0)))
