"""The sidebar's Ensue tab."""
# mypy: allow-subclassing-any
from typing import Any

import bpy

from . import effects, folders, hints, jobs, messages, widgets
from .contact import live, profile
from .exchange import playback
from .flags import has_own_pattern
from .messages import sentence
from .operators import ENSUE_OT_adopt
from .tables import TABLES, Table

OVERRIDES = "Per Object"
BELL = ("peak", "slope-in", "slope-out")  # what a drawn profile replaces
MOST_WARNINGS = 4


class ENSUE_UL_effects(bpy.types.UIList):
    def draw_item(self, context: Any, layout: Any, data: Any, item: Any, icon: int,
                  active_data: Any, active_property: str) -> None:
        if item.object:
            layout.prop(item.object, "name", text="", emboss=False,
                        icon=hints.ICONS.get(item.object.ensue.kind, "QUESTION"))
            job = jobs.of(item.object.ensue.key)
            if job:
                layout.label(text=f"{job.step.share:.0%}", icon="TIME")


def _draw_progress(layout: Any, job: jobs.Job) -> None:
    row, text = layout.row(align=True), f"{job.step.label} {job.step.share:.0%}"
    row.scale_y = 1.3
    if bpy.app.version >= (4, 0, 0):
        row.progress(text=text, factor=job.step.share)
    else:
        row.label(text=text, icon="TIME")
    row.operator("ensue.cancel", text="", icon="CANCEL")


def _draw_buttons(layout: Any, effect: Any) -> None:
    state, job = effect.ensue, jobs.of(effect.ensue.key)
    if state.kind == "chop":
        layout.operator("ensue.find_cuts", icon="VIEWZOOM")
    if state.kind == "contact":
        layout.prop(state.contact, "bake_to")
    if job:
        _draw_progress(layout, job)
        return
    row = layout.row(align=True)
    row.scale_y = 1.3
    row.operator("ensue.bake", icon="REC")
    if not jobs.is_paused and folders.unfinished(effect):
        row.operator("ensue.resume", icon="PLAY")
    row.operator("ensue.free", text="", icon="TRASH")


def _draw_views(layout: Any, state: Any) -> None:
    row = layout.row(align=True)
    row.prop_enum(state, "view", "ORIGINAL")
    if state.kind in ("contact", "plates"):
        row.prop_enum(state, "view", "LIVE", text="Live" if state.kind == "contact" else "Preview")
    baked = row.row(align=True)
    baked.enabled = bool(state.baked and state.baked.objects)
    baked.prop_enum(state, "view", "BAKED")


def _draw_messages(layout: Any, context: Any, effect: Any) -> None:
    state = effect.ensue
    said = [messages.of_job(state.key), messages.of_job(messages.SCENE)]
    if state.view == "LIVE":
        said.append(messages.of_live(state.key))
    errors = [each.error for each in said]
    if state.kind in ("plates", "liquid"):
        errors += [playback.problem(thing) or "" for thing in effects.objects_in(effect, "baked")]
    for text in dict.fromkeys(filter(None, errors)):
        widgets.message(layout, context, sentence(effect, text), "ERROR")
    warnings = [text for each in said for text in each.warnings]
    for text in warnings[:MOST_WARNINGS]:
        widgets.message(layout, context, sentence(effect, text), "INFO")
    if len(warnings) > MOST_WARNINGS:
        layout.label(text=f"And {len(warnings) - MOST_WARNINGS} more warnings")
    if state.kind == "plates" and state.view == "LIVE":
        layout.label(text="Bake the plates to render them", icon="RESTRICT_RENDER_ON")


def _draw_setting(layout: Any, settings: Any, table: Table, name: str) -> None:
    column = layout.column()
    if table.name == "contact" and name in BELL:
        column.active = not settings.use_profile
    if (table.name, name) == ("plates", "count") and has_own_pattern(settings):
        layout.prop(settings, "break_further")
        column.active = settings.break_further
    widgets.setting(column, settings, table.parameters[name])


