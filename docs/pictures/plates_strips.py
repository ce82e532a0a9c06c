"""Renders the captioned strips of docs/plates.md. plates.sh runs it in an empty folder."""
import math
import subprocess
import sys
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

Point = tuple[float, ...]

CAPTION = 20  # pixels high
HORSE = "out/plates-input.glb --skin Horse"
WHOLE = f"{HORSE} --collider Plinth --size 300x340"
SIDE = f"{HORSE} --view side --size 300x270 --result-only"
PATTERN = f"{SIDE} --until pattern --frames 0 --color piece"
STRAIN = f"{SIDE} --color separation"
CLOSE = f"{HORSE} --preset bronze --frames 62 --view 70,5 --look-at 0,1.6,-0.15 --zoom 3.2 " \
    "--size 300x300"
SHEET = "sheet.####.obj --count 30 --size 300x250"
FLAT = f"{SHEET} --rigidity 1 --buckle 0 --look stone --view 0,89 --look-at 0,0,0"
PRESSED = f"{SHEET} --preset bronze --count 9 --slide 0 --tilt 0 --lift 0 --frames 20 " \
    "--view 20,32 --zoom 1.15"
FINE = f"{PRESSED} --detail 16"
WAKING = f"{STRAIN} --rigidity 1 --frames 34 --alive 0:0,68:1"

# Each picture's rows, as the flags that a row shares and then those of each tile.
STRIPS: dict[str, list[tuple[str, list[str]]]] = {
    "waking": [(f"{WHOLE} --preset bronze --alive 4:0,36:1",
                [f"--frames {frame}" for frame in (0, 22, 33, 66)])],
    "presets": [(f"{WHOLE} --frames 66",
                 [f"--preset {name}" for name in ("bronze", "stone", "clay", "ice")])],
    "drawn": [(PATTERN, ["--regions regions.png", "--lines lines.png", "hoops.obj --curves hoops",
                         "--pattern parts"])],
    "labelled": [("--view side --size 300x270 --result-only --until pattern --color piece",
                  ["zoned.ply --regions piece", "zoned.obj --pattern materials",
                   "zoned.obj --pattern uv-islands", "horse.obj zoned.ply --pieces zoned"])],
    "automatic": [(PATTERN, ["--count 60", "--count 600", "--density ramp.png",
                             "--pattern motion"]),
                  (f"{PATTERN} --count 150", ["--irregular 0", "--irregular 1", "--large 20",
                                              "--lines lines.png --count 300"])],
    "parting": [(f"{STRAIN} --frames 60", ["--rigidity 0", "--rigidity 0.6", "--rigidity 1",
                                           "--rigidity ramp.png"]),
                (f"{STRAIN} --rigidity 0.5 --frames 96",
                 ["--heal-time 0.1", "--heal-time 2", "--no-heal", "--threshold 0.03"])],
    "collisions": [(f"{FLAT} --frames 24 --color piece",
                    ["--no-collide", "--slide 0.2", "--collide"]),
                   (f"{FLAT} --frames 5", ["--bounce 0", "--bounce 0.5", "--bounce 1"])],
    "buckling": [(f"{FINE} --curl 0", ["--buckle 0", "--buckle 1", "--buckle 2", "--waves 3"]),
                 (FINE, ["--waves 0 --curl 1", "--waves 0 --curl -1", "--detail 3",
                         "--detail 16"])],
    "crumbling": [(f"{WHOLE} --preset clay --frames 80",
                   ["--crumble 0.1", "--crumble 0.6", "--life-size 30", "--wind 0,0,-8"]),
                  (f"{WHOLE} --preset clay --frames 80",
                   ["--ground 0.8", "--gravity 0,-1,0", "--rate 6", "--rate 48"])],
    "front": [(WAKING, ["--front-from 0,2,1", "--front-from 0,1.3,-0.7", "--front ramp.png",
                        "--front ramp.png --front-width 2"])],
    "freezing": [(f"{WHOLE} --preset ice --encase --alive 58:1,82:0 --front-from 0,0,-0.7",
                  [f"--frames {frame}" for frame in (58, 68, 72, 96)])],
    "shell": [(f"{CLOSE} --look stone --buckle 0 --lift 0 --tilt 0",
               ["--tilt 15", "--lift 0.4", "--lift 0.4 --thickness 0",
                "--lift 0.4 --thickness 0.05"])],
}


