"""Has Blender evaluate a scene at another frame."""
import math
from contextlib import contextmanager
from typing import Any, Iterator

import bpy

from .selection import SURFACES


@contextmanager
def keeping_frame(scene: Any) -> Iterator[None]:
    name, frame, subframe = scene.name, scene.frame_current, scene.frame_subframe
    try:
        yield
    finally:
        if name in bpy.data.scenes:  # an undo meanwhile would have freed `scene`
            bpy.data.scenes[name].frame_set(frame, subframe=subframe)


@contextmanager
def _watching(scene: Any, things: list[Any]) -> Iterator[None]:
    """Blender evaluates whatever a visible object depends on, so a temporary one is made to depend
    on their place and size. They themselves are not touched."""
    if not things:
        yield
        return
    watcher = bpy.data.objects.new("Ensue export", None)
    try:
        scene.collection.objects.link(watcher)
        driver = watcher.driver_add("empty_display_size").driver
        driver.type = "SUM"
        for thing in things:
            size = ["dimensions[0]"] if thing.type in SURFACES else []
            for path in ("matrix_world[0][0]", *size):
                target = driver.variables.new().targets[0]
                target.id, target.data_path = thing, path
        yield
    finally:
        bpy.data.objects.remove(watcher)


@contextmanager
def graph_at(scene: Any, view_layer: Any, things: list[Any], frame: float) -> Iterator[Any]:
    """`things` are evaluated even if they are switched off in the viewport."""
    with _watching(scene, [each for each in things if not each.visible_get(view_layer=view_layer)]):
        scene.frame_set(math.floor(frame), subframe=frame % 1)
        yield view_layer.depsgraph
