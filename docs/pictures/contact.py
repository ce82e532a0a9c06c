"""Models a few props, and renders a strip of them for each of contact's controls.

contact.sh runs it in an empty folder.
"""
import math
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

TURN = 2 * math.pi

Point = tuple[float, float, float]
Surface = Callable[[float, float], Point]
Paint = Callable[[Point], Point]
Part = tuple[Surface, Paint, int]  # and its rows of faces


def plain(*colour: float) -> Paint:
    return lambda _: (colour[0], colour[1], colour[2])


def ball(centre: Point, radii: Point, squareness: float = 1) -> Surface:
    def bend(x: float) -> float:
        return math.copysign(round(abs(x), 12) ** (1 / squareness), x)

    def at(u: float, v: float) -> Point:
        ring = round(math.sin(math.pi * v), 12)
        return (centre[0] + radii[0] * ring * bend(math.sin(TURN * u)),
                centre[1] - radii[1] * math.cos(math.pi * v),
                centre[2] + radii[2] * ring * bend(math.cos(TURN * u)))
    return at


def write(path: Path, *parts: Part) -> None:
    """A PLY file. Its attribute `left` ramps up towards -x, and `zone` steps up there."""
    points: list[str] = []
    faces: list[str] = []
    for surface, paint, rows in parts:
        first, columns = len(points), 2 * rows
        for row in range(rows + 1):
            for column in range(columns):
                point = surface(column / columns, row / rows)
                colour = [round(255 * channel) for channel in paint(point)]
                left = min(max(0.5 - 2.5 * point[0], 0), 1)
                points.append(" ".join(map(str, [*point, *colour, left, int(point[0] < -0.33)])))
                at, beside = first + row * columns, (column + 1) % columns
                if row < rows:
                    faces.append(f"4 {at + column} {at + beside} {at + columns + beside} "
                                 f"{at + columns + column}")
    properties = ["float x", "float y", "float z", "uchar red", "uchar green", "uchar blue",
                  "float left", "float zone"]
    path.write_text("\n".join([
        "ply", "format ascii 1.0", f"element vertex {len(points)}",
        *(f"property {text}" for text in properties), f"element face {len(faces)}",
        "property list uchar int vertex_indices", "end_header", *points, *faces, ""]))


def mochi_paint(point: Point) -> Point:
    blush = math.exp(-(math.dist((abs(point[0]), point[1], point[2]), (0.5, 0.5, 0.85)) / 0.13)**2)
    return 0.72 + 0.28 * blush, 0.88 - 0.25 * blush, 0.66 - 0.03 * blush


def cherry(centre: Point, radius: float, rows: int = 32) -> Part:
    return ball(centre, (radius, radius, radius)), plain(0.8, 0.07, 0.13), rows


def wheel(ring: float, width: float, depth: float, tread: float) -> Surface:
    def at(u: float, v: float) -> Point:
        crown = math.cos(TURN * v)
        out = ring + depth * crown + (tread * math.tanh(4 * math.sin(24 * TURN * u)) * crown**2
                                      if crown > 0 else 0)
        return (out * math.cos(TURN * u), 1 + out * math.sin(TURN * u),
                round(width * math.sin(TURN * v), 12))
    return at


def jumper(u: float, v: float) -> Point:
    """As a cloth solver might leave it: sunk into the hamster here and there."""
    out = 0.45 + 0.04 * math.sin(math.pi * v) + 0.045 * math.sin(3 * TURN * u + 4 * v)
    return out * math.sin(TURN * u), 0.1 + 0.27 * v, 0.95 * out * math.cos(TURN * u)


def dunes(u: float, v: float) -> Point:
    x, z = 3 * (1 - v) * math.sin(TURN * u), 3 * (1 - v) * math.cos(TURN * u)
    return x, 0.22 + 0.14 * math.cos(7 * x) * math.exp(-max(z - 0.7, 0)) - 0.25 * max(z - 0.7, 0), z


def make_props(folder: Path) -> None:
    dark = plain(0.1, 0.08, 0.08)
    write(folder / "mochi.ply", (ball((0, 0.62, 0), (1, 0.62, 1)), mochi_paint, 100),
          *((ball((x, 0.62, 0.945), (0.05, 0.07, 0.04)), dark, 10) for x in (-0.3, 0.3)),
          (ball((0, 0.5, 0.975), (0.06, 0.035, 0.03)), plain(0.6, 0.2, 0.2), 10))
    write(folder / "cherry.ply", cherry((0, 1.33, 0.1), 0.34))
    write(folder / "gem.ply", cherry((0, 1.36, 0.1), 0.4, 4))
    write(folder / "pea.ply", cherry((0.27, 0.98, 0.1), 0.1))
    write(folder / "cube.ply", (ball((0, 1.3, 0.1), (0.35, 0.3, 0.35), 6), dark, 24))
    write(folder / "cushion.ply",
          (ball((0, -0.13, 0), (0.75, 0.26, 0.75), 2), plain(0.35, 0.5, 0.85), 72))
    write(folder / "tyre.ply", (wheel(0.75, 0.27, 0.25, 0.015), plain(0.25, 0.25, 0.27), 96))
    write(folder / "hub.ply", (wheel(0.5, 0.22, 0.1, 0), plain(0.95, 0.92, 0.85), 32),
          (ball((0, 1, 0), (0.48, 0.48, 0.18)), plain(0.85, 0.2, 0.15), 24))
    write(folder / "jumper.ply", (jumper, lambda p: (0.2, 0.45, 0.8) if int(p[1] * 22) % 2
                                  else (0.95, 0.95, 0.95), 60))
    write(folder / "hills.ply", (dunes, plain(0.85, 0.72, 0.5), 80))


