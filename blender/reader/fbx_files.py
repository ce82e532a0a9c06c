"""Imports an FBX file with one of its takes."""
from typing import Any

import bpy
from clips import Clip, Opened, choose
from exchange.cache import ExchangeError

TICKS = 46186158000  # a second, unless the importer says otherwise


def _describe_take(stack: Any, frames_a_tick: float) -> Clip:
    properties = {each.props[0]: each.props[-1] for group in stack.elems
                  if group.id == b"Properties70" for each in group.elems}
    name = stack.props[-2].split(b"\0")[0].decode("utf-8", "replace")
    first, last = (round(properties.get(key, 0) * frames_a_tick)
                   for key in (b"LocalStart", b"LocalStop"))
    return Clip(name, first, max(first, last))


def _keyed_range() -> tuple[int, int]:
    ranges = [action.frame_range for action in bpy.data.actions] or [(0, 0)]
    return round(min(each[0] for each in ranges)), round(max(each[1] for each in ranges))


def open_fbx(path: str, wanted: str) -> Opened:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    try:
        from io_scene_fbx import import_fbx
    except ImportError as error:
        raise ExchangeError(f"Blender {bpy.app.version_string}, at {bpy.app.binary_path}, has no "
                            "FBX importer; put one from blender.org first on PATH") from error
    opened = Opened([])
    read_takes = import_fbx.blen_read_animations

    # The importer keeps neither the takes' ranges nor their whole names, and mixes several takes
    # when they animate different objects. So it is shown only the one that is to play.
    def read_one_take(stack_template: Any, layer_template: Any, stacks: Any, scene: Any,
                      offset: float, scale: float, *ticks: int) -> None:
        frames_a_tick = scene.render.fps / (ticks[0] if ticks else TICKS)
        takes = [(key, (stack, layers)) for key, (stack, layers) in stacks.items()
                 if any(curves for _, curves in layers.values())]
        opened.clips = [_describe_take(stack[0], frames_a_tick) for _, (stack, _) in takes]
        opened.playing = choose(opened.clips, wanted)
        if wanted != "all":
            takes = takes[opened.playing:][:1]
        if any(sum(bool(curves) for _, curves in layers.values()) > 1 for _, (_, layers) in takes):
            opened.warnings.append("Blender does not blend a take's layers; merge them and export "
                                   "it again")
        read_takes(stack_template, layer_template, dict(takes), scene, offset, scale, *ticks)

    import_fbx.blen_read_animations = read_one_take
    bpy.ops.import_scene.fbx(filepath=path, anim_offset=0, use_image_search=False)
    for clip in opened.clips[opened.playing:][:1]:
        if wanted == "all" or clip.first == clip.last:
            clip.first, clip.last = _keyed_range()
    return opened
