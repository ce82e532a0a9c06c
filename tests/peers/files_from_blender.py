"""Usage: blender --background --python files_from_blender.py -- FOLDER

Saves the files that test_blender_files.py has the command line read.
"""
import sys
from pathlib import Path

import bpy

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support.blender_scenes import add, add_arm, key  # noqa: E402

folder = Path(sys.argv[-1])
bpy.ops.wm.read_homefile(use_empty=True)
bpy.context.scene.frame_end, bpy.context.scene.render.fps = 4, 25

# The timeline bends the arm, and an action that nothing plays lifts it.
arm, rig = add_arm()
bend = rig.animation_data.action
bend.name, rig.animation_data.action = "Bend", None
key(rig.pose.bones["Upper"], "location", {10: (0, 0, 0), 12: (0, 3, 0)})
rig.animation_data.action.name, rig.animation_data.action.use_fake_user = "Lift", True
rig.animation_data.action, rig.pose.bones["Upper"].location = bend, (0, 0, 0)
arm.hide_viewport = True
add("cube", "Proxy").hide_render = True

# Each of these leaves a file if it runs.
touch = f"open({str(folder / 'ran')!r}, 'w').write('')"
script = bpy.data.texts.new("startup.py")
script.from_string(touch)
script.use_module = True
rig.driver_add("location", 0).driver.expression = touch
bpy.ops.object.mode_set(mode="EDIT")
bpy.ops.wm.save_as_mainfile(filepath=str(folder / "arm.blend"))
(folder / "ran").unlink(missing_ok=True)
(folder / "has_alembic").write_text("yes" if bpy.app.build_options.alembic else "")

# A cloth that is baked to disk, and a modifier that names a folder.
bpy.ops.wm.read_homefile(use_empty=True)
bpy.context.scene.frame_end = 3
bpy.ops.wm.save_as_mainfile(filepath=str(folder / "cloth.blend"))
sheet = add("plane", "Sheet")
cache = sheet.modifiers.new("Cloth", "CLOTH").point_cache
cache.frame_end, cache.use_disk_cache = 3, True
bpy.ops.ptcache.bake_all()
domain = add("cube", "Domain").modifiers.new("Fluid", "FLUID")
domain.fluid_type, domain.show_render = "DOMAIN", False
domain.domain_settings.cache_directory = "//fluid"
(folder / "fluid").mkdir(exist_ok=True)
bpy.ops.wm.save_mainfile()
