"""Uses an installed Ensue as its users would. .ci/install.sh names the prefix in ENSUE_PREFIX."""
import math
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

PREFIX = Path(os.environ["ENSUE_PREFIX"])
ENSUE = PREFIX / "bin/ensue"
EXAMPLES = PREFIX / "share/doc/Ensue/examples"
(LIBRARY,) = PREFIX.glob("lib*/**/libensue.so")
EFFECTS = "chop", "contact", "plates", "liquid"


class Installed(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="ensue-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def output(self, *words, **variables):
        done = subprocess.run(list(map(str, words)), cwd=self.folder, capture_output=True,
                              text=True, check=False, env={**os.environ, **variables})
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def check_example(self, effect, program):
        numbers = [float(n) for n in re.findall(r"-?\d+\.\d+", self.output(program))]
        if effect == "chop":
            cap = math.pi * 0.5 ** 2 * (3 - 0.5) / 3
            self.assertEqual(len(numbers), 2)
            self.assertAlmostEqual(min(numbers), cap, delta=0.02 * cap)
            self.assertAlmostEqual(sum(numbers), 4 / 3 * math.pi, delta=0.03)
        elif effect == "contact":
            self.assertAlmostEqual(numbers[0], -0.8, delta=0.005)
            self.assertGreater(numbers[1], 0.01)
        elif effect == "plates":
            self.assertEqual(numbers, [0, 1])
        else:
            low, high, later_low, later_high = numbers
            self.assertAlmostEqual(high, 1.15, delta=0.04)
            self.assertAlmostEqual(low, -1.15, delta=0.04)
            self.assertLess(later_low, low - 0.1)
            self.assertGreater(later_high, 1)

    def test_a_demo_runs(self):
        self.output(ENSUE, "demo", "chop", "--frames", "30-31", "--size", "160x90")
        self.assertEqual((self.folder / "out/chop.gif").read_bytes()[:3], b"GIF")
        self.assertIn("Knife", self.output(ENSUE, "info", "out/chop.glb"))

    def test_the_converters_are_found(self):
        (self.folder / "box.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"
                                             "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
        self.output(ENSUE, "convert", "box.obj", "-o", "box.vdb")
        self.assertIn("closed", self.output(ENSUE, "info", "box.vdb"))
        self.assertTrue((PREFIX / "libexec/ensue/ensue-blender-reader/read_file.py").exists())

    def test_examples_build_with_pkg_config(self):
        flags = self.output("pkg-config", "--cflags", "--libs", "ensue",
                            PKG_CONFIG_PATH=str(LIBRARY.parent / "pkgconfig")).split()
        for effect in EFFECTS:
            self.output("cc", "-std=c17", "-Wall", "-Wextra", "-Wpedantic", "-Werror",
                        EXAMPLES / f"c/{effect}.c", *flags, "-lm", f"-Wl,-rpath,{LIBRARY.parent}")
            self.check_example(effect, "./a.out")

    def test_examples_build_with_cmake(self):
        self.output("cmake", "-S", EXAMPLES / "c", "-B", ".", "-G", "Ninja",
                    f"-DCMAKE_PREFIX_PATH={PREFIX}")
        self.output("ninja")
        for effect in EFFECTS:
            self.check_example(effect, f"./{effect}_example")

    def test_each_header_stands_alone_in_c_and_cpp(self):
        headers = list((PREFIX / "include/ensue").iterdir())
        self.assertGreater(len(headers), len(EFFECTS))
        for language in "c", "c++":
            self.output("cc", "-fsyntax-only", "-Wall", "-Werror", f"-I{PREFIX}/include", "-x",
                        language, *headers)

    def test_the_exports_are_what_the_headers_declare(self):
        exported = {line.split()[-1]
                    for line in self.output("nm", "-D", "--defined-only", LIBRARY).splitlines()}
        text = "".join(path.read_text() for path in (PREFIX / "include/ensue").iterdir())
        self.assertEqual(exported, set(re.findall(r"^ENSUE_API[^(]*\b(ensue_\w+)\(", text, re.M)))

    def test_the_man_page_is_well_formed_and_whole(self):
        done = subprocess.run(["groff", "-man", "-ww", "-Tutf8", "-P-cbou", "-rHY=0",
                               PREFIX / "share/man/man1/ensue.1"], capture_output=True, text=True,
                              check=True)
        self.assertEqual(done.stderr, "")
        for effect in EFFECTS:
            for flag in re.findall(r"^  (--\S+)", self.output(ENSUE, effect, "--help"), re.M):
                self.assertIn(flag, done.stdout)

    def completions(self, *words):
        script = 'source "$1"; COMP_WORDS=(ensue "${@:2}"); COMP_CWORD=$(($# - 1)); _ensue; ' \
                 'echo "${COMPREPLY[@]}"'
        return self.output("bash", "-c", script, "bash",
                           PREFIX / "share/bash-completion/completions/ensue", *words).split()

    def test_bash_completes(self):
        self.assertEqual(self.completions("pl"), ["plates"])
        self.assertEqual(self.completions("demo", "li"), ["liquid"])
        self.assertEqual(self.completions("chop", "a.glb", "--foo"), ["--food"])
        self.assertEqual(self.completions("plates", "--no-coll"), ["--no-collide"])
        self.assertEqual(self.completions("plates", "--preset", "br"), ["bronze"])
        self.assertEqual(self.completions("liquid", "--preset", "ho"), ["honey"])
        self.assertEqual(self.completions("convert", "--up", ""), ["y", "z"])
        self.assertEqual(self.completions("liquid", "--foo"), [])


if __name__ == "__main__":
    unittest.main()
