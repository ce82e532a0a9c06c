"""Contact's own two ends of a bake: recording what the viewport's solver is given, and loading what
the same solver makes of it in a child process."""
import zipfile
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Generator

import bpy
import numpy as np

from .. import effects, messages
from ..cast import Cast
from ..exchange import keyframes, timeline
from ..exchange.layers import put, put_points
from ..jobs import Step, Steps
from ..problems import Problem
from . import live, recording, stand_ins
from .plan import Settings, make_plan
from .point_caches import PointCache
from .reading import Reader


def _graph_at(effect: Any, things: list[Any], frame: int) -> AbstractContextManager[Any]:
    scene = effects.scene_of(effect)
    return timeline.graph_at(scene, effects.view_layer_of(scene), [effect, *things], frame)


def _read_stage(effect: Any, cast: Cast, frame: int) -> Reader:
    with _graph_at(effect, [], frame) as graph:
        plan = make_plan(effect, cast, Settings(effect, graph, cast), graph.view_layer)
    with _graph_at(effect, plan.members(), frame) as graph:
        return Reader(effect, plan, graph, messages.of_job(effect.ensue.key).warn)


def _record_frames(effect: Any, cast: Cast, reader: Reader, frames: range,
                   recorder: recording.Recorder) -> Steps:
    counts = [len(each.mesh.points) for each in reader.poses]
    for done, frame in enumerate(frames):
        yield Step("Exporting", done / len(frames))
        with _graph_at(effect, reader.members, frame) as graph:
            changed = reader.follow(graph, lambda _: True) or next(
                (reader.members[each] for each in reader.stage.carried
                 if len(reader.poses[each].mesh.points) != counts[each]), None)
            if changed:
                raise Problem(f"{changed.name} has other points at frame {frame}; it must keep "
                              "them to be baked, so check its modifiers")
            recorder.write(str(frame), reader.moment(effect, graph, Settings(effect, graph, cast)))


def record(effect: Any, folder: Path) -> Generator[Step, None, dict[str, Any]]:
    """Readies `folder` for the worker, and gives what `load` needs."""
    scene, (first, last) = effects.scene_of(effect), effects.frames_of(effect)
    cast, frames, path = Cast(scene, effect), range(first, last + 1), folder / recording.FILE
    cast.check()
    stand_ins.bind(scene, effect)
    try:
        with timeline.keeping_frame(scene), live.suspended(effect), \
                zipfile.ZipFile(path, "w") as file:
            reader, recorder = _read_stage(effect, cast, first), recording.Recorder(file)
            recorder.write("stage", reader.stage)
            yield from _record_frames(effect, cast, reader, frames, recorder)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    deformed = reader.plan.deformed()
    for member, pose in enumerate(reader.poses[:len(deformed)]):
        PointCache(folder, member).begin(len(pose.mesh.points), frames)
    # Objects may be renamed before the bake is loaded, so they are known by their stand-ins.
    bound = [each.source for each in effect.ensue.stand_ins]
    return {"stand_ins": [bound.index(each) for each in deformed],
            "to": effects.settings_of(effect).bake_to}


def _add_shape_keys(thing: Any, cache: PointCache) -> Steps:
    frames = np.array(cache.frames)
    thing.shape_key_add(name="Basis", from_mix=False)
    for done, frame in enumerate(cache.frames):
        yield Step("Loading", done / len(frames))
        key = thing.shape_key_add(name=f"Frame {frame}", from_mix=False)
        put(key.data, "co", cache.read(frame))
        keyframes.add_curve(thing.data.shape_keys, key.path_from_id("value"), frames,
                            1.0 * (frames == frame))


def _add_mesh_cache(thing: Any, cache: PointCache) -> None:
    modifier = thing.modifiers.new("Ensue contact", "MESH_CACHE")
    modifier.cache_format, modifier.frame_start = "PC2", cache.frames.start
    path = str(cache.finish())
    modifier.filepath = bpy.path.relpath(path) if bpy.data.filepath else path


def _add_copy(effect: Any, source: Any, cache: PointCache) -> Any:
    with timeline.keeping_frame(effects.scene_of(effect)), \
            _graph_at(effect, [source], cache.frames.start) as graph:
        data = bpy.data.meshes.new_from_object(source.evaluated_get(graph),
                                               preserve_all_data_layers=True, depsgraph=graph)
    data.name = f"{source.name} baked"
    thing = stand_ins.follower(data.name, data, source)
    effects.collection(effect, "baked").objects.link(thing)
    if len(data.vertices) != cache.point_count:
        raise Problem(f"{source.name} has other points than when the bake began; bake again")
    stand_ins.match_slots(thing, source)
    if data.shape_keys:
        thing.shape_key_clear()
    put_points(data, cache.read(cache.frames.start))
    return thing


def load(effect: Any, folder: Path, task: dict[str, Any]) -> Steps:
    """Fills the effect's collection of baked objects."""
    bound = [each.source for each in effect.ensue.stand_ins]
    if len(bound) != len(task["stand_ins"]) or not all(bound):
        raise Problem("the skin has other objects than when the bake began; bake again")
    caches = [PointCache(folder, member) for member in range(len(bound))]
    things = [_add_copy(effect, bound[at], cache) for at, cache in zip(task["stand_ins"], caches)]
    for thing, cache in zip(things, caches):
        if task["to"] == "SHAPE_KEYS":
            yield from _add_shape_keys(thing, cache)
    for thing, cache in zip(things, caches):  # only now, so that a load can be resumed
        if task["to"] == "SHAPE_KEYS":
            cache.path.unlink()
        else:
            _add_mesh_cache(thing, cache)
