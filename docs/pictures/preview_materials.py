"""Prints a glTF scene of rounded shapes in the materials that the effects use."""
import base64
import json
import math
import struct
from typing import Any

ROWS, COLUMNS = 48, 96
MATERIALS: list[tuple[str, list[float], float, float, dict[str, float]]] = [
    # name, colour, metal, roughness, further layers
    ("bronze", [0.62, 0.36, 0.15], 1, 0.33, {}),
    ("paint", [0.6, 0.03, 0.02], 0, 0.5, {"clearcoat": 1}),
    ("chrome", [0.9, 0.9, 0.9], 1, 0.03, {}),
    ("clay", [0.15, 0.4, 0.2], 0, 0.8, {}),
    ("ice", [0.72, 0.88, 0.97], 0, 0.25, {"transmission": 0.8, "ior": 1.31}),
    ("tar", [0.008, 0.007, 0.006], 0, 0.14, {}),
    ("honey", [0.95, 0.55, 0.08], 0, 0.05, {"transmission": 0.9, "ior": 1.49}),
    ("water", [0.92, 0.97, 1.0], 0, 0.02, {"transmission": 1, "ior": 1.33}),
]


def gourd_points() -> list[float]:
    points: list[float] = []
    for row in range(ROWS + 1):
        for column in range(COLUMNS):
            down, around = math.pi * row / ROWS, 2 * math.pi * column / COLUMNS
            radius = 0.4 * (1 + 0.07 * math.sin(down) ** 2 * math.cos(5 * around + 3 * down))
            level = radius * math.sin(down)
            points += [level * math.sin(around), 0.4 + radius * math.cos(down),
                       level * math.cos(around)]
    return points


def gourd_triangles() -> list[int]:
    corners: list[int] = []
    for row in range(ROWS):
        for column in range(COLUMNS):
            left, right = row * COLUMNS + column, row * COLUMNS + (column + 1) % COLUMNS
            corners += [left, left + COLUMNS, right] if row > 0 else []
            corners += [right, left + COLUMNS, right + COLUMNS] if row < ROWS - 1 else []
    return corners


def material(name: str, color: list[float], metal: float, roughness: float,
             layers: dict[str, float]) -> dict[str, Any]:
    return {"name": name,
            "pbrMetallicRoughness": {"baseColorFactor": color + [1], "metallicFactor": metal,
                                     "roughnessFactor": roughness},
            "extensions": {f"KHR_materials_{layer}":
                           {layer if layer == "ior" else f"{layer}Factor": value}
                           for layer, value in layers.items()}}


def scene() -> dict[str, Any]:
    points, corners = gourd_points(), gourd_triangles()
    data = struct.pack(f"<{len(points)}f{len(corners)}I", *points, *corners)
    return {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": list(range(len(MATERIALS)))}],
        "nodes": [{"name": row[0], "mesh": i,
                   "translation": [i % 4 + i // 4 * 0.5, 0, i // 4 * 1.25]}
                  for i, row in enumerate(MATERIALS)],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "material": i}]}
                   for i in range(len(MATERIALS))],
        "materials": [material(*row) for row in MATERIALS],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": len(points) // 3},
            {"bufferView": 0, "componentType": 5125, "type": "SCALAR", "count": len(corners),
             "byteOffset": 4 * len(points)}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data), "uri": "data:application/octet-stream;base64,"
                     + base64.b64encode(data).decode()}],
    }


print(json.dumps(scene()))
