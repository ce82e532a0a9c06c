"""The geometry nodes of a stand-in. They take the skin as its own modifiers leave it, and move each
point by the position of the same point in the stand-in's own mesh."""
from typing import Any, Iterable

import bpy

FIELDS = ("contact_depth", "bulge")
WATCHER = "Watched"
SPACING = 200


def _socket(sockets: Any, name: str) -> Any:
    """Before Blender 4.1 a node has a socket of the name for each type, one of them enabled."""
    return next(each for each in sockets if each.name == name and each.enabled)


class _Builder:
    def __init__(self, name: str) -> None:
        self.tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
        if bpy.app.version >= (4, 0, 0):
            self.tree.is_modifier = True
            for way in ("INPUT", "OUTPUT"):
                self.tree.interface.new_socket("Geometry", in_out=way,
                                               socket_type="NodeSocketGeometry")
        else:
            self.tree.inputs.new("NodeSocketGeometry", "Geometry")
            self.tree.outputs.new("NodeSocketGeometry", "Geometry")

    def add(self, kind: str, output: str, data_type: str = "", **inputs: Any) -> Any:
        node = self.tree.nodes.new(kind)
        node.location = (SPACING * len(self.tree.nodes), 0)
        if data_type:
            node.data_type = data_type
        for name, value in inputs.items():
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, _socket(node.inputs, name))
            else:
                _socket(node.inputs, name).default_value = value
        return _socket(node.outputs, output) if output else None


def create(skin: Any) -> Any:
    nodes = _Builder(".Ensue contact")
    offsets = nodes.add("NodeGroupInput", "Geometry")
    index = nodes.add("GeometryNodeInputIndex", "Index")

    def sample(value: Any, data_type: str) -> Any:
        return nodes.add("GeometryNodeSampleIndex", "Value", data_type, Geometry=offsets,
                         Value=value, Index=index)

    offset = sample(nodes.add("GeometryNodeInputPosition", "Position"), "FLOAT_VECTOR")
    result = nodes.add("GeometryNodeObjectInfo", "Geometry", Object=skin)
    result = nodes.add("GeometryNodeSetPosition", "Geometry", Geometry=result, Offset=offset)
    for name in FIELDS:
        field = nodes.add("GeometryNodeInputNamedAttribute", "Attribute", "FLOAT", Name=name)
        result = nodes.add("GeometryNodeStoreNamedAttribute", "Geometry", "FLOAT", Geometry=result,
                           Name=name, Value=sample(field, "FLOAT"))
    nodes.add("NodeGroupOutput", "", Geometry=result)
    return nodes.tree


def watch(tree: Any, things: Iterable[Any]) -> None:
    """Blender evaluates a hidden object only if a visible one depends on it."""
    wanted = set(things)
    for node in [node for node in tree.nodes if node.label == WATCHER]:
        if node.inputs["Object"].default_value in wanted:
            wanted.remove(node.inputs["Object"].default_value)
        else:
            tree.nodes.remove(node)
    for thing in wanted:
        node = tree.nodes.new("GeometryNodeObjectInfo")
        node.label, node.location = WATCHER, (SPACING * len(tree.nodes), -2 * SPACING)
        node.inputs["Object"].default_value = thing
