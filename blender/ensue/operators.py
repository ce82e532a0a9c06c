"""bpy.ops.ensue. All but `add` work on the scene's active effect."""
# mypy: allow-subclassing-any
from typing import Any, Callable, Optional

import bpy
from bpy import props

from . import bakes, effects, folders, hiding, hints, jobs, messages, views
from .cast import Cast
from .contact import ellipsoids, stand_ins
from .contact import live as contact
from .messages import sentence
from .plates import live as plates
from .problems import Problem, describe
from .tables import TABLES, title


class _Operator(bpy.types.Operator):
    bl_options = {"UNDO"}
    kind: Optional[str] = None  # of the effects that it is for; None for all
    needs_effect = True

    @classmethod
    def poll(cls, context: Any) -> bool:
        effect = effects.active(context.scene)
        return not cls.needs_effect or bool(effect and cls.kind in (None, effect.ensue.kind))

    def run(self, context: Any, effect: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> set[str]:
        try:
            effects.part_from_copies(context.scene)
            self.run(context, effects.active(context.scene))
        except Exception as error:  # the interface shows no traceback, whatever went wrong
            text = describe(error)
            self.report({"ERROR"}, sentence(effects.active(context.scene), text))
            return {"CANCELLED"}
        return {"FINISHED"}


def _picker(effect: Any, role: str) -> Any:
    parameter = TABLES[effect.ensue.kind].parameters.get(role)
    if not parameter or parameter.type != "names":
        raise Problem(f'{effect.ensue.kind} has no role called "{role}"')
    return getattr(effects.settings_of(effect), parameter.attribute)


def _check_row(rows: Any, index: int) -> None:
    if not 0 <= index < len(rows):
        raise Problem(f"there is no row {index}; the list has {len(rows)}, counted from 0")


def _pick(effect: Any, role: str, things: list[Any]) -> None:
    picks = _picker(effect, role)
    for thing in things:
        (next((each for each in picks if not each.object), None) or picks.add()).object = thing


class ENSUE_OT_add(_Operator):
    bl_idname, bl_label = "ensue.add", "Add Effect"
    needs_effect = False
    __annotations__ = {"effect": props.EnumProperty(name="Effect", items=[
        (kind, title(kind), table.summary, hints.ICONS[kind], number)
        for number, (kind, table) in enumerate(TABLES.items())])}

    @classmethod
    def description(cls, _: Any, properties: Any) -> str:
        kind = properties.effect
        subject, partner = (TABLES[kind].parameters[name].label.lower()
                            for name in (hints.REPLACED[kind][0], hints.PARTNER[kind]))
        return (f"{TABLES[kind].summary}.\nThe active object is the {subject}, and any other "
                f"selected object is a {partner}")

    def run(self, context: Any, _: Any) -> None:
        kind, selected = self.effect, list(context.selected_objects)
        subject = context.active_object if context.active_object in selected else None
        name = f"{title(kind)} {subject.name}" if subject else title(kind)
        effect = effects.create(context.scene, kind, name)
        if subject:
            _pick(effect, hints.REPLACED[kind][0], [subject])
            cast = Cast(context.scene, effect)
            family = cast.family(subject)
            _pick(effect, hints.PARTNER[kind],
                  [each for each in selected if each.parent not in selected and cast.family(each)
                   and set(cast.family(each)).isdisjoint(family)])
        if kind in ("contact", "plates"):
            effect.ensue.view = "LIVE"


class ENSUE_OT_adopt(_Operator):
    """List an effect that was duplicated, or appended from another file, in this scene"""
    bl_idname, bl_label = "ensue.adopt", "Use This Effect"

    @classmethod
    def poll(cls, context: Any) -> bool:
        thing = context.active_object
        return bool(thing and thing.is_property_set("ensue") and thing.ensue.kind in TABLES
                    and not effects.scene_of(thing))

    def run(self, context: Any, _: Any) -> None:
        effects.adopt(context.scene, context.active_object)
        views.refresh(context.active_object)


class ENSUE_OT_remove(_Operator):
    """Remove the effect and all that it made, and show the originals again"""
    bl_idname, bl_label = "ensue.remove", "Remove Effect"

    def run(self, context: Any, effect: Any) -> None:
        jobs.cancel(effect.ensue.key)
        contact.forget(effect.ensue.key)
        plates.forget(effect.ensue.key)
        stand_ins.release(effect, [])
        effects.remove(context.scene, effect)
        hiding.settle(context.scene)


class ENSUE_OT_pick(_Operator):
    """Add the selected objects that have no role yet, or else an empty row"""
    bl_idname, bl_label = "ensue.pick", "Add"
    __annotations__ = {"role": props.StringProperty(),
                       "name": props.StringProperty(options={"SKIP_SAVE"})}

    def run(self, context: Any, effect: Any) -> None:
        picks = _picker(effect, self.role)
        if not TABLES[effect.ensue.kind].parameters[self.role].picks_objects:
            picks.add().text = self.name
        elif self.name:
            if self.name not in context.scene.objects:
                raise Problem(f"the scene has no object called {self.name}")
            _pick(effect, self.role, [context.scene.objects[self.name]])
        else:
            cast = Cast(context.scene, effect)
            taken = effects.own_objects(effect).union(cast.everyone())
            free = [each for each in context.selected_objects
                    if cast.family(each) and taken.isdisjoint(cast.family(each))]
            _pick(effect, self.role, free)
            if not free:
                picks.add()


class ENSUE_OT_unpick(_Operator):
    """Take this out of the list"""
    bl_idname, bl_label = "ensue.unpick", "Remove"
    __annotations__ = {"role": props.StringProperty(), "index": props.IntProperty()}

    def run(self, context: Any, effect: Any) -> None:
        picks = _picker(effect, self.role)
        _check_row(picks, self.index)
        picks.remove(self.index)
        views.refresh(effect)


# Blender does not keep the strings of a list that a function makes, so they are made once.
_PER_NAME = {kind: [(each.name, each.label, "") for each in table.parameters.values()
                    if each.per_name] for kind, table in TABLES.items()}


def _per_name(_: Any, context: Any) -> list[tuple[str, str, str]]:
    effect = effects.active((context or bpy.context).scene)
    return _PER_NAME[effect.ensue.kind] if effect else []


class ENSUE_OT_override(_Operator):
    """Give one object, body part or piece its own value of a setting"""
    bl_idname, bl_label = "ensue.override", "Add Setting"
    __annotations__ = {"setting": props.EnumProperty(name="Setting", items=_per_name)}

    def run(self, context: Any, effect: Any) -> None:
        settings = effects.settings_of(effect)
        override = settings.overrides.add()
        override.parameter = self.setting
        name = self.setting.replace("-", "_")
        if hasattr(settings, name):
            setattr(override, name, getattr(settings, name))


class ENSUE_OT_drop_override(_Operator):
    """Remove this setting"""
    bl_idname, bl_label = "ensue.drop_override", "Remove Setting"
    __annotations__ = {"index": props.IntProperty()}

    def run(self, context: Any, effect: Any) -> None:
        rows = effects.settings_of(effect).overrides
        _check_row(rows, self.index)
        # Keyframes go by position in the list, so the row stays, with no setting in it.
        rows[self.index].parameter = ""
        effect.update_tag()


class ENSUE_OT_set_rest(_Operator):
    """Take the skin's present pose as the one that its size and its ellipsoids are measured in"""
    bl_idname, bl_label, kind = "ensue.set_rest", "Set Rest Pose", "contact"

    def run(self, context: Any, effect: Any) -> None:
        stand_ins.bind(context.scene, effect, retake=True)
        contact.forget(effect.ensue.key)
        views.refresh(effect)


class ENSUE_OT_fit_parts(_Operator):
    """Fit an ellipsoid to the skin of each selected bone, or of every bone, and show them"""
    bl_idname, bl_label, kind = "ensue.fit_parts", "Fit Ellipsoids", "contact"

    def run(self, context: Any, effect: Any) -> None:
        ellipsoids.choose_parts(context, effect)
        effect.ensue.view = "LIVE"


class _JobOperator(_Operator):
    """From a button the work goes on in the background. A script waits for it."""
    bl_options: set[str] = set()  # the job records an undo step when it is done
    steps: Callable[[str], jobs.Steps]

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and not jobs.is_baking(effects.active(context.scene).ensue.key)

    def invoke(self, context: Any, _: Any) -> set[str]:
        self.wait = False
        return self.execute(context)

    def run(self, context: Any, effect: Any) -> None:
        key = effect.ensue.key
        if context.screen and context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        jobs.start(key, type(self).steps(key), self.bl_label)
        if self.wait:
            jobs.finish(key)
            said = messages.of_job(key)
            for warning in said.warnings:
                self.report({"WARNING"}, sentence(effect, warning))
            if said.error:
                raise Problem(said.error)


_WAIT = {"wait": props.BoolProperty(default=True, options={"HIDDEN", "SKIP_SAVE"})}


class ENSUE_OT_bake(_JobOperator):
    """Compute every frame, and show the result in place of the originals"""
    bl_idname, bl_label, steps = "ensue.bake", "Bake", bakes.bake
    __annotations__ = _WAIT


class ENSUE_OT_resume(_JobOperator):
    """Finish the bake that was stopped, with the scene and the settings that it began with"""
    bl_idname, bl_label, steps = "ensue.resume", "Resume", bakes.resume
    __annotations__ = _WAIT


class ENSUE_OT_find_cuts(_JobOperator):
    """Find the blade's edge and the surfaces that it cuts along, and show them"""
    bl_idname, bl_label, steps, kind = "ensue.find_cuts", "Find Cuts", bakes.find_cuts, "chop"
    __annotations__ = _WAIT


class ENSUE_OT_crack(_JobOperator):
    """Crack the skin again, and preview the plates"""
    bl_idname, bl_label, steps, kind = "ensue.crack", "Crack Again", plates.crack, "plates"
    __annotations__ = _WAIT

    def run(self, context: Any, effect: Any) -> None:
        effect.ensue.view = "LIVE"
        super().run(context, effect)


class ENSUE_OT_cancel(_Operator):
    """Stop the bake. Once it is past its export, it can be resumed"""
    bl_idname, bl_label = "ensue.cancel", "Cancel"
    bl_options: set[str] = set()

    def run(self, context: Any, effect: Any) -> None:
        jobs.cancel(effect.ensue.key)


class ENSUE_OT_free(_Operator):
    """Delete the bake, and its files"""
    bl_idname, bl_label = "ensue.free", "Delete Bake"

    @classmethod
    def poll(cls, context: Any) -> bool:
        effect = effects.active(context.scene)
        return bool(effect and not jobs.is_paused and not jobs.of(effect.ensue.key)
                    and (effects.objects_in(effect, "baked") or folders.unfinished(effect)))

    def invoke(self, context: Any, event: Any) -> Any:
        return context.window_manager.invoke_confirm(self, event)

    def run(self, context: Any, effect: Any) -> None:
        bakes.free(effect)


register, unregister = bpy.utils.register_classes_factory((
    ENSUE_OT_add, ENSUE_OT_adopt, ENSUE_OT_remove, ENSUE_OT_pick, ENSUE_OT_unpick,
    ENSUE_OT_override, ENSUE_OT_drop_override, ENSUE_OT_set_rest, ENSUE_OT_fit_parts, ENSUE_OT_bake,
    ENSUE_OT_resume, ENSUE_OT_find_cuts, ENSUE_OT_crack, ENSUE_OT_cancel, ENSUE_OT_free))
