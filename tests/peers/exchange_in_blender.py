"""Usage: blender --background --python exchange_in_blender.py -- ENSUE [TEST...]

Tests blender/ensue/exchange from inside Blender. What goes out is read by the command line, and
what comes in is compared with the command line's own PLY frames.
"""
import importlib
import math
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import bpy
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
sys.dont_write_bytecode = True
sys.path[:0] = [str(ROOT / "blender/ensue"), str(ROOT / "tests")]

from exchange import playback  # noqa: E402
from exchange.cache import UNSAMPLED, Cache, ExchangeError  # noqa: E402
from exchange.export import export_scene  # noqa: E402
from exchange.results import load_results  # noqa: E402
from support.blender_scenes import add, add_arm, add_kitchen, key, new_material  # noqa: E402
from support.cli import Ply  # noqa: E402
from support.gltf import Glb  # noqa: E402
from support.peers import farthest_stray  # noqa: E402

ENSUE, *CHOSEN = sys.argv[sys.argv.index("--") + 1:]


def crease_of(edge):
    if bpy.app.version < (4, 0, 0):
        return edge.crease
    return edge.id_data.edge_creases.data[edge.index].value


def y_up(points):
    return np.asarray(points)[..., [0, 2, 1]] * (1, 1, -1)


def shown_points(frame, things=None):
    """What Blender shows, in the world, with Y up."""
    bpy.context.scene.frame_set(math.floor(frame), subframe=frame % 1)
    return y_up([each.matrix_world @ vertex.co
                 for each in bpy.context.evaluated_depsgraph_get().object_instances
                 if each.object.type == "MESH" and (not things or each.object.name in things)
                 for vertex in each.object.data.vertices])


def values(attribute, name="value"):
    return np.array([getattr(each, name) for each in attribute.data])


