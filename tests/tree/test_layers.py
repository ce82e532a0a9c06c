"""The check of the layers passes what they allow, and fails on each thing that they forbid."""
import subprocess
import tempfile
import unittest
from pathlib import Path

FOLDERS = "include src tools blender/ensue/exchange bench examples".split()
ALLOWED = [
    ("src/scene/a.c", '#include "base/arena.h"'),
    ("src/effects/chop/a.c", '#include "effects/chop/cutter/solid.h"'),
    ("src/effects/chop/b.c", '#include "effects/effect.h"'),
    ("src/cli/a.c", '#include "effects/effect.h"'),
    ("src/cli/b.c", '#include "effects.inc"'),
    ("tools/vdb/a.c", '#include "volume/grid.h"'),
    ("tools/vdb/b.c", '#include "file.h"'),
    ("include/ensue/a.h", "#include <ensue/context.h>"),
    ("blender/ensue/exchange/a.py", "from .cache import Cache"),
]
FORBIDDEN = [
    ("src/base/x.h", '#include "geometry/mesh.h"'),
    ("src/base/x.cpp", "  #  include <geometry/mesh.h>"),
    ("src/base/x.c", '#include "base/../geometry/mesh.h"'),
    ("src/base/x.c", '#include "support/check.h"'),
    ("src/novel/x.c", "#include <stdio.h>"),
    ("src/effects/chop/x.c", '#include "effects/plates/sheet.h"'),
    ("src/effects/chop/x.c", '#include "formats/formats.h"'),
    ("src/formats/x.c", '#include "effects/effect.h"'),
    ("src/cli/x.c", '#include "effects/chop/food.h"'),
    ("tools/usd/x.c", '#include "cli/json.h"'),
    ("tools/usd/x.c", '#include "effects/liquid/stage.h"'),
    ("bench/kernels/x.c", '#include "cli/json.h"'),
    ("include/ensue/x.h", '#include "base/arena.h"'),
    ("examples/c/x.c", '#include "base/arena.h"'),
    ("blender/ensue/exchange/x.py", "from .. import panels"),
]


def check(files):
    with tempfile.TemporaryDirectory() as top:
        for folder in FOLDERS:
            Path(top, folder).mkdir(parents=True)
        for name, line in files:
            Path(top, name).parent.mkdir(parents=True, exist_ok=True)
            Path(top, name).write_text(line + "\n")
        return subprocess.run([".ci/layers.sh", top], capture_output=True, text=True, check=False)


class Layers(unittest.TestCase):
    def test_what_is_allowed_passes(self):
        done = check(ALLOWED)
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "", ""))

    def test_each_breach_fails_and_is_named(self):
        for name, line in FORBIDDEN:
            with self.subTest(name=name, line=line):
                done = check([*ALLOWED, (name, line)])
                self.assertEqual(done.returncode, 1)
                self.assertEqual([found.split(":")[0] for found in done.stdout.splitlines()],
                                 [name])


if __name__ == "__main__":
    unittest.main()
