"""Live contact, held to geometry that is known and to what the command line gives."""
from unittest import mock

import bpy
import numpy as np
from ensue import folders, library
from scenes import (Case, add, arm, array, ball, box, error_of, evaluated, key, made, ops, override,
                    points)


def radii(places, centre=(0, 0, 0)):
    return np.linalg.norm(places - centre, axis=1)


class Pressed(Case):
    """A ball goes into a larger one, a quarter of the way at frame 8."""

    def setUp(self):
        super().setUp()
        self.skin, self.prop = ball("Skin", 1), ball("Prop", 0.5)
        self.skin.rotation_euler, self.skin.scale = (0.3, 0.2, 0.5), (-1, 1, 1)
        key(self.prop, "location", {1: (0, 0, 2), 8: (0, 0, 1.25)})
        self.effect, self.settings = add("contact", self.skin, self.prop)
        self.scene.frame_set(8)

    def dented(self):
        self.assertEqual(error_of(self.effect), "")
        return points(made(self.effect, "live")[0])

    def assert_as_command_line(self, *flags, others=()):
        dented = self.dented()
        self.assertGreater(np.abs(dented - points(self.skin)).max(), 0.02)
        meant = self.command_line([self.skin, self.prop, *others], "contact", "--skin", "Skin",
                                  "--collider", "Prop", *flags)
        np.testing.assert_allclose(dented, meant["Skin"], atol=2e-3)

    def test_the_skin_follows_a_collider_that_is_moved(self):
        self.prop.animation_data_clear()
        for place in (0, 0, 1.25), (0, -1.3, 0):
            self.prop.location = place
            dented = self.dented()
            self.assertAlmostEqual(radii(dented, place).min(), 0.5, delta=0.01)
            self.assertAlmostEqual(radii(dented).min(), np.linalg.norm(place) - 0.5, delta=0.02)
            self.assertGreater(radii(dented).max(), 1.01)
        depths = evaluated(made(self.effect, "live")[0]).data.attributes["contact_depth"]
        self.assertAlmostEqual(array(depths.data, "value").max(), 0.2, delta=0.01)
        self.prop.location = (0, 0, 3)
        np.testing.assert_allclose(self.dented(), points(self.skin), atol=1e-6)

    def test_settings_mean_what_the_flags_do(self):
        self.assert_as_command_line()
        settings = self.settings
        settings.direction, settings.softness, settings.keep_volume = (0, 0.3, -1), 0.2, True
        settings.use_gap, settings.gap = True, 0.05
        settings.use_ground, settings.ground = True, -0.9
        override(settings, "reach", "ground", 0.5)
        row = override(settings, "strength", self.prop, 1)
        key(row, "strength", {1: 1, 8: 0.7})
        self.scene.frame_set(8)
        self.assert_as_command_line("--direction", "0,-1,-0.3", "--softness", 0.2, "--keep-volume",
                                    "--gap", 0.05, "--ground", -0.9, "--reach", "ground=0.5",
                                    "--strength", "Prop=0.7")

    def test_shapes_stand_in_as_on_the_command_line(self):
        self.prop.scale, self.prop.rotation_euler = (1.4, 1.1, 0.9), (0.2, 0, 0)
        for shape in "plane", "ellipsoid", "box", "cylinder":
            with self.subTest(shape):
                self.settings.shape = shape
                self.assert_as_command_line("--shape", shape)
        self.settings.shape = "ground"
        key(self.prop, "location", {8: (0.1, 0.2, -1.3)})
        self.scene.frame_set(8)
        self.assert_as_command_line("--shape", "ground")

    def test_maps_of_every_kind(self):
        group = self.skin.vertex_groups.new(name="Soft Side")
        group.add([each.index for each in self.skin.data.vertices if each.co.y > 0], 0.8, "REPLACE")
        colors = self.skin.data.color_attributes.new("Paint", "FLOAT_COLOR", "CORNER")
        colors.data.foreach_set("color", [0.6] * 4 * len(colors.data))
        image = bpy.data.images.new("Heights", 8, 4)
        image.pixels = np.linspace((0.2, 0.2, 0.2, 1), 1, 32).ravel()
        image.filepath_raw = str(self.folder / "heights.png")
        image.save()
        settings = self.settings
        settings.bulge_map_source, settings.bulge_map_name = "GROUP", "Soft Side"
        settings.direction_map_source, settings.direction_map_name = "GROUP", "Soft Side"
        settings.dent_map_source, settings.dent_map_name = "ATTRIBUTE", "Paint"
        override(settings, "dent-map", "Soft Side", 1).dent_map_source = "VALUE"
        settings.max_depth_map_source, settings.max_depth_map_image = "IMAGE", image
        settings.ground_map_image, settings.use_ground, settings.ground = image, True, -1.1
        self.assert_as_command_line(
            "--bulge-map", "soft_side", "--direction-map", "soft_side", "--dent-map", "paint",
            "--dent-map", "soft_side=1", "--max-depth-map", "heights.png", "--ground-map",
            "heights.png", "--ground", -1.1)

    def test_painting_shows_at_once(self):
        group = self.skin.vertex_groups.new(name="Soft")
        self.skin.data.update_tag()
        self.settings.bulge_map_source, self.settings.bulge_map_name = "GROUP", "Soft"
        self.assertLess(radii(self.dented()).max(), 1.001)
        group.add(range(len(self.skin.data.vertices)), 1, "REPLACE")
        self.skin.data.update_tag()
        self.assertGreater(radii(self.dented()).max(), 1.01)
        group.name = "Other"
        self.skin.data.update_tag()
        self.assertIn("no vertex group called Soft", error_of(self.effect))
        np.testing.assert_allclose(points(made(self.effect, "live")[0]), points(self.skin))

    def test_two_skins_share_their_overlap(self):
        ops.unpick(role="collider", index=0)
        ops.pick(role="skin", name="Prop")
        self.scene.frame_set(1)
        ops.set_rest()
        self.scene.frame_set(8)
        override(self.settings, "share", self.prop, 0.8)
        meant = self.command_line([self.skin, self.prop], "contact", "--skin", "Skin", "--skin",
                                  "Prop", "--share", "Prop=0.8")
        for name, thing in zip(("Prop", "Skin"), made(self.effect, "live")):
            np.testing.assert_allclose(points(thing), meant[name], atol=2e-3)
        self.assertAlmostEqual(points(made(self.effect, "live")[0])[:, 2].min(), 0.95, delta=0.04)

    def test_a_lattice_carries_other_objects(self):
        hub = box("Hub", (0.3, 0.3, 0.3), (0, 0, 0.7))
        ops.pick(role="carry", name="Hub")
        meant = self.command_line([self.skin, self.prop, hub], "contact", "--skin", "Skin",
                                  "--collider", "Prop", "--carry", "Hub")
        carried = points(made(self.effect, "live")[0])
        self.assertGreater(np.abs(carried - points(hub)).max(), 0.01)
        np.testing.assert_allclose(carried, meant["Hub"], atol=2e-3)

    def test_the_profile_is_a_curve(self):
        bell = radii(self.dented()).max() - 1
        self.settings.use_profile = True
        self.assertAlmostEqual(radii(self.dented()).max() - 1, bell, delta=0.1 * bell)
        mapping = self.settings.profile.nodes["Profile"].mapping
        for point in mapping.curves[0].points:
            point.location.y /= 2
        mapping.update()
        self.effect.update_tag()
        self.assertAlmostEqual(radii(self.dented()).max() - 1, bell / 2, delta=0.1 * bell)

    def test_it_survives_renaming_reopening_and_undo(self):
        dented = self.dented()
        self.skin.name, self.prop.name, self.effect.name = "Prop [1]", "Skin", "Mine"
        self.scene.frame_set(1)
        self.effect = self.reopen()
        self.scene.frame_set(8)
        np.testing.assert_array_equal(self.dented(), dented)
        bpy.ops.ed.undo_push()
        self.effect.ensue.contact.bulge = 3
        self.assertGreater(radii(self.dented()).max(), radii(dented).max() + 0.01)
        bpy.ops.ed.undo_push()
        bpy.ops.ed.undo()
        self.effect = bpy.data.objects["Mine"]
        np.testing.assert_array_equal(self.dented(), dented)
        self.scene.frame_set(1)
        np.testing.assert_allclose(radii(self.dented()), 1, atol=1e-5)

    def test_it_renders_with_a_hidden_collider_and_finer_subdivision(self):
        smooth = self.skin.modifiers.new("Smooth", "SUBSURF")
        smooth.levels, smooth.render_levels = 0, 1
        ops.set_rest()
        self.prop.hide_render = self.prop.hide_viewport = True
        self.settings.shape = "plane"
        key(self.settings, "strength", {1: 0, 8: 1})
        self.scene.frame_set(1)
        self.scene.frame_current = 8
        rows = np.flatnonzero(self.render((0, 0, 0), 3.2)[..., 3].max(1) > 0.5)
        np.testing.assert_allclose((rows[[0, -1]] + (0, 1) - 32) * 0.05, (-1, 0.75), atol=0.03)
        self.assertAlmostEqual(self.dented()[:, 2].max(), 0.75, delta=1e-3)


