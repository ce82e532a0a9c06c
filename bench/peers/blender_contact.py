"""A dent and a bulge in Geometry Nodes, with the collider asked only about the points near it.

blender --background --python blender_contact.py -- WORK.npz RESULT.npy
"""
import sys
from pathlib import Path
from typing import Any

import numpy as np

sys.path.append(str(Path(__file__).parent))
sys.dont_write_bytecode = True
from blender_nodes import Socket, Tree, add_object, begin, finish, key, play  # noqa: E402


def add_contact(skin: Any, ball: Any, radius: float) -> None:
    tree = Tree(skin)
    collider = tree.node("GeometryNodeObjectInfo", ball, transform_space="RELATIVE")
    normal = tree.node("GeometryNodeInputNormal")["Normal"]

    def within(distance: Socket) -> Socket:
        return tree.math("LESS_THAN", tree.vector("DISTANCE", tree.position, collider["Location"]),
                         distance)

    # A point is inside if a ray into the skin meets the collider from behind.
    inwards = tree.vector("SCALE", normal, -1)
    hit = tree.node("GeometryNodeRaycast", collider["Geometry"], None, None, inwards, 2 * radius)
    inside = tree.math("GREATER_THAN", tree.vector("DOT_PRODUCT", inwards, hit["Hit Normal"]), 0)
    nearest = tree.node("GeometryNodeProximity", collider["Geometry"])
    distance = nearest["Distance"]
    dent = tree.vector("SCALE", tree.vector("SUBTRACT", nearest["Position"], tree.position), inside)

    # The bell is 27/4 x (1 - x)^2, whose top is 1, and it is a quarter of the depth high.
    depth = tree.node("GeometryNodeAttributeStatistic", tree.geometry, within(radius),
                      tree.math("MULTIPLY", distance, inside))["Max"]
    reach = tree.math("MULTIPLY_ADD", depth, 1.5, 0.1)
    share = tree.math("MINIMUM", tree.math("DIVIDE", distance, reach), 1)
    bell = tree.math("MULTIPLY", share, tree.math("POWER", tree.math("SUBTRACT", 1, share), 2))
    height = tree.math("MULTIPLY", tree.math("MULTIPLY", depth, 27 / 16), bell)
    bulge = tree.vector("SCALE", normal,
                        tree.math("MULTIPLY", height, tree.math("SUBTRACT", 1, inside)))
    tree.set_position(within(tree.math("ADD", reach, radius)), None,
                      tree.vector("ADD", dent, bulge))


def main() -> None:
    work = begin()
    frames = int(work["frames"])
    skin = add_object(work["points"], work["quads"])
    ball = add_object(work["ball_points"], work["ball_faces"])
    for frame, place in zip((0, frames), work["path"]):
        key(ball, "location", frame, place)
    add_contact(skin, ball, float(np.linalg.norm(work["ball_points"], axis=1).max()))
    finish(*play(skin, frames))


main()
