"""What a case is given: a folder to work in, and ways to run and measure programs."""
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parents[2]
PEER_SCRIPTS = ROOT / "bench" / "peers"
BUILT_PEERS = ROOT / "build" / "bench"
ENSUE = Path(os.environ.get("ENSUE", ROOT / "build" / "ensue")).resolve()
DATA = Path(os.environ.get("ENSUE_TEST_DATA", ROOT.parent / "shared")).resolve()

Value = TypeVar("Value")


class Failure(Exception):
    """A program failed, or its result was wrong, so its time does not count."""


class Skipped(Exception):
    """The case needs data that is not here."""


def check(holds: object, fault: str) -> None:
    if not holds:
        raise Failure(fault)


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: float


@dataclass(frozen=True)
class Run:
    """A finished program. `report` is Ensue's, or the JSON that a peer printed after "RESULT "."""
    wall: Cost
    report: dict[str, Any]

    def cost(self, *stages: str, per: float = 1) -> Cost:
        """The sum of these entries of the report's `seconds`, divided by `per`."""
        return Cost(sum(self.report["seconds"][stage] for stage in stages) / per,
                    self.wall.peak_bytes)


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(statistics.median(cost.seconds for cost in costs),
                statistics.median(cost.peak_bytes for cost in costs))


def output_of(*words: object, folder: Path = ROOT) -> str:
    done = subprocess.run(list(map(str, words)), cwd=folder, capture_output=True, text=True,
                          errors="replace", check=False)
    check(done.returncode == 0,
          f"{' '.join(map(str, words))}\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def install_packages(*packages: str) -> None:
    subprocess.run(["bash", "-ec", 'source scripts/common.sh; install_packages "$@"', "bench",
                    *packages], cwd=ROOT, check=True)


@dataclass(frozen=True)
class Bench:
    folder: Path  # empty at first, and removed afterwards; programs run in it
    tiny: bool
    repeats: int | None

    def size(self, full: Value, tiny: Value) -> Value:
        return tiny if self.tiny else full

    def data(self, relative: str) -> Path:
        if not (DATA / relative).exists():
            raise Skipped(f"there is no {DATA / relative}; set ENSUE_TEST_DATA")
        return DATA / relative

    def command(self, *words: object) -> Run:
        # GNU time stands between, because a child of ours would inherit our own peak memory.
        peak = self.folder / "peak.txt"
        began = time.perf_counter()
        printed = output_of("time", "--format=%M", f"--output={peak}", *words, folder=self.folder)
        wall = Cost(time.perf_counter() - began, 1024 * int(peak.read_text()))
        results = [line for line in printed.splitlines() if line.startswith("RESULT ")]
        return Run(wall, json.loads(results[-1].removeprefix("RESULT ")) if results else {})

    def ensue(self, *words: object) -> Run:
        wall = self.command(ENSUE, *words, "--report", "report.json").wall
        return Run(wall, json.loads((self.folder / "report.json").read_text()))

    def blender(self, script: str, *words: object) -> Run:
        """Runs a script of bench/peers, with `words` after the "--"."""
        return self.command("blender", "--background", "--factory-startup", "--python-exit-code",
                            1, "--python", PEER_SCRIPTS / script, "--", *words)

    def compiled(self, source: str, *flags: str) -> Path:
        """The program made from a C or C++ file of bench/peers. Tiny runs do not optimise it."""
        path = PEER_SCRIPTS / source
        level = self.size("-O2", "-O0")
        program = BUILT_PEERS / (path.stem + level)
        if not program.exists() or program.stat().st_mtime < path.stat().st_mtime:
            BUILT_PEERS.mkdir(parents=True, exist_ok=True)
            compiler = ["cc"] if path.suffix == ".c" else ["c++", "-std=c++17"]
            output_of(*compiler, level, "-DNDEBUG", path, "-o", program, *flags)
        return program

    def count(self, repeats: int) -> int:
        """How often to measure what a case would measure `repeats` times."""
        return self.repeats or self.size(repeats, 1)

    def medians(self, *measures: Callable[[], Cost], repeats: int = 3) -> list[Cost]:
        """Each measure's median. They take turns, so that a machine's drift touches all alike."""
        rounds = [[measure() for measure in measures] for _ in range(self.count(repeats))]
        return [median(costs) for costs in zip(*rounds)]
