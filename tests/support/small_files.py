"""Tiny files that between them use every feature of each reader, for the fuzzers and the faults."""
import ctypes
import ctypes.util
import io
import struct

import numpy as np
from PIL import Image

from support.gltf import TETRAHEDRON, TETRAHEDRON_FACES, Builder, data_uri, turn

OBJ = """mtllib a.mtl
v 0 0 0 1 1 1
v 1,5 0 0 255 0 0
v 0 1e0 0
v 0 0 1 1
vt 0 1
vt 0.5
vn 0 0 1
o First
g arm left
s 1
usemtl a
f 1/1/1 3/2/1 2//1
usemtl b
s off
f -4 -3 \\
 -1
#:faces attribute tag label 1
#= 7 8
o Second
v 2 0 0
v 3 0 0
v 3 1 0
v 2 1 0
#MRGB ff102030
f 5 6 7 8
l 5 6
#:points attribute flow vector 3
#= 1 2 3 1 2 3 1 2 3 1 2 3
"""

MTL = """newmtl a
Kd 1 0 0
Ke 0.5
Ns 20
Ni 1.4
d -halo 0.5
map_Kd -o 1 1 -s 2 2 -clamp on a.png
map_d -imfchan m b.png
map_Ke "maps\\A.PNG"
bump -bm 2 b.png
newmtl b
Pr 0.5
Pm 1
Pc 1
Pcr 0.2
Tf 1 1 1
Tr 0.1
map_Pr -imfchan r a.png
map_Pm -mm 0 1 %62.png
norm a.png
"""

PLY_HEADER = """ply
format {} 1.0
comment TextureFile a.png
comment attribute flow value 2
comment attribute tag label 1
element vertex 4
property float x
property short y
property double z
property uchar red
property uchar green
property uchar blue
property float flow_0
property float flow_1
element face 2
property list uchar int vertex_indices
property list uchar float texcoord
property list ushort char corner_tag
property int texnumber
property int piece
element edge 1
property int vertex1
property uint vertex2
property float crease
end_header
"""
PLY_ROWS = [*(("fhdBBBff", x, int(y), z, 255, 9, 0, 0.5, 2) for x, y, z in TETRAHEDRON),
            ("B3iB6fH3bii", 3, 0, 2, 1, 6, 0, 0, 1, 0, 0, 1, 3, 1, 2, 3, 0, 5),
            ("B4iBHii", 4, 0, 1, 2, 3, 0, 0, 1, 6),
            ("iIf", 0, 1, 10)]


def ply(encoding):
    header = PLY_HEADER.format(encoding).encode()
    if encoding == "ascii":
        return header + "".join(" ".join(map(str, row)) + "\n" for _, *row in PLY_ROWS).encode()
    order = ">" if "big" in encoding else "<"
    return header + b"".join(struct.pack(order + kinds, *row) for kinds, *row in PLY_ROWS)


def pc2(points):
    samples = np.array([points, points + 1, points * 2], "<f4")
    return struct.pack("<12siiffi", b"POINTCACHE2", 1, len(points), 0, 0.5, 3) + samples.tobytes()


def picture(kind="png", color="red"):
    stream = io.BytesIO()
    Image.new("RGB", (2, 2), color).save(stream, kind)
    return stream.getvalue()


def character():
    """Skinned and morphed, with every kind of key."""
    gltf = Builder()
    sets = {"JOINTS_0": [[0, 1, 0, 0]] * 4, "WEIGHTS_0": [[0.5, 0.5, 0, 0], [1, 0, 0, 0]] * 2,
            "NORMAL": [[0, 0, 1]] * 4, "TANGENT": [[1, 0, 0, 1]] * 4, "_HEAT": [1, 2, 3, 4]}
    sparse = gltf.add("accessors", count=4, type="VEC3", componentType=5126, sparse={
        "count": 1, "indices": {"bufferView": gltf.view(b"\3"), "componentType": 5121},
        "values": {"bufferView": gltf.view(struct.pack("<3f", 0, 0, 1))}})
    mesh = gltf.mesh(attributes=sets, targets=[{"POSITION": sparse, "NORMAL": sparse}])
    gltf.json["meshes"][mesh].update(weights=[0.5], extras={"targetNames": ["Smile"]})
    knee = gltf.node(name="Knee", translation=[0, 1, 0])
    hip = gltf.node(name="Hip", children=[knee])
    binds = gltf.accessor([np.eye(4).flatten()] * 2)
    body = gltf.node(name="Body", mesh=mesh, weights=[1],
                     skin=gltf.add("skins", joints=[hip, knee], inverseBindMatrices=binds))
    gltf.keys(knee, "rotation", [0, 2], [turn("x", 0), turn("x", 90)])
    gltf.keys(hip, "translation", [0, 2], [[0, 0, 0], [1, 0, 0], [0, 1, 0]] * 2, "CUBICSPLINE")
    gltf.keys(body, "weights", [0, 1], [0, 1], "STEP")
    gltf.keys(hip, "scale", [0, 1], [[1, 1, 1], [0, 0, 0]], clip="Vanish")
    return gltf


