"""Liquid, and with it how a bake runs in the background."""
import threading

import bpy
import numpy as np
from ensue import folders, jobs, messages
from ensue.exchange import playback
from scenes import (HIDING, Case, add, array, ball, changes, evaluated, fingerprint, key, made,
                    ops, points, tick_until)


class Liquid(Case):
    """A ball in a scene of centimetres, which moves along +Y at 1.2 m/s."""

    def setUp(self):
        super().setUp()
        self.scene.unit_settings.scale_length = 0.01
        self.blob = ball("Blob", 30, rings=8)
        self.blob.driver_add("location", 1).driver.expression = "5 * frame"
        self.blob.location.z = 100
        self.effect, self.settings = add("liquid", self.blob)
        settings = self.settings
        settings.use_voxel, settings.voxel, settings.detail, settings.preroll = True, 5, 1, 0
        settings.checkpoint_every = 1

    def test_a_mesh_a_frame_with_velocities_that_renders(self):
        before = fingerprint(self.blob)
        self.settings.preset = "mud"
        key(self.settings, "emission", {1: 0, 8: 0.01})
        ops.bake()
        self.assertEqual(changes(self.blob, before), HIDING)
        [liquid] = made(self.reopen(), "baked")
        for frame in 3, 7:
            self.scene.frame_set(frame)
            np.testing.assert_allclose(points(liquid).mean(0), (0, 5 * frame, 100), atol=5)
        velocities = array(evaluated(liquid).data.attributes["velocity"].data, "vector", 3)
        np.testing.assert_allclose(np.median(velocities, axis=0), (0, 120, 0), atol=25)
        self.scene.frame_current = 2
        columns = np.flatnonzero(self.render((0, 0, 100), 160)[..., 3].max(0) > 0.5)
        self.assertAlmostEqual((columns.mean() - 31.5) * 2.5, 10, delta=4)

    def test_a_new_version_of_a_shot_leaves_the_old_one_its_bake(self):
        self.scene.frame_end = 2
        ops.bake(wait=False)
        tick_until(lambda: jobs.of(self.effect.ensue.key).step.waits)
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "first.blend"))
        tick_until(lambda: not jobs.of(self.effect.ensue.key))
        first = points(made(self.reopen("first.blend"), "baked")[0])
        effect = self.reopen("second.blend")
        np.testing.assert_array_equal(points(made(effect, "baked")[0]), first)
        bpy.data.objects["Blob"].location.z = 0
        ops.bake()
        self.assertAlmostEqual(points(made(effect, "baked")[0])[:, 2].mean(), 0, delta=5)
        bpy.ops.wm.open_mainfile(filepath=str(self.folder / "first.blend"))
        self.scene.frame_set(2)
        self.scene.frame_set(1)
        [liquid] = made(self.scene.ensue.effects[0].object, "baked")
        np.testing.assert_array_equal(points(liquid), first)

    def test_a_render_thread_can_load_a_frame_while_the_interface_is_being_drawn(self):
        self.scene.frame_end = 2
        ops.bake()
        [liquid] = made(self.effect, "baked")
        self.scene.frame_current = 2
        render = threading.Thread(target=bpy.app.handlers.frame_change_pre[-1], args=[self.scene])

        class Drawing(bpy.types.Operator):
            """Blender locks its data during a poll, as it does during a panel's draw."""
            bl_idname, bl_label = "test.drawing", "Drawing"

            @classmethod
            def poll(cls, _):
                render.start()
                render.join(0.05)
                return True

        bpy.utils.register_class(Drawing)
        self.addCleanup(bpy.utils.unregister_class, Drawing)
        bpy.ops.test.drawing.poll()
        render.join()
        self.assertEqual(messages.of_job(messages.SCENE).error, "")
        self.assertAlmostEqual(array(liquid.data.vertices, "co", 3)[:, 1].mean(), 10, delta=2)

    def test_a_lost_cache_is_a_message(self):
        self.scene.frame_end = 2
        ops.bake()
        (folders.own(self.effect) / "result.ensue").unlink()
        self.scene.frame_set(2)
        self.assertIn("bake again", playback.problem(made(self.effect, "baked")[0]))

    def test_a_cancelled_bake_resumes_from_its_checkpoint_after_reopening(self):
        self.scene.frame_end = 24
        self.check_resuming("*", 5)

    def test_an_undo_during_the_export_stops_it_cleanly(self):
        self.scene.frame_end = 20000
        self.scene.frame_set(5)
        bpy.ops.ed.undo_push()
        bpy.ops.ed.undo_push()
        name = self.effect.ensue.key
        ops.bake(wait=False)
        tick_until(lambda: jobs.of(name).step.share > 0)
        self.assertEqual(jobs.of(name).step.label, "Exporting")
        bpy.ops.ed.undo()
        self.assertIn("an undo interrupted", messages.of_job(name).error)
        self.assertEqual(self.scene.frame_current, 5)
        self.assertEqual(list(folders.own(self.scene.ensue.effects[0].object).iterdir()), [])