def paint_maps() -> None:
    """Images for the horse's UVs, which lie on it from the side."""
    side = 512
    regions = Image.new("RGB", (side, side))
    lines = Image.new("L", (side, side), 255)
    for row in range(18):
        for column in range(14):
            x, y = 40 * column + 20 * (row % 2), 30 * row
            colour = (60 * (column % 4), 80 * (row % 3), 120)
            ImageDraw.Draw(regions).ellipse((x - 28, y - 28, x + 28, y + 28), fill=colour)
            ImageDraw.Draw(lines).rectangle((x - 20, y, x + 20, y + 30), outline=0)
    regions.save("regions.png")
    lines.save("lines.png")
    ramp = Image.linear_gradient("L").rotate(90)
    ramp.point(lambda value: min(max(2 * (value - 60), 0), 255)).save("ramp.png")


def write_obj(path: str, points: list[Point], faces: list[list[int]]) -> None:
    Path(path).write_text("".join("v %g %g %g\n" % point for point in points) + "".join(
        "f " + " ".join(str(index + 1) for index in face) + "\n" for face in faces))


def read_horse() -> tuple[list[Point], list[list[int]]]:
    rows = [line.split() for line in Path("horse.obj").read_text().splitlines() if line]
    return ([tuple(map(float, row[1:4])) for row in rows if row[0] == "v"],
            [[int(word.split("/")[0]) - 1 for word in row[1:]] for row in rows if row[0] == "f"])


def label_zones() -> None:
    """The horse with materials by height, UV islands by length, and `piece` numbers by both."""
    skin, faces = read_horse()
    zones = [(int(4 * skin[face[0]][1]), int(4 * skin[face[0]][2] + 8)) for face in faces]
    Path("zoned.obj").write_text(
        "".join("v %g %g %g\n" % point for point in skin)
        + "".join(f"vt {column / 20} 0\n" for column in range(20))
        + "".join(f"usemtl band{row}\nf " + " ".join(f"{p + 1}/{column + 1}" for p in face) + "\n"
                  for face, (row, column) in zip(faces, zones)))
    Path("zoned.ply").write_text(
        f"ply\nformat ascii 1.0\nelement vertex {len(skin)}\n"
        + "".join(f"property float {axis}\n" for axis in "xyz")
        + f"element face {len(faces)}\nproperty list uchar int vertex_indices\n"
        + "property int piece\nend_header\n"
        + "".join("%g %g %g\n" % point for point in skin)
        + "".join(" ".join(map(str, [len(face), *face, 20 * row + column])) + "\n"
                  for face, (row, column) in zip(faces, zones)))


def lay_hoops() -> None:
    """Ribbons where slanting planes meet the horse."""
    skin, faces = read_horse()
    ribbons: list[Point] = []
    for face in faces:
        corners = [skin[point] for point in face]
        for slant in -1, 1:
            ends = []
            for a, b in zip(corners, corners[1:] + corners[:1]):
                low, high = (3.5 * (p[1] + slant * p[2]) for p in (a, b))
                if math.floor(low) != math.floor(high):
                    t = (math.floor(max(low, high)) - low) / (high - low)
                    ends.append(tuple(p + t * (q - p) for p, q in zip(a, b)))
            if len(ends) == 2:
                ribbons += ends + [(x, y + 0.002, z) for x, y, z in reversed(ends)]
    write_obj("hoops.obj", ribbons, [list(range(i, i + 4)) for i in range(0, len(ribbons), 4)])


def squeeze_sheet() -> None:
    for frame in range(25):
        half = 0.5 - 0.1 * min(frame / 2, 1)
        write_obj(f"sheet.{frame:04}.obj", [(-half, 0, 0.5), (half, 0, 0.5), (half, 0, -0.5),
                                            (-half, 0, -0.5)], [[0, 1, 2, 3]])


def render_tile(ensue: str, shared: str, flags: str) -> Image.Image:
    subprocess.run([ensue, "plates", *shared.split(), *flags.split(), "--tiles", "1", "--quiet",
                    "-o", "tile.png"], check=True)
    picture = Image.open("tile.png")
    tile = Image.new("RGB", (picture.width, picture.height + CAPTION), "white")
    tile.paste(picture, (0, CAPTION))
    ImageDraw.Draw(tile).text((6, 2), flags[flags.index("--"):], fill="black",
                              font=ImageFont.truetype("DejaVuSansMono.ttf", 13))
    return tile


def main() -> None:
    ensue, folder, *names = sys.argv[1:]
    paint_maps()
    label_zones()
    lay_hoops()
    squeeze_sheet()
    for name in names or STRIPS:
        rows = [[render_tile(ensue, shared, flags) for flags in tiles]
                for shared, tiles in STRIPS[name]]
        width, height = rows[0][0].size
        strip = Image.new("RGB", (width * len(rows[0]), height * len(rows)))
        for y, row in enumerate(rows):
            for x, tile in enumerate(row):
                strip.paste(tile, (x * width, y * height))
        strip.save(Path(folder) / f"{name}.jpg", quality=88, subsampling=0)


if __name__ == "__main__":
    main()
