"""Writes the shots for docs/chop-knives.md into the current folder, as OBJ sequences."""
from collections.abc import Callable
from math import cos, pi, sin
from pathlib import Path

Point = tuple[float, float, float]
Surface = Callable[[float, float], Point]
Part = tuple[Surface, int, int]  # and its columns and rows
Route = list[tuple[int, Point]]  # where an object is at some frames

FRAMES = 60
STILL: Route = [(0, (0, 0, 0))]
FINISHES = {"Steel": "0.75 0.78 0.82", "Dough": "0.85 0.58 0.26", "Egg": "0.9 0.88 0.8",
            "Cucumber": "0.04 0.2 0.03", "Vase": "0.03 0.2 0.5", "Table": "0.2 0.1 0.05"}


def place_at(route: Route, frame: int) -> Point:
    for (start, a), (end, b) in zip(route, route[1:]):
        if frame <= end:
            t = max(frame - start, 0) / (end - start)
            return a[0] + t * (b[0] - a[0]), a[1] + t * (b[1] - a[1]), a[2] + t * (b[2] - a[2])
    return route[-1][1]


def write(shot: str, name: str, finish: str, route: Route, *parts: Part) -> None:
    points: dict[Point, int] = {}
    faces = []
    for surface, columns, rows in parts:
        for cell in range(columns * rows):
            c, r = divmod(cell, rows)
            corners = [surface((c + du) / columns, (r + dv) / rows)
                       for du, dv in ((0, 0), (1, 0), (1, 1), (0, 1))]
            numbers = [points.setdefault((round(x, 7), round(y, 7), round(z, 7)), len(points) + 1)
                       for x, y, z in corners]
            faces.append("f " + " ".join(map(str, dict.fromkeys(numbers))))
    folder = Path(shot)
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.mtl").write_text(f"newmtl {finish}\nKd {FINISHES[finish]}\nPr 0.35\n")
    for frame in range(1 if route is STILL else FRAMES + 1):
        dx, dy, dz = place_at(route, frame)
        lines = [f"mtllib {name}.mtl", f"o {name}", f"usemtl {finish}",
                 *(f"v {x + dx:.8f} {y + dy:.8f} {z + dz:.8f}" for x, y, z in points), *faces, ""]
        stem = name if route is STILL else f"{name}.{frame:04}"
        (folder / f"{stem}.obj").write_text("\n".join(lines))


def lathe(*profile: tuple[float, float]) -> Part:
    """Turns radii and heights about the y axis."""
    def at(u: float, v: float) -> Point:
        radius, height = profile[round(v * (len(profile) - 1))]
        return radius * sin(2 * pi * u), height, radius * cos(2 * pi * u)
    return at, 48, len(profile) - 1


def lying(length: float, radius: float, fullness: float) -> Part:
    def at(u: float, v: float) -> Point:
        out = radius * round(sin(pi * v), 12) ** fullness
        return -length / 2 * cos(pi * v), radius + out * cos(2 * pi * u), out * sin(2 * pi * u)
    return at, 40, 40


def rod(a: Point, b: Point, radius: float) -> Part:
    def at(u: float, v: float) -> Point:
        side, up = radius * cos(2 * pi * u), radius * sin(2 * pi * u)
        return (a[0] + v * (b[0] - a[0]) + (side if a[0] == b[0] else 0), a[1] + up,
                a[2] + v * (b[2] - a[2]) - (0 if a[0] == b[0] else side))
    return at, 10, 1


def presses(height: float, frames: int, *places: tuple[float, float]) -> Route:
    return [(2 + frames * k + round(share * frames), (x, y, z))
            for k, (x, z) in enumerate(places)
            for share, y in ((0, height), (0.4, -0.001), (0.8, height))]


def star(u: float, v: float) -> Point:
    radius = 0.011 if round(10 * u) % 2 else 0.023
    return radius * sin(2 * pi * u), 0.018 * v, radius * cos(2 * pi * u)


def crinkle(u: float, v: float) -> Point:
    return 0.0015 * sin(18 * pi * u), 0.04 * v, 0.07 * (u - 0.5)


def main() -> None:
    for shot in ("cookies", "egg", "crinkle", "vase"):
        write(shot, "Table", "Table", STILL, lathe((0, -0.01), (0.4, -0.01), (0.4, 0), (0, 0)))

    write("cookies", "Dough", "Dough", [(40, (0, 0, 0)), (44, (0, 0.012, 0)),
                                        (54, (-0.06, 0.012, -0.09)), (58, (-0.06, 0, -0.09))],
          lathe((0, 0), (0.058, 0), (0.061, 0.002), (0.061, 0.005), (0.058, 0.007), (0, 0.007)))
    stamps = presses(0.03, 10, (-0.028, 0.012), (0.002, -0.028), (0.026, 0.016), (0.06, -0.05))
    write("cookies", "Knife", "Steel", stamps[:-2], (star, 10, 1))

    write("egg", "Egg", "Egg", STILL, lying(0.058, 0.021, 1))
    corners: list[Point] = [(-0.04, 0, -0.035), (0.04, 0, -0.035), (0.04, 0, 0.035),
                            (-0.04, 0, 0.035)]
    write("egg", "Knife", "Steel", [(2, (0, 0.05, 0)), (14, (0, 0.0005, 0))],
          *(rod(min(a, b), max(a, b), 0.0025) for a, b in zip(corners, corners[1:] + corners)),
          *(rod((k * 0.0065, 0, -0.035), (k * 0.0065, 0, 0.035), 0.0003) for k in range(-3, 4)))

    write("crinkle", "Cucumber", "Cucumber", STILL, lying(0.14, 0.019, 0.35))
    write("crinkle", "Knife", "Steel",
          presses(0.046, 9, *((0.055 - 0.008 * k, 0) for k in range(5))), (crinkle, 54, 1))

    wall = [(0.024 + 0.02 * sin(5.2 * k / 24) + 0.012 * (k / 24) ** 4, 0.13 * k / 24)
            for k in range(25)]
    write("vase", "Vase", "Vase", STILL,
          lathe((0, 0), *wall, *((r - 0.004, y) for r, y in wall[:0:-1]), (0, wall[1][1])))
    write("vase", "Knife", "Steel", [(6, (-0.3, 0.04, 0.04)), (18, (0.5, 0.04, -0.04))],
          lying(0.024, 0.012, 1))


if __name__ == "__main__":
    main()
