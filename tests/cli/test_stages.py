"""`ensue run`: stacks of effects, the cache of their stages, and wedges."""
import json
import os
import shutil
import unittest
from unittest import mock

import numpy as np
from PIL import Image
from support.cli import Ply
from support.gltf import Glb
from support.shots import CHOP, CONTACT, LIQUID, PICTURES, PLATES, ShotTest, contents
from support.staging import write_shot

STACK = "frames: 4-13\noutputs: [out/a.glb, out/a.##.ply, out/a.gif]\n" + PICTURES
LATE = {"files": 1, "sequences": 2, "framing": 1, "render": 2, "pictures": 1}


class Stacks(ShotTest):
    def test_plates_follow_the_dent_that_contact_made(self):
        # The floor rises through the lower third of the bar, which is 0.03 high.
        dent = "  - contact: {skin: Bar, subdivide: 3, ground: {0: -0.01, 6: 0.01}}\n"
        self.write(dent, PLATES + "      rigidity: 0\n      thickness: 0\n",
                   more="frames: 0-6\nresult-only: true\noutputs: a.#.ply\n")
        self.ensue("run", "shot.yaml")
        before, after = Ply(self.folder / "a.0.ply"), Ply(self.folder / "a.6.ply")
        self.assertGreaterEqual(len(set(after.face["piece"])), 12)
        self.assertLess(before.points[:, 1].min(), 0.005)
        self.assertAlmostEqual(after.points[:, 1].min(), 0.01, delta=0.001)

    def test_liquid_coats_every_piece_wherever_it_went(self):
        self.write(CHOP + "      push: [0.5, 0, 0]\n", LIQUID,
                   more="frames: 16\nresult-only: true\n")
        self.ensue("run", "shot.yaml", "--set", "object=Liquid", "-o", "liquid.ply")
        self.ensue("run", "shot.yaml", "--set", "object=Bar", "-o", "pieces.ply")
        liquid, pieces = Ply(self.folder / "liquid.ply"), Ply(self.folder / "pieces.ply")
        self.assertGreater(pieces.points[:, 0].max(), 0.06)  # the bar ended at 0.04
        self.assertTrue(liquid.is_closed())
        for axis in 0, 2:
            self.assertGreater(liquid.points[:, axis].max(), pieces.points[:, axis].max())
            self.assertLess(liquid.points[:, axis].min(), pieces.points[:, axis].min())

    def test_a_chops_hidden_pieces_do_not_come_back(self):
        def volumes(effect, setting):
            self.write(CHOP, effect, more="object: Bar\n")
            for frame in 0, 30:
                self.ensue("run", "shot.yaml", "--frames", frame, "-o", "a.ply", "--set", setting)
                yield Ply(self.folder / "a.ply").volume()

        (self.folder / "sheet.obj").write_text(
            "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n")
        dice = "  - chop: {name: dice, food: Bar, surfaces: sheet, inside: plain}\n"
        for effect, setting in [(dice, "inputs=[bar.gltf,sheet.obj]"),
                                (PLATES, "plates.until=pattern")]:
            np.testing.assert_allclose(list(volumes(effect, setting)), 0.08 * 0.03**2, rtol=1e-3)

    def test_a_frame_is_the_same_whichever_others_are_written(self):
        for name, effects in ("plates", (CONTACT, PLATES)), ("liquid", (CHOP, LIQUID)):
            self.write(*effects)
            self.ensue("run", "shot.yaml", "--no-cache", "--frames", "0-10", "-o", "a.##.ply")
            self.ensue("run", "shot.yaml", "--no-cache", "--frames", 9, "-o", "one.ply")
            self.assertTrue((self.folder / "a.09.ply").read_bytes() ==
                            (self.folder / "one.ply").read_bytes(), name)
        self.assertFalse((self.folder / "shot.cache").exists())

    def test_a_cached_skin_that_deforms_can_be_chopped(self):
        self.write(PLATES, CHOP, more="frames: 0-7\n")
        events = self.report("run", "shot.yaml")["events"]
        self.assertIn("cut", [event["kind"] for event in events])

    def test_rigs_survive_the_cache(self):
        (self.folder / "shot.yaml").write_text(
            "version: 1\ndemo: apple\nframes: 0-20\n"
            "effects: [chop: {food: Apple, knife: Knife, inside: plain, curl: 0}]\n")
        self.ensue("run", "shot.yaml", "-o", "first.glb")
        self.ensue("run", "shot.yaml", "-o", "later.glb")
        self.assertTrue(Glb(self.folder / "later.glb").json["skins"])
        self.assertTrue((self.folder / "first.glb").read_bytes() ==
                        (self.folder / "later.glb").read_bytes())


