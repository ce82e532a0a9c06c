"""Blend shapes as their makers play them: with in-betweens, and with weights beyond 0 to 100.

Blender's importer takes one shape for a channel. So a channel with in-betweens becomes a channel
for each shape, whose curves rise as the weight nears that shape's and fall as it passes.
"""
from array import array
from collections import defaultdict
from copy import deepcopy
from itertools import count
from typing import Any

import bpy
import numpy as np
from exchange.cache import ExchangeError
from fbx_elements import fields, name_of

FULL = 100.0  # FBX weights are percentages
WIDEST_SLIDER = 10.0


def _share(weights: Any, stops: list[float], own: float) -> Any:
    """How much of the shape at `own` shows. Past the outermost stops the lines run on."""
    knots = np.unique([0, *stops])
    heights = FULL * (knots == own)
    span = (np.searchsorted(knots, weights) - 1).clip(0, len(knots) - 2)
    return heights[span] + (weights - knots[span]) * (np.diff(heights) / np.diff(knots))[span]


class Shapes:
    """Changes a file's Objects and Connections before the importer sees them."""

    def __init__(self, objects: Any, connections: Any) -> None:
        self._objects, self._connections = objects, connections
        self._by_id = {each.props[0]: each for each in objects.elems}
        self._free_ids = (number for number in count(1) if number not in self._by_id)
        self._from: dict[int, list[Any]] = defaultdict(list)  # connections, by their first end
        self._to: dict[int, list[Any]] = defaultdict(list)
        for link in connections.elems:
            self._from[link.props[1]].append(link)
            self._to[link.props[2]].append(link)
        self._curves: list[tuple[Any, list[float], float]] = []
        self._resting: list[tuple[str, float]] = []  # each shape's name, and its unkeyed weight
        for channel in [each for each in objects.elems if each.props[-1] == b"BlendShapeChannel"]:
            self._take(channel)

    def _sources(self, element: Any, kind: bytes) -> list[tuple[Any, Any]]:
        """The elements of a kind that are connected to this one, each after its connection."""
        found = [(link, self._by_id.get(link.props[1])) for link in self._to[element.props[0]]]
        return [(link, each) for link, each in found if each and each.id == kind]

    def _copy(self, element: Any, new_owners: dict[int, int]) -> Any:
        """It is connected as the original is, but to the new owners in place of the old."""
        copy = deepcopy(element)
        copy.props[0] = next(self._free_ids)
        self._objects.elems.append(copy)
        for link in deepcopy(self._from[element.props[0]]):
            link.props[1:3] = copy.props[0], new_owners.get(link.props[2], link.props[2])
            self._connections.elems.append(link)
        return copy

    def _take(self, channel: Any) -> None:
        shapes = self._sources(channel, b"Geometry")
        weight = fields(channel).get(b"DeformPercent", [FULL])[0]
        if len(shapes) < 2:
            self._resting += [(name_of(shape), weight) for _, shape in shapes]
            return
        stops = list(fields(channel).get(b"FullWeights", [[]])[0])
        if len(stops) != len(shapes) or len(set(stops)) < len(stops):
            raise ExchangeError(f"the in-between shapes of {name_of(channel)} do not each have a "
                                "weight of their own; correct them, and export it again")
        for (link, shape), own in zip(shapes, stops):
            share = float(_share(weight, stops, own))
            link.props[2] = self._channel_for(channel, stops, own, share)
            self._resting.append((name_of(shape), share))

    def _channel_for(self, channel: Any, stops: list[float], own: float, weight: float) -> int:
        copy = self._copy(channel, {})
        fields(copy)[b"FullWeights"][0] = array("d", [FULL])
        fields(copy).get(b"DeformPercent", [0])[0] = weight
        for _, node in self._sources(channel, b"AnimationCurveNode"):
            own_node = self._copy(node, {channel.props[0]: copy.props[0]})
            self._curves += [(self._copy(curve, {node.props[0]: own_node.props[0]}), stops, own)
                             for _, curve in self._sources(node, b"AnimationCurve")]
        return int(copy.props[0])

    def share_out_curves(self) -> None:
        """Call once they have a key a frame."""
        for curve, stops, own in self._curves:
            values = fields(curve)[b"KeyValueFloat"]
            values[0] = array("f", _share(np.array(values[0]), stops, own).tolist())

    def free_sliders(self) -> None:
        """Call after the import, which holds each shape key between 0 and 1."""
        beyond = {(name, min(max(weight / FULL, 0), 1)): weight / FULL
                  for name, weight in self._resting if not 0 <= weight <= FULL}
        for key in (each for keys in bpy.data.shape_keys for each in keys.key_blocks):
            key.slider_min, key.slider_max = -WIDEST_SLIDER, WIDEST_SLIDER
            key.value = beyond.get((key.name, key.value), key.value)
