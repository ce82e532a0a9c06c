"""Runs in Blender, in the folder of test_text_formats.py: reads our files and writes its own.

Axes are left alone, so coordinates are the files' own.
"""
import json
import os

import bpy


def describe(thing):
    mesh = thing.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh()
    mesh.calc_normals_split()
    return {"points": [list(thing.matrix_world @ point.co) for point in mesh.vertices],
            "faces": [list(face.vertices) for face in mesh.polygons],
            "normals": [list(corner.normal) for corner in mesh.loops],
            "uvs": [list(corner.uv) for layer in mesh.uv_layers for corner in layer.data],
            "colors": [list(item.color) for layer in mesh.color_attributes for item in layer.data],
            "materials": [describe_material(mesh.materials[face.material_index])
                          for face in mesh.polygons if mesh.materials]}


def describe_material(material):
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    color = inputs["Base Color"]
    return {"name": material.name, "color": list(color.default_value),
            "roughness": inputs["Roughness"].default_value,
            "texture": [list(link.from_node.image.size) for link in color.links]}


def read_obj(name):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.wm.obj_import(filepath=os.path.abspath(name), forward_axis="Y", up_axis="Z")
    return {thing.name: describe(thing) for thing in bpy.data.objects}


def read_ply_and_cache():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    read = bpy.ops.wm.ply_import if bpy.app.version >= (3, 6) else bpy.ops.import_mesh.ply
    read(filepath=os.path.abspath("out.0000.ply"))
    thing = bpy.data.objects[0]
    still = describe(thing)
    cache = thing.modifiers.new("cache", "MESH_CACHE")
    cache.cache_format = "PC2"
    cache.filepath = os.path.abspath("out.pc2")
    bpy.context.scene.frame_set(1)
    return still, describe(thing)


def write_monkey():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.mesh.primitive_monkey_add()
    bpy.ops.wm.obj_export(filepath=os.path.abspath("monkey.obj"), forward_axis="Y", up_axis="Z")
    write = bpy.ops.wm.ply_export if bpy.app.version >= (3, 6) else bpy.ops.export_mesh.ply
    write(filepath=os.path.abspath("monkey.ply"))
    return describe(bpy.data.objects[0])


seen = {"obj": read_obj("out.0000.obj"), "monkey": write_monkey()}
seen["ply"], seen["pc2"] = read_ply_and_cache()
with open("seen.json", "w") as file:
    json.dump(seen, file)
