"""Plays objects from their caches, a mesh a frame."""
import os
from typing import Any, Optional

import bpy
import numpy as np

from .cache import VISIBLE, Cache, ExchangeError, Mesh
from .layers import put, put_points
from .mesh_building import fill_mesh
from .space import Space

# Custom properties, which saved files hold. On the object: the cache's path, the object's position
# in it and Blender's names for its attributes. On the mesh: what it was last filled from.
CACHE, NUMBER, NAMES, SHOWN = "ensue_cache", "ensue_object", "ensue_names", "ensue_shown"

_open: dict[str, tuple[int, Cache]] = {}  # by path, with the time at which the file was written
_problems: dict[str, str] = {}


def forget() -> None:
    for _, cache in _open.values():
        cache.close()
    _open.clear()
    _problems.clear()


def problem(thing: Any) -> Optional[str]:
    """Why the object could not be shown, if it could not."""
    return _problems.get(thing.name_full)


def _open_cache(path: str) -> tuple[int, Cache]:
    try:
        written = os.stat(path).st_mtime_ns
    except OSError as error:
        raise ExchangeError(f"{path}: {error.strerror}; put it back or bake again") from error
    if path in _open and _open[path][0] != written:
        _open.pop(path)[1].close()
    if path not in _open:
        _open[path] = (written, Cache(path))
    return _open[path]


def _points_between(cache: Cache, number: int, seconds: float) -> Any:
    """A deforming object's points, blended as motion blur needs them."""
    position = float(np.interp(seconds, cache.times, np.arange(len(cache.times))))
    before, after = (cache.mesh(number, cache.record(number, int(sample))["mesh"], True).points
                     for sample in (np.floor(position), np.ceil(position)))
    return before + (after - before) * (position % 1)


def _put_fields(data: Any, mesh: Mesh, names: Any) -> None:
    for name, each in mesh.attributes.items():
        shown = data.attributes.get(names.get(name, name))
        if shown and (shown.domain, shown.data_type) == ("POINT", "FLOAT"):
            put(shown.data, "value", each.values)


def is_rendering() -> bool:
    return bool(bpy.app.background or bpy.app.is_job_running("RENDER"))


def show(thing: Any, scene: Any) -> None:
    written, cache = _open_cache(bpy.path.abspath(thing[CACHE], library=thing.library))
    number, space, data = thing.get(NUMBER, 0), Space(scene), thing.data
    if not 0 <= number < len(cache.objects):
        raise ExchangeError(f"{cache.path} no longer holds {thing.name}; bake again")
    seconds = scene.frame_current_final / (cache.fps or space.fps)
    sample = cache.sample_at(seconds)
    record = cache.record(number, sample)
    visible = record["state"] == VISIBLE
    # Playing in the viewport is worth more than the last shade of its normals.
    exact, deforms = is_rendering(), cache.objects[number]["motion"] == "deforming"
    keeps_faces = deforms and not exact
    filled_from = f"{written} {keeps_faces or record['mesh']} {visible} {exact} {space.metres}"
    was_filled_from, _, was_at = data.get(SHOWN, "").partition("@")
    if filled_from != was_filled_from:
        fill_mesh(data, cache.mesh(number, record["mesh"]) if visible else Mesh(), space,
                  thing.get(NAMES), exact, record["matrix"])
        was_at = ""
    is_between = abs(seconds - cache.times[sample]) > 1e-6
    at = f"{seconds}" if keeps_faces or (deforms and is_between) else ""
    if at != was_at and visible:
        _put_fields(data, cache.mesh(number, record["mesh"]), thing.get(NAMES, {}))
        put_points(data, space.to_blender(_points_between(cache, number, seconds)))
        data.update()
    data[SHOWN] = f"{filled_from}@{at}"


def show_frame(scene: Any) -> None:
    """For frame_change_pre. An object that cannot be shown is emptied, and has a `problem`."""
    for thing in scene.objects:
        if thing.type == "MESH" and CACHE in thing and not thing.data.is_editmode:
            try:
                show(thing, scene)
                _problems.pop(thing.name_full, None)
            except ExchangeError as error:
                _problems[thing.name_full] = str(error)
                thing.data.clear_geometry()
                thing.data[SHOWN] = ""
