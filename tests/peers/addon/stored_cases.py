"""The settings that release 0.1 stored still open whole; see tests/released/store_addon.py."""
import json
import sys
from pathlib import Path

import bpy
from ensue import effects
from ensue.contact import profile
from scenes import Case

TESTS = Path(__file__).resolve().parents[2]
sys.path.append(str(TESTS))

from support.addon_settings import stored_values  # noqa: E402


class Stored(Case):
    def test_every_stored_setting_has_its_value(self):
        folder = TESTS / "released/0.1"
        bpy.ops.wm.open_mainfile(filepath=str(folder / "settings.blend"), load_ui=False)
        meant, found = json.loads((folder / "settings.json").read_text()), stored_values(self.scene)
        self.assertEqual({path: found.get(path, "gone") for path in meant}, meant)
        chop, contact, _, _ = map(effects.settings_of, effects.all_in(self.scene))
        self.assertEqual([each.object.name for each in chop.food], ["Subject", "Prop"])
        self.scene.frame_set(9)
        self.assertEqual(contact.bulge, 2.5)
        self.assertEqual(len(profile.shape(contact)), 4)  # the drawn curve's points
