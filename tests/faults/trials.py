"""Runs ensue-faulty, and reads what it logs."""
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from support.cli import ENSUE
from support.small_shots import COMMANDS

FAULTY = str(Path(ENSUE).with_name("ensue-faulty"))
NOTHING_LEFT = "0 blocks, 0 files, 0 programs"
# ./run faults sets this, to give every allocation its turn and not only each call stack's first.
THOROUGH = bool(os.environ.get("ENSUE_THOROUGH"))
# Files whose bytes are not compared: they hold timings, or are replaced as a run goes on.
UNSTEADY = re.compile(r"report\.json$|^out/cache/(?!farm).*\.json$|\.checkpoint$")


def commands():
    """Those that this build can run: one with sanitizers has no ensue-vdb."""
    has_vdb = Path(ENSUE).with_name("ensue-vdb").exists()
    return [name for name in COMMANDS
            if os.environ.get("ENSUE_ONLY", name) == name and (has_vdb or name != "vdb")]


def quick_folder():
    """Thousands of files come and go, so it is in memory where that can be had."""
    return tempfile.TemporaryDirectory(
        prefix="ensue-test-", dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None)


@dataclass
class Ending:
    chance: int  # at which the fault struck; of a clean run, how many there were
    stack: str
    status: int = None  # None if it crashed
    left: str = ""
    messages: str = ""
    files: dict = None

    def place(self):
        return subprocess.run(["addr2line", "-fse", FAULTY, *self.stack.split()], text=True,
                              capture_output=True, check=False).stdout.split()[::2]


class Bench:
    """Runs commands in a working folder that starts as a copy of `inputs`."""

    def __init__(self, folder, inputs):
        self.folder, self.inputs, self.work = folder, inputs, folder / "work"

    def reset(self):
        shutil.rmtree(self.work, ignore_errors=True)
        shutil.copytree(self.inputs, self.work)
        (self.work / "tmp").mkdir(exist_ok=True)

    def run(self, words, **settings):
        """Gives the process's status and the log's lines."""
        log = self.folder / "log"
        log.write_text("")
        settings = {"FAULT_LOG": log, "TMPDIR": "tmp", "LC_ALL": "C", **settings}
        if not THOROUGH:  # LeakSanitizer takes longer than a trial, and ensue-faulty counts too
            settings["ASAN_OPTIONS"] = "detect_leaks=0"
        with tempfile.TemporaryFile() as messages:
            status = subprocess.run(
                [FAULTY, *words], cwd=self.work, stdout=subprocess.DEVNULL, stderr=messages,
                env={**os.environ, **{name: str(value) for name, value in settings.items()}},
                check=False).returncode
        return status, [line.split("\t") for line in log.read_text(errors="replace").splitlines()]

    def end(self, words, **settings):
        """The ending of one run, which does not fork."""
        status, lines = self.run(words, **settings)
        found = ending_of(lines[-1]) if lines else Ending(0, "")
        found.status = status
        return found

    def meet_each(self, words, fault):
        """The clean run's ending, and one for each chance of the fault."""
        self.reset()
        seen = {} if THOROUGH or fault != "memory" else {"FAULT_SEEN": self.folder / "seen"}
        # A farm's plan has absolute paths, which would lead out of a copy of the folder.
        defer = {"FAULT_DEFER": 1} if words[0] == "submit" else {}
        _, lines = self.run(words, FAULT=fault, **seen, **defer)
        endings = {}
        for kind, chance, stack, *rest in lines[:-1]:
            if kind == "struck":
                endings[chance] = ending_of([kind, chance, stack, *rest])
            elif kind == "deferred":
                self.reset()
                endings[chance] = self.end(words, FAULT=fault, FAULT_AT=chance)
                endings[chance].stack = stack
            elif chance not in endings or endings[chance].status << 8 != int(rest[0]):
                endings[chance] = Ending(int(chance), stack)
        return ending_of(lines[-1]), list(endings.values())


def ending_of(line):
    _, chance, stack, status, left, messages, *files = line
    return Ending(int(chance), stack, int(status), left, messages,
                  {path: "" if UNSTEADY.search(path) else content
                   for path, content in (entry.rsplit(":", 1) for entry in files)})
