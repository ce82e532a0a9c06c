"""Scenes and clips that trouble other tools. test_random.c has the awkward meshes."""
import unittest

import numpy as np
from support.cli import CliTest, Ply
from support.gltf import Builder
from support.small_shots import box

QUICK = ["--voxel", 0.08, "--preroll", 0, "--result-only"]
CLINGING = ["--half-life", 0.001]
LOW, HIGH = np.array([-0.2, 0, -0.2]), np.array([0.2, 1, 0.2])
COAT = 1.5 * 0.08


class Awkward(CliTest):
    def pillar(self, path, frames, values, interpolation="LINEAR"):
        gltf = Builder()
        node = gltf.node(name="Pillar", mesh=gltf.mesh(*box(LOW, HIGH)))
        gltf.keys(node, path, frames, values, interpolation)
        return gltf.save(self.folder / "pillar.gltf")

    def frames(self, scene, *flags):
        self.ensue("liquid", scene, *QUICK, *flags, "-o", "tar/#.ply")
        return {int(path.stem): Ply(path) for path in (self.folder / "tar").glob("*.ply")}

    def assert_coats(self, tar, low, high, slack=0.06):
        self.assertTrue(tar.is_closed())
        np.testing.assert_allclose(tar.points.min(0), np.subtract(low, COAT), atol=slack)
        np.testing.assert_allclose(tar.points.max(0), np.add(high, COAT), atol=slack)

    def test_a_clip_of_one_frame(self):
        frames = self.frames(self.pillar("translation", [7], [[1, 0, 0]]))
        self.assertEqual(list(frames), [7])
        self.assert_coats(frames[7], LOW + [1, 0, 0], HIGH + [1, 0, 0])

    def test_negative_frames_flow_as_positive_ones_do_and_are_cached(self):
        moves = [[0, 0, 0], [0.3, 0, 0]]
        early = self.frames(self.pillar("translation", [-2, 1], moves), "--cache", "cache")
        self.assertEqual(sorted(early), [-2, -1, 0, 1])
        again = self.report("liquid", "pillar.gltf", *QUICK, "--cache", "cache", "--frames", -1)
        self.assertNotIn("liquid", again)
        late = self.frames(self.pillar("translation", [10, 13], moves))
        self.assertAlmostEqual(early[1].volume() / late[13].volume(), 1, delta=0.002)

    def test_23_976_frames_a_second(self):
        scene = self.pillar("translation", [0, 2400], [[0, 0, 0], [100, 0, 0]])
        tar = self.frames(scene, "--fps", 23.976, "--start", 2000, "--frames", 2003)[2003]
        self.assertAlmostEqual(tar.points[:, 0].max(), 2003 / 23.976 + HIGH[0] + COAT, delta=0.02)
        self.assertAlmostEqual(np.median(tar.vertex["vx"]), 1, delta=0.1)

    def test_a_scale_that_passes_through_zero(self):
        frames = self.frames(self.pillar("scale", [0, 4, 8], [[1, 1, 1], [0, 0, 0], [-2, 1, 0.5]]))
        self.assertTrue(all(tar.is_closed() for tar in frames.values()))
        self.assertGreater(frames[8].volume(), 0.8 * 1 * 0.2)
        self.assertLess(frames[8].volume(), 4 * frames[0].volume())

    def test_a_character_that_appears_from_nothing(self):
        frames = self.frames(self.pillar("scale", [0, 2], [[0, 0, 0], [1, 1, 1]], "STEP"))
        self.assertEqual(len(frames[1].points), 0)
        self.assert_coats(frames[2], LOW, HIGH)

    def test_a_teleport_leaves_no_trail_and_no_statue(self):
        for interpolation, jump in (("STEP", [1, 0, 0]), ("LINEAR", [3, 0, 0])):
            scene = self.pillar("translation", [0, 1, 2, 3], [[0, 0, 0]] * 2 + [jump] * 2,
                                interpolation)
            frames = self.frames(scene)
            self.assert_coats(frames[2], LOW + jump, HIGH + jump)
            self.assertLess(np.abs(frames[3].vertex["vx"]).max(), 1)

    def check_calm(self, scene, *flags):
        """The pillar stays put but for a pop, so its liquid should only creep down it."""
        report = self.report("liquid", scene, *QUICK, *flags, "-o", "tar/#.ply")
        self.assertLessEqual(max(row["substeps"] for row in report["liquid"]), 3)
        frames = {int(path.stem): Ply(path) for path in (self.folder / "tar").glob("*.ply")}
        for tar in frames.values():
            self.assertLess(np.abs(tar.vertex["vx"]).max(), 1.5)
        return frames

    def test_a_pose_that_pops_at_a_key_or_a_baked_cut_takes_its_coat_along(self):
        # Its foot hardly moves, so this is no teleport.
        upright, fallen = [0, 0, 0, 1], [0, 0, -np.sqrt(0.5), np.sqrt(0.5)]
        for interpolation, samples in (("STEP", 1), ("LINEAR", 1), ("LINEAR", 3)):
            scene = self.pillar("rotation", [0, 2, 3, 4], [upright] * 2 + [fallen] * 2,
                                interpolation)
            frames = self.check_calm(scene, "--samples", samples)
            self.assert_coats(frames[4], [0, -0.2, -0.2], [1, 0.2, 0.2])

    def test_a_loop_whose_ends_differ(self):
        scene = self.pillar("scale", [0, 24], [[1, 1, 1], [1, 1.48, 1]])
        frames = self.check_calm(scene, "--loop", "--start", 22, "--frames", "24-26")
        self.assert_coats(frames[26], LOW, HIGH + [0, 0.04, 0])

    def test_a_small_pop_is_spread_over_its_frame(self):
        scene = self.pillar("translation", [0, 2], [[0, 0, 0], [0.05, 0, 0]], "STEP")
        tar = self.check_calm(scene, *CLINGING)[2]
        self.assertAlmostEqual(np.median(tar.vertex["vx"]), 0.05 * 24, delta=0.1)

    def test_a_collider_that_pops_does_not_kick_the_liquid(self):
        gltf = Builder()
        gltf.node(name="Pillar", mesh=gltf.mesh(*box(LOW, HIGH)))
        slab = gltf.node(name="Slab", mesh=gltf.mesh(*box([0.25, 0, -0.5], [0.6, 1, 0.5])))
        gltf.keys(slab, "translation", [0, 2, 3], [[0.4, 0, 0], [0, 0, 0], [0, 0, 0]], "STEP")
        self.check_calm(gltf.save(self.folder / "slab.gltf"), "--collider", "Slab")

    def test_a_sudden_move_that_goes_on_is_no_jump(self):
        for moves in ([0, 0, 0, 0.25, 0.5, 0.75], [0, 0.25]):
            scene = self.pillar("translation", range(len(moves)), [[x, 0, 0] for x in moves])
            tar = self.frames(scene, *CLINGING)[len(moves) - 1]
            self.assertAlmostEqual(np.median(tar.vertex["vx"]), 0.25 * 24, delta=0.5)

    def test_a_limb_that_snaps_from_rest_flings_its_liquid(self):
        gltf = Builder()
        gltf.node(name="Body", mesh=gltf.mesh(*box(LOW, HIGH)))
        fist = gltf.node(name="BodyFist", mesh=gltf.mesh(*box([0.2, 0.6, -0.1], [0.4, 0.8, 0.1])))
        gltf.keys(fist, "translation", [0, 2, 3], [[0, 0, 0]] * 2 + [[0.3, 0, 0]])
        tar = self.frames(gltf.save(self.folder / "punch.gltf"), "--character", "Body*", *CLINGING)
        self.assertGreater(tar[3].vertex["vx"].max(), 0.8 * 0.3 * 24)


if __name__ == "__main__":
    unittest.main()
