"""Runs the manual's commands, a page at a time, and follows its links.

Each `sh` block runs in a folder that has examples/ and every demo's scene. A `yaml` block that
starts with `# NAME.yaml` is saved under that name. Shots are shortened and pictures made small,
unless ENSUE_FULL_SIZE is set.
"""
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from support.cli import ENSUE

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SMALL = ["--size", "48x36", "--quality", "draft"]
# Building and installing, and a real farm, are run by .ci/run and tests/peers.
RUN_ELSEWHERE = re.compile(r"cmake --install |sudo apt-get install |ensue submit (?!.*(--dry-run|"
                           r"--openjd))")


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.M | re.S)


def commands(block):
    return [line for line in block.replace("\\\n", " ").splitlines() if line.strip()]


def shortened(words):
    """The words after `ensue`, with flags added that make the run brief."""
    command = words[0]
    if os.environ.get("ENSUE_FULL_SIZE") or command in ("info", "submit") or \
            command.startswith("-") or {"--help", "--save", "--dry-run"} & set(words):
        return words
    effect = words[1] if command == "demo" and len(words) > 1 else command
    more = SMALL + (["--voxel", "0.08", "--preroll", "1"] if effect == "liquid" else [])
    frames = words[words.index("--frames") + 1] if "--frames" in words else None
    # A later chop may need all the strokes.
    is_passed_on = "--stage" in words or words[:2] == ["convert", "out/chop-input.glb"]
    if not is_passed_on and (command != "run" or "examples/" in words[1]):
        first = int(re.match(r"-?\d+", frames)[0]) if frames else 0
        more += ["--frames", frames if frames == str(first) else f"{first}-{first + 1}"]
    return words + more


class Commands(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="ensue-test-")
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        cls.start = cls.folder / "start"
        shutil.copytree(ROOT / "examples", cls.start / "examples")
        text = "".join(page.read_text() for page in PAGES)
        for demo in set(re.findall(r"out/(\w+)-input\.glb", text)) - {"NAME"}:
            subprocess.run([ENSUE, *shortened(["demo", demo]), "-o", cls.folder / "frame.#.ply"],
                           cwd=cls.start, check=True, capture_output=True)

    def run_line(self, line, folder):
        words = shlex.split(line, comments=True)
        while words and re.match(r"[A-Z_]+=", words[0]):
            words.pop(0)
        if words[:2] == ["./run", "demo"]:
            words = ["ensue", *words[1:]]
        if words[0] == "./run":
            self.assertRegex((ROOT / "run").read_text(), rf"(?m)^(\w+ \| )*{words[1]}( \| \w+)*\)")
        elif words[0].startswith("build/tests/"):
            self.assertTrue((Path(ENSUE).parent / words[0].removeprefix("build/")).exists())
        elif words[0].startswith(("docs/", "bench/", ".ci/")):
            self.assertTrue(os.access(ROOT / words[0], os.X_OK))
        elif not RUN_ELSEWHERE.match(line):
            self.assertIn(words[0], ("ensue", "build/ensue"), "a command that no test runs")
            done = subprocess.run([ENSUE, *shortened(words[1:])], cwd=folder, text=True,
                                  capture_output=True, check=False)
            self.assertEqual(done.returncode, 0, done.stderr)

    def test_every_command_runs(self):
        has_usd = Path(ENSUE).with_name("ensue-usd").exists() or os.environ.get("CI")
        for page in PAGES:
            if "\n./run setup usd\n" in page.read_text() and not has_usd:
                print(f"skipped: the commands of {page.name}; use ./run setup usd")
                continue
            folder = self.folder / page.stem
            shutil.copytree(self.start, folder)
            for language, block in blocks(page):
                if name := language == "yaml" and re.match(r"# (\S+\.yaml)\n", block):
                    (folder / name[1]).write_text(block)
                for line in commands(block) if language == "sh" else []:
                    with self.subTest(page=page.name, line=line):
                        self.run_line(line, folder)
            shutil.rmtree(folder)


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", prose(page), re.M)}


class Pages(unittest.TestCase):
    def test_no_command_stands_where_it_would_not_be_run(self):
        for page in PAGES:
            plain = "".join(block for language, block in blocks(page) if not language)
            self.assertNotRegex(plain, r"(?m)^(\./run|(build/)?ensue) ", page.name)
            self.assertNotRegex(prose(page), r"(?m)^    (\./run|(build/)?ensue) ", page.name)

    def test_links_lead_somewhere_and_all_is_linked(self):
        linked = {PAGES[0]}
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
                target = (page.parent / path).resolve() if path else page
                with self.subTest(page=page.name, link=path):
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target), anchor)
                linked.add(target)
        self.assertEqual({*PAGES, *(ROOT / "docs/images").rglob("*.*")} - linked, set())

    def test_the_pictures_stay_under_ten_megabytes(self):
        self.assertLess(sum(p.stat().st_size for p in (ROOT / "docs/images").rglob("*.*")), 10 ** 7)


if __name__ == "__main__":
    unittest.main()
