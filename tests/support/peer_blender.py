"""Usage: blender --background --python peer_blender.py -- JOBS.json

Imports each job's file, and saves the triangles that show at each of its frames.
"""
import json
import math
import sys
from pathlib import Path

import bpy
import numpy as np

np.bool = bool  # Blender 3.4's importer still uses this alias, which NumPy has dropped


def world_triangles(thing):
    mesh = thing.to_mesh()
    mesh.calc_loop_triangles()
    points = np.empty(3 * len(mesh.vertices), np.float32)
    corners = np.empty(3 * len(mesh.loop_triangles), np.int32)
    mesh.vertices.foreach_get("co", points)
    mesh.loop_triangles.foreach_get("vertices", corners)
    matrix = np.array(thing.matrix_world)
    triangles = (points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3])[corners.reshape(-1, 3)]
    return triangles[:, ::-1] if thing.matrix_world.is_negative else triangles


def shown_triangles():
    graph = bpy.context.evaluated_depsgraph_get()
    shown = [world_triangles(thing) for thing in graph.objects
             if thing.type == "MESH" and thing.matrix_world.determinant() != 0]
    return np.concatenate([np.empty((0, 3, 3)), *shown]).astype(np.float32)


for job in json.loads(Path(sys.argv[-1]).read_text()):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = job["fps"]
    bpy.ops.import_scene.gltf(filepath=job["path"])
    for frame, output in zip(job["frames"], job["outputs"]):
        bpy.context.scene.frame_set(math.floor(frame), subframe=frame % 1)
        shown_triangles().tofile(output)
