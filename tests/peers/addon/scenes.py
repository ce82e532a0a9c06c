"""Small scenes for the add-on's cases, and what Blender shows of them."""
import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import bmesh
import bpy
import numpy as np
from ensue import folders, jobs, messages, program
from ensue.exchange.cache import Cache
from ensue.exchange.export import export_scene
from ensue.exchange.space import Space

ops = bpy.ops.ensue
HIDING = {"hide_render", "hidden in layers"}
# Counts, caches and views of the same data, and what the reading would itself add.
NOT_STORED = {"rna_type", "users", "session_uid", "tag", "execution_time", "loop_triangles",
              "loop_triangle_polygons", "uv_layer_clone", "uv_layer_stencil", "ensue", "pin",
              "pin_uv", "vertex_selection", "edge_selection", "storage_type"}


def named(name):
    bpy.context.object.name = name
    return bpy.context.object


def ball(name, radius, location=(0, 0, 0), rings=24):
    bpy.ops.mesh.primitive_uv_sphere_add(segments=2 * rings, ring_count=rings, radius=radius,
                                         location=location)
    editable = bmesh.new()  # Blender lists a sphere's faces in another order at each run
    editable.from_mesh(bpy.context.object.data)
    for elements, centre in ((editable.verts, lambda each: each.co),
                             (editable.faces, bmesh.types.BMFace.calc_center_median)):
        order = sorted(elements, key=lambda each: centre(each).to_tuple(4))
        elements.sort(key={each: at for at, each in enumerate(order)}.get)
    editable.to_mesh(bpy.context.object.data)
    return named(name)


def box(name, size, location=(0, 0, 0)):
    bpy.ops.mesh.primitive_cube_add(size=1, location=location, scale=size)
    return named(name)


def key(thing, path, values):
    for frame, value in values.items():
        setattr(thing, path, value)
        thing.keyframe_insert(path, frame=frame)
    bpy.context.scene.frame_set(bpy.context.scene.frame_current)


def arm():
    """A capsule from z = -1 to 1, whose upper half bends over between frames 1 and 8."""
    skin = ball("Arm", 1, rings=20)
    for vertex in skin.data.vertices:
        vertex.co.xy *= 0.3 / max(vertex.co.xy.length, 0.5)
        vertex.co.x *= 0.8
    bpy.ops.object.armature_add(location=(0, 0, -1), enter_editmode=True)
    rig = named("Rig")
    lower, upper = rig.data.edit_bones[0], rig.data.edit_bones.new("upper")
    lower.name, upper.head, upper.tail, upper.parent = "lower", (0, 0, 1), (0, 0, 2), lower
    bpy.ops.object.mode_set(mode="OBJECT")
    groups = [skin.vertex_groups.new(name=name) for name in ("lower", "upper")]
    for vertex in skin.data.vertices:
        share = min(max(0.5 + 2.5 * vertex.co.z, 0), 1)
        for group, weight in zip(groups, (1 - share, share)):
            group.add([vertex.index], weight, "REPLACE")
    skin.modifiers.new("Armature", "ARMATURE").object = rig
    skin.parent, skin.matrix_parent_inverse = rig, rig.matrix_world.inverted()
    rig.pose.bones["upper"].rotation_mode = "XYZ"
    key(rig.pose.bones["upper"], "rotation_euler", {1: (0, 0, 0), 8: (1.3, 0, 0)})
    return rig, skin


def add(kind, subject, *others):
    for thing in bpy.context.view_layer.objects:
        thing.select_set(thing in (subject, *others))
    bpy.context.view_layer.objects.active = subject
    ops.add(effect=kind)
    effect = bpy.context.scene.ensue.effects[-1].object
    return effect, getattr(effect.ensue, kind)


def override(settings, setting, target, value):
    ops.override(setting=setting)
    row = settings.overrides[-1]
    setattr(row, "text" if isinstance(target, str) else "object", target)
    setattr(row, setting.replace("-", "_"), value)
    return row


def evaluated(thing):
    return thing.evaluated_get(bpy.context.evaluated_depsgraph_get())


def array(items, name, width=1, kind=np.float32):
    values = np.empty(len(items) * width, kind)
    items.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def points(thing, graph=None):
    """As Blender shows them, in the world."""
    thing = thing.evaluated_get(graph) if graph else evaluated(thing)
    matrix = np.array(thing.matrix_world)
    return array(thing.data.vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3]


def volume(thing):
    places, data = points(thing), evaluated(thing).data
    data.calc_loop_triangles()
    a, b, c = (places - places.mean(0))[array(data.loop_triangles, "vertices", 3, np.int32).T]
    return np.einsum("ij,ij", a, np.cross(b, c)) / 6


def made(effect, role):
    return sorted(getattr(effect.ensue, role).objects, key=lambda thing: thing.name)


