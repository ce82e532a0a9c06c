"""Usage: blender --background --python stages_in_blender.py -- FOLDER

Imports FOLDER/cut.glb and exports it again, once for each of an artist's edits.
"""
import sys
from pathlib import Path

import bpy
import numpy as np

np.bool = bool  # Blender 3.4's importer still uses this alias, which NumPy has dropped
FOLDER = Path(sys.argv[-1])


def lower(piece):
    for vertex in piece.data.vertices:
        vertex.co.z /= 2


def rename(piece):
    piece.name = "Slab"


EDITS = {"same": lambda piece: None, "lowered": lower, "renamed": rename,
         "missing": lambda piece: bpy.data.objects.remove(piece)}

for name, edit in EDITS.items():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(FOLDER / "cut.glb"))
    edit(bpy.data.objects["Bar_piece3"])
    bpy.ops.export_scene.gltf(filepath=str(FOLDER / f"{name}.glb"))
