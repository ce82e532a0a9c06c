"""Writes what an effect works on to its cache folder, and gives the command that computes it."""
import math
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Generator, Iterator

import bpy

from . import effects, hints, maps, messages
from .cast import Cast
from .exchange.export import export_scene
from .flags import Flags
from .jobs import Step, labelled
from .problems import Problem

TUBE = 0.001  # the radius that a bare curve is given, as a share of its size


@contextmanager
def _with_tubes(scene: Any, things: list[Any]) -> Iterator[list[Any]]:
    """A curve has no faces to export, so a passing copy of it gets some."""
    tubes = []
    for thing in things:
        if thing.type == "CURVE":
            size = math.dist(thing.bound_box[0], thing.bound_box[6])
            thing = thing.copy()
            thing.data = thing.data.copy()
            curve = thing.data
            curve.dimensions, curve.fill_mode, curve.bevel_mode = "3D", "FULL", "ROUND"
            curve.bevel_depth = TUBE * size
            curve.bevel_resolution = 0
            scene.collection.objects.link(thing)
        tubes.append(thing)
    passing = [tube.name for tube in tubes if tube not in things]
    try:
        yield tubes
    finally:
        effects.delete(bpy.data.objects[name] for name in passing if name in bpy.data.objects)


def export(effect: Any, path: Path, frames: tuple[int, int]) -> Generator[Step, None, list[str]]:
    """Gives the program's arguments, for running it in the folder of `path`."""
    scene, kind = effects.scene_of(effect), effect.ensue.kind
    cast = Cast(scene, effect)
    cast.check()
    flags = Flags(scene, effect, cast)
    things = cast.everyone() + [bpy.data.objects[name] for name in flags.objects]
    if kind == "chop" and not flags.names["collider"]:
        bystanders = [each for each in cast.bystanders(bpy.context.view_layer)
                      if each not in things]
        flags.names["collider"] = [each.name for each in bystanders]
        things += bystanders
    if kind == "chop" and not flags.names["knife"] and not flags.names["surfaces"]:
        raise Problem('nothing cuts; pick an object for "Knife"')
    for (name, is_color), file in flags.images.items():
        maps.save_image(name, path.with_name(file), is_color)
    curves = cast.members("curves") if "curves" in hints.REPLACED[kind] else []
    with _with_tubes(scene, curves) as tubes, flags.recording():
        if tubes:
            flags.names["curves"] = [each.name for each in tubes]
        yield from labelled("Exporting", export_scene(
            bpy.context, str(path), things + tubes, frames, None if kind == "chop" else 1,
            flags.groups, messages.of_job(effect.ensue.key).warn, grouped=False))
    return [kind, path.name, *flags.words(), "--result-only"]
