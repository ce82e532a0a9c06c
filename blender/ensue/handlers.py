"""What the add-on does when Blender evaluates, renders, saves, loads or undoes."""
from typing import Any, Callable, Iterator

import bpy

from . import effects, folders, hiding, jobs, messages, threads
from .changes import Changes
from .contact import live as contact
from .exchange import playback
from .plates import live as plates

_LIVE: dict[str, Any] = {"contact": contact, "plates": plates}


def _every_effect() -> Iterator[Any]:
    return (effect for scene in bpy.data.scenes for effect in effects.all_in(scene))


def _update(scene: Any, graph: Any, is_new_frame: bool) -> None:
    if jobs.is_paused and graph.mode == "VIEWPORT":
        return  # the render has the meshes
    able = [effect for effect in effects.all_in(scene) if effect.ensue.kind in _LIVE]
    if not able:
        return
    effects.part_from_copies(scene)
    changes = Changes(graph, is_new_frame)
    for effect in able:
        with messages.of_live(effect.ensue.key).catching():
            if effect.ensue.view == "LIVE":
                _LIVE[effect.ensue.kind].update(scene, effect, changes)
            else:
                _LIVE[effect.ensue.kind].pause(effect)


def _after_change(scene: Any, graph: Any) -> None:
    if graph.mode == "VIEWPORT" and not all(each.object for each in scene.ensue.effects):
        with messages.of_job(messages.SCENE).catching():
            effects.drop_deleted(scene)
            hiding.settle(scene)
    _update(scene, graph, False)


def _before_frame(scene: Any, _: Any = None) -> None:
    with messages.of_job(messages.SCENE).catching():
        threads.undisturbed(lambda: playback.show_frame(scene))


def _after_frame(scene: Any, graph: Any) -> None:
    _update(scene, graph, True)


def _forget(*_: Any) -> None:
    """Blender is about to free the data that the solvers point to."""
    contact.forget()
    plates.forget()


def _before_undo(*_: Any) -> None:
    jobs.cancel_all(lambda job: job.is_busy, "an undo interrupted the bake; bake again")
    _forget()


def _before_load(*_: Any) -> None:
    jobs.stop()
    _forget()
    messages.forget()
    playback.forget()


def _follow_file(*_: Any) -> None:
    for effect in _every_effect():
        with messages.of_job(effect.ensue.key).catching():
            if not jobs.of(effect.ensue.key):
                folders.follow_file(effect)


def _after_undo(*_: Any) -> None:
    _forget()
    _follow_file()
    _before_frame(bpy.context.scene)
    for effect in _every_effect():
        if effect.ensue.view == "LIVE":
            effect.update_tag()


def _before_render(*_: Any) -> None:
    jobs.is_paused = True


def _after_render(*_: Any) -> None:
    contact.forget()
    jobs.is_paused = False


_HANDLERS: tuple[tuple[str, Callable[..., None]], ...] = (
    ("depsgraph_update_post", _after_change),
    ("frame_change_pre", _before_frame), ("frame_change_post", _after_frame),
    ("undo_pre", _before_undo), ("undo_post", _after_undo),
    ("redo_pre", _before_undo), ("redo_post", _after_undo),
    ("load_pre", _before_load), ("load_post", _after_undo), ("save_post", _follow_file),
    ("render_init", _before_render),
    ("render_complete", _after_render), ("render_cancel", _after_render))


def register() -> None:
    for name, handler in _HANDLERS:
        getattr(bpy.app.handlers, name).append(bpy.app.handlers.persistent(handler))


def unregister() -> None:
    for name, handler in _HANDLERS:
        getattr(bpy.app.handlers, name).remove(handler)
    _before_load()
