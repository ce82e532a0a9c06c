"""Whole shots of plates through the command line."""
import json
import unittest

import numpy as np
from PIL import Image
from support.cli import Ply
from support.plates import PlatesTest, areas, grid, labelled_triangles


def squeeze(x, y, t):
    return (x - 0.5) * (1 - 0.25 * t), y * (1 + 0.05 * t), 0


def gltf_of(path):
    data = path.read_bytes()
    return json.loads(data[20:20 + int.from_bytes(data[12:16], "little")])


class Generated(PlatesTest):
    def setUp(self):
        super().setUp()
        self.write_shot("skin", squeeze, 12)

    def frame(self, number, *words, skin="skin.####.obj"):
        self.ensue("plates", skin, "--count", 12, "--frames", f"{number}-{number}", *words,
                   "-o", "out.####.ply")
        return Ply(self.folder / f"out.{number:04}.ply")

    def test_plates_are_closed_solids_of_the_thickness_over_the_skin(self):
        ply = self.frame(0, "--thickness", 0.02)
        self.assertEqual(set(ply.face["piece"]), set(range(-1, 12)))
        self.assertAlmostEqual(sum(ply.volume(piece) for piece in range(12)), 0.02, places=5)
        self.assertLess(ply.points[ply.triangles(-1), 2].max(), -0.02)
        ply.face["vertex_indices"] = [face for face, piece in zip(
            ply.face["vertex_indices"], ply.face["piece"]) if piece >= 0]
        self.assertTrue(ply.is_closed())

    def test_no_thickness_gives_single_sheets(self):
        sizes = areas(self.frame(0, "--thickness", 0))
        self.assertAlmostEqual(sizes.pop(-1), 1, places=5)
        self.assertAlmostEqual(sum(sizes.values()), 1, places=5)

    def test_the_skins_uvs_stay_on_the_plates(self):
        rest, moved = self.frame(0), self.frame(12)
        for face, uvs in zip(rest.face["vertex_indices"], moved.face["texcoord"]):
            np.testing.assert_allclose(uvs.reshape(-1, 2), rest.points[face, :2] + (0.5, 0),
                                       atol=1e-5)
        self.assertEqual(moved.vertex["separation"].max(), 1)
        self.assertGreater(moved.vertex["buckle"].max(), 0)

    def test_the_frame_rate_changes_nothing(self):
        self.ensue("convert", "skin.####.obj", "-o", "skin.glb")
        slow = self.frame(12, "--preset", "clay", "--fps", 24, skin="skin.glb")
        self.ensue("plates", "skin.glb", "--count", 12, "--preset", "clay", "--fps", 60,
                   "--frames", "27-30", "-o", "fast.####.ply")
        fast = [Ply(self.folder / f"fast.00{frame}.ply") for frame in (27, 28, 29, 30)]
        self.assertGreater(slow.face["piece"].max(), 11)
        np.testing.assert_allclose(fast[-1].points, slow.points, atol=1e-6)
        steps = [np.abs(b.points - a.points).mean() for a, b in zip(fast, fast[1:])]
        self.assertLess(max(steps), 1.5 * min(steps))

    def test_a_shot_that_starts_away_from_its_rest_pose_starts_settled(self):
        words = "--rest", 0, "--start", 12
        first, later = self.frame(12, *words), self.frame(30, *words)
        self.assertEqual(first.vertex["separation"].max(), 1)
        np.testing.assert_allclose(first.points, later.points, atol=1e-6)

    def test_a_front_follows_a_map(self):
        Image.linear_gradient("L").save(self.folder / "order.png")  # dark at the top
        rest = self.frame(0)
        waking = self.frame(12, "--count", 12, "--alive", "0:0,24:1", "--front", "order.png",
                            "--front-width", 0.05, "--rigidity", 0)
        moved = np.linalg.norm(waking.points - rest.points, axis=1)
        height = rest.points[:, 1]
        self.assertEqual(moved[(height > 0.15) & (height < 0.35)].max(), 0)
        self.assertGreater(moved[(height > 0.65) & (height < 0.85)].max(), 0.1)

    def test_presets_differ_in_behaviour_and_look(self):
        seen = {}
        for preset in "bronze", "stone", "clay", "ice":
            report = self.report("plates", "skin.####.obj", "--count", 12, "--preset", preset,
                                 "-o", "out.glb", "-o", "out.####.ply")
            materials = {m["name"]: m for m in gltf_of(self.folder / "out.glb")["materials"]}
            self.assertLessEqual({preset, "under " + preset}, set(materials))
            seen[preset] = (Ply(self.folder / "out.0012.ply").vertex["buckle"].max() > 0,
                            {event["kind"] for event in report["events"]},
                            materials[preset]["pbrMetallicRoughness"].get("metallicFactor", 1),
                            "KHR_materials_transmission" in materials[preset].get("extensions", {}))
        self.assertEqual(seen, {"bronze": (True, {"crack"}, 1, False),
                                "stone": (False, {"crack"}, 0, False),
                                "clay": (False, {"crack", "chip"}, 0, False),
                                "ice": (False, {"crack"}, 0, True)})

    def test_chips_land_on_a_collider_or_else_the_ground(self):
        self.write_obj("shelf.obj", [(0, -0.2, 3), (3, -0.2, 3), (3, -0.2, -3), (0, -0.2, -3)],
                       [(0, 1, 2, 3)])
        ply = self.frame(60, "shelf.obj", "--collider", "shelf", "--ground", -1, "--preset", "clay",
                         "--result-only")
        x, y, _ = np.transpose([ply.points[ply.triangles(piece)].mean((0, 1))
                                for piece in range(12, ply.face["piece"].max() + 1)])
        np.testing.assert_allclose(np.median(y[x > 0.1]), -0.18, atol=0.03)
        np.testing.assert_allclose(np.median(y[x < -0.1]), -0.98, atol=0.03)

    def test_a_skin_whose_topology_changes_is_refused(self):
        points, faces = grid(10)
        self.write_obj("skin.0007.obj", points, faces[::-1])
        self.assert_fails("changes its topology", "skin.####.obj")
        self.write_obj("skin.0007.obj", *grid(9))
        self.assert_fails("changes its topology", "skin.####.obj")

    def test_size_does_not_matter(self):
        shapes = []
        for size in 2**-7, 2**7:
            self.write_shot("skin", lambda x, y, t: np.multiply(squeeze(x, y, t), size), 12)
            shapes.append(self.frame(12, "--preset", "bronze").points / size)
        np.testing.assert_allclose(*shapes, atol=2e-3)

    def test_messy_faces(self):
        points, faces = grid(4)
        points += [(2, 0, 0), (3, 0, 0), (4, 0, 0), (0.5, 0.5, 0.4), (9, 9, 9)]
        faces += [(25, 26, 27), faces[0], faces[5][::-1], (11, 12, 28)]
        faces[10] = faces[10][::-1]
        self.write_obj("messy.obj", points, faces)
        for preset in "bronze", "clay":
            ply = self.frame(0, "--preset", preset, skin="messy.obj")
            self.assertTrue(np.isfinite(ply.points).all())
            self.assertEqual(set(ply.face["piece"]), set(range(-1, 12)))


