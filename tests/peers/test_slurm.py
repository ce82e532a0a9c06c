"""`ensue submit` on a real Slurm."""
import os
import signal
import unittest
from contextlib import suppress
from pathlib import Path
from unittest import mock

from support.shots import CONTACT, LIQUID, PICTURES, PLATES, ShotTest
from support.slurm import Slurm, wait_for

AWKWARD = "it's 100%j \"mine\"; $(touch x) `é`"
SHOT = """\
frames: 0-47
outputs: [out/a b.glb, out/it's.##.ply, out/a.gif]
farm: {frames-per-task: 25, memory: 0.5, time: 10, simulation-cpus: 2}
""" + PICTURES


def process_with(plan, step):
    """The one process that is doing a task of this step. Asking Slurm could outlast the task."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if path.read_bytes().split(b"\0")[1:4] == [b"task", bytes(plan), step.encode()]:
                found.append(int(path.parent.name))
    (number,) = found
    return number


class Farm(ShotTest):
    @classmethod
    def setUpClass(cls):
        cls.slurm = cls.enterClassContext(Slurm())
        cls.enterClassContext(mock.patch.dict(os.environ, cls.slurm.environment, clear=True))

    def submit(self, shot, *words):
        rows = map(str.split, self.ensue("submit", shot, *words).stdout.splitlines())
        return {step: int(tasks) for _, step, tasks in rows}

    def test_a_killed_simulation_resumes_to_the_bytes_of_a_local_run(self):
        effects = CONTACT, LIQUID.replace("0.008", "0.004") + "      grain: [0, 1]\n"
        shot = self.write(*effects, more=SHOT, name=f"{AWKWARD}/shot 1.yaml")
        words = "--set", "inputs=../bar.gltf"
        jobs = self.submit(shot, *words)
        self.assertEqual(jobs, {"contact.frames": 2, "liquid.simulate": 1, "liquid.frames": 4,
                                "files": 2, "sequences": 4, "framing": 1, "render": 4,
                                "pictures": 1})
        self.assertIn("in the queue already", self.ensue("submit", shot, *words, status=1).stderr)

        cache = shot.with_suffix(".cache")
        early = wait_for(lambda: next(cache.glob("simulation-*/liquid.0003.frame"), None),
                         "the simulation", pause=0.005)
        plan = next(cache.glob("farm-*/plan.json")).resolve()
        os.kill(process_with(plan, "liquid.simulate"), signal.SIGKILL)
        self.slurm.wait_until_idle()
        self.assertEqual(list(cache.glob("simulation-*/liquid.0047.frame")), [])
        self.assertFalse((shot.parent / "out").exists())
        first = early.with_name("liquid.0001.frame")
        written = first.stat().st_mtime_ns

        self.assertEqual(set(self.submit(shot, *words)), set(jobs) - {"contact.frames"})
        self.ensue("run", self.write(*effects, more=SHOT, name="local/shot.yaml"), *words)
        self.slurm.wait_until_idle()
        self.assertEqual(first.stat().st_mtime_ns, written)
        self.assert_same_files("local/out", shot.parent / "out")
        self.assertIn("made", next(cache.glob("farm-*/render.3.log")).read_text())

        (shot.parent / "out/grain=1/it's.30.ply").unlink()
        self.assertEqual(self.submit(shot, *words), {"sequences": 1})
        self.slurm.wait_until_idle()
        self.assert_same_files("local/out", shot.parent / "out")
        self.assertEqual(self.submit(shot, *words), {})

    def test_killed_plates_keep_their_steps_and_frames(self):
        self.write(PLATES + "      rate: 1000\n",
                   more="frames: 0-400\nloop: true\noutputs: out/a.ensue\n")
        self.submit("shot.yaml")
        cache = self.folder / "shot.cache"
        receipt = wait_for(lambda: next(cache.glob("plates-*/8_15.json"), None), "the plates",
                           pause=0.005)
        plan = next(cache.glob("farm-*/plan.json")).resolve()
        os.kill(process_with(plan, "plates.simulate"), signal.SIGKILL)
        self.slurm.wait_until_idle()
        self.assertFalse((self.folder / "out").exists())
        kept = [receipt.with_suffix(".ensue"), next(cache.glob("simulation-*/plates.0008.page"))]
        written = [path.stat().st_mtime_ns for path in kept]

        self.assertEqual(self.submit("shot.yaml"), {"plates.simulate": 1, "files": 1})
        self.ensue("run", "shot.yaml", "--no-cache", "-o", "local/a.ensue")
        self.slurm.wait_until_idle()
        self.assertEqual([path.stat().st_mtime_ns for path in kept], written)
        self.assert_same_files("local", "out")

    def test_a_backslash_in_a_path_stays_text(self):
        shot = self.write(CONTACT, more="frames: 1\nreport: r.json\n", name="a\\b %a/shot.yaml")
        self.submit(shot, "--set", "inputs=../bar.gltf")
        self.slurm.wait_until_idle()
        self.assertTrue((shot.parent / "r.json").exists())
        self.assertIn("made", next(shot.parent.glob("shot.cache/farm-*/report.log")).read_text())

    def test_a_refused_job_takes_the_earlier_ones_with_it(self):
        self.write(CONTACT, LIQUID, more="report: r.json\nfarm: {simulation-time: 999}\n")
        message = self.ensue("submit", "shot.yaml", "--sbatch=--begin=now+1hour", status=1).stderr
        self.assertRegex(message, "(?s)sbatch failed.*time limit.*were cancelled")
        self.slurm.wait_until_idle()


if __name__ == "__main__":
    unittest.main()
