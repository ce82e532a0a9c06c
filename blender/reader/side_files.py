"""The other files that Blender's scene depends on: libraries, images, caches and baked frames."""
import os
from pathlib import Path
from typing import Any

import bpy

BAKED_KINDS = "*.bphys", "*.bobj.gz", "*.uni", "*.vdb"


def _point_caches(scene: Any) -> list[Any]:
    owners = [scene.rigidbody_world]
    for thing in scene.objects:
        owners += [*thing.modifiers, *thing.particle_systems]
    return [each.point_cache for each in owners if hasattr(each, "point_cache")]


def _baked_folders(scene: Any) -> set[str]:
    """Playing a simulation that is not baked writes its folder, which is then no input."""
    own = f"//blendcache_{Path(bpy.data.filepath).stem}"
    folders = {cache.filepath if cache.use_external else own for cache in _point_caches(scene)
               if cache.use_external or (cache.is_baked and cache.use_disk_cache)}
    for modifier in (each for thing in scene.objects for each in thing.modifiers):
        domain = getattr(modifier, "domain_settings", None)
        if domain and domain.has_cache_baked_any and domain.cache_type != "REPLAY":
            folders.add(f"{domain.cache_directory}/mesh")
    return {bpy.path.abspath(folder) for folder in folders if folder}


def side_files() -> list[str]:
    paths = [Path(each) for each in bpy.utils.blend_paths(absolute=True)]
    for folder in _baked_folders(bpy.context.scene):
        paths += [each for kind in BAKED_KINDS for each in Path(folder).glob(kind)]
    return [str(path) for path in paths if os.path.isfile(path)]
