"""Tar on a walking man beside Mantaflow, and a mesh's level set beside OpenVDB."""
import shutil
import statistics
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from harness.bench import ENSUE, PEER_SCRIPTS, Bench, Cost, Run, check, output_of
from harness.cases import case
from harness.meshes import Mesh, globe, read_ply, write_raw
from harness.tables import (LENGTH, PEERS, SIZE, THREADS, Row, Table, figure, length_row, peers_row,
                            size_row, threads_row)

BANDWIDTH = Table("bandwidth", "The liquid's kernels and the memory's bandwidth",
                  ("Kernel", "GB/s", "Share of the triad's"))
ITERATIONS = Table("iterations", "The liquid's solvers as resolution doubles",
                   ("Voxels tall", "Cells solved", "Pressure iterations", "Viscosity iterations"))
MAN = "assets/characters/CesiumMan.glb"
HEIGHT, DOMAIN, COAT = 1.8, 2.4, 1.5  # as in blender_liquid.py


@dataclass(frozen=True)
class Walk:
    bench: Bench
    body: Mesh  # at frame 1
    resolution: float  # of Mantaflow's domain
    frames: int

    @property
    def title(self) -> str:
        return f"Tar on CesiumMan at Mantaflow's {self.resolution:g}"

    @property
    def height(self) -> float:
        return float(np.ptp(self.body.points[:, 1]))

    @property
    def voxel(self) -> float:
        return self.height * DOMAIN / HEIGHT / self.resolution

    def run(self, *flags: object) -> Run:
        """It exits with an error if a solve does not converge."""
        return self.bench.ensue("liquid", self.bench.data(MAN), "--voxel", self.voxel,
                                "--true-size", HEIGHT, "--detail", 2, "--preroll", 0, "--loop",
                                "--start", 0, "--frames", f"1-{self.frames}", "--result-only",
                                *flags)

    def tar(self, frame: int) -> Mesh:
        return read_ply(self.bench.folder / f"tar/{frame:04}.ply")

    def ensue(self, *flags: object) -> Cost:
        run = self.run("-o", "tar/####.ply", *flags)
        a, b, c = self.body.points[self.body.triangles.T]
        coat = np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2 * COAT * self.voxel
        for frame in (1, self.frames):
            tar = self.tar(frame)
            check(tar.is_closed(), f"frame {frame} is open")
            depth = np.median(tar.fields["thickness"]) / self.voxel
            check(depth > 0.95 * COAT, f"the coat is {depth:.2f} voxels thick at frame {frame}")
            share = (tar.volume() - self.body.volume()) / coat
            check(0.9 < share < 4, f"frame {frame} has {share:.2f} times the coat's volume")
        return run.cost("setup", "frames", "write", per=self.frames)

    def mantaflow(self) -> Cost:
        shutil.rmtree(self.bench.folder / "mantaflow", ignore_errors=True)
        run = self.bench.blender("blender_liquid.py", self.bench.data(MAN), self.resolution,
                                 self.frames)
        check(run.report["meshes"] == self.frames, "Mantaflow left out some frames")
        share = run.report["volume"] * self.height**3 / self.tar(self.frames).volume()
        check(0.2 < share < 5, f"Mantaflow has {share:.2f} times Ensue's volume")
        return run.cost("bake", per=self.frames)

    def substep(self) -> Cost:
        run = self.run()
        return run.cost("simulate", per=sum(row["substeps"] for row in run.report["liquid"]))


def walk(bench: Bench, resolution: int, frames: int) -> Walk:
    bench.ensue("convert", bench.data(MAN), "--frames", 1, "-o", "body.ply")
    return Walk(bench, read_ply(bench.folder / "body.ply"), bench.size(resolution, 24),
                bench.size(frames, 2))


def mean_of(run: Run, key: str) -> float:
    return statistics.fmean(row[key] for row in run.report["liquid"])


def beside_mantaflow(work: Walk) -> Row:
    ours, = work.bench.medians(work.ensue)
    theirs, = work.bench.medians(work.mantaflow, repeats=1)
    return peers_row(f"{work.title}, a frame", "Mantaflow", ours, theirs)


