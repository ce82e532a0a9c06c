"""One object's samples, and what kind of motion they add up to."""
from typing import Any, Collection, Optional

import numpy as np

from . import mesh_reading
from .cache import Array, Attribute, CacheWriter, Entry, ExchangeError, Mesh, Span
from .material_reading import MaterialTable
from .space import Space

# Modifiers that can change attributes while the points stay where they are.
PAINTERS = {"NODES", "DYNAMIC_PAINT", "UV_WARP", "UV_PROJECT", "DATA_TRANSFER", "NORMAL_EDIT",
            "MESH_SEQUENCE_CACHE", "VERTEX_WEIGHT_EDIT", "VERTEX_WEIGHT_MIX",
            "VERTEX_WEIGHT_PROXIMITY"}
LANDMARKS = 24  # points whose paths stand for the object's


def _same_faces(a: Mesh, b: Mesh) -> bool:
    return (len(a.points) == len(b.points) and np.array_equal(a.face_start, b.face_start)
            and np.array_equal(a.corner_point, b.corner_point))


def _layout(entry: Entry) -> tuple[Any, ...]:
    """All that must stay the same in a deforming object."""
    return (entry["points"][1], entry["face_start"], entry["corner_point"], entry["edges"],
            tuple((each["name"], each["domain"], each["role"], each["width"])
                  for each in entry["attributes"]))


class Shape:
    """A mesh as it was stored, with the little that is needed of it afterwards."""

    def __init__(self, writer: CacheWriter, mesh: Mesh, materials: list[int]) -> None:
        self.entry = writer.mesh(mesh)
        self.span = writer.json(self.entry)
        self.layout = _layout(self.entry)
        self.materials = materials
        self.point_count = len(mesh.points)
        self.landmarks = mesh.points[::max(1, len(mesh.points) // LANDMARKS)].copy()


class Sampler:
    """Stores one object's mesh again and again, reading no more than may have changed."""

    def __init__(self, writer: CacheWriter, table: MaterialTable, space: Space,
                 maps: Collection[str]) -> None:
        self._writer, self._table, self._space, self._maps = writer, table, space, maps
        self._geometry = Mesh()
        self._weights: Optional[mesh_reading.Weights] = None
        self._shape: Optional[Shape] = None
        self._materials: list[int] = []
        self.skin: Optional[mesh_reading.Skin] = None

    def sample(self, thing: Any) -> Optional[Shape]:
        """None if it has no faces."""
        with mesh_reading.evaluated_mesh(thing) as data:
            if not data or not data.polygons:
                return None
            mesh = mesh_reading.read_geometry(data, self._space)
            painted = any(each.type in PAINTERS for each in thing.modifiers)
            same_faces = _same_faces(mesh, self._geometry)
            if same_faces and not painted and np.array_equal(mesh.points, self._geometry.points):
                return self._shape
            if not np.isfinite(mesh.points).all():
                raise ExchangeError(f"{thing.name} has a point that is NaN or infinite; check its "
                                    "modifiers and its simulation")
            self._geometry = Mesh(mesh.points, mesh.face_start, mesh.corner_point)
            if self._weights is None or painted or not same_faces:
                self._weights = mesh_reading.read_weights(thing, data)
                self.skin = mesh_reading.skin_from(thing, self._weights, len(mesh.points))
            mesh_reading.add_attributes(mesh, thing, data, self._space, self._weights, self._maps)
            self._number_materials(thing, data, mesh)
        self._shape = Shape(self._writer, mesh, self._materials)
        return self._shape

    def _number_materials(self, thing: Any, data: Any, mesh: Mesh) -> None:
        """Geometry nodes can change the slots from frame to frame, but the list may only grow."""
        uv_maps = [layer.name for layer in mesh_reading.uv_layers(data)]
        slots = [self._table.number(each, uv_maps) for each in mesh_reading.material_slots(thing)]
        self._materials += [each for each in dict.fromkeys(slots) if each not in self._materials]
        places = np.array([self._materials.index(each) for each in slots], np.int32)
        if places.any() or "material" in mesh.attributes:
            only_slot = Attribute("face", "label", np.zeros((mesh.count("face"), 1), np.int32))
            labels = mesh.attributes.setdefault("material", only_slot)
            labels.values = places[labels.values]


class Track:
    def __init__(self, name: str, groups: list[str], sampler: Sampler) -> None:
        self.name, self.groups, self.sampler = name, groups, sampler
        self.poses: dict[float, tuple[Array, Shape]] = {}  # by frame, where it is visible
        self.bind: Optional[tuple[Array, Shape]] = None  # with its armatures at rest

    def landmarks(self, frame: float) -> Array:
        matrix, shape = self.poses[frame]
        return np.asarray(shape.landmarks @ matrix[:, :3].T + matrix[:, 3])

    def motion(self, frames: Collection[float]) -> str:
        first, _ = next(iter(self.poses.values()))
        shapes = [shape for _, shape in self.poses.values()]
        if len({shape.layout for shape in shapes}) > 1:
            return "changing"
        if len({shape.span for shape in shapes}) > 1:
            return "deforming"
        rests = all(frame in self.poses and np.array_equal(self.poses[frame][0], first)
                    for frame in frames)
        return "still" if rests else "rigid"

    def own_pose(self, motion: str) -> tuple[Array, Shape]:
        """What stands for it with no animation applied."""
        first = next(iter(self.poses.values()))
        if not self.bind or self.bind[1].layout != first[1].layout or motion == "still":
            return first
        return self.bind if motion == "deforming" else (self.bind[0], first[1])

    def entry(self, writer: CacheWriter, motion: str) -> Entry:
        matrix, shape = self.own_pose(motion)
        entry: Entry = {"name": self.name, "groups": self.groups, "motion": motion,
                        "mesh": writer.mesh(Mesh()) if motion == "changing" else shape.entry,
                        "to_world": matrix.ravel().tolist(), "materials": shape.materials}
        skin = self.sampler.skin
        if skin and motion != "changing" and len(skin.start) == shape.point_count + 1:
            entry["skin"] = {"joints": skin.joints, "parents": skin.parents,
                             "start": writer.array(skin.start, "<u4"),
                             "indices": writer.array(skin.indices, "<u4"),
                             "weights": writer.array(skin.weights, "<f4")}
        return entry

    def mesh_span(self, frame: float, motion: str) -> Span:
        return self.poses[frame][1].span if motion in ("deforming", "changing") else (0, 0)
