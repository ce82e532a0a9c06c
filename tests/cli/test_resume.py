"""Chop and plates go on from a cache, with `--cache` and in `ensue run`."""
import shutil
import unittest

from support import small_shots
from support.shots import CHOP, ShotTest
from support.staging import CUT, write_shot

CHOPPING = ["chop", "bar.gltf", *CUT]
CRUMBLING = "plates worm.gltf --skin Worm --count 4 --crumble 1 --samples 2".split()
CLAY = "  - plates: {skin: Worm, count: 4, crumble: 1}\n"
AGAIN = "so it is simulated again"


def stamps(paths):
    """A file that is written again is a new one, renamed into place."""
    found = {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in paths}
    assert found
    return found


class Resuming(ShotTest):
    def setUp(self):
        super().setUp()
        small_shots.worm(6).save(self.folder / "worm.gltf")

    def result(self, *words):
        report = self.report(*words, "-o", "a.ensue")
        return (self.folder / "a.ensue").read_bytes(), report["events"], report["warnings"]

    def test_a_command_goes_on_to_the_same_bytes_and_events(self):
        for words, last in (CHOPPING, 30), (CRUMBLING, 4):
            fresh = self.result(*words, "--frames", f"0-{last}")
            self.assertGreater(len({event["kind"] for event in fresh[1]}), 1)
            self.result(*words, "--frames", last // 2, "--cache", "sim", "--threads", 1)
            pages = stamps(self.folder.glob(f"sim/{words[0]}.*.page"))
            for _ in range(2):
                self.assertTrue(
                    self.result(*words, "--frames", f"0-{last}", "--cache", "sim") == fresh)
                self.assertEqual(stamps(pages), pages)
        self.assertNotIn("simulate", self.report(*CRUMBLING, "--cache", "sim")["seconds"])

    def test_other_inputs_or_settings_start_it_again(self):
        def check(*words):
            shutil.copytree(self.folder / "saved", self.folder / "sim", dirs_exist_ok=True)
            *cached, warnings = self.result(*words, "--cache", "sim")
            self.assertIn(AGAIN, "".join(warnings), words)
            self.assertTrue(tuple(cached) == self.result(*words)[:2], words)

        chop = [*CHOPPING, "--frames", 9]
        plates = "plates worm.gltf --skin Worm --count 4 --collider Ball --frames 2".split()
        for words in chop, plates:
            self.result(*words, "--cache", "saved")
        for more in ["--bounce=0.9", "--gravity=0,-3,0", "--time-scale=2", "--alive=1:1,2:0"]:
            check(*plates, more)
        write_shot(self.folder / "bar.gltf", drift=0.1)
        worm = small_shots.worm(6)
        worm.json["nodes"][-1]["scale"] = [1, 2, 1]
        worm.save(self.folder / "worm.gltf")
        check(*chop)
        check(*plates)

    def test_a_plates_stage_keeps_its_blocks_and_its_events(self):
        self.write(CLAY, more="frames: 0-4\nsamples: 2\nfarm: {frames-per-task: 2}\n")
        words = "run", "shot.yaml", "--set", "inputs=worm.gltf"
        fresh = self.result(*words, "--no-cache")
        self.assertEqual(fresh[1], self.result(*CRUMBLING, "--frames", "0-4")[1])
        self.assertTrue(self.result(*words) == fresh)
        (stage,) = self.folder.glob("shot.cache/plates-*")
        for lost in ["all_*", "2_3.ensue", "4_*", "../simulation-*/*.checkpoint"]:
            for path in [*stage.glob(lost), *stage.glob("all_*"), self.folder / "report.json"]:
                path.unlink(missing_ok=True)
            (self.folder / "a.ensue").unlink()
            kept = stamps(stage.glob("*.ensue"))
            pages = stamps(self.folder.glob("shot.cache/simulation-*/*.page"))
            self.assertTrue(self.result(*words) == fresh, lost)
            self.assertEqual(stamps(kept), kept)
            self.assertEqual(stamps(pages) == pages, "checkpoint" not in lost)

        shutil.rmtree(next(self.folder.glob("shot.cache/simulation-*")))
        self.assertEqual(self.missing(*words[2:], "-o", "a.ensue"), {})
        (stage / "2_3.ensue").write_bytes(b"")
        self.assertEqual(self.missing(*words[2:], "-o", "a.ensue"), {"plates.simulate": 1})

    def test_a_later_stage_gets_the_same_from_plates_in_blocks_as_in_one(self):
        self.write("  - plates: {skin: Worm, count: 4}\n",
                   "  - plates: {name: again, skin: Worm, count: 2, rate: 31, thickness: 0}\n",
                   more="samples: 3\nfarm: {frames-per-task: 2}\n")
        words = "run", "shot.yaml", "--set", "inputs=worm.gltf"
        self.assertTrue(self.result(*words) == self.result(*words, "--no-cache"))

    def test_a_longer_chop_stage_goes_on_from_the_shorter(self):
        self.write(CHOP)
        self.result("run", "shot.yaml", "--frames", "0-15")
        pages = stamps(self.folder.glob("shot.cache/simulation-*/*.page"))
        words = "run", "shot.yaml", "--frames", "0-30"
        self.assertTrue(self.result(*words) == self.result(*words, "--no-cache"))
        self.assertEqual(stamps(pages), pages)
        self.assertEqual(len(list(self.folder.glob("shot.cache/simulation-*"))), 1)


if __name__ == "__main__":
    unittest.main()
