"""Hides the originals that results stand in for, and puts back exactly what it changed.

In the viewport that is the view layers' own switch. Blender has none such for renders, so there it
is the object's. Moving it to a hidden collection instead would take it from every modifier and
instance that reads its own, and it would be deleted along with the effect's collection.

The scene keeps the records, so that they outlast an effect that is deleted in the outliner.
"""
from typing import Any

import bpy

from . import effects
from .exchange import keyframes
from .problems import Problem

SWITCH = "hide_render"


def _driver(thing: Any) -> Any:
    return thing.animation_data and thing.animation_data.drivers.find(SWITCH)


def _is_keyed(thing: Any) -> bool:
    animation = thing.animation_data
    strips = [strip for track in animation.nla_tracks for strip in track.strips]
    return any(curve.data_path == SWITCH for each in (animation, *strips) if each.action
               for curve in keyframes.curves_of(each.action))


def _overrule_animation(record: Any) -> None:
    """A driver wins over keys and leaves their action alone; a limit wins over a driver."""
    thing = record.object
    if not thing.animation_data or record.has_limit or not (_driver(thing) or _is_keyed(thing)):
        return
    record.has_limit, record.has_own_driver = True, not _driver(thing)
    if record.has_own_driver:
        thing.driver_add(SWITCH).driver.type = "SUM"
    limit = _driver(thing).modifiers.new("LIMITS")
    limit.use_min_y, limit.min_y = True, 1


def _restore_render(record: Any) -> None:
    thing, curve = record.object, _driver(record.object)
    if curve and record.has_own_driver:
        thing.driver_remove(SWITCH)
    elif curve and record.has_limit:
        for limit in [each for each in curve.modifiers if each.type == "LIMITS"][-1:]:
            curve.modifiers.remove(limit)
    if thing.hide_render != record.was_hidden:
        thing.hide_render = record.was_hidden
    if record.has_limit:
        thing.update_tag(refresh={"TIME"})
    record.has_limit = record.has_own_driver = False


def _layers_with(scene: Any, thing: Any) -> list[Any]:
    return [layer for layer in scene.view_layers if layer.objects.get(thing.name) == thing]


def _in_other_scene(scene: Any, thing: Any) -> Any:
    return next((record for other in bpy.data.scenes if other != scene
                 for record in other.ensue.originals if record.object == thing), None)


def _record(scene: Any, thing: Any) -> Any:
    record = next((each for each in scene.ensue.originals if each.object == thing), None)
    if not record:
        record, other = scene.ensue.originals.add(), _in_other_scene(scene, thing)
        record.object, record.was_hidden = thing, thing.hide_render
        for name in ("was_hidden", "has_limit", "has_own_driver") if other else ():
            setattr(record, name, getattr(other, name))
        for layer in _layers_with(scene, thing):
            if thing.hide_get(view_layer=layer):
                record.hidden_layers.add().name = layer.name
    return record


def _hide(scene: Any, thing: Any, in_render: bool) -> None:
    record = _record(scene, thing)
    for layer in _layers_with(scene, thing):
        thing.hide_set(True, view_layer=layer)
    if in_render:
        _overrule_animation(record)
        if not thing.hide_render:
            thing.hide_render = True
    elif not _in_other_scene(scene, thing):
        _restore_render(record)


def _release(scene: Any, record: Any) -> None:
    for layer in _layers_with(scene, record.object):
        record.object.hide_set(layer.name in record.hidden_layers, view_layer=layer)
    if not _in_other_scene(scene, record.object):
        _restore_render(record)


def settle(scene: Any) -> None:
    """Hides what any of the scene's effects stands in for, and gives back the rest."""
    wanted: dict[Any, bool] = {}
    for each in (each for effect in effects.all_in(scene) for each in effect.ensue.hidden):
        if each.object:
            wanted[each.object] = each.in_render or wanted.get(each.object, False)
    for at, record in reversed(list(enumerate(scene.ensue.originals))):
        if record.object not in wanted:
            if record.object:
                _release(scene, record)
            scene.ensue.originals.remove(at)
    for thing, in_render in wanted.items():
        _hide(scene, thing, in_render)


def hide_only(scene: Any, effect: Any, things: list[Any], in_render: bool) -> None:
    for thing in (each for each in things if each.library):
        raise Problem(f"{thing.name} is linked, so it cannot be hidden behind the result; make a "
                      "library override of it")
    effect.ensue.hidden.clear()
    for thing in things:
        entry = effect.ensue.hidden.add()
        entry.object, entry.in_render = thing, in_render
    settle(scene)
