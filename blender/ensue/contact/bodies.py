"""A skin, of one object or several, with its maps and its body parts."""
from typing import Any, Iterator, Optional

import numpy as np

from .. import library, maps, surfaces
from ..changes import Changes
from ..exchange.cache import Array, Mesh
from ..messages import Problem
from ..tables import Parameter
from ..values import Source
from . import stand_ins

Layer = tuple[str, Any]  # a body part or "" for the whole skin, and a number or a Source


class Member:
    """One object's last evaluated state."""

    def __init__(self, source: Any, graph: Any) -> None:
        self.source = source
        thing = source.evaluated_get(graph)
        self.mesh, self.matrix = surfaces.read(thing), np.array(thing.matrix_world)
        self.maps = maps.MapReader()

    def follow(self, changes: Changes) -> bool:
        """Whether it still has the same faces."""
        thing, known = self.source.evaluated_get(changes.graph), self.mesh
        self.matrix = np.array(thing.matrix_world)
        if changes.reshapes(self.source):
            self.mesh = surfaces.read(thing, known)
        return self.mesh.corner_point is known.corner_point or not (
            len(known.points) or len(self.mesh.points))

    def world_points(self) -> Array:
        return surfaces.transformed(self.mesh.points, self.matrix)

    def to_local(self, moves: Array) -> Array:
        inverse = np.linalg.pinv(self.matrix[:3, :3])
        return np.asarray(moves @ np.ascontiguousarray(inverse.T, np.float32))


class Body:
    def __init__(self, context: library.Context, members: list[Member], records: list[Any]) -> None:
        self.members, self.name = members, members[0].source.name
        rests = [stand_ins.rest_of(record, len(member.mesh.points))
                 for member, record in zip(members, records)]
        self.has_rest = all(rests)
        poses = [rest or (each.mesh.points, each.matrix) for each, rest in zip(members, rests)]
        self._rest_matrices = [matrix for _, matrix in poses]
        self._rest = surfaces.joined([
            surfaces.in_world(Mesh(points, each.mesh.face_start, each.mesh.corner_point), matrix)
            for each, (points, matrix) in zip(members, poses)])
        if not self._rest.count("face"):
            raise Problem(f"{self.name} has no faces, so it cannot be a skin; pick another")
        self.contact = library.Contact(context, self._rest)
        low, high = self._rest.points.min(0), self._rest.points.max(0)
        self.size, self.centre = float(np.linalg.norm(high - low)), (low + high) / 2
        ends = np.cumsum([0] + [len(member.mesh.points) for member in members])
        self.ranges = [slice(*pair) for pair in zip(ends, ends[1:])]
        self.points = self.result = self._rest.points
        self._layers: dict[str, list[Layer]] = {}

    def pose(self) -> None:
        self.points = np.concatenate([member.world_points() for member in self.members])
        self.contact.pose(self.points)

    def _read(self, graph: Any, source: Source) -> Iterator[tuple[int, maps.Painted]]:
        for number, member in enumerate(self.members):
            painted = member.maps.read(member.source.evaluated_get(graph), source)
            if painted:
                yield number, painted

    def weights(self, graph: Any, part: str) -> Optional[Array]:
        """Of a vertex group, or else of one of the objects; None if there is neither."""
        found = [(number, painted.grey())
                 for number, painted in self._read(graph, Source("GROUP", part))]
        found = found or [(number, np.ones(1)) for number, member in enumerate(self.members)
                          if member.source.name == part]
        weights = np.zeros(len(self.points), np.float32)
        for number, values in found:
            weights[self.ranges[number]] = values
        return weights if found else None

    def _directions(self, number: int, painted: maps.Painted) -> Array:
        if painted.values.shape[1] < 3:
            return np.asarray(-surfaces.point_normals(self._rest)[self.ranges[number]]
                              * painted.values[:, :1])
        local = painted.values[:, :3] * 2 - 1 if painted.is_color else painted.values
        turned = local @ self._rest_matrices[number][:3, :3].T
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
                raise maps.missing(parameter.label, value, self.name)
        else:
            found = [(number, maps.Painted(np.full((1, 1), value), False))
                     for number in range(len(self.members))]
        for number, painted in found:
            at = self.ranges[number]
            new = (self._directions(number, painted) if parameter.name == "direction-map"
                   else painted.grey()[:, None])
            canvas[at] += weights[at] * (new - canvas[at])

    def set_map(self, graph: Any, parameter: Parameter, layers: list[Layer]) -> None:
        """Later layers are painted over earlier ones."""
        plain = parameter.parse(parameter.fallback)
        if layers == self._layers.get(parameter.name, [("", plain)]):
            return
        canvas = np.full((len(self.points), 3 if parameter.name == "direction-map" else 1), plain)
        for layer in layers:
            self._paint(graph, parameter, layer, canvas)
        self.contact.set_map(parameter.name, None if layers == [("", plain)] else canvas)
        self._layers[parameter.name] = layers
