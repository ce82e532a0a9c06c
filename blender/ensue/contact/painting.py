"""A skin's maps and the weights of its body parts, as values at its points."""
from typing import Any, Iterator, Optional

import numpy as np

from .. import maps, meshes
from ..exchange.cache import Array
from ..tables import Parameter
from ..values import Source
from .stage import Pose

Layer = tuple[str, Any]  # a body part or "" for the whole skin, and a number or a Source


class Painter:
    """For the objects of one skin, for as long as their meshes are not edited."""

    def __init__(self, sources: list[Any], rests: list[Pose]) -> None:
        self._sources, self._rests = sources, rests
        self._readers = [maps.MapReader() for _ in sources]
        self._ranges = meshes.ranges([each.mesh for each in rests])
        self._count = self._ranges[-1].stop
        self._painted: dict[str, tuple[list[Layer], Array]] = {}

    def _read(self, graph: Any, source: Source) -> Iterator[tuple[int, maps.Painted]]:
        for number, (reader, thing) in enumerate(zip(self._readers, self._sources)):
            painted = reader.read(thing.evaluated_get(graph), source)
            if painted:
                yield number, painted

    def weights(self, graph: Any, part: str) -> Optional[Array]:
        """Of a vertex group, or else of one of the objects; None if there is neither."""
        found = [(number, painted.grey())
                 for number, painted in self._read(graph, Source("GROUP", part))]
        found = found or [(number, np.ones(1)) for number, thing in enumerate(self._sources)
                          if thing.name == part]
        weights = np.zeros(self._count, np.float32)
        for number, values in found:
            weights[self._ranges[number]] = values
        return weights if found else None

    def _directions(self, number: int, painted: maps.Painted) -> Array:
        rest = self._rests[number]
        if painted.values.shape[1] < 3:
            return np.asarray(-meshes.point_normals(meshes.in_world(*rest)) * painted.values[:, :1])
        local = painted.values[:, :3] * 2 - 1 if painted.is_color else painted.values
        turned = local @ rest.matrix[:3, :3].T
        lengths = [np.linalg.norm(each, axis=1, keepdims=True) for each in (local, turned)]
        return np.asarray(turned * lengths[0] / lengths[1].clip(1e-30))

    def _paint(self, graph: Any, parameter: Parameter, layer: Layer, canvas: Array) -> None:
        part, value = layer
        weights = self.weights(graph, part) if part else np.ones(len(canvas))
        if weights is None:
            return
        weights = weights.clip(0, 1)[:, None]
        weights = weights.round() if parameter.name == "region-map" else weights
        if isinstance(value, Source):
            found = list(self._read(graph, value))
            if not found:
                raise maps.missing(parameter.label, value, self._sources[0].name)
        else:
            found = [(number, maps.Painted(np.full((1, 1), value), False))
                     for number in range(len(self._sources))]
        for number, painted in found:
            at = self._ranges[number]
            new = (self._directions(number, painted) if parameter.name == "direction-map"
                   else painted.grey()[:, None])
            canvas[at] += weights[at] * (new - canvas[at])

    def map(self, graph: Any, parameter: Parameter, layers: list[Layer]) -> Optional[Array]:
        """Later layers are painted over earlier ones. None if that leaves the default."""
        plain = parameter.parse(parameter.fallback)
        if layers == [("", plain)]:
            return None
        if parameter.name not in self._painted or self._painted[parameter.name][0] != layers:
            canvas = np.full((self._count, 3 if parameter.name == "direction-map" else 1), plain)
            for layer in layers:
                self._paint(graph, parameter, layer, canvas)
            self._painted[parameter.name] = (layers, canvas.astype(np.float32))
        return self._painted[parameter.name][1]
