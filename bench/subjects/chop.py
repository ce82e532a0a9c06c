"""Cutting, beside the Booleans of manifold-3d and CGAL."""
import json
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from harness.bench import (BUILT_PEERS, PEER_SCRIPTS, Bench, Cost, check, install_packages, median,
                           output_of)
from harness.cases import case
from harness.meshes import (Array, Mesh, globe, grid_triangles, joined, read_ply, read_raw,
                            write_ply, write_raw)
from harness.tables import (LENGTH, PEERS, SIZE, THREADS, Row, length_row, peers_row, size_row,
                            threads_row)

MANIFOLD_VERSION = "3.5.4"
ALL_STAGES = ("repair", "cut", "fields")
BEYOND = -4  # lies below all of the food, on every axis


@dataclass(frozen=True)
class Sheet:
    axis: int
    grid: Array  # n x n x 3 points

    def mesh(self) -> Mesh:
        return Mesh(self.grid.reshape(-1, 3), grid_triangles(self.index()))

    def index(self) -> Array:
        return np.arange(len(self.grid)**2).reshape(self.grid.shape[:2])

    def slab(self, lower: "Sheet | None") -> Mesh:
        """The solid from this sheet down to another, or past the food: a Boolean needs one."""
        top, index = self.mesh(), self.index()
        count = len(top.points)
        rim = np.concatenate([index[:-1, 0], index[-1, :-1], index[:0:-1, -1], index[0, ::-1]])
        if lower:
            points, floor, under = lower.mesh().points, top.triangles[:, ::-1] + count, rim + count
        else:
            points = np.vstack([top.points[rim[:-1]], top.points.mean(0)])
            points[:, self.axis] = BEYOND
            under = count + np.arange(len(rim)) % (len(rim) - 1)
            floor = np.column_stack([under[1:], under[:-1], np.full(len(rim) - 1, under[-2] + 1)])
        walls = grid_triangles(np.vstack([rim, under]))
        return Mesh(np.vstack([top.points, points]), np.vstack([top.triangles, walls, floor]))


@dataclass(frozen=True)
class Work:
    title: str
    food: Mesh
    sheets: Sequence[Sheet]  # by axis, then by height
    pieces: int

    def check(self, who: str, result: Mesh) -> None:
        check(result.is_closed(), f"{who} left a piece open")
        count = result.shell_count()
        check(count == self.pieces, f"{who} made {count} pieces, not {self.pieces}")
        error = abs(result.volume() / self.food.volume() - 1)
        check(error < 1e-4, f"{who} changed the volume by {error:.1e}")


def sheet(axis: int, height: Array | float, u: Array, v: Array) -> Sheet:
    return Sheet(axis, np.roll(np.stack([height + 0 * u, u, v], -1), axis, -1))


def food_globe(bench: Bench, around: int, rings: int, times: int) -> Mesh:
    finer = bench.size(1, 0.1) * times**0.5
    return globe(round(around * finer), round(rings * finer))


def slices(bench: Bench, times: int = 1) -> Work:
    """A ribbed cucumber, and sheets that wave by a sixth of their spacing."""
    ball = food_globe(bench, 200, 250, times)
    x, y, z = ball.points.T
    turn, along = np.arctan2(y, x), 3 * z
    radius = 0.5 * np.hypot(x, y)**0.5 * (1 + 0.03 * np.sin(9 * turn) * np.sin(7 * along))
    food = Mesh(np.column_stack([along, radius * np.cos(turn), radius * np.sin(turn)]),
                ball.triangles)
    count, side = bench.size((30, 33), (3, 5))
    u, v = np.meshgrid(np.linspace(-0.69, 0.71, side), np.linspace(-0.693, 0.707, side),
                       indexing="ij")
    wave = 0.03 * np.sin(5 * u + 0.3) * np.cos(4 * v + 0.2)
    return Work(f"{count} wavy cuts, {len(food.triangles):,} triangles", food,
                [sheet(0, x + wave, u, v) for x in np.linspace(-3, 3, count + 2)[1:-1]], count + 1)


def dice(bench: Bench, times: int = 1) -> Work:
    """A lumpy ball, and planes a tenth of its width apart along each axis."""
    ball = food_globe(bench, 250, 200, times)
    lumps = np.sin(ball.points * [7, 6, 5] + [0, 1, 2]).prod(1, keepdims=True)
    food = Mesh(ball.points * (1 + 0.05 * lumps), ball.triangles)
    u, v = np.meshgrid([-2.13, 2.31], [-2.57, 2.09], indexing="ij")
    steps, pieces = bench.size((range(-4, 5), 751), (range(2), 27))
    sheets = [sheet(axis, 0.2 * step + 0.003 + 0.004 * axis, u, v)
              for axis in range(3) for step in steps]
    return Work(f"{len(sheets)} cuts into {pieces} dice, {len(food.triangles):,} triangles", food,
                sheets, pieces)


