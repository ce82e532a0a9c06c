"""An effect is an empty that holds settings, in a collection that also holds what it makes."""
import uuid
from typing import Any, Iterable

import bpy

from .problems import Problem

VERSION = 1  # of the stored settings
TOO_NEW = "This effect was saved by a later version of Ensue; update the add-on"
COLLECTIONS = ("live", "baked", "guides")
MADE = "ensue_made"  # on a material or node tree that goes with the last object that uses it


def settings_of(effect: Any) -> Any:
    if effect.ensue.version > VERSION:
        raise Problem(TOO_NEW)
    return getattr(effect.ensue, effect.ensue.kind)


def is_in(scene: Any, thing: Any) -> bool:
    """A picker keeps a deleted object alive, outside every scene."""
    return thing is not None and scene.objects.get(thing.name) == thing


def all_in(scene: Any) -> list[Any]:
    return [each.object for each in scene.ensue.effects if each.object]


def active(scene: Any) -> Any:
    """None if there is none."""
    listed, at = scene.ensue.effects, scene.ensue.active
    return listed[at].object if 0 <= at < len(listed) else None


def scene_of(effect: Any) -> Any:
    """None for a copy of an effect that no scene lists."""
    return next((scene for scene in bpy.data.scenes if effect in all_in(scene)), None)


def view_layer_of(scene: Any) -> Any:
    return bpy.context.view_layer if bpy.context.scene == scene else scene.view_layers[0]


def find(key: str) -> Any:
    """Undo moves every object in memory, so what lasts longer than a call holds a key."""
    for scene in bpy.data.scenes:
        for effect in all_in(scene):
            if effect.ensue.key == key:
                return effect
    raise Problem("the effect was removed")


def frames_of(effect: Any) -> tuple[int, int]:
    holder = effect.ensue if effect.ensue.use_range else scene_of(effect)
    if holder.frame_end < holder.frame_start:
        raise Problem(f"the last frame, {holder.frame_end}, is before the first; swap them")
    return holder.frame_start, holder.frame_end


def _new_key() -> str:
    return uuid.uuid4().hex[:12]


def create(scene: Any, kind: str, name: str) -> Any:
    effect = bpy.data.objects.new(name, None)
    effect.empty_display_size = 0.01
    effect.ensue.version, effect.ensue.kind = VERSION, kind
    adopt(scene, effect)
    return effect


def adopt(scene: Any, effect: Any) -> None:
    """Lists it with its settings. A copy must let go of what its original has made."""
    state = effect.ensue
    state.hidden.clear()
    state.stand_ins.clear()
    state.key, state.view = _new_key(), "ORIGINAL"
    if state.contact.profile:
        state.contact.profile = state.contact.profile.copy()
    for role in COLLECTIONS:
        setattr(state, role, None)
    for holder in effect.users_collection:
        holder.objects.unlink(effect)
    state.root = bpy.data.collections.new(effect.name)
    state.root.objects.link(effect)
    scene.collection.children.link(state.root)
    drop_deleted(scene)
    scene.ensue.effects.add().object = effect
    scene.ensue.active = len(scene.ensue.effects) - 1
    # A render changes meshes from its own thread, which the viewport must not draw meanwhile.
    if not scene.render.use_lock_interface:
        scene.render.use_lock_interface = scene.ensue.has_locked = True


def part_from_copies(scene: Any) -> None:
    """A copy of a scene has copies of its effects, which must not share their bakes."""
    others = {each.ensue.key: each for other in bpy.data.scenes if other.name < scene.name
              for each in all_in(other)}
    for effect in all_in(scene):
        if others.get(effect.ensue.key, effect) != effect:
            effect.ensue.key = _new_key()


def drop_deleted(scene: Any) -> None:
    """The outliner can delete an effect outright, which leaves its row empty."""
    listed = scene.ensue
    for at in reversed(range(len(listed.effects))):
        if not listed.effects[at].object:
            listed.effects.remove(at)
    listed.active = min(listed.active, len(listed.effects) - 1)
    if listed.has_locked and not listed.effects:
        scene.render.use_lock_interface = listed.has_locked = False


def collection(effect: Any, role: str) -> Any:
    """One of COLLECTIONS, made when it is first wanted."""
    state = effect.ensue
    if not getattr(state, role):
        setattr(state, role, bpy.data.collections.new(f"{effect.name} {role}"))
    wanted = getattr(state, role)
    top = scene_of(effect).collection
    present = top.children_recursive
    if wanted not in present:
        (state.root if state.root in present else top).children.link(wanted)
    return wanted


def objects_in(effect: Any, role: str) -> list[Any]:
    holder = getattr(effect.ensue, role)
    return list(holder.objects) if holder else []


def own_objects(effect: Any) -> set[Any]:
    return {effect, *(thing for role in COLLECTIONS for thing in objects_in(effect, role))}


def delete(things: Iterable[Any]) -> None:
    """Deletes objects, and the data that nothing else uses."""
    things = list(things)
    meshes = {thing.data for thing in things if thing.data}
    keyed = [*things, *(getattr(mesh, "shape_keys", None) for mesh in meshes)]
    others = {each.animation_data.action for each in keyed if each and each.animation_data}
    others |= {each for mesh in meshes for each in getattr(mesh, "materials", ())
               if each and each.get(MADE)}
    others |= {each.node_group for thing in things for each in thing.modifiers
               if each.type == "NODES" and each.node_group and each.node_group.get(MADE)}
    bpy.data.batch_remove(things)
    for unused in meshes, others:
        bpy.data.batch_remove([each for each in unused if each and not each.users])


def remove(scene: Any, effect: Any) -> None:
    holders = [getattr(effect.ensue, role) for role in (*COLLECTIONS, "root")]
    delete(own_objects(effect))
    drop_deleted(scene)
    for holder in holders:
        if holder and not holder.objects and not holder.children:
            bpy.data.collections.remove(holder)
