"""Crack patterns through the command line: the artist's, automatic ones, and saved ones."""
import unittest

import numpy as np
from PIL import Image, ImageDraw
from support.cli import Ply
from support.plates import PlatesTest, areas, crack_points, grid, pieces_at


class Drawn(PlatesTest):
    """On a unit square of two triangles, where only cuts through faces can follow a drawing."""

    def setUp(self):
        super().setUp()
        self.write_obj("skin.obj", *grid(1))

    def assert_disc(self, ply, tolerance):
        self.assertEqual(len(areas(ply)), 2)
        self.assertAlmostEqual(min(areas(ply).values()), np.pi * 0.3**2, delta=0.005)
        radii = np.linalg.norm(crack_points(ply)[:, :2] - (0.5, 0.6), axis=1)
        self.assertLess(np.abs(radii - 0.3).max(), tolerance)

    def draw_disc(self, name, background, **style):
        image = Image.new("RGB", (2048, 2048), background)
        reach = 0.3 * 2048 + style.get("width", 0) / 2
        ImageDraw.Draw(image).ellipse((1024 - reach, 819.2 - reach, 1024 + reach, 819.2 + reach),
                                      **style)
        image.resize((512, 512), Image.LANCZOS).save(self.folder / name)

    def test_colour_regions(self):
        for name in "regions.png", "regions.jpg":
            self.draw_disc(name, "orange", fill="teal")
            self.assert_disc(self.pattern("skin.obj", "--regions", name), 0.012)

    def test_lines_of_any_width(self):
        for width in 8, 160:
            self.draw_disc("lines.png", "white", outline="black", width=width)
            self.assert_disc(self.pattern("skin.obj", "--lines", "lines.png"), 0.006)

    def test_a_line_that_encloses_nothing_is_reported(self):
        image = Image.new("L", (64, 64), 255)
        ImageDraw.Draw(image).line((10, 10, 50, 40), fill=0, width=2)
        image.save(self.folder / "lines.png")
        done = self.ensue("plates", "skin.obj", "--lines", "lines.png", "-o", "out.ply")
        self.assertIn("encloses nothing", done.stderr)

    def write_ring(self, height):
        angles = np.linspace(0, 2 * np.pi, 97)
        points = [(0.5 + r * np.cos(a), 0.6 + r * np.sin(a), height)
                  for a in angles for r in (0.297, 0.303)]
        self.write_obj("ring.obj", points, [(i, i + 1, i + 3, i + 2) for i in range(0, 192, 2)])

    def test_curves_on_or_just_above_the_surface(self):
        for height in 0, 0.02:
            self.write_ring(height)
            self.assert_disc(self.pattern("skin.obj", "ring.obj", "--curves", "ring"), 0.006)

    def test_curves_away_from_the_skin_are_refused(self):
        self.write_ring(0.5)
        self.assert_fails("does not fit", "skin.obj", "ring.obj", "--curves", "ring")

    def test_count_breaks_a_drawn_pattern_further(self):
        self.draw_disc("regions.png", "orange", fill="teal")
        ply = self.pattern("skin.obj", "--regions", "regions.png", "--count", 25)
        self.assertEqual(len(areas(ply)), 25)
        for piece in areas(ply):
            radii = np.linalg.norm(ply.points[ply.triangles(piece), :2] - (0.5, 0.6), axis=-1)
            self.assertTrue(radii.max() < 0.31 or radii.min() > 0.29)

    def test_an_image_needs_uvs_and_patterns_do_not_mix(self):
        self.draw_disc("a.png", "orange", fill="teal")
        (self.folder / "bare.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        self.assert_fails("no UVs", "bare.obj", "--regions", "a.png")
        self.assert_fails("no UVs", "bare.obj", "--pattern", "uv-islands")
        self.assert_fails("no such attribute", "bare.obj", "--regions", "plate")
        self.assert_fails("more than one", "skin.obj", "--regions", "a.png", "--lines", "a.png",
                          status=2)


class Modelled(PlatesTest):
    """Three upright bands, the outer two alike, marked in each way that a modeller can."""

    def assert_bands(self, ply):
        self.assertEqual(len(areas(ply)), 3)
        np.testing.assert_allclose(list(areas(ply).values()), 1 / 3, rtol=1e-4)
        np.testing.assert_allclose(np.abs(crack_points(ply)[:, 0] - 0.5), 1 / 6, atol=1e-6)

    def test_face_attribute(self):
        points, faces = grid(3)
        self.write_ply("skin.ply", points, faces, [7 if i % 3 == 1 else -4 for i in range(9)])
        self.assert_bands(self.pattern("skin.ply", "--regions", "plate"))

    def test_materials(self):
        (self.folder / "skin.mtl").write_text("newmtl a\nKd 1 0 0\nnewmtl b\nKd 0 1 0\n")
        points, faces = grid(3)
        (self.folder / "skin.obj").write_text(
            "mtllib skin.mtl\n" + "".join("v %g %g %g\n" % tuple(p) for p in points)
            + "".join("usemtl %s\nf %d %d %d %d\n" % ("aba"[i % 3], *np.add(face, 1))
                      for i, face in enumerate(faces)))
        self.assert_bands(self.pattern("skin.obj", "--pattern", "materials"))

    def test_uv_islands(self):
        points, faces = grid(3)
        (self.folder / "skin.obj").write_text(
            "".join("v %g %g %g\n" % tuple(p) for p in points)
            + "".join("vt %g %g\n" % (p[0] + shift, p[1]) for shift in (0, 2) for p in points)
            + "".join("f " + " ".join(f"{p + 1}/{p + 1 + 16 * (i % 3 == 1)}" for p in face) + "\n"
                      for i, face in enumerate(faces)))
        self.assert_bands(self.pattern("skin.obj", "--pattern", "uv-islands"))

    def write_split(self, name):
        points = [((band + x) / 3, y, 0) for band in range(3)
                  for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))]
        self.write_obj(name, points, np.arange(12).reshape(3, 4))

    def test_a_skin_that_is_already_split(self):
        self.write_split("skin.obj")
        self.assert_bands(self.pattern("skin.obj", "--pattern", "parts"))

    def test_a_split_copy_of_the_skin(self):
        self.write_obj("skin.obj", *grid(2))
        self.write_split("copy.obj")
        ply = self.pattern("skin.obj", "copy.obj", "--pieces", "copy")
        np.testing.assert_allclose(list(areas(ply).values()), [1 / 3] * 3, atol=2e-3)

    def test_automatic_plates_cross_the_seams_of_a_split_skin(self):
        self.write_split("skin.obj")
        self.assertEqual(len(areas(self.pattern("skin.obj", "--count", 2))), 2)