def write_scene(bench: Bench, work: Work) -> list[str]:
    """Gives the command that cuts it."""
    write_ply(bench.folder / "food.ply", work.food)
    write_ply(bench.folder / "sheets.ply", joined([sheet.mesh() for sheet in work.sheets]))
    return ["chop", "food.ply", "sheets.ply", "--surfaces", "sheets"]


def ensue_cuts(bench: Bench, work: Work, stages: Sequence[str], *flags: object) -> Cost:
    run = bench.ensue(*write_scene(bench, work), "--until", "cut", "-o", "pieces.ply", *flags)
    work.check("Ensue", read_ply(bench.folder / "pieces.ply"))
    return run.cost(*stages)


def peer_cuts(bench: Bench, work: Work, who: str, program: Sequence[object],
              cutters: Sequence[Mesh], *words: object) -> Cost:
    """A peer repeats the work in one process, so that it is timed when warm."""
    write_raw(bench.folder / "input.raw", [work.food, *cutters])
    run = bench.command(*program, "input.raw", "pieces.raw", bench.count(3), *words)
    work.check(who, joined(read_raw(bench.folder / "pieces.raw")))
    return median([Cost(seconds, run.wall.peak_bytes) for seconds in run.report["runs"]])


def install_manifold() -> Path:
    """Only the package itself: what it depends on serves its editor, not its Booleans."""
    folder = BUILT_PEERS / f"manifold-3d-{MANIFOLD_VERSION}"
    module = folder / "package" / "manifold.js"
    if not module.exists():
        if not shutil.which("npm"):
            install_packages("nodejs", "npm")
        folder.mkdir(parents=True, exist_ok=True)
        archive = output_of("npm", "pack", "--silent", f"manifold-3d@{MANIFOLD_VERSION}",
                            folder=folder)
        output_of("tar", "-xf", archive.strip(), folder=folder)
    return module


def manifold_cuts(bench: Bench, work: Work) -> Cost:
    ranges = [{"axis": sheet.axis, "low": sheet.grid[..., sheet.axis].min(),
               "high": sheet.grid[..., sheet.axis].max()} for sheet in work.sheets]
    program = ["node", PEER_SCRIPTS / "manifold_cut.mjs", install_manifold()]
    return peer_cuts(bench, work, "manifold-3d", program,
                     [sheet.slab(None) for sheet in work.sheets], json.dumps(ranges))


def cgal_cuts(bench: Bench, work: Work) -> Cost:
    """CGAL is quickest with one cutter an axis: a comb of every other slab."""
    combs = []
    for axis in sorted({sheet.axis for sheet in work.sheets}):
        falling = [sheet for sheet in work.sheets if sheet.axis == axis][::-1]
        combs.append(joined([upper.slab(lower)
                             for upper, lower in zip(falling[::2], [*falling[1::2], None])]))
    program = [bench.compiled("cgal_cut.cpp", "-lgmp", "-lmpfr")]
    return peer_cuts(bench, work, "CGAL", program, combs)


@case(PEERS, packages=["libcgal-dev"])
def booleans(bench: Bench) -> Iterator[Row]:
    for work in slices(bench), dice(bench):
        cut, whole = bench.medians(partial(ensue_cuts, bench, work, ["cut"]),
                                   partial(ensue_cuts, bench, work, ALL_STAGES))
        manifold = manifold_cuts(bench, work)
        yield peers_row(work.title, "manifold-3d", cut, manifold)
        yield peers_row("The same", "CGAL", cut, cgal_cuts(bench, work))
        yield peers_row("The same, with Ensue's repair and fields", "manifold-3d", whole, manifold)


@case(THREADS)
def threads(bench: Bench) -> Iterator[Row]:
    for work in slices(bench), dice(bench):
        yield threads_row(bench, work.title, partial(ensue_cuts, bench, work, ALL_STAGES))


@case(SIZE)
def size(bench: Bench) -> Iterator[Row]:
    for make in slices, dice:
        works = [make(bench, times) for times in (1, 10)]
        yield size_row(works[0].title, *bench.medians(
            *(partial(ensue_cuts, bench, work, ALL_STAGES) for work in works), repeats=1))


@case(LENGTH)
def length(bench: Bench) -> Iterator[Row]:
    work, frames = slices(bench), bench.size(24, 2)
    costs = []
    for count in frames, 10 * frames:
        run = bench.ensue(*write_scene(bench, work), "--hold", "none", "--life-size", 0.2,
                          "--frames", f"1-{count}")
        check(run.report["frames"] == count, "some frames are missing")
        costs.append(run.wall)
    yield length_row(f"{work.pieces} slices falling, {frames} frames", *costs)
