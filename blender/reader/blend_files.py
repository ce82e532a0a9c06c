"""Opens a .blend file, without its scripts, to play its timeline or one of its actions."""
from typing import Any

import bpy
from clips import Clip, Opened, choose
from exchange import playback
from exchange.cache import ExchangeError
from exchange.keyframes import HAS_SLOTS, curves_of
from mathutils import Matrix


def _check_version(saved_by: tuple[int, ...], warnings: list[str]) -> None:
    """Only the last release of a series can read the meshes of the next: 3.6 those of 4."""
    running = bpy.app.version
    later = f"it is from Blender {saved_by[0]}.{saved_by[1]}, and {bpy.app.version_string}"
    if saved_by[0] > running[0] + (running >= (3, 6, 0)):
        raise ExchangeError(f"{later} cannot read it; put the later one first on PATH")
    if saved_by[:2] > running[:2]:
        warnings.append(f"{later} may not show all of it; put the later one first on PATH")


def _version_in_header(path: str) -> tuple[int, ...]:
    """Zeros if the file is compressed."""
    with open(path, "rb") as file:
        header = file.read(17)
    digits = header[13:] if header[7:9].isdigit() else header[9:12]  # longer since 5.0
    return divmod(int(digits), 100) if header[:7] == b"BLENDER" and digits.isdigit() else (0, 0)


def _show_as_rendered(layer: Any) -> None:
    """Blender evaluates for the viewport, where the artist may have switched things off."""
    waiting = [layer.layer_collection]
    for each in waiting:
        each.hide_viewport = False
        waiting += each.children
    for each in (*bpy.data.collections, *bpy.data.objects):
        each.hide_viewport = False
    for thing in layer.objects:
        thing.hide_set(False)
        for modifier in thing.modifiers:
            modifier.show_viewport = modifier.show_render


def _owners(action: Any, scene: Any) -> list[Any]:
    """Those that play or keep it; failing that, the armatures that have all its bones."""
    shapes = [getattr(thing.data, "shape_keys", None) for thing in scene.objects]
    animated = [each for each in (*scene.objects, *shapes) if each and each.animation_data]
    users = [each for each in animated if action == each.animation_data.action
             or any(strip.action == action for track in each.animation_data.nla_tracks
                    for strip in track.strips)]
    bones = {curve.data_path.split('"')[1] for curve in curves_of(action)
             if curve.data_path.startswith('pose.bones["')}
    return users or [thing for thing in scene.objects if thing.type == "ARMATURE"
                     and bones and bones <= set(thing.pose.bones.keys())]


def _play(action: Any, owner: Any) -> None:
    animation = owner.animation_data_create()
    animation.use_tweak_mode = animation.use_nla = False
    if animation.action == action:
        return
    animation.action = action
    if HAS_SLOTS and not animation.action_slot:
        animation.action_slot = next(iter(animation.action_suitable_slots), None)
    # Bones that it does not key would keep the last action's pose.
    for bone in owner.pose.bones if getattr(owner, "pose", None) else ():
        bone.matrix_basis = Matrix()


def open_blend(path: str, wanted: str) -> Opened:
    _check_version(_version_in_header(path), [])  # first, since such a file can crash Blender
    bpy.ops.wm.open_mainfile(filepath=path, load_ui=False, use_scripts=False)
    scene = bpy.context.scene
    opened = Opened([Clip(scene.name, scene.frame_start, scene.frame_end)])
    _check_version(tuple(bpy.data.version), opened.warnings)
    opened.warnings += [f"the library {each.filepath} is missing, and its objects are left out"
                        for each in bpy.data.libraries
                        if any(user.is_missing for user in each.users_id)]
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    _show_as_rendered(bpy.context.view_layer)
    bpy.app.handlers.frame_change_pre.append(lambda shown, *_: playback.show_frame(shown))

    actions = [each for each in bpy.data.actions if _owners(each, scene)]
    opened.clips += [Clip(each.name, round(each.frame_range[0]), round(each.frame_range[1]))
                     for each in actions]
    opened.playing = choose(opened.clips, wanted)
    opened.is_timeline = opened.playing == 0
    if not opened.is_timeline:
        action = actions[opened.playing - 1]
        for owner in _owners(action, scene):
            _play(action, owner)
    return opened
