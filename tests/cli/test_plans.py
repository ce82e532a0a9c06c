"""`ensue submit` with no farm: its dry run, and its Open Job Description template."""
import json
import os
import re
import shlex
import subprocess
import unittest
from unittest import mock

from support.shots import CHOP, CONTACT, LIQUID, PICTURES, ShotTest

OUTPUTS = "frames: 0-9\noutputs: [out/a.glb, out/a.##.ply, out/a.gif]\n" + PICTURES
AWKWARD = "it's a \"{{Param.Plan}}\" $(touch x) é"


class Plans(ShotTest):
    def commands(self, *words):
        lines = self.ensue("submit", *words, "--dry-run").stdout.splitlines()
        return [shlex.split(line)[1:] for line in lines if line.startswith("JOB")]

    def test_a_dry_run_prints_dependent_arrays_and_writes_nothing(self):
        self.write(CHOP, LIQUID + "      grain: [0, 1]\n", name=f"{AWKWARD}/shot.yaml",
                   more=OUTPUTS + "farm: {cpus: 2, simulation-cpus: 8, memory: 1.5, time: 30}\n")
        commands = self.commands(f"{AWKWARD}/shot.yaml", "--set", "inputs=../bar.gltf")
        plan = {}
        for words in commands:
            flags = dict(word[2:].partition("=")[::2] for word in words if word.startswith("--"))
            plan[words[-2]] = flags["array"], flags.get("dependency"), flags["cpus-per-task"]
            self.assertEqual((flags["mem"], flags["time"]), ("1536M", "30"))
            self.assertTrue(words[-3].startswith(f"{self.folder}/{AWKWARD}/shot.cache/"))
        self.assertEqual(plan, {
            "chop.simulate": ("0-0", None, "8"), "liquid.simulate": ("0-0", "afterok:JOB1", "8"),
            "liquid.frames": ("0-3", "afterok:JOB2", "2"), "files": ("0-1", "afterok:JOB3", "2"),
            "sequences": ("0-3", "afterok:JOB3", "2"), "framing": ("0-0", "afterok:JOB3", "2"),
            "render": ("0-3", "afterok:JOB6", "2"), "pictures": ("0-0", "afterok:JOB7", "2")})
        self.assertEqual(os.listdir(self.folder / AWKWARD), ["shot.yaml"])

    def test_no_array_has_an_index_over_999(self):
        self.write(CONTACT, more="frames: -5-1200\noutputs: a.glb\nfarm: {frames-per-task: 1}\n")
        first, second, files = self.commands("shot.yaml")
        self.assertLessEqual({"--array=0-999", "0"}, set(first))
        self.assertLessEqual({"--array=0-205", "1000"}, set(second))
        self.assertIn("--dependency=afterok:JOB1:JOB2", files)

    def test_without_slurm_the_message_says_what_else_there_is(self):
        self.write(CONTACT, more=OUTPUTS)
        with mock.patch.dict(os.environ, PATH=str(self.folder)):
            self.assertIn("--openjd", self.ensue("submit", "shot.yaml", status=1).stderr)

    def tasks(self, template):
        """Each task's command, by the specification's rules, and as late as they allow."""
        self.assertEqual(template["specificationVersion"], "jobtemplate-2023-09")
        values = {f"Param.{p['name']}": p["default"] for p in template["parameterDefinitions"]}
        waiting, done = list(template["steps"]), set()
        while waiting:
            step = [step for step in waiting
                    if {need["dependsOn"] for need in step.get("dependencies", [])} <= done][-1]
            (index,) = step["parameterSpace"]["taskParameterDefinitions"]
            first, last = map(int, index["range"].split("-"))
            action = step["script"]["actions"]["onRun"]
            for values[f"Task.Param.{index['name']}"] in range(last, first - 1, -1):
                yield [re.sub("{{(.*?)}}", lambda found: str(values[found[1]]), word)
                       for word in [action["command"], *action["args"]]]
            waiting.remove(step)
            done.add(step["name"])

    def test_a_template_run_backwards_gives_the_bytes_of_a_local_run(self):
        for folder in AWKWARD, "local":
            self.write(CONTACT, LIQUID, more=OUTPUTS, name=f"{folder}/shot.yaml")
        words = "--set", "inputs=../bar.gltf", "--set", "farm.frames-per-task=5"
        self.ensue("run", "local/shot.yaml", *words[:2])
        self.ensue("submit", f"{AWKWARD}/shot.yaml", *words, "--openjd", "job.json")
        (self.folder / AWKWARD / "shot.yaml").write_text("edited since")
        for command in self.tasks(json.loads((self.folder / "job.json").read_text())):
            done = subprocess.run(command, cwd="/", capture_output=True, text=True, check=False)
            self.assertEqual(done.returncode, 0, done.stderr)
        self.assert_same_files("local/out", f"{AWKWARD}/out")

        with open(self.folder / "bar.gltf", "a") as scene:
            scene.write("\n")
        self.assertIn("submit the shot again", self.ensue(*command[1:], status=1).stderr)


if __name__ == "__main__":
    unittest.main()
