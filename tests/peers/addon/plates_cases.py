"""Plates: where the cracks come from, and the preview against the bake."""
from unittest import mock

import bpy
import numpy as np
from ensue import library, messages
from ensue.exchange import playback
from ensue.plates import pattern
from scenes import Case, add, arm, array, error_of, evaluated, key, made, named, ops, points


def plate_areas(thing):
    """Of the faces that look up, by plate."""
    data = evaluated(thing).data
    pieces = array(data.attributes["piece"].data, "value", kind=np.int32)
    tops = (pieces >= 0) & (array(data.polygons, "normal", 3)[:, 2] > 0.99)
    return sorted(np.bincount(pieces[tops], array(data.polygons, "area")[tops]))


def plate_centres(thing):
    data = evaluated(thing).data
    pieces = array(data.attributes["piece"].data, "value", kind=np.int32)
    outer = array(data.polygons, "material_index", kind=np.int32) == 0
    areas, centres = array(data.polygons, "area"), array(data.polygons, "center", 3)
    return np.array([np.average(centres[faces], 0, areas[faces])
                     for faces in (outer & (pieces == each) for each in range(pieces.max() + 1))])


class Cracks(Case):
    """On a square that is 2 across."""

    def setUp(self):
        super().setUp()
        self.scene.frame_end = 2
        bpy.ops.mesh.primitive_grid_add(x_subdivisions=8, y_subdivisions=8)
        self.skin = named("Slab")
        self.effect, self.settings = add("plates", self.skin)
        self.settings.use_thickness, self.settings.thickness = True, 0

    def assert_areas(self, areas, tolerance):
        count = len(bpy.data.curves)
        ops.crack()
        self.assertEqual(error_of(self.effect), "")
        np.testing.assert_allclose(plate_areas(made(self.effect, "live")[0]), areas, atol=tolerance)
        ops.bake()
        [baked] = made(self.effect, "baked")
        np.testing.assert_allclose(plate_areas(baked), areas, atol=tolerance)
        self.assertEqual(len(bpy.data.curves), count)

    def test_seams(self):
        self.settings.pattern = "seams"
        with self.assertRaisesRegex(RuntimeError, 'has no seams.*"Pattern"'):
            ops.bake()
        data = self.skin.data
        for edge in data.edges:
            ends = [data.vertices[each].co for each in edge.vertices]
            edge.use_seam = (all(abs(end.x - 0.5) < 0.01 for end in ends)
                             or all(abs(end.y) < 0.01 and end.x > 0.4 for end in ends))
        data.update()
        self.assert_areas([0.5, 0.5, 3], 1e-4)
        self.settings.break_further, self.settings.count = True, 12
        ops.bake()
        self.assertEqual(len(plate_areas(made(self.effect, "baked")[0])), 12)

    def test_the_old_cracks_are_not_trusted_after_the_preview_was_off(self):
        ops.crack()
        self.assertEqual(error_of(self.effect), "")
        self.assertTrue(pattern.saved_recipe(self.effect))
        self.effect.ensue.view = "ORIGINAL"
        self.assertEqual((error_of(self.effect), pattern.saved_recipe(self.effect)), ("", ""))

    def test_a_drawn_curve(self):
        bpy.ops.curve.primitive_bezier_circle_add(radius=0.5, location=(0.2, 0, 0))
        curve = named("Ring")
        ops.pick(role="curves")
        self.assert_areas([np.pi / 4, 4 - np.pi / 4], 0.02)
        self.assertEqual(curve.data.bevel_depth, 0)

    def test_a_painted_image_that_was_never_saved(self):
        image = bpy.data.images.new("Regions", 64, 64)
        pixels = np.ones((64, 64, 4))
        pixels[:20, :, :2] = 0
        image.pixels = pixels.ravel()
        self.settings.regions_source, self.settings.regions_image = "IMAGE", image
        self.assert_areas([1.25, 2.75], 0.03)


