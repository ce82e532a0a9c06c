"""The panels, drawn into a stand-in for Blender's layout, since there is no window here."""
import re
import subprocess
from types import SimpleNamespace

import bpy
from ensue import hints, jobs, messages, panels, program
from ensue.tables import TABLES
from scenes import Case, add, arm, box, made, ops, override, points

FUNCTIONS = bpy.types.UILayout.bl_rna.functions
ICONS = FUNCTIONS["label"].parameters["icon"].enum_items


class Layout:
    """Holds each call to Blender's own description of it, and notes what is shown."""

    def __init__(self):
        self.__dict__.update(shown=[], texts=[])

    def __setattr__(self, name, value):
        assert name in bpy.types.UILayout.bl_rna.properties, name

    def __getattr__(self, name):
        def call(*arguments, **keywords):
            assert set(keywords) <= set(FUNCTIONS[name].parameters.keys()), (name, keywords)
            assert keywords.get("icon", "NONE") in ICONS, keywords
            if name.startswith("operator"):
                return SimpleNamespace(operator=getattr(ops, arguments[0][6:]).get_rna_type())
            if name.startswith(("prop", "template_ID")):
                self.shown.append(arguments[0].bl_rna.properties[arguments[1]].identifier)
            self.texts.append(keywords.get("text", ""))
            return self
        return call


def draw():
    layout = Layout()
    context = SimpleNamespace(scene=bpy.context.scene, active_object=bpy.context.active_object,
                              preferences=bpy.context.preferences,
                              region=SimpleNamespace(width=220))
    for kind in panels.PANELS:
        if not hasattr(kind, "poll") or kind.poll(context):
            kind.draw(SimpleNamespace(layout=layout, bl_label=kind.bl_label,
                                      kind=getattr(kind, "kind", "")), context)
    return layout


class Panels(Case):
    def test_every_flag_of_every_effect_has_its_place_its_range_and_its_tooltip(self):
        rig, skin = arm()
        self.assertIn("Select an object, then add:", draw().texts)
        for kind, table in TABLES.items():
            _, settings = add(kind, rig)
            said = subprocess.check_output([program.path(), kind, "--help"], text=True)
            own = said[said.index("Flags:"):].split("\n\n")[0]
            flags = re.findall(r"^  --(?:\[no-\])?([a-z-]+)(.*)", own, re.M)
            self.assertGreater(len(flags), 25)
            layout = draw()
            for flag, facts in flags:
                if f"{kind}.{flag}" not in hints.LEFT_OUT:
                    with self.subTest(kind=kind, flag=flag):
                        self.check_flag(settings, layout, table.parameters[flag], facts)

    def check_flag(self, settings, layout, parameter, facts):
        name = parameter.attribute
        if "repeatable" in facts:
            self.assertIn(parameter.label, layout.texts)
            return
        shown = {name, f"use_{name}", f"{name}_source", f"{name}_image"} & set(layout.shown)
        field = settings.bl_rna.properties[name if name in settings.bl_rna.properties
                                           else shown.copy().pop()]
        self.assertTrue(shown and field.description and "--" not in field.description)
        self.assertEqual(field.is_animatable, "keyable" in facts)
        for low, high in re.findall(r"\((-?[\d.]+) to ([\d.e+]+)", facts):
            self.assertAlmostEqual(field.hard_min, float(low), 5)
            self.assertAlmostEqual(field.hard_max, float(high), 5)

    def test_every_state_can_be_drawn(self):
        rig, skin = arm()
        effect, settings = add("contact", rig, box("Wall", (1, 1, 1), (0, 3, 0)))
        ops.fit_parts()
        ops.pick(role="carry")
        override(settings, "bulge-map", "upper", 2)
        override(settings, "gap", bpy.data.objects["Wall"], 0.1)
        settings.use_profile, settings.use_gap = True, True
        settings.dent_map_source, settings.region_map_source = "IMAGE", "ATTRIBUTE"
        bpy.context.view_layer.update()
        self.assertIn('"Dent Map" has no image yet; choose one', " ".join(draw().texts))
        effect, settings = add("liquid", skin)
        ops.bake(wait=False)
        messages.of_job(effect.ensue.key).warn("--voxel is coarse")
        self.assertLessEqual({"Waiting 0%", '"Voxel" is coarse'}, set(draw().texts))
        jobs.stop()
        effect.ensue.version = 2
        self.assertIn("later version", " ".join(draw().texts))

    def test_a_scripts_mistakes_are_messages(self):
        add("contact", arm()[0])
        for operator, arguments, said in (
                (ops.pick, {"role": "bulge"}, 'no role called "bulge"'),
                (ops.pick, {"role": "skin", "name": "Leg"}, "no object called Leg"),
                (ops.unpick, {"role": "knife"}, 'no role called "knife"'),
                (ops.unpick, {"role": "skin", "index": 1}, "no row 1"),
                (ops.drop_override, {"index": -1}, "no row -1")):
            with self.assertRaisesRegex(RuntimeError, said):
                operator(**arguments)

    def test_a_duplicated_effect_can_be_used(self):
        rig, skin = arm()
        effect, settings = add("contact", rig, box("Wall", (3, 1, 3), (0, -1.35, 0)))
        settings.use_gap, settings.gap = True, 0.1
        copy = effect.copy()
        self.scene.collection.objects.link(copy)
        ops.remove()
        bpy.context.view_layer.objects.active = copy
        ops.adopt()
        copy.ensue.view = "LIVE"
        self.scene.frame_set(8)
        self.assertAlmostEqual(points(made(copy, "live")[0])[:, 1].min(), -0.75, delta=0.005)
