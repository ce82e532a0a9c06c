"""The parts of libensue that work live, through ctypes. See include/ensue."""
import ctypes
import functools
import subprocess
import weakref
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_size_t, c_uint64, c_void_p
from typing import Any, Optional, Sequence

import numpy as np

from . import program
from .exchange.cache import Array, Mesh
from .problems import Problem

SHAPES = {"plane": 0, "ellipsoid": 1, "box": 2, "cylinder": 3}
MAPS = ("dent-map", "bulge-map", "region-map", "direction-map", "max-depth-map")
WEIGHTS = 3  # an ensue_plates_field
PIECE, SIDE, SKIN_FACE, SKIN_CORNERS = range(4)  # ensue_plates_label


def _fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class PlainMesh(ctypes.Structure):
    _fields_ = [("point_count", c_size_t), ("points", c_void_p), ("face_count", c_size_t),
                ("face_start", c_void_p), ("corner_point", c_void_p)]


class ColliderSettings(ctypes.Structure):
    _fields_ = [("struct_size", c_size_t),
                *_fields(c_double, "strength softness steepness bulge reach peak slope_in "
                                   "slope_out relax"),
                ("direction", c_double * 3), *_fields(c_double, "max_depth gap share roundness"),
                *_fields(c_bool, "cleanup inside")]


class ContactSettings(ctypes.Structure):
    _fields_ = [("struct_size", c_size_t), ("lattice", c_int), ("keep_volume", c_bool)]


class PlatesSettings(ctypes.Structure):
    _fields_ = [("struct_size", c_size_t), *_fields(c_int, "count large"),
                *_fields(c_double, "irregular detail thickness crumble ground life_size"),
                ("front_from", c_double * 3), *_fields(c_bool, "encase heal collide"),
                *_fields(c_double, "rigidity threshold heal_time bounce slide tilt lift buckle "
                                   "waves curl alive front_width"),
                ("seed", c_uint64), ("gravity", c_double * 3),
                *_fields(c_void_p, "face_labels point_density point_rigidity point_front")]


_P, _STATUS = c_void_p, c_int
# Each function's result, then its arguments. The build links only what these need.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "ensue_context_create": (_P, c_int),
    "ensue_context_destroy": (None, _P),
    "ensue_context_message": (c_char_p, _P, c_int),
    "ensue_collider_settings_init": (None, _P, c_size_t),
    "ensue_contact_settings_init": (None, _P, c_size_t),
    "ensue_contact_create": (_STATUS, _P, _P, _P),
    "ensue_contact_destroy": (None, _P),
    "ensue_contact_set_map": (_STATUS, _P, c_int, _P),
    "ensue_contact_pose": (_STATUS, _P, _P),
    "ensue_contact_deform": (_STATUS, _P, _P, _P, c_size_t, _P),
    "ensue_contact_read": (None, _P, _P, _P),
    "ensue_contact_carry": (None, _P, _P, c_size_t),
    "ensue_collider_create_mesh": (_STATUS, _P, _P, _P),
    "ensue_collider_create_shape": (_STATUS, _P, c_int, _P),
    "ensue_collider_create_ground": (_STATUS, _P, _P, c_size_t, c_size_t, _P),
    "ensue_collider_render_ground": (_STATUS, _P, _P, c_double, _P),
    "ensue_collider_create_part": (_STATUS, _P, _P, _P),
    "ensue_collider_destroy": (None, _P),
    "ensue_collider_place": (_STATUS, _P, _P, _P),
    "ensue_collider_transform": (None, _P, _P),
    "ensue_collider_set": (_STATUS, _P, _P),
    "ensue_collider_set_profile": (_STATUS, _P, _P, c_size_t),
    "ensue_plates_settings_init": (c_bool, _P, c_size_t, c_char_p),
    "ensue_plates_create": (_STATUS, _P, _P, _P, _P),
    "ensue_plates_destroy": (None, _P),
    "ensue_plates_step": (_STATUS, _P, _P, c_size_t, c_double, _P),
    "ensue_plates_mesh": (PlainMesh, _P),
    "ensue_plates_values": (POINTER(ctypes.c_float), _P, c_int),
    "ensue_plates_labels": (POINTER(ctypes.c_int32), _P, c_int),
}


