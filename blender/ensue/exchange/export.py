"""Samples a Blender scene into a scene cache, a step at a time."""
import math
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Callable, Collection, Generator, Iterable, Iterator, Optional

import bpy
import numpy as np

from . import timeline
from .cache import HIDDEN, RECORD, UNSAMPLED, VISIBLE, Array, CacheWriter, Entry, ExchangeError
from .material_reading import MaterialTable
from .selection import Appearance, Selection
from .space import Space
from .tracks import Sampler, Shape, Track

FINE_SAMPLES = 8  # a frame: as often as chop looks at its knife
PROBE = 3 / 8  # of a frame; not the middle, where an eased move crosses the straight one
SWERVE = 3e-4  # of an object's size: chop's tolerance for the path of an edge
LIGHT_MESH = 5000  # points; a heavier mesh that deforms is stored on whole frames only

Key = tuple[Any, ...]
Poses = dict[Key, tuple[Array, Shape]]


def _describe_camera(camera: Any, scene: Any, space: Space) -> Entry:
    lens, render = camera.data, scene.render
    aspect = (render.resolution_x * render.pixel_aspect_x
              / (render.resolution_y * render.pixel_aspect_y))
    is_upright = lens.sensor_fit == "VERTICAL" or (lens.sensor_fit == "AUTO" and aspect < 1)
    to_height = 1 if is_upright else 1 / aspect
    if lens.type == "ORTHO":
        return {"name": camera.name, "aspect": aspect, "field_of_view": 0,
                "height": lens.ortho_scale * to_height * space.metres}
    sensor = lens.sensor_height if lens.sensor_fit == "VERTICAL" else lens.sensor_width
    return {"name": camera.name, "aspect": aspect,
            "field_of_view": 2 * math.atan(sensor * to_height / (2 * lens.lens))}


@contextmanager
def _at_rest(rigs: list[Any]) -> Iterator[None]:
    try:
        for rig in rigs:
            rig.pose_position = "REST"
        yield
    finally:
        for rig in rigs:
            rig.pose_position = "POSE"


class _Export:
    def __init__(self, context: Any, writer: CacheWriter, selection: Selection,
                 maps: Collection[str], warn: Callable[[str], None]) -> None:
        self._scene_name, self._layer_name = context.scene.name, context.view_layer.name
        self._writer, self._maps = writer, maps
        self._space = Space(context.scene)
        self._selection = selection
        self._table = MaterialTable(writer, warn)
        self._tracks: dict[Key, Track] = {}
        self._instance_counts: dict[str, int] = {}
        self._frames: list[float] = []
        self._coarse: set[Key] = set()  # tracks that are not sampled between frames
        # The scene's own camera comes first, which makes it the preview's.
        cameras = sorted((each for each in selection.members(self.scene) if each.type == "CAMERA"),
                         key=lambda each: bool(each != context.scene.camera))
        self._cameras = {each.name_full: _describe_camera(each, self.scene, self._space)
                         for each in cameras}
        self._camera_poses: dict[tuple[str, float], Array] = {}

    @property
    def scene(self) -> Any:
        if self._scene_name not in bpy.data.scenes:
            raise ExchangeError(f"the scene {self._scene_name} went during the export; try again")
        return bpy.data.scenes[self._scene_name]

    def _graph_at(self, frame: float) -> AbstractContextManager[Any]:
        scene = self.scene
        layer, members = scene.view_layers.get(self._layer_name), self._selection.members(scene)
        if not layer or len(members) != len(self._selection.names):
            raise ExchangeError("an object was renamed or deleted during the export; try again")
        return timeline.graph_at(scene, layer, members, frame)

    def _track(self, appearance: Appearance) -> Track:
        if appearance.key not in self._tracks:
            name = (appearance.instancer or appearance.thing).original.name
            if appearance.instancer:
                number = self._instance_counts[name] = self._instance_counts.get(name, -1) + 1
                name = f"{name}.{number}"
            sampler = Sampler(self._writer, self._table, self._space, self._maps)
            self._tracks[appearance.key] = Track(name, self._selection.groups(appearance), sampler)
        return self._tracks[appearance.key]

    def _poses(self, graph: Any, skipped: Collection[Key] = ()) -> Poses:
        poses: Poses = {}
        shared: dict[tuple[int, str], Optional[Shape]] = {}  # instances of one mesh are read once
        for each in self._selection.appearances(self.scene, graph):
            if each.key in skipped:
                continue
            sampler = self._track(each).sampler
            if each.instancer:
                source = (each.thing.data.as_pointer(), each.key[1])
                if source not in shared:
                    shared[source] = sampler.sample(each.thing)
                shape = shared[source]
            else:
                shape = sampler.sample(each.thing)
            matrix = self._space.matrix_to_ensue(each.matrix)[:3]
            if not np.isfinite(matrix).all():
                raise ExchangeError(f"{each.thing.name}'s transform is NaN or infinite at frame "
                                    f"{self.scene.frame_current}; check its keys and constraints")
            if shape and matrix[:, :3].any():
                poses[each.key] = (matrix, shape)
        return poses

    def take_bind_pose(self, frame: int) -> None:
        rigs = {each.data.name_full: each.data for each in self.scene.objects
                if each.type == "ARMATURE" and each.data.pose_position == "POSE"}
        if rigs:
            with _at_rest(list(rigs.values())), self._graph_at(frame) as graph:
                for key, pose in self._poses(graph).items():
                    self._tracks[key].bind = pose

    def take(self, frame: float) -> None:
        with self._graph_at(frame) as graph:
            for key, pose in self._poses(graph, self._coarse if frame % 1 else ()).items():
                self._tracks[key].poses[frame] = pose
            for each in self._selection.members(self.scene):
                if each.name_full in self._cameras:
                    matrix = self._space.camera_to_ensue(each.evaluated_get(graph).matrix_world)
                    self._camera_poses[each.name_full, frame] = matrix[:3]
        self._frames.append(frame)

    def leave_heavy_meshes_coarse(self) -> bool:
        """Whether anything is left that moves."""
        motions = {key: track.motion(self._frames)
                   for key, track in self._tracks.items() if track.poses}
        for key, motion in motions.items():
            shape = self._tracks[key].own_pose(motion)[1]
            if motion in ("still", "changing") or (motion == "deforming"
                                                   and shape.point_count > LIGHT_MESH):
                self._coarse.add(key)
        return len(self._coarse) < len(motions)

    def swerves(self, frame: int) -> bool:
        """Whether anything leaves the straight line from this frame to the next."""
        self.take(frame + PROBE)
        for track in self._tracks.values():
            frames = (frame, frame + PROBE, frame + 1)
            if len({track.poses[at][1].layout if at in track.poses else at for at in frames}) == 1:
                before, probed, after = map(track.landmarks, frames)
                size = np.linalg.norm(np.ptp(before, axis=0))
                if np.abs(before + PROBE * (after - before) - probed).max() > SWERVE * size:
                    return True
        for track in self._tracks.values():
            track.poses.pop(frame + PROBE, None)
        self._frames.pop()
        return False

    def _records(self, key: Key, motion: str, frames: list[float]) -> Array:
        track = self._tracks[key]
        records = np.zeros(len(frames), RECORD)
        records["matrix"] = track.own_pose(motion)[0]
        for record, frame in zip(records, frames):
            if frame in track.poses:
                record["matrix"], record["state"] = track.poses[frame][0], VISIBLE
                record["mesh"] = track.mesh_span(frame, motion)
            else:
                record["state"] = UNSAMPLED if frame % 1 and key in self._coarse else HIDDEN
        return records

    def finish(self, clip: str, may_be_still: bool) -> None:
        frames, fps = sorted(self._frames), self._space.fps
        whole = [frame for frame in frames if not frame % 1]
        motions = {key: track.motion(whole if key in self._coarse else frames)
                   for key, track in self._tracks.items() if track.poses}
        if not motions:
            raise ExchangeError("there is nothing to export: no object has faces and renders")
        tables = np.zeros((len(frames), len(motions) + len(self._cameras)), RECORD)
        for column, (key, motion) in enumerate(motions.items()):
            tables[:, column] = self._records(key, motion, frames)
        for column, name in enumerate(self._cameras, len(motions)):
            tables["matrix"][:, column] = [self._camera_poses[name, frame] for frame in frames]
            tables["state"][:, column] = VISIBLE
        index: Entry = {
            "fps": fps, "unit": self._space.metres, "up": "z",
            "objects": [self._tracks[key].entry(self._writer, motion)
                        for key, motion in motions.items()],
            "cameras": list(self._cameras.values()),
            "materials": self._table.materials, "images": self._table.images}
        moves = set(motions.values()) != {"still"} or (tables != tables[0]).any()
        if clip and (moves or not may_be_still):
            index["clip"] = {"name": clip, "start": frames[0] / fps, "end": frames[-1] / fps}
        self._writer.finish(index, {frame / fps: self._writer.array(table, RECORD)
                                    for frame, table in zip(frames, tables)})


