"""Keeps each plates effect's preview in step with the scene, cracking the skin again as needed."""
from typing import Any, Optional

import bpy

from .. import effects, folders, jobs, messages
from ..cast import Cast
from ..changes import Changes
from . import pattern, preview

PAUSE = 0.4  # seconds in which the artist changes nothing, before the skin is cracked again

_previews: dict[str, tuple[str, preview.Preview]] = {}  # by the effect's key, with the recipe
_timers: dict[str, Any] = {}
_tried: dict[str, str] = {}  # a recipe that failed would fail again


def forget(key: Optional[str] = None) -> None:
    for each in [key] if key else [*_previews, *_tried, *_timers]:
        _previews.pop(each, None)
        _tried.pop(each, None)
        _timers.pop(each, None)


def pause(effect: Any) -> None:
    """Seams may be marked and maps painted while the preview is off, and nothing would notice."""
    if effect.ensue.key in _previews:
        pattern.discard(effect)
    forget(effect.ensue.key)


def crack(key: str) -> jobs.Steps:
    yield from pattern.crack(key)
    _previews.pop(key, None)
    _timers.pop(key, None)
    effect = effects.find(key)
    effect.update_tag()


def _crack_soon(key: str) -> None:
    def start() -> Optional[float]:
        if _timers.get(key) is not start:
            return None
        if jobs.of(key) or bpy.context.mode.startswith("EDIT"):
            return PAUSE
        jobs.start(key, crack(key))
        return None

    _timers[key] = start
    bpy.app.timers.register(start, first_interval=PAUSE)


def _load(scene: Any, effect: Any, graph: Any, skins: list[Any]) -> preview.Preview:
    cracked = pattern.Pattern(folders.own(effect), [each.name for each in skins],
                              effect.ensue.plates.rest)
    shown = preview.Preview(scene, effect, graph, skins, cracked)
    shown.dress(effect, preview.object_of(effect).data)
    return shown


def update(scene: Any, effect: Any, changes: Changes) -> None:
    key, thing = effect.ensue.key, preview.object_of(effect)
    if changes.graph.mode != "VIEWPORT" or not thing or jobs.any_is_busy():
        return
    messages.of_live(key).clear()
    cast = Cast(scene, effect)
    cast.check()
    skins, recipe = cast.members("skin"), pattern.recipe(scene, effect, cast)
    drawn = [*cast.members("skin", "curves", "pieces"), *pattern.images(effect)]
    if changes.edits(drawn) or changes.moves(cast.members("curves", "pieces")):
        _crack_soon(key)
    made_from, shown = _previews.pop(key, ("", None))
    try:
        if not shown or made_from != recipe or shown.skins != skins:
            if pattern.saved_recipe(effect) != recipe:
                raise pattern.Outdated
            shown = _load(scene, effect, changes.graph, skins)
        elif not changes.touches([effect, *skins]):
            _previews[key] = (recipe, shown)
            return
        shown.step(effect, changes.graph, scene.frame_current, thing.data)
        _previews[key] = (recipe, shown)
        _tried.pop(key, None)
    except pattern.Outdated:
        if _tried.get(key) != recipe:
            _tried[key] = recipe
            _crack_soon(key)