class Rigged(Case):
    def test_contact_comes_after_the_rig(self):
        rig, skin = arm()
        wall = box("Wall", (3, 1, 3), (0, -1.35, 0))
        effect, _ = add("contact", rig, wall)
        [shown] = made(effect, "live")
        np.testing.assert_allclose(points(shown), points(skin), atol=1e-6)
        rig.animation_data_clear()
        rig.pose.bones["upper"].rotation_euler.x = 1.3
        self.assertLess(points(skin)[:, 1].min(), -0.95)
        self.assertAlmostEqual(points(shown)[:, 1].min(), -0.85, delta=0.005)

    def test_changes_made_while_it_is_off_are_not_missed(self):
        rig, skin = arm()
        effect, _ = add("contact", rig, box("Wall", (3, 1, 3), (0, -1.35, 0)))
        self.assertEqual(error_of(effect), "")
        effect.ensue.view = "ORIGINAL"
        self.scene.frame_set(8)
        effect.ensue.view = "LIVE"
        self.assertAlmostEqual(points(made(effect, "live")[0])[:, 1].min(), -0.85, delta=0.005)

    def test_the_skin_may_be_remodelled_and_edited(self):
        rig, skin = arm()
        effect, _ = add("contact", rig, box("Wall", (3, 1, 3), (0, -1.35, 0)))
        self.scene.frame_set(8)
        skin.modifiers.new("Smooth", "SUBSURF")
        [shown] = made(effect, "live")
        self.assertEqual(len(points(shown)), len(points(skin)))
        self.assertAlmostEqual(points(shown)[:, 1].min(), -0.85, delta=0.005)
        skin.hide_set(False)
        bpy.context.view_layer.objects.active = skin
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.select_all(action="SELECT")
        bpy.ops.mesh.subdivide()
        self.assertEqual(error_of(effect), "")
        bpy.ops.object.mode_set(mode="OBJECT")
        self.assertEqual(len(points(shown)), len(points(skin)))
        self.assertAlmostEqual(points(shown)[:, 1].min(), -0.85, delta=0.005)

    def test_the_result_renders_with_the_materials_and_coordinates_of_the_skin(self):
        _, skin = arm()
        material = bpy.data.materials.new("Coordinates")
        material.use_nodes = True
        nodes = material.node_tree.nodes
        skin.data.materials.append(material)
        self.scene.frame_set(8)
        effect, _ = add("contact", skin, box("Far", (1, 1, 1), (0, 9, 0)))
        for output in "Generated", "UV":
            if output == "UV":
                skin.material_slots[0].material, skin.material_slots[0].link = None, "OBJECT"
                skin.material_slots[0].material = material
            material.node_tree.links.new(nodes.new("ShaderNodeTexCoord").outputs[output],
                                         nodes["Material Output"].inputs["Surface"])
            pictures = {}
            for effect.ensue.view in "ORIGINAL", "LIVE":
                pictures[effect.ensue.view] = self.render((0, 0, 0), 2.5)
            np.testing.assert_allclose(pictures["LIVE"], pictures["ORIGINAL"], atol=0.02)
        ops.bake()
        self.assertEqual(made(effect, "baked")[0].material_slots[0].material, material)

    def test_one_click_fits_ellipsoids_that_follow_the_bones(self):
        rig, skin = arm()
        key(rig.pose.bones["upper"], "rotation_euler", {8: (2.7, 0, 0)})
        self.scene.frame_set(1)
        effect, settings = add("contact", rig)
        ops.fit_parts()
        self.assertEqual([each.text for each in settings.part], ["lower", "upper"])
        [guide] = made(effect, "guides")
        lower, upper = np.split(points(guide), 2)
        np.testing.assert_allclose([lower.mean(0), upper.mean(0)], [(0, 0, -0.5), (0, 0, 0.5)],
                                   atol=0.08)
        self.assertAlmostEqual(np.ptp(upper[:, 0]), 0.48, delta=0.1)
        self.assertTrue(guide.visible_get() and effect.ensue.guides.hide_render)
        self.scene.frame_set(8)
        self.assertLess(np.split(points(guide), 2)[1][:, 2].mean(), -0.2)
        dented = points(made(effect, "live")[0])
        self.assertGreater(np.abs(dented - points(skin)).max(), 0.02)
        meant = self.command_line([skin], "contact", "--part", "lower", "--part", "upper")
        np.testing.assert_allclose(dented, meant["Arm"], atol=2e-3)


