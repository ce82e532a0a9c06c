"""Draws one setting, or one message."""
import textwrap
from typing import Any

import bpy

from . import effects, hints
from .cast import Cast
from .tables import TABLES, Parameter

LETTER = 6.2  # pixels across, at a scale of 1
MARGINS = 75


def message(layout: Any, context: Any, text: str, icon: str) -> None:
    """A label cannot wrap by itself."""
    width = context.region.width / (context.preferences.system.ui_scale or 1)
    column = layout.box().column(align=True)
    column.scale_y, column.alert = 0.85, icon == "ERROR"
    for number, line in enumerate(textwrap.wrap(text, max(int((width - MARGINS) / LETTER), 16))):
        column.label(text=line, icon="BLANK1" if number else icon)


def _labelled_row(layout: Any, label: str) -> Any:
    split = layout.split(factor=0.4, align=True)
    split.use_property_split = False
    left = split.row()
    left.alignment = "RIGHT"
    left.label(text=label)
    return split.row(align=True)


def _subject(effect: Any) -> Any:
    """The mesh object whose groups and attributes a search offers."""
    role = hints.REPLACED[effect.ensue.kind][0]
    members = Cast(bpy.context.scene, effect).members(role)
    return next((each for each in members if each.type == "MESH"), None)


def _search(row: Any, holder: Any, name: str, kind: str) -> None:
    subject = _subject(holder.id_data)
    if not subject:
        row.prop(holder, name, text="")
    elif kind == "GROUP":
        row.prop_search(holder, name, subject, "vertex_groups", text="",
                        results_are_suggestions=True)
    else:
        row.prop_search(holder, name, subject.data, "attributes", text="",
                        results_are_suggestions=True)


def _map(layout: Any, holder: Any, parameter: Parameter) -> None:
    name, column = parameter.attribute, layout.column(align=True)
    column.use_property_split = False
    row = _labelled_row(column, parameter.label)
    source = "IMAGE" if parameter.meaning == "image" else getattr(holder, f"{name}_source")
    has_number = source == "VALUE" and parameter.fallback is not None
    if has_number:
        row.prop(holder, name, text="")
    if parameter.meaning != "image":
        row.prop(holder, f"{name}_source", text="", icon_only=has_number)
    if source == "IMAGE":
        column.template_ID(holder, f"{name}_image", open="image.open")
    elif source != "VALUE":
        _search(column, holder, f"{name}_name", source)


def _picker(layout: Any, settings: Any, parameter: Parameter) -> None:
    """Its rows take the whole width, or a narrow sidebar would leave no room for a name."""
    column = layout.column(align=True)
    column.use_property_split = False
    heading = column.row(align=True)
    heading.label(text=parameter.label)
    heading.operator("ensue.pick", text="", icon="ADD", emboss=False).role = parameter.name
    for index, pick in enumerate(getattr(settings, parameter.attribute)):
        row = column.row(align=True)
        if parameter.picks_objects:
            row.alert = bool(pick.object and not effects.is_in(bpy.context.scene, pick.object))
            row.prop(pick, "object", text="")
        elif parameter.meaning == "groups":
            _search(row, pick, "text", "GROUP")
        else:
            row.prop(pick, "text", text="")
        remove = row.operator("ensue.unpick", text="", icon="REMOVE")
        remove.role, remove.index = parameter.name, index
    layout.separator(factor=0.5)


def setting(layout: Any, holder: Any, parameter: Parameter, is_override: bool = False) -> None:
    name = parameter.attribute
    if parameter.type == "names":
        _picker(layout, holder, parameter)
    elif parameter.type == "map":
        _map(layout, holder, parameter)
    elif parameter.is_optional and not is_override:
        row = _labelled_row(layout, holder.bl_rna.properties[name].name)
        row.prop(holder, f"use_{name}", text="")
        if getattr(holder, f"use_{name}"):
            row.column(align=True).prop(holder, name, text="")
        else:
            row.label(text="None" if parameter.full_name in hints.OFF_UNLESS_GIVEN else "Automatic")
    else:
        layout.prop(holder, name)


def overrides(layout: Any, settings: Any) -> None:
    parameters = TABLES[settings.id_data.ensue.kind].parameters
    for index, each in enumerate(settings.overrides):
        parameter = parameters.get(each.parameter)
        if parameter:
            box = layout.box()
            row = box.row(align=True)
            if not each.text:
                row.prop(each, "object", text="")
            if not each.object and parameter.effect == "contact":
                _search(row, each, "text", "GROUP")
            elif not each.object:
                row.prop(each, "text", text="")
            row.operator("ensue.drop_override", text="", icon="X").index = index
            setting(box, each, parameter, is_override=True)
    layout.operator_menu_enum("ensue.override", "setting", icon="ADD")
