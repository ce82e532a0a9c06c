"""VDB files: OpenVDB and Blender read ours, and OpenVDB's own level sets work as colliders."""
import json
import os
import unittest
from pathlib import Path

import numpy as np

from support import small_shots
from support.cli import ENSUE, CliTest, Ply
from support.full_disk import run_with_room
from support.gltf import Builder
from support.peers import farthest_stray, run

try:
    import pyopenvdb as vdb
except ImportError:
    vdb = None


def columns(ply, *names):
    return np.transpose([ply.vertex[name] for name in names])


def sample(grid, points):
    """Trilinear."""
    at = np.array([grid.transform.worldToIndex(tuple(point)) for point in points])
    low, reader = np.floor(at).astype(int), grid.getConstAccessor()
    return sum(np.prod(np.where(corner, at - low, 1 - (at - low)), axis=1) *
               np.transpose([reader.getValue(tuple(map(int, cell))) for cell in low + corner])
               for corner in np.ndindex(2, 2, 2)).T


class VdbTest(CliTest):
    def setUp(self):
        super().setUp()
        if not vdb or not Path(ENSUE).with_name("ensue-vdb").exists():
            if os.environ.get("CI"):
                self.fail("OpenVDB is not installed")
            print("skipped: the tests that need OpenVDB; use ./run test")
            self.skipTest("no OpenVDB")

    def grids(self, name):
        return {grid.name: grid for grid in vdb.readAll(str(self.folder / name))[0]}

    def ball(self, name, radius, centre, voxel, velocity=None):
        grids = [vdb.createLevelSetSphere(radius, centre, voxel)]
        if velocity:
            grids.append(vdb.Vec3SGrid(velocity))
            grids[1].name = "vel"
        vdb.write(str(self.folder / name), grids)

    def frame(self, *words):
        self.ensue(*words, "-o", "frame.ply")
        return Ply(self.folder / "frame.ply")


class Writing(VdbTest):
    def test_the_liquid_has_its_level_set_velocity_and_texture_coordinates(self):
        small_shots.worm(8).save(self.folder / "worm.gltf")
        self.ensue("liquid", "worm.gltf", "--character", "Worm", "--voxel", 0.06, "--detail", 2,
                   "--simplify", 0, "--preroll", 2, "--cross-fade", 1, "--frames", "2-3",
                   "-o", "tar.##.vdb", "-o", "tar.ensue")
        ply = self.frame("convert", "tar.ensue", "--object", "Liquid", "--frames", 3)
        grids, voxel = self.grids("tar.03.vdb"), 0.03
        surface = grids["surface"]
        self.assertEqual(surface.gridClass, vdb.GridClass.LEVEL_SET)
        self.assertAlmostEqual(surface.transform.voxelSize()[0], voxel)
        self.assertAlmostEqual(surface.background, 3 * voxel)
        points, normals = ply.points[::23], columns(ply, "nx", "ny", "nz")[::23]
        for depth in (-1, 0, 1):
            errors = sample(surface, points + depth * voxel * normals) / voxel - depth
            self.assertLess(np.percentile(np.abs(errors), 90), 0.1)
        for name, parts in (("velocity", ["vx", "vy", "vz"]),
                            ("rest", ["rest_x", "rest_y", "rest_z"])):
            meant = columns(ply, *parts)[::23]
            errors = np.linalg.norm(sample(grids[name], points) - meant, axis=1)
            self.assertLess(np.percentile(errors, 90), 0.01 * np.ptp(meant))

        run("blender", "--background", "--factory-startup", "--python-exit-code", 1, "--python",
            Path(__file__).with_name("vdb_in_blender.py"), "--", self.folder / "tar.03.vdb",
            self.folder / "blender.json")
        seen = json.loads((self.folder / "blender.json").read_text())
        self.assertEqual(seen["grids"], {"surface": "FLOAT", "velocity": "VECTOR_FLOAT",
                                         "rest": "VECTOR_FLOAT", "rest2": "VECTOR_FLOAT",
                                         "rest_blend": "FLOAT"})
        diagonal = np.sqrt(3) * voxel  # each mesh has a point in every cell that it crosses
        self.assertLess(farthest_stray(np.array(seen["points"]), ply.points), diagonal)
        self.assertLess(farthest_stray(ply.points, np.array(seen["points"])), diagonal)

        self.ensue("convert", "tar.ensue", "--frames", 3, "--threads", 1, "-o", "again.vdb")
        self.assertEqual((self.folder / "again.vdb").read_bytes(),
                         (self.folder / "tar.03.vdb").read_bytes())

    def test_it_is_on_the_liquid_s_own_voxels_and_in_the_input_s_units(self):
        self.ball("body.vdb", 30, (7, 3, 50), 5)
        self.ensue("liquid", "body.vdb", "--unit", 0.01, "--up", "z", "--preset", "honey",
                   "--voxel", 0.04, "--detail", 2, "--simplify", 0, "--grain", 0, "--frames", 6,
                   "--ground", 0.013, "--result-only", "-o", "honey.vdb", "-o", "honey.ply")
        transform = self.grids("honey.vdb")["surface"].transform
        self.assertAlmostEqual(transform.voxelSize()[0], 2)
        # The solver has the ground on a face between voxels.
        self.assertAlmostEqual(transform.worldToIndex((0, 0, 1.3))[2] % 1, 0.5)
        meant, back = Ply(self.folder / "honey.ply"), self.frame("convert", "honey.vdb")
        self.assertAlmostEqual(back.volume() / meant.volume(), 1, delta=0.02)
        self.assertLess(farthest_stray(meant.points, back.points), 0.02)

    def test_a_full_disk_leaves_no_file(self):
        (self.folder / "a.obj").write_text(
            "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
        done = run_with_room(self.folder, 20000, "convert", "a.obj", "-o", "a.vdb")
        self.assertEqual(done.returncode, 1)
        self.assertIn("a.vdb cannot be written", done.stderr)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["a.obj"])

    def test_a_closed_mesh_is_solid_inside_and_reads_back(self):
        self.ball("ball.vdb", 1, (3, 0, 0), 0.05)
        self.ensue("convert", "ball.vdb", "-o", "ball.obj")
        self.ensue("convert", "ball.obj", "-o", "again.vdb")
        places = [(3, 0, 0), (3.5, 0.2, 0), (3.99, 0, 0), (3, 1.02, 0), (9, 0, 0)]
        band = 3 * 2 / 128
        np.testing.assert_allclose(sample(self.grids("again.vdb")["surface"], places),
                                   [-band, -band, -0.01, 0.02, band], atol=2e-3)
        self.assertAlmostEqual(self.frame("convert", "again.vdb").volume(), 4 / 3 * np.pi,
                               delta=0.02)


