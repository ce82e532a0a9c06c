"""Run by Blender: installs the zip as a user would, and runs the cases in this folder."""
import sys
import unittest
from pathlib import Path

import bpy

archive, *names = sys.argv[sys.argv.index("--") + 1:]
if bpy.app.version < (4, 2, 0):
    bpy.ops.preferences.addon_install(filepath=archive)
    bpy.ops.preferences.addon_enable(module="ensue")
else:
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default",
                                             enable_on_install=True)
    # The cases import it by its short name.
    sys.modules.update({name.removeprefix("bl_ext.user_default."): module
                        for name, module in sys.modules.items()
                        if name.startswith("bl_ext.user_default.")})
loader = unittest.TestLoader()
loader.testNamePatterns = [f"*{name}*" for name in names] or None
cases = loader.discover(str(Path(__file__).parent), "*_cases.py")
result = unittest.TextTestRunner(verbosity=2).run(cases)
sys.exit(not (result.testsRun and result.wasSuccessful()))