def _described(item, seen):
    """Every stored property, and those of all that it owns."""
    if isinstance(item, bpy.types.ID) and seen:
        return item.name_full
    if isinstance(item, bpy.types.bpy_prop_collection):
        return [_described(each, seen) for each in item]
    if not isinstance(item, bpy.types.bpy_struct):
        return repr(item[:] if hasattr(item, "__getitem__") else item)
    if item in seen:
        return None
    return {each.identifier: _described(getattr(item, each.identifier), [*seen, item])
            for each in item.bl_rna.properties
            if each.identifier not in NOT_STORED and not getattr(each, "is_deprecated", False)}


def fingerprint(thing):
    """All that a file holds of an object: its properties, its mesh, its action and its places."""
    bpy.context.view_layer.update()
    action = thing.animation_data and thing.animation_data.action
    hidden = {layer.name: thing.hide_get(view_layer=layer)
              for layer in bpy.context.scene.view_layers}
    return {**_described(thing, []), "hidden in layers": hidden, "keys": list(thing.keys()),
            "mesh": (_described(thing.data, []), thing.data.users),
            "action": action and _described(action, []),
            "relatives": [each.name for each in (*thing.users_collection, *thing.children)]}


def changes(thing, before):
    return {name for name, value in fingerprint(thing).items() if value != before[name]}


def error_of(effect):
    bpy.context.view_layer.update()
    return messages.of_live(effect.ensue.key).error


def tick_until(condition):
    """Does what Blender's timer would, which does not run without a window."""
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(min(jobs.tick() or 0, 0.01))


class Case(unittest.TestCase):
    def setUp(self):
        bpy.ops.wm.read_homefile(use_empty=True)
        self.scene.frame_end = 8
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    @property
    def scene(self):
        return bpy.context.scene

    def reopen(self, name="shot.blend"):
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / name))
        bpy.ops.wm.open_mainfile(filepath=str(self.folder / name))
        return self.scene.ensue.effects[0].object

    def bake_and_cancel(self, effect, is_far_enough):
        name, deadline = effect.ensue.key, time.monotonic() + 120
        ops.bake(wait=False)
        self.assertFalse(ops.bake.poll())
        tick_until(lambda: jobs.of(name).step.waits)
        while not is_far_enough():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.002)
        ops.cancel()
        self.assertEqual((jobs.of(name), messages.of_job(name).error), (None, ""))
        self.assertRaises(ChildProcessError, os.waitpid, -1, os.WNOHANG)

    def check_resuming(self, pattern, least):
        """Cancels once the simulation has that many such files. After reopening, Resume must leave
        the first as it is, and give what a whole bake does."""
        def last_frame():
            self.scene.frame_set(self.scene.frame_end)
            return np.vstack([points(thing) for thing in made(effect, "baked")])

        effect = self.reopen()
        store = folders.own(effect) / "simulation"
        self.bake_and_cancel(effect, lambda: len(list(store.glob(pattern))) >= least)
        self.assertEqual(len(self.scene.ensue.originals), int(effect.ensue.view == "LIVE"))
        first = min(store.glob(pattern), key=lambda path: path.stat().st_mtime_ns)
        if first.suffix == ".checkpoint":  # which each later one replaces
            first = min(store.glob("*.page"))
        written = first.stat().st_mtime_ns

        effect = self.reopen()
        ops.resume()
        self.assertEqual(first.stat().st_mtime_ns, written)
        resumed = last_frame()
        with self.assertRaisesRegex(RuntimeError, "no unfinished bake"):
            ops.resume()
        ops.free()
        self.assertFalse(store.parent.exists())
        ops.bake()
        np.testing.assert_array_equal(last_frame(), resumed)

    def command_line(self, things, *words):
        """The program's results at the current frame, as world points by name."""
        frame = self.scene.frame_current
        list(export_scene(bpy.context, str(self.folder / "in.ensue"), things, (1, frame), 1))
        subprocess.run([program.path(), words[0], "in.ensue", *map(str, words[1:]), "--quiet",
                        "--frames", str(frame), "--result-only", "-o", "out.ensue"],
                       cwd=self.folder, check=True)
        with Cache(str(self.folder / "out.ensue")) as cache:
            poses = {entry["name"]: cache.pose(number, 0)
                     for number, entry in enumerate(cache.objects)}
        return {name: Space(self.scene).to_blender(mesh.points @ matrix[:3, :3].T + matrix[:3, 3])
                for name, (matrix, mesh, _) in poses.items()}

    def render(self, location, scale):
        """How much of a Cycles picture from +X is covered, row by row."""
        bpy.ops.object.camera_add(location=np.add(location, (5 * scale, 0, 0)),
                                  rotation=(np.pi / 2, 0, np.pi / 2))
        scene, lens = self.scene, bpy.context.object.data
        scene.camera, lens.type, lens.ortho_scale = bpy.context.object, "ORTHO", scale
        scene.render.engine, scene.render.film_transparent = "CYCLES", True
        scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.filter_width = 2, False, 0.01
        scene.render.resolution_x = scene.render.resolution_y = 64
        scene.render.filepath = str(self.folder / "render.png")
        bpy.ops.render.render(write_still=True)
        image = bpy.data.images.load(scene.render.filepath)
        return np.array(image.pixels).reshape(64, 64, 4)