MOCHI = "mochi.ply cherry.ply --skin mochi --view 0,10 --look-at 0,0.85,0 --zoom 1.05"
BARE = MOCHI + " --result-only --view 0,35 --zoom 0.97"
DEMO = "out/contact-input.glb --skin Hamster --look-at Hamster --view 12,10"
ALL = DEMO + " --collider Hand --inside Jar --part paw.* --ground 0"
SEATED = DEMO + " cushion.ply --skin cushion --frames 70 --look-at 0,0.35,0 --zoom 2.2"
TYRE = "tyre.ply hub.ply --skin tyre --view 35,6 --look-at tyre --ground 0.2"
DRESSED = "out/contact-input.glb jumper.ply --skin jumper --collider Hamster --frames 70 " \
          "--look-at Hamster --view 12,10 --cleanup"

# Each picture's common flags, then those of each of its tiles.
PICTURES = {
    "demo": (ALL, "--frames 10", "--frames 42", "--frames 64", "--frames 104"),
    "strength": (MOCHI, "--strength 0", "--strength 0.5", ""),
    "softness": (BARE + " --bulge 0", "--softness 0", "", "--softness 1"),
    "steepness": (MOCHI + " --bulge 0", "--steepness 0.3", "--steepness 0.7", ""),
    "bulge": (MOCHI, "--bulge 0", "", "--bulge 2.5"),
    "reach": (MOCHI, "--reach 0.5", "", "--reach 1.4"),
    "peak": (MOCHI + " --bulge 1.5 --reach 1.5", "--peak 0.15", "", "--peak 0.7"),
    "slopes": (MOCHI + " --bulge 1.5 --reach 1.5 --peak 0.5", "--slope-in 0", "--slope-in 5",
               "--slope-out 5"),
    "relax": (BARE.replace("cherry", "cube"), "", "--relax 0.3", "--relax 1"),
    "volume": ("mochi.ply --ground 0.36 --show-colliders --view 0,8 --look-at 0,0.8,0 --zoom 3.3",
               "--bulge 0", "", "--keep-volume"),
    "direction": (BARE, "--direction -1,-1,0", "", "--direction 1,-1,0"),
    "max-depth": (MOCHI, "", "--max-depth 0.18", "--max-depth 0.14"),
    "gap": (MOCHI, "", "--gap 0.06", "--gap 0.15"),
    "maps": (BARE, "--dent-map left", "--bulge-map left --bulge 2", "--region-map zone --bulge 2"),
    "more-maps": (BARE, "--direction 1,-1,0 --direction-map left",
                  "--max-depth 0.3 --max-depth-map left=0.5", "--color bulge"),
    "shapes": (BARE.replace("cherry", "gem"), "", "--smooth 3", "--shape ellipsoid"),
    "primitives": (BARE.replace("cherry", "cube"), "--shape box", "--shape cylinder",
                   "--shape box --roundness 0.05"),
    "thin": ("out/contact-input.glb pea.ply --skin Hamster --collider pea --frames 70 "
             "--view 80,10 --look-at 0.2,0.9,0 --zoom 6", "--strength 0", ""),
    "ground": ("mochi.ply hills.ply --skin mochi --shape hills=ground --view 0,4 --look-at mochi",
               "--strength 0", ""),
    "inside": (DEMO + " --inside Jar --ground 0 --frames 104 --view -50,10", "--strength 0", ""),
    "parts": (DEMO + " --frames 64", "--part paw.* --strength 0", "--part paw.*",
              "--part body --part *.[lr] --strength 0 --show-colliders --frames 0 --result-only"),
    "share": (SEATED, "--share cushion=0", "", "--share cushion=1"),
    "lattice": (TYRE, "--strength 0", "--carry hub", "--carry hub --lattice 5 --bulge 2"),
    "cleanup": (DRESSED, "--strength 0", ""),
}


def run(*words: object) -> None:
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)


def draw(images: Path, name: str) -> None:
    common, *tiles = PICTURES[name]
    for number, flags in enumerate(tiles):
        run("ensue", "contact", *shlex.split(f"{common} {flags}"), "--tiles", 1,
            "--size", "320x280", "-o", f"{name}{number}.png")
    run("ffmpeg", "-y", "-i", f"{name}%d.png", "-vf", f"tile={len(tiles)}x1",
        "-frames:v", 1, "-q:v", 3, images / f"{name}.jpg")


def main() -> None:
    images, *names = sys.argv[1:]
    make_props(Path.cwd())
    run("ensue", "demo", "contact", "--frames", 10, "-o", "unused.ply")
    for name in names or PICTURES:
        draw(Path(images), name)


if __name__ == "__main__":
    main()
