"""glTF files as people and exporters save them, damaged ones included."""
import io
import json
import struct
import unittest

import numpy as np
from PIL import Image

from support.cli import CliTest, Ply
from support.gltf import TETRAHEDRON, TETRAHEDRON_FACES, Builder, Glb, data_uri, turn

SPLIT = TETRAHEDRON[TETRAHEDRON_FACES]  # one vertex a corner


def picture():
    stream = io.BytesIO()
    Image.new("RGB", (2, 2), "red").save(stream, "png")
    return stream.getvalue()


def single(*words, **more):
    gltf = Builder()
    gltf.node(name="Thing", mesh=gltf.mesh(*words, **more))
    return gltf


def textured(uri, **material):
    gltf = single(attributes={"TEXCOORD_0": TETRAHEDRON[:, :2]}, material=0)
    texture = {"index": gltf.add("textures", source=gltf.add("images", uri=uri))}
    gltf.add("materials", pbrMetallicRoughness={"baseColorTexture": texture}, **material)
    return gltf


class GltfTest(CliTest):
    def read(self, gltf, *flags):
        self.ensue("convert", gltf.save(self.folder / "in.gltf"), "-o", "out.ply", *flags)
        return Ply(self.folder / "out.ply")

    def info(self, *words):
        return json.loads(self.ensue("info", *words, "--json").stdout)

    def convert(self, gltf, *flags):
        done = self.ensue("convert", gltf.save(self.folder / "in.gltf"), "-o", "out.glb", *flags)
        return Glb(self.folder / "out.glb"), done.stderr