@case(PEERS, packages=["blender"])
def mantaflow64(bench: Bench) -> Iterator[Row]:
    yield beside_mantaflow(walk(bench, 64, 12))


@case(PEERS, packages=["blender"], slow=True)
def mantaflow128(bench: Bench) -> Iterator[Row]:
    yield beside_mantaflow(walk(bench, 128, 6))


def kernels() -> Path:
    output_of("cmake", "--build", ENSUE.parent, "--target", "ensue-kernels")
    return ENSUE.parent / "ensue-kernels"


def level_set_cost(bench: Bench, who: str, ball: Mesh, *command: object) -> Cost:
    run = bench.command(*command)
    radius = np.linalg.norm(ball.points[0])
    sag = radius - np.linalg.norm(ball.points[ball.triangles].mean(1), axis=1).min()
    check(run.report["error"] < 1.5 * sag + 0.01, f"{who} is {run.report['error']} voxels out")
    share = run.report["band"] / (6 * 4 * np.pi * radius**2)
    check(abs(share - 1) < 0.02, f"{who} filled {share:.3f} of the band")
    return run.cost("convert")


@case(PEERS, packages=["python3-openvdb"])
def level_set(bench: Bench) -> Iterator[Row]:
    voxels, around, rings = bench.size((512, 320, 156), (48, 40, 20))
    ball = globe(around, rings)
    ball = Mesh(ball.points * voxels / 2, ball.triangles)
    write_raw(bench.folder / "ball.raw", [ball])
    np.savez(bench.folder / "ball.npz", points=ball.points, triangles=ball.triangles)
    ours = partial(level_set_cost, bench, "Ensue", ball, kernels(), "level-set", "ball.raw")
    theirs = partial(level_set_cost, bench, "OpenVDB", ball, sys.executable,
                     PEER_SCRIPTS / "openvdb_level_set.py", "ball.npz")
    yield peers_row(f"Mesh to level set, {len(ball.triangles):,} triangles, {voxels} voxels",
                    "OpenVDB", *bench.medians(ours, theirs))


@case(THREADS)
def threads(bench: Bench) -> Iterator[Row]:
    work = walk(bench, 128, 12)
    yield threads_row(bench, work.title, work.ensue)


@case(SIZE)
def size(bench: Bench) -> Iterator[Row]:
    """Only the coat is solved, so its cells go with less than the cube of the resolution."""
    small = walk(bench, 128, 4)
    large = replace(small, resolution=small.resolution * 2.55)
    cells = [mean_of(work.run(), "cells") for work in (small, large)]
    times = cells[1] / cells[0]
    check(bench.tiny or 9.5 < times < 11.5, f"the larger has {times:.1f} times the cells")
    yield size_row(f"A substep of tar, {cells[0]:,.0f} cells and {cells[1]:,.0f}",
                   *bench.medians(small.substep, large.substep))


@case(LENGTH)
def length(bench: Bench) -> Iterator[Row]:
    """The short shot is one whole walk cycle, by whose end the drips have their full length."""
    short = walk(bench, 64, 48)
    long = replace(short, frames=10 * short.frames)
    yield length_row(f"{short.title}, {short.frames} frames", short.run().wall, long.run().wall)


@case(BANDWIDTH)
def bandwidth(bench: Bench) -> Iterator[Row]:
    rates = bench.command(kernels(), "bandwidth", bench.size(80, 8)).report
    for name, rate in rates.items():
        yield [name, figure(rate / 1e9), f"{rate / rates['Triad']:.0%}"]


@case(ITERATIONS)
def iterations(bench: Bench) -> Iterator[Row]:
    """Each is the mean over substeps, and the pressure's is the sum of two projections."""
    work = walk(bench, 64, 4)
    for times in bench.size((1, 2, 4, 8), (1, 2)):
        run = replace(work, resolution=times * work.resolution).run()
        yield [f"{times * work.height / work.voxel:.0f}", f"{mean_of(run, 'cells'):,.0f}",
               f"{mean_of(run, 'pressure_iterations'):.1f}",
               f"{mean_of(run, 'viscosity_iterations'):.1f}"]
