"""What the Geometry Nodes peers share: making meshes and node trees, and timing their frames."""
import json
import sys
import time
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Socket = Any  # or a value that one takes


def begin() -> Any:
    """Empties the scene, and gives the arrays of the work that the first argument names."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    return np.load(sys.argv[-2])


def add_object(points: Array, faces: Array) -> Any:
    mesh = bpy.data.meshes.new("mesh")
    mesh.from_pydata(points.tolist(), [], faces.tolist())
    made = bpy.data.objects.new("object", mesh)
    bpy.context.scene.collection.objects.link(made)
    return made


def key(owner: Any, name: str, frame: int, value: Any) -> None:
    setattr(owner, name, value)
    owner.keyframe_insert(name, frame=frame)
    for curve in owner.id_data.animation_data.action.fcurves:
        curve.keyframe_points[-1].interpolation = "LINEAR"


class Tree:
    """A Geometry Nodes modifier, whose nodes are added as calls on their inputs."""

    def __init__(self, owner: Any) -> None:
        self.group = bpy.data.node_groups.new("peer", "GeometryNodeTree")
        self.group.inputs.new("NodeSocketGeometry", "Geometry")
        self.group.outputs.new("NodeSocketGeometry", "Geometry")
        owner.modifiers.new("peer", "NODES").node_group = self.group
        self.geometry = self.node("NodeGroupInput")["Geometry"]
        self.position = self.node("GeometryNodeInputPosition")["Position"]

    def node(self, kind: str, *inputs: Socket, **settings: str) -> dict[str, Socket]:
        """Feeds the sockets that show, in order, passing over None. Gives the outputs by name."""
        made = self.group.nodes.new(kind)
        for name, value in settings.items():
            setattr(made, name, value)
        for socket, given in zip((each for each in made.inputs if each.enabled), inputs):
            if isinstance(given, bpy.types.NodeSocket):
                self.group.links.new(given, socket)
            elif given is not None:
                socket.default_value = given
        return {socket.name: socket for socket in made.outputs if socket.enabled}

    def math(self, operation: str, *inputs: Socket) -> Socket:
        return self.node("ShaderNodeMath", *inputs, operation=operation)["Value"]

    def vector(self, operation: str, *inputs: Socket) -> Socket:
        result, = self.node("ShaderNodeVectorMath", *inputs, operation=operation).values()
        return result

    def set_position(self, selection: Socket, position: Socket, offset: Socket) -> None:
        moved = self.node("GeometryNodeSetPosition", self.geometry, selection, position, offset)
        self.node("NodeGroupOutput", moved["Geometry"])


def play(owner: Any, frames: int) -> tuple[float, Array]:
    """The seconds that frames 1 on take to evaluate, after frame 0, and the last one's points."""
    bpy.context.scene.frame_set(0)
    began = time.perf_counter()
    for frame in range(1, frames + 1):
        bpy.context.scene.frame_set(frame)
    seconds = time.perf_counter() - began
    vertices = owner.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
    points = np.empty(3 * len(vertices), np.float32)
    vertices.foreach_get("co", points)
    return seconds, points.reshape(-1, 3)


def finish(seconds: float, points: Array, **more: float) -> None:
    """Saves the points where the second argument says."""
    np.save(sys.argv[-1], points)
    print("RESULT", json.dumps({"seconds": {"frames": seconds}, **more}))
