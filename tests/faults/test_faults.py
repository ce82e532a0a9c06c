"""Each allocation fails in turn, each callback cancels, signals strike and the disk fills."""
import shutil
import unittest
from pathlib import Path

from faults.trials import NOTHING_LEFT, THOROUGH, Bench, commands, quick_folder
from support.cli import CliTest
from support.small_shots import COMMANDS, EARLIER, write_inputs


def words_of(name):
    words = COMMANDS[name].split()
    return words + ["--threads", "1"] * (words[0] not in ("info", "submit"))


def chosen(names):
    return [name for name in commands() if name in names]


class Faults(CliTest):
    def setUp(self):
        folder = quick_folder()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name) / "inputs"
        self.folder.mkdir()
        write_inputs(self.folder, self.ensue)
        self.bench = Bench(Path(folder.name), self.folder)

    def prepare(self, name):
        """Puts earlier output where the command will write. Gives the hashes before and after."""
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        self.bench.reset()
        if name in EARLIER:
            self.assertEqual(self.bench.end(words_of(name) + EARLIER[name].split()).status, 0)
            shutil.copytree(self.bench.work / "out/cache", self.folder / "out/cache")
        clean = self.bench.end(words_of(name))
        self.assertEqual((clean.status, clean.left), (0, NOTHING_LEFT), clean.messages)
        (self.folder / "out").mkdir(exist_ok=True)
        for path in self.bench.work.glob("out/a.*"):
            if path.suffix != ".mtl" and path.is_file():
                (self.folder / "out" / path.name).write_text("earlier")
        self.bench.reset()
        return self.bench.end(["--version"]).files, clean.files

    def harm_to_files(self, files, before, after, is_done):
        """Each is as it was or as it should be, and when the run is done, as it should be."""
        if missing := (after if is_done else before).keys() - files.keys():
            return f"{missing} is missing"
        for path, content in files.items():
            allowed = [after.get(path)] + [before.get(path)] * (not is_done)
            if content not in allowed:
                return f"{path} is wrong"
        return None

    def harm(self, ending, cause, before, after):
        if ending.status not in (0, 1) or ending.files is None:
            return f"ended with {ending.status}: {ending.messages}"
        if ending.status == 1 and cause not in ending.messages:
            return f"said {ending.messages}"
        if ending.left != NOTHING_LEFT:
            return f"left {ending.left}"
        return self.harm_to_files(ending.files, before, after, ending.status == 0)

    def meet_each(self, fault, cause, may_survive):
        trials = refused = 0
        for name in commands():
            with self.subTest(name):
                before, after = self.prepare(name)
                clean, endings = self.bench.meet_each(words_of(name), fault)
                self.assertIsNone(self.harm_to_files(clean.files, before, after, True))
                trials += len(endings)
                refused += sum(ending.status == 1 for ending in endings)
                harms = [(ending, harm or "went on") for ending in endings
                         if (harm := self.harm(ending, cause, before, after))
                         or not (ending.status or may_survive)]
                described = self.bench.describe(harms)
                if THOROUGH:  # which is long to wait for
                    print(f"{name}: {len(endings)} trials{described}", flush=True)
                self.assertFalse(len(harms), described)
        print(f"{fault}: {trials} trials, of which {refused} ended in an error")
        self.assertTrue(refused > trials / 2 or len(commands()) <= 1)

    def test_each_allocation_fails(self):
        # A run may do without a timing, say, if all its files come out the same.
        self.meet_each("memory", "out of memory", may_survive=True)

    def test_each_callback_cancels(self):
        self.meet_each("cancel", "cancelled", may_survive=False)

    def chances(self, name, fault):
        self.bench.reset()
        count = self.bench.end(words_of(name), FAULT=fault, FAULT_AT=-1).chance
        self.assertGreater(count, 0)
        return range(count, 0, -1 if THOROUGH else -max(count // 3, 1))

    def test_ctrl_c(self):
        for name in chosen(["obj", "preview", "video", "vdb", "companions", "shot", "liquid"]):
            before, after = self.prepare(name)
            statuses = set()
            for chance in self.chances(name, "interrupt"):
                with self.subTest(name, chance=chance):
                    self.bench.reset()
                    ending = self.bench.end(words_of(name), FAULT="interrupt", FAULT_AT=chance)
                    self.assertIsNone(self.harm(ending, "cancelled", before, after))
                    statuses.add(ending.status)
            self.assertIn(1, statuses)

    def test_kill_and_resume(self):
        for name in chosen(["gltf", "preview", "vdb", "shot", "shot-afresh", "liquid", *EARLIER]):
            before, after = self.prepare(name)
            for chance in self.chances(name, "kill"):
                with self.subTest(name, chance=chance):
                    self.bench.reset()
                    self.assertEqual(
                        self.bench.end(words_of(name), FAULT="kill", FAULT_AT=chance).status, -9)
                    files = self.bench.end(["--version"]).files
                    named = {path: files[path] for path in files
                             if "/.ensue-" not in path and not path.startswith("tmp/")}
                    self.assertIsNone(self.harm_to_files(named, before, after, False))
                    resumed = self.bench.end(words_of(name))
                    self.assertEqual(resumed.status, 0, resumed.messages)
                    self.assertIsNone(self.harm_to_files(resumed.files, before, after, True))

    def test_the_disk_fills(self):
        """A limit on the size of files stands in for it."""
        for name in chosen(["obj", "ply", "gltf", "preview", "video", "vdb", "shot", "liquid"]):
            before, after = self.prepare(name)
            self.bench.end(words_of(name))
            sizes = [path.stat().st_size for path in self.bench.work.glob("out/**/a.*")]
            for limit in {0, *(size - 1 for size in sizes), *(size // 2 for size in sizes)}:
                with self.subTest(name, limit=limit):
                    self.bench.reset()
                    ending = self.bench.end(words_of(name), FAULT_ROOM=limit)
                    self.assertEqual(ending.status, 1)
                    self.assertIsNone(self.harm(ending, "ensue: ", before, after))


if __name__ == "__main__":
    unittest.main()
