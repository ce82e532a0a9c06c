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

BUILD = Path(ENSUE).parent
FAULTY = BUILD / "tests/faults/ensue-faulty"
STAND_INS = Path(__file__).resolve().with_name("stand-ins")
NOTHING_LEFT = "0 blocks, 0 files, 0 programs"
# ./run faults sets this, to give every allocation its turn and not only each call stack's first.
THOROUGH = bool(os.environ.get("ENSUE_THOROUGH"))
# Files whose bytes are not compared: they hold timings, or are replaced as a run goes on.
UNSTEADY = re.compile(r"report\.json$|^out/cache/(?!farm).*\.json$|\.checkpoint$")


def commands():
    """Those that this build can run: one with sanitizers has no ensue-vdb."""
    has_vdb = (BUILD / "ensue-vdb").exists()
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
    status: int = None  # less than 0 for a signal
    left: str = ""
    messages: str = ""
    files: dict = None  # None if it never returned from main


class Bench:
    """Runs commands in a working folder that starts as a copy of `inputs`."""

    def __init__(self, folder, inputs, program=FAULTY):
        self.folder, self.inputs, self.work = folder, inputs, folder / "work"
        self.program = program

    def describe(self, harms):
        """Names the functions on each call stack of `harms`, which are endings and their faults."""
        return "".join(f"\nat {ending.chance} {self.functions(ending.stack)}: {harm}"
                       for ending, harm in {each[0].stack: each for each in harms}.values())

    def functions(self, stack):
        return subprocess.run(["addr2line", "-fse", self.program, *stack.split()], text=True,
                              capture_output=True, check=False).stdout.split()[::2]

    def reset(self):
        shutil.rmtree(self.work, ignore_errors=True)
        shutil.copytree(self.inputs, self.work)
        (self.work / "tmp").mkdir(exist_ok=True)

    def run(self, words, **settings):
        """Gives the process's status and the log's lines."""
        log = self.folder / "log"
        log.write_text("")
        companions = STAND_INS if any("stand-in" in word for word in words) else BUILD
        settings = {"FAULT_LOG": log, "TMPDIR": "tmp", "LC_ALL": "C",
                    "PATH": f"{companions}:{os.environ['PATH']}", **settings}
        # LeakSanitizer takes longer than a trial, and a fork's cost grows with the quarantine.
        settings["ASAN_OPTIONS"] = f"detect_leaks={THOROUGH:d}:quarantine_size_mb=16"
        with tempfile.TemporaryFile() as messages:
            status = subprocess.run(
                [self.program, *words], cwd=self.work, stdout=subprocess.DEVNULL, stderr=messages,
                env={**os.environ, **{name: str(value) for name, value in settings.items()}},
                check=False).returncode
        return status, [line.split("\t") for line in log.read_text(errors="replace").splitlines()]

    def end(self, words, **settings):
        """The ending of one run, which does not fork."""
        status, lines = self.run(words, **settings)
        found = ending_of(lines[-1]) if lines else Ending(0, "")
        found.status = status
        return found

    def meet_each(self, words, fault, seen):
        """The clean run's ending, and one for each chance of the fault. The file `seen` keeps the
        call stacks that have had their turn."""
        self.reset()
        settings = {"FAULT_SEEN": seen}
        if THOROUGH or fault != "memory":
            settings["FAULT_AGAIN"] = 1
        # A farm's plan has absolute paths, which would lead out of a copy of the folder.
        if words[0] == "submit":
            settings["FAULT_DEFER"] = 1
        _, lines = self.run(words, FAULT=fault, **settings)
        endings = {}
        for kind, chance, stack, *rest in lines[:-1]:
            if kind == "struck":
                endings[chance] = ending_of([kind, chance, stack, *rest])
            elif kind == "deferred":
                self.reset()
                endings[chance] = self.end(words, FAULT=fault, FAULT_AT=chance)
                endings[chance].stack = stack
            elif chance not in endings or endings[chance].status << 8 != int(rest[0]):
                endings[chance] = Ending(int(chance), stack,
                                         os.waitstatus_to_exitcode(int(rest[0])))
        return ending_of(lines[-1]), list(endings.values())


def ending_of(line):
    _, chance, stack, status, left, messages, *files = line
    return Ending(int(chance), stack, int(status), left, messages,
                  {path: "" if UNSTEADY.search(path) else content
                   for path, content in (entry.rsplit(":", 1) for entry in files)})
