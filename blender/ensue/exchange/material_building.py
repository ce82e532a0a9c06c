"""The cache's materials as Blender's, in nodes that need no add-on."""
import json
import math
from typing import Any, Optional

import bpy

from . import looks
from .cache import Cache, Entry, Mesh
from .nodes import HAS_NODES_SWITCH, Nodes
from .sockets import NUMBERS, principled_input
from .space import Space

RECIPE = "ensue_recipe"  # on a material that was built here: what it was built from
DEFAULTS = {"metallic": 0, "roughness": 0.5, "ior": 1.5, "transmission": 0, "clearcoat": 0,
            "clearcoat_roughness": 0}


def _load_image(cache: Cache, slot: str, texture: Entry) -> Any:
    entry = cache.images[texture["image"]]
    data = bytes(cache.block(entry["bytes"]))
    image = bpy.data.images.new(entry["name"] or slot, 1, 1)
    image.pack(data=data, data_len=len(data))
    image.source = "FILE"
    if slot not in ("color", "emission"):
        image.colorspace_settings.is_data = True
    return image


def _add_texture(nodes: Nodes, slot: str, texture: Entry, uv_maps: list[str]) -> Any:
    wrap = texture.get("wrap_u", "repeat")
    node = nodes.add("TexImage", f"{slot} map",
                     interpolation="Closest" if texture.get("nearest") else "Linear",
                     extension="EXTEND" if wrap == "clamp" else
                     "MIRROR" if wrap == "mirror" and bpy.app.version >= (3, 5, 0) else "REPEAT")
    number = texture.get("uv_set", 0)
    uv = nodes.add("UVMap", uv_map=uv_maps[number] if 0 < number < len(uv_maps) else "").outputs[0]
    (u, v), angle = texture.get("offset", (0, 0)), texture.get("rotation", 0)
    width, height = texture.get("scale", (1, 1))
    if (u, v, angle, width, height) != (0, 0, 0, 1, 1):
        location = (u + height * math.sin(angle), 1 - v - height * math.cos(angle), 0)
        uv = nodes.add("Mapping", inputs={"Vector": uv, "Location": location,
                                          "Rotation": (0, 0, angle),
                                          "Scale": (width, height, 1)}).outputs[0]
    nodes.feed(node.inputs["Vector"], uv)
    return node


def _add_color(nodes: Nodes, socket: Any, color: list[float], maps: list[Any]) -> None:
    value: Any = (*color[:3], 1)
    socket.default_value = value
    for each in maps:
        value = each if value == (1, 1, 1, 1) else nodes.multiply("", each, value)
    nodes.feed(socket, value)


def _add_surface(nodes: Nodes, shader: Any, entry: Entry, mesh: Mesh, uv_maps: list[str]) -> None:
    maps = {slot: _add_texture(nodes, slot, texture, uv_maps)
            for slot, texture in entry.get("textures", {}).items() if slot != "occlusion"}
    for key in NUMBERS:
        principled_input(shader, key).default_value = entry.get(key, DEFAULTS[key])

    color = entry.get("color", [0.8, 0.8, 0.8, 1])
    tints = [maps["color"].outputs[0]] if "color" in maps else []
    if "color" in mesh.attributes:
        # With no name it reads the colours that render. To Cycles, "color" is a volume's grid.
        tints.append(nodes.add("VertexColor", "color").outputs["Color"])
    _add_color(nodes, principled_input(shader, "color"), color, tints)
    _add_color(nodes, principled_input(shader, "emission"), entry.get("emission", [0, 0, 0]),
               [maps["emission"].outputs[0]] if "emission" in maps else [])
    shader.inputs["Emission Strength"].default_value = 1

    if "metal_roughness" in maps:
        channels = nodes.add("SeparateColor", inputs={0: maps["metal_roughness"].outputs[0]})
        for key, channel in (("roughness", 1), ("metallic", 2)):
            socket = principled_input(shader, key)
            nodes.feed(socket, nodes.math("MULTIPLY", channels.outputs[channel],
                                          socket.default_value))
    if "normal" in maps:
        inputs = {"Color": maps["normal"].outputs[0], "Strength": entry.get("normal_scale", 1)}
        nodes.feed(shader.inputs["Normal"], nodes.add("NormalMap", inputs=inputs).outputs[0])
    if entry.get("alpha_mode", "opaque") != "opaque":
        alpha = nodes.math("MULTIPLY", maps["color"].outputs[1] if "color" in maps else 1, color[3])
        if entry["alpha_mode"] == "mask":
            alpha = nodes.math("GREATER_THAN", alpha, entry.get("alpha_cutoff", 0.5))
        nodes.feed(shader.inputs["Alpha"], alpha)


def _build(entry: Entry, mesh: Mesh, space: Space, uv_maps: list[str]) -> Any:
    material = bpy.data.materials.new(entry["name"] or "Material")
    if HAS_NODES_SWITCH:
        material.use_nodes = True
    nodes = Nodes(material.node_tree)
    shader = next(node for node in nodes.tree.nodes if node.type == "BSDF_PRINCIPLED")
    _add_surface(nodes, shader, entry, mesh, uv_maps)
    # For the viewport's solid shading, and for Eevee.
    material.diffuse_color = entry.get("color", material.diffuse_color)
    material.metallic = shader.inputs["Metallic"].default_value
    material.roughness = shader.inputs["Roughness"].default_value
    if bpy.app.version < (4, 2, 0) and shader.inputs["Alpha"].is_linked:
        material.blend_method = "HASHED"

    if entry["name"].endswith("_inside") and "surface_distance" in mesh.attributes:
        looks.dress_inside(nodes, shader, mesh, space)
    elif {"rest_x", "morph", "thickness"} <= mesh.attributes.keys():
        looks.dress_liquid(nodes, shader, mesh, space)
    nodes.arrange()
    return material


def _recipe(entry: Entry, mesh: Mesh) -> str:
    """All that decides a material's nodes, which its pictures do not."""
    textures = {slot: {**each, "image": 0} for slot, each in entry.get("textures", {}).items()}
    fields = [name for name in ("color", "rest2_x") if name in mesh.attributes]
    return json.dumps([{**entry, "textures": textures}, fields], sort_keys=True)


def make_material(cache: Cache, number: int, mesh: Mesh, space: Space,
                  uv_maps: Optional[list[str]] = None) -> Any:
    """The artist's material of that name if there is one, else one that is built for `mesh`.

    One that an earlier bake built from the same settings keeps its nodes, which may have been
    edited, and takes the new pictures.
    """
    entry = cache.materials[number]
    own = bpy.data.materials.get(entry["name"])
    if own and RECIPE not in own:
        return own
    recipe = _recipe(entry, mesh)
    earlier = [each for each in bpy.data.materials if each.get(RECIPE) == recipe]
    material = max(earlier, key=lambda each: int(each.users), default=None)
    if not material:
        material = _build(entry, mesh, space, uv_maps or [])
        material[RECIPE] = recipe
    elif material.users and entry.get("textures"):  # its pictures are still in use
        material = material.copy()
    for slot, texture in entry.get("textures", {}).items():
        node = material.node_tree.nodes.get(f"{slot} map")
        if node:
            old, node.image = node.image, _load_image(cache, slot, texture)
            if old and not old.users:
                bpy.data.images.remove(old)
            if slot == "color":
                material.node_tree.nodes.active = node  # the one that solid shading shows
    return material
