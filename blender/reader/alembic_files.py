"""Imports an Alembic file, which counts in seconds, at the shot's frame rate."""
from pathlib import Path

import bpy
from clips import Clip, Opened
from exchange.cache import ExchangeError


def open_alembic(path: str, fps: float) -> Opened:
    if not bpy.app.build_options.alembic:
        raise ExchangeError(f"Blender {bpy.app.version_string}, at {bpy.app.binary_path}, was "
                            "built without Alembic; put one from blender.org first on PATH")
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps = max(round(fps), 1)
    scene.render.fps_base = scene.render.fps / fps
    scene.frame_start = scene.frame_end = 0  # as they stay if nothing in the file moves
    # A file that it cannot open raises no error.
    if "FINISHED" not in bpy.ops.wm.alembic_import(filepath=path, set_frame_range=True,
                                                   validate_meshes=True, as_background_job=False):
        raise ExchangeError(f"Blender {bpy.app.version_string} cannot open it as Alembic; export "
                            "it again, in the Ogawa format")
    return Opened([Clip(Path(path).stem, scene.frame_start, scene.frame_end)], is_timeline=True)
