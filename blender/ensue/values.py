"""Reads an effect's settings, and turns them into the library's units and axes."""
from typing import Any, Iterable, Iterator, NamedTuple, Optional

import bpy
import numpy as np

from .exchange.space import Space
from .problems import Problem
from .tables import TABLES, Parameter


class Source(NamedTuple):
    """Where a map is painted."""
    kind: str  # "GROUP", "ATTRIBUTE" or "IMAGE"
    name: str


class Override(NamedTuple):
    parameter: Parameter
    holder: Any
    thing: Optional[Any]  # None if it is for a body part or a piece
    text: str


def _source(holder: Any, parameter: Parameter) -> Optional[Source]:
    name = parameter.attribute
    image = getattr(holder, f"{name}_image")
    if parameter.meaning == "image":
        return Source("IMAGE", image.name) if image else None
    kind = getattr(holder, f"{name}_source")
    if kind == "VALUE":
        return None
    source = Source(kind, (image.name if image else "") if kind == "IMAGE"
                    else getattr(holder, f"{name}_name"))
    if not source.name:
        raise Problem(f'"{parameter.label}" has no {describe(source)} yet; choose one')
    return source


def describe(source: Source) -> str:
    return "vertex group" if source.kind == "GROUP" else source.kind.lower()


def read(holder: Any, parameter: Parameter, is_override: bool = False) -> Any:
    """A setting in Blender's terms; a Source for a painted map; None if it is left open."""
    if parameter.type == "map":
        source = _source(holder, parameter)
        if source or parameter.fallback is None:
            return source
    if parameter.is_optional and not (is_override or getattr(holder, f"use_{parameter.attribute}")):
        return None
    value = getattr(holder, parameter.attribute)
    return tuple(value) if parameter.type == "vector" else None if value == "" else value


def images(read_values: Iterable[Any]) -> list[Any]:
    return [bpy.data.images[each.name] for each in read_values
            if isinstance(each, Source) and each.kind == "IMAGE"]


def overrides(settings: Any) -> Iterator[Override]:
    """Those that have a target."""
    parameters = TABLES[settings.id_data.ensue.kind].parameters
    for each in settings.overrides:
        if each.parameter in parameters and (each.object or each.text):
            yield Override(parameters[each.parameter], each, each.object and each.object.original,
                           each.text)


def _points_to_ensue(parameter: Parameter, text: str, space: Space) -> tuple[float, ...]:
    try:
        points = np.array(text.replace(",", " ").split(), float).reshape(-1, 3)
    except ValueError as error:
        raise Problem(f'"{parameter.label}" takes X, Y, Z of each point, not "{text}"') from error
    return tuple(space.to_ensue(points).ravel().tolist())


def to_ensue(parameter: Parameter, value: Any, space: Space) -> Any:
    """In metres, with Y up."""
    if value is None:
        return None
    scale = space.metres if parameter.is_length else 1
    if parameter.meaning == "points":
        return _points_to_ensue(parameter, value, space)
    if parameter.type == "vector" and parameter.meaning not in ("color", "srgb"):
        turned = space.direction_to_ensue(value) * scale + 0  # which leaves no negative zero
        return tuple((abs(turned) if parameter.meaning == "extent" else turned).tolist())
    return value * scale if isinstance(value, float) else value
