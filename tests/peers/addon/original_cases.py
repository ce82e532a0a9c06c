"""The artist's objects are hidden behind a result and no more, and come back as they were."""
import bpy
from scenes import HIDING, Case, add, arm, ball, box, changes, error_of, fingerprint, key, ops


def inventory():
    return [len(each) for each in (bpy.data.objects, bpy.data.meshes, bpy.data.collections,
                                   bpy.data.node_groups)]


class Originals(Case):
    def setUp(self):
        super().setUp()
        self.scene.frame_end = 3
        self.skin, self.prop = ball("Skin", 1, rings=4), box("Prop", (3, 3, 0.1))
        key(self.prop, "location", {1: (0, 0, 1.5), 3: (0, 0, -1.5)})

    def renders_at(self, *frames):
        found = []
        for frame in frames:
            self.scene.frame_set(frame)
            found.append(not self.skin.hide_render)
        return found

    def test_every_effect_only_hides_them(self):
        self.skin.vertex_groups.new(name="Top").add([0, 1], 0.5, "REPLACE")
        self.skin.modifiers.new("Smooth", "SUBSURF").levels = 0
        self.skin.data.materials.append(bpy.data.materials.new("Own"))
        self.prop.rotation_euler.y, self.prop.scale.z = 1.57, 0.01  # a blade
        key(self.prop, "location", {1: (0, 0, 2.6), 3: (0, 0, 0)})
        before, prop, counts = fingerprint(self.skin), fingerprint(self.prop), inventory()
        for kind, quick in (("contact", {}), ("chop", {"until": "cut", "inside": "plain"}),
                            ("plates", {"count": 8}),
                            ("liquid", {"use_voxel": True, "voxel": 0.25, "preroll": 0})):
            with self.subTest(kind):
                effect, settings = add(kind, self.skin, self.prop)
                for name, value in quick.items():
                    setattr(settings, name, value)
                ops.bake()
                self.assertEqual(changes(self.skin, before), HIDING)
                self.assertTrue(self.scene.render.use_lock_interface)
                effect.ensue.view = "ORIGINAL"
                self.assertEqual(changes(self.skin, before), set())
                effect.ensue.view = "BAKED"
                ops.remove()
                self.assertEqual(changes(self.skin, before) | changes(self.prop, prop), set())
                self.assertEqual(inventory(), counts)
                self.assertFalse(self.scene.render.use_lock_interface)

    def test_a_rig_is_left_as_it_was(self):
        rig, _ = arm()
        before = fingerprint(rig)
        add("plates", rig)[1].count = 8
        ops.bake()
        self.assertEqual(changes(rig, before), set())

    def test_what_was_hidden_stays_so_layer_by_layer(self):
        self.skin.hide_set(True, view_layer=self.scene.view_layers.new("Other"))
        self.skin.hide_render = self.scene.render.use_lock_interface = True
        before = fingerprint(self.skin)
        add("contact", self.skin, self.prop)
        self.reopen()
        self.assertFalse(bpy.data.objects["Skin"].visible_get())
        ops.remove()
        self.assertEqual(changes(bpy.data.objects["Skin"], before), set())
        self.assertTrue(self.scene.render.use_lock_interface)

    def check_animated_visibility(self):
        before = fingerprint(self.skin)
        add("contact", self.skin, self.prop)
        self.assertEqual(self.renders_at(1, 2, 3), [False] * 3)
        ops.remove()
        bpy.context.view_layer.update()
        self.assertTrue(self.skin.hide_render)  # as its animation has it, in this frame
        self.assertEqual(self.renders_at(3, 2, 1), [False, True, True])
        self.assertEqual(changes(self.skin, before), set())

    def test_keyed_visibility_is_overruled_and_comes_back(self):
        key(self.skin, "hide_render", {1: False, 3: True})
        self.check_animated_visibility()

    def test_driven_visibility_is_overruled_and_comes_back(self):
        self.skin.driver_add("hide_render").driver.expression = "frame > 2"
        self.check_animated_visibility()

    def test_they_come_back_only_when_the_last_effect_has_gone(self):
        before = fingerprint(self.skin)
        effects = [add("contact", self.skin)[0], add("contact", self.prop)[0]]
        ops.pick(role="skin", name="Skin")
        self.assertEqual([error_of(each) for each in effects], ["", ""])
        self.scene.ensue.active = 0
        ops.remove()
        self.assertEqual(changes(self.skin, before), HIDING)
        bpy.data.objects.remove(effects[1])  # as the outliner does it
        self.assertEqual(changes(self.skin, before), set())
        self.assertFalse(self.scene.render.use_lock_interface)
