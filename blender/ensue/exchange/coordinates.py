"""Keeps procedural textures in place on pieces.

Generated and Object coordinates belong to an object, and a piece is another object. So the export
carries them as an attribute, and pieces get a copy of the material that reads it.
"""
from typing import Any, Iterator

import bpy
import numpy as np

from .cache import Array
from .layers import get_points
from .nodes import Nodes, tree_of

ATTRIBUTE = "generated_position"
PROCEDURAL = {"TEX_BRICK", "TEX_CHECKER", "TEX_GABOR", "TEX_GRADIENT", "TEX_MAGIC", "TEX_MUSGRAVE",
              "TEX_NOISE", "TEX_VORONOI", "TEX_WAVE"}


def _readers(tree: Any) -> Iterator[tuple[Any, str]]:
    """The inputs that take either kind of coordinates, and which."""
    for node in tree.nodes:
        if node.type == "TEX_COORD":
            for kind in ("Generated",) if node.object else ("Generated", "Object"):
                yield from ((link.to_socket, kind) for link in node.outputs[kind].links)
        elif node.type in PROCEDURAL and not node.inputs[0].is_linked:
            yield node.inputs[0], "Generated"


def _groups(tree: Any) -> list[Any]:
    return [node for node in tree.nodes if node.type == "GROUP" and node.node_tree]


def _reads(tree: Any) -> bool:
    return any(_readers(tree)) or any(_reads(node.node_tree) for node in _groups(tree))


def needs_coordinates(material: Any) -> bool:
    return bool(tree_of(material) and _reads(material.node_tree))


def _texture_space(thing: Any) -> tuple[Array, Array]:
    """The corner and the size of the box in which Generated coordinates run from 0 to 1."""
    data = thing.original.data  # hair that instances a mesh has no such box
    half = np.array(getattr(data, "texspace_size", (1, 1, 1)))
    return np.array(getattr(data, "texspace_location", (0, 0, 0))) - half, 2 * half


def generated_coordinates(thing: Any, data: Any) -> Array:
    undeformed = thing.original.data
    if not isinstance(undeformed, bpy.types.Mesh) or len(undeformed.vertices) != len(data.vertices):
        undeformed = data
    corner, size = _texture_space(thing)
    return np.asarray((get_points(undeformed) - corner) / size, np.float32)


def _reroute(tree: Any, corner: Array, size: Array) -> None:
    nodes = Nodes(tree)
    for socket, kind in list(_readers(tree)):
        x, y = socket.node.location
        source = nodes.attribute(ATTRIBUTE, "Vector")
        source.node.location = (x - 400, y - 200)
        if kind == "Object":
            inputs = {"Vector": source, "Location": corner, "Scale": size}
            source = nodes.add("Mapping", "Object coordinates", inputs,
                               location=(x - 200, y - 200)).outputs[0]
        nodes.feed(socket, source)
    for node in _groups(tree):
        if _reads(node.node_tree):
            node.node_tree = node.node_tree.copy()
            _reroute(node.node_tree, corner, size)


def pinned_copy(material: Any, source: Any) -> Any:
    """A copy that looks on the pieces of `source` as the material does on `source` itself."""
    copy = material.copy()
    copy.name = f"{material.name} on pieces"
    _reroute(copy.node_tree, *_texture_space(source))
    return copy
