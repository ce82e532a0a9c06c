"""What the effects' materials add to a plain Principled BSDF: nodes that read their fields."""
from typing import Any

import numpy as np

from .cache import Array, Mesh
from .mesh_reading import VECTORS
from .nodes import Nodes
from .space import Space


def _size(points: Array, space: Space) -> float:
    """In Blender's units."""
    return (float(np.ptp(points, axis=0).max()) if len(points) else 0) / space.metres or 1


def _noise(nodes: Nodes, coordinates: str, scale: Any) -> Any:
    inputs = {"Vector": nodes.attribute(coordinates, "Vector"), "Scale": scale, "Detail": 3}
    return nodes.add("TexNoise", f"Noise at {coordinates}", inputs).outputs[0]


def _add_bump(nodes: Nodes, shader: Any, height: Any, strength: float, distance: float) -> None:
    bump = nodes.add("Bump", "Grain",
                     {"Height": height, "Strength": strength, "Distance": distance})
    nodes.feed(shader.inputs["Normal"], bump.outputs[0])


def dress_inside(nodes: Nodes, shader: Any, mesh: Mesh, space: Space) -> None:
    """Cut flesh: a ramp and a wetness by its depth, and a grain that stays in the flesh."""
    to_skin = nodes.attribute("surface_distance")
    across = nodes.math("ADD", to_skin, nodes.attribute("centroid_distance"))
    depth = nodes.math("DIVIDE", to_skin, across, "Depth: 0 skin, 1 centroid")

    ramp = nodes.add("ValToRGB", "Tint by depth", {0: depth})
    rim, flesh = ramp.color_ramp.elements
    rim.color, flesh.position = (0.85, 0.85, 0.85, 1), 0.15
    color, roughness = shader.inputs["Base Color"], shader.inputs["Roughness"]
    nodes.feed(color, nodes.multiply("Tint", nodes.source(color), ramp.outputs[0]))
    wet = roughness.default_value
    nodes.feed(roughness, nodes.remap("Wetter inside", depth, min(1.15 * wet, 1), 0.85 * wet))

    # The whole food's size, which one piece does not show: twice the way from centroid to skin.
    distances = mesh.vector(("surface_distance", "centroid_distance"))
    size = (0 if distances is None else 2 * float(distances.max()) / space.metres) or 1
    _add_bump(nodes, shader, _noise(nodes, "rest", 120 / size), 0.25, size / 400)


def dress_liquid(nodes: Nodes, shader: Any, mesh: Mesh, space: Space) -> None:
    """Streaks and grain at the flowing coordinates, which fade out where the face shows."""
    size = _size(mesh.points, space)
    scale = nodes.add("Value", "Grain's scale").outputs[0]
    scale.default_value = 40 / size
    grain = _noise(nodes, "rest", scale)
    if VECTORS["rest2"][0] in mesh.attributes:
        grain = nodes.remap("Cross-fade", nodes.attribute("rest_blend"), grain,
                            _noise(nodes, "rest2", scale))
    grain = nodes.remap("Smooth on the face", nodes.attribute("morph"), grain, 0.5)

    color, roughness = shader.inputs["Base Color"], shader.inputs["Roughness"]
    nodes.feed(color, nodes.multiply("Streaks", nodes.source(color),
                                     nodes.remap("Streaks' contrast", grain, 0.8, 1.2)))
    gloss = roughness.default_value
    nodes.feed(roughness, nodes.remap("Uneven gloss", grain, 0.6 * gloss, min(1.4 * gloss, 1)))
    _add_bump(nodes, shader, grain, 0.2, size / 200)