class Geometry(GltfTest):
    def test_seams_are_welded_and_kept(self):
        uvs = np.arange(24).reshape(12, 2) / 32
        ply = self.read(single(SPLIT, None, {"TEXCOORD_0": uvs, "_MORPH": SPLIT[:, 1]}))
        self.assertEqual(len(ply.points), 4)
        self.assertAlmostEqual(ply.volume(), 1)
        np.testing.assert_array_equal(np.reshape(ply.face["texcoord"], (12, 2)),
                                      uvs * [1, -1] + [0, 1])
        np.testing.assert_array_equal(ply.vertex["morph"], ply.points[:, 1])

    def test_vertices_that_can_part_are_not_welded(self):
        morphing = single(SPLIT, None)
        offsets = np.outer(np.arange(12) < 3, [0, 0, 1])
        morphing.json["meshes"][0]["primitives"][0]["targets"] = [
            {"POSITION": morphing.accessor(offsets)}]
        self.assertEqual(len(self.read(morphing).points), 7)

        # The second face's weights are the others' in another order; the first's differ.
        joints = [[1, 0, 0, 0]] * 6 + [[0, 1, 0, 0]] * 6
        weights = [[1, 0, 0, 0]] * 3 + [[0.75, 0.25, 0, 0]] * 3 + [[0.25, 0.75, 0, 0]] * 6
        skinned = single(SPLIT, None, {"JOINTS_0": joints, "WEIGHTS_0": weights})
        skinned.json["nodes"][0]["skin"] = skinned.add("skins",
                                                       joints=[skinned.node(), skinned.node()])
        self.assertEqual(len(self.read(skinned).points), 7)

    def test_eight_influences(self):
        sets = {"JOINTS_0": [[0, 1, 2, 3]] * 4, "JOINTS_1": [[4, 5, 6, 7]] * 4,
                "WEIGHTS_0": [[0.125] * 4] * 4, "WEIGHTS_1": [[0.125] * 4] * 4}
        gltf = single(attributes=sets)
        joints = [gltf.node(translation=[joint, 0, 0]) for joint in range(8)]
        gltf.json["nodes"][0].update(skin=gltf.add("skins", joints=joints), translation=[0, 9, 0])
        np.testing.assert_allclose(self.read(gltf).points, TETRAHEDRON + [3.5, 0, 0], atol=1e-6)

    def test_strips_and_fans_keep_their_winding(self):
        for mode, indices in [(5, [0, 2, 1, 3, 0, 2]), (6, [0, 2, 1, 3, 2])]:
            gltf = single(indices=indices, mode=mode)
            parts = gltf.json["meshes"][0]["primitives"]
            parts.append(gltf.primitive(mode=1))
            if mode == 6:
                parts.append(gltf.primitive(indices=[1, 2, 3]))
            ply = self.read(gltf)
            self.assertTrue(ply.is_closed())
            self.assertAlmostEqual(ply.volume(), 1)
        self.assertIn("points and lines", self.convert(gltf)[1])

    def test_sparse_interleaved_and_quantized_accessors(self):
        gltf = single()
        rows = np.column_stack([TETRAHEDRON * -1000, np.full((4, 3), 77)]).astype("<i2")
        rows[3, :3] = 5
        gltf.json["accessors"][0].update(
            bufferView=gltf.view(rows.tobytes(), byteStride=12), componentType=5122,
            normalized=True, sparse={
                "count": 1, "indices": {"bufferView": gltf.view(b"\3"), "componentType": 5121},
                "values": {"bufferView": gltf.view(struct.pack("<3h", 0, 0, -3000))}})
        np.testing.assert_allclose(self.read(gltf).points, TETRAHEDRON * -1000 / 32767, atol=1e-7)

    def test_sparse_morphs_in_any_order(self):
        for rows in [b"\1\3", b"\3\1"]:
            gltf = single()
            offsets = gltf.add("accessors", count=4, type="VEC3", componentType=5126, sparse={
                "count": 2, "indices": {"bufferView": gltf.view(rows), "componentType": 5121},
                "values": {"bufferView": gltf.view(struct.pack("<6f", 1, 0, 0, 0, 0, 2))}})
            gltf.json["meshes"][0].update(weights=[0.5])
            gltf.json["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": offsets}]
            moved = TETRAHEDRON.copy()
            moved[list(rows)] += [[0.5, 0, 0], [0, 0, 1]]
            np.testing.assert_array_equal(self.read(gltf).points, moved)

    def test_a_matrix_may_shear_and_mirror(self):
        matrix = np.array([[-1, 0.5, 0, 0], [0, 2, 1, 0], [0.3, 0, 1, 0], [4, 5, 6, 1]])
        gltf = single()
        gltf.json["nodes"][0]["matrix"] = list(matrix.flat)
        ply = self.read(gltf)
        np.testing.assert_allclose(ply.points, TETRAHEDRON @ matrix[:3, :3] + [4, 5, 6], atol=1e-5)
        self.assertAlmostEqual(ply.volume(), -np.linalg.det(matrix), places=5)

    def test_instances_become_objects_and_share_a_mesh(self):
        gltf = single()
        places = {"TRANSLATION": gltf.accessor([[0, 0, 0], [0, 7, 0]]),
                  "ROTATION": gltf.accessor([turn("z", 0), turn("z", 180)])}
        gltf.json["nodes"][0].update(
            scale=[2, 2, 2], extensions={"EXT_mesh_gpu_instancing": {"attributes": places}})
        np.testing.assert_allclose(self.read(gltf, "--object", "Thing.1").points,
                                   2 * (TETRAHEDRON * [-1, -1, 1] + [0, 7, 0]), atol=1e-5)
        self.assertEqual(len(self.read(gltf, "--object", "Thing").points), 8)
        self.assertEqual(len(self.convert(gltf)[0].json["meshes"]), 1)

    def test_names_groups_and_the_default_scene(self):
        gltf = Builder()
        plain, named = gltf.mesh(), gltf.mesh()
        gltf.json["meshes"][named]["name"] = "Pip"
        children = [gltf.node(mesh=plain), gltf.node(mesh=named), gltf.node(mesh=named)]
        gltf.add("scenes", nodes=[gltf.node(name="Elsewhere", mesh=plain)])
        gltf.json["scene"] = gltf.add("scenes", nodes=[gltf.node(name="Bowl", children=children)])
        objects = self.info(gltf.save(self.folder / "fruit.gltf"))["objects"]
        self.assertEqual([thing["name"] for thing in objects], ["node0", "Pip", "Pip"])
        self.assertEqual(objects[0]["groups"], ["Bowl", "fruit"])


