"""What shot files may say, what they may not, and saving a command as one."""
import json
import os
import subprocess
import unittest
from pathlib import Path
from unittest import mock

import jsonschema
import yaml
from support.shots import CHOP, ShotTest

CLEAN = """\
version: 1
inputs: [scenes/bar é.gltf]
frames: 1-8
gravity: [0, -9.81, 0]
effects:
  - chop:
      food: Bar
      recut: true
      bend: {1: 0, 24: 45.5}
      overrides:
        Board:
          friction: 0.25
  - plates:
      count: 12
outputs:
  - out/a.####.ply
"""
HEAD = "version: 1\ninputs: bar.gltf\n"
STAGE = HEAD + "effects:\n  - chop:\n      food: Bar\n"
# Each is wrong on its last line. Those with True are wrong in a way that a schema can see.
MISTAKES = [
    (STAGE + "      frction: 1\n", 'no key "frction"; did you mean "friction"?', True),
    (HEAD + "ouputs: a.glb\n", 'did you mean "outputs"?', True),
    (HEAD + "effects:\n  - chopp:\n", 'did you mean "chop"?', True),
    (HEAD + "pictures:\n  qualty: draft\n", 'did you mean "quality"?', True),
    (STAGE + "      size: 64x64\n", 'it goes under "pictures"', True),
    (STAGE + "    knife: Knife\n", "indent its settings further", True),
    (STAGE + "      bounce: 1.5\n", "bounce 1.5 is out of range; give from 0 to 1", True),
    (STAGE + "      bounce: 0,5\n", "expected a number such as 0.5", False),
    (STAGE + "      bounce:\n", "lacks a value", True),
    (STAGE + "      bounce: {1: 0, 2: 1}\n", "cannot be keyed", True),
    (STAGE + "      bounce: Board=1\n", '"overrides"', True),
    (STAGE + "      bend: [1:0, 24:1]\n", "to key it, write", False),
    (STAGE + "      bend: {1: 0, 1.0: 5}\n", "two keys on one frame", False),
    (STAGE + "      bend: {1: 0,5}\n", "is keyed as", True),
    (STAGE + "      bend: []\n", "empty list", False),
    (STAGE + "      direction: [0, -9,81, 0]\n", "three numbers", False),
    (STAGE + "      hold: all\n", "one of largest|none", True),
    (STAGE + "      overrides: {Bar: {recut: true}}\n", "same for every object", True),
    (STAGE + "      food: Knife\n", '"food" is also given on line 5', False),
    (STAGE + "      knife: *ife\n", "put it in quotes", False),
    (STAGE + "      knife: !x Knife\n", "tags are not supported", False),
    (STAGE + "      <<: {bounce: 1}\n", "merging", False),
    (STAGE + '      knife: "a\\0b"\n', "zero byte", False),
    (STAGE + "  - chop:\n", 'a "name" of its own', False),
    (STAGE + "      name: a.b\n", "letters, digits", True),
    (HEAD + "frames: [1, 48]\n", "cannot be wedged", True),
    (HEAD + "outputs: ####.ply\n", "quotes if it starts with #", True),
    (HEAD + "effects: {chop: {}}\n", "is a list", True),
    (HEAD + "---\nversion: 1\n", "second document", False),
    (HEAD + "frames: 1: 2\n", "not valid YAML", False),
    (STAGE + "\tknife: Knife\n", "a tab was taken as 4", False),
    ("inputs: bar.gltf\n", 'add "version: 1"', True),
    ("later: key\nversion: 2\n", "use a later Ensue", True),
    (HEAD + "effects:\n- chop:\n    overrides:\n      Bar:\n\tbounce: 1\n", "width of a tab",
     False),
]


