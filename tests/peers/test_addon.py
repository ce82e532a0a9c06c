"""Installs the add-on's zip into Blender, and runs the cases in tests/peers/addon there.

Words in ENSUE_CASES pick some of them by name.
"""
import os
import shutil
import subprocess
import tempfile
import tomllib
import unittest
import zipfile
from pathlib import Path

from support.cli import ENSUE

CASES = Path(__file__).resolve().with_name("addon")
ZIP = Path(ENSUE).with_name("ensue-blender.zip")


class Addon(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="ensue-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def test_the_zip_has_all_that_it_needs_and_every_licence(self):
        with zipfile.ZipFile(ZIP) as packed:
            packed.extractall(self.folder)
        package = self.folder / "ensue"
        for binary in "ensue", "libensue.so":
            listed = subprocess.check_output(["ldd", package / "bin" / binary], text=True,
                                             stderr=subprocess.DEVNULL)
            outside = {line.split()[0].split(".")[0] for line in listed.splitlines()
                       if "=>" in line and str(package) not in line}
            self.assertLessEqual(outside, {"libc", "libm", "libpthread", "libdl", "librt",
                                           "libstdc++", "libgcc_s"})
        self.assertLessEqual({path.name.split(".")[0] for path in package.glob("bin/lib*")},
                             {"libensue", *(path.stem for path in package.glob("licences/*.txt"))})

        # The rules are those of Blender's manual for extensions.
        manifest = tomllib.loads((package / "blender_manifest.toml").read_text())
        self.assertLessEqual({"schema_version", "id", "version", "name", "tagline", "maintainer",
                              "type", "blender_version_min", "license"}, set(manifest))
        for text in manifest["tagline"], *manifest["permissions"].values():
            self.assertRegex(text, r"^.{1,63}\w$")
        version = subprocess.check_output([ENSUE, "--version"], text=True).split()[1]
        self.assertEqual(manifest["version"], version)
        self.assertIn(f"({version.replace('.', ', ')})", (package / "__init__.py").read_text())

    def test_in_blender(self):
        if not shutil.which("blender"):
            self.assertFalse(os.environ.get("CI"), "Blender is not installed")
            print("skipped: the tests that need Blender; use ./run test")
            self.skipTest("no Blender")
        done = subprocess.run(
            ["blender", "--background", "--factory-startup", "--python-exit-code", "1", "--python",
             CASES / "main.py", "--", ZIP, *os.environ.get("ENSUE_CASES", "").split()],
            env={**os.environ, "BLENDER_USER_RESOURCES": str(self.folder),
                 "TMPDIR": str(self.folder), "PYTHONDONTWRITEBYTECODE": "1"}, cwd=self.folder,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
        said = "\n".join(line for line in done.stdout.splitlines() if not line.startswith("Fra:"))
        print(said)
        self.assertEqual(done.returncode, 0)
        self.assertNotRegex(said, "Traceback|a fault in the add-on|Dependency cycle")


if __name__ == "__main__":
    unittest.main()