class Automatic(PlatesTest):
    def setUp(self):
        super().setUp()
        self.write_obj("skin.obj", *grid(8))

    def test_exactly_the_count_of_even_plates(self):
        for count in 1, 2, 37, 150:
            sizes = np.array(list(areas(self.pattern("skin.obj", "--count", count)).values()))
            self.assertEqual(len(sizes), count)
            self.assertAlmostEqual(sizes.sum(), 1, places=4)
            self.assertLess(sizes.std() / sizes.mean(), 0.35)

    def test_the_seed_alone_changes_the_pattern(self):
        same, again, other = (self.pattern("skin.obj", "--count", 20, *words).points.tobytes()
                              for words in (("--threads", 1), ("--threads", 3), ("--seed", 1)))
        self.assertEqual(same, again)
        self.assertNotEqual(same, other)

    def test_a_crack_is_straight_until_it_is_made_irregular(self):
        strays = []
        for irregular in 0, 1:
            points = crack_points(self.pattern("skin.obj", "--count", 2, "--irregular", irregular))
            points = points[:, :2] - points[:, :2].mean(0)
            strays.append(np.abs(points @ np.linalg.svd(points, False)[2][1]).max())
        self.assertLess(strays[0], 0.005)
        self.assertGreater(strays[1], 0.02)

    def test_distance_is_measured_along_the_surface(self):
        """A strip folded like a hairpin: no plate may hold both of its legs, 0.02 apart."""
        points, faces = grid(20)
        self.write_obj("pin.obj", [(x, 4 * abs(y - 0.5), 0.01 * np.sign(y - 0.5))
                                   for x, y, _ in points], faces)
        ply = self.pattern("pin.obj", "--count", 24)
        for piece in areas(ply):
            own = ply.points[ply.triangles(piece)].reshape(-1, 3)
            self.assertTrue(own[:, 1].min() < 0.05 or np.ptp(np.sign(own[:, 2])) == 0)

    def count_in_left_half(self, ply):
        return sum(ply.points[ply.triangles(piece), 0].mean() < 0.5 for piece in areas(ply))

    def test_density(self):
        image = Image.new("L", (64, 64), 50)
        ImageDraw.Draw(image).rectangle((0, 0, 31, 63), fill=200)
        image.save(self.folder / "density.png")
        ply = self.pattern("skin.obj", "--count", 150, "--density", "density.png")
        self.assertEqual(len(areas(ply)), 150)
        self.assertAlmostEqual(self.count_in_left_half(ply) / 150, 0.76, delta=0.08)

    def test_motion_puts_small_plates_where_the_skin_bends(self):
        self.write_shot("bend", lambda x, y, t: (x, y, t * 3 * max(0.4 - x, 0)**2), 4)
        ply = self.pattern("bend.####.obj", "--count", 100, "--pattern", "motion")
        self.assertEqual(len(areas(ply)), 100)
        self.assertGreater(self.count_in_left_half(ply), 70)

    def test_small_plates_lie_within_large_ones(self):
        large = self.pattern("skin.obj", "--count", 6, "--detail", 5)
        small = self.pattern("skin.obj", "--count", 48, "--large", 6, "--detail", 5)
        self.assertEqual(len(areas(small)), 48)
        self.assertGreater(np.std(list(areas(small).values())) * 48, 0.4)
        cracks = crack_points(small)
        from_crack = [np.linalg.norm(cracks - point, axis=1).min() for point in crack_points(large)]
        self.assertLess(max(from_crack), 1e-5)


