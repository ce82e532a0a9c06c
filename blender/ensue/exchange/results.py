"""An effect's result as ordinary objects."""
from dataclasses import replace
from typing import Any, Callable, Generator, Iterator, Optional

import bpy
import numpy as np

from . import coordinates, keyframes, playback
from .cache import UNSAMPLED, VISIBLE, Array, Attribute, Cache, Entry, Mesh, square
from .layers import put
from .material_building import make_material
from .mesh_building import fill_mesh
from .mesh_reading import attribute_name, uv_layers, uv_name
from .space import Space

SOURCE = "ensue_source"  # on an object that was made here: its name in the cache


def _origin(entry: Entry) -> Any:
    """The artist's object that a result was made of, if it is in this file."""
    things = (bpy.data.objects.get(name) for name in (entry["name"], *entry.get("groups", ())))
    return next((each for each in things if each and each.type != "EMPTY"
                 and hasattr(each.data, "materials") and SOURCE not in each), None)


def _blender_names(origin: Any) -> dict[str, str]:
    """What the artist's materials call the attributes."""
    if not origin or origin.type != "MESH":
        return {"uv": "UVMap"}
    names = {attribute_name(each.name): each.name
             for each in (*origin.data.attributes, *origin.vertex_groups)
             if not each.name.startswith(".") and each.name not in origin.data.uv_layers}
    names["uv"] = "UVMap"
    names.update((uv_name(number), layer.name)
                 for number, layer in enumerate(uv_layers(origin.data)))
    return names


def _transformed(mesh: Mesh, linear: Array) -> Mesh:
    attributes = dict(mesh.attributes)
    if "normal" in attributes:
        normals = attributes["normal"].values @ np.linalg.pinv(linear)
        lengths = np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30)
        attributes["normal"] = Attribute(attributes["normal"].domain, "normal", normals / lengths)
    return replace(mesh, points=mesh.points @ linear.T, attributes=attributes)


class _Loader:
    def __init__(self, scene: Any, cache: Cache, stream: bool) -> None:
        self._scene_name, self._cache, self._stream = scene.name, cache, stream
        self._space = Space(scene)
        self._frames = np.round(cache.times * (cache.fps or self._space.fps), 4)
        self._tables = np.stack([cache.table(sample) for sample in range(len(cache.times))])
        self._materials: dict[tuple[int, str], str] = {}

    def _material(self, number: int, mesh: Mesh, origin: Any) -> Any:
        pinned = origin and coordinates.ATTRIBUTE in mesh.attributes
        key = (number, origin.name if pinned else "")
        if key not in self._materials:
            names = _blender_names(origin)
            uv_maps = [names.get(uv_name(each), uv_name(each)) for each in range(8)]
            plain = (number, "")
            if plain not in self._materials:
                self._materials[plain] = make_material(self._cache, number, mesh, self._space,
                                                       uv_maps).name
            material = bpy.data.materials[self._materials[plain]]
            if pinned and coordinates.needs_coordinates(material):
                material = coordinates.pinned_copy(material, origin)
            self._materials[key] = material.name
        return bpy.data.materials[self._materials[key]]

    def _add_shapes(self, thing: Any, number: int, frames: Array, records: Array,
                    linear: Array) -> Iterator[None]:
        """A shape key for each run of samples in which the points stay as they are."""
        shapes = np.zeros(len(frames), int)
        keys, last = [], None
        for at, record in enumerate(records):
            points = self._cache.mesh(number, record["mesh"], True).points @ linear[at].T
            if last is None or not np.array_equal(points, last):
                name = "Basis" if last is None else f"Frame {frames[at]:g}"
                key = thing.shape_key_add(name=name, from_mix=False)
                put(key.data, "co", self._space.to_blender(points))
                keys.append(key.path_from_id("value"))
                yield
            shapes[at], last = len(keys) - 1, points
        for shape, path in enumerate(keys[1:], 1):
            keyframes.add_curve(thing.data.shape_keys, path, frames, 1.0 * (shapes == shape))
        if len(keys) == 1:
            thing.shape_key_clear()

    def add(self, number: int, collection: Any) -> Iterator[None]:
        entry, cache = self._cache.objects[number], self._cache
        records = self._tables[:, number].copy()
        if entry["motion"] == "still":
            records["matrix"], records["state"] = np.reshape(entry["to_world"], (3, 4)), VISIBLE
        sampled, visible = records["state"] != UNSAMPLED, records["state"] == VISIBLE
        if not visible.any():
            return
        frames, records = self._frames[visible], records[visible]
        matrices = square(records["matrix"])
        streams = entry["motion"] == "changing" or (self._stream and entry["motion"] == "deforming")
        # An object cannot be keyed to shear, so then its points take all but the translation.
        linear = np.tile(np.eye(3, dtype=np.float32), (len(frames), 1, 1))
        sheared = not streams and keyframes.shears(matrices)
        if sheared:
            linear, matrices[:, :3, :3] = matrices[:, :3, :3].copy(), np.eye(3)

        origin = _origin(entry)
        meshes = (cache.mesh(number, span) for span in records["mesh"])
        mesh = next((each for each in meshes if len(each.points)), Mesh())
        thing = bpy.data.objects.new(entry["name"], bpy.data.meshes.new(entry["name"]))
        thing[SOURCE] = entry["name"]
        collection.objects.link(thing)
        for each in entry.get("materials", ()):
            thing.data.materials.append(self._material(each, mesh, origin))
        keyframes.key_transform(thing, frames, self._space.matrix_to_blender(matrices))
        if streams:
            thing[playback.CACHE], thing[playback.NUMBER] = cache.path, number
            thing[playback.NAMES] = _blender_names(origin)
            playback.show(thing, bpy.data.scenes[self._scene_name])
            return
        fill_mesh(thing.data, _transformed(mesh, linear[0]) if sheared else mesh, self._space,
                  _blender_names(origin))
        keyframes.key_visibility(thing, self._frames[sampled], visible[sampled])
        if sheared or entry["motion"] == "deforming":
            yield from self._add_shapes(thing, number, frames, records, linear)


def load_results(context: Any, path: str, collection: Any, stream: bool = False,
                 only: Optional[Callable[[Entry], bool]] = None) -> Generator[float, None, None]:
    """Adds a cache's objects to `collection`, yielding the share that is done as it goes.

    `only` chooses among the index's entries; by default, those that an effect made. An object whose
    faces change plays from the cache, and with `stream` so does one that deforms.
    """
    scene_name = context.scene.name
    with Cache(path) as cache:
        loader = _Loader(context.scene, cache, stream)
        numbers = [number for number, entry in enumerate(cache.objects)
                   if (only(entry) if only else entry.get("result"))]
        for done, number in enumerate(numbers):
            yield done / len(numbers)
            for _ in loader.add(number, collection):
                yield done / len(numbers)
    scene = bpy.data.scenes[scene_name]
    scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)  # so that the keys apply