def _draw_extras(layout: Any, effect: Any, section: str) -> None:
    """What a section has that is no flag."""
    state, settings = effect.ensue, effects.settings_of(effect)
    if section == OVERRIDES:
        widgets.overrides(layout, settings)
    elif section == "Bulge":
        layout.prop(settings, "use_profile")
        if settings.use_profile and profile.node_of(settings):
            layout.template_curve_mapping(profile.node_of(settings), "mapping")
            live.notice_profile(effect)
    elif section == "Body Parts":
        layout.operator("ensue.fit_parts", icon="META_ELLIPSOID")
    elif section == "Cracks":
        layout.operator("ensue.crack", icon="FILE_REFRESH")
    elif section == hints.SHARED_SECTION:
        if state.kind == "contact":
            layout.operator("ensue.set_rest", icon="ARMATURE_DATA")
        layout.prop(state, "use_range")
        column = layout.column(align=True)
        column.active = state.use_range
        column.prop(state, "frame_start")
        column.prop(state, "frame_end")
        layout.prop(state, "cache_folder")


class _Panel(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Ensue"


def _settings_layout(layout: Any) -> Any:
    column = layout.column()
    column.use_property_split, column.use_property_decorate = True, False
    return column


def _draw_effect(layout: Any, context: Any, effect: Any) -> None:
    table, column = TABLES[effect.ensue.kind], _settings_layout(layout)
    for name in hints.FEATURED[table.name]:
        _draw_setting(column, effects.settings_of(effect), table, name)
    column.separator()
    _draw_buttons(column, effect)
    _draw_views(layout, effect.ensue)
    _draw_messages(layout, context, effect)


class ENSUE_PT_main(_Panel):
    bl_label = "Ensue"

    def draw(self, context: Any) -> None:
        layout, listed = self.layout, context.scene.ensue
        if ENSUE_OT_adopt.poll(context):
            layout.operator("ensue.adopt", icon="APPEND_BLEND")
        if listed.effects:
            row = layout.row()
            row.template_list("ENSUE_UL_effects", "", listed, "effects", listed, "active", rows=2)
            column = row.column(align=True)
            column.operator_menu_enum("ensue.add", "effect", text="", icon="ADD")
            column.operator("ensue.remove", text="", icon="REMOVE")
        effect = effects.active(context.scene)
        if not effect:
            layout.label(text="Select an object, then add:")
            for kind, icon in hints.ICONS.items():
                layout.operator("ensue.add", text=kind.title(), icon=icon).effect = kind
        elif effect.ensue.version > effects.VERSION:
            widgets.message(layout, context, effects.TOO_NEW, "ERROR")
        else:
            _draw_effect(layout, context, effect)


class _Section(_Panel):
    bl_parent_id, bl_options = "ENSUE_PT_main", {"DEFAULT_CLOSED"}
    kind = ""

    @classmethod
    def poll(cls, context: Any) -> bool:
        effect = effects.active(context.scene)
        return bool(effect and effect.ensue.kind == cls.kind
                    and effect.ensue.version <= effects.VERSION)

    def draw(self, context: Any) -> None:
        effect, table = effects.active(context.scene), TABLES[self.kind]
        layout = _settings_layout(self.layout)
        for name, parameter in table.parameters.items():
            if parameter.section == self.bl_label and name not in hints.FEATURED[self.kind]:
                _draw_setting(layout, effects.settings_of(effect), table, name)
        _draw_extras(layout, effect, self.bl_label)


def _sections(table: Table) -> list[type]:
    parameters = table.parameters.values()
    titles = [each.section for each in parameters if each.section != hints.SHARED_SECTION]
    titles += [OVERRIDES] * any(each.per_name for each in parameters) + [hints.SHARED_SECTION]
    return [type(f"ENSUE_PT_{table.name}_{title.lower().replace(' ', '_')}", (_Section,),
                 {"bl_label": title, "kind": table.name}) for title in dict.fromkeys(titles)]


PANELS = (ENSUE_PT_main, *(section for table in TABLES.values() for section in _sections(table)))
register, unregister = bpy.utils.register_classes_factory((ENSUE_UL_effects, *PANELS))
