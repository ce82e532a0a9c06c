"""Blender's materials as the cache's: what glTF's model can say of a Principled BSDF."""
from typing import Any, Callable, Iterator, Optional

import numpy as np

from . import images
from .cache import CacheWriter, Entry
from .nodes import tree_of
from .sockets import NUMBERS, principled_input

WRAPS = {"REPEAT": "repeat", "MIRROR": "mirror", "EXTEND": "clamp", "CLIP": "clamp"}
PLAIN_SHADERS = ("BSDF_DIFFUSE", "BSDF_GLOSSY", "BSDF_GLASS")
EMPTY_SLOT = {"name": "default", "color": [0.8, 0.8, 0.8, 1], "roughness": 0.5}


def _links_into(socket: Any) -> Iterator[Any]:
    """All that feed a socket, however indirectly, nearest first."""
    waiting, seen = [socket], set()
    for each in waiting:
        for link in each.links if each.enabled else ():
            if not link.is_muted:
                yield link
                if link.from_node.name not in seen:
                    seen.add(link.from_node.name)
                    waiting += link.from_node.inputs


def _find(socket: Any, *types: str) -> Any:
    nodes = (link.from_node for link in _links_into(socket))
    return next((node for node in nodes if node.type in types and not node.mute), None)


def _shader(material: Any) -> Any:
    tree = tree_of(material)
    output = tree and (tree.get_output_node("CYCLES") or tree.get_output_node("EEVEE"))
    if not output:
        return None
    return _find(output.inputs[0], "BSDF_PRINCIPLED") or _find(output.inputs[0], *PLAIN_SHADERS)


def _color_reader(shader: Any) -> Any:
    return _find(shader.inputs[0], "VERTEX_COLOR", "ATTRIBUTE")


def shown_colors(mesh: Any, materials: list[Any]) -> Any:
    """The colour attribute that tints the mesh, or None. Others may be masks, and must not."""
    colors = mesh.color_attributes
    if not colors:
        return None
    default = colors[min(max(colors.render_color_index, 0), len(colors) - 1)]
    for shader in map(_shader, materials):
        node = shader and _color_reader(shader)
        if node and node.type == "VERTEX_COLOR":
            return colors.get(node.layer_name) if node.layer_name else default
        if node and node.attribute_name in colors:
            return colors[node.attribute_name]
    return None


def _tint(socket: Any, is_mapped: bool) -> Optional[list[float]]:
    """The colour that a socket has, or that multiplies its map; None if nodes work it out."""
    if not socket.is_linked:
        return list(socket.default_value[:3])
    node = socket.links[0].from_node
    if node.type == "RGB":
        return list(node.outputs[0].default_value[:3])
    if node.type in ("MIX", "MIX_RGB") and node.blend_type == "MULTIPLY":
        tints = [_tint(each, is_mapped) for each in node.inputs
                 if each.enabled and each.type == "RGBA"]
        return list(np.prod([each or [1.0] * 3 for each in tints], axis=0))
    return [1.0] * 3 if is_mapped else None


def _placement(node: Any, uv_maps: list[str]) -> Entry:
    wrap = WRAPS[node.extension]
    entry: Entry = {"wrap_u": wrap, "wrap_v": wrap, "nearest": node.interpolation == "Closest"}
    source = _find(node.inputs["Vector"], "UVMAP")
    if source and source.uv_map in uv_maps:
        entry["uv_set"] = uv_maps.index(source.uv_map)
    mapping = _find(node.inputs["Vector"], "MAPPING")
    if mapping and mapping.vector_type == "POINT":
        (u, v, _), (_, _, angle), (width, height, _) = (
            mapping.inputs[name].default_value for name in ("Location", "Rotation", "Scale"))
        # The same move in glTF's coordinates, whose v runs down.
        entry.update(offset=[u - height * np.sin(angle), 1 - v - height * np.cos(angle)],
                     rotation=angle, scale=[width, height])
    return entry


def _channel(socket: Any) -> int:
    """Which of an image's channels feeds a socket."""
    for link in _links_into(socket):
        if link.from_node.type in ("SEPRGB", "SEPARATE_COLOR"):
            return list(link.from_node.outputs).index(link.from_socket)
        if link.from_node.type == "TEX_IMAGE":
            return 3 if link.from_socket.name == "Alpha" else 1
    return 1


