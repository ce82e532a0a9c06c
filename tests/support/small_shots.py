"""Tiny commands that between them reach every effect, reader and writer, and the preview."""
import shutil

import numpy as np

from support import small_files
from support.gltf import Builder, turn

PICTURE = "--size 24x16 --quality draft"

SHOT = """version: 1
inputs: [worm.gltf]
frames: 1-2
cache: out/cache
effects:
  - contact:
      skin: &body Worm
      collider: Ball
      bulge-map: a.png
      strength: {0: 0, 2: 0.75}
      overrides:
        Ball: {softness: 0.5}
  - plates: {skin: *body, count: [4, 5], gravity: [0, -9.5, 0]}
pictures:
  size: 24x16
  quality: draft
farm: {frames-per-task: 1, memory: 0.5}
outputs: ["out/a.#.ply", out/a.glb, out/a.png]
report: out/report.json
"""

# Name: command. All that one writes is under out/.
COMMANDS = {
    "obj": "convert a.obj a.pc2 --frames 0-1 -o out/a.#.obj -o out/a.glb -o out/a.pc2",
    "ply": "convert text.ply big.ply --unit 2 --up z --subdivide 1 -o out/a.ply -o out/a.glb",
    "gltf": "convert character.gltf set.gltf meshopt.gltf draco.gltf --loop --frames 1-3 "
            "-o out/a.glb -o out/a.ensue -o out/a.#.obj",
    "sequence": "convert changing.#.ply moving.#.obj --samples 2 -o out/a.glb -o out/a.ensue",
    "ours": "convert ours.glb ours.ensue --samples 2 -o out/a.glb --report out/report.json",
    "info": "info character.gltf set.gltf --json",
    "preview": f"preview set.gltf character.gltf {PICTURE} --camera auto -o out/a.png -o out/a.gif",
    "field": "preview text.ply --size 96x32 --quality draft --color piece --frames 0-1 "
             "-o out/a.#.png -o out/a.png",
    "video": f"preview text.ply {PICTURE} -o out/a.mp4",
    "vdb": "convert worm.gltf --object Cleaver --frames 0 -o out/a.vdb",
    # The fault tests run these two with the programs in tests/faults/stand-ins.
    "companions": "convert stand-in.usdc stand-in.vdb --frames 0-1 -o out/a.usda -o out/a.#.usdc "
                  "-o out/a.#.vdb",
    "blender": "convert stand-in.blend stand-in.abc --clip Run --frames 0 -o out/a.ply",
    "shot": "run shot.yaml",
    "shot-afresh": "run shot.yaml --no-cache --set plates.count=4",
    "shot-save": "run shot.yaml --set plates.count=4 --save out/a.yaml",
    "submit": "submit shot.yaml --openjd out/a.json",
    "chop": "chop kitchen.gltf --food Fruit --knife Knife --inside apple --inside-resolution 64 "
            "-o out/a.glb",
    "chop-bend": "chop kitchen.gltf --food Fruit --knife Knife --give 0.1 --bend 20 --kerf 0.002 "
                 "--inside plain --subdivide-pieces 1 --frames 2-3 -o out/a.#.ply",
    "chop-recut": "chop kitchen.gltf --food Fruit --knife Knife --recut --inside-picture a.png "
                  "--inside-resolution 64 --frames 4 -o out/a.ply",
    "chop-shatter": "chop kitchen.gltf --food Fruit --knife Knife --technique shatter --shards 3 "
                    "--inside plain --until cut --frames 4 -o out/a.ply",
    "chop-peel": "chop kitchen.gltf --food Fruit --knife Peeler --technique peel --inside plain "
                 "--direction 0,0,1 --frames 3 -o out/a.ply",
    "chop-moving": "chop worm.gltf --food Worm --knife Cleaver --inside plain --frames 4 "
                   "-o out/a.ply",
    "contact": "contact worm.gltf --skin Worm --collider Ball --ground 0.1 --keep-volume "
               "--bulge-map a.png --relax 0.5 --frames 1-2 -o out/a.glb",
    "contact-parts": "contact worm.gltf --skin Worm --skin Ball --collider Ball --part Knee "
                     "--ground-map a.png --show-colliders --frames 2 -o out/a.ply",
    "contact-lattice": "contact worm.gltf --skin Worm --collider Ball --shape box --lattice 3 "
                       "--carry Cleaver --frames 2 -o out/a.ply",
    "plates": "plates worm.gltf --skin Worm --preset bronze --count 6 --frames 1-2 -o out/a.glb",
    "plates-chips": "plates worm.gltf --skin Worm --preset clay --count 6 --large 2 --crumble 1 "
                    "--pattern motion --collider Ball --alive 0:0,1:1 --frames 4 -o out/a.ply",
    "chop-resumed": "chop kitchen.gltf --food Fruit --knife Knife --inside plain --detail 0 "
                    "--time-scale 0.5 --fps 48 --cache out/cache --frames 8 -o out/a.ply",
    "plates-resumed": "plates worm.gltf --skin Worm --count 4 --crumble 1 --collider Ball "
                      "--thickness 0 --cache out/cache --frames 4 -o out/a.ply",
    "liquid": "liquid worm.gltf --character Worm --collider Ball --ground 0 --voxel 0.15 --morph 1 "
              "--preroll 1 --max-substeps 1 --carry-color 1 --cross-fade 1 --frames 0-2 "
              "--result-only --cache out/cache --checkpoint-every 1 -o out/a.#.ply",
}
# Name: the flags of a shorter run, whose cache the command goes on from.
EARLIER = {"chop-resumed": "--frames 7", "plates-resumed": "--frames 3"}


