"""Keeps each contact effect's stand-ins in step with the scene."""
from contextlib import contextmanager
from typing import Any, Iterator, Optional

import bpy
import numpy as np

from .. import effects, messages, views
from ..cast import Cast
from ..changes import Changes
from ..exchange.cache import Array
from ..problems import Problem
from . import ellipsoids, profile, stand_ins
from .plan import Plan, Settings, make_plan
from .reading import Reader
from .solver import Solver


class _Session:
    """A solver, for as long as the plan and the skins' faces stay as they are."""

    def __init__(self, effect: Any, plan: Plan, graph: Any) -> None:
        said = messages.of_live(effect.ensue.key)
        said.clear()
        self.graph_id = graph.as_pointer()  # the viewport and the render have meshes of their own
        self.reader = Reader(effect, plan, graph, said.warn)
        self.profile: tuple[Any, ...] = ()  # as it was at the last solve
        self._solver = Solver(self.reader.stage, said.warn)
        self._written: dict[int, Array] = {}

    def follows(self, plan: Plan, changes: Changes, settings: Settings) -> bool:
        return (self.reader.plan == plan and self.graph_id == changes.graph.as_pointer()
                and not changes.edits([*self.reader.members, *settings.images()])
                and not self.reader.follow(changes.graph, changes.reshapes))

    def solve(self, effect: Any, graph: Any, settings: Settings) -> None:
        self.profile = profile.shape(effects.settings_of(effect))
        shown = {each.source: each.object for each in effect.ensue.stand_ins}
        responses = self._solver.solve(self.reader.moment(effect, graph, settings))
        for member, (offsets, fields) in responses.items():
            if not np.array_equal(offsets, self._written.get(member, ())):
                self._written[member] = offsets
                stand_ins.write(shown[self.reader.members[member]], offsets, fields)
        if settings.given["show-colliders"] and graph.mode == "VIEWPORT":
            ellipsoids.draw(effect, self._solver.ellipsoids())


# By the effect's key.
_sessions: dict[str, _Session] = {}
_reasons: dict[str, list[Any]] = {}  # for its last binding
_suspended: set[str] = set()


def forget(key: Optional[str] = None) -> None:
    for each in [each for each in _sessions if key in (None, each)]:
        del _sessions[each]


def pause(effect: Any) -> None:
    """A solver would miss what changes while the effect is off."""
    forget(effect.ensue.key)


@contextmanager
def suspended(effect: Any) -> Iterator[None]:
    """Shows the skins undented, and solves nothing."""
    key = effect.ensue.key
    forget(key)
    stand_ins.clear(effect)
    _suspended.add(key)
    try:
        yield
    finally:
        _suspended.discard(key)


def _bind_soon(key: str, reason: list[Any], retake: bool) -> None:
    """Objects cannot be made while Blender is evaluating."""
    if _reasons.get(key) == reason:
        return  # binding did not help, and would only bring on the same update again
    _reasons[key] = reason

    def bind() -> None:
        with messages.of_live(key).catching():
            effect = effects.find(key)
            stand_ins.bind(effects.scene_of(effect), effect, retake)
            forget(key)
            views.refresh(effect)

    bpy.app.timers.register(bind)


def notice_profile(effect: Any) -> None:
    """For the panel, which is drawn as the curve is dragged, but may change nothing itself."""
    key = effect.ensue.key

    def touch() -> None:
        with messages.of_live(key).catching():
            effects.find(key).update_tag()

    if key in _sessions and _sessions[key].profile != profile.shape(effects.settings_of(effect)):
        bpy.app.timers.register(touch)


def _begin(effect: Any, plan: Plan, graph: Any) -> _Session:
    session = _Session(effect, plan, graph)
    is_editing = any(each.mode == "EDIT" for family in plan.skins for each in family)
    if graph.mode == "VIEWPORT" and not is_editing and not session.reader.has_rests:
        _bind_soon(effect.ensue.key, [len(each.mesh.points) for each in session.reader.poses],
                   retake=True)
    return session


def _update(scene: Any, effect: Any, changes: Changes) -> None:
    key, graph = effect.ensue.key, changes.graph
    cast = Cast(scene, effect)
    cast.check()
    shown = effects.objects_in(effect, "live")
    bound = {each.source for each in effect.ensue.stand_ins if each.object in shown}
    if bound != set(stand_ins.sources(cast)):
        if graph.mode == "VIEWPORT":
            _bind_soon(key, sorted(each.name for each in stand_ins.sources(cast)), retake=False)
        raise Problem('the skin has other objects now; press "Set Rest Pose"')
    if not all(each.evaluated_get(graph).is_evaluated for each in shown):
        return  # this view layer leaves them out
    settings = Settings(effect, graph, cast)
    plan = make_plan(effect, cast, settings, graph.view_layer)
    session = _sessions.get(key)
    if not (session and session.follows(plan, changes, settings)):
        session = _sessions[key] = _begin(effect, plan, graph)
    elif not (changes.touches([effect, *session.reader.members])
              or session.profile != profile.shape(effects.settings_of(effect))):
        return
    session.solve(effect, graph, settings)
    unknown = ", ".join(sorted(settings.targets().difference(session.reader.prop_names())))
    messages.of_live(key).error = unknown and f"{unknown} has its own settings, but is no collider"


def update(scene: Any, effect: Any, changes: Changes) -> None:
    if effect.ensue.key in _suspended or stand_ins.is_binding:
        forget(effect.ensue.key)
        return
    try:
        _update(scene, effect, changes)
    except Exception:
        forget(effect.ensue.key)
        stand_ins.clear(effect)  # an old dent would pass for a result
        raise
