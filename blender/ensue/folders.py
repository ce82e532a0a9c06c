"""Where an effect keeps its files: in CACHE_FOLDER/BLEND_NAME/KIND-KEY, or until the .blend file is
saved, in Blender's temporary folder. So a new version of a shot never bakes over the last one's."""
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


def own(effect: Any) -> Path:
    root, blend = effect.ensue.cache_folder or "//", Path(bpy.data.filepath or "untitled")
    if not bpy.data.filepath and not Path(root.removeprefix("//")).is_absolute():
        return _temporary(effect)
    return blend.parent.joinpath(bpy.path.abspath(root), blend.stem,
                                 _temporary(effect).name).resolve()


def prepare(effect: Any) -> Path:
    own(effect).mkdir(parents=True, exist_ok=True)
    return own(effect)


def note_unfinished(folder: Path, task: Optional[dict[str, Any]]) -> None:
    """Records what Resume needs; None says that nothing is left to do."""
    if task is None:
        (folder / UNFINISHED).unlink(missing_ok=True)
    else:
        (folder / UNFINISHED).write_text(json.dumps({"version": VERSION, **task}), "utf-8")


def unfinished(effect: Any) -> Optional[dict[str, Any]]:
    try:
        task: dict[str, Any] = json.loads((own(effect) / UNFINISHED).read_text("utf-8"))
        return task if task["version"] <= VERSION else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _found(effect: Any, stored: str) -> str:
    """The file in a moved or copied project; else where it was; else after a first save."""
    path = Path(bpy.path.abspath(stored))
    places = (own(effect).parents[1].joinpath(*path.parts[-3:]), path, own(effect) / path.name)
    place = next((each for each in places if each.is_file()), path)
    return stored if place.resolve() == path.resolve() else str(place)


def follow_file(effect: Any) -> None:
    """After a save, a load or an undo: brings a temporary bake along, and finds a moved one."""
    temporary = _temporary(effect)
    if temporary != own(effect) and temporary.is_dir():
        playback.forget()
        for each in temporary.iterdir():
            shutil.move(each, prepare(effect) / each.name)
        temporary.rmdir()
    for thing in effects.objects_in(effect, "baked"):
        if playback.CACHE in thing:
            thing[playback.CACHE] = _found(effect, thing[playback.CACHE])
        for modifier in thing.modifiers:
            if modifier.type == "MESH_CACHE":
                modifier.filepath = _found(effect, modifier.filepath)


def delete(effect: Any) -> None:
    playback.forget()
    if own(effect).is_dir():
        shutil.rmtree(own(effect))
