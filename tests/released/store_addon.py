"""Stores the four effects with no setting at its default, and a list of their values. As with
store.py, it is run once for a release; tests/peers/addon/stored_cases.py opens them.

Usage: BLENDER_USER_RESOURCES=$(mktemp -d) blender --background --factory-startup \\
           --python tests/released/store_addon.py -- build/ensue-blender.zip FOLDER
"""
import json
import sys
from pathlib import Path

import bpy

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support.addon_settings import own_properties, stored_values  # noqa: E402


def other_value(group, field):
    old = getattr(group, field.identifier)
    if field.type == "POINTER":
        return {"Object": bpy.data.objects["Prop"], "Image": bpy.data.images["Map"]}.get(
            field.fixed_type.identifier, old)
    if field.type == "ENUM":
        return [each.identifier for each in field.enum_items if each.identifier != old][-1]
    if field.type == "STRING":
        return f"{field.identifier} é"
    if field.type == "BOOLEAN":
        return not old
    step = 1 if field.type == "INT" else 0.125
    moved = [each + (step if each + step <= field.hard_max else -step)
             for each in (old if field.is_array else [old])]
    return moved if field.is_array else moved[0]


def change_all(group):
    # A preset goes first, since it sets others.
    for field in sorted(own_properties(group), key=lambda each: each.identifier != "preset"):
        if field.type == "COLLECTION":
            change_all(getattr(group, field.identifier).add())
        else:
            setattr(group, field.identifier, other_value(group, field))


archive, folder = sys.argv[-2], Path(sys.argv[-1]).resolve()
bpy.ops.preferences.addon_install(filepath=archive)
bpy.ops.preferences.addon_enable(module="ensue")
bpy.ops.wm.read_homefile(use_empty=True)
scene = bpy.context.scene
bpy.data.images.new("Map", 2, 2)
for name in ("Prop", "Subject"):
    bpy.ops.mesh.primitive_cube_add()
    bpy.context.object.name = name
for kind in ("chop", "contact", "plates", "liquid"):
    bpy.ops.object.select_all(action="DESELECT")
    bpy.context.view_layer.objects.active = bpy.data.objects["Subject"]
    bpy.context.object.select_set(True)
    bpy.ops.ensue.add(effect=kind)
    state = scene.ensue.effects[-1].object.ensue
    state.view = "ORIGINAL"
    change_all(getattr(state, kind))
    state.use_range, state.frame_start, state.frame_end, state.cache_folder = True, 3, 9, "//bakes"
    for row in getattr(state, kind).overrides if kind == "contact" else ():
        row.parameter = "softness"
contact = scene.ensue.effects[1].object.ensue.contact
for frame, contact.bulge in ((9, 2.5), (1, 0.5)):
    contact.keyframe_insert("bulge", frame=frame)
(folder / "settings.json").write_text(json.dumps(stored_values(scene), indent=0) + "\n")
# Unlike saving, this leaves out the windows and brushes, which are most of a small file.
bpy.data.libraries.write(str(folder / "settings.blend"), {scene}, compress=True)
