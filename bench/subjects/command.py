"""What a user waits for at the command line, from the program's start to its end."""
import time
from collections.abc import Iterator

from harness.bench import ENSUE, ROOT, Bench, Cost, check, output_of
from harness.cases import case
from harness.meshes import globe, write_ply
from harness.tables import Row, Table, duration, memory

WAITS = Table("waits", "Whole commands", ("Command", "Time", "Of that, the preview", "Peak"))


@case(WAITS)
def info(bench: Bench) -> Iterator[Row]:
    write_ply(bench.folder / "ball.ply", globe(25, 20))
    peak = bench.command(ENSUE, "info", "ball.ply").wall.peak_bytes

    def measure() -> Cost:
        began = time.perf_counter()
        printed = output_of(ENSUE, "info", "ball.ply", folder=bench.folder)
        seconds = time.perf_counter() - began
        check("ball" in printed, "the object is not listed")
        return Cost(seconds, peak)

    cost, = bench.medians(measure, repeats=21)
    yield ["`ensue info`, 1,000 triangles", duration(cost.seconds), "", memory(peak)]


@case(WAITS)
def demos(bench: Bench) -> Iterator[Row]:
    names = sorted(path.name.removesuffix("_sample.c")
                   for path in (ROOT / "src" / "samples").glob("*_sample.c"))
    flags = ["--frames", "1-2"] if bench.tiny else []
    for name in bench.size(names, ["contact"]):
        run = bench.ensue("demo", name, *flags)
        for suffix, magic in (".glb", b"glTF"), (".gif", b"GIF8"):
            written = (bench.folder / "out" / name).with_suffix(suffix).read_bytes()
            check(written.startswith(magic), f"{name}{suffix} is not what its name says")
        yield [f"`ensue demo {name}`", duration(run.wall.seconds),
               duration(run.cost("preview").seconds), memory(run.wall.peak_bytes)]
