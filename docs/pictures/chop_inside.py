"""Writes small foods as OBJ files, with the sheets that cut them, for chop-inside.sh."""
import math
import sys
from pathlib import Path

# Each food's half length in radii, how square its ends are, and its skin in linear RGB.
FOODS = {
    "Apple": (0.86, 2.3, "0.5 0.03 0.02"),
    "Carrot": (2.0, 4.0, "0.85 0.15 0.01"),
    "Cheese": (0.7, 7.0, "0.85 0.45 0.05"),
    "Cucumber": (2.0, 4.0, "0.02 0.09 0.01"),
    "Lime": (1.15, 2.0, "0.12 0.33 0.02"),
    "Meat": (1.3, 3.5, "0.7 0.42 0.33"),
    "Onion": (0.88, 1.9, "0.22 0.015 0.07"),
    "Orange": (0.88, 2.1, "0.9 0.25 0.01"),
    "Tomato": (0.8, 2.3, "0.7 0.03 0.01"),
}
RADIUS = 0.035


def food(name: str, rows: int) -> str:
    """A rounded solid of revolution about z."""
    length, squareness, _ = FOODS[name]
    columns = 2 * rows
    lines = [f"mtllib foods.mtl\no {name}\nusemtl {name}\ns 1"]
    for row in range(rows + 1):
        sine, cosine = math.sin(math.pi * row / rows), math.cos(math.pi * row / rows)
        size = RADIUS * (abs(sine) ** squareness + abs(cosine) ** squareness) ** (-1 / squareness)
        for column in range(columns if 0 < row < rows else 1):
            angle = 2 * math.pi * (column + 0.3) / columns
            lines.append(f"v {size * sine * math.cos(angle)} {size * sine * math.sin(angle)} "
                         f"{-size * cosine * length}")

    def point(row: int, column: int) -> int:
        return 1 if row == 0 else 2 + (row - 1) * columns + (column % columns if row < rows else 0)

    for row in range(rows):
        for column in range(columns):
            corners = [point(row, column), point(row, column + 1), point(row + 1, column + 1),
                       point(row + 1, column)]
            lines.append("f " + " ".join(map(str, dict.fromkeys(corners))))
    return "\n".join(lines) + "\n"


def sheets(planes: list[tuple[int, float]]) -> str:
    """Squares, each at right angles to an axis and some radii along it."""
    lines = ["o Sheets"]
    for axis, place in planes:
        for across in [(-3, -3), (3, -3), (3, 3), (-3, 3)]:
            corner = [*across[:axis], place, *across[axis:]]
            lines.append("v " + " ".join(str(RADIUS * value) for value in corner))
        lines.append("f -4 -3 -2 -1")
    return "\n".join(lines) + "\n"


def main(folder: Path) -> None:
    (folder / "foods.mtl").write_text(
        "".join(f"newmtl {name}\nKd {skin}\nPr 0.35\n" for name, (_, _, skin) in FOODS.items()))
    for name in FOODS:
        (folder / f"{name}.obj").write_text(food(name, 24))
    (folder / "coarse.obj").write_text(food("Orange", 7))
    (folder / "quarters.obj").write_text(sheets([(2, 0.04), (0, 0.02)]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
