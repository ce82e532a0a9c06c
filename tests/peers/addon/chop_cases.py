"""Chop, on a bar whose pieces' volumes are known."""
import bpy
import ensue
import numpy as np
from ensue import messages
from scenes import (HIDING, Case, add, box, changes, fingerprint, key, made, named, ops, override,
                    points, volume)


def kitchen(scale):
    """A flat blade comes down through a bar of 20 x 4 x 4 cm, 5 cm from its +X end."""
    def at(*metres):
        return tuple(np.divide(metres, scale))

    board = box("Board", at(1, 1, 0.02), at(0, 0, -0.01))
    food = box("Cheese", at(0.2, 0.04, 0.04), at(0, 0, 0.02))
    bpy.ops.mesh.primitive_plane_add(size=1, rotation=(0, np.pi / 2, 0))
    knife = named("Knife")
    knife.scale = at(0.06, 0.2, 1)
    key(knife, "location", {1: at(0.05, 0, 0.09), 6: at(0.05, 0, 0.029)})
    return food, knife, board


def shown(effect):
    return [thing for thing in made(effect, "baked") if not thing.hide_render]


class Chop(Case):
    def test_pieces_are_ordinary_objects_in_any_unit(self):
        for scale in 1, 0.01:
            self.setUp()
            self.scene.unit_settings.scale_length, self.scene.frame_end = scale, 12
            food, knife, board = kitchen(scale)
            food.parent, food.location.z = board, 0.03 / scale  # yet it is no part of the board
            before = fingerprint(food)
            effect, settings = add("chop", food, knife)
            settings.inside_resolution, settings.use_inside_resolution = 64, True
            override(settings, "kerf", knife, 0.002 / scale)
            settings.kerf = 0.002 / scale
            settings.use_push, settings.push, settings.variation = True, (0, 0, 0.5), 0
            ops.bake()
            self.assertEqual(changes(food, before), HIDING)
            self.assertTrue(food.hide_render and not knife.hide_render)
            self.reopen()
            bpy.ops.preferences.addon_disable(module=ensue.__name__)
            try:
                self.check_pieces(scale)
            finally:
                bpy.ops.preferences.addon_enable(module=ensue.__name__)

    def check_pieces(self, scale):
        pieces = bpy.data.collections["Chop Cheese baked"].objects
        self.scene.frame_set(1)
        self.assertEqual(sum(not thing.hide_render for thing in pieces), 1)
        self.scene.frame_set(12)
        end, rest = sorted((thing for thing in pieces if not thing.hide_render), key=volume)
        np.testing.assert_allclose([volume(end), volume(rest)],
                                   np.array([0.049, 0.149]) * 0.04**2 / scale**3, rtol=1e-3)
        self.assertGreater(points(end)[:, 0].min() * scale, 0.06)  # the knife's Z is the world's X
        self.assertAlmostEqual(points(end)[:, 2].min() * scale, 0, delta=0.003)
        self.assertIn("surface_distance", end.data.attributes)
        self.assertTrue(end.material_slots[-1].name.startswith("Cheese_inside"))

    def test_the_cuts_are_shown_but_never_rendered(self):
        food, knife, _ = kitchen(1)
        effect, settings = add("chop", food, knife)
        ops.find_cuts()
        cuts, edge = made(effect, "guides")
        np.testing.assert_allclose(points(cuts)[:, 0], 0.05, atol=1e-4)
        for frame, height in (1, 0.06), (6, -0.001):
            self.scene.frame_set(frame)
            np.testing.assert_allclose(points(edge)[:, 2], height, atol=1e-3)
        self.assertTrue(edge.visible_get() and edge.hide_render and food.visible_get())
        settings.show_cuts = False
        self.assertFalse(edge.visible_get())

    def test_baking_again_replaces_the_pieces_and_undo_brings_them_back(self):
        food, knife, _ = kitchen(1)
        effect, settings = add("chop", food, knife)
        settings.until, settings.inside = "cut", "plain"
        ops.bake()
        self.scene.frame_set(8)
        bpy.ops.ed.undo_push()
        count = len(bpy.data.objects), len(bpy.data.meshes)
        food.name, knife.name = "Knife=1", "--food"
        key(knife, "location", {1: (0, 0, 0.09), 6: (0, 0, 0.029)})
        ops.bake()
        self.assertEqual((len(bpy.data.objects), len(bpy.data.meshes)), count)
        np.testing.assert_allclose(list(map(volume, shown(effect))), 0.1 * 0.04**2, rtol=1e-3)
        bpy.ops.ed.undo_push()
        bpy.ops.ed.undo()
        effect = self.scene.ensue.effects[0].object
        self.assertAlmostEqual(min(map(volume, shown(effect))) / 0.04**2, 0.05, delta=1e-4)
        ops.free()
        self.assertEqual(made(effect, "baked"), [])
        self.assertTrue(bpy.data.objects["Cheese"].visible_get())

    def test_a_cancelled_bake_resumes(self):
        self.scene.frame_end = 40
        _, settings = add("chop", *kitchen(1)[:2])
        settings.inside, settings.use_push, settings.push = "plain", True, (0, 0, 0.5)
        self.check_resuming("*.checkpoint", 1)

    def test_faults_are_messages(self):
        food, knife, _ = kitchen(1)
        effect, settings = add("chop", food)
        with self.assertRaisesRegex(RuntimeError, 'pick an object for "Knife"'):
            ops.bake()
        ops.pick(role="knife", name="Knife")
        settings.direction = (0, 0, 0)
        with self.assertRaisesRegex(RuntimeError, '"Direction" has no length'):
            ops.bake()
        self.assertIn("has no length", messages.of_job(effect.ensue.key).error)
        settings.property_unset("direction")
        (self.folder / "file").touch()
        effect.ensue.cache_folder = str(self.folder / "file")
        with self.assertRaisesRegex(RuntimeError, "Not a directory; check the cache folder"):
            ops.bake()
        effect.ensue.cache_folder = str(self.folder)
        self.scene.collection.objects.unlink(knife)
        with self.assertRaisesRegex(RuntimeError, "Knife is no longer in the scene"):
            ops.bake()
        effect.ensue.version = 2
        with self.assertRaisesRegex(RuntimeError, "later version"):
            ops.bake()
        self.assertTrue(food.visible_get())
