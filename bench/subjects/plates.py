"""Plates on a bending limb, beside plates that only ride it in Blender's Geometry Nodes."""
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from harness.bench import Bench, Cost, check
from harness.cases import case
from harness.meshes import Array, read_ply
from harness.skins import Glb, halved, quad_ball
from harness.tables import (LENGTH, PEERS, SIZE, THREADS, Row, length_row, peers_row, size_row,
                            threads_row)

RADII = np.array([0.6, 0.6, 2])
ANGLE = np.radians(120)  # of the bend, from tip to tip
JOINTS = 33


def bent(points: Array, angle: float) -> Array:
    """The z axis becomes an arc about x, of the same length."""
    x, y, z = points.T
    radius = 2 * RADII[2] / angle
    return np.column_stack([x, radius + (y - radius) * np.cos(z / radius),
                            (radius - y) * np.sin(z / radius)])


def straightened(points: Array) -> Array:
    x, y, z = points.T
    radius = 2 * RADII[2] / ANGLE
    return np.column_stack([x, radius - np.hypot(radius - y, z),
                            radius * np.arctan2(z, radius - y)])


def bending_limb(points: Array, quads: Array, frames: int) -> Glb:
    """A spine of joints, keyed at each frame, with each point between two of them."""
    spine = np.outer(np.linspace(-1, 1, JOINTS), [0, 0, RADII[2]])
    along = np.clip((points[:, 2] / RADII[2] + 1) / 2, 0, 1 - 1e-9) * (JOINTS - 1)
    below, share = np.divmod(along, 1)
    limb = Glb("limb", points, halved(quads))
    limb.bind(spine, np.column_stack([below, below + 1, 0 * below, 0 * below]),
              np.column_stack([1 - share, share, 0 * share, 0 * share]))
    keys, angles = list(range(frames + 1)), np.linspace(0, ANGLE, frames + 1)
    places = np.array([spine, *(bent(spine, angle) for angle in angles[1:])])
    for joint in range(JOINTS):
        half = -angles * spine[joint, 2] / RADII[2] / 4
        limb.animate(joint + 1, "translation", keys, places[:, joint])
        limb.animate(joint + 1, "rotation", keys,
                     np.column_stack([np.sin(half), 0 * half, 0 * half, np.cos(half)]))
    return limb


@dataclass(frozen=True)
class Work:
    bench: Bench
    points: Array
    quads: Array
    count: int
    frames: int

    @property
    def title(self) -> str:
        return f"{self.count:,} plates on {len(self.points):,} points"

    @property
    def command(self) -> list[object]:
        return ["plates", f"limb{self.count}-{self.frames}.glb", "--count", self.count,
                "--thickness", 0]

    def check(self, who: str, result: Array) -> None:
        """The plates lie on the bent limb, and reach both its tips."""
        on_ball = straightened(result) / RADII
        off = np.abs(np.linalg.norm(on_ball, axis=1) - 1).max() * RADII[0]
        check(off < 2 / self.count**0.5, f"{who} left a plate {off:.3f} from the skin")
        check(np.ptp(on_ball[:, 2]) > 1.9, f"{who} left the limb's tips bare")

    def ensue(self, *flags: object) -> Cost:
        """Frame 0, at rest, is charged to the others."""
        run = self.bench.ensue(*self.command, *flags)
        check(run.report["frames"] == self.frames + 1, "some frames are missing")
        return run.cost("frames", per=self.frames)

    def blender(self) -> Cost:
        np.savez(self.bench.folder / "work.npz", points=self.points, quads=self.quads,
                 count=self.count, angle=ANGLE, frames=self.frames)
        run = self.bench.blender("blender_plates.py", "work.npz", "result.npy")
        self.check("Blender", np.load(self.bench.folder / "result.npy"))
        check(run.report["strain"] < 1e-3, "Blender's plates are not rigid")
        return run.cost("frames", per=self.frames)


def bending(bench: Bench, times: int = 1, longer: int = 1) -> Work:
    """Writes the scene, and checks Ensue's last frame, which is the same in every run."""
    points, quads = quad_ball(round(bench.size(129, 12) * times**0.5))
    work = Work(bench, points * RADII, quads, bench.size(2000, 60) * times,
                bench.size(12, 3) * longer)
    bending_limb(work.points, quads, work.frames).write(bench.folder / str(work.command[1]))
    bench.ensue(*work.command, "--frames", work.frames, "-o", "last.ply")
    last = read_ply(bench.folder / "last.ply")
    work.check("Ensue", last.points)
    count = last.shell_count() - 1  # the skin beneath is one
    check(count == work.count, f"Ensue made {count} plates")
    check(np.mean(last.fields["separation"] == 1) > 0.25, "Ensue's plates did not part")
    check(np.mean(last.fields["buckle"] > 0) > 0.1, "Ensue's plates did not collide and buckle")
    return work


@case(PEERS, packages=["blender"])
def nodes(bench: Bench) -> Iterator[Row]:
    work = bending(bench)
    yield peers_row(work.title, "Blender", *bench.medians(work.ensue, work.blender))


@case(THREADS)
def threads(bench: Bench) -> Iterator[Row]:
    work = bending(bench)
    yield threads_row(bench, work.title, work.ensue)


@case(SIZE)
def size(bench: Bench) -> Iterator[Row]:
    small, large = bending(bench), bending(bench, times=10)
    yield size_row(small.title, *bench.medians(small.ensue, large.ensue, repeats=1))


@case(LENGTH)
def length(bench: Bench) -> Iterator[Row]:
    short, long = bending(bench), bending(bench, longer=10)
    yield length_row(f"{short.title}, {short.frames} frames", short.ensue(), long.ensue())