class Saved(PlatesTest):
    def setUp(self):
        super().setUp()
        self.write_obj("skin.obj", *grid(3))
        self.saved = self.pattern("skin.obj", "--count", 30)
        self.places = np.random.default_rng(1).random((300, 2))

    def test_it_reads_back_from_any_format(self):
        for name in "saved.ply", "saved.glb":
            self.ensue("plates", "skin.obj", "--count", 30, "--until", "pattern", "-o", name)
            again = self.pattern("skin.obj", name, "--pieces", "saved")
            self.assertEqual(len(areas(again)), 30)
            same = pieces_at(again, self.places) == pieces_at(self.saved, self.places)
            self.assertGreater(same.mean(), 0.98)

    def test_it_is_the_pattern_of_the_shot(self):
        self.ensue("plates", "skin.obj", "--count", 30, "--thickness", 0, "-o", "shot.ply")
        shot = Ply(self.folder / "shot.ply")
        np.testing.assert_array_equal(shot.points[:len(self.saved.points)], self.saved.points)

    def test_an_edit_joins_two_plates(self):
        first, second = (int(pieces_at(self.saved, [crack_points(self.saved)[40, :2] + step])[0])
                         for step in ((0.003, 0.002), (-0.003, -0.002)))
        self.assertNotEqual(first, second)
        labels = np.where(self.saved.face["piece"] == second, first, self.saved.face["piece"])
        self.write_ply("edited.ply", self.saved.points, self.saved.face["vertex_indices"], labels,
                       "piece")
        self.assertEqual(len(areas(self.pattern("skin.obj", "edited.ply", "--pieces", "edited"))),
                         29)

    def test_a_pattern_of_another_skin_is_refused(self):
        points, faces = grid(3)
        self.write_obj("other.obj", np.multiply(points, 2), faces)
        (self.folder / "pattern.ply").rename(self.folder / "saved.ply")
        self.assert_fails("does not fit", "other.obj", "saved.ply", "--pieces", "saved")


if __name__ == "__main__":
    unittest.main()