class Moving(Case):
    def setUp(self):
        super().setUp()
        self.rig, self.skin = arm()
        self.effect, self.settings = add("plates", self.rig)
        self.settings.preset = "stone"
        self.settings.count, self.settings.large, self.settings.detail = 30, 0, 3

    def test_presets_fill_in_the_settings(self):
        settings = self.settings
        self.assertEqual((settings.look, settings.rigidity, settings.heal), ("stone", 1, False))
        settings.preset = "clay"
        self.assertEqual((settings.count, settings.large, settings.use_slide), (260, 0, True))
        settings.preset = "none"
        self.assertEqual((settings.count, settings.heal, settings.use_slide), (400, True, False))

    def test_the_preview_plays_like_the_bake(self):
        self.settings.collide = False  # which the least difference in their outlines would change
        ops.crack()
        [preview] = made(self.effect, "live")
        at_rest = plate_centres(preview)
        for frame in range(1, 9):
            self.scene.frame_set(frame)
        self.assertEqual(error_of(self.effect), "")
        self.assertEqual([slot.name for slot in preview.material_slots],
                         ["stone", "stone edge", "under stone"])
        self.assertTrue(preview.visible_get() and not self.skin.visible_get())
        self.assertFalse(self.skin.hide_render)
        bent = plate_centres(preview)
        self.assertLess(bent[:, 1].min(), -0.8)
        self.scene.frame_set(1)  # stone never heals, but going back makes it whole
        np.testing.assert_allclose(plate_centres(preview), at_rest, atol=1e-5)
        ops.bake()
        [baked] = made(self.effect, "baked")
        np.testing.assert_allclose(plate_centres(baked), at_rest, atol=1e-3)
        self.scene.frame_set(8)
        # The two have different meshes beneath the plates, and so differ where the skin folds.
        gaps = np.linalg.norm(plate_centres(baked) - bent, axis=1)
        self.assertLess(np.percentile(gaps, 90), 1e-4)
        self.assertLess(gaps.max(), 0.03)  # a tenth of a plate's width

    def test_the_preview_has_the_cracks_and_the_clock_of_the_bake(self):
        settings, self.scene.render.fps = self.settings, 30
        settings.preset = "clay"  # whose chips make the program cut a finer mesh
        settings.count, settings.collide, settings.rate = 12, False, 50
        settings.heal, settings.heal_time = True, 0.2
        key(self.rig.pose.bones["upper"], "rotation_euler", {3: (1.3, 0, 0), 5: (0, 0, 0),
                                                             8: (0, 0, 0)})
        ops.crack()
        shown = []
        for role in "live", "baked":
            with mock.patch.object(library.Plates, "step", autospec=True,
                                   side_effect=library.Plates.step) as step:
                for frame in range(1, 7):
                    self.scene.frame_set(frame)
            shown.append(plate_centres(made(self.effect, role)[0]))
            if role == "live":
                self.assertEqual([call.args[2] for call in step.call_args_list if call.args[2]],
                                 [1 / 60] * 10)
                ops.bake()
        np.testing.assert_allclose(*shown, atol=1e-3)

    def test_the_viewport_plays_the_same_bake_as_the_render(self):
        ops.bake()
        [baked] = made(self.effect, "baked")
        shown = []
        for is_rendering in True, False:
            with mock.patch.object(playback, "is_rendering", return_value=is_rendering):
                for frame in 1, 8:
                    self.scene.frame_set(frame)
                shown.append(np.column_stack([
                    points(baked), array(baked.data.attributes["separation"].data, "value")]))
        self.assertGreater(shown[0][:, 3].max(), 0.5)
        np.testing.assert_allclose(*shown, atol=1e-6)

    def test_clay_renders_red(self):
        self.scene.frame_end, self.settings.look = 1, "clay"
        ops.bake()
        bpy.ops.object.light_add(type="SUN", rotation=(0, np.pi / 2, 0))
        red, _, blue, _ = self.render((0, 0, 0), 2.5)[28:36, 30:34].mean((0, 1))
        self.assertGreater(red, blue + 0.15)

    def test_a_cancelled_bake_resumes_and_a_new_one_starts_afresh(self):
        self.scene.frame_end, self.settings.count = 30, 8
        self.check_resuming("*.checkpoint", 1)
        self.scene.frame_end, effect = 1, self.scene.ensue.effects[0].object
        effect.ensue.plates.tilt = 9
        ops.bake()
        self.assertEqual(messages.of_job(effect.ensue.key).warnings, [])

    def test_the_preview_goes_on_after_reopening(self):
        ops.crack()
        self.effect = self.reopen()
        self.scene.frame_set(8)
        self.assertLess(points(made(self.effect, "live")[0])[:, 1].min(), -0.9)

    def test_a_keyed_setting_reaches_the_bake_and_a_moved_project_still_plays(self):
        key(self.settings, "alive", {4: 0, 7: 1})
        ops.bake()
        self.reopen()
        bpy.ops.wm.read_homefile(use_empty=True)
        (self.folder / "moved").mkdir()
        for name in "shot.blend", "ensue_cache":
            (self.folder / name).rename(self.folder / "moved" / name)
        bpy.ops.wm.open_mainfile(filepath=str(self.folder / "moved/shot.blend"))
        [baked] = made(self.scene.ensue.effects[0].object, "baked")
        self.scene.frame_set(4)
        self.assertLess(points(bpy.data.objects["Arm"])[:, 1].min(), -0.5)
        self.assertAlmostEqual(points(baked)[:, 1].min(), -0.3, delta=0.02)
        self.scene.frame_set(8)
        self.assertLess(points(baked)[:, 1].min(), -0.6)
