"""Follows one effect's steps in docs/blender.md, in Blender's window, and takes the pictures.

The work is a generator that a timer resumes, so that Blender draws and bakes in between.
"""
import importlib
import os
import sys
import traceback
from typing import Any, Iterator, Optional

import bpy
import numpy as np

ARCHIVE, EFFECT = sys.argv[sys.argv.index("--") + 1:]
SIDEBAR_WIDTH = 290
ENSUE_TAB = 165  # pixels below the sidebar's top
Steps = Iterator[None]

window = bpy.context.window_manager.windows[0]
area = next(each for each in window.screen.areas if each.type == "VIEW_3D")
sidebar = next(each for each in area.regions if each.type == "UI")
view = area.spaces[0]
ops = bpy.ops.ensue


def settle() -> Steps:
    for _ in range(4):
        yield


def mouse(x: int, y: int, value: str = "", button: str = "LEFTMOUSE") -> Steps:
    window.event_simulate("MOUSEMOVE", "NOTHING", x=x, y=y)
    yield
    for each in value.split():
        window.event_simulate(button, each, x=x, y=y)
        yield


def click_sidebar(from_right: int, from_top: int) -> Steps:
    yield from mouse(sidebar.x + sidebar.width - from_right, sidebar.y + sidebar.height - from_top,
                     "PRESS RELEASE")


def screenshot(name: str) -> Steps:
    yield from mouse(window.width // 2, 5)
    yield from settle()
    bpy.ops.screen.screenshot(filepath=os.path.abspath(f"{name}.png"))


def open_scene(last_frame: int) -> Steps:
    bpy.ops.preferences.addon_install(filepath=ARCHIVE)
    bpy.ops.preferences.addon_enable(module="ensue")
    bpy.data.batch_remove(list(bpy.data.objects))
    if bpy.app.version < (3, 5, 0):  # its importer still uses this alias, which breaks NumPy 2
        setattr(np, "bool", bool)
    bpy.ops.import_scene.gltf(filepath=f"out/{EFFECT}-input.glb")
    scene = bpy.context.scene
    scene.camera, scene.frame_end = bpy.data.objects["Camera"], last_frame
    scene.render.resolution_x, scene.render.resolution_y = 640, 480
    view.show_region_toolbar = view.show_region_tool_header = view.overlay.show_floor = False
    view.overlay.show_bones = view.overlay.show_cursor = view.overlay.show_extras = False
    view.show_region_ui = True
    view.region_3d.view_perspective, view.region_3d.view_camera_zoom = "CAMERA", 29
    while sidebar.width < 100:
        yield
    yield from settle()
    yield from click_sidebar(12, ENSUE_TAB)
    right, middle = sidebar.x + sidebar.width, sidebar.y + sidebar.height // 2
    yield from mouse(sidebar.x, middle, "PRESS")
    yield from mouse(right - SIDEBAR_WIDTH, middle, "RELEASE")


def add(subject: str, *others: str) -> Any:
    for thing in bpy.data.objects:
        thing.select_set(thing.name in (subject, *others))
    bpy.context.view_layer.objects.active = bpy.data.objects[subject]
    ops.add(effect=EFFECT)
    bpy.ops.object.select_all(action="DESELECT")
    return getattr(effect().ensue, EFFECT)


def effect() -> Any:
    return bpy.context.scene.ensue.effects[0].object


def job() -> Any:
    return importlib.import_module("ensue.jobs").of(effect().ensue.key)


def finish() -> Steps:
    while job():
        yield
    error = importlib.import_module("ensue.messages").of_job(effect().ensue.key).error
    if error:
        raise RuntimeError(error)


def bake_with_a_break() -> Steps:
    ops.bake("INVOKE_DEFAULT")
    while job() and not (job().step.waits and job().step.share > 0.3):
        yield
    ops.cancel()
    ops.resume("INVOKE_DEFAULT")
    yield from finish()


def light(floor: Optional[float]) -> None:
    scene = bpy.context.scene
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.2, 0.22, 0.27, 1)
    heading = scene.camera.matrix_world.to_euler().z
    bpy.ops.object.light_add(type="SUN", rotation=(0.85, 0, heading - 0.9))
    bpy.context.object.data.energy, bpy.context.object.data.angle = 2.6, 0.25
    if floor is not None:
        bpy.ops.mesh.primitive_plane_add(size=500, location=(0, 0, floor))
        grey = bpy.data.materials.new("Floor")
        grey.diffuse_color, grey.roughness = (0.3, 0.3, 0.3, 1), 1
        bpy.context.object.data.materials.append(grey)