class BlenderTest(unittest.TestCase):
    def setUp(self):
        bpy.ops.wm.read_homefile(use_empty=True)
        folder = tempfile.TemporaryDirectory(prefix="ensue-test-")
        self.addCleanup(folder.cleanup)
        self.addCleanup(playback.forget)
        self.folder = Path(folder.name)
        self.scene = bpy.context.scene
        self.scene.frame_end = 4

    def ensue(self, *words):
        done = subprocess.run([ENSUE, *map(str, words)], cwd=self.folder, capture_output=True,
                              text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def export(self, **options):
        shares = list(export_scene(bpy.context, self.folder / "in.ensue", **options))
        self.assertEqual(shares, sorted(shares))
        cache = Cache(self.folder / "in.ensue")
        self.addCleanup(cache.close)
        return cache

    def load(self, name="out.ensue", **options):
        collection = bpy.data.collections.new("Result")
        self.scene.collection.children.link(collection)
        list(load_results(bpy.context, self.folder / name, collection, **options))
        return collection.objects

    def assert_same_points(self, shown, meant, tolerance=1e-5):
        self.assertEqual(len(shown), len(meant))
        self.assertLess(max(farthest_stray(shown, meant), farthest_stray(meant, shown)), tolerance)

    def assert_shows_frames(self, frames, things=None, metres=1):
        for frame in frames:
            self.assert_same_points(metres * shown_points(frame, things),
                                    Ply(self.folder / f"out.{frame:04d}.ply").points)


class Export(BlenderTest):
    def test_every_kind_of_motion_in_centimetres(self):
        self.scene.unit_settings.scale_length = 0.01
        self.scene.render.fps = 30
        add("cube", "Still", location=(1, 2, 3), rotation=(1, 2, 3)).scale = (1, -2, 3)
        key(add("cube", "Rigid"), "location", {1: (0, 0, 0), 4: (1, 2, 3)})
        add_arm()
        add("grid", "Growing").modifiers.new("", "BUILD").frame_duration = 4
        bpy.data.objects["Growing"].modifiers[0].frame_start = 0
        cache = self.export(samples=1)
        self.assertEqual({each["name"]: each["motion"] for each in cache.objects},
                         {"Still": "still", "Rigid": "rigid", "Arm": "deforming",
                          "Growing": "changing"})
        np.testing.assert_allclose(cache.times, np.arange(1, 5) / 30)
        self.ensue("convert", "in.ensue", "-o", "out.####.ply")
        self.assert_shows_frames([1, 2, 4], metres=0.01)
        self.ensue("convert", "in.ensue", "--object", "Still", "--frames", 1, "-o", "still.ply")
        self.assertAlmostEqual(Ply(self.folder / "still.ply").volume(), 8 * 6 * 0.01**3)

    def test_attributes(self):
        thing = add("cube", "Box")
        data = thing.data
        data.uv_layers.new(name="Rendered").active_render = True
        data.uv_layers["Rendered"].data[5].uv = (7, 8)
        if bpy.app.version < (4, 0, 0):
            data.edges[3].crease = 0.5
        else:
            data.edge_creases_ensure().data[3].value = 0.5
        data.edges[4].use_seam = True
        data.attributes.new("Age in days", "INT", "FACE").data[2].value = 9
        data.attributes.new("Color", "FLOAT_COLOR", "POINT")
        thing.vertex_groups.new(name="Soft").add([1, 6], 0.25, "REPLACE")
        mesh = self.export().pose(0, 0).mesh
        found = {name: each.values for name, each in mesh.attributes.items()}
        self.assertEqual(set(found), {"uv", "uv1", "normal", "crease", "seam", "age_in_days",
                                      "color_map", "soft"})
        self.assertEqual(mesh.face_start.tolist(), list(range(0, 25, 4)))
        self.assertEqual(found["uv"][5].tolist(), [7, 8])
        self.assertEqual(mesh.edges.tolist(), [list(data.edges[e].vertices) for e in (3, 4)])
        self.assertEqual((found["crease"].tolist(), found["seam"].tolist()),
                         ([[2.5], [0]], [[0], [1]]))
        self.assertEqual(found["age_in_days"].ravel().tolist(), [0, 0, 9, 0, 0, 0])
        self.assertEqual(found["soft"].ravel().tolist(), [0, 0.25, 0, 0, 0, 0, 0.25, 0])
        np.testing.assert_allclose(found["normal"][::4], y_up([f.normal for f in data.polygons]))

        self.ensue("convert", "in.ensue", "-o", "out.ensue")
        back = self.load(only=bool)[0].data
        self.assertEqual([(each.name, each.active_render) for each in back.uv_layers],
                         [("Rendered", True), ("UVMap", False)])
        self.assertEqual(*({(each.key, crease_of(each), each.use_seam) for each in mesh.edges}
                           for mesh in (back, data)))
        self.assertEqual(values(back.attributes["Age in days"])[2], 9)
        self.assertIn("Color", back.color_attributes)

    def test_skin_and_bind_pose(self):
        arm, rig = add_arm()
        sword = add("cube", "Sword")
        sword.parent, sword.parent_type, sword.parent_bone = rig, "BONE", "Lower"
        cache = self.export(frames=(3, 4), maps=["Lower"])
        skin = cache.objects[0]["skin"]
        self.assertEqual((skin["joints"], skin["parents"]), (["Upper", "Lower"], [-1, 0]))
        joints = np.frombuffer(cache.block(skin["indices"]), "<u4")
        self.assertEqual(joints.tolist(), [int(each.co.z > 1) for each in arm.data.vertices])
        np.testing.assert_allclose(cache.mesh(0).points,
                                   y_up([each.co for each in arm.data.vertices]), atol=1e-6)
        self.assertEqual({"lower", "upper"} & set(cache.mesh(0).attributes), {"lower"})
        self.assertEqual(cache.objects[1]["groups"], ["Lower", "Upper", "Rig"])
        self.assertEqual(rig.data.pose_position, "POSE")

    def test_instances_curves_and_collections(self):
        parts = bpy.data.collections.new("Parts")
        part = add("cone", "Part", location=(0, 0, 1))
        self.scene.collection.objects.unlink(part)
        parts.objects.link(part)
        props = bpy.data.collections.new("Props")
        self.scene.collection.children.link(props)
        for x in (3, 6):
            holder = bpy.data.objects.new(f"At{x}", None)
            holder.instance_type, holder.instance_collection = "COLLECTION", parts
            holder.location.x = x
            props.objects.link(holder)
        bpy.ops.curve.primitive_bezier_curve_add()
        bpy.context.object.name, bpy.context.object.data.bevel_depth = "Wire", 0.1
        cache = self.export()
        self.assertEqual({each["name"]: each["groups"] for each in cache.objects},
                         {"Wire": [], "At3.0": ["Part", "At3", "Props"],
                          "At6.0": ["Part", "At6", "Props"]})
        self.ensue("convert", "in.ensue", "-o", "out.####.ply")
        self.assert_shows_frames([0])
        self.assertEqual([each["groups"] for each in self.export(objects=[holder], grouped=False)
                          .objects], [["At6"]])

    def test_samples_between_frames_only_where_needed(self):
        knife = add("cube", "Knife")
        key(knife, "location", {1: (0, 0, 0), 2: (0, 0, 1), 2.5: (0, 0, -5), 3: (0, 0, 1)})
        heavy = add("grid", "Heavy", x_subdivisions=80, y_subdivisions=80)
        heavy.modifiers.new("", "WAVE")
        cache = self.export()
        np.testing.assert_allclose(24 * cache.times, [1, *np.arange(2, 3, 1 / 8), 3, 4])
        self.assertEqual(cache.table(5)["state"].tolist(), [UNSAMPLED, 1])
        self.ensue("convert", "in.ensue", "--fps", 96, "--frames", "9-10", "-o", "out.####.ply")
        for frame, share in ((9, 0.25), (10, 0.5)):
            before, after = shown_points(2, ["Heavy"]), shown_points(3, ["Heavy"])
            meant = [before + share * (after - before), shown_points(2 + share, ["Knife"])]
            np.testing.assert_allclose(Ply(self.folder / f"out.{frame:04d}.ply").points,
                                       np.concatenate(meant), atol=1e-6)

    def test_hidden_objects_are_evaluated_when_chosen_and_left_as_they_were(self):
        arm, rig = add_arm()
        meant = shown_points(4)
        add("cube", "Other")
        arm.hide_viewport = arm.hide_render = rig.hide_viewport = True
        self.scene.frame_set(2, subframe=0.5)
        self.assertEqual([each["name"] for each in self.export().objects], ["Other"])
        self.export(objects=[arm])
        self.ensue("convert", "in.ensue", "--frames", 4, "-o", "out.ply")
        self.assert_same_points(Ply(self.folder / "out.ply").points, meant)
        self.assertEqual((arm.hide_viewport, len(bpy.data.objects), self.scene.frame_current_final),
                         (True, 3, 2.5))

    def test_cancelling_and_failing_leave_nothing(self):
        thing = add("cube", "Box")
        steps = export_scene(bpy.context, self.folder / "in.ensue")
        next(steps), next(steps), next(steps)
        steps.close()
        steps = export_scene(bpy.context, self.folder / "in.ensue")
        next(steps)
        thing.name = "Crate"
        self.assertRaisesRegex(ExchangeError, "renamed or deleted", list, steps)
        thing.data.vertices[0].co.x = math.nan
        self.assertRaisesRegex(ExchangeError, "Crate has a point that is NaN", self.export)
        self.assertEqual((list(self.folder.iterdir()), self.scene.frame_current), ([], 1))

    def test_materials_and_camera(self):
        material, shader, tree = new_material(add("cube", "Box"), "Paint")
        shader.inputs["Metallic"].default_value = 0.25
        image = bpy.data.images.new("Painted", 2, 1)
        image.pixels = [1, 0, 0, 1, 0, 0.2, 1, 1]
        texture, mapping = tree.nodes.new("ShaderNodeTexImage"), tree.nodes.new("ShaderNodeMapping")
        texture.image = image
        placement = {"Location": (0.1, 0.2, 0), "Rotation": (0, 0, 0.3), "Scale": (2, 3, 1)}
        for name, value in placement.items():
            mapping.inputs[name].default_value = value
        tree.links.new(mapping.outputs[0], texture.inputs[0])
        tree.links.new(texture.outputs[0], shader.inputs["Base Color"])
        bpy.ops.object.camera_add(location=(0, -5, 1), rotation=(math.pi / 2, 0, 0))
        camera = bpy.context.object
        self.export()
        self.ensue("convert", "in.ensue", "-o", "out.glb", "-o", "out.ensue")

        gltf = Glb(self.folder / "out.glb").json
        corner = camera.data.view_frame(scene=self.scene)[0]
        self.assertAlmostEqual(gltf["cameras"][0]["perspective"]["yfov"],
                               2 * math.atan(corner.y / -corner.z), 5)
        node = next(each for each in gltf["nodes"] if "camera" in each)
        np.testing.assert_allclose(node["translation"] + node.get("rotation", [0, 0, 0, 1]),
                                   [0, 1, 5, 0, 0, 0, 1], atol=1e-6)
        # Blender's own glTF add-on is the judge of the texture's placement.
        name = "gltf2_blender_conversion" if bpy.app.version < (4, 3, 0) else "conversion"
        judge = importlib.import_module(f"io_scene_gltf2.blender.com.{name}")
        surface = gltf["materials"][0]["pbrMetallicRoughness"]
        moved = judge.texture_transform_gltf_to_blender(
            surface["baseColorTexture"]["extensions"]["KHR_texture_transform"])
        np.testing.assert_allclose([*moved["offset"], moved["rotation"], *moved["scale"]],
                                   [0.1, 0.2, 0.3, 2, 3], atol=1e-6)

        material.name = "Gone"
        built = self.load(only=bool)[0].material_slots[0].material.node_tree.nodes
        self.assertEqual(built["Principled BSDF"].inputs["Metallic"].default_value, 0.25)
        np.testing.assert_allclose(built["color map"].image.pixels, image.pixels)
        for name, value in placement.items():
            np.testing.assert_allclose(built["Mapping"].inputs[name].default_value, value, 0, 1e-6)


class Results(BlenderTest):
    def chop(self, *flags):
        self.export()
        self.ensue("chop", "in.ensue", "--food", "Carrot", "--knife", "Knife", "--result-only",
                   "--inside-resolution", 64, "-o", "out.ensue", "-o", "out.####.ply", *flags)
        return self.load()

    def render(self, frame):
        """From above, in flat light."""
        self.scene.frame_set(frame)
        if not self.scene.camera:
            bpy.ops.object.camera_add(location=(0, 0, 1))
            self.scene.camera = bpy.context.object
            self.scene.camera.data.type, self.scene.camera.data.ortho_scale = "ORTHO", 0.2
            self.scene.world = bpy.data.worlds.new("White")
            self.scene.world.color = (1, 1, 1)
            if self.scene.world.node_tree:  # as it always has since Blender 5.0
                self.scene.world.node_tree.nodes["Background"].inputs[0].default_value = (1,) * 4
        render = self.scene.render
        render.engine, render.filepath = "CYCLES", str(self.folder / "render.png")
        render.resolution_x = render.resolution_y = 48
        self.scene.cycles.samples, self.scene.cycles.use_denoising = 8, False
        bpy.ops.render.render(write_still=True)
        return np.array(bpy.data.images.load(render.filepath).pixels).reshape(48, 48, 4)

    def test_pieces_play_from_a_saved_file(self):
        self.scene.unit_settings.scale_length = 0.5
        add_kitchen()
        pieces = self.chop("--bend", 60)
        names = [each.name for each in pieces]
        self.assertTrue(any(each.data.shape_keys for each in pieces))
        piece = pieces["Carrot_piece1"].data
        inside = values(piece.attributes["internal"]) == 1
        self.assertEqual([each.material_index for each in piece.polygons], inside.tolist())
        self.assertEqual([each.name for each in piece.materials], ["Peel", "Carrot_inside"])
        self.assertEqual(set(map(crease_of, piece.edges)), {0, 1})
        read = {each.attribute_name for each in piece.materials[1].node_tree.nodes
                if each.type == "ATTRIBUTE" and any(out.is_linked for out in each.outputs)}
        self.assertEqual(read, {"surface_distance", "centroid_distance", "rest"})
        self.assertLessEqual(read, set(piece.attributes.keys()))

        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "saved.blend"))
        (self.folder / "out.ensue").unlink()
        bpy.ops.wm.open_mainfile(filepath=str(self.folder / "saved.blend"))
        self.assertEqual(tuple(bpy.data.images[0].size)[0], 64)
        self.assert_shows_frames(range(1, 13), names, metres=0.5)

    def test_a_second_bake_keeps_the_edits_to_the_inside(self):
        add_kitchen()
        pieces = self.chop("--until", "cut")
        bpy.data.materials["Carrot_inside"].node_tree.nodes["Grain"].mute = True
        bpy.data.batch_remove([each.data for each in pieces])
        material = self.load()["Carrot_piece1"].material_slots[1].material
        self.assertEqual((material.name, material.node_tree.nodes["Grain"].mute,
                          len(bpy.data.images)), ("Carrot_inside", True, 1))

    def test_a_procedural_texture_stays_in_place_on_the_pieces(self):
        food, *others = add_kitchen()
        tree = food.data.materials[0].node_tree
        checker = tree.nodes.new("ShaderNodeTexChecker")
        checker.inputs["Scale"].default_value = 3
        tree.links.new(checker.outputs[0], tree.nodes["Principled BSDF"].inputs["Base Color"])
        self.chop("--until", "cut")
        for each in others:
            each.hide_render = True
        bpy.data.collections["Result"].hide_render = True
        whole = self.render(12)
        bpy.data.collections["Result"].hide_render, food.hide_render = False, True
        self.assertGreater(np.ptp(whole[24, 12:36, 0]), 0.2)
        self.assertLess(np.abs(self.render(12) - whole).mean(), 0.002)

    def test_a_sheared_object_keeps_its_shape(self):
        parent = bpy.data.objects.new("Squash", None)
        self.scene.collection.objects.link(parent)
        add("cube", "Box", rotation=(0.5, 0.2, 0)).parent = parent
        key(parent, "scale", {1: (1, 1, 2), 4: (2, 1, 0.5)})
        self.export(samples=1)
        self.ensue("convert", "in.ensue", "-o", "out.ensue", "-o", "out.####.ply")
        self.assert_shows_frames([1, 2, 4], [self.load(only=bool)[0].name])

    def test_a_streamed_skin_blends_between_frames(self):
        add_arm()
        self.export(samples=1)
        thing = self.load("in.ensue", only=bool, stream=True)[0]
        bpy.app.handlers.frame_change_pre.append(lambda scene, _: playback.show_frame(scene))
        two, three = shown_points(2, ["Arm"]), shown_points(3, ["Arm"])
        for frame in (2.25, 2, 2.75, 3):
            np.testing.assert_allclose(shown_points(frame, [thing.name]),
                                       two + (frame - 2) * (three - two), atol=1e-6)

    def test_cycles_blurs_a_changing_mesh_by_its_velocities(self):
        ball = add("ico_sphere", "Ball", radius=0.02, rotation=(0, 0, math.pi / 2))
        velocity = ball.data.attributes.new("velocity", "FLOAT_VECTOR", "POINT")
        velocity.data.foreach_set("vector", [0, -0.04 * 24, 0] * len(velocity.data))
        key(ball.modifiers.new("", "DECIMATE"), "ratio", {1: 1, 4: 0.7})
        self.export()
        ball.hide_render = True
        self.load("in.ensue", only=bool)
        bpy.app.handlers.frame_change_pre.append(lambda scene, _: playback.show_frame(scene))
        # Over a whole frame's shutter it is smeared by the 4 cm, or 9.6 pixels, that it moves.
        self.scene.render.film_transparent, self.scene.render.motion_blur_shutter = True, 1
        variances = []
        for blur in (False, True):
            self.scene.render.use_motion_blur = blur
            cover = self.render(2)[..., 3].sum(axis=0)
            variances.append(np.cov(np.arange(48), aweights=cover, bias=True))
        self.assertAlmostEqual(math.sqrt(12 * (variances[1] - variances[0])), 9.6, delta=1.5)

    def test_liquid_plays_with_velocities_and_survives_losing_its_cache(self):
        ball = add("ico_sphere", "Ball", radius=0.02)
        key(ball, "location", {0: (-0.08, 0, 0), 4: (0.08, 0, 0)})
        self.export()
        self.ensue("liquid", "in.ensue", "--voxel", 0.005, "--detail", 1, "--preroll", 0,
                   "--cross-fade", 1, "--result-only", "-o", "out.ensue", "-o", "out.####.ply")
        liquid = self.load()["Liquid"]
        bpy.app.handlers.frame_change_pre.append(lambda scene, _: playback.show_frame(scene))
        self.assert_shows_frames([4, 1, 2], ["Liquid"])
        fields = Ply(self.folder / "out.0002.ply").vertex
        for name, prefix in (("velocity", "v"), ("rest", "rest_"), ("rest2", "rest2_")):
            np.testing.assert_allclose(y_up(values(liquid.data.attributes[name], "vector")),
                                       np.column_stack([fields[prefix + axis] for axis in "xyz"]))
        nodes = liquid.data.materials[0].node_tree.nodes
        self.assertLessEqual({"rest", "rest2", "rest_blend"}, set(nodes.keys()))

        whole = (self.folder / "out.ensue").read_bytes()
        (self.folder / "out.ensue").write_bytes(whole[:len(whole) // 2])
        self.scene.frame_set(3)
        self.assertRegex(playback.problem(liquid), "out.ensue is damaged")
        self.assertEqual(len(liquid.data.vertices), 0)
        (self.folder / "out.ensue").write_bytes(whole)
        self.assert_shows_frames([3], ["Liquid"])
        self.assertIsNone(playback.problem(liquid))


sys.exit(not unittest.main(argv=["", "-v", *CHOSEN], exit=False).result.wasSuccessful())
