"""Small glTF files made by hand, and a look inside the .glb files that Ensue writes."""
import base64
import json
import struct
from pathlib import Path

import numpy as np

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
TETRAHEDRON = np.array([[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 3]], float)
TETRAHEDRON_FACES = [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def turn(axis, degrees):
    """A quaternion about the x, y or z axis."""
    half = np.radians(degrees) / 2
    return [*(np.sin(half) * np.eye(3)["xyz".index(axis)]), np.cos(half)]


class Builder:
    """Each call adds one thing and gives its index. Edit .json for the rest."""

    def __init__(self):
        self.json = {"asset": {"version": "2.0"}}
        self.data = b""

    def add(self, kind, **item):
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def view(self, data, **more):
        offset = len(self.data)
        self.data += data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=offset, byteLength=len(data), **more)

    def accessor(self, values, component=5126, **more):
        rows = np.array(values, COMPONENTS[component]).reshape(len(values), -1)
        kind = next(name for name, width in WIDTHS.items() if width == rows.shape[1])
        return self.add("accessors", bufferView=self.view(rows.tobytes()), count=len(rows),
                        componentType=component, type=kind, **more)

    def primitive(self, points=TETRAHEDRON, indices=TETRAHEDRON_FACES, attributes=None, **more):
        primitive = {"attributes": {"POSITION": self.accessor(points)}, **more}
        for name, values in (attributes or {}).items():
            component = 5123 if name.startswith("JOINTS") else 5126
            primitive["attributes"][name] = self.accessor(values, component)
        if indices is not None:
            primitive["indices"] = self.accessor(indices, 5123)
        return primitive

    def mesh(self, *words, **more):
        return self.add("meshes", primitives=[self.primitive(*words, **more)])

    def node(self, **node):
        return self.add("nodes", **node)

    def keys(self, node, path, frames, values, interpolation="LINEAR", clip="Take"):
        if all(other["name"] != clip for other in self.json.get("animations", [])):
            self.add("animations", name=clip, channels=[], samplers=[])
        animation = next(other for other in self.json["animations"] if other["name"] == clip)
        animation["channels"].append({"sampler": len(animation["samplers"]),
                                      "target": {"node": node, "path": path}})
        animation["samplers"].append({"input": self.accessor(np.array(frames) / 24),
                                      "output": self.accessor(values),
                                      "interpolation": interpolation})

    def save(self, path, uri=None):
        """As a .gltf whose buffer is a data URI, unless the caller provides it at `uri`."""
        buffers = [{"byteLength": len(self.data), "uri": uri or data_uri(self.data)}]
        Path(path).write_text(json.dumps({"buffers": buffers, **self.json}))
        return path


class Glb:
    def __init__(self, path):
        data = Path(path).read_bytes()
        size, = struct.unpack_from("<I", data, 12)
        self.json = json.loads(data[20:20 + size])
        self.data = data[28 + size:]

    def view(self, index):
        view = self.json["bufferViews"][index]
        return self.data[view["byteOffset"]:][:view["byteLength"]]

    def values(self, index):
        """An accessor that is not sparse, one row an element."""
        accessor = self.json["accessors"][index]
        values = np.frombuffer(self.view(accessor["bufferView"]),
                               COMPONENTS[accessor["componentType"]])
        return values.reshape(accessor["count"], -1)

    def key_frames(self, fps=24):
        """The frames of each track's keys, by its node's name and its path."""
        animation, = self.json["animations"]
        return {(self.json["nodes"][channel["target"]["node"]]["name"], channel["target"]["path"]):
                self.values(animation["samplers"][channel["sampler"]]["input"])[:, 0] * fps
                for channel in animation["channels"]}