class ShotFiles(ShotTest):
    def meaning(self, text, *words):
        """What Ensue takes a file to say, as another reader of YAML finds it when saved."""
        (self.folder / "in.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        self.ensue("run", "in.yaml", *words, "--save", "saved.yaml")
        return yaml.safe_load((self.folder / "saved.yaml").read_text())

    def refusal(self, text, status=1):
        (self.folder / "in.yaml").write_text(text)
        return self.ensue("run", "in.yaml", status=status).stderr

    def test_a_file_means_what_it_says(self):
        expected = yaml.safe_load(CLEAN)
        expected.update(inputs="scenes/bar é.gltf", outputs="out/a.####.ply")
        self.assertEqual(self.meaning(CLEAN), expected)

    def test_files_as_people_save_them(self):
        clean = self.meaning(CLEAN)
        for name, text in {
            "CRLF": CLEAN.replace("\n", "\r\n"),
            "CR": CLEAN.replace("\n", "\r"),
            "BOM": "\ufeff" + CLEAN,
            "UTF-16": CLEAN.encode("utf-16"),
            "Latin-1": CLEAN.encode("latin-1"),
            "a tab a level": CLEAN.replace("  ", "\t"),
            "tabs for eight": CLEAN.replace(" " * 8, "\t"),
            "tabs between": CLEAN.replace(": ", ":\t").replace("- ", "-\t"),
            "no-break spaces": CLEAN.replace("  ", "\xa0 ").replace(": ", ":\xa0"),
            "comments": "# Shot 12\n---\n" + CLEAN.replace("\n", " \t# why\n\n\t\n") + "...\n",
            "no last newline": CLEAN.rstrip(),
            "continued": CLEAN.replace("-9.81, ", "\n  -9.81,\n  ").replace("bar é", "bar\n  é"),
            "exponents": CLEAN.replace("0.25", "2.5E-1").replace("12", "+1.2e1"),
            "backslashes": CLEAN.replace("/", "\\"),
            "keys out of order": CLEAN.replace("1: 0, 24: 45.5", "24: 45.5, 1: 0"),
            "as in flags": CLEAN.replace("{1: 0, 24: 45.5}", "1:0,24:45.5")
                                .replace("[0, -9.81, 0]", "0,-9.81,0").replace("true", "Yes"),
            "an alias": CLEAN.replace("[0, -9.81, 0]", "[&none 0, -9.81, *none]"),
            "JSON": json.dumps(yaml.safe_load(CLEAN), indent="\t"),
        }.items():
            with self.subTest(name):
                self.assertEqual(self.meaning(text), clean)
        subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", self.folder / "de_DE"],
                       check=True)
        with mock.patch.dict(os.environ, LOCPATH=str(self.folder), LC_ALL="de_DE"):
            self.assertEqual(subprocess.check_output(["locale", "decimal_point"]), b",\n")
            self.assertEqual(self.meaning(CLEAN), clean)

    def test_a_mistake_gets_its_line_and_a_remedy(self):
        for text, remedy, _ in MISTAKES:
            with self.subTest(text):
                message = self.refusal(text)
                self.assertIn(f"in.yaml:{text.count(chr(10))}: ", message)
                self.assertIn(remedy, message)
        self.assertIn("in.yaml:3: frames 1..5", self.refusal(HEAD + "frames: 1..5\n", status=2))
        self.assertIn("in.yaml:3: view", self.refusal(HEAD + "pictures: {view: up}\noutputs: a.png",
                                                      status=2))
        self.assertIn("Git LFS", self.refusal("version https://git-lfs.github.com/spec/v1\n"))
        self.assertIn('in.yaml:5: food Baz: no object has that name; try Bar',
                      self.refusal(STAGE.replace("Bar", "Baz") + "      knife: Knife\n"
                                   "report: r.json\n"))

    def test_limits(self):
        laughs = "a0: &a0 [lol, lol]\n" + "".join(
            f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]\n" for i in range(1, 20))
        chain = "a0: &a0 [x]\n" + "".join(f"a{i}: &a{i} [*a{i - 1}]\n" for i in range(1, 99))
        for text, cause in [(laughs, "too many values"), (chain, "nested more than 32"),
                            ("[" * 500000, "nested more than 32"), ("#" * 1048577, "over 1 MB"),
                            ("".join(f"- &a{i} x\n" for i in range(1001)), "too many anchors"),
                            (STAGE + "      overrides:\n" + "      - a: {kerf: 0}\n" * 2000,
                             "at most 2000 values"),
                            (HEAD + "effects: [" + "chop, " * 33 + "]", "more than 32 effects")]:
            with self.subTest(cause):
                self.assertIn(cause, self.refusal(text))

    def test_the_schema_is_current_and_agrees_with_the_reader(self):
        text = Path("docs/shot.schema.json").read_text()
        self.assertTrue(self.ensue("--schema").stdout == text,
                        "run: build/ensue --schema > docs/shot.schema.json")
        jsonschema.Draft7Validator.check_schema(json.loads(text))
        validator = jsonschema.Draft7Validator(json.loads(text))

        def errors(shot):  # through JSON, where keys are texts, as they are to an editor
            return list(validator.iter_errors(json.loads(json.dumps(yaml.safe_load(shot)))))

        for path in Path("examples").glob("*.yaml"):
            self.assertEqual(errors(path.read_text()), [], path)
            self.meaning(path.read_text())
        self.assertEqual(errors(CLEAN), [])
        for shot, _, is_visible in MISTAKES:
            if is_visible:
                self.assertTrue(errors(shot), shot)

    def test_every_demo_is_an_example(self):
        listing = self.ensue("--help").stdout.split("Demos")[1].splitlines()[1:]
        for name in [line.split()[0] for line in listing]:
            example = yaml.safe_load(Path(f"examples/{name}.yaml").read_text())
            self.assertEqual(example["demo"], name)
        self.ensue("demo", "herbs", "--save", "saved.yaml")
        example = yaml.safe_load(Path("examples/herbs.yaml").read_text())
        del example["demo"]
        self.assertEqual(yaml.safe_load((self.folder / "saved.yaml").read_text()),
                         {**example, "inputs": "out/herbs-input.glb"})

    def test_set(self):
        def chop(*settings):
            sets = [word for setting in settings for word in ("--set", setting)]
            return self.meaning(CLEAN, *sets)["effects"][0]["chop"]

        self.assertEqual(chop("chop.food=Bar, or: not")["food"], "Bar, or: not")
        self.assertEqual(chop("food=[A, B]")["food"], ["A", "B"])
        self.assertEqual(chop("bend=1:0,9:5")["bend"], {1: 0, 9: 5})
        self.assertEqual(chop("kerf=0,0.5")["kerf"], [0, 0.5])
        self.assertEqual(chop("push=0,1,2")["push"], [0, 1, 2])
        self.assertNotIn("recut", chop("chop.recut="))
        self.assertEqual(chop("friction=Board=1", "chop.overrides.a.b.kerf=2")["overrides"],
                         {"Board": {"friction": 1}, "a.b": {"kerf": 2}})
        for setting, remedy in [("chop.frction=1", 'did you mean "chop.friction"?'),
                                ("bounce=0", "chop.bounce or plates.bounce"),
                                ("plates.count=0", "out of range"), ("count", "KEY=VALUE"),
                                ("count=[1", "not valid YAML"), ("count=1,1", "twice")]:
            self.assertIn(remedy, self.ensue("run", "in.yaml", "--set", setting, status=2).stderr)

    def test_the_command_line_wins_over_a_stages_own_value(self):
        text = ("version: 1\neffects:\n- chop: {seed: 1, subdivide: 1}\n"
                "- plates: {seed: 2, subdivide: 2}\n")
        for words, top, chop, plates in [
            (["--seed", 5], {"seed": 5}, {"subdivide": 1}, {"subdivide": 2}),
            (["--set", "plates.seed=3", "--set", "seed=5,6"], {"seed": [5, 6]},
             {"subdivide": 1}, {"seed": 3, "subdivide": 2}),
            (["--subdivide", 3], {"subdivide": 3}, {"seed": 1}, {"seed": 2, "subdivide": 2}),
        ]:
            self.assertEqual(self.meaning(text, *words),
                             {"version": 1, **top, "effects": [{"chop": chop}, {"plates": plates}]})
        self.assertIn("--set count=VALUE",
                      self.ensue("run", "in.yaml", "--count", 3, status=2).stderr)
        self.assertIn("use ensue run", self.ensue("chop", "in.yaml", status=2).stderr)

    def test_a_saved_command_gives_the_same_bytes(self):
        for words in [
            ["chop", "--food", "Bar", "--knife", "Knife", "--detail", 0.01, "--inside", "plain",
             "--friction", "B*=0.9", "--bounce", "Board=0.5", "--bounce", "B*=0", "--friction",
             "Board=0.1", "--no-floor", "--collider", "Board", "--wind", "1,0,0", "--seed", 3],
            ["contact", "--skin", "Bar", "--collider", "Knife", "--subdivide", 3, "--bulge",
             "2:0,9:2", "--samples", 2, "--result-only"],
            ["plates", "--skin", "Bar", "--count", 12, "--preset", "clay", "--start", 1],
            ["liquid", "--character", "Bar", "--voxel", 0.008, "--preroll", 1, "--detail", 1],
            ["convert", "--object", "B*", "--subdivide", 1, "--fps", 23.976],
        ]:
            with self.subTest(words[0]):
                def command(folder):
                    names = "a.glb", "a.###.ply", "a.###.obj", "a.gif", "sheet.png", "a.###.png"
                    return [words[0], "bar.gltf", *words[1:], "--frames", "3-10", "--size", "48x32",
                            *[f"--output={folder}/{words[0]}/{name}" for name in names]]

                self.ensue(*command("direct"))
                self.ensue(*command("saved"), "--save", "deep/er/shot.yaml")
                self.assertFalse((self.folder / "saved" / words[0]).exists())
                self.ensue("run", "deep/er/shot.yaml")
                self.assert_same_files(f"direct/{words[0]}", f"saved/{words[0]}")

    def test_awkward_names_are_saved_as_text(self):
        names = ["*x", "a: b", "# c", "it's \"d\"", "null", "007", "no", "[e]", " f\t", "g\nh", "é"]
        self.ensue("chop", "bar.gltf", *[f"--food={name}" for name in names], "--save", "in.yaml")
        text = (self.folder / "in.yaml").read_text()
        self.assertEqual(yaml.safe_load(text)["effects"][0]["chop"]["food"], names)
        self.assertEqual(self.meaning(text), yaml.safe_load(text))

    def test_paths_start_from_the_file_and_flags_from_here(self):
        self.write(CHOP, more="frames: 3\noutputs: a.ply\n", name="in/shot.yaml")
        (self.folder / "bar.gltf").rename(self.folder / "in/bar.gltf")
        self.ensue("run", "in/shot.yaml")
        self.ensue("run", "in/shot.yaml", "-o", "b.ply", "--set", "report=r.json")
        self.assertEqual(sorted(path.name for path in (self.folder / "in").iterdir()),
                         ["a.ply", "bar.gltf", "r.json", "shot.cache", "shot.yaml"])
        self.assertEqual((self.folder / "b.ply").read_bytes(),
                         (self.folder / "in/a.ply").read_bytes())
        done = self.ensue("run", "in/shot.yaml", "--report", "in/shot.yaml", status=2)
        self.assertIn("also an input", done.stderr)


if __name__ == "__main__":
    unittest.main()
