"""Keeps each contact effect's solver in step with the scene."""
from typing import Any, Optional

import bpy
import numpy as np

from .. import effects, messages, views
from ..cast import Cast
from ..changes import Changes
from ..messages import Problem
from . import profile, stand_ins
from .solver import Plan, Settings, Solver, make_plan

_solvers: dict[str, Solver] = {}  # by the effect's key
_reasons: dict[str, list[Any]] = {}  # for its last binding


def forget(key: Optional[str] = None) -> None:
    for each in [each for each in _solvers if key in (None, each)]:
        del _solvers[each]


def pause(effect: Any) -> None:
    """A solver would miss what changes while the effect is off."""
    forget(effect.ensue.key)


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

    if key in _solvers and _solvers[key].profile != profile.shape(effects.settings_of(effect)):
        bpy.app.timers.register(touch)


def _build(effect: Any, changes: Changes, settings: Settings, plan: Plan) -> Solver:
    key, said = effect.ensue.key, messages.of_live(effect.ensue.key)
    said.clear()
    solver = Solver(effect, plan, changes.graph, said)
    is_editing = any(each.mode == "EDIT" for family in plan.skins for each in family)
    if plan.mode == "VIEWPORT" and not is_editing and not all(
            body.has_rest for body in solver.bodies):
        _bind_soon(key, [len(body.points) for body in solver.bodies], retake=True)
    return solver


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
    plan = make_plan(effect, cast, settings, graph)
    skins = [each for family in plan.skins for each in family]
    solids = [each for each, _, _ in plan.solids]
    solver = _solvers.pop(key, None)  # and so dropped if anything below fails
    if not (solver and solver.plan == plan and solver.graph_id == graph.as_pointer()
            and not changes.edits([*skins, *solids, *settings.images()])
            and solver.follow(changes)):
        solver = _build(effect, changes, settings, plan)
    elif not (changes.touches([effect, *skins, *solids, *plan.carried])
              or solver.profile != profile.shape(effects.settings_of(effect))):
        _solvers[key] = solver
        return
    solver.solve(effect, changes, settings)
    unknown = ", ".join(sorted(solver.unknown_targets(settings)))
    messages.of_live(key).error = unknown and f"{unknown} has its own settings, but is no collider"
    _solvers[key] = solver


def update(scene: Any, effect: Any, changes: Changes) -> None:
    if stand_ins.is_binding:
        forget(effect.ensue.key)
        return
    try:
        _update(scene, effect, changes)
    except Exception:
        forget(effect.ensue.key)
        for record in effect.ensue.stand_ins:  # an old dent would pass for a result
            if record.object and len(record.object.data.vertices):
                stand_ins.write(record.object, np.zeros((0, 3)), np.zeros((0, 0)))
        raise
