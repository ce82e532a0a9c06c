"""A bake: export the scene, compute it in a child process, and load the result."""
import shutil
from pathlib import Path
from typing import Any, Callable

import bpy

from . import child, effects, folders, messages
from .contact import baking, recording
from .exchange import playback
from .exchange.cache import Entry
from .exchange.results import load_results
from .exports import export
from .jobs import Steps, labelled
from .problems import Problem

# A file's stem names all that is in it, so an input's must be no object's name.
INPUT, RESULT = "ensue-input.ensue", "result.ensue"
CUTS_INPUT, CUTS = "ensue-cuts-input.ensue", "cuts.ensue"
SIMULATION = "simulation"  # the folder that the program resumes from
GUIDE_GROUP = "cuts"


def _is_guide(entry: Entry) -> bool:
    return bool(entry.get("groups") == [GUIDE_GROUP])


def _replace(effect: Any, role: str, loading: Steps) -> Steps:
    """Replaces what one of the effect's collections holds. Nothing is left of a part."""
    effects.delete(effects.objects_in(effect, role))
    playback.forget()
    try:
        yield from loading
    except BaseException:
        effects.delete(effects.objects_in(effect, role))
        _stop_showing_bake(effect)
        raise


def _load(effect: Any, path: Path, role: str, only: Callable[[Entry], bool]) -> Steps:
    yield from _replace(effect, role, labelled("Loading", load_results(
        bpy.context, str(path), effects.collection(effect, role), effect.ensue.kind == "plates",
        only)))


def _load_guides(effect: Any, path: Path) -> Steps:
    yield from _load(effect, path, "guides", _is_guide)
    for thing in effects.objects_in(effect, "guides"):
        thing.hide_render, thing.color = True, thing.active_material.diffuse_color
        thing.show_in_front = thing.name.endswith("_edge")


def _in_own_scene(key: str) -> Any:
    effect = effects.find(key)
    if effects.scene_of(effect) != bpy.context.scene:
        raise Problem(f"go back to the scene of {effect.name}, and resume")
    return effect


def _stop_showing_bake(effect: Any) -> None:
    if effect.ensue.view == "BAKED" and not effects.objects_in(effect, "baked"):
        effect.ensue.view = "LIVE" if effect.ensue.kind == "contact" else "ORIGINAL"


def _finish_contact(key: str, folder: Path, task: dict[str, Any]) -> Steps:
    yield from child.run_module("contact.worker", folder, messages.of_job(key).warn)
    effect = _in_own_scene(key)
    yield from _replace(effect, "baked", baking.load(effect, folder, task))
    (folder / recording.FILE).unlink()


def _finish_other(key: str, folder: Path, task: dict[str, Any]) -> Steps:
    yield from child.run_program(task["words"], folder, messages.of_job(key).warn)
    effect = _in_own_scene(key)
    if effect.ensue.kind == "chop":
        yield from _load_guides(effect, folder / RESULT)
    yield from _load(effect, folder / RESULT, "baked", lambda entry: not _is_guide(entry))
    (folder / INPUT).unlink()


def _finish(key: str, folder: Path, task: dict[str, Any]) -> Steps:
    is_contact = effects.find(key).ensue.kind == "contact"
    yield from (_finish_contact if is_contact else _finish_other)(key, folder, task)
    effect = effects.find(key)
    effect.ensue.view = "BAKED"
    folders.note_unfinished(folder, None)
    folders.follow_file(effect)  # it may have been saved meanwhile


def bake(key: str) -> Steps:
    effect = _in_own_scene(key)
    kind, folder = effect.ensue.kind, folders.prepare(effect)
    folders.note_unfinished(folder, None)
    if kind == "contact":
        task = yield from baking.record(effect, folder)
    else:
        words = yield from export(effect, folder / INPUT, effects.frames_of(effect))
        words += ["--show-cuts"] if kind == "chop" else []
        task = {"words": [*words, f"--cache={SIMULATION}", "-o", RESULT]}
        if kind != "liquid":  # whose simulation also serves a bake that only changes its surface
            shutil.rmtree(folder / SIMULATION, ignore_errors=True)
    folders.note_unfinished(folder, task)
    yield from _finish(key, folder, task)


def resume(key: str) -> Steps:
    """Goes on with the scene and the settings as they were when the bake began."""
    effect = _in_own_scene(key)
    task = folders.unfinished(effect)
    if not task:
        raise Problem("there is no unfinished bake; bake afresh")
    yield from _finish(key, folders.prepare(effect), task)


def find_cuts(key: str) -> Steps:
    effect = _in_own_scene(key)
    folder = folders.prepare(effect)
    words = yield from export(effect, folder / CUTS_INPUT, effects.frames_of(effect))
    words += ["--show-cuts", "--until=cut", "--no-recut", "--detail=0", "-o", CUTS]
    yield from child.run_program(words, folder, messages.of_job(key).warn)
    effect = _in_own_scene(key)
    yield from _load_guides(effect, folder / CUTS)
    effects.settings_of(effect).show_cuts = True
    for name in CUTS, CUTS_INPUT:
        (folder / name).unlink()


def free(effect: Any) -> None:
    effects.delete(effects.objects_in(effect, "baked"))
    folders.delete(effect)
    _stop_showing_bake(effect)