@functools.lru_cache(maxsize=None)
def _library() -> ctypes.CDLL:
    # On a processor that it was not built for, the program says so; the library would crash.
    probe = subprocess.run([program.path(), "--version"], capture_output=True, check=False)
    if probe.returncode:
        raise Problem(program.last_words(probe.stderr.decode(errors="replace"), probe.returncode))
    try:
        library = ctypes.CDLL(str(program.BINARIES / "libensue.so"))
    except OSError as error:
        raise Problem(f"{error}; install the add-on again") from error
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


def _pointer(values: Optional[Array], kind: Any = np.float32) -> Any:
    """It keeps its array alive."""
    return None if values is None else np.ascontiguousarray(values, kind).ctypes.data_as(c_void_p)


def _plain(mesh: Mesh) -> Any:
    arrays = (_pointer(mesh.points), _pointer(mesh.face_start, np.int32),
              _pointer(mesh.corner_point, np.int32))
    plain = PlainMesh(len(mesh.points), arrays[0], mesh.count("face"), *arrays[1:])
    plain.arrays = arrays
    return ctypes.byref(plain)


def _fill(settings: ctypes.Structure, given: dict[str, Any]) -> None:
    """Sets the fields that `given` has a value for, by their flags."""
    for name, *_ in settings._fields_:
        value = given.get(name.replace("_", "-"))
        if value is not None:
            setattr(settings, name, tuple(value) if isinstance(value, list) else value)


def collider_settings(given: dict[str, Any]) -> ColliderSettings:
    settings = ColliderSettings()
    _library().ensue_collider_settings_init(ctypes.byref(settings), ctypes.sizeof(settings))
    _fill(settings, given)
    return settings


def contact_settings(given: dict[str, Any]) -> ContactSettings:
    settings = ContactSettings()
    _library().ensue_contact_settings_init(ctypes.byref(settings), ctypes.sizeof(settings))
    _fill(settings, given)
    return settings


def plates_settings(preset: Optional[str], given: dict[str, Any]) -> PlatesSettings:
    settings = PlatesSettings()
    _library().ensue_plates_settings_init(ctypes.byref(settings), ctypes.sizeof(settings),
                                          preset and preset.encode())
    _fill(settings, given)
    return settings


class _Handle:
    """Destroys its object when it goes, and until then keeps what that was made from."""

    def __init__(self, pointer: Any, destroy: Any, owner: Optional["_Handle"] = None) -> None:
        self.pointer = pointer
        weakref.finalize(self, lambda _: destroy(pointer), owner).atexit = False


class Context(_Handle):
    def __init__(self) -> None:
        pointer = _library().ensue_context_create(0)
        if not pointer:
            raise MemoryError
        super().__init__(pointer, _library().ensue_context_destroy)

    def check(self, status: int) -> None:
        if status:
            message = _library().ensue_context_message(self.pointer, status)
            raise Problem(message.decode(errors="replace"))

    def create(self, function: Any, *arguments: Any) -> c_void_p:
        pointer = c_void_p()
        self.check(function(*arguments, ctypes.byref(pointer)))
        return pointer


class Collider(_Handle):
    def __init__(self, context: Context, kind: str, *arguments: Any,
                 owner: Optional[_Handle] = None) -> None:
        self._context, owner = context, owner or context
        function = getattr(_library(), f"ensue_collider_{kind}")
        super().__init__(context.create(function, owner.pointer, *arguments),
                         _library().ensue_collider_destroy, owner)

    @classmethod
    def of_mesh(cls, context: Context, mesh: Mesh) -> "Collider":
        return cls(context, "create_mesh", _plain(mesh))

    @classmethod
    def of_shape(cls, context: Context, shape: str) -> "Collider":
        return cls(context, "create_shape", SHAPES[shape])

    @classmethod
    def of_heights(cls, context: Context, heights: Array) -> "Collider":
        return cls(context, "create_ground", _pointer(heights), heights.shape[1], len(heights))

    @classmethod
    def of_terrain(cls, context: Context, mesh: Mesh, spacing: float) -> "Collider":
        return cls(context, "render_ground", _plain(mesh), spacing)

    def place(self, matrix: Array, points: Optional[Array] = None) -> None:
        self._context.check(_library().ensue_collider_place(
            self.pointer, _pointer(matrix.T, np.float64), _pointer(points)))

    def matrix(self) -> Array:
        columns = np.empty((4, 4))
        _library().ensue_collider_transform(self.pointer, _pointer(columns, np.float64))
        return columns.T

    def set(self, settings: ColliderSettings, profile: Optional[Array]) -> None:
        self._context.check(_library().ensue_collider_set(self.pointer, ctypes.byref(settings)))
        self._context.check(_library().ensue_collider_set_profile(
            self.pointer, _pointer(profile), 0 if profile is None else len(profile)))


