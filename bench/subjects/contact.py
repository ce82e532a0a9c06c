"""A ball pressed into a sphere, beside a dent and bulge made of Blender's Geometry Nodes."""
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from harness.bench import Bench, Cost, check
from harness.cases import case
from harness.meshes import Array, Mesh, read_ply, write_ply
from harness.skins import Glb, halved, quad_ball
from harness.tables import (LENGTH, PEERS, SIZE, THREADS, Row, length_row, peers_row, size_row,
                            threads_row)

RADIUS, DEPTH = 0.4, 0.25
# The ball's centre, from touching to pressed in. It is off the axis, so that symmetry helps nobody.
PATH = np.array([[0.003, 0.002, 1 + RADIUS], [0.003, 0.002, 1 + RADIUS - DEPTH]])


@dataclass(frozen=True)
class Work:
    bench: Bench
    points: Array
    quads: Array
    ball: Mesh
    frames: int

    @property
    def title(self) -> str:
        return f"Dent and bulge, {len(self.points):,} points"

    @property
    def command(self) -> list[str]:
        return ["contact", f"skin{len(self.points)}.ply", f"ball{self.frames}.glb",
                "--skin", f"skin{len(self.points)}"]

    def check(self, who: str, result: Array) -> None:
        check(result.shape == self.points.shape, f"{who} changed the number of points")
        inside = RADIUS - np.linalg.norm(result - PATH[1], axis=1).min()
        check(abs(inside) < 0.01 * RADIUS, f"{who} left the skin {inside:.3f} inside the ball")
        heights = np.linalg.norm(result, axis=1) - 1
        check(abs(heights.min() + DEPTH) < 0.1 * DEPTH, f"{who} dented by {-heights.min():.3f}")
        check(0.1 * DEPTH < heights.max() < DEPTH, f"{who} bulged by {heights.max():.3f}")

    def ensue(self, *flags: object) -> Cost:
        run = self.bench.ensue(*self.command, "--frames", f"1-{self.frames}", *flags)
        check(run.report["frames"] == self.frames, "some frames are missing")
        return run.cost("frames", per=self.frames)

    def blender(self) -> Cost:
        np.savez(self.bench.folder / "work.npz", points=self.points, quads=self.quads, path=PATH,
                 ball_points=self.ball.points, ball_faces=self.ball.triangles, frames=self.frames)
        run = self.bench.blender("blender_contact.py", "work.npz", "result.npy")
        self.check("Blender", np.load(self.bench.folder / "result.npy"))
        return run.cost("frames", per=self.frames)


def pressing(bench: Bench, times: int = 1, longer: int = 1) -> Work:
    """Writes the scene, and checks Ensue's last frame, which is the same in every run."""
    points, quads = quad_ball(round(bench.size(129, 32) * times**0.5))
    ball_points, ball_quads = quad_ball(21)
    work = Work(bench, points, quads, Mesh(RADIUS * ball_points, halved(ball_quads)),
                bench.size(24, 2) * longer)
    write_ply(bench.folder / work.command[1], Mesh(points, halved(quads)))
    ball = Glb("ball", work.ball.points, work.ball.triangles)
    ball.animate(0, "translation", [0, work.frames], PATH)
    ball.write(bench.folder / work.command[2])
    bench.ensue(*work.command, "--frames", work.frames, "--result-only", "-o", "last.ply")
    work.check("Ensue", read_ply(bench.folder / "last.ply").points)
    return work


@case(PEERS, packages=["blender"])
def nodes(bench: Bench) -> Iterator[Row]:
    work = pressing(bench)
    yield peers_row(work.title, "Blender", *bench.medians(work.ensue, work.blender))


@case(THREADS)
def threads(bench: Bench) -> Iterator[Row]:
    work = pressing(bench)
    yield threads_row(bench, work.title, work.ensue)


@case(SIZE)
def size(bench: Bench) -> Iterator[Row]:
    small, large = pressing(bench), pressing(bench, times=10)
    yield size_row(small.title, *bench.medians(small.ensue, large.ensue))


@case(LENGTH)
def length(bench: Bench) -> Iterator[Row]:
    short, long = pressing(bench), pressing(bench, longer=10)
    yield length_row(f"{short.title}, {short.frames} frames", short.ensue(), long.ensue())
