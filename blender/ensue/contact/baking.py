"""Bakes contact as the viewport shows it, drawn profile and all.

A frame takes less time to solve than to export, so this runs inside Blender, a frame a step.
"""
import struct
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator

import bpy
import numpy as np

from .. import effects, folders, messages, surfaces
from ..exchange import keyframes
from ..exchange.layers import put
from ..jobs import Step, Steps
from ..messages import Problem
from . import nodes, stand_ins

# A .pc2 file: its mark, version, points, first frame, frames a sample, and samples.
HEADER = struct.Struct("<12siiffi")


def _path(folder: Path, number: int, is_whole: bool) -> Path:
    return folder / f"skin-{number}.{'pc2' if is_whole else 'part'}"


@contextmanager
def _keeping_frame(scene: Any) -> Iterator[None]:
    frame, subframe = scene.frame_current, scene.frame_subframe
    try:
        yield
    finally:
        scene.frame_set(frame, subframe=subframe)


def _solved(effect: Any, frame: int) -> list[Any]:
    """The evaluated stand-ins."""
    if effect.ensue.view != "LIVE":
        raise Problem('the bake needs "Live" to stay on; resume it')
    effects.scene_of(effect).frame_set(frame)
    error = messages.of_live(effect.ensue.key).error
    if error:
        raise Problem(error)
    graph = bpy.context.evaluated_depsgraph_get()
    things = [each.object.evaluated_get(graph) for each in effect.ensue.stand_ins]
    if not all(each.is_evaluated for each in things):
        raise Problem(f"the view layer leaves out {effect.name}; include its collection")
    return things


def _record(effect: Any, folder: Path, task: dict[str, Any]) -> Steps:
    """Adds the frames that the files still lack."""
    first, last = task["frames"]
    sizes = [12 * count for count in task["counts"]]
    paths = [_path(folder, number, False) for number in range(len(sizes))]
    done = min((path.stat().st_size - HEADER.size) // max(size, 1)
               for path, size in zip(paths, sizes))
    for frame in range(first + done, last + 1):
        yield Step("Baking", (frame - first) / (last + 1 - first))
        poses = [surfaces.read(thing).points for thing in _solved(effect, frame)]
        if [each.nbytes for each in poses] != sizes:
            raise Problem(f"the skin has other points at frame {frame}; it must keep them to be "
                          "baked, so check its modifiers")
        for path, points in zip(paths, poses):
            with path.open("r+b") as file:
                file.seek(HEADER.size + (frame - first) * points.nbytes)
                file.write(points.astype("<f4").tobytes())


def _add_shape_keys(thing: Any, path: Path, first: int, last: int) -> Steps:
    frames = np.arange(first, last + 1)
    thing.shape_key_add(name="Basis", from_mix=False)
    with path.open("rb") as file:
        file.seek(HEADER.size)
        for frame in frames:
            yield Step("Making shape keys", (frame - first) / len(frames))
            key = thing.shape_key_add(name=f"Frame {frame}", from_mix=False)
            put(key.data, "co", np.fromfile(file, "<f4", 3 * len(key.data)))
            keyframes.add_curve(thing.data.shape_keys, key.path_from_id("value"), frames,
                                1.0 * (frames == frame))


def _add_object(effect: Any, record: Any, solved: Any) -> Any:
    data = bpy.data.meshes.new_from_object(solved, preserve_all_data_layers=True,
                                           depsgraph=bpy.context.evaluated_depsgraph_get())
    for name in nodes.FIELDS:  # they would stay as they are in one frame
        if name in data.attributes:
            data.attributes.remove(data.attributes[name])
    data.name = f"{record.source.name} baked"
    thing = stand_ins.follower(data.name, data, record.source)
    effects.collection(effect, "baked").objects.link(thing)
    return thing


def _load(effect: Any, folder: Path, task: dict[str, Any]) -> Steps:
    first, last = task["frames"]
    effects.delete(effects.objects_in(effect, "baked"))
    try:
        things = [_add_object(effect, record, _solved(effect, first)[number])
                  for number, record in enumerate(effect.ensue.stand_ins)]
        for number, thing in enumerate(things):
            if task["to"] == "SHAPE_KEYS":
                yield from _add_shape_keys(thing, _path(folder, number, False), first, last)
    except BaseException:
        effects.delete(effects.objects_in(effect, "baked"))
        raise
    for number, thing in enumerate(things):
        path = _path(folder, number, False).replace(_path(folder, number, True))
        if task["to"] == "SHAPE_KEYS":
            path.unlink()
        else:
            modifier = thing.modifiers.new("Ensue contact", "MESH_CACHE")
            modifier.cache_format, modifier.frame_start = "PC2", first
            modifier.filepath = bpy.path.relpath(str(path)) if bpy.data.filepath else str(path)


def resume(effect: Any, folder: Path, task: dict[str, Any]) -> Steps:
    effect.ensue.view = "LIVE"
    with _keeping_frame(effects.scene_of(effect)):
        yield from _record(effect, folder, task)
        yield from _load(effect, folder, task)
    folders.note_unfinished(folder, None)
    effect.ensue.view = "BAKED"
    folders.follow_file(effect)


def bake(effect: Any, folder: Path) -> Steps:
    first, last = effects.frames_of(effect)
    effect.ensue.view = "LIVE"
    things = _solved(effect, effects.scene_of(effect).frame_current)
    counts = [len(thing.data.vertices) for thing in things]
    for number, count in enumerate(counts):
        _path(folder, number, False).write_bytes(
            HEADER.pack(b"POINTCACHE2", 1, count, first, 1, last + 1 - first))
    task = {"frames": [first, last], "counts": counts, "to": effects.settings_of(effect).bake_to}
    folders.note_unfinished(folder, task)
    yield from resume(effect, folder, task)
