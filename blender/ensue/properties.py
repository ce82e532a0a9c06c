"""What a .blend file stores: each effect is an empty with an `ensue` property, and the scene lists
them. The names here, and the order of each choice, must stay readable for ever."""
from typing import Any

import bpy
from bpy import props

from . import effects, views
from .fields import fields_of, tooltip
from .tables import TABLES, Table

# Blender 4.5 warns of a path that starts with // unless its property has this.
RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5, 0) else set()

VIEWS = (("ORIGINAL", "Original", "Show the objects without the effect"),
         ("LIVE", "Live", "Compute the effect in the viewport"),
         ("BAKED", "Baked", "Show the last bake"))
TARGETS = (("SHAPE_KEYS", "Shape Keys", "A shape key for each frame, inside the .blend file"),
           ("POINT_CACHE", "Point Cache", "A .pc2 file that a Mesh Cache modifier plays"))

_registered: list[type] = []


def _touch(self: Any, _: Any) -> None:
    self.id_data.update_tag()


def _show_again(self: Any, _: Any) -> None:
    views.refresh(self.id_data)


def _apply_preset(self: Any, _: Any) -> None:
    table = TABLES[self.id_data.ensue.kind]
    for name in {name for values in table.presets.values() for name in values}:
        parameter = table.parameters[name]
        value = table.baseline(parameter, self.preset)
        if parameter.is_optional:
            setattr(self, f"use_{parameter.attribute}", value is not None)
        if value is not None:
            setattr(self, parameter.attribute, value)


def _can_be_picked(self: Any, thing: Any) -> bool:
    return thing not in effects.own_objects(self.id_data)


def _group(name: str, fields: dict[str, Any]) -> type:
    group = type(f"Ensue{name}", (bpy.types.PropertyGroup,), {"__annotations__": fields})
    bpy.utils.register_class(group)
    _registered.append(group)
    return group


def _pointer(kind: Any) -> Any:
    return props.PointerProperty(type=kind)


def _target(description: str) -> dict[str, Any]:
    """An object, or else the name of a body part or a piece."""
    return {"object": props.PointerProperty(type=bpy.types.Object, name="Object",
                                            description=description, poll=_can_be_picked,
                                            update=_show_again),
            "text": props.StringProperty(name="Name", description=description, update=_touch)}


def _override_group(table: Table) -> type:
    fields = {"parameter": props.StringProperty(), **_target("What the setting applies to")}
    for parameter in table.parameters.values():
        if parameter.per_name:
            fields.update(fields_of(parameter, _touch))
    return _group(f"{table.name.title()}Override", fields)


def _own_fields(kind: str) -> dict[str, Any]:
    """The settings that have no flag."""
    if kind == "contact":
        return {"use_profile": props.BoolProperty(
                    name="Draw Profile", options=set(), update=_show_again,
                    description="Shape the bulge with a curve, from the contact outwards"),
                "profile": _pointer(bpy.types.NodeTree),
                "bake_to": props.EnumProperty(name="Bake To", items=TARGETS, options=set())}
    if kind == "plates":
        return {"break_further": props.BoolProperty(
            name="Break Up Further", options=set(), update=_touch,
            description="Break your own plates up until there are as many as the count")}
    return {}


def _settings_group(table: Table) -> type:
    fields = {"overrides": props.CollectionProperty(type=_override_group(table)),
              **_own_fields(table.name)}
    for parameter in table.parameters.values():
        if parameter.type == "names":
            pick = _group(f"Pick_{table.name}_{parameter.attribute}", _target(tooltip(parameter)))
            fields[parameter.attribute] = props.CollectionProperty(type=pick, name=parameter.label)
        else:
            update = (_apply_preset if parameter.type == "preset" else
                      _show_again if parameter.name in views.GUIDE_SWITCHES else _touch)
            fields.update(fields_of(parameter, update))
    return _group(table.name.title(), fields)


def _shot_fields() -> dict[str, Any]:
    fixed: dict[str, Any] = {"options": set(), "update": _touch}
    return {
        "use_range": props.BoolProperty(name="Own Frame Range", **fixed,
                                        description="Bake these frames, and not the scene's"),
        "frame_start": props.IntProperty(name="Start", default=1, **fixed),
        "frame_end": props.IntProperty(name="End", default=250, **fixed),
        "cache_folder": props.StringProperty(
            name="Cache Folder", default="//ensue_cache", subtype="DIR_PATH", options=RELATIVE,
            description="Where bakes are kept. It may be shared by many effects and files")}


def _effect_group() -> type:
    hidden = _group("Hidden", {"object": _pointer(bpy.types.Object),
                               "in_render": props.BoolProperty()})
    stand_in = _group("StandIn", {
        "source": _pointer(bpy.types.Object), "object": _pointer(bpy.types.Object),
        "rest": _pointer(bpy.types.Mesh), "render_rest": _pointer(bpy.types.Mesh),
        "rest_matrix": props.FloatVectorProperty(size=16)})
    return _group("Effect", {
        "version": props.IntProperty(), "kind": props.StringProperty(),
        "key": props.StringProperty(),
        "view": props.EnumProperty(name="Show", items=VIEWS, options=set(), update=_show_again),
        "hidden": props.CollectionProperty(type=hidden),
        "stand_ins": props.CollectionProperty(type=stand_in),
        **{name: _pointer(bpy.types.Collection) for name in ("root", *effects.COLLECTIONS)},
        **{kind: _pointer(_settings_group(table)) for kind, table in TABLES.items()},
        **_shot_fields()})


def _scene_group() -> type:
    listed = _group("Listed", {"object": _pointer(bpy.types.Object)})
    original = _group("Original", {
        "object": _pointer(bpy.types.Object),
        "hidden_layers": props.CollectionProperty(type=_group("Layer", {})),
        **{name: props.BoolProperty() for name in ("was_hidden", "has_limit", "has_own_driver")}})
    return _group("Scene", {"effects": props.CollectionProperty(type=listed),
                            "active": props.IntProperty(name="Effect", options=set()),
                            "originals": props.CollectionProperty(type=original),
                            "has_locked": props.BoolProperty()})


def register() -> None:
    bpy.types.Object.ensue = _pointer(_effect_group())
    bpy.types.Scene.ensue = _pointer(_scene_group())


def unregister() -> None:
    del bpy.types.Scene.ensue, bpy.types.Object.ensue
    while _registered:
        bpy.utils.unregister_class(_registered.pop())
