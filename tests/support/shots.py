"""Small shot files on the bar that staging.py cuts, for the tests of `ensue run` and the farm."""
from pathlib import Path

from support.cli import CliTest
from support.staging import write_shot

CHOP = """\
  - chop:
      food: Bar
      knife: Knife
      collider: Board
      detail: 0.01
      inside: plain
"""
LIQUID = """\
  - liquid:
      character: Bar
      collider: Board
      voxel: 0.008
      detail: 1
      preroll: 1
      checkpoint-every: 2
"""
CONTACT = """\
  - contact:
      skin: Bar
      collider: Knife
      subdivide: 3
"""
PLATES = """\
  - plates:
      skin: Bar
      count: 12
"""
PICTURES = "pictures: {size: 48x32, quality: draft}\n"


def contents(folder):
    """Every file under a folder, by its path from there."""
    return {str(path.relative_to(folder)): path.read_bytes()
            for path in Path(folder).rglob("*") if path.is_file()}


class ShotTest(CliTest):
    def setUp(self):
        super().setUp()
        write_shot(self.folder / "bar.gltf")

    def write(self, *effects, more="", name="shot.yaml"):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text("version: 1\ninputs: bar.gltf\neffects:\n" + "".join(effects) + more)
        return path

    def missing(self, *words, shot="shot.yaml"):
        """The steps that have work left, with their numbers of tasks."""
        rows = map(str.split, self.ensue("run", shot, "--dry-run", *words).stdout.splitlines()[1:])
        return {row[0]: int(row[2]) for row in rows if row[2] != "0"}

    def assert_same_files(self, first, second):
        first, second = contents(self.folder / first), contents(self.folder / second)
        self.assertTrue(first)
        self.assertEqual(sorted(first), sorted(second))
        self.assertEqual([name for name in first if first[name] != second[name]], [])
