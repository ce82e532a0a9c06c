"""Reading USD: the public test files against their references, and small stages against sums."""
import json
import shutil
import subprocess
import unittest

import numpy as np
from PIL import Image

from support.cli import ENSUE, CliTest
from support.gltf import Glb
from support.peers import area_vectors
from support.usd import (FACES, POINTS, POLYGONS, TETRAHEDRON, Z_UP, UsdTest, mesh, moved, prim,
                         shown, world_points)

RANGE = "metersPerUnit = 1\nstartTimeCode = 0\nendTimeCode = 2"


def normals_of(ply):
    return np.concatenate(ply.face["corner_normal"]).reshape(-1, 3)


class PublicFiles(UsdTest):
    def test_points_are_where_usd_itself_puts_them(self):
        for name, frame in (("AnimCube.usda", 4), ("BoxAnimated.usdz", 45), ("CesiumMan.usdz", 30),
                            ("RiggedFigure.usdz", 17), ("animated_cube_translation.usda", 60)):
            with self.subTest(name):
                path = self.data(f"assets/usd/{name}")
                if name.endswith("z"):  # skins cannot be baked over a package
                    shutil.unpack_archive(path, self.folder / name, "zip")
                    stage = self.usd_reads(next((self.folder / name).glob("*.usdc")), frame)
                else:
                    stage = self.usd_reads(path, frame)
                meant = np.concatenate([world_points(stage, found)
                                        for found in shown(stage["times"][0]).values()])
                ply = self.frames("convert", path, "--frames", frame)[frame]
                self.assert_near(ply.points, meant, 1e-5 * np.ptp(meant))

    def test_skins_and_blend_shapes_match_their_baked_twins(self):
        for name, count in (("lbs", 30), ("blendshapes", 131)):
            live, baked = (self.frames("convert", self.data(f"assets/usd/{name}{kind}.usda"))
                           for kind in ("", ".baked"))
            self.assertEqual(sorted(live), list(range(1, count + 1)))
            self.assertGreater(np.abs(live[1].points - live[count // 2].points).max(), 1e-3)
            for frame in live:
                self.assert_near(live[frame].points, baked[frame].points, 2e-7)

    def test_converted_characters_take_the_poses_of_their_gltf_originals(self):
        poses = json.loads(self.data("assets/poses.json").read_text())["files"]
        for name in ("characters/CesiumMan", "characters/RiggedFigure", "gltf/BoxAnimated"):
            path = self.data(f"assets/usd/{name.split('/')[1]}.usdz")
            for pose in poses[f"{name}.glb"]["clips"][0]["poses"]:
                with self.subTest(name=name, time=pose["time"]):
                    ply = self.frames("convert", path, "--fps", 1 / pose["time"], "--frames", 1)[1]
                    self.assert_near([ply.points.min(0), ply.points.max(0)],
                                     [pose["min"], pose["max"]], 2e-3)
                    area = np.linalg.norm(area_vectors(ply.points[ply.triangles()]), axis=1).sum()
                    self.assertAlmostEqual(area / pose["area"], 1, delta=1e-3)

    def test_a_skin_keeps_its_joints_texture_and_bind_pose(self):
        twins = [self.data("assets/usd/CesiumMan.usdz"),
                 self.data("assets/characters/CesiumMan.glb")]
        joints = [sorted(self.info(path)["objects"][0]["joints"]) for path in twins]
        self.assertEqual(*joints)
        rests = []
        for path in twins:
            ply = self.frames("chop", path, self.save("blade.usda", prim("Plane", "Blade")),
                              "--food", "CesiumMan", "--surfaces", "Blade", "--until", "cut",
                              "--rest", "bind", "--frames", 9, "--inside", "plain",
                              "--result-only")[9]
            rests.append([[f(ply.vertex[f"rest_{axis}"]) for axis in "xyz"] for f in (min, max)])
        self.assert_near(*rests, 1e-4)
        self.ensue("convert", twins[0], "--frames", 1, "-o", "man.glb")
        (image,) = Glb(self.folder / "man.glb").json["images"]
        self.assertEqual(image["mimeType"], "image/jpeg")


class SmallStages(UsdTest):
    def test_layers_references_payloads_and_variants_are_composed(self):
        self.save("parts/asset.usda", prim(
            "Xform", "Asset", 'variantSet "place" = {\n"near" {\n', mesh("Body"), '}\n"far" {\n',
            mesh("Body", moved((0, 0, 5))), "}\n}",
            meta='variants = { string place = "near" }\nprepend variantSets = "place"'),
            meta='defaultPrim = "Asset"')
        self.save("parts/motion.usda",
                  'over "A" {\n' + moved("{0: (0, 0, 0), 1: (4, 0, 0)}") + "\n}")
        self.save("shot.usda", prim("", "A", meta="references = @parts/asset.usda@"),
                  prim("", "B", meta='payload = @parts/asset.usda@\n'
                                     'variants = { string place = "far" }'),
                  prim("", "Off", meta="references = @parts/asset.usda@\nactive = false"),
                  meta=RANGE + "\nsubLayers = [@parts/motion.usda@ (scale = 2)]")
        self.assert_near(self.frames("convert", "shot.usda")[1].points,
                         [*TETRAHEDRON + (2, 0, 0), *TETRAHEDRON + (0, 0, 5)])
        self.assert_near(self.frames("convert", "shot.usda", "--object", "/B/*")[1].points,
                         TETRAHEDRON + (0, 0, 5))
        refusal = self.ensue("convert", "shot.usda", "-o", "parts/motion.usda", status=2).stderr
        self.assertIn("also an input", refusal)

    def test_value_clips_play(self):
        for number in (0, 1):
            self.save(f"clip{number}.usda", prim("Mesh", "M", "point3f[] points.timeSamples = {"
                      f"{number}: {[tuple(p) for p in TETRAHEDRON * (number + 1)]} }}"))
        self.save("shot.usda", prim("Mesh", "M", FACES, POLYGONS, meta="""clips = {
            dictionary default = {
                asset[] assetPaths = [@clip0.usda@, @clip1.usda@]
                double2[] active = [(0, 0), (1, 1)]
                string primPath = "/M"
            } }"""))
        self.assert_near(self.frames("convert", "shot.usda")[1].points, 2 * TETRAHEDRON)

    def test_units_axis_and_time_codes(self):
        self.save("a.usda", mesh("M", moved("{600: (0, 0, 0), 1200: (0, 0, 100)}")),
                  meta='metersPerUnit = 0.001\nupAxis = "Z"\ntimeCodesPerSecond = 600\n'
                       "framesPerSecond = 30")
        frames = self.frames("convert", "a.usda")
        self.assertEqual(sorted(frames), list(range(30, 61)))
        self.assert_near(frames[45].points, (TETRAHEDRON + (0, 0, 50)) @ Z_UP / 1000, 1e-8)

    def test_samples_between_frames_are_kept(self):
        self.save("a.usda", mesh("M", moved("{0: (0, 0, 0), 0.5: (0, 8, 0), 1: (0, 0, 0)}")))
        self.ensue("convert", "a.usda", "--samples", 4, "-o", "a.pc2")
        samples = np.fromfile(self.folder / "a.pc2", np.float32, offset=32).reshape(-1, 4, 3)
        self.assert_near(samples[:, 0, 1], [0, 4, 8, 4, 0])

    def test_splines_play(self):
        self.save("a.usda", mesh(
            "M", "double xformOp:translateX.spline = { 0: 0; post linear, 2: 4; post linear, }",
            'uniform token[] xformOpOrder = ["xformOp:translateX"]'), meta=RANGE)
        self.assert_near(self.frames("convert", "a.usda")[1].points, TETRAHEDRON + (2, 0, 0))

    def test_only_what_a_render_shows_is_read(self):
        blinks = 'token visibility.timeSamples = {0: "inherited", 1: "invisible", 2: "inherited"}'
        self.save("a.usda", prim("Xform", "Lid", blinks, mesh("Blinks")),
                  prim("Scope", "Gone", 'token visibility = "invisible"', mesh("Hidden")),
                  prim("Scope", "Low", 'uniform token purpose = "proxy"', mesh("Proxy")),
                  mesh("Guide", 'uniform token purpose = "guide"'),
                  mesh("Final", 'uniform token purpose = "render"'),
                  'class "Kind" {\n' + mesh("Abstract") + "}")
        self.assertEqual([o["name"] for o in self.info("a.usda")["objects"]], ["Blinks", "Final"])
        frames = self.frames("convert", "a.usda")
        self.assertEqual([len(frames[f].points) for f in range(3)], [8, 4, 8])

    def test_instances_and_nested_point_instancers(self):
        inner = prim("PointInstancer", "Pair", "rel prototypes = </Crowd/Kinds/Pair/Pea>",
                     "int[] protoIndices = [0, 0]", "point3f[] positions = [(0, 0, 0), (0, 3, 0)]",
                     mesh("Pea", moved((0, 0, 1))))
        self.save("a.usda", 'class "Kind" {\n' + mesh("Body") + "}",
                  *(prim("Xform", name, moved((x, 0, 0)),
                         meta="instanceable = true\nreferences = </Kind>")
                    for name, x in (("Left", -9), ("Right", 9))),
                  prim("PointInstancer", "Crowd", moved((100, 0, 0)),
                       "rel prototypes = [</Crowd/Kinds/Rock>, </Crowd/Kinds/Pair>]",
                       "int[] protoIndices.timeSamples = {0: [0], 1: [1, 0]}",
                       "int64[] ids.timeSamples = {0: [7], 1: [8, 7]}",
                       "int64[] invisibleIds.timeSamples = {0: [], 2: [7]}",
                       "point3f[] positions.timeSamples = {0: [(1, 0, 0)], "
                       "1: [(9, 0, 0), (2, 0, 0)]}",
                       "float3[] scales.timeSamples = {0: [(1, 1, 1)], 1: [(2, 2, 2), (1, 1, 1)]}",
                       'over "Kinds" {\n' + mesh("Rock") + inner + "}"))
        self.assertEqual([o["name"] for o in self.info("a.usda")["objects"]],
                         ["Body", "Body", "Rock.7", "Pea.8.0", "Pea.8.1"])
        frames = self.frames("convert", "a.usda")
        self.assert_near(frames[1].points, [
            *TETRAHEDRON - (9, 0, 0), *TETRAHEDRON + (9, 0, 0), *TETRAHEDRON + (102, 0, 0),
            *2 * TETRAHEDRON + (109, 0, 2), *2 * TETRAHEDRON + (109, 6, 2)])
        self.assertEqual([len(frames[f].points) for f in range(3)], [12, 20, 16])

    def test_faces_point_outwards_whatever_the_hand_or_mirror(self):
        corner_uvs = [(k, 0) for k in (0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2)]
        self.save("left.usda", prim(
            "Mesh", "M", POINTS, POLYGONS, 'uniform token orientation = "leftHanded"',
            "int[] faceVertexCounts = [3, 3, 3, 3]",
            f"int[] faceVertexIndices = {[u for u, _ in corner_uvs]}",
            f'texCoord2f[] primvars:st = {corner_uvs} (interpolation = "faceVarying")'))
        self.save("mirror.usda", mesh("M", "float3 xformOp:scale = (-1, 1, 1)",
                                      'uniform token[] xformOpOrder = ["xformOp:scale"]'))
        self.assertAlmostEqual(self.frames("convert", "mirror.usda")[0].volume(), 1 / 6)
        left = self.frames("convert", "left.usda")[0]
        self.assertAlmostEqual(left.volume(), 1 / 6)
        self.assert_near(np.array(left.face["texcoord"])[:, ::2], left.face["vertex_indices"])

    def test_solids_have_their_volumes_and_axes(self):
        along_x = ("double radius = 1", "double height = 4", 'uniform token axis = "X"')
        for kind, body, volume, size in (
                ("Cube", ["double size = 3"], 27, (3, 3, 3)),
                ("Sphere", [], 4 / 3 * np.pi, (2, 2, 2)),
                ("Cylinder", along_x, 4 * np.pi, (4, 2, 2)),
                ("Cone", along_x[:2], 4 / 3 * np.pi, (2, 2, 4)),
                ("Capsule", along_x, 16 / 3 * np.pi, (6, 2, 2)),
                ("Plane", ["double width = 5", along_x[2]], 0, (0, 2, 5))):
            with self.subTest(kind):
                ply = self.frames("convert", self.save("a.usda", prim(kind, "S", *body)))[0]
                self.assertAlmostEqual(ply.volume(), volume, delta=0.01 * volume)
                self.assert_near(np.ptp(ply.points, axis=0), size)

    def test_primvars_subsets_and_holes(self):
        self.save("a.usda", mesh(
            "M", "int[] holeIndices = [1]",
            'float[] primvars:fx:Soft = [0.25, 0.5] (interpolation = "vertex")',
            "int[] primvars:fx:Soft:indices = [1, 0, 0, 1]",
            'int[] primvars:tag = [5, 6, 7, 8] (interpolation = "uniform")',
            'float[] primvars:short = [1] (interpolation = "vertex")',
            prim("GeomSubset", "Cheek", "int[] indices = [1, 3]")))
        ply = self.frames("convert", "a.usda")[0]
        self.assert_near(ply.vertex["fx_soft"], [0.5, 0.25, 0.25, 0.5])
        self.assert_near([ply.face["tag"], ply.face["cheek"]], [[5, 7, 8], [0, 0, 1]])
        self.assertIn("wrong number of vertex values in short", self.ensue("info", "a.usda").stderr)

    def test_creases_steer_subdivision(self):
        self.save("a.usda", prim("Mesh", "M", FACES, POINTS, "int[] creaseLengths = [4, 3, 2]",
                                 "int[] creaseIndices = [0, 1, 2, 0, 0, 3, 1, 2, 3]",
                                 "float[] creaseSharpnesses = [10, 10, 10]"))
        smooth = self.frames("convert", "a.usda", "--subdivide", 2)[0]
        self.assertAlmostEqual(smooth.volume(), 1 / 6)

    def test_a_changing_mesh_holds_its_faces_and_moves_by_its_velocities(self):
        points = [tuple(p) for p in TETRAHEDRON]
        self.save("a.usda", prim(
            "Mesh", "M", "int[] faceVertexCounts.timeSamples = {0: [3], 2: [4]}",
            "int[] faceVertexIndices.timeSamples = {0: [0, 1, 2], 2: [0, 1, 2, 3]}",
            f"point3f[] points.timeSamples = {{0: {points}, 2: {points[::-1]}}}",
            f"vector3f[] velocities.timeSamples = {{0: {[(0, 0, 2400)] * 4}}}"),
            meta='upAxis = "Z"')
        frames = self.frames("convert", "a.usda")
        self.assertEqual([len(frames[f].face["vertex_indices"][0]) for f in range(3)], [3, 3, 4])
        self.assert_near(frames[1].points, TETRAHEDRON @ Z_UP / 100 + (0, 1, 0))
        self.assert_near(frames[1].vertex["vy"], [24] * 4, 1e-5)

    def test_a_mesh_may_start_with_no_points(self):
        points = POINTS.replace(" = ", ".timeSamples = {0: [], 1: ") + "}"
        frames = self.frames("convert", self.save("a.usda", prim("Mesh", "M", FACES, points)))
        self.assertEqual([len(frames[f].points) for f in (0, 1)], [0, 4])

    def test_an_instancer_s_velocities_do_not_move_a_still(self):
        for key in (" = [(1, 0, 0)]", ".timeSamples = {0: [(1, 0, 0)]}"):
            self.save("a.usda", prim("PointInstancer", "P", "rel prototypes = </P/M>", mesh("M"),
                                     "int[] protoIndices = [0]", f"point3f[] positions{key}",
                                     f"vector3f[] velocities{key}"))
            self.assert_near(self.frames("convert", "a.usda")[0].points, TETRAHEDRON + (1, 0, 0))

    def test_skinned_normals_turn_with_their_joint(self):
        rest = "((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))"
        skeleton = prim("Skeleton", "S", 'uniform token[] joints = ["a", "a/b"]',
                        f"uniform matrix4d[] bindTransforms = [{rest}, {rest}]",
                        f"uniform matrix4d[] restTransforms = [{rest}, {rest}]",
                        "rel skel:animationSource = <A>",
                        prim("SkelAnimation", "A", 'uniform token[] joints = ["a/b"]',
                             "quatf[] rotations.timeSamples = {0: [(1, 0, 0, 0)], "
                             "2: [(0, 0, 0, 1)]}",
                             "float3[] translations = [(0, 0, 0)]", "half3[] scales = [(1, 1, 1)]"),
                        meta='prepend apiSchemas = ["SkelBindingAPI"]')
        body = mesh("M", "rel skel:skeleton = <../S>", 'uniform token[] skel:joints = ["a/b"]',
                    'int[] primvars:skel:jointIndices = [0, 0, 0, 0] (interpolation = "vertex")',
                    'float[] primvars:skel:jointWeights = [1, 1, 1, 1] (interpolation = "vertex")',
                    f'normal3f[] normals = {[(1, 0, 0)] * 12} (interpolation = "faceVarying")',
                    meta='prepend apiSchemas = ["SkelBindingAPI"]')
        self.save("a.usda", 'class SkelRoot "Kind" {\n' + skeleton + body + "}",
                  prim("SkelRoot", "Extra", moved((5, 0, 0)),
                       meta="instanceable = true\nreferences = </Kind>"))
        ply = self.frames("convert", "a.usda")[1]
        self.assert_near(ply.points, TETRAHEDRON @ [[0, 1, 0], [-1, 0, 0], [0, 0, 1]] + (5, 0, 0))
        self.assert_near(normals_of(ply), [(0, 1, 0)] * 12)

    def test_preview_materials_and_cameras(self):
        Image.new("L", (2, 2), 51).save(self.folder / "rough.png")
        bound = 'prepend apiSchemas = ["MaterialBindingAPI"]'
        surface = 'uniform token info:id = "UsdPreviewSurface"\ntoken outputs:surface'
        self.save("a.usda", mesh(
            "M", "color3f[] primvars:displayColor = [(0, 0, 1)]",
            f'texCoord2f[] primvars:st = {[(0, 0)] * 4} (interpolation = "vertex")',
            prim("GeomSubset", "Top", "int[] indices = [3]", "rel material:binding = </Red>",
                 meta=bound)),
            prim("Material", "Red", "color3f inputs:paint = (1, 0, 0)",
                 "token outputs:surface.connect = </Red/S.outputs:surface>",
                 prim("Shader", "S", surface, "float inputs:metallic = 0.5",
                      "color3f inputs:diffuseColor.connect = </Red.inputs:paint>",
                      "float inputs:roughness.connect = </Red/T.outputs:r>"),
                 prim("Shader", "T", 'uniform token info:id = "UsdUVTexture"',
                      "asset inputs:file = @rough.png@", "float outputs:r")),
            prim("Camera", "Eye", "float focalLength = 12", "float verticalAperture = 24",
                 "float horizontalAperture = 48"))
        self.ensue("convert", "a.usda", "-o", "a.glb")
        glb = Glb(self.folder / "a.glb")
        red, blue = (m["pbrMetallicRoughness"] for m in glb.json["materials"])
        self.assertEqual([red["baseColorFactor"], red["metallicFactor"], blue["baseColorFactor"]],
                         [[1, 0, 0, 1], 0.5, [0, 0, 1, 1]])
        (self.folder / "packed.png").write_bytes(glb.view(glb.json["images"][0]["bufferView"]))
        self.assertEqual(Image.open(self.folder / "packed.png").getpixel((0, 0))[1:], (51, 255))
        lens = glb.json["cameras"][0]["perspective"]
        self.assert_near([lens["yfov"], lens["aspectRatio"]], [np.pi / 2, 2])

    def test_what_is_missing_is_warned_of(self):
        self.save("a.usda", mesh("M"), prim("", "Set", meta="references = @lost.usda@"),
                  prim("BasisCurves", "Hair"),
                  mesh("Arm", "int[] primvars:skel:jointIndices = [0]"))
        warnings = self.ensue("info", "a.usda").stderr
        self.assertRegex(warnings, "warning: a.usda: .*lost.usda")
        self.assertIn("/Arm has joint weights but is not skinned", warnings)
        self.assertIn("BasisCurves prims are left out", warnings)

    def test_units_that_only_a_sublayer_states_are_warned_of(self):
        self.save("a.usda", mesh("M"))
        self.save("root.usda", meta="subLayers = [@a.usda@]")
        self.assertIn("read with metersPerUnit 0.01", self.ensue("info", "root.usda").stderr)
        self.assertEqual(self.ensue("info", "a.usda").stderr, "")

    def test_bad_stages_are_refused(self):
        three = POINTS.replace(", (0, 0, 1)", "")
        for cause, body, meta in (
                ("faces that do not match", prim("Mesh", "M", FACES, three), ""),
                ("NaN", prim("Mesh", "M", FACES, POINTS.replace("1", "nan")), ""),
                ("creases", prim("Mesh", "M", FACES, POINTS, "int[] creaseLengths = [2]"), ""),
                ("own prototype", prim("Xform", "X", prim(
                    "PointInstancer", "P", "rel prototypes = </X>", "int[] protoIndices = [0]",
                    "point3f[] positions = [(0, 0, 0)]")), ""),
                ("too long", mesh("M"), "startTimeCode = 0\nendTimeCode = 1e12"),
                ("metersPerUnit", mesh("M"), "metersPerUnit = 0"),
                ("shows no surfaces", prim("Xform", "X"), ""),
                ("export it again", "def Mesh {", "")):
            with self.subTest(cause):
                self.save("bad.usda", body, meta=meta)
                done = self.ensue("convert", "bad.usda", "-o", "out.glb", status=1)
                self.assertRegex(done.stderr, f"bad.usda.*{cause}")
        self.ensue("convert", self.save("good.usda", mesh("M")), "-o", "whole.usdc")
        (self.folder / "cut.usdc").write_bytes((self.folder / "whole.usdc").read_bytes()[:-200])
        done = self.ensue("convert", "cut.usdc", "-o", "out.glb", status=1)
        self.assertIn("cut.usdc", done.stderr)
        self.assertFalse((self.folder / "out.glb").exists())


class WithoutTheProgram(CliTest):
    def test_the_message_names_the_command_that_installs_it(self):
        shutil.copy(ENSUE, self.folder / "ensue")
        (self.folder / "a.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        for name, remedy in (("a.usdz", "./run setup usd"), ("a.vdb", "./run build")):
            (self.folder / name).write_text("anything")
            for words in (["info", name], ["convert", "a.obj", "-o", f"new/{name}"]):
                done = subprocess.run(["./ensue", *words], cwd=self.folder, env={"PATH": ""},
                                      capture_output=True, text=True, check=False)
                self.assertEqual(done.returncode, 1)
                self.assertRegex(done.stderr, f"{name}: .*`{remedy}`")


if __name__ == "__main__":
    unittest.main()