def _sample(export: _Export, first: int, last: int, samples: Optional[int]) -> Iterator[float]:
    """Whole frames go first and in order, since that is how Blender runs its simulations."""
    export.take_bind_pose(first)
    share = 1 if samples == 1 else 0.5
    for frame in range(first, last + 1):
        yield share * (frame - first) / (last + 1 - first)
        export.take(frame)
    if samples == 1 or (samples is None and not export.leave_heavy_meshes_coarse()):
        return
    for frame in range(first, last):
        done = share + share * (frame - first) / (last - first)
        yield done
        if samples or export.swerves(frame):
            count = samples or FINE_SAMPLES
            for offset in (step / count for step in range(1, count)):
                if samples or offset != PROBE:
                    yield done
                    export.take(frame + offset)


def export_scene(context: Any, path: str, objects: Optional[Iterable[Any]] = None,
                 frames: Optional[tuple[int, int]] = None, samples: Optional[int] = None,
                 maps: Collection[str] = (), warn: Optional[Callable[[str], None]] = None,
                 clip: Optional[str] = None, grouped: bool = True) -> Generator[float, None, None]:
    """Writes a cache, yielding the share that is done before each sample. Closing it cancels.

    `objects` come with their children and instances, hidden or not; None is all that renders.
    `frames` is the first and last; None is the scene's, or no animation if nothing moves in them.
    `samples` is how many a frame; None takes more where something swerves between two frames.
    `maps` names the bones' vertex groups that are wanted as attributes too.
    `clip` names the animation, by default after the scene; "" makes the scene a still one.
    Unless `grouped`, only its own name selects an object, and its instancer's an instance.
    """
    scene = context.scene
    first, last = frames or (scene.frame_start, scene.frame_end)
    if last < first:
        raise ExchangeError(f"the last frame, {last}, is before the first, {first}; swap them")
    name = scene.name
    try:
        with timeline.keeping_frame(scene), CacheWriter(path) as writer:
            selection = Selection(context.view_layer, objects, grouped)
            export = _Export(context, writer, selection, maps, warn or (lambda _: None))
            yield from _sample(export, first, last, samples)
            export.finish(name if clip is None else clip, may_be_still=frames is None)
    except OSError as error:
        raise ExchangeError(f"{path} cannot be written: {error.strerror}; choose another folder "
                            "or make room") from error
