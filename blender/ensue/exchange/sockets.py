"""The inputs of the Principled BSDF, whose names changed in Blender 4.0."""
from typing import Any

# By the key of a cache's material: the input's name since 4.0, then before.
NAMES = {"color": ("Base Color",), "metallic": ("Metallic",), "roughness": ("Roughness",),
         "emission": ("Emission Color", "Emission"), "ior": ("IOR",),
         "transmission": ("Transmission Weight", "Transmission"),
         "clearcoat": ("Coat Weight", "Clearcoat"),
         "clearcoat_roughness": ("Coat Roughness", "Clearcoat Roughness")}
NUMBERS = ("metallic", "roughness", "ior", "transmission", "clearcoat", "clearcoat_roughness")


def principled_input(shader: Any, key: str) -> Any:
    return next(shader.inputs[name] for name in NAMES[key] if name in shader.inputs)