class Clips(GltfTest):
    def test_only_some_files_have_the_clip(self):
        actor, prop = single(), single()
        actor.keys(0, "translation", [0, 10], [[0, 0, 0], [1, 0, 0]], clip="Walk")
        actor.keys(0, "translation", [0, 10], [[0, 0, 0], [5, 0, 0]], clip="Run")
        prop.keys(0, "translation", [0, 10], [[0, 0, 0], [0, 7, 0]], clip="Drop")
        files = [gltf.save(self.folder / f"{number}.gltf")
                 for number, gltf in enumerate([actor, prop, single()])]
        for clip in ["Run", "1"]:
            self.ensue("convert", *files, "--clip", clip, "--frames", 10, "-o", "out.ply")
            np.testing.assert_allclose(Ply(self.folder / "out.ply").points[::4],
                                       [[5, 0, 0], [0, 7, 0], [0, 0, 0]], atol=1e-5)

    def test_one_clip_an_object(self):
        gltf = single()
        gltf.keys(0, "translation", [1, 10], [[0, 0, 0], [1, 0, 0]], clip="First")
        gltf.keys(gltf.node(name="Other", mesh=0), "scale", [5, 20], [[1] * 3, [2] * 3], clip="Two")
        self.assertIn("--clip all", self.convert(gltf)[1])
        keys = self.convert(gltf, "--clip", "all")[0].key_frames()
        np.testing.assert_allclose(keys["Thing", "translation"], [1, 10, 20], atol=1e-4)
        np.testing.assert_allclose(keys["Other", "scale"], [1, 5, 20], atol=1e-4)

    def test_keys_are_written_only_where_something_moves(self):
        gltf = single()
        gltf.keys(0, "rotation", [0, 40, 42, 99], [turn("x", 0)] * 2 + [turn("x", 90)] * 2)
        gltf.keys(0, "scale", [0, 99], [[2, 2, 2]] * 2)
        for flags in [(), ("--subdivide", 1)]:
            keys = self.convert(gltf, "--frames", "10-60", "--samples", 2, *flags)[0].key_frames()
            self.assertEqual(list(keys), [("Thing", "rotation")])
            np.testing.assert_allclose(keys["Thing", "rotation"], [10, 40, 40.5, 41, 41.5, 42, 60],
                                       atol=1e-4)

    def test_visibility_and_pointers(self):
        gltf = single()
        gltf.node(name="Ghost", mesh=0)
        gltf.node(children=[1], extensions={"KHR_node_visibility": {"visible": False}})
        gltf.node(children=[0])
        gltf.json["extensionsRequired"] = ["KHR_node_visibility", "KHR_animation_pointer"]
        gltf.keys(0, "pointer", [0, 4], [[0, 0, 0], [8, 0, 0]])
        gltf.keys(0, "pointer", [0, 1, 3], [1, 0, 1], "STEP")
        gltf.keys(0, "pointer", [0, 4], [0, 1])
        for channel, pointer in zip(gltf.json["animations"][0]["channels"], [
                "/nodes/0/translation", "/nodes/3/extensions/KHR_node_visibility/visible",
                "/materials/0/alphaCutoff"]):
            channel["target"] = {"path": "pointer",
                                 "extensions": {"KHR_animation_pointer": {"pointer": pointer}}}
        self.assertIn("ignored", self.convert(gltf)[1])
        for scene in ["in.gltf", "out.glb"]:
            self.ensue("convert", scene, "-o", "#.ply")
            frames = [Ply(self.folder / f"{frame}.ply").points for frame in range(5)]
            self.assertEqual([len(points) for points in frames], [4, 0, 0, 4, 4])
            np.testing.assert_allclose(frames[3], TETRAHEDRON + [6, 0, 0], atol=1e-5)


