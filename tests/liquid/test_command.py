"""`ensue liquid`, as a user runs it."""
import os
import unittest

import numpy as np
from support.cli import CliTest, Ply

FIELDS = ["rest_x", "rest_y", "rest_z", "vx", "vy", "vz", "thickness", "morph"]
QUICK = ["--voxel", 0.06, "--preroll", 2, "--result-only"]
CORNERS = [(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)]
SIDES = [(1, 2, 4, 3), (5, 7, 8, 6), (1, 5, 6, 2), (3, 4, 8, 7), (1, 3, 7, 5), (2, 6, 8, 4)]


def winding_numbers(liquid, points):
    """How many times the surface encloses each point, by Van Oosterom and Strackee's angles."""
    corners = liquid.points[liquid.triangles().T]
    numbers = []
    for point in points:
        a, b, c = corners - point
        a, b, c = (side / np.linalg.norm(side, axis=1)[:, None] for side in (a, b, c))
        above = np.einsum("ij,ij->i", a, np.cross(b, c))
        below = 1 + np.einsum("ij,ij->i", a, b + c) + np.einsum("ij,ij->i", b, c)
        numbers.append(np.arctan2(above, below).sum() / (2 * np.pi))
    return np.array(numbers)


class Liquid(CliTest):
    def write_box(self, name, low, size):
        lines = [f"o {name}"]
        lines += ["v %r %r %r" % tuple(np.add(low, np.multiply(size, c)).tolist()) for c in CORNERS]
        lines += ["f %d %d %d %d" % side for side in SIDES]
        (self.folder / f"{name}.obj").write_text("\n".join(lines) + "\n")
        return f"{name}.obj"

    def pillar(self, scale=1):
        return self.write_box("pillar", (0, 0.2 * scale, 0), np.multiply((0.4, 1.5, 0.4), scale))

    def frames(self, folder):
        return {path.name: path.read_bytes() for path in (self.folder / folder).glob("*.ply")}

    def simulated(self, *words):
        """The frames that a run had to simulate."""
        return [row["frame"] for row in self.report(*words).get("liquid", [])]

    def test_tar_covers_the_walking_man_and_stays_over_the_ground(self):
        man = self.data("assets/characters/CesiumMan.glb")
        self.ensue("convert", man, "--frames", 12, "-o", "man.ply")
        self.ensue("liquid", man, "--ground", 0, "--voxel", 0.035, "--preroll", 8, "--frames", 12,
                   "--result-only", "-o", "tar.ply")
        skin, tar = Ply(self.folder / "man.ply"), Ply(self.folder / "tar.ply")
        self.assertTrue(tar.is_closed())
        for field in FIELDS:
            self.assertTrue(np.isfinite(tar.vertex[field]).all(), field)
        self.assertNotIn("rest_blend", tar.vertex)
        self.assertAlmostEqual(tar.points[:, 1].min(), 0, places=5)
        over_ground = skin.points[skin.points[:, 1] > 0.01]
        np.testing.assert_allclose(winding_numbers(tar, over_ground[::12]), 1, atol=0.01)

    def test_texture_coordinates_stay_on_the_character_through_a_long_walk(self):
        man = self.data("assets/characters/CesiumMan.glb")
        self.ensue("convert", man, "--frames", 1, "-o", "man.ply")
        self.ensue("liquid", man, *QUICK, "--ground", 0, "--loop", "--frames", 100, "-o", "tar.ply")
        skin, tar = Ply(self.folder / "man.ply").points, Ply(self.folder / "tar.ply")
        rest = np.column_stack([tar.vertex[field] for field in FIELDS[:3]])
        np.testing.assert_array_less(rest.max(0), skin.max(0) + 0.2)
        np.testing.assert_array_less(skin.min(0) - 0.2, rest.min(0))
        self.assertGreater(np.median(rest[:, 1] - tar.points[:, 1]), 0.2, "it has slid down")

    @unittest.skipUnless("ENSUE_FULL_SIZE" in os.environ, "set ENSUE_FULL_SIZE")
    def test_a_character_1024_voxels_tall_fits_in_a_gigabyte(self):
        report = self.report("demo", "liquid", "--voxel", 2.186 / 128, "--detail", 8, "--frames", 0,
                             "--preroll", 8, "--result-only", "-o", "tar.ply")
        print(f"1024 voxels tall: {report['peak_bytes'] / 1e6:.0f} MB")
        self.assertLess(report["peak_bytes"], 1e9)

    def test_a_preset_flows_alike_at_any_size(self):
        shapes = []
        for scale in (4, 400):
            self.ensue("liquid", self.pillar(scale), "--preset", "honey", "--voxel", 0.06 * scale,
                       "--lumps", 0, "--preroll", 20, "--result-only", "-o", "honey.ply")
            honey = Ply(self.folder / "honey.ply")
            shapes.append((honey.volume() / scale ** 3, 0.2 - honey.points[:, 1].min() / scale))
        np.testing.assert_allclose(shapes[0], shapes[1], rtol=0.03)
        self.assertGreater(shapes[0][1], 0.2, "a drip hangs well under the coat")

    def test_the_preroll_starts_the_first_frame_wet(self):
        lowest = []
        for preroll in (0, 24):
            self.ensue("liquid", self.pillar(), *QUICK, "--preroll", preroll, "-o", "tar.ply")
            lowest.append(Ply(self.folder / "tar.ply").points[:, 1].min())
        self.assertAlmostEqual(lowest[0], 0.2 - 1.5 * 0.06, delta=0.01)
        self.assertLess(lowest[1], lowest[0] - 0.1)

    def test_liquid_pools_on_a_collider(self):
        table = self.write_box("table", (-1, -0.3, -1), (2.4, 0.3, 2.4))
        self.ensue("liquid", self.pillar(), table, "--collider", "table", *QUICK, "--preroll", 48,
                   "--preset", "honey", "-o", "honey.ply")
        honey = Ply(self.folder / "honey.ply").points
        self.assertTrue(-0.06 < honey[:, 1].min() < 0)
        self.assertGreater(honey[honey[:, 1] < 0.1][:, 0].max(), 0.6)

    def test_a_collider_may_have_other_faces_in_each_frame(self):
        for frame in range(7):
            self.write_box("table", (-1, -0.3, -1), (2.4, 0.3 + 0.02 * frame, 2.4))
            table = (self.folder / "table.obj").read_text()
            crumbs = "".join(f"v 5 {k} 0\nv 6 {k} 0\nv 5 {k} 1\nf -3 -2 -1\n" for k in range(frame))
            (self.folder / f"table.{frame:04}.obj").write_text(table + crumbs)
        run = ["liquid", self.pillar(), "table.####.obj", "--collider", "table", *QUICK,
               "--preroll", 30, "--preset", "honey"]
        self.ensue(*run, "-o", "whole/####.ply")
        for frame in (0, 6):
            lowest = Ply(self.folder / f"whole/{frame:04}.ply").points[:, 1].min()
            self.assertTrue(-0.06 < lowest - 0.02 * frame < 0, lowest)
        self.simulated(*run, "--cache", "cache", "--frames", 3)
        self.assertEqual(self.simulated(*run, "--cache", "cache", "-o", "resumed/####.ply"),
                         [4, 5, 6])
        self.assertEqual(self.frames("resumed"), self.frames("whole"))

    def test_a_run_resumes_from_its_cache_to_the_same_bytes(self):
        run = ["liquid", self.pillar(), *QUICK, "--ground", 0, "--emission", "0:0,6:0.1",
               "--simplify", 0]
        cached = [*run, "--cache", "cache", "--checkpoint-every", 2]
        self.ensue(*run, "--frames", "0-6", "--threads", 1, "-o", "whole/####.ply")
        self.assertEqual(self.simulated(*cached, "--frames", "0-3"), [1, 2, 3])
        self.assertEqual(self.simulated(*cached, "--frames", "0-6", "-o", "resumed/####.ply"),
                         [4, 5, 6])
        self.assertEqual(self.frames("resumed"), self.frames("whole"))

        # The fine pass alone, for one frame.
        self.assertEqual(self.simulated(*cached, "--frames", 5, "--detail", 4, "-o", "5.ply"), [])
        coarse, fine = Ply(self.folder / "whole/0005.ply"), Ply(self.folder / "5.ply")
        self.assertAlmostEqual(len(fine.points) / len(coarse.points), 4, delta=0.3)
        self.assertAlmostEqual(fine.volume() / coarse.volume(), 1, delta=0.01)

    def test_a_damaged_or_stale_cache_is_simulated_again(self):
        run = ["liquid", self.pillar(), *QUICK, "--frames", 2, "--cache", "cache"]
        self.ensue(*run, "-o", "first/####.ply")
        for path in (self.folder / "cache").iterdir():
            path.write_bytes(path.read_bytes()[:-100])
        self.assertIn("is damaged", self.ensue(*run, "-o", "again/####.ply").stderr)
        self.assertEqual(self.frames("again"), self.frames("first"))
        self.assertEqual(self.simulated(*run), [])
        self.assertEqual(self.simulated(*run, "--half-life", "1:0.02,2:0.5"), [1, 2])
        self.pillar(1.01)
        self.assertIn("other animation or settings", self.ensue(*run, "-o", "x.ply").stderr)

    def test_a_diverged_solve_names_its_frame_and_keeps_those_before(self):
        run = ["liquid", self.pillar(), *QUICK, "--viscosity", "2:30,3:1e300", "--frames", "0-5"]
        done = self.ensue(*run, "-o", "tar/####.ply", status=1)
        self.assertRegex(done.stderr, "frame 3: the viscosity solve diverged")
        self.assertEqual(sorted(self.frames("tar")), ["0000.ply", "0001.ply", "0002.ply"])
        self.assertIn("up to 2 were written", self.ensue(*run, "-o", "tar.glb", status=1).stderr)
        self.assertIn("frames 0-2", self.ensue("info", "tar.glb").stdout)

    def test_what_cannot_work_is_refused_at_once(self):
        for words, status, message in (
                (["--voxel", 1e-5], 2, r"needs about .* GB .* --voxel [0-9.]+ would fit"),
                (["--morph", "_FACE"], 1, "no such attribute"),
                (["--collider", "pillar"], 1, "no object is left")):
            done = self.ensue("liquid", self.pillar(), *words, "-o", "tar.ply", status=status)
            self.assertRegex(done.stderr, message)
        self.assertEqual(self.frames("."), {})

    def test_the_demo_keeps_its_face_and_carries_its_colour(self):
        self.ensue("demo", "liquid", *QUICK, "--frames", 0, "--carry-color", 1, "--cross-fade", 1,
                   "-o", "tar.ply")
        tar = Ply(self.folder / "tar.ply")
        face = tar.vertex["morph"] > 0.9
        self.assertTrue(face.any() and (tar.points[face][:, 1] > 1.3).all())
        self.assertLess(np.median(tar.vertex["thickness"][face]), 0.03)
        self.assertGreater(np.median(tar.vertex["thickness"][~face]), 0.08)
        self.assertGreater(tar.vertex["green"][face].mean(), 1.5 * tar.vertex["red"][face].mean())
        for field in ("rest2_x", "rest2_y", "rest2_z", "rest_blend"):
            self.assertIn(field, tar.vertex)


if __name__ == "__main__":
    unittest.main()
