"""`ensue contact` as a user runs it, on scenes written here and on the shared shots."""
import unittest

import numpy as np
from PIL import Image

from support.cli import CliTest, Ply


def ball(radius, centre, rows=24):
    """Points and quads of a sphere whose poles are on z, with each pole's points left unwelded."""
    v, u = np.meshgrid(np.linspace(0, np.pi, rows + 1), np.arange(2 * rows) * np.pi / rows,
                       indexing="ij")
    points = np.stack([np.sin(v) * np.cos(u), np.sin(v) * np.sin(u), np.cos(v)], -1).round(12)
    at = np.arange(u.size).reshape(u.shape)
    beside = np.roll(at, -1, 1)
    quads = np.stack([at[:-1], at[1:], beside[1:], beside[:-1]], -1).reshape(-1, 4)
    return (points.reshape(-1, 3) + 0.0) * radius + centre, quads


def moves(before, after):
    return np.linalg.norm(after.points - before.points, axis=1)


class Scene(CliTest):
    def write(self, name, points, faces, **fields):
        """A PLY file, whose object takes its stem."""
        rows = np.column_stack([points, *fields.values()])
        lines = ["ply", "format ascii 1.0", f"element vertex {len(rows)}",
                 *(f"property float {field}" for field in ["x", "y", "z", *fields]),
                 f"element face {len(faces)}", "property list uchar int vertex_indices",
                 "end_header", *(" ".join(map(str, row)) for row in rows),
                 *(" ".join(map(str, [len(face), *face])) for face in faces)]
        (self.folder / f"{name}.ply").write_text("\n".join(lines) + "\n")

    def frame(self, command, *words, frame=0):
        self.ensue(command, *words, "--frames", frame, "-o", "frame.ply")
        return Ply(self.folder / "frame.ply")

    def contact(self, *words, frame=0):
        return self.frame("contact", *words, "--result-only", frame=frame)

    def refusal(self, *words, status=1):
        return self.ensue("contact", *words, "-o", "no.ply", status=status).stderr


