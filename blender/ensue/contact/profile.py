"""The bulge's profile as a curve. Only a node can hold one, so it has a node tree to itself."""
from typing import Any, Optional

import bpy
import numpy as np

from ..exchange.cache import Array

NODE = "Profile"
SAMPLES = 65


def prepare(settings: Any) -> None:
    """The curve starts as a bell with its top where the setting puts it."""
    if not settings.use_profile or node_of(settings):
        return
    settings.profile = bpy.data.node_groups.new(".Ensue profile", "ShaderNodeTree")
    node = settings.profile.nodes.new("ShaderNodeFloatCurve")
    node.name = NODE
    points = node.mapping.curves[0].points
    points[1].location = (1, 0)
    points.new(settings.peak, 1).handle_type = "AUTO_CLAMPED"
    points.new(0.3 * settings.peak + 0.7, 0.22)
    node.mapping.update()


def node_of(settings: Any) -> Any:
    return settings.profile and settings.profile.nodes.get(NODE)


def shape(settings: Any) -> tuple[Any, ...]:
    """Differs whenever the curve does. Blender reports no change to a node that feeds nothing."""
    node = settings.use_profile and node_of(settings)
    return tuple((*each.location, each.handle_type)
                 for each in (node.mapping.curves[0].points if node else ()))


def heights(settings: Any) -> Optional[Array]:
    node = settings.use_profile and node_of(settings)
    if not node:
        return None
    mapping = node.mapping
    mapping.initialize()
    curve = mapping.curves[0]
    return np.array([max(mapping.evaluate(curve, at / (SAMPLES - 1)), 0) for at in range(SAMPLES)])
