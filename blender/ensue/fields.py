"""The Blender properties that stand for one parameter."""
from typing import Any, Callable

import bpy
from bpy import props

from . import hints
from .tables import TABLES, Parameter, title

Update = Callable[[Any, Any], None]

NO_PRESET = "none"
LEAST = 1e-6  # stands for "above 0"
SOURCES = (("VALUE", "Value", "One value everywhere", "DRIVER_TRANSFORM", 0),
           ("GROUP", "Vertex Group", "The weights of a vertex group", "GROUP_VERTEX", 1),
           ("ATTRIBUTE", "Attribute", "An attribute, such as painted colours", "GROUP_VCOL", 2),
           ("IMAGE", "Image", "An image, read through the UVs", "IMAGE_DATA", 3))
NO_SOURCE = ("VALUE", "None", "No map", "BLANK1", 0)


def tooltip(parameter: Parameter) -> str:
    text = hints.HELP.get(parameter.full_name, parameter.help)
    return TABLES[parameter.effect].in_labels(text).removesuffix(".")  # Blender adds its own


def _limits(parameter: Parameter) -> dict[str, Any]:
    limits = {}
    if parameter.low is not None:
        limits["min"] = parameter.low + (LEAST if parameter.above_low else 0)
    if parameter.high is not None:
        limits["max"] = parameter.high
    return limits


def _first_value(parameter: Parameter) -> float:
    """Where an optional number starts when it is switched on."""
    value = 1 if parameter.meaning == "real" else 0.02 if parameter.above_low else 0
    return value if parameter.low is None else max(value, parameter.low)


def _subtype(parameter: Parameter) -> str:
    if parameter.type == "vector":
        colors = {"color": "COLOR", "srgb": "COLOR_GAMMA"}
        return colors.get(parameter.meaning, "TRANSLATION" if parameter.is_length else "XYZ")
    if (parameter.low, parameter.high) == (0, 1):
        return "FACTOR"
    return "DISTANCE" if parameter.is_length else "NONE"


def _number(parameter: Parameter, common: dict[str, Any]) -> Any:
    default, first = parameter.parse(parameter.fallback), _first_value(parameter)
    limits = _limits(parameter)
    if parameter.type == "integer":
        return props.IntProperty(default=int(first) if default is None else default, **common,
                                 **{key: int(value) for key, value in limits.items()})
    common = {**common, **limits, "subtype": _subtype(parameter), "precision": 3,
              "step": 100 if parameter.unit.startswith("degrees") else 1}
    if parameter.type == "vector":
        return props.FloatVectorProperty(default=default or (first,) * 3, **common)
    return props.FloatProperty(default=first if default is None else default, **common)


def _choice(parameter: Parameter, common: dict[str, Any]) -> Any:
    """A file stores a choice as its position."""
    if parameter.type == "preset":
        names = ([] if parameter.fallback else [NO_PRESET]) + list(TABLES[parameter.effect].presets)
    else:
        names = parameter.choices.split("|")
    return props.EnumProperty(items=[(name, title(name), "") for name in names],
                              default=parameter.fallback or names[0], **common)


def _map(parameter: Parameter, common: dict[str, Any]) -> dict[str, Any]:
    name = parameter.attribute
    fixed: dict[str, Any] = {**common, "options": set()}
    image = {f"{name}_image": props.PointerProperty(type=bpy.types.Image, **fixed)}
    if parameter.meaning == "image":
        return image
    sources = SOURCES if parameter.fallback else (NO_SOURCE, *SOURCES[1:])
    return {name: _number(parameter, common),
            f"{name}_source": props.EnumProperty(items=sources, **fixed),
            f"{name}_name": props.StringProperty(**fixed), **image}


def fields_of(parameter: Parameter, update: Update) -> dict[str, Any]:
    """By name. Pickers are lists, and are not made here."""
    name = parameter.attribute
    unit = f" ({parameter.unit})" if parameter.unit and not parameter.is_length else ""
    common: dict[str, Any] = {
        "name": parameter.label + unit, "description": tooltip(parameter), "update": update,
        "options": {"ANIMATABLE"} if parameter.keyable else set()}
    if parameter.type == "map":
        return _map(parameter, common)
    if parameter.meaning == "object":
        return {name: props.PointerProperty(type=bpy.types.Object, **common)}
    if parameter.type == "bool":
        return {name: props.BoolProperty(default=parameter.parse(parameter.fallback), **common)}
    if parameter.type == "text":
        return {name: props.StringProperty(default=parameter.fallback or "", **common)}
    if parameter.type in ("choice", "preset"):
        return {name: _choice(parameter, common)}
    fields = {name: _number(parameter, common)}
    if parameter.is_optional:
        fields[f"use_{name}"] = props.BoolProperty(**{**common, "options": set()})
    return fields