class Generated(Scene):
    PRESS = ("body.ply", "ball.ply", "--skin", "body")

    def setUp(self):
        super().setUp()
        points, quads = ball(1, [0, 0, 0], 40)
        self.rest = points
        self.top = np.linalg.norm(points - [0, 1, 0], axis=1).argmin()
        self.write("body", points, quads, right=points[:, 0] > 0, signed=points[:, 0],
                   nx=points[:, 0], ny=points[:, 1], nz=points[:, 2],
                   s=(points[:, 0] + 1.1) / 2.2, t=(points[:, 1] + 1.1) / 2.2)
        self.write("ball", *ball(0.4, [0, 1.2, 0]))

    def test_the_result_has_its_fields_and_the_order_that_convert_gives(self):
        before = self.frame("convert", "body.ply", "ball.ply")
        after = self.frame("contact", *self.PRESS)
        moved = moves(before, after)
        self.assertAlmostEqual(moved.max(), 0.2, delta=0.005)
        self.assertEqual(moved[len(self.rest):].max(), 0)
        self.assertEqual(moved[before.points[:, 1] < 0.3].max(), 0)
        self.assertAlmostEqual(after.vertex["contact_depth"][self.top], 0.2, delta=0.002)
        self.assertEqual(after.vertex["bulge"][self.top], 0)
        highest = after.vertex["bulge"].argmax()
        self.assertAlmostEqual(np.linalg.norm(after.points[highest]) - 1,
                               after.vertex["bulge"][highest], delta=0.002)

    def test_normals_follow(self):
        after = self.contact(*self.PRESS)
        normals = np.column_stack([after.vertex[name] for name in ("nx", "ny", "nz")])
        inwards = [0, 1.2, 0] - after.points
        on_ball = after.vertex["contact_depth"] > 0.12
        cosines = (normals * inwards).sum(1)[on_ball] / np.linalg.norm(inwards[on_ball], axis=1)
        self.assertGreater(on_ball.sum(), 10)
        self.assertGreater(cosines.min(), 0.995)

    def test_controls_are_keyed_for_one_collider(self):
        words = (*self.PRESS, "--collider", "ball", "--ground", -0.9, "--strength", "ball=0:0,10:1",
                 "--bulge", "ground=0:1,10:0")
        for frame, share in (0, 0), (5, 0.5), (10, 1):
            after = self.contact(*words, frame=frame)
            self.assertAlmostEqual(after.points[self.top, 1], 1 - 0.2 * share, delta=0.005)
            self.assertAlmostEqual(after.points[:, 1].min(), -0.9, delta=1e-5)
            self.assertEqual(after.vertex["bulge"][self.rest[:, 1] < 0].max() > 0, share < 1)

    def test_maps_come_from_attributes_pictures_and_parts(self):
        Image.fromarray(np.repeat([[0, 255]], 64, 1).astype("u1")).save(self.folder / "map.png")
        x = self.rest[:, 0]
        for words in ["right"], ["map.png"], ["0", "--bulge-map", "right=0:0,4:1"]:
            bulge = self.contact(*self.PRESS, "--bulge-map", *words, frame=4).vertex["bulge"]
            self.assertEqual(bulge[x < -0.05].max(), 0)
            self.assertGreater(bulge[x > 0.05].max(), 0.03)
        Image.new("RGB", (4, 4), (204, 26, 128)).save(self.folder / "way.png")
        move = self.contact(*self.PRESS, "--direction-map", "way.png").points - self.rest
        self.assertAlmostEqual(move[self.top, 0] / move[self.top, 1], -0.75, delta=0.03)

    def test_primitives_and_subdivision_stand_in_for_a_mesh(self):
        self.write("ball", *ball(0.4, [0, 1.2, 0], 4))
        for shape in "ellipsoid", "box", "cylinder", "plane":
            after = self.contact(*self.PRESS, "--shape", f"ball={shape}")
            if shape != "plane":
                self.assertAlmostEqual(after.points[self.top, 1], 0.8, delta=0.005)
        self.assertAlmostEqual(after.points[:, 1].max(), 0.8, delta=1e-5)
        self.assertGreater(self.contact(*self.PRESS, "--smooth", 2).points[self.top, 1], 0.82)

    def test_ground_maps_come_from_pictures_and_meshes(self):
        ramp = np.linspace(0, 65535, 33).astype("u2")[:, None].repeat(2, 1)  # rises towards +z
        Image.fromarray(ramp).save(self.folder / "slope.png")
        self.write("slope", [[-2, -1, -2], [-2, -0.6, 2], [2, -0.6, 2], [2, -1, -2]],
                   [[0, 1, 2, 3]])
        for words in (["--ground-map", "slope.png", "--ground", -1, "--ground-size", "4,0.4,4"],
                      ["slope.ply", "--skin", "body", "--shape", "slope=ground"]):
            points = self.contact("body.ply", *words).points
            self.assertAlmostEqual((points[:, 1] + 0.8 - 0.1 * points[:, 2]).min(), 0, delta=1e-4)

    def test_two_skins_share_their_overlap_and_meet(self):
        self.write("cushion", *ball(1, [0, 1.6, 0], 40))
        count = len(self.rest)
        bottom = count + np.linalg.norm(self.rest - [0, -1, 0], axis=1).argmin()
        both = ("body.ply", "cushion.ply", "--skin", "body", "--skin", "cushion")
        for words, height in ([], 0.8), (["--share", "cushion=0.75"], 0.9):
            points = self.contact(*both, *words).points
            self.assertAlmostEqual(points[self.top, 1], height, delta=0.005)
            self.assertAlmostEqual(points[bottom, 1], height, delta=0.005)
        points = self.contact(*both, "--collider", "cushion").points
        self.assertAlmostEqual(points[self.top, 1], 0.6, delta=0.005)
        self.assertAlmostEqual(points[bottom, 1], 0.6, delta=1e-6)

    def test_a_lattice_carries_another_object(self):
        self.write("hub", *ball(0.8, [0, 0, 0], 12))
        points = self.contact("body.ply", "hub.ply", "--ground", -0.7, "--carry", "hub").points
        self.assertAlmostEqual(points[:len(self.rest), 1].min(), -0.7, delta=0.01)
        self.assertGreater(points[len(self.rest):, 1].min(), -0.68)

    def test_a_point_cache_is_written_and_drives_a_skin(self):
        self.ensue("contact", "body.ply", "--ground", "0:-1,4:-0.8", "--frames", "0-4",
                   "-o", "body.pc2", "-o", "direct.#.ply")
        cached = np.fromfile(self.folder / "body.pc2", "<f4", offset=32).reshape(5, -1, 3)
        np.testing.assert_array_equal(cached[3], Ply(self.folder / "direct.3.ply").points)
        points = self.contact("body.ply", "body.pc2", "ball.ply", "--skin", "body", frame=4).points
        self.assertAlmostEqual(points[:, 1].min(), -0.8, delta=1e-5)
        self.assertAlmostEqual(points[self.top, 1], 0.8, delta=0.005)

    def test_a_cloth_sequence_is_cleaned_up_unless_its_faces_change(self):
        for frame, height in enumerate([0.1, 0.2]):
            self.write(f"cloth.{frame}", *ball(1.05, [0, height, 0]))
        words = ("body.ply", "cloth.#.ply", "--skin", "cloth", "--cleanup", "--gap", 0.02)
        distances = np.linalg.norm(self.contact(*words, frame=1).points, axis=1)
        self.assertAlmostEqual(distances.min(), 1.02, delta=0.003)
        self.assertAlmostEqual(distances.max(), 1.25, delta=1e-6)
        self.write("cloth.1", *ball(1.05, [0, 0.2, 0], 10))
        self.assertIn("cloth: its faces change", self.refusal(*words, "--frames", 1))

    def test_chosen_points_become_a_collider(self):
        paw, paw_quads = ball(np.array([0.5, 0.3, 0.4]), [0, 3, 0], 12)
        points, quads = ball(1, [0, 0, 0], 40)
        for frame, drop in enumerate([0, 1.9]):
            self.write(f"pair.{frame}", np.vstack([points, paw - [0, drop, 0]]),
                       np.vstack([quads, paw_quads + len(points)]),
                       paw=np.arange(len(points) + len(paw)) >= len(points))
        after = self.contact("pair.#.ply", "--part", "paw", frame=1).points
        self.assertAlmostEqual(after[self.top, 1], 0.8, delta=0.01)
        np.testing.assert_allclose(after[len(points):], paw - [0, 1.9, 0], atol=1e-6)

    def test_mistakes_get_a_cause_and_a_remedy(self):
        for words, message in (
                (["--bulge-map", "belly"], "body has no such attribute.*right"),
                (["--dent-map", "signed"], "--dent-map: the map is -.* of body"),
                (["--dent-map", "missing.png"], "missing.png"),
                (["--bulge-map", "rihgt=2"], 'no body part called "rihgt"; try right'),
                (["--part", "hand"], 'no body part called "hand"'),
                (["--bulge", "right=2"], 'no collider is called "right".*ball.*--bulge-map'),
                (["--ground-map", "right"], "needs a picture")):
            self.assertRegex(self.refusal(*self.PRESS, *words), message)
        self.assertIn("nothing presses on body", self.refusal("body.ply", status=2))
        self.assertIn("--peak", self.refusal(*self.PRESS, "--peak", 3, status=2))

    def test_warns_of_what_never_touches_or_lets_go(self):
        words = ("contact", *self.PRESS, "--collider", "ball", "--frames", "0-20")
        self.assertEqual(self.report(*words, "--ground", "12:-2,13:-0.9,14:-2")["warnings"], [])
        warnings = self.report(*words, "--ground", -2, "--max-depth", 0.05)["warnings"]
        self.assertRegex(warnings[0], "the ground never touches body in frames 0 to 20")
        self.assertRegex(warnings[1], "ball goes so deep into body that the contact lets go")