def ellipsoid(radii, rows=6, centre=(0, 0, 0)):
    """Points, indices and UVs, with the seam and the poles split as an exporter would."""
    u, v = np.meshgrid(np.linspace(0, 1, 2 * rows + 1), np.linspace(0, 1, rows + 1))
    ring, angle = np.sin(np.pi * v), 2 * np.pi * u
    points = np.stack([ring * np.cos(angle), -np.cos(np.pi * v), -ring * np.sin(angle)], -1)
    grid = np.arange(u.size).reshape(u.shape)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    faces = [np.stack([a, b, c], -1)[1:], np.stack([a, c, d], -1)[:-1]]
    return (np.round(points.reshape(-1, 3), 6) * radii + centre + 0.0, np.ravel(faces),
            {"TEXCOORD_0": np.stack([u, v], -1).reshape(-1, 2)})


def box(low, high):
    points = [[(low, high)[corner >> axis & 1][axis] for axis in range(3)] for corner in range(8)]
    quads = [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]
    return points, [quad[corner] for quad in quads for corner in (0, 1, 2, 0, 2, 3)]


def kitchen(rows):
    gltf = Builder()
    gltf.node(name="Fruit", mesh=gltf.mesh(*ellipsoid([0.05] * 3, rows, (0, 0.05, 0))))
    gltf.node(name="Board", mesh=gltf.mesh(*box([-0.3, -0.02, -0.3], [0.3, 0, 0.3])))
    knife = gltf.node(name="Knife", mesh=gltf.mesh(*box([-0.001, 0, -0.1], [0.001, 0.04, 0.1])))
    gltf.keys(knife, "translation", [0, 3, 4], [[0.02, 0.12, 0], [0.02, 0, 0], [0.02, 0, 0]])
    peeler = gltf.node(name="Peeler", translation=[0, 0.05, 0],
                       mesh=gltf.mesh(*box([-0.043, -0.04, -0.01], [-0.042, 0.04, 0])))
    gltf.keys(peeler, "rotation", [0, 4], [turn("y", 0), turn("y", 120)])
    return gltf


def worm(rows):
    gltf = Builder()
    points, indices, sets = ellipsoid([0.2, 0.5, 0.2], rows, (0, 0.5, 0))
    share = np.clip(3 * points[:, 1] - 1, 0, 1)
    sets.update(JOINTS_0=[[0, 1, 0, 0]] * len(points),
                WEIGHTS_0=np.column_stack([1 - share, share, 0 * share, 0 * share]))
    knee = gltf.node(name="Knee", translation=[0, 0.5, 0])
    binds = np.array([np.eye(4)] * 2)
    binds[1, 3, 1] = -0.5
    skin = gltf.add("skins", joints=[gltf.node(name="Hip", children=[knee]), knee],
                    inverseBindMatrices=gltf.accessor(binds))
    gltf.node(name="Worm", mesh=gltf.mesh(points, indices, sets), skin=skin)
    gltf.keys(knee, "rotation", [0, 4], [turn("z", 0), turn("z", 80)])
    ball = gltf.node(name="Ball", mesh=gltf.mesh(*ellipsoid([0.15] * 3, rows)))
    gltf.keys(ball, "translation", [0, 2], [[0.4, 0.27, 0], [0.25, 0.27, 0]])
    cleaver = gltf.node(name="Cleaver", mesh=gltf.mesh(*box([-0.005, 0, -1], [0.005, 0.3, 1])))
    gltf.keys(cleaver, "translation", [0, 4], [[0.07, 1.1, 0], [0.07, -0.1, 0]])
    return gltf


def write_inputs(folder, ensue, rows=6):
    """`ensue` runs the program in that folder. More rows make finer meshes."""
    small_files.write_all(folder)
    (folder / "shot.yaml").write_text(SHOT)
    kitchen(rows).save(folder / "kitchen.gltf")
    worm(rows).save(folder / "worm.gltf")
    for frame, name in enumerate(["text.ply", "a.obj"]):
        ensue("convert", name, "-o", f"changing.{frame}.ply")
    ensue("convert", "character.gltf", "--frames", "0-1", "-o", "moving.#.obj")
    ensue("convert", "changing.#.ply", "character.gltf", "set.gltf", "text.ply", "a.obj", "a.pc2",
          "--frames", "0-1", "-o", "ours.glb", "-o", "ours.ensue")
    ensue("convert", "character.gltf", "--frames", "0-1", "-o", "stand-in.ensue")
    for extension in ("usdc", "vdb", "blend", "abc"):
        shutil.copy(folder / "stand-in.ensue", folder / f"stand-in.{extension}")
