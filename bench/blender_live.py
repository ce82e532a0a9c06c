"""How many times a second the add-on's live contact follows a collider or a bone.

    blender --background --factory-startup --python bench/blender_live.py -- build/ensue-blender.zip

An update is all that Blender does before it draws: the rig, the add-on's handler, the library and
the result's nodes. The add-on is unpacked into a temporary folder.
"""
import importlib
import statistics
import sys
import tempfile
import time
import zipfile
from typing import Any, Callable

import bpy
import numpy as np

UPDATES = 100
BALL_RADIUS = 0.4


def build_scene() -> tuple[Any, Any]:
    """A sphere of 25,090 points on one bone, and a ball that is pressed a quarter of a metre in."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    bpy.ops.mesh.primitive_uv_sphere_add(radius=BALL_RADIUS, location=(0.75 + BALL_RADIUS, 0, 0))
    ball = bpy.context.object
    bpy.ops.mesh.primitive_uv_sphere_add(segments=224, ring_count=113)
    skin = bpy.context.object
    skin.vertex_groups.new(name="Bone").add(range(len(skin.data.vertices)), 1, "REPLACE")
    skin.modifiers.new("Armature", "ARMATURE").object = rig
    ball.select_set(True)
    bpy.ops.ensue.add(effect="contact")
    return rig.pose.bones[0], ball


def shown_points() -> Any:
    thing = bpy.context.scene.ensue.effects[0].object.ensue.live.objects[0]
    vertices = thing.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
    points = np.empty(3 * len(vertices), np.float32)
    vertices.foreach_get("co", points)
    return points.reshape(-1, 3)


def measure(title: str, ball: Any, move: Callable[[float], None]) -> None:
    seconds = []
    for step in range(UPDATES):
        began = time.perf_counter()
        move(0.1 * np.sin(step / 5 + 1))
        bpy.context.view_layer.update()
        seconds.append(time.perf_counter() - began)
        points = shown_points()
        nearest = np.linalg.norm(points - ball.location, axis=1).min()
        if abs(nearest - BALL_RADIUS) > 0.02 * BALL_RADIUS:
            sys.exit(f"{title}: the skin is {nearest:.3f} from the ball's centre, not touching it")
    median = statistics.median(seconds)
    print(f"{title}, {len(points):,} points: {1 / median:.0f} updates a second (median "
          f"{1000 * median:.1f} ms, slowest {1000 * max(seconds):.1f} ms, of {UPDATES})")


def main(archive: str) -> None:
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(archive) as packed:
        packed.extractall(folder)
        sys.path.insert(0, folder)
        importlib.import_module("ensue").register()
        bone, ball = build_scene()
        measure("Moving a collider", ball, lambda by: setattr(ball.location, "y", by))
        measure("Posing a bone", ball, lambda by: setattr(bone.location, "x", by))


main(sys.argv[sys.argv.index("--") + 1])
