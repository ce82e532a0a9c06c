"""The tables that subjects share, and the rows that go in them. A subject may add its own."""
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from harness.bench import Bench, Cost

Row = Sequence[str]


@dataclass(frozen=True)
class Table:
    name: str  # chooses it on the command line
    title: str
    columns: tuple[str, ...]

    def markdown(self, rows: Sequence[Row]) -> str:
        lines = [f"| {' | '.join(row)} |" for row in [self.columns, *rows]]
        lines.insert(1, "|---" * len(self.columns) + "|")
        return "\n".join([f"## {self.title}", "", *lines])


def figure(value: float) -> str:
    """Three digits, which is more than a run repeats to."""
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def duration(seconds: float) -> str:
    return f"{figure(seconds * 1000)} ms" if seconds < 1 else f"{figure(seconds)} s"


def memory(size: float) -> str:
    return f"{size / 2**20:,.0f} MiB"


def ratio(value: float, base: float) -> str:
    return f"{figure(value / base)}x"


PEERS = Table("peers", "Beside the peers",
              ("Work", "Peer", "Ensue", "The peer", "Faster", "Ensue's peak", "The peer's"))
THREADS = Table("threads", "One thread and two", ("Work", "One", "Two", "Faster"))
SIZE = Table("size", "Ten times the size",
             ("Work", "Time", "At ten times", "Growth", "Peak", "At ten times", "Growth"))
LENGTH = Table("length", "Ten times the length", ("Work", "Peak", "At ten times", "Growth"))
STANDARD = (PEERS, THREADS, SIZE, LENGTH)


def peers_row(work: str, peer: str, ours: Cost, theirs: Cost) -> Row:
    return [work, peer, duration(ours.seconds), duration(theirs.seconds),
            ratio(theirs.seconds, ours.seconds), memory(ours.peak_bytes), memory(theirs.peak_bytes)]


def threads_row(bench: Bench, work: str, measure: Callable[..., Cost]) -> Row:
    """`measure` takes Ensue's flags. Two threads feel a busy host most, so there are more runs."""
    one, two = bench.medians(partial(measure, "--threads", 1), partial(measure, "--threads", 2),
                             repeats=9)
    return [work, duration(one.seconds), duration(two.seconds), ratio(one.seconds, two.seconds)]


def length_row(work: str, short: Cost, long: Cost) -> Row:
    return [work, memory(short.peak_bytes), memory(long.peak_bytes),
            ratio(long.peak_bytes, short.peak_bytes)]


def size_row(work: str, small: Cost, large: Cost) -> Row:
    return [work, duration(small.seconds), duration(large.seconds),
            ratio(large.seconds, small.seconds), *length_row(work, small, large)[1:]]