class Demo(Scene):
    HAMSTER = ("out/contact-input.glb", "--skin", "Hamster")

    def test_the_hamster_meets_the_floor_the_hand_its_paws_and_the_jar(self):
        self.ensue("demo", "contact", "--frames", 10, "--result-only", "-o", "landed.ply")
        self.assertAlmostEqual(Ply(self.folder / "landed.ply").points[:, 1].min(), 0, delta=1e-4)
        for frame, words in (42, ["--collider", "Hand"]), (64, ["--part", "Hamster/paw.*"]):
            after = self.contact(*self.HAMSTER, *words, frame=frame)
            self.assertGreater(after.vertex["contact_depth"].max(), 0.05)
        after = self.contact(*self.HAMSTER, "--inside", "Jar", "--ground", 0, frame=104)
        self.assertAlmostEqual(np.hypot(*after.points[after.points[:, 1] > 0.1][:, ::2].T).max(),
                               0.6, delta=0.003)

    def test_a_joint_overrides_a_map(self):
        self.ensue("demo", "contact", "--frames", 10, "--report", "report.json")
        after = self.contact(*self.HAMSTER, "--ground", 0.05, "--dent-map", "feet=0", frame=30)
        sunk = after.points[:, 1] < 0.049
        self.assertGreater(sunk.sum(), 100)
        self.assertGreater(after.points[sunk, 2].min(), 0.1)


class Shared(Scene):
    def test_spot_rests_on_the_board_and_a_frame_alone_is_the_same(self):
        spot = (self.data("shots/spot.glb"), "--skin", "Spot", "--result-only")
        self.ensue("contact", *spot, "--threads", 2, "-o", "all.##.ply")
        frames = [Ply(self.folder / f"all.{frame:02}.ply") for frame in range(1, 73)]
        self.assertGreater(min(frame.points[:, 1].min() for frame in frames), -1e-4)
        self.assertGreater(frames[20].vertex["contact_depth"].max(), 0.03)
        self.assertTrue(frames[20].is_closed())
        for frame in 21, 60:
            self.ensue("contact", *spot, "--threads", 1, "--frames", frame, "-o", "one.ply")
            self.assertEqual((self.folder / "one.ply").read_bytes(),
                             (self.folder / f"all.{frame}.ply").read_bytes())

    def test_characters_stand_on_a_raised_ground(self):
        for name, height, size in ("CesiumMan", 0.08, 1.5), ("Barbarian", 0.15, 2.2):
            path = self.data(f"assets/characters/{name}.glb")
            for frame in 1, 12:
                before = self.frame("convert", path, frame=frame)
                after = self.frame("contact", path, "--ground", height, frame=frame)
                self.assertAlmostEqual(after.points[:, 1].min(), height, delta=1e-4)
                self.assertLess(moves(before, after).max(), 1.3 * height)
                self.assertEqual(moves(before, after)[before.points[:, 1] > 0.75 * size].max(), 0)


if __name__ == "__main__":
    unittest.main()
