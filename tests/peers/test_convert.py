"""Other programs read what `ensue convert` writes, and show the poses that Ensue meant."""
import unittest

import numpy as np

from support.gltf import TETRAHEDRON, TETRAHEDRON_FACES, Builder, Glb, turn
from support.peers import PeerTest


def sheared_and_blinking():
    """Stretched parents shear their turning children; one is mirrored, and two come and go."""
    gltf = Builder()
    mesh = gltf.mesh()
    for place, scale in enumerate([[1, 3, 0.5], [-2, 1, 1], [1, 1, 1]]):
        child = gltf.node(name=f"Child{place}", mesh=mesh, rotation=turn("x", 30))
        gltf.keys(child, "rotation", [1, 7, 12], [turn("z", 10), turn("y", 120), turn("x", 200)])
        parent = gltf.node(children=[child], scale=scale, translation=[8 * place, 0, 0])
        if place != 1:
            gltf.keys(parent, "scale", [1, 5, 7, 12], [[0, 0, 0], scale, [0, 0, 0], scale], "STEP")
    return gltf


def one_twitching():
    """Of twenty shapes in one mesh, only the last has a morph."""
    gltf = Builder()
    points = np.concatenate([TETRAHEDRON + [2 * i, 0, 0] for i in range(20)])
    offsets = np.outer(np.arange(80) == 79, [0, 5, 0])
    mesh = gltf.mesh(points, [4 * i + corner for i in range(20) for corner in TETRAHEDRON_FACES],
                     targets=[{"POSITION": gltf.accessor(offsets)}])
    gltf.keys(gltf.node(mesh=mesh), "weights", [0, 2, 4, 6], [0, 1, 1, 0])
    return gltf


class Convert(PeerTest):
    def convert(self, name, *words):
        self.ensue("convert", *words, "-o", f"{name}.glb", "-o", f"{name}.####.ply")

    def test_rigs_are_kept(self):
        shots = {"CesiumMan": ("characters/CesiumMan.glb", [1, 20, 48]),
                 "Horse": ("characters/Horse.glb", [3, 17], "--clip", "Run", "--frames", "3-17"),
                 "Robot": ("characters/RobotExpressive.glb", [0, 11], "--frames", "0-11"),
                 "Looped": ("gltf/Fox_meshopt.glb", [10, 17, 18, 40], "--clip", "Walk", "--loop",
                            "--frames", "10-40", "--samples", "2"),
                 "Morphs": ("gltf/AnimatedMorphCube.glb", [0, 30, 75]),
                 "Keys": ("gltf/InterpolationTest.glb", [0, 7, 12, 24, 31], "--clip", "all"),
                 "Mirrors": ("gltf/NegativeScaleTest.glb", [0]),
                 "Instances": ("gltf/SimpleInstancing.glb", [0]),
                 "Still": ("characters/Fox.glb", [9], "--frames", "9")}
        for name, (source, _, *flags) in shots.items():
            self.convert(name, self.data(f"assets/{source}"), *flags)
        self.assert_plays({name: shot[1] for name, shot in shots.items()})

    def test_other_objects_are_recorded(self):
        nodes = sheared_and_blinking().save(self.folder / "nodes.gltf")
        self.convert("Nodes", nodes)
        self.convert("Rigid", nodes, "--subdivide", 1)
        self.convert("Deforming", self.data("assets/characters/RiggedFigure.glb"), "--subdivide", 1)
        for frame in range(1, 5):
            faces = np.reshape(TETRAHEDRON_FACES, (4, 3))[:frame] + 1
            lines = [*(f"v {x} {y} {z}" for x, y, z in TETRAHEDRON + frame),
                     *(f"f {a} {b} {c}" for a, b, c in faces)]
            (self.folder / f"growing.{frame}.obj").write_text("\n".join(lines))
        self.convert("Changing", "growing.#.obj")
        self.assert_plays({"Nodes": range(1, 13), "Rigid": range(1, 13), "Deforming": [0, 13, 30],
                           "Changing": range(1, 5)})

    def test_sparse_morphs(self):
        self.convert("Sparse", one_twitching().save(self.folder / "in.gltf"), "--subdivide", 1)
        written = Glb(self.folder / "Sparse.glb").json
        for target in written["meshes"][0]["primitives"][0]["targets"]:
            self.assertIn("sparse", written["accessors"][target["POSITION"]])
        self.assert_plays({"Sparse": range(7)})

    def test_steps_land_on_the_frame_at_other_rates(self):
        nodes = sheared_and_blinking().save(self.folder / "nodes.gltf")
        self.convert("Late", nodes, "--subdivide", 1, "--fps", 25, "--loop", "--frames", "990-1010")
        self.assert_plays({"Late": range(990, 1011)}, fps=25, tolerance=1e-3)

    def test_what_the_format_forbids_is_mended(self):
        """Joints with no common root, a sheared matrix, and values out of their ranges."""
        gltf = Builder()
        attributes = {"JOINTS_0": [[0, 1, 1, 0]] * 4, "WEIGHTS_0": np.ones((4, 4)) + np.eye(4),
                      "NORMAL": TETRAHEDRON, "TANGENT": np.full((4, 4), np.nan),
                      "COLOR_0": TETRAHEDRON, "TEXCOORD_2": TETRAHEDRON[:, :2]}
        joints = [gltf.node(), gltf.node(translation=[1, 0, 0])]
        gltf.keys(joints[1], "rotation", [0, 4], [[0, 0, 0, 2], turn("x", 90)])
        gltf.node(mesh=gltf.mesh(attributes=attributes, material=0),
                  skin=gltf.add("skins", joints=joints))
        gltf.node(mesh=gltf.mesh(), matrix=[1, 0, 0, 0, 2, 1, 0, 0, 0, 0, -1, 0, 9, 0, 0, 1])
        gltf.node(camera=gltf.add("cameras", perspective={"yfov": 0.5}))
        gltf.add("materials", pbrMetallicRoughness={"roughnessFactor": 3}, emissiveFactor=[5, 0, 0])
        self.convert("Mended", gltf.save(self.folder / "in.gltf"))
        self.assert_plays({"Mended": [0, 3]})

    def test_every_sample_file_converts_to_a_valid_one(self):
        sources = sorted(self.data("assets").rglob("*.gl[bt]*"))
        sources += sorted(self.data("assets/props").rglob("*.obj"))
        self.assertGreater(len(sources), 50)
        for number, source in enumerate(sources):
            self.ensue("convert", source, "-o", f"{number}.glb")
        self.assert_valid(*(f"{number}.glb" for number in range(len(sources))))


if __name__ == "__main__":
    unittest.main()