class Materials(GltfTest):
    def test_extensions_and_their_textures_survive(self):
        transform = {"KHR_texture_transform": {"offset": [0.5, 0], "rotation": 1, "scale": [2, 3]}}
        extensions = {
            "KHR_materials_sheen": {"sheenRoughnessFactor": 0.25, "sheenColorTexture": {
                "index": 0, "texCoord": 1, "extensions": transform}},
            "KHR_materials_emissive_strength": {"emissiveStrength": 4},
            "KHR_materials_transmission": {"transmissionFactor": 0.5}}
        gltf = textured(data_uri(picture()), extensions=extensions, emissiveFactor=[1, 0.5, 0],
                        extras={"shader": "felt"}, alphaMode="MASK", alphaCutoff=0.3)
        glb, _ = self.convert(gltf)
        material, = glb.json["materials"]
        for key in ["extensions", "emissiveFactor", "extras", "alphaMode", "alphaCutoff"]:
            self.assertEqual(material[key], gltf.json["materials"][0][key])
        self.assertEqual(set(glb.json["extensionsUsed"]), {*extensions, *transform})
        self.assertEqual([glb.view(image["bufferView"]) for image in glb.json["images"]],
                         [picture()])
        attributes = glb.json["meshes"][0]["primitives"][0]["attributes"]
        np.testing.assert_array_equal(glb.values(attributes["TEXCOORD_0"]), TETRAHEDRON[:, :2])
        self.assertIn("TEXCOORD_1", attributes)

    def test_paths_as_people_save_them(self):
        (self.folder / "my maps").mkdir()
        for name in ["my maps/é.png", "100%25.png", "moved.png"]:
            (self.folder / name).write_bytes(picture())
        for uri in ["my%20maps/%C3%A9.png", "my maps\\é.png", "100%25.png", "C:\\art\\moved.png"]:
            self.assertIn("images", self.convert(textured(uri))[0].json, uri)
        gltf = single()
        (self.folder / "my maps/data.BIN").write_bytes(gltf.data)
        path = gltf.save(self.folder / "marked.GLTF", "my%20maps\\data.BIN")
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b",", b",\r\n\t"))
        self.assertEqual(self.info(path)["objects"][0]["points"], 4)

    def test_what_is_not_a_picture_or_a_buffer_is_not_embedded(self):
        (self.folder / "notes.png").write_text("private words " * 20)
        for uri, cause in [("notes.png", "not a PNG or JPEG"), ("gone.png", "gone.png is missing")]:
            glb, messages = self.convert(textured(uri))
            self.assertIn(cause, messages)
            self.assertNotIn(b"private", glb.data)
        (self.folder / "link.bin").symlink_to("notes.png")
        for uri in ["notes.png", "link.bin"]:
            path = single().save(self.folder / "in.gltf", uri)
            self.assertIn("not a .bin file", self.ensue("info", path, status=1).stderr)


