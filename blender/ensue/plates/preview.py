"""Steps the plates as the animation plays, and shows them in one object."""
from typing import Any, Optional

import bpy
import numpy as np

from .. import effects, library, maps, meshes, surfaces, values
from ..exchange import layers
from ..exchange.cache import Array, Attribute, Cache, Mesh
from ..exchange.material_building import make_material
from ..exchange.mesh_building import fill_mesh
from ..exchange.space import Space
from ..fields import NO_PRESET
from ..flags import steps_a_frame
from ..tables import TABLES
from .pattern import Outdated, Pattern

PARAMETERS = TABLES["plates"].parameters
WALL, BENEATH = 1, 2  # of the library's sides
LEAST_DETAIL = 2  # the pattern has the bake's points already, and more would move it otherwise
MOST_FRAMES = 2  # that a jump ahead is stepped as, so that slow playback does not get slower
LOOKS = ("uv", "color", "generated_position")  # the attributes that materials read


def _read_settings(holder: Any, space: Space) -> library.PlatesSettings:
    given = {}
    for name, parameter in PARAMETERS.items():
        if hasattr(library.PlatesSettings, parameter.attribute):
            value = values.read(holder, parameter)
            given[name] = (1.0 if isinstance(value, values.Source)  # which the map multiplies
                           else values.to_ensue(parameter, value, space))
    return library.plates_settings(None if holder.preset == NO_PRESET else holder.preset, given)


def _read_map(skins: list[Any], name: str, source: values.Source) -> Array:
    found = [maps.MapReader().read(skin, source) for skin in skins]
    if not any(found):
        raise maps.missing(PARAMETERS[name].label, source, skins[0].name)
    return np.vstack([each.grey()[:, None] if each else surfaces.read(skin).points[:, :1] * 0
                      for each, skin in zip(found, skins)])


class Preview:
    def __init__(self, scene: Any, effect: Any, graph: Any, skins: list[Any],
                 pattern: Pattern) -> None:
        self.skins, self._pattern, self._space = skins, pattern, Space(scene)
        self._context = library.Context()
        self._meshes: list[Optional[Mesh]] = [None] * len(skins)
        holder = effects.settings_of(effect)
        sources = {name: values.read(holder, PARAMETERS[name]) for name in ("rigidity", "front")}
        evaluated = [skin.evaluated_get(graph) for skin in skins]
        self._points = self._read_points(graph)
        self._maps = {name: pattern.carry(_read_map(evaluated, name, source))
                      for name, source in sources.items() if isinstance(source, values.Source)}
        self._plates = self._create(_read_settings(holder, self._space))
        self._frame: Optional[int] = None

    def _create(self, settings: library.PlatesSettings) -> library.Plates:
        mesh = self._pattern.mesh
        settings.detail, settings.large = LEAST_DETAIL, 0
        return library.Plates(self._context, mesh, settings, mesh.attributes["piece"].values,
                              self._maps)

    def _read_points(self, graph: Any) -> Array:
        """Raises Outdated if the skin is no longer the one that was cracked."""
        parts = []
        for number, skin in enumerate(each.evaluated_get(graph) for each in self.skins):
            mesh = self._meshes[number] = surfaces.read(skin, self._meshes[number])
            parts.append(meshes.transformed(mesh.points, np.array(skin.matrix_world)))
        points = np.concatenate(parts)
        if len(points) != self._pattern.skin_count:
            raise Outdated
        return self._pattern.carry(self._space.to_ensue(points))

    def _labels(self, mesh: Mesh, material_count: int, is_encased: bool) -> Array:
        """The program lists the walls' material after the outsides', and then the skin's."""
        count = mesh.count("face")
        sides = self._plates.labels(library.SIDE, count)
        own = self._pattern.mesh.attributes["material"].values[:, 0]
        wall, beneath = (material_count - 1, 0) if is_encased else (material_count - 2,
                                                                    material_count - 1)
        return np.select([sides == WALL, sides == BENEATH], [wall, beneath],
                         own[self._plates.labels(library.SKIN_FACE, count)])[:, None]

    def _shown_mesh(self, material_count: int, is_encased: bool) -> Mesh:
        mesh, pattern = self._plates.mesh(), self._pattern.mesh
        corners = self._plates.labels(library.SKIN_CORNERS, mesh.count("corner"), 3)
        weights = self._plates.values(library.WEIGHTS, mesh.count("corner"), 3)
        for name in LOOKS & pattern.attributes.keys():
            each = pattern.attributes[name]
            rows = pattern.corner_point[corners] if each.domain == "point" else corners
            if each.domain != "face":
                mesh.attributes[name] = Attribute(
                    "corner", each.role, np.einsum("nk,nkw->nw", weights, each.values[rows]))
        mesh.attributes["piece"] = Attribute(
            "face", "label", self._plates.labels(library.PIECE, mesh.count("face"), 1))
        mesh.attributes["material"] = Attribute("face", "label",
                                                self._labels(mesh, material_count, is_encased))
        return mesh

    def dress(self, effect: Any, data: Any) -> None:
        """Gives a Blender mesh the plates' faces and materials."""
        with Cache(self._pattern.path) as cache:
            numbers = cache.objects[0]["materials"]
            mesh = self._shown_mesh(len(numbers), effects.settings_of(effect).encase)
            data.materials.clear()
            for number in numbers:
                data.materials.append(make_material(cache, number, mesh, self._space))
        fill_mesh(data, mesh, self._space)
        layers.put_smooth(data, True)

    def step(self, effect: Any, graph: Any, frame: int, data: Any) -> None:
        """Forwards the plates move as in a bake. Backwards they start afresh on that pose."""
        holder = effects.settings_of(effect.evaluated_get(graph))
        settings, points = _read_settings(holder, self._space), self._read_points(graph)
        frames = 0 if self._frame is None else frame - self._frame
        if frames < 0:
            self._plates = self._create(settings)
        if frames <= 0:
            self._plates.step(points, 0, settings)
        else:
            steps = min(frames, MOST_FRAMES) * steps_a_frame(holder, self._space)
            seconds = frames * holder.time_scale / self._space.fps / steps
            for left in reversed(range(steps)):
                between = points + (self._points - points) * (left / steps)
                self._plates.step(between, seconds, settings)
        self._frame, self._points = frame, points
        surfaces.write_points(data, self._space.to_blender(self._plates.points()))
        data.update()


def object_of(effect: Any) -> Any:
    return next(iter(effects.objects_in(effect, "live")), None)


def prepare(effect: Any) -> None:
    if effect.ensue.view == "LIVE" and not object_of(effect):
        name = f"{effect.name} preview"
        thing = bpy.data.objects.new(name, bpy.data.meshes.new(name))
        thing.lock_location = thing.lock_rotation = thing.lock_scale = (True,) * 3
        effects.collection(effect, "live").objects.link(thing)
