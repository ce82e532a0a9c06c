"""Small animated scenes, for scripts that run inside Blender."""
import math

import bpy
from mathutils import Matrix


def add(shape, name, **options):
    getattr(bpy.ops.mesh, f"primitive_{shape}_add")(**options)
    bpy.context.object.name = name
    return bpy.context.object


def key(owner, path, values):
    """Straight lines between values, which are by frame."""
    for frame, value in values.items():
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)
    action = owner.id_data.animation_data.action
    holder = action if bpy.app.version < (4, 4, 0) else action.layers[0].strips[0].channelbags[0]
    for curve in holder.fcurves:
        for point in curve.keyframe_points:
            point.interpolation = "LINEAR"


def new_material(thing, name):
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    thing.data.materials.append(material)
    return material, material.node_tree.nodes["Principled BSDF"], material.node_tree


def add_arm():
    """A post 2 high, whose top bends over about X by a right angle from frame 1 to 4."""
    bpy.ops.object.armature_add(enter_editmode=True)
    rig = bpy.context.object
    rig.name, upper = "Rig", rig.data.edit_bones[0]
    upper.name, lower = "Upper", rig.data.edit_bones.new("Lower")
    lower.head, lower.tail, lower.parent = (0, 0, 1), (0, 0, 2), upper
    bpy.ops.object.mode_set(mode="OBJECT")
    arm = add("cylinder", "Arm", vertices=6, radius=0.2)
    arm.data.transform(Matrix.Translation((0, 0, 1)))
    for name in ("Upper", "Lower"):
        points = [each.index for each in arm.data.vertices if (each.co.z > 1) == (name == "Lower")]
        arm.vertex_groups.new(name=name).add(points, 0.5, "REPLACE")
    arm.modifiers.new("", "ARMATURE").object = rig
    rig.pose.bones["Lower"].rotation_mode = "XYZ"
    key(rig.pose.bones["Lower"], "rotation_euler", {1: (0, 0, 0), 4: (math.pi / 2, 0, 0)})
    return arm, rig


def add_kitchen():
    """A carrot along X on a board, and a knife that takes a slice off it by frame 6 of 12."""
    food = add("cylinder", "Carrot", vertices=12, radius=0.02, depth=0.12, location=(0, 0, 0.02),
               rotation=(0, math.pi / 2, 0))
    new_material(food, "Peel")
    knife = add("cube", "Knife")
    for vertex in knife.data.vertices:
        x, y, z = vertex.co
        vertex.co = (x * (0.001 if z > 0 else 0.00005), 0.08 * y, 0.025 * (z + 1))
    key(knife, "location", {1: (0.05, 0, 0.06), 6: (0.05, 0, 0), 10: (0.05, 0, 0.06)})
    bpy.context.scene.frame_end = 12
    return food, knife, add("plane", "Board", size=0.5)