class Damage(GltfTest):
    def assert_refused(self, path, words):
        (self.folder / "out.glb").write_text("earlier")
        messages = self.ensue("convert", path, "-o", "out.glb", status=1).stderr
        self.assertIn(path.name, messages)
        self.assertIn(words, messages)
        self.assertEqual((self.folder / "out.glb").read_text(), "earlier")

    def test_each_fault_is_named(self):
        faults = [("accessors", {"count": 4_000_000_000}, "more than the file holds"),
                  ("accessors", {"count": 3}, "vertex 3, but has only 3"),
                  ("accessors", {"count": -1}, '"count"'),
                  ("accessors", {"type": "VEC2"}, "wrong type"),
                  ("accessors", {"bufferView": 99}, "bufferViews[99]"),
                  ("bufferViews", {"byteOffset": 1000}, "ends past its buffer"),
                  ("bufferViews", {"byteStride": 4}, "stride"),
                  ("nodes", {"children": [0]}, "cycle"),
                  ("nodes", {"translation": [1, "2", 3]}, '"translation"'),
                  ("nodes", {"mesh": 5}, "meshes[5]")]
        for kind, change, words in faults:
            with self.subTest(change):
                gltf = single()
                gltf.json[kind][0].update(change)
                self.assert_refused(gltf.save(self.folder / "bad.gltf"), words)

    def test_bad_values(self):
        path = self.folder / "bad.gltf"
        self.assert_refused(single(TETRAHEDRON * [[1], [1], [np.nan], [1]]).save(path),
                            "NaN or infinite position at vertex 2")
        for frames, place, words in [([2, 1], 0, "go backwards"), ([1, 2], np.inf, "infinity")]:
            gltf = single()
            gltf.keys(0, "translation", frames, [[0, 0, place]] * 2)
            self.assert_refused(gltf.save(path), words)
        gltf = single(attributes={"JOINTS_0": [[3, 0, 0, 0]] * 4, "WEIGHTS_0": [[1, 0, 0, 0]] * 4})
        gltf.json["nodes"][0]["skin"] = gltf.add("skins", joints=[gltf.node()])
        self.assert_refused(gltf.save(path), "joint that its skin does not have")
        gltf = textured("gone.png", normalTexture={"index": 0, "texCoord": 65536})
        self.assert_refused(gltf.save(path), "UV set 65536")
        gltf = single()
        gltf.json["accessors"][0] = {"count": 2_000_000_000, "type": "VEC3", "componentType": 5126}
        self.assert_refused(gltf.save(path), "more than the file holds")

    def test_a_weight_or_switch_of_the_wrong_type_is_not_taken_for_zero(self):
        hidden = {"KHR_node_visibility": {"visible": "false"}}
        for kind, change, key in [("meshes", {"weights": ["0.5"]}, "weights"),
                                  ("nodes", {"weights": ["0.5"]}, "weights"),
                                  ("nodes", {"extensions": hidden}, "visible"),
                                  ("accessors", {"normalized": 1}, "normalized")]:
            with self.subTest(change):
                gltf = Builder()
                gltf.accessor(np.ones((4, 3), int), 5121)
                gltf.node(mesh=gltf.mesh(targets=[{"POSITION": 0}]))
                gltf.json[kind][0].update(change)
                self.assert_refused(gltf.save(self.folder / "bad.gltf"), f'"{key}" has a value')

    def test_what_ensue_cannot_read(self):
        path = self.folder / "bad.gltf"
        self.assert_refused(single().save(path, "gone.bin"), "gone.bin")
        for change, words in [({"extensionsRequired": ["EXT_magic"]}, "EXT_magic"),
                              ({"asset": {"version": "1.0"}}, "version 1.0")]:
            gltf = single()
            gltf.json.update(change)
            self.assert_refused(gltf.save(path), words)
        path.write_text(single().save(path).read_text()[:-9])
        self.assert_refused(path, "damaged or is not glTF")

    def test_a_glb_cut_short(self):
        self.convert(single())
        whole, path = (self.folder / "out.glb").read_bytes(), self.folder / "cut.glb"
        for size in [12, 30, len(whole) - 1]:
            path.write_bytes(whole[:size])
            self.assert_refused(path, "cut short")

    def test_damaged_compression(self):
        source = self.data("assets/gltf/Draco/RiggedFigure.gltf")
        (self.folder / "draco.gltf").write_bytes(source.read_bytes())
        data = source.with_name("RiggedFigure0.bin").read_bytes()
        (self.folder / "RiggedFigure0.bin").write_bytes(data.replace(b"DRACO", b"DRAKE"))
        self.assert_refused(self.folder / "draco.gltf", "Draco data")
        for count, words in [(4, "meshopt data of"), (10**9, "claims more")]:
            gltf = single()
            gltf.json["bufferViews"][0]["extensions"] = {"EXT_meshopt_compression": {
                "buffer": 0, "byteLength": 48, "byteStride": 12, "count": count}}
            self.assert_refused(gltf.save(self.folder / "bad.gltf"), words)


if __name__ == "__main__":
    unittest.main()