class Characters(PlatesTest):
    def run_on(self, name, clip, *words):
        self.ensue("plates", self.data(f"assets/characters/{name}.glb"), "--clip", clip, "--count",
                   60, "--thickness", 0, "--frames", "0-6", *words, "-o", "out.####.ply")
        return Ply(self.folder / "out.0000.ply"), Ply(self.folder / "out.0006.ply")

    def test_rigid_plates_on_a_coarse_horse_and_a_barbarian_of_many_open_parts(self):
        for name, clip in ("Horse", "Run"), ("Barbarian", "Running_A"):
            rest, moved = self.run_on(name, clip, "--skin", name, "--rigidity", 1, "--buckle", 0)
            triangles, pieces = labelled_triangles(rest)
            self.assertEqual(set(pieces), set(range(-1, 60)))
            self.assertEqual(rest.vertex["separation"].max(), 0)
            self.assertEqual(moved.vertex["separation"].max(), 1)
            a, b = triangles[pieces >= 0, :2].T
            before, after = (np.linalg.norm(ply.points[a] - ply.points[b], axis=1)
                             for ply in (rest, moved))
            rounding = 4e-7 * np.abs(moved.points).max()
            np.testing.assert_allclose(after, before, rtol=1e-3, atol=rounding)

    def test_the_skin_keeps_its_texture_and_the_one_beneath_has_its_own_material(self):
        self.ensue("plates", self.data("assets/characters/Fox.glb"), "--count", 30, "--frames",
                   "0-1", "-o", "fox.glb")
        materials = gltf_of(self.folder / "fox.glb")["materials"]
        textured = ["baseColorTexture" in m["pbrMetallicRoughness"] for m in materials]
        self.assertEqual([m["name"] for m in materials][1:], ["plate edge", "under plates"])
        self.assertEqual(textured, [True, False, False])


if __name__ == "__main__":
    unittest.main()
