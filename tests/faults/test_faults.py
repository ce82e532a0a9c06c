"""Each allocation fails in turn, each callback cancels, signals strike and the disk fills."""
import shutil
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from faults.trials import NOTHING_LEFT, THOROUGH, Bench, commands, quick_folder
from support.cli import ENSUE, CliTest
from support.small_shots import COMMANDS, EARLIER, write_inputs


def words_of(name):
    words = COMMANDS[name].split()
    return words + ["--threads", "1"] * (words[0] not in ("info", "submit"))


class Faults(CliTest):
    @classmethod
    def setUpClass(cls):
        cls.inputs = Path(cls.enterClassContext(quick_folder()))
        write_inputs(cls.inputs, lambda *words: subprocess.run(
            [ENSUE, *words], cwd=cls.inputs, capture_output=True, check=True))

    def setUp(self):
        self.folder = Path(self.enterContext(quick_folder()))

    def prepare(self, name):
        """A bench with earlier output where the command will write, and the hashes before and after
        it does."""
        inputs = shutil.copytree(self.inputs, self.folder / name / "inputs")
        bench = Bench(inputs.parent, inputs)
        bench.reset()
        if name in EARLIER:
            self.assertEqual(bench.end(words_of(name) + EARLIER[name].split()).status, 0)
            shutil.copytree(bench.work / "out/cache", inputs / "out/cache")
        clean = bench.end(words_of(name))
        self.assertEqual((clean.status, clean.left), (0, NOTHING_LEFT), clean.messages)
        (inputs / "out").mkdir(exist_ok=True)
        for path in bench.work.glob("out/a.*"):
            if path.suffix != ".mtl" and path.is_file():
                (inputs / "out" / path.name).write_text("earlier")
        bench.reset()
        return bench, bench.end(["--version"]).files, clean.files

    def for_each(self, names, check):
        """Gives what check(name) returns for those that pass. A thorough run does several at once;
        in any other, their order decides which meets a call stack first."""
        with ThreadPoolExecutor(None if THOROUGH else 1) as pool:
            jobs = {name: pool.submit(check, name) for name in commands() if name in names}
        results = []
        for name, job in jobs.items():
            with self.subTest(name):
                results.append(job.result())
        return results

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
        def check(name):
            bench, before, after = self.prepare(name)
            clean, endings = bench.meet_each(words_of(name), fault, self.folder / "seen")
            self.assertIsNone(self.harm_to_files(clean.files, before, after, True))
            harms = [(ending, harm or "went on") for ending in endings
                     if (harm := self.harm(ending, cause, before, after))
                     or not (ending.status or may_survive)]
            described = bench.describe(harms)
            if THOROUGH:  # which is long to wait for
                print(f"{name}: {len(endings)} trials{described}", flush=True)
            self.assertFalse(len(harms), described)
            return [ending.status for ending in endings]

        statuses = sum(self.for_each(COMMANDS, check), [])
        print(f"{fault}: {len(statuses)} trials, of which {statuses.count(1)} ended in an error")
        self.assertTrue(statuses.count(1) > len(statuses) / 2 or len(commands()) <= 1)

    def test_each_allocation_fails(self):
        # A run may do without a timing, say, if all its files come out the same.
        self.meet_each("memory", "out of memory", may_survive=True)

    def test_each_callback_cancels(self):
        self.meet_each("cancel", "cancelled", may_survive=False)

    def chances(self, bench, name, fault):
        bench.reset()
        count = bench.end(words_of(name), FAULT=fault, FAULT_AT=-1).chance
        self.assertGreater(count, 0)
        takes_all = THOROUGH or (name, fault) == ("liquid", "kill")  # it saves files in pairs
        for chance in range(count, 0, -1 if takes_all else -max(count // 3, 1)):
            bench.reset()
            yield chance

    def test_ctrl_c(self):
        def check(name):
            bench, before, after = self.prepare(name)
            statuses = set()
            for chance in self.chances(bench, name, "interrupt"):
                ending = bench.end(words_of(name), FAULT="interrupt", FAULT_AT=chance)
                self.assertIsNone(self.harm(ending, "cancelled", before, after), chance)
                statuses.add(ending.status)
            self.assertIn(1, statuses)

        self.for_each(["obj", "preview", "video", "vdb", "companions", "shot", "liquid"], check)

    def test_kill_and_resume(self):
        def check(name):
            bench, before, after = self.prepare(name)
            for chance in self.chances(bench, name, "kill"):
                killed = bench.end(words_of(name), FAULT="kill", FAULT_AT=chance)
                self.assertEqual(killed.status, -9, chance)
                files = bench.end(["--version"]).files
                named = {path: files[path] for path in files
                         if "/.ensue-" not in path and not path.startswith("tmp/")}
                self.assertIsNone(self.harm_to_files(named, before, after, False), chance)
                resumed = bench.end(words_of(name))
                self.assertEqual(resumed.status, 0, resumed.messages)
                self.assertIsNone(self.harm_to_files(resumed.files, before, after, True), chance)

        self.for_each(["gltf", "preview", "vdb", "shot", "shot-afresh", "liquid", *EARLIER], check)

    def test_the_disk_fills(self):
        """A limit on the size of files stands in for it."""
        def check(name):
            bench, before, after = self.prepare(name)
            bench.end(words_of(name))
            sizes = [path.stat().st_size for path in bench.work.glob("out/**/a.*")]
            for limit in {0, *(size - 1 for size in sizes), *(size // 2 for size in sizes)}:
                bench.reset()
                ending = bench.end(words_of(name), FAULT_ROOM=limit)
                self.assertEqual(ending.status, 1, limit)
                self.assertIsNone(self.harm(ending, "ensue: ", before, after), limit)

        self.for_each(["obj", "ply", "gltf", "preview", "video", "vdb", "shot", "liquid"], check)


if __name__ == "__main__":
    unittest.main()
