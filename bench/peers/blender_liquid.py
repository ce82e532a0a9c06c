"""Mantaflow pouring viscous liquid from a shell round a character, which is also an obstacle.

blender --background --python blender_liquid.py -- CHARACTER.glb RESOLUTION FRAMES

The character is made 1.8 m tall, and stands 0.3 m above the floor of a 2.4 m cube with open sides.
"""
import json
import sys
import time
from pathlib import Path
from typing import Any

import bmesh
import bpy
import numpy as np

HEIGHT, DOMAIN, CLEARANCE = 1.8, 2.4, 0.3  # metres
COAT = 1.5  # voxels
VISCOSITY = 0.05  # the strength of Blender's high viscosity solver, which has no unit


def evaluated(thing: Any) -> Any:
    return thing.evaluated_get(bpy.context.evaluated_depsgraph_get())


def add_character(scene: Any, path: str) -> None:
    vars(np).setdefault("bool", bool)  # Blender 3.4's importer is older than NumPy 1.24
    bpy.ops.import_scene.gltf(filepath=path)
    scene.frame_set(1)
    bodies = [thing for thing in scene.objects if thing.type == "MESH"]
    points = np.array([body.matrix_world @ point.co for body in bodies
                       for point in evaluated(body).data.vertices])
    low, high = points.min(0), points.max(0)
    scale = HEIGHT / (high[2] - low[2])
    stand = bpy.data.objects.new("stand", None)
    for root in [thing for thing in scene.objects if not thing.parent]:
        root.parent = stand
    scene.collection.objects.link(stand)
    stand.scale = [scale] * 3
    stand.location = [*(-scale * (low + high)[:2] / 2), CLEARANCE - scale * low[2]]

    for body in bodies:
        obstacle = body.copy()
        obstacle.data = body.data.copy()
        scene.collection.objects.link(obstacle)
        obstacle.modifiers.new("fluid", "FLUID").fluid_type = "EFFECTOR"
        fluid = body.modifiers.new("fluid", "FLUID")
        fluid.fluid_type = "FLOW"
        flow = fluid.flow_settings
        flow.flow_type, flow.flow_behavior, flow.use_initial_velocity = "LIQUID", "INFLOW", True
        flow.surface_distance = COAT


def add_domain(resolution: int, frames: int) -> Any:
    bpy.ops.mesh.primitive_cube_add(size=DOMAIN, location=(0, 0, DOMAIN / 2))
    fluid = bpy.context.object.modifiers.new("fluid", "FLUID")
    fluid.fluid_type = "DOMAIN"
    domain = fluid.domain_settings
    domain.domain_type, domain.resolution_max = "LIQUID", resolution
    domain.use_mesh, domain.mesh_scale = True, 2
    for side in ("front", "back", "left", "right", "top", "bottom"):
        setattr(domain, f"use_collision_border_{side}", False)
    domain.use_viscosity, domain.viscosity_value = True, VISCOSITY
    domain.cache_directory, domain.cache_type = str(Path("mantaflow").resolve()), "ALL"
    domain.cache_frame_start, domain.cache_frame_end = 1, frames
    return bpy.context.object


def volume_at(scene: Any, domain: Any, frame: int) -> float:
    """In cubes of the character's height."""
    scene.frame_set(frame)
    mesh = bmesh.new()
    mesh.from_mesh(evaluated(domain).data)
    mesh.transform(domain.matrix_world)
    return float(mesh.calc_volume() / HEIGHT**3)


def main() -> None:
    path, resolution, frames = sys.argv[sys.argv.index("--") + 1:]
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps, scene.frame_start, scene.frame_end = 24, 1, int(frames)
    add_character(scene, path)
    domain = add_domain(int(resolution), int(frames))
    began = time.perf_counter()
    bpy.ops.fluid.bake_all()
    seconds = time.perf_counter() - began
    print("RESULT", json.dumps({"seconds": {"bake": seconds},
                                "meshes": len(list(Path("mantaflow/mesh").glob("fluid_mesh_*"))),
                                "volume": volume_at(scene, domain, int(frames))}), flush=True)


main()
