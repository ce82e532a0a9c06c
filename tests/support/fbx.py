"""Small FBX files: written as text, and turned into the binary form that Blender takes."""
import re
import struct

import numpy as np

TICKS = 46186158000  # a second
LINEAR = 0x4
TOKEN = re.compile(r';[^\n]*|("[^"]*"|\w+:|[{}]|[^\s,{}]+)')
# The text does not give its numbers' types. These are FBX's letters for them, and NumPy's.
TYPES = {"I": "<i4", "L": "<i8", "F": "<f4", "D": "<f8"}
ARRAYS = {"KeyTime": "L", "KeyValueFloat": "F", **dict.fromkeys(
    ["PolygonVertexIndex", "Edges", "UVIndex", "Materials", "Indexes", "KeyAttrFlags",
     "KeyAttrRefCount", "KeyAttrDataFloat"], "I")}
PROPERTIES = {"int": "I", "enum": "I", "bool": "I", "KTime": "L", "ULongLong": "L"}


def parse(tokens):
    """Gives elements, each a name, its values and its children, up to a closing brace."""
    elements = []
    for token in tokens:
        if token == "}":
            break
        if token == "{":
            elements[-1][2].extend(parse(tokens))
        elif token.endswith(":"):
            elements.append((token[:-1], [], []))
        else:
            elements[-1][1].append(token)
    return elements


def numbers(kind, values):
    return np.array([float(each) if kind in "FD" else int(each) for each in values], TYPES[kind])


def encode_value(name, values, value, parent):
    if value.startswith('"'):
        text = "\0\1".join(value[1:-1].split("::")[::-1]).encode()
        return b"S" + struct.pack("<I", len(text)) + text
    if value.isalpha():
        return b"C" + value.encode()
    kind = (PROPERTIES.get(values[1].strip('"'), "D") if name == "P" else
            "L" if parent in ("Objects", "Connections") or abs(float(value)) >= 2**31 else
            "D" if name in ("DeformPercent", "Default") or "." in value else "I")
    return kind.encode() + numbers(kind, [value]).tobytes()


def encode_array(name, values):
    kind = ARRAYS.get(name, "D")
    data = numbers(kind, values)
    letter = "f" if name == "KeyAttrDataFloat" else kind.lower()  # the text has these floats' bits
    return letter.encode() + struct.pack("<III", data.size, 0, data.nbytes) + data.tobytes()


def encode(elements, out, parent=""):
    for name, values, inner in elements:
        if values and values[0].startswith("*"):
            parts, inner = [encode_array(name, inner[0][1])], []
        else:
            parts = [encode_value(name, values, value, parent) for value in values]
        start, data = len(out), b"".join(parts)
        out += struct.pack("<IIIB", 0, len(parts), len(data), len(name)) + name.encode() + data
        if inner:
            encode(inner, out, name)
        struct.pack_into("<I", out, start, len(out))
    out += bytes(13)


def to_binary(text):
    out = bytearray(b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400))
    encode(parse(filter(None, TOKEN.findall(text))), out)
    return bytes(out)


def array(name, values):
    return f"{name}: *{len(values)} {{ a: {','.join(map(str, values))} }}\n"


def properties(kind, label, **values):
    return "".join(f'P: "{name}", "{kind}", "{label}", "", {value}\n'
                   for name, value in values.items())


class Scene:
    """In metres with Y up, and with one take."""

    def __init__(self, fps=24, first=0, last=2):
        self.fps, self.objects, self.connections = fps, [], []
        span = properties("KTime", "Time", LocalStart=self.ticks(first), LocalStop=self.ticks(last))
        self.take = self.add("AnimationStack", "AnimStack::Take", "", None,
                             f"Properties70: {{ {span} }}")

    def ticks(self, frame):
        return round(frame * TICKS / self.fps)

    def add(self, element, name, kind, owner, body=""):
        """Gives its id."""
        number = len(self.objects) + 1
        self.objects.append(f'{element}: {number}, "{name}", "{kind}" {{ {body} }}')
        if owner is not None:
            self.connections.append(f'C: "OO", {number}, {owner}')
        return number

    def triangle(self, name):
        """Gives its mesh and its node. It lies at z = 0, with its first point at the origin."""
        model = self.add("Model", f"Model::{name}", "Mesh", 0, "Properties70: { }")
        body = array("Vertices", [0, 0, 0, 1, 0, 0, 0, 1, 0])
        body += array("PolygonVertexIndex", [0, 1, ~2])
        return self.add("Geometry", f"Geometry::{name}", "Mesh", model, body), model

    def channel(self, mesh, point, weight, heights):
        """Blend shapes that lift one point to `heights` in z, which are by weight."""
        deformer = self.add("Deformer", "Deformer::Shapes", "BlendShape", mesh)
        channel = self.add("Deformer", "SubDeformer::Lift", "BlendShapeChannel", deformer,
                           f"DeformPercent: {weight}\n" + array("FullWeights", heights))
        for stop, height in heights.items():
            self.add("Geometry", f"Geometry::Lift{point}at{stop}", "Shape", channel,
                     array("Indexes", [point]) + array("Vertices", [0, 0, height]))
        return channel

    def layer(self):
        return self.add("AnimationLayer", f"AnimLayer::Layer{len(self.objects)}", "", self.take)

    def keys(self, layer, owner, name, part, values):
        """Straight lines between `values`, which are by frame."""
        node = self.add("AnimationCurveNode", "AnimCurveNode::Keys", "", layer)
        curve = self.add("AnimationCurve", "AnimCurve::", "", None, "".join([
            array("KeyTime", [self.ticks(frame) for frame in values]),
            array("KeyValueFloat", values.values()), array("KeyAttrFlags", [LINEAR]),
            array("KeyAttrDataFloat", [0] * 4), array("KeyAttrRefCount", [len(values)])]))
        self.connections += [f'C: "OP", {node}, {owner}, "{name}"',
                             f'C: "OP", {curve}, {node}, "d|{part}"']

    def text(self):
        settings = properties("int", "Integer", UpAxis=1, FrontAxis=2, CoordAxis=0)
        settings += properties("double", "Number", UnitScaleFactor=100, CustomFrameRate=self.fps)
        return "\n".join([f"GlobalSettings: {{ Properties70: {{ {settings} }} }}",
                          "Objects: {", *self.objects, "}", "Connections: {", *self.connections,
                          "}"])

    def save(self, path):
        path.write_bytes(to_binary(self.text()))