def stage_set():
    """Materials, instances, strips, cameras and a sheared node."""
    gltf = Builder()
    turned = {"KHR_texture_transform": {"offset": [0.5, 0], "rotation": 1, "scale": [2, 3]}}
    sources = [gltf.add("images", uri="a.png"), gltf.add("images", uri=data_uri(picture())),
               gltf.add("images", bufferView=gltf.view(picture()), name="Held")]
    sampler = gltf.add("samplers", wrapS=33071, wrapT=33648, magFilter=9728)
    maps = [{"index": gltf.add("textures", source=source, sampler=sampler), "texCoord": 0}
            for source in sources]
    gltf.add("materials", name="Felt", alphaMode="MASK", emissiveFactor=[1, 0, 0], extras={"a": 1},
             pbrMetallicRoughness={"baseColorTexture": {**maps[0], "extensions": turned},
                                   "metallicRoughnessTexture": maps[1], "metallicFactor": 0.5},
             normalTexture={**maps[2], "scale": 2},
             extensions={"KHR_materials_sheen": {"sheenColorTexture": maps[1]}})
    gltf.add("materials", extensions={
        "KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [1, 0, 0, 1]}})
    sets = {"TEXCOORD_0": TETRAHEDRON[:, :2], "COLOR_0": TETRAHEDRON / 3}
    mesh = gltf.add("meshes", primitives=[gltf.primitive(attributes=sets, material=0),
                                          gltf.primitive(indices=None, mode=5, material=1)])
    gltf.json["bufferViews"][-1]["byteStride"] = 12
    places = {"TRANSLATION": gltf.accessor([[0, 0, 0], [0, 7, 0]]),
              "ROTATION": gltf.accessor([[0, 0, 0, 127]] * 2, 5120, normalized=True)}
    trees = gltf.node(mesh=mesh, extensions={"EXT_mesh_gpu_instancing": {"attributes": places},
                                             "KHR_node_visibility": {"visible": True}})
    cameras = [gltf.node(camera=gltf.add("cameras", **lens)) for lens in [
        {"perspective": {"yfov": 1, "aspectRatio": 2}}, {"orthographic": {"xmag": 1, "ymag": 1}}]]
    top = gltf.node(name="Set", children=[trees, *cameras],
                    matrix=[-1, 0.5, 0, 0, 0, 2, 1, 0, 0, 0, 1, 0, 4, 5, 6, 1])
    gltf.json.update(scene=gltf.add("scenes", nodes=[top]),
                     extensionsRequired=["KHR_texture_transform"])
    return gltf


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def draco_tetrahedron(faces=4, points=4):
    """In Draco's sequential method, uncompressed. Other counts make its header lie."""
    float_positions = bytes([1, 1, 0, 9, 3, 0, 0, 0])
    return (b"DRACO\2\2\1\0\0\0" + varint(faces) + varint(points) + b"\1"
            + bytes(TETRAHEDRON_FACES) + float_positions + TETRAHEDRON.astype("<f4").tobytes())


def with_draco(data):
    gltf = Builder()
    positions = gltf.add("accessors", count=4, type="VEC3", componentType=5126)
    packed = {"bufferView": gltf.view(data), "attributes": {"POSITION": 0}}
    gltf.node(mesh=gltf.add("meshes", primitives=[{
        "attributes": {"POSITION": positions},
        "extensions": {"KHR_draco_mesh_compression": packed}}]))
    return gltf


def with_meshopt():
    library = ctypes.CDLL(ctypes.util.find_library("meshoptimizer"))
    room, size = ctypes.create_string_buffer(999), ctypes.c_size_t
    gltf = Builder()
    gltf.node(mesh=gltf.mesh())
    for view, encode, values, sizes, mode in [
            (0, library.meshopt_encodeVertexBuffer, TETRAHEDRON.astype("<f4"), (4, 12),
             "ATTRIBUTES"),
            (1, library.meshopt_encodeIndexBuffer, np.array(TETRAHEDRON_FACES, "<u4"), (12,),
             "TRIANGLES")]:
        length = encode(room, size(len(room)), values.tobytes(), *map(size, sizes))
        packed = gltf.json["bufferViews"][gltf.view(room.raw[:length])]
        gltf.json["bufferViews"][view]["extensions"] = {"EXT_meshopt_compression": {
            **packed, "count": sizes[0], "byteStride": (*sizes, 2)[1], "mode": mode,
            "filter": "NONE"}}
    return gltf


def gltfs():
    return {"character": character(), "set": stage_set(), "meshopt": with_meshopt(),
            "draco": with_draco(draco_tetrahedron())}


def write_all(folder):
    """Saves each with its side files, and gives the scenes: a list of file names each."""
    points = np.arange(24).reshape(8, 3)
    files = {"a.obj": OBJ.encode(), "a.mtl": MTL.encode(), "a.pc2": pc2(points),
             "a.png": picture(), "b.png": picture(color="blue"), "text.ply": ply("ascii"),
             "big.ply": ply("binary_big_endian"), "little.ply": ply("binary_little_endian")}
    for name, data in files.items():
        (folder / name).write_bytes(data)
    for name, gltf in gltfs().items():
        (folder / f"{name}.bin").write_bytes(gltf.data)
        gltf.save(folder / f"{name}.gltf", f"{name}.bin")
    return [["a.obj", "a.pc2"], *([name] for name in files if name.endswith(".ply")),
            *([f"{name}.gltf"] for name in gltfs())]
