"""Where an effect keeps its bake: beside the .blend file, or until that is saved in Blender's
temporary folder."""
import json
import shutil
from pathlib import Path
from typing import Any, Optional

import bpy

from . import effects
from .exchange import playback

UNFINISHED = "unfinished.json"
VERSION = 1  # of that file


def _temporary(effect: Any) -> Path:
    return Path(bpy.app.tempdir, f"{effect.ensue.kind}-{effect.ensue.key}")


def _wanted(effect: Any) -> Path:
    root = effect.ensue.cache_folder or "//"
    if not bpy.data.filepath and not Path(root.removeprefix("//")).is_absolute():
        return _temporary(effect)
    return Path(bpy.data.filepath).parent.joinpath(bpy.path.abspath(root),
                                                   _temporary(effect).name).resolve()


def existing(effect: Any) -> Optional[Path]:
    """A file that was saved elsewhere still finds the bake that it left behind."""
    paths = [_wanted(effect), *([Path(effect.ensue.baked_in)] if effect.ensue.baked_in else [])]
    return next((path for path in paths if path.is_dir()), None)


def prepare(effect: Any) -> Path:
    folder = _wanted(effect)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def note_unfinished(folder: Path, task: Optional[dict[str, Any]]) -> None:
    """Records what Resume needs; None says that nothing is left to do."""
    if task is None:
        (folder / UNFINISHED).unlink(missing_ok=True)
    else:
        (folder / UNFINISHED).write_text(json.dumps({"version": VERSION, **task}), "utf-8")


def unfinished(effect: Any) -> Optional[dict[str, Any]]:
    try:
        task: dict[str, Any] = json.loads((_wanted(effect) / UNFINISHED).read_text("utf-8"))
        return task if task["version"] <= VERSION else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _repoint(effect: Any, folder: Path) -> None:
    def moved(path: str) -> str:
        there = folder / bpy.path.basename(path)
        return str(there) if there.is_file() else path

    for thing in effects.objects_in(effect, "baked"):
        if "ensue_cache" in thing:
            thing["ensue_cache"] = moved(thing["ensue_cache"])
        for modifier in thing.modifiers:
            if modifier.type == "MESH_CACHE":
                path = moved(modifier.filepath)
                if path != bpy.path.abspath(modifier.filepath):
                    modifier.filepath = path
    if effect.ensue.baked_in != str(folder):
        effect.ensue.baked_in = str(folder)


def follow_file(effect: Any) -> None:
    """After a save, a load or an undo: brings a temporary bake along, and finds a moved one."""
    temporary, wanted = _temporary(effect), _wanted(effect)
    if temporary != wanted and temporary.is_dir():
        playback.forget()
        shutil.copytree(temporary, wanted, dirs_exist_ok=True)
        shutil.rmtree(temporary)
    folder = existing(effect)
    if folder and not effect.library:
        _repoint(effect, folder)


def delete(effect: Any) -> None:
    """Only this file's own folder: one that it left behind may serve the file that it came from."""
    playback.forget()
    if _wanted(effect).is_dir():
        shutil.rmtree(_wanted(effect))
