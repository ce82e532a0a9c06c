"""Run by Blender: meshes a file's level set. usage: -- FILE.vdb RESULT.json"""
import json
import sys

import bpy

path, result = sys.argv[sys.argv.index("--") + 1:]
bpy.ops.object.volume_import(filepath=path, use_sequence_detection=False)
volume = bpy.context.object
volume.data.grids.load()
bpy.ops.mesh.primitive_plane_add()
modifier = bpy.context.object.modifiers.new("Surface", "VOLUME_TO_MESH")
modifier.object, modifier.grid_name, modifier.threshold = volume, "surface", 0
mesh = bpy.context.object.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
with open(result, "w") as stream:
    json.dump({"grids": {grid.name: grid.data_type for grid in volume.data.grids if grid.load()},
               "points": [list(vertex.co) for vertex in mesh.vertices]}, stream)
