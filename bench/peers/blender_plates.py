"""Rigid plates that ride a bending skin, in Geometry Nodes. They neither collide nor buckle.

blender --background --python blender_plates.py -- WORK.npz RESULT.npy
"""
import sys
from pathlib import Path
from typing import Any

import numpy as np
from mathutils.kdtree import KDTree

sys.path.append(str(Path(__file__).parent))
sys.dont_write_bytecode = True
from blender_nodes import Array, Socket, Tree, add_object, begin, finish, key, play  # noqa: E402


def scatter_plates(points: Array, quads: Array, count: int) -> Array:
    """Each quad's plate: that of the nearest of some quads, drawn by area."""
    a, b, c, d = points[quads.T]
    centres, areas = (a + b + c + d) / 4, np.linalg.norm(np.cross(c - a, d - b), axis=1)
    seeds = np.random.default_rng(1).choice(len(quads), count, False, areas / areas.sum())
    tree = KDTree(count)
    for plate, seed in enumerate(seeds):
        tree.insert(centres[seed], plate)
    tree.balance()
    return np.array([tree.find(centre)[1] for centre in centres])


def in_own_axes(points: Array) -> Array:
    """A plate's points about their mean, along their principal axes."""
    offsets = points - points.mean(0)
    first, second, _ = np.linalg.svd(offsets, full_matrices=False)[2]
    return np.array(offsets @ np.column_stack([first, second, np.cross(first, second)]))


def add_riding(shell: Any, points: Array, plates: Array) -> None:
    """`plates` is ascending. A posed plate's axes are its points, weighted by their rest places."""
    tree = Tree(shell)

    def attribute(name: str, kind: str, values: Array) -> Socket:
        stored = shell.data.attributes.new(name, kind, "POINT").data
        stored.foreach_set("value" if values.ndim == 1 else "vector", values.ravel().tolist())
        return tree.node("GeometryNodeInputNamedAttribute", name, data_type=kind)["Attribute"]

    sizes = np.bincount(plates)
    own = np.vstack([in_own_axes(part) for part in np.split(points, np.cumsum(sizes)[:-1])])
    plate = attribute("plate", "INT", plates)
    rest = tree.node("ShaderNodeSeparateXYZ", attribute("own", "FLOAT_VECTOR", own))

    def weighted_sum(weight: Socket) -> Socket:
        return tree.node("GeometryNodeAccumulateField", tree.vector("SCALE", tree.position, weight),
                         plate, data_type="FLOAT_VECTOR")["Total"]

    place = weighted_sum(attribute("share", "FLOAT", 1 / sizes[plates]))
    x = tree.vector("NORMALIZE", weighted_sum(rest["X"]))
    z = tree.vector("NORMALIZE", tree.vector("CROSS_PRODUCT", x, weighted_sum(rest["Y"])))
    for name, axis in ("X", x), ("Y", tree.vector("CROSS_PRODUCT", z, x)), ("Z", z):
        place = tree.vector("ADD", place, tree.vector("SCALE", axis, rest[name]))
    tree.set_position(None, place, None)


def edge_lengths(points: Array, quads: Array) -> Array:
    return np.array(np.linalg.norm(points[quads] - points[np.roll(quads, 1, 1)], axis=2))


def main() -> None:
    work = begin()
    whole, frames = work["points"], int(work["frames"])
    plates = scatter_plates(whole, work["quads"], int(work["count"]))
    copies, corners = np.unique(plates[:, None] * len(whole) + work["quads"], return_inverse=True)
    points, quads = whole[copies % len(whole)], corners.reshape(-1, 4)
    shell = add_object(points, quads)
    bend = shell.modifiers.new("bend", "SIMPLE_DEFORM")
    bend.deform_method, bend.deform_axis = "BEND", "X"
    key(bend, "angle", 0, 0)
    key(bend, "angle", frames, float(work["angle"]))
    add_riding(shell, points, copies // len(whole))
    seconds, result = play(shell, frames)
    strain = np.abs(edge_lengths(result, quads) / edge_lengths(points, quads) - 1).max()
    finish(seconds, result, strain=float(strain))


main()