def render(frame: int, floor: Optional[float] = 0) -> Steps:
    """As F12 does it: on another thread."""
    light(floor)
    scene = bpy.context.scene
    scene.frame_set(frame)
    scene.render.engine, scene.render.filepath = "CYCLES", os.path.abspath(f"{EFFECT}-render.png")
    scene.cycles.use_denoising, scene.cycles.samples, scene.cycles.max_bounces = False, 40, 6
    scene.cycles.adaptive_threshold, scene.view_settings.look = 0.03, "Medium High Contrast"
    bpy.ops.render.render("INVOKE_DEFAULT", write_still=True)
    yield from settle()
    while bpy.app.is_job_running("RENDER"):
        yield


def contact() -> Steps:
    yield from open_scene(120)
    view.shading.color_type = "VERTEX"
    settings = add("Hamster", "Hand")
    settings.use_ground, settings.bulge, settings.use_profile = True, 2, True
    bpy.context.scene.frame_set(36)
    yield from settle()
    yield from click_sidebar(200, 425)  # opens Bulge
    for _ in range(5):  # down to the curve
        yield from mouse(sidebar.x + 20, sidebar.y + 200, "PRESS", "WHEELDOWNMOUSE")
    yield from screenshot("contact")
    for _ in range(8):
        yield from mouse(sidebar.x + 20, sidebar.y + 200, "PRESS", "WHEELUPMOUSE")
    yield from click_sidebar(200, 425)
    yield from click_sidebar(200, 373)  # opens Body Parts
    ops.fit_parts()
    bpy.context.scene.frame_set(66)
    yield from screenshot("contact-parts")
    yield from render(36)
    yield from bake_with_a_break()


def chop() -> Steps:
    yield from open_scene(96)
    view.shading.color_type = "TEXTURE"
    settings = add("Carrot", "Knife")
    ops.pick(role="collider", name="Board")
    ops.find_cuts("INVOKE_DEFAULT")
    yield from finish()
    bpy.context.scene.frame_set(20)
    yield from screenshot("chop")
    ops.bake("INVOKE_DEFAULT")
    yield from finish()
    settings.show_cuts = False
    yield from render(70, floor=None)


def plates() -> Steps:
    yield from open_scene(56)
    settings = add("Horse")
    settings.preset = "bronze"
    for frame, alive in (4, 0), (36, 1):
        settings.alive = alive
        settings.keyframe_insert("alive", frame=frame)
    while job() or not effect().ensue.live.objects[0].data.polygons:
        yield
    for frame in range(1, 57):
        bpy.context.scene.frame_set(frame)
    yield from screenshot("plates")
    ops.bake("INVOKE_DEFAULT")
    yield from finish()
    yield from render(56, floor=-0.41)


def liquid() -> Steps:
    yield from open_scene(24)
    settings = add("Monster")
    settings.use_ground, settings.use_voxel, settings.voxel = True, True, 0.026
    settings.morph_source, settings.morph_name = "GROUP", "head"
    yield from bake_with_a_break()
    bpy.context.scene.frame_set(24)
    yield from screenshot("liquid")
    yield from render(24)


steps: Steps = globals()[EFFECT]()


def resume() -> Optional[float]:
    try:
        with bpy.context.temp_override(window=window, area=area):
            next(steps)
        return 0.2
    except StopIteration:
        bpy.ops.wm.quit_blender()
        return None
    except Exception:
        traceback.print_exc()
        os._exit(1)  # Blender's own way out has no status


preferences = bpy.context.preferences
preferences.view.show_splash = preferences.view.use_save_prompt = False
preferences.view.render_display_type = "NONE"
preferences.system.use_region_overlap, preferences.system.viewport_aa = False, "FXAA"
bpy.app.timers.register(resume)