class MaterialTable:
    """The index's `materials` and `images`, filled as objects ask for them."""

    def __init__(self, writer: CacheWriter, warn: Callable[[str], None]) -> None:
        self.materials: list[Entry] = []
        self.images: list[Entry] = []
        self._writer, self._warn = writer, warn
        self._material_numbers: dict[Optional[str], int] = {}
        self._image_numbers: dict[str, Optional[int]] = {}

    def number(self, material: Any, uv_maps: list[str]) -> int:
        """`material` is None for an empty slot."""
        key = material.name_full if material else None
        if key not in self._material_numbers:
            self._material_numbers[key] = len(self.materials)
            self.materials.append(self._describe(material, uv_maps) if material else EMPTY_SLOT)
        return self._material_numbers[key]

    def _add_image(self, name: str, data: Optional[bytes]) -> Optional[int]:
        if data is None:
            self._warn(f"the image {name} cannot be loaded, and is left out; check its path")
            return None
        self.images.append({"name": name, "media_type": images.media_type(data),
                            "bytes": self._writer.block(data)})
        return len(self.images) - 1

    def _texture(self, socket: Any, uv_maps: list[str], is_color: bool) -> Optional[Entry]:
        node = _find(socket, "TEX_IMAGE")
        if not node or not node.image:
            return None
        key = node.image.name_full
        if key not in self._image_numbers:
            self._image_numbers[key] = self._add_image(node.image.name,
                                                       images.image_file(node.image, is_color))
        number = self._image_numbers[key]
        return None if number is None else {"image": number, **_placement(node, uv_maps)}

    def _metal_roughness(self, shader: Any, entry: Entry, uv_maps: list[str]) -> Optional[Entry]:
        """Roughness goes in green and metal in blue, where they may be already."""
        maps = []
        for key, channel in (("roughness", 1), ("metallic", 2)):
            socket = principled_input(shader, key)
            node = _find(socket, "TEX_IMAGE")
            if node and node.image:
                maps.append((key, channel, socket, node))
        if len(maps) == 2 and maps[0][3].image == maps[1][3].image and all(
                _channel(socket) == channel for _, channel, socket, _ in maps):
            texture = self._texture(maps[0][2], uv_maps, False)
            entry.update({"roughness": 1, "metallic": 1} if texture else {})
            return texture
        packed = None
        for key, channel, socket, node in maps:
            pixels = images.read_pixels(node.image)
            if pixels is None:
                self._add_image(node.image.name, None)
                continue
            packed = np.ones_like(pixels) if packed is None else packed
            rows, columns = (np.arange(packed.shape[axis]) * pixels.shape[axis]
                             // packed.shape[axis] for axis in (0, 1))
            packed[..., channel] = pixels[rows[:, None], columns, _channel(socket)]
            entry[key] = 1
        if packed is None:
            return None
        number = self._add_image(f"{entry['name']}_metal_roughness", images.encode_png(packed))
        return {"image": number, **_placement(maps[0][3], uv_maps)}

    def _add_principled(self, shader: Any, entry: Entry, uv_maps: list[str]) -> None:
        entry.update({key: principled_input(shader, key).default_value for key in NUMBERS})
        textures = entry["textures"]
        textures["metal_roughness"] = self._metal_roughness(shader, entry, uv_maps)

        glow = principled_input(shader, "emission")
        textures["emission"] = self._texture(glow, uv_maps, True)
        strength = shader.inputs["Emission Strength"].default_value
        entry["emission"] = [strength * each for each in
                             _tint(glow, bool(textures["emission"])) or [0.0] * 3]

        normal_map = _find(shader.inputs["Normal"], "NORMAL_MAP")
        if normal_map and normal_map.space == "TANGENT":
            textures["normal"] = self._texture(normal_map.inputs["Color"], uv_maps, False)
            entry["normal_scale"] = normal_map.inputs["Strength"].default_value

        alpha = shader.inputs["Alpha"]
        entry["color"][3] = 1 if alpha.is_linked else alpha.default_value
        if entry["color"][3] < 1 or (alpha.is_linked and _channel(alpha) == 3):
            entry["alpha_mode"] = "blend"

    def _describe(self, material: Any, uv_maps: list[str]) -> Entry:
        # The viewport's colours stand in for whatever the nodes do not give plainly.
        entry: Entry = {"name": material.name, "color": [*material.diffuse_color[:3], 1],
                        "metallic": material.metallic, "roughness": material.roughness,
                        "double_sided": not material.use_backface_culling}
        shader = _shader(material)
        if not shader:
            return entry
        texture = self._texture(shader.inputs[0], uv_maps, True)
        entry["textures"] = {"color": texture}
        is_mapped = bool(texture or _color_reader(shader))
        entry["color"][:3] = _tint(shader.inputs[0], is_mapped) or entry["color"][:3]
        if shader.type == "BSDF_PRINCIPLED":
            self._add_principled(shader, entry, uv_maps)
        elif shader.type != "BSDF_DIFFUSE":
            entry["roughness"] = shader.inputs["Roughness"].default_value
            entry["metallic" if shader.type == "BSDF_GLOSSY" else "transmission"] = 1
        entry["textures"] = {slot: each for slot, each in entry["textures"].items() if each}
        return entry
