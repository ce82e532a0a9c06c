"""Ensue's own allocations in ensue-usd and ensue-vdb fail in turn. They must then end with the
status that says so, or else write what they would have written."""
import os
import unittest
from pathlib import Path

from faults.trials import FAULTY, Bench, quick_folder
from support import usd
from support.cli import CliTest
from support.small_shots import write_inputs

NO_MEMORY = 3  # ENS_EXIT_NO_MEMORY
REST = "[((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))]"
ON_POINTS = '(interpolation = "vertex")'
# What Ensue reads but never writes, over a layer that it wrote.
STAGE = "#usda 1.0\n(\nsubLayers = [@./ours.usda@]\nmetersPerUnit = 0.5\n)\n" + "".join([
    usd.prim("PointInstancer", "Wood", "rel prototypes = </Wood/Tree>",
             "int[] protoIndices = [0, 0]", "point3f[] positions = [(0, 0, 0), (2, 0, 0)]",
             usd.prim("Cone", "Tree")),
    usd.prim("SkelRoot", "Rig",
             usd.prim("Skeleton", "Bones", 'uniform token[] joints = ["Hip"]',
                      f"uniform matrix4d[] bindTransforms = {REST}",
                      f"uniform matrix4d[] restTransforms = {REST}"),
             usd.mesh("Skin", "rel skel:skeleton = </Rig/Bones>", "int[] holeIndices = [1]",
                      f"int[] primvars:skel:jointIndices = [0, 0, 0, 0] {ON_POINTS}",
                      f"float[] primvars:skel:jointWeights = [1, 1, 1, 1] {ON_POINTS}",
                      meta='prepend apiSchemas = ["SkelBindingAPI"]'))])


class Tools(CliTest):
    def start(self, tool):
        program = FAULTY.with_name(f"{tool}-faulty")
        if not program.exists():
            self.assertFalse(os.environ.get("CI"), f"{program.name} is not built")
            print(f"skipped: the faults of {tool}, which this build lacks")
            self.skipTest(f"no {tool}")
        folder = quick_folder()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name) / "inputs"
        (self.folder / "out").mkdir(parents=True)
        write_inputs(self.folder, self.ensue)
        self.bench = Bench(Path(folder.name), self.folder, program)

    def meet_each(self, command):
        words = command.split()
        _, endings = self.bench.meet_each(words, "memory", self.bench.folder / "seen")

        def outcome(**settings):
            """A run of its own, since USD's absolute paths lead out of a fork's folder."""
            self.bench.reset()
            ending = self.bench.end(words, **settings)
            return ending.status, ending.files

        clean = outcome()
        self.assertEqual(clean[0], 0)
        harms = [(each, f"ended with {each.status}") for each in endings
                 if each.status != NO_MEMORY
                 and (each.status or outcome(FAULT="memory", FAULT_AT=each.chance) != clean)]
        self.assertFalse(len(harms), self.bench.describe(harms))
        refused = sum(ending.status == NO_MEMORY for ending in endings)
        print(f"{command}: {len(endings)} trials, of which {refused} ended in an error")
        self.assertGreater(refused, len(endings) / 2)

    def test_usd(self):
        self.start("ensue-usd")
        self.ensue("convert", "ours.ensue", "-o", "ours.usda")
        (self.folder / "stage.usda").write_text(STAGE)
        self.meet_each("write ours.ensue out/a.usdz 1 24 0 1 1")
        self.meet_each("read stage.usda out/a.ensue 1 24 0 0")

    def test_vdb(self):
        self.start("ensue-vdb")
        self.ensue("liquid", "worm.gltf", "--character", "Worm", "--voxel", 0.15, "--detail", 1,
                   "--preroll", 0, "--frames", "0-1", "--result-only", "-o", "tar.ensue",
                   "-o", "tar.#.vdb")
        self.meet_each("write tar.ensue out/a.vdb 1 24 1 1 1")
        self.meet_each("read tar.#.vdb out/a.ensue 1 24 0 0")


if __name__ == "__main__":
    unittest.main()