class Baked(Case):
    """An arm with body parts and a drawn profile bends onto a second skin, and onto the ground."""

    def setUp(self):
        super().setUp()
        rig, skin = arm()
        key(rig.pose.bones["upper"], "rotation_euler", {8: (2.5, 0, 0)})
        self.effect, settings = add("contact", rig)
        ops.fit_parts()
        belly = ball("Belly", 0.5, (0, -1.2, 0), rings=12)
        for role, name in ("skin", "Belly"), ("collider", "Belly"), ("collider", "Rig"):
            ops.pick(role=role, name=name)
        override(settings, "share", belly, 0.7)
        settings.bulge_map_source, settings.use_profile = "IMAGE", True
        settings.bulge_map_image = bpy.data.images.new("Never saved", 2, 2)
        settings.bulge_map_image.pixels = np.linspace(0.4, 1, 16)
        mapping = settings.profile.nodes["Profile"].mapping
        mapping.curves[0].points[1].location = (0.6, 1)
        mapping.update()
        settings.use_ground = True
        key(settings, "ground", {1: -1, 8: -0.85})
        self.live = self.play("live")
        self.assertEqual(error_of(self.effect), "")
        for thing, dented in zip((skin, belly), self.live[5]):
            self.scene.frame_set(5)
            self.assertGreater(np.abs(dented - points(thing)).max(), 0.02)

    def play(self, role):
        shown = {}
        for frame in range(1, 9):
            self.scene.frame_set(frame)
            shown[frame] = [points(thing) for thing in made(self.effect, role)]
        return shown

    def assert_as_live(self):
        self.assertEqual({thing.name for thing in bpy.context.visible_objects
                          if thing.type == "MESH"}, {"Arm baked", "Belly baked"})
        for frame, shown in self.play("baked").items():
            np.testing.assert_allclose(np.vstack(shown), np.vstack(self.live[frame]), atol=1e-6)

    def test_a_child_process_bakes_what_the_viewport_shows(self):
        for target in "POINT_CACHE", "SHAPE_KEYS":
            self.effect.ensue.contact.bake_to = target
            with mock.patch.object(library.Contact, "deform", autospec=True,
                                   side_effect=library.Contact.deform) as solved_here:
                ops.bake()
            self.assertLess(solved_here.call_count, 2 * 8)  # only the frame that is on show
            self.assert_as_live()
            bpy.data.images[0].pack()
            self.effect = self.reopen()
            self.assert_as_live()
            for baked in made(self.effect, "baked"):
                self.assertEqual((bool(baked.data.shape_keys), len(baked.modifiers)),
                                 (True, 0) if target == "SHAPE_KEYS" else (False, 1))

    def test_a_cancelled_bake_resumes_with_the_scene_that_it_began_with(self):
        self.scene.frame_end, self.effect.ensue.contact.bake_to = 16, "POINT_CACHE"
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "shot.blend"))
        part, frame_size = folders.own(self.effect) / "skin-0.part", self.live[1][0].size * 4
        self.bake_and_cancel(self.effect, lambda: part.stat().st_size > 2 * frame_size)
        with part.open("r+b") as file:  # half a frame, as a crash would leave
            file.truncate(32 + frame_size * 3 // 2)
            file.seek(32)
            file.write(np.full(frame_size // 4, 7, "<f4"))  # which is not to be solved again
        self.live[1][0][:] = 7

        self.effect.ensue.contact.bulge, self.effect.ensue.view = 5, "ORIGINAL"
        self.effect = self.reopen()
        ops.resume()
        self.assert_as_live()
        self.assertEqual({path.name for path in part.parent.iterdir()},
                         {"skin-0.pc2", "skin-1.pc2", "log.txt"})

    def test_faults_are_messages(self):
        self.bake_and_cancel(self.effect, lambda: True)
        (folders.own(self.effect) / "contact-input.zip").write_bytes(b"PK")
        with self.assertRaisesRegex(RuntimeError, "contact-input.zip is damaged.*bake again"):
            ops.resume()
        smooth = bpy.data.objects["Belly"].modifiers.new("Smooth", "SUBSURF")
        key(smooth, "show_viewport", {1: False, 3: True})
        with self.assertRaisesRegex(RuntimeError, "Belly has other points at frame 3"):
            ops.bake()
        self.assertEqual(self.scene.frame_current, 5)