class Contact(_Handle):
    def __init__(self, context: Context, rest: Mesh) -> None:
        self._context, self._count = context, len(rest.points)
        super().__init__(context.create(_library().ensue_contact_create, context.pointer,
                                        _plain(rest)), _library().ensue_contact_destroy, context)

    def _per_point(self, values: Optional[Array], width: int) -> Any:
        if values is not None and values.size != width * self._count:
            raise Problem("the skin's points changed in number; set the rest pose again")
        return _pointer(values)

    def fit_part(self, weights: Array) -> Collider:
        return Collider(self._context, "create_part", self._per_point(weights, 1), owner=self)

    def set_map(self, name: str, values: Optional[Array]) -> None:
        self._context.check(_library().ensue_contact_set_map(
            self.pointer, MAPS.index(name),
            self._per_point(values, 3 if name == "direction-map" else 1)))

    def pose(self, points: Array) -> None:
        self._context.check(_library().ensue_contact_pose(self.pointer, self._per_point(points, 3)))

    def deform(self, settings: ContactSettings, colliders: Sequence[Collider]) -> Array:
        points = np.empty((self._count, 3), np.float32)
        handles = (c_void_p * len(colliders))(*(each.pointer for each in colliders))
        self._context.check(_library().ensue_contact_deform(
            self.pointer, ctypes.byref(settings), handles, len(colliders), _pointer(points)))
        return points

    def depths_and_bulges(self) -> Array:
        fields = np.empty((2, self._count), np.float32)
        _library().ensue_contact_read(self.pointer, _pointer(fields[0]), _pointer(fields[1]))
        return fields

    def carry(self, points: Array) -> Array:
        moved = np.array(points, np.float32, order="C")
        _library().ensue_contact_carry(self.pointer, _pointer(moved), len(moved))
        return moved


class Plates(_Handle):
    def __init__(self, context: Context, skin: Mesh, settings: PlatesSettings,
                 labels: Array, maps: dict[str, Array]) -> None:
        self._context = context
        arrays = {"face_labels": _pointer(labels, np.int32),
                  **{f"point_{name}": _pointer(values) for name, values in maps.items()}}
        given = PlatesSettings.from_buffer_copy(settings)
        for name, pointer in arrays.items():
            setattr(given, name, pointer)
        pointer = context.create(_library().ensue_plates_create, context.pointer, _plain(skin),
                                 ctypes.byref(given))
        super().__init__(pointer, _library().ensue_plates_destroy, context)

    def step(self, points: Array, seconds: float, settings: PlatesSettings) -> None:
        self._context.check(_library().ensue_plates_step(
            self.pointer, _pointer(points), len(points), seconds, ctypes.byref(settings)))

    @staticmethod
    def _copy(pointer: Any, kind: Any, *shape: int) -> Array:
        return np.array(np.ctypeslib.as_array(ctypes.cast(pointer, POINTER(kind)), shape))

    def points(self) -> Array:
        plain = _library().ensue_plates_mesh(self.pointer)
        return self._copy(plain.points, ctypes.c_float, plain.point_count, 3)

    def mesh(self) -> Mesh:
        plain = _library().ensue_plates_mesh(self.pointer)
        starts = self._copy(plain.face_start, ctypes.c_int32, plain.face_count + 1)
        return Mesh(self.points(), starts,
                    self._copy(plain.corner_point, ctypes.c_int32, starts[-1]))

    def values(self, field: int, *shape: int) -> Array:
        return self._copy(_library().ensue_plates_values(self.pointer, field), ctypes.c_float,
                          *shape)

    def labels(self, label: int, *shape: int) -> Array:
        return self._copy(_library().ensue_plates_labels(self.pointer, label), ctypes.c_int32,
                          *shape)