class Reading(VdbTest):
    def test_a_level_set_becomes_a_closed_mesh(self):
        self.ball("ball.vdb", 50, (0, 0, 100), 2, velocity=(0, 0, 300))
        ply = self.frame("convert", "ball.vdb", "--unit", 0.01, "--up", "z")
        self.assertTrue(ply.is_closed())
        np.testing.assert_allclose(np.linalg.norm(ply.points - (0, 1, 0), axis=1), 0.5, atol=3e-4)
        self.assertAlmostEqual(ply.volume(), np.pi / 6, delta=1e-3)
        np.testing.assert_allclose(columns(ply, "vx", "vy", "vz") - (0, 3, 0), 0, atol=1e-5)

    def rising_ball(self, radius, start, step, count):
        """A sequence whose mesh is a new one at each frame, and the same as a still file."""
        for frame in range(count):
            centre = np.add(start, (0, step * frame, 0))
            self.ball(f"rock.{frame}.vdb", radius, tuple(centre), radius / 9.7, (0, step * 24, 0))
        info = json.loads(self.ensue("info", "rock.#.vdb", "--json").stdout)
        self.assertEqual([(o["name"], o["motion"]) for o in info["objects"]],
                         [("rock", "changing")])
        return centre, ("rock.#.vdb", f"rock.{count - 1}.vdb")

    def assert_kept_out(self, ply, centre, radius, tolerance):
        """Something touches the ball, and nothing enters it."""
        self.assertAlmostEqual(np.linalg.norm(ply.points - centre, axis=1).min(), radius,
                               delta=tolerance)

    def test_it_dents_skin(self):
        self.ball("body.vdb", 1, (0, 0, 0), 0.08)
        centre, inputs = self.rising_ball(0.4, (0, -1.4, 0), 0.07, 3)
        for rock in inputs:
            ply = self.frame("contact", "body.vdb", rock, "--skin", "body", "--collider", "rock*",
                             "--frames", 2, "--result-only")
            self.assert_kept_out(ply, centre, 0.4, 0.02)

    def test_it_holds_up_liquid(self):
        self.ball("body.vdb", 0.3, (0, 0, 0), 0.05)
        centre, inputs = self.rising_ball(0.5, (0, -0.95, 0), 0.011, 13)
        words = ["--character", "body", "--preset", "honey", "--voxel", 0.04, "--detail", 1,
                 "--frames", 12, "--result-only"]
        free = self.frame("liquid", "body.vdb", *words)
        self.assertLess(np.linalg.norm(free.points - centre, axis=1).min(), 0.3)
        for rock in inputs:
            ply = self.frame("liquid", "body.vdb", rock, "--collider", "rock*", *words)
            self.assert_kept_out(ply, centre, 0.5, 0.08)

    def test_it_stops_falling_pieces(self):
        gltf = Builder()
        gltf.node(name="Crumb",
                  mesh=gltf.mesh(*small_shots.box([-0.1, 0.3, -0.1], [0.1, 0.4, 0.1])))
        knife = gltf.node(name="Knife",
                          mesh=gltf.mesh(*small_shots.box([-0.001, 0, -0.2], [0.001, 0.1, 0.2])))
        gltf.keys(knife, "translation", [0, 2, 4], [[0, 0.5, 0], [0, 0.28, 0], [0, 0.5, 0]])
        gltf.save(self.folder / "crumb.gltf")
        centre, inputs = self.rising_ball(2, (0, -2.01, 0), 0.001, 17)
        words = ["--food", "Crumb", "--knife", "Knife", "--ground", -5, "--inside", "plain",
                 "--frames", 16, "--result-only"]
        free = self.frame("chop", "crumb.gltf", *words)
        self.assertLess(np.linalg.norm(free.points - centre, axis=1).min(), 1.8)
        for rock in inputs:
            ply = self.frame("chop", "crumb.gltf", rock, "--collider", "rock*", *words)
            self.assert_kept_out(ply, centre, 2, 0.02)

    def test_chips_land_on_it(self):
        small_shots.worm(6).save(self.folder / "worm.gltf")
        centre, inputs = self.rising_ball(4, (0, -4.05, 0), 0.001, 25)
        words = ["--skin", "Worm", "--preset", "clay", "--count", 12, "--crumble", 1,
                 "--ground", -9, "--frames", 24, "--result-only"]
        free = self.frame("plates", "worm.gltf", *words, "--collider", "Cleaver")
        self.assertLess(np.linalg.norm(free.points - centre, axis=1).min(), 3.5)
        for rock in inputs:
            ply = self.frame("plates", "worm.gltf", rock, "--collider", "rock*", *words)
            self.assert_kept_out(ply, centre, 4, 0.03)

    def test_what_is_no_level_set_is_refused(self):
        fog = vdb.FloatGrid()
        fog.fill((0, 0, 0), (3, 3, 3), 1)
        vdb.write(str(self.folder / "fog.vdb"), [fog])
        spoilt = vdb.createLevelSetSphere(5)
        spoilt.getAccessor().setValueOn((5, 0, 0), float("nan"))
        vdb.write(str(self.folder / "nan.vdb"), [spoilt])
        self.ball("ball.vdb", 5, (0, 0, 0), 1)
        whole = (self.folder / "ball.vdb").read_bytes()
        (self.folder / "cut.vdb").write_bytes(whole[:-3])
        (self.folder / "text.vdb").write_text("not a volume")
        for name, cause in (("fog", "no level set"), ("nan", "NaN"), ("cut", "ends too soon"),
                            ("text", "export it again")):
            with self.subTest(name):
                done = self.ensue("convert", f"{name}.vdb", "-o", "out.ply", status=1)
                self.assertRegex(done.stderr, f"{name}.vdb.*{cause}")

    def test_an_empty_file_is_refused_unless_other_frames_are_not(self):
        outside = vdb.FloatGrid(3)
        outside.getAccessor().setValueOn((0, 0, 0), 1)
        empties = [[], [vdb.FloatGrid()], [vdb.FloatGrid(3)], [vdb.FloatGrid(3), outside]]
        for frame, grids in enumerate(empties):
            vdb.write(str(self.folder / f"a.{frame}.vdb"), grids)
        for name in ("a.0.vdb", "a.1.vdb", "a.2.vdb", "a.3.vdb", "a.#.vdb"):
            self.assertIn(f"{name} is empty: nothing in it has an inside",
                          self.ensue("info", name, status=1).stderr)
        self.ball("a.4.vdb", 1, (0, 0, 0), 0.1)
        self.ensue("convert", "a.#.vdb", "-o", "b.#.ply", "-o", "b.#.vdb")
        self.assertEqual(len(Ply(self.folder / "b.0.ply").points), 0)
        self.assertAlmostEqual(Ply(self.folder / "b.4.ply").volume(), 4 / 3 * np.pi, delta=0.05)
        self.assertAlmostEqual(self.grids("b.4.vdb")["surface"].transform.voxelSize()[0], 0.1)


if __name__ == "__main__":
    unittest.main()