class Cache(ShotTest):
    def test_a_change_reruns_only_what_follows_it(self):
        self.write(CHOP, LIQUID, more=STACK)
        self.ensue("run", "shot.yaml")
        frames = {"liquid.frames": 2, **LATE}
        for setting, missing in [
            ("liquid.voxel=8e-3", {}),
            ("outputs=out/b.glb", {"files": 1}),
            ("pictures.view=top", {"render": 2, "pictures": 1}),
            ("liquid.tint=1,0,0", frames),
            ("frames=4-14", {**frames, "liquid.simulate": 1, "liquid.frames": 1}),
            ("liquid.viscosity=3", {"liquid.simulate": 1, **frames}),
            ("chop.bounce=0", {"chop.simulate": 1, "liquid.simulate": 1, **frames}),
        ]:
            self.assertEqual(self.missing("--set", setting), missing, setting)

        late = [f"--set=liquid.{setting}" for setting in (
            "detail=2", "grain=1", "simplify=5", "carry-color=1", "tint=0,1,0", "roughness=1",
            "clarity=1", "memory=2", "checkpoint-every=3")]
        (self.folder / "out").rename(self.folder / "before")
        said = self.ensue("run", "shot.yaml", *late).stderr
        self.assertEqual(said.count(".simulate: cached"), 2)
        self.assertNotIn("being replaced", said)
        (self.folder / "out").rename(self.folder / "cached")
        self.ensue("run", "shot.yaml", *late, "--no-cache", "--threads", 1)
        self.assert_same_files("cached", "out")
        self.assertNotEqual(contents(self.folder / "before"), contents(self.folder / "out"))

    def test_a_longer_shot_gets_the_samples_after_an_earlier_end(self):
        self.write(LIQUID, more="samples: 2\n")
        self.ensue("run", "shot.yaml", "--frames", 7, "-o", "short.ensue")
        self.ensue("run", "shot.yaml", "--frames", "7-8", "-o", "cached/a.ensue")
        self.ensue("run", "shot.yaml", "--frames", "7-8", "-o", "fresh/a.ensue", "--no-cache")
        self.assert_same_files("cached", "fresh")

    def test_inputs_count_by_content_with_their_side_files(self):
        def paint(name, color):
            Image.new("RGB", (2, 2), color).save(self.folder / name)

        (self.folder / "bar.obj").write_text(
            "mtllib bar.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 0 1\nvt 0 0\nf 1/1 3/1 2/1\n")
        (self.folder / "bar.mtl").write_text("newmtl m\nmap_Kd skin.png\n")
        self.write("  - contact: {ground: 0.1, dent-map: mask.png}\n", more="outputs: a.glb\n")
        words = "--set", "inputs=bar.obj"
        paint("mask.png", "white")
        for change in [lambda: paint("skin.png", "red"), lambda: paint("skin.png", "blue"),
                       lambda: paint("mask.png", "grey"),
                       lambda: (self.folder / "bar.mtl").write_text("newmtl m\nKd 1 0 0\n")]:
            self.ensue("run", "shot.yaml", *words)
            for path in self.folder.glob("bar.*"):
                path.touch()
            self.assertEqual(self.missing(*words), {})
            change()
            self.assertEqual(self.missing(*words), {"contact.frames": 1, "files": 1})
        self.write(CHOP, more="outputs: a.glb\n")
        self.ensue("run", "shot.yaml")
        write_shot(self.folder / "bar.gltf", drift=0.1)
        self.assertIn("chop.simulate", self.missing())

    def test_every_frame_of_a_sequence_counts_and_a_project_can_move(self):
        self.ensue("convert", "bar.gltf", "--frames", "0-4", "-o", "here/in/a.##.ply")
        (self.folder / "here/shot.yaml").write_text(
            "version: 1\ninputs: in/a.##.ply\neffects: [contact: {ground: 0}]\noutputs: a.glb\n")
        self.ensue("run", "here/shot.yaml")
        (self.folder / "here").rename(self.folder / "there")
        self.assertEqual(self.missing(shot="there/shot.yaml"), {})
        shutil.copy(self.folder / "there/in/a.00.ply", self.folder / "there/in/a.03.ply")
        self.assertIn("contact.frames", self.missing(shot="there/shot.yaml"))

    def test_an_input_that_is_saved_while_it_is_read_is_not_cached(self):
        self.ensue("convert", "bar.gltf", "--frames", 0, "-o", "old.ensue")
        (self.folder / "a.blend").write_text("old")
        blender = self.folder / "blender"  # its last words are FILE FOLDER CLIP FPS
        blender.write_text('#!/bin/sh\nshift $(($# - 4))\ncp old.ensue "$2/scene.ensue"\n'
                           'echo {} > "$2/notes.json"\necho new > saved; mv saved "$1"\n')
        blender.chmod(0o755)
        self.write(CONTACT, more="outputs: a.ply\n")
        with mock.patch.dict(os.environ, PATH=f"{self.folder}:{os.environ['PATH']}"):
            done = self.ensue("run", "shot.yaml", "--set", "inputs=a.blend", status=1)
        self.assertIn("a.blend changed while it was being read", done.stderr)

    def test_what_is_lost_or_damaged_is_made_again(self):
        self.write(CONTACT, more=STACK)
        self.ensue("run", "shot.yaml")
        shutil.copytree(self.folder / "out", self.folder / "before")
        block = next(self.folder.glob("shot.cache/contact-*/8_13.ensue"))
        block.write_bytes(block.read_bytes()[:-9])
        next(self.folder.glob("shot.cache/pictures-*/4_7.json")).write_text('{"version": 2}')
        (self.folder / "out/a.12.ply").unlink()
        (self.folder / "out/a.gif").write_text("another shot's")
        self.assertEqual(self.missing(),
                         {"contact.frames": 1, "sequences": 1, "render": 1, "pictures": 1})
        self.ensue("run", "shot.yaml")
        self.assert_same_files("before", "out")

    def test_events_and_warnings_survive(self):
        self.write(CHOP, "  - contact: {skin: Board, ground: -9}\n", more="frames: 0-20\n")
        direct = self.report("chop", "bar.gltf", "--food", "Bar", "--knife", "Knife", "--collider",
                             "Board", "--detail", 0.01)
        self.ensue("run", "shot.yaml", "--report", "first.json")
        done = self.ensue("run", "shot.yaml", "--report", "again.json")
        self.assertIn("chop.simulate: cached", done.stderr)
        self.assertIn("never touches", done.stderr)
        first, again = (json.loads((self.folder / name).read_text())
                        for name in ("first.json", "again.json"))
        for key in "frames", "events", "strokes", "warnings":
            self.assertEqual(first[key], again[key])
        self.assertEqual([event["kind"] for event in again["events"]].count("cut"), 3)
        self.assertEqual(again["events"], direct["events"])
        self.assertGreater(again["seconds"]["cut"], 0)

    def test_prune_keeps_what_is_used_and_what_is_not_ours(self):
        self.write(CONTACT, more="frames: 1\noutputs: a.ply\ncache: .\n")
        (self.folder / "notes-0123456789abcdef").mkdir()
        self.ensue("run", "shot.yaml", "--set", "bulge=2")
        self.ensue("run", "shot.yaml", "--prune")
        self.assertEqual(sorted(path.name.split("-")[0] for path in self.folder.glob("*-*")),
                         ["contact", "notes", "output"])
        self.assertEqual(self.missing(), {})
        self.assertIn("give --cache another",
                      self.ensue("run", "shot.yaml", "--cache", "a.ply", status=1).stderr)


