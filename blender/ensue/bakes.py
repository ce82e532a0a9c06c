"""A bake: export the scene, run the program on it, and load the result."""
from pathlib import Path
from typing import Any, Callable

import bpy

from . import child, effects, folders, messages
from .contact import baking
from .exchange import playback
from .exchange.cache import Entry
from .exchange.results import load_results
from .exports import export
from .jobs import Steps, labelled
from .messages import Problem

# A file's stem names all that is in it, so an input's must be no object's name.
INPUT, RESULT = "ensue-input.ensue", "result.ensue"
CUTS_INPUT, CUTS = "ensue-cuts-input.ensue", "cuts.ensue"
GUIDE_GROUP = "cuts"


def _is_guide(entry: Entry) -> bool:
    return bool(entry.get("groups") == [GUIDE_GROUP])


def _load(key: str, path: Path, role: str, only: Callable[[Entry], bool]) -> Steps:
    """Replaces what one of the effect's collections holds. Nothing is left of a part."""
    effect = effects.find(key)
    effects.delete(effects.objects_in(effect, role))
    playback.forget()
    try:
        yield from labelled("Loading", load_results(
            bpy.context, str(path), effects.collection(effect, role),
            effect.ensue.kind == "plates", only))
    except BaseException:
        effects.delete(effects.objects_in(effect, role))
        effect.ensue.view = "ORIGINAL"
        raise


def _load_guides(key: str, path: Path) -> Steps:
    yield from _load(key, path, "guides", _is_guide)
    for thing in effects.objects_in(effects.find(key), "guides"):
        thing.hide_render, thing.color = True, thing.active_material.diffuse_color
        thing.show_in_front = thing.name.endswith("_edge")


def _in_own_scene(key: str) -> Any:
    effect = effects.find(key)
    if effects.scene_of(effect) != bpy.context.scene:
        raise Problem(f"go back to the scene of {effect.name}, and resume")
    return effect


def _compute_and_load(key: str, folder: Path, words: list[str]) -> Steps:
    yield from child.run(words, folder, messages.of_job(key).warn)
    effect = _in_own_scene(key)
    if effect.ensue.kind == "chop":
        yield from _load_guides(key, folder / RESULT)
    yield from _load(key, folder / RESULT, "baked", lambda entry: not _is_guide(entry))
    effect.ensue.view = "BAKED"
    folders.note_unfinished(folder, None)
    (folder / INPUT).unlink()
    folders.follow_file(effect)  # it may have been saved meanwhile


def bake(key: str) -> Steps:
    effect = _in_own_scene(key)
    kind, folder = effect.ensue.kind, folders.prepare(effect)
    folders.note_unfinished(folder, None)
    if kind == "contact":
        yield from baking.bake(effect, folder)
        return
    words = yield from export(effect, folder / INPUT, effects.frames_of(effect))
    words += {"chop": ["--show-cuts"], "liquid": ["--cache=simulation"]}.get(kind, [])
    words += ["-o", RESULT]
    folders.note_unfinished(folder, {"words": words})
    yield from _compute_and_load(key, folder, words)


def resume(key: str) -> Steps:
    """Goes on with the scene and the settings as they were when the bake began."""
    effect = _in_own_scene(key)
    task, folder = folders.unfinished(effect), folders.prepare(effect)
    if not task:
        raise Problem("there is no unfinished bake; bake afresh")
    yield from (baking.resume(effect, folder, task) if effect.ensue.kind == "contact"
                else _compute_and_load(key, folder, task["words"]))


def find_cuts(key: str) -> Steps:
    effect = _in_own_scene(key)
    folder = folders.prepare(effect)
    words = yield from export(effect, folder / CUTS_INPUT, effects.frames_of(effect))
    words += ["--show-cuts", "--until=cut", "--no-recut", "--detail=0", "-o", CUTS]
    yield from child.run(words, folder, messages.of_job(key).warn)
    effect = _in_own_scene(key)
    yield from _load_guides(key, folder / CUTS)
    effects.settings_of(effect).show_cuts = True
    for name in CUTS, CUTS_INPUT:
        (folder / name).unlink()


def free(effect: Any) -> None:
    effects.delete(effects.objects_in(effect, "baked"))
    folders.delete(effect)
    if effect.ensue.view == "BAKED":
        effect.ensue.view = "LIVE" if effect.ensue.kind == "contact" else "ORIGINAL"
