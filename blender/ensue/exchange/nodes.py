"""Builds shader node trees that read from left to right."""
from typing import Any, Union

import bpy

COLUMN, ROW = 300, 290  # room for an image or a colour ramp
HAS_NODES_SWITCH = bpy.app.version < (5, 0, 0)  # later materials always use their nodes


def tree_of(material: Any) -> Any:
    """None if it has no nodes in use."""
    return material.node_tree if material and (not HAS_NODES_SWITCH or material.use_nodes) else None


class Nodes:
    def __init__(self, tree: Any) -> None:
        self.tree = tree

    def add(self, kind: str, label: str = "", inputs: Any = None, **settings: Any) -> Any:
        """`inputs` has a value or an output for each socket, by its name or position."""
        node = self.tree.nodes.new(f"ShaderNode{kind}")
        if label:
            node.name = node.label = label
        for name, value in settings.items():
            setattr(node, name, value)
        for key, value in (inputs or {}).items():
            self.feed(node.inputs[key], value)
        return node

    def feed(self, socket: Any, value: Any) -> None:
        if isinstance(value, bpy.types.NodeSocket):
            self.tree.links.new(value, socket)
        else:
            socket.default_value = value

    def attribute(self, name: str, output: str = "Fac") -> Any:
        return self.add("Attribute", name, attribute_name=name).outputs[output]

    def math(self, operation: str, a: Any, b: Any, label: str = "") -> Any:
        return self.add("Math", label, {0: a, 1: b}, operation=operation).outputs[0]

    def remap(self, label: str, value: Any, low: Any, high: Any) -> Any:
        """From 0-1 to `low`-`high`."""
        return self.add("MapRange", label, {0: value, 3: low, 4: high}).outputs[0]

    def multiply(self, label: str, a: Any, b: Any) -> Any:
        """Of two colours."""
        node = self.add("Mix", label, {0: 1}, data_type="RGBA", blend_type="MULTIPLY")
        # It has sockets of the same names for every type of data.
        for socket, value in zip((each for each in node.inputs if each.type == "RGBA"), (a, b)):
            self.feed(socket, value)
        return next(each for each in node.outputs if each.type == "RGBA")

    @staticmethod
    def source(socket: Any) -> Union[float, tuple[float, ...], Any]:
        """What feeds a socket now, to build on."""
        if socket.is_linked:
            return socket.links[0].from_socket
        return socket.default_value if socket.type == "VALUE" else tuple(socket.default_value)

    def arrange(self) -> None:
        """Puts each node in the column to the left of the leftmost that it feeds."""
        depths = {node.name: 0 for node in self.tree.nodes}
        for _ in self.tree.nodes:
            for link in self.tree.links:
                name = link.from_node.name
                depths[name] = max(depths[name], depths[link.to_node.name] + 1)
        rows: dict[int, int] = {}
        for node in self.tree.nodes:
            depth = depths[node.name]
            rows[depth] = rows.get(depth, -1) + 1
            node.location, node.select = (-COLUMN * depth, -ROW * rows[depth]), False