class Wedges(ShotTest):
    def test_each_take_is_the_run_with_its_values(self):
        self.write(CONTACT, PLATES.replace("12", "[6, 20]"), more="frames: 3\n")
        words = "--set", "preset=stone,clay", "-o", "out/a.ply"
        self.assertEqual(self.missing(*words),
                         {"contact.frames": 7, "plates.simulate": 4, "files": 4})
        self.ensue("run", "shot.yaml", *words)
        self.assertEqual(sorted(contents(self.folder / "out")),
                         [f"count={count},preset={preset}/a.ply"
                          for count in (20, 6) for preset in ("clay", "stone")])
        self.ensue("run", "shot.yaml", "--no-cache", "--set", "count=20", "--set", "preset=stone",
                   "-o", "one/a.ply")
        self.assert_same_files("one", "out/count=20,preset=stone")
        self.assertIn("more than 100 takes", self.ensue(
            "run", "shot.yaml", "--set", f"seed={list(range(51))}", status=2).stderr)

    def test_takes_stand_side_by_side_under_one_camera(self):
        # Framed alone, the thin coat would fill its picture as the thick one does.
        self.write(LIQUID + "      coat: [0.005, 0.04]\n      tint: [[1, 0, 0], [0, 0, 1]]\n",
                   more="frames: 0\npictures: {size: 160x120, view: front, look-at: Liquid}\n")
        self.ensue("run", "shot.yaml", "-o", "a.png")
        page = np.array(Image.open(self.folder / "a.png")).astype(int)
        self.assertEqual(page.shape, (244, 324, 3))

        def area(row, column, channel):
            tile = page[124 * row:124 * row + 120, 164 * column:164 * column + 160]
            return (tile[..., channel] > tile[..., 1] + 60).sum()

        self.assertEqual([area(0, 0, 2), area(0, 1, 0)], [0, 0])
        self.assertGreater(area(0, 0, 0), 100)
        self.assertGreater(area(1, 0, 0), 2 * area(0, 0, 0))
        self.assertGreater(area(1, 1, 2), 2 * area(0, 1, 2))


if __name__ == "__main__":
    unittest.main()
