"""Writing USD: usdchecker passes, USD shows what the PLY frames hold, and Ensue reads it back."""
import unittest

import numpy as np

from support import small_files, small_shots
from support.cli import Ply
from support.full_disk import run_with_room
from support.gltf import Builder, Glb
from support.usd import (FACES, POINTS, TETRAHEDRON, Z_UP, UsdTest, mesh, moved, prim, shown,
                         to_metres, world_points)

CENTIMETRES = 'metersPerUnit = 0.01\nupAxis = "Z"'
LIQUID = ["--character", "Worm", "--voxel", 0.1, "--preroll", 2, "--frames", "1-3", "--result-only"]


def rounded(value):
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items() if key != "extras"}
    if isinstance(value, list):
        return [rounded(item) for item in value]
    return round(value, 5) if isinstance(value, float) else value


class Writing(UsdTest):
    def worm(self):
        """A bending character, in centimetres with Z up."""
        small_shots.worm(8).save(self.folder / "worm.gltf")
        self.ensue("convert", self.save("empty.usda", prim("Camera", "Eye"), meta=CENTIMETRES),
                   "worm.gltf", "-o", "worm.usdc")
        return "worm.usdc"

    def assert_shows(self, name, frames, codes):
        """USD shows the PLY frames' points, and Ensue reads all of their data back."""
        self.assert_checked(name)
        stage, back = self.usd_reads(name, *codes), self.frames("convert", name)
        self.assertEqual(stage["range"], [min(frames), max(frames)])
        for code, prims in zip(codes, stage["times"]):
            meant, again = frames[code], back[code]
            tolerance = 1e-5 * np.ptp(meant.points)
            points = np.concatenate([world_points(stage, found) for found in shown(prims).values()])
            self.assert_near(np.sort(points, axis=0), np.sort(meant.points, axis=0), tolerance)
            self.assert_near(again.points, points, tolerance)
            self.assertAlmostEqual(again.volume() / meant.volume(), 1, places=4)
            for ours, theirs in ((meant.vertex, again.vertex), (meant.face, again.face)):
                for field in ours.keys() - {"vertex_indices", "material_index"}:
                    values = [np.sort(np.concatenate([np.ravel(row) for row in side[field]]))
                              for side in (theirs, ours)]
                    self.assert_near(*values, 1e-5 * max(1, np.abs(values[1]).max()))
        return stage

    def test_pieces_are_transforms_with_visibility_creases_and_subsets(self):
        self.save("shot.usda", prim("Cube", "Cheese", "double size = 4", moved((0, 0, 2))),
                  prim("Plane", "Board", "double width = 40", "double length = 40"),
                  prim("Cube", "Knife", "float3 xformOp:scale = (0.02, 4, 1)",
                       "double3 xformOp:translate.timeSamples = {1: (1, 0, 7), 6: (1, 0, 0.9), "
                       "10: (1, 0, 7)}",
                       'uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:scale"]'),
                  meta=CENTIMETRES)
        frames = self.frames("chop", "shot.usda", "--food", "Cheese", "--knife", "Knife",
                             "--direction", "0,-1,0", "--inside",
                             "cheese", "--inside-resolution", 64, "-o", "cut.usdz")
        stage = self.assert_shows("cut.usdz", frames, [1, 10])
        self.assertEqual([stage["unit"], stage["up"], stage["rate"]], [0.01, "Z", 24])
        before, after = ({path: found for path, found in shown(prims).items() if "piece" in path}
                         for prims in stage["times"])
        self.assertEqual([len(before), len(after), len(before.keys() & after.keys())], [1, 2, 0])
        for path, piece in after.items():
            self.assertEqual(piece["samples"]["points"], 0)
            self.assertEqual(piece["xformOp:scale"], [1, 1, 1])
            self.assertEqual(piece["subdivisionScheme"], "catmullClark")
            self.assertEqual(set(piece["creaseSharpnesses"]), {10})
            self.assertEqual([piece["interpolations"][name] for name in ("piece", "rest_x", "st")],
                             ["uniform", "vertex", "faceVarying"])
            self.assertAlmostEqual(max(piece["primvars:rest_z"]), 4, places=4)
            self.assertLess(len(piece["primvars:st"]), len(piece["primvars:st:indices"]))
            inside = stage["times"][1][f"{path}/internal"]
            self.assertEqual(inside["indices"], list(np.flatnonzero(piece["primvars:internal"])))
            self.assertIn("inside", inside["material"])
            picture = stage["times"][1][inside["material"] + "/Color"]["inputs:file"]
            self.assertRegex(picture, r"cut\.usdz\[textures/.*png\]")
        # The block's own edges are creased too, so that subdividing keeps its shape.
        smooth = self.frames("convert", "cut.usdz", "--object", "Cheese", "--subdivide", 2,
                             "--frames", 10)[10]
        self.assertAlmostEqual(smooth.volume() / 0.04**3, 1, delta=0.01)

    def test_a_deforming_mesh_has_one_topology_and_velocities(self):
        words = ["contact", self.worm(), "--skin", "Worm", "--collider", "Ball", "--result-only"]
        frames = self.frames(*words, "--frames", "0-3", "-o", "dent.usd", "-o", "dent.#.usda")
        stage = self.assert_shows("dent.usd", frames, [2])
        meant = (frames[3].points - frames[1].points) * 12
        self.assertGreater(np.abs(meant).max(), 0.1)
        for found in (stage, self.usd_reads("dent.2.usda", 2)):
            (worm,) = shown(found["times"][0]).values()
            self.assert_near(to_metres(found, worm["velocities"]), meant, 1e-4)
            self.assert_near(to_metres(found, worm["moved"]), frames[2].points + meant / 96, 1e-5)
            self.assertEqual(worm["samples"]["faceVertexIndices"], 0)
            self.assertIn("primvars:contact_depth", worm)

    def test_a_lone_frame_has_the_velocities_of_the_whole_shot(self):
        worm = self.worm()
        for effect in ["plates", "--count", 6], ["contact", "--collider", "Ball"]:
            words = [*effect, worm, "--skin", "Worm", "--result-only", "--frames"]
            self.ensue(*words, "1-3", "-o", "ply.#.ply")
            before, after = (Ply(self.folder / f"ply.{frame}.ply").points for frame in (1, 3))
            self.assertGreater(np.abs(after - before).max(), 0.01)
            self.ensue(*words, 2, "-o", "direct.usda")
            self.ensue(*words, "2-3", "-o", "run.#.usda", "--save", "shot.yaml")
            self.ensue("run", "shot.yaml")
            for name in "direct.usda", "run.2.usda":
                stage = self.usd_reads(name, 2)
                (found,) = shown(stage["times"][0]).values()
                self.assert_near(to_metres(stage, found["velocities"]), (after - before) * 12, 1e-4)

    def test_a_changing_mesh_has_its_own_velocities(self):
        frames = self.frames("liquid", self.worm(), *LIQUID, "--carry-color", 1, "-o", "tar.usdc")
        stage = self.assert_shows("tar.usdc", frames, [1, 3])
        self.assertNotEqual(len(frames[1].points), len(frames[3].points))
        (liquid,) = shown(stage["times"][1]).values()
        for names, found in ((["vx", "vy", "vz"], liquid["velocities"]),
                             (["rest_x", "rest_y", "rest_z"],
                              np.transpose([liquid[f"primvars:rest_{axis}"] for axis in "xyz"]))):
            self.assert_near(to_metres(stage, found),
                             np.transpose([frames[3].vertex[name] for name in names]), 1e-4)

    def test_plates_with_samples_between_frames(self):
        frames = self.frames("plates", self.worm(), "--skin", "Worm", "--count", 6, "--frames",
                             "0-3", "--samples", 2, "-o", "statue.usda")
        stage = self.assert_shows("statue.usda", frames, [0, 3])
        self.assertEqual(max(max(found["samples"].values(), default=0)
                             for found in stage["times"][0].values()), 7)

    def test_shear_mirrors_and_late_arrivals(self):
        matrix = "((1, 0, 0, 0), ({}, 1, 0, 0), (0, 0, {}, 0), (0, 0, 0, 1))".format
        self.save("a.usda", mesh(
            "Leans", f"matrix4d xformOp:transform.timeSamples = {{1: {matrix(0, -1)}, "
            f"3: {matrix(2, -3)}}}", 'uniform token[] xformOpOrder = ["xformOp:transform"]'),
            mesh("Late", moved("{0: (5, 0, 0), 2: (5, 0, 0), 3: (7, 0, 0)}"),
                 'token visibility.timeSamples = {0: "invisible", 2: "inherited"}'))
        self.assert_shows("b.usda", self.frames("convert", "a.usda", "-o", "b.usda"), range(4))

    def test_fields_that_come_and_go(self):
        for frame, (sides, field) in enumerate([(3, ""), (4, "heat"), (5, "")]):
            ring = [(np.cos(k), np.sin(k), k * k) for k in range(sides)]
            (self.folder / f"in.{frame}.obj").write_text(
                "o Fan\n" + "".join("v %f %f %f\n" % point for point in ring) +
                f"f {' '.join(str(k + 1) for k in range(sides))}\n" +
                (f"#:points attribute {field} value 1\n#= 1 2 3 4\n" if field else ""))
        self.ensue("convert", "in.#.obj", "-o", "a.usda")
        self.assertEqual([next(iter(shown(prims).values()))["primvars:heat"]
                          for prims in self.usd_reads("a.usda", 0, 1, 2)["times"]],
                         [[], [1, 2, 3, 4], []])

    def test_a_subdivision_surface_stays_one(self):
        self.save("a.usda", prim("Mesh", "Cage", FACES, POINTS), mesh("Polygons", moved((3, 0, 0))))
        self.ensue("contact", "a.usda", "--skin", "Cage", "--ground", 0.05, "-o", "b.usda",
                   "-o", "b.glb", "-o", "b.ply", "-o", "b.obj")
        found = shown(self.usd_reads("b.usda", 0)["times"][0])
        self.assertEqual({path: one["subdivisionScheme"] for path, one in found.items()},
                         {"/a/Cage": "catmullClark", "/a/Polygons": "none"})
        for name in ("b.glb", "b.ply", "b.obj"):
            self.assertEqual(len(self.frames("convert", name)[0].points), 8)

    def test_a_refined_surface_with_subsets_has_one_corner_topology(self):
        def on_corners(declaration, value):
            return f'{declaration} = {[value] * 12} (interpolation = "faceVarying")'

        top = prim("GeomSubset", "Top", "int[] indices = [3]",
                   'uniform token familyName = "materialBind"')
        body = [FACES, POINTS, on_corners("texCoord2f[] primvars:st", (0, 0)),
                on_corners("normal3f[] normals", (0, 0, 1))]
        self.save("a.usda", prim("Mesh", "Split", *body, top), prim("Mesh", "Whole", *body))
        self.ensue("convert", "a.usda", "-o", "b.usda")
        found = self.usd_reads("b.usda", 0)["times"][0]
        self.assertEqual([[name for name in found[path] if name.endswith(":indices")]
                          for path in ("/a/Split", "/a/Whole")],
                         [[], ["primvars:normals:indices", "primvars:st:indices"]])

    def test_units_given_by_flags_are_kept(self):
        (self.folder / "a.obj").write_text("v 0 0 0\nv 2 0 0\nv 0 0 4\nf 1 2 3\n")
        self.ensue("convert", "a.obj", "--unit", 0.0254, "--up", "z", "-o", "a.usda")
        stage = self.usd_reads("a.usda", 0)
        self.assertEqual([stage["unit"], stage["up"]], [0.0254, "Z"])
        (found,) = shown(stage["times"][0]).values()
        self.assert_near(found["points"], [(0, 0, 0), (2, 0, 0), (0, 0, 4)])

    def test_awkward_names_stay_text(self):
        names = ['a "b" @c@', "1st", "x/y.z", "x_y_z", "x_y_z", "Möhre 🥕",
                 "line\nbreak\\", "Materials"]
        gltf = Builder()
        gltf.node(name="set dressing", children=[gltf.node(name=name, mesh=gltf.mesh())
                                                 for name in names])
        gltf.save(self.folder / "names.gltf")
        for name in ("it's [here] $x.usda", "UPPER.USDZ"):
            self.ensue("convert", "names.gltf", "-o", name)
            objects = self.info(name)["objects"]
            self.assertEqual([found["name"] for found in objects], names)
            self.assertEqual(objects[0]["groups"][:2], ["set dressing", "names"])
        self.assert_checked("it's [here] $x.usda")

    def test_materials_textures_and_cameras_come_back(self):
        gltf = Builder()
        turned = {"KHR_texture_transform": {"offset": [0.25, 0.5], "scale": [2, 3], "rotation": 1}}
        image = gltf.add("images", uri="paint.png", name="paint")
        (self.folder / "paint.png").write_bytes(small_files.picture())
        texture = {"index": gltf.add("textures", source=image), "texCoord": 1, "extensions": turned}
        material = gltf.add("materials", name="Paint", alphaMode="MASK", alphaCutoff=0.25,
                            doubleSided=True, normalTexture=texture, emissiveFactor=[0, 0.5, 0],
                            pbrMetallicRoughness={
                                "baseColorFactor": [0.5, 0.25, 1, 0.75], "roughnessFactor": 0.25,
                                "baseColorTexture": texture, "metallicRoughnessTexture": texture})
        uvs = {f"TEXCOORD_{n}": TETRAHEDRON[:, n:n + 2] for n in (0, 1)}
        gltf.node(name="M", mesh=gltf.mesh(attributes=uvs, material=material))
        gltf.node(name="Eye", translation=[1, 2, 3], camera=gltf.add(
            "cameras", type="perspective", perspective={"yfov": 0.5, "aspectRatio": 2, "znear": 1}))
        gltf.save(self.folder / "a.gltf")
        self.ensue("convert", self.save("z.usda", mesh("Z"), meta=CENTIMETRES), "a.gltf",
                   "--object", "M", "-o", "out/a.usda", "-o", "direct.glb")
        self.assert_checked("out/a.usda")
        prims = self.usd_reads("out/a.usda", 0)["times"][0]
        self.assert_near(np.array(prims["/a/Eye"]["matrix"])[2:, :3] @ Z_UP,
                         [(0, 0, 1), (100, 200, 300)])
        # Both ways of placing the picture take the UV (0.1, 0.2) to the same place in it.
        placement = prims["/a/Materials/Paint/ColorPlacement"]
        turn = np.exp(1j * np.radians(placement["inputs:rotation"]))
        usd = complex(*np.multiply((0.1, 0.2), placement["inputs:scale"])) * turn + complex(
            *placement["inputs:translation"])
        khronos = complex(0.1 * 2, 0.8 * 3) * np.exp(-1j) + complex(0.25, 0.5)
        self.assert_near([usd.real, 1 - usd.imag], [khronos.real, khronos.imag])

        self.ensue("convert", "out/a.usda", "-o", "back.glb")
        direct, back = Glb(self.folder / "direct.glb"), Glb(self.folder / "back.glb")
        self.assertEqual(back.view(back.json["images"][0]["bufferView"]), small_files.picture())
        self.assertEqual(len(back.json["images"]), 1)
        for kind in ("materials", "cameras"):
            self.assertEqual(rounded(back.json[kind]), rounded(direct.json[kind]))

    def test_the_same_bytes_on_any_number_of_threads(self):
        worm = self.worm()
        for threads in (1, 3):
            self.ensue("convert", worm, "--threads", threads,
                       *(f"--output={threads}/a.{kind}" for kind in ("usda", "usdc", "usdz")))
        for kind in ("usda", "usdc", "usdz"):
            self.assertEqual(*((self.folder / f"{n}/a.{kind}").read_bytes() for n in (1, 3)))

    def test_a_full_disk_leaves_the_old_file(self):
        self.ensue("convert", self.worm(), "-o", "a.ensue", "-o", "a.usda")
        cache, text = ((self.folder / name).stat().st_size for name in ("a.ensue", "a.usda"))
        room = (cache + text) // 2  # so that it is ensue-usd that runs out
        self.assertLess(cache, room)
        (self.folder / "out").mkdir()
        (self.folder / "out/a.usda").write_text("old")
        done = run_with_room(self.folder / "out", room, "convert", "../a.ensue", "-o", "a.usda")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, "a.usda cannot be written.*TMPDIR")
        self.assertEqual([path.read_text() for path in (self.folder / "out").iterdir()], ["old"])

    def test_a_package_that_is_cut_short_gets_no_name(self):
        gltf = Builder()
        gltf.node(mesh=gltf.mesh())
        self.ensue("convert", gltf.save(self.folder / "a.gltf"), "-o", "a.usdz")
        room = (self.folder / "a.usdz").stat().st_size - 1
        (self.folder / "out").mkdir()
        done = run_with_room(self.folder / "out", room, "convert", "../a.gltf", "-o", "a.usdz")
        self.assertRegex(done.stderr, "a.usdz cannot be written.*TMPDIR")
        self.assertEqual(list((self.folder / "out").iterdir()), [])


if __name__ == "__main__":
    unittest.main()
