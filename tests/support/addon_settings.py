"""The add-on's stored properties, for scripts that run inside Blender."""
import bpy


def own_properties(group):
    return [each for each in group.bl_rna.properties if each.is_runtime]


def values_in(item, path):
    """Each value under `item` after its path. An object or an image is given by its name."""
    if isinstance(item, bpy.types.PropertyGroup):
        for each in own_properties(item):
            yield from values_in(getattr(item, each.identifier), f"{path}.{each.identifier}")
    elif isinstance(item, bpy.types.ID):
        yield path, item.name
    elif hasattr(item, "__len__") and not isinstance(item, str):
        for number, each in enumerate(item):
            yield from values_in(each, f"{path}[{number}]")
    else:
        yield path, round(item, 5) if isinstance(item, float) else item


def stored_values(scene):
    """Those of the scene, and of each of its effects but for the other kinds' settings."""
    found = dict(values_in(scene.ensue, "scene"))
    effects = [each.object for each in scene.ensue.effects]
    for effect in effects:
        others = tuple(f"{effect.name}.{each.ensue.kind}." for each in effects if each != effect)
        found.update(pair for pair in values_in(effect.ensue, effect.name)
                     if not pair[0].startswith(others))
    return found
