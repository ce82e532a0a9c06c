"""Turns a .blend, .fbx or .abc file into a scene cache, for src/formats/companions/blender.c.

Usage: blender --background --disable-autoexec --python read_file.py -- FILE FOLDER CLIP FPS

Writes FOLDER/scene.ensue, and FOLDER/notes.json with the file's `clips`, the other `files` that
were read, `warnings`, and an `error` if there is no cache.
"""
import json
import sys
from pathlib import Path
from typing import Any

import bpy

sys.dont_write_bytecode = True  # the folder may be an installed one
sys.path.insert(0, str(Path(__file__).parent))

from alembic_files import open_alembic  # noqa: E402
from blend_files import open_blend  # noqa: E402
from clips import Clip, Opened  # noqa: E402
from exchange.cache import ExchangeError  # noqa: E402
from exchange.export import export_scene  # noqa: E402
from fbx_files import open_fbx  # noqa: E402
from side_files import side_files  # noqa: E402

OLDEST_BLENDER = (3, 4, 0)


def open_file(path: str, wanted: str, fps: float) -> Opened:
    if bpy.app.version < OLDEST_BLENDER:
        raise ExchangeError(f"Blender {bpy.app.version_string} is too old to read it for Ensue; "
                            "put 3.4 or later first on PATH")
    extension = Path(path).suffix.lower()
    try:
        return (open_blend(path, wanted) if extension == ".blend" else
                open_fbx(path, wanted) if extension == ".fbx" else open_alembic(path, fps))
    except RuntimeError as error:  # an operator's: the cause is its last line but a location
        lines = [line for line in str(error).splitlines() if line and "Location:" not in line]
        raise ExchangeError(f"Blender {bpy.app.version_string} cannot read it: "
                            f"{lines[-1].removeprefix('Error: ').rstrip('.')}; save or export it "
                            "again") from error


def convert(path: str, cache: Path, wanted: str, fps: float, notes: dict[str, Any]) -> None:
    opened = open_file(path, wanted, fps)
    notes["warnings"] += opened.warnings
    clip = opened.clips[opened.playing] if opened.clips else Clip("", 0, 0)
    frames = None if opened.is_timeline else (clip.first, clip.last)
    for _ in export_scene(bpy.context, str(cache), frames=frames, clip=clip.name,
                          warn=notes["warnings"].append):
        pass
    if bpy.app.autoexec_fail:
        notes["warnings"].append(
            f"its Python was not run ({bpy.app.autoexec_fail_message}), so what that drives does "
            "not move; bake it to keys, or use the add-on")
    render = bpy.context.scene.render
    notes["clips"] = [{"name": each.name, "start": each.first * render.fps_base / render.fps,
                       "end": each.last * render.fps_base / render.fps} for each in opened.clips]
    notes["files"] = side_files()


def main() -> None:
    path, folder, wanted, fps = sys.argv[-4:]
    notes: dict[str, Any] = {"warnings": []}
    try:
        convert(str(Path(path).absolute()), Path(folder, "scene.ensue"), wanted, float(fps), notes)
    except ExchangeError as error:
        notes["error"] = str(error)
    text = json.dumps(notes, ensure_ascii=False)
    Path(folder, "notes.json").write_text(text, "utf-8", "replace")


main()
