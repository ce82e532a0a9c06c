"""Sampled motion as F-curves."""
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from .cache import Array
from .layers import put

CONSTANT, LINEAR = 0, 1  # the numbers of Keyframe.interpolation
HAS_SLOTS = bpy.app.version >= (4, 4, 0)  # in its actions


def curves_of(action: Any) -> list[Any]:
    if not HAS_SLOTS:
        return list(action.fcurves)
    return [curve for layer in action.layers for strip in layer.strips
            for bag in strip.channelbags for curve in bag.fcurves]


def _new_curve(owner: Any, path: str, index: int) -> Any:
    animation = owner.animation_data_create()
    if not animation.action:
        animation.action = bpy.data.actions.new(owner.name)
    if HAS_SLOTS:
        return animation.action.fcurve_ensure_for_datablock(owner, path, index=index)
    return animation.action.fcurves.new(path, index=index)


def add_curve(owner: Any, path: str, frames: Array, values: Array, index: int = 0,
              interpolation: int = LINEAR) -> None:
    """Leaves out the keys that would change nothing."""
    changes = values[1:] != values[:-1]
    needed = np.append(interpolation == CONSTANT or not changes.any(), changes)
    if interpolation == LINEAR:
        needed[:-1] |= changes
    curve = _new_curve(owner, path, index)
    keys = curve.keyframe_points
    keys.add(int(needed.sum()))
    put(keys, "co", np.column_stack([frames, values])[needed])
    keys.foreach_set("interpolation", [interpolation] * len(keys))
    curve.update()


def shears(matrices: Array) -> bool:
    """Whether any of them is more than a location, a rotation and a scale can say."""
    products = matrices[:, :3, :3].transpose(0, 2, 1) @ matrices[:, :3, :3]
    lengths = np.sqrt(np.einsum("nii->ni", products))
    skews = np.abs(products * (1 - np.eye(3)))
    return bool((skews > 1e-5 * lengths[:, :, None] * lengths[:, None, :]).any())


def key_transform(thing: Any, frames: Array, matrices: Array) -> None:
    parts = np.array([[number for part in Matrix(matrix).decompose() for number in part]
                      for matrix in matrices.tolist()])
    locations, rotations, scales = parts[:, :3], parts[:, 3:7], parts[:, 7:]
    # q and -q are the same rotation; take the one that is the short way from the key before.
    flips = np.where((rotations[1:] * rotations[:-1]).sum(axis=1) < 0, -1, 1)
    rotations[1:] *= flips.cumprod()[:, None]
    scales[np.abs(scales - 1) < 1e-6] = 1
    thing.rotation_mode = "QUATERNION"
    for path, values in (("location", locations), ("rotation_quaternion", rotations),
                         ("scale", scales)):
        setattr(thing, path, values[0])
        if (values != values[0]).any():
            for index, column in enumerate(values.T):
                add_curve(thing, path, frames, column, index)


def key_visibility(thing: Any, frames: Array, visible: Array) -> None:
    if not visible.all():
        for path in ("hide_viewport", "hide_render"):
            add_curve(thing, path, frames, ~visible, interpolation=CONSTANT)
