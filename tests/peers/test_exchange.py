"""The add-on's exporter and its loading of results, tested inside Blender."""
import unittest
from pathlib import Path

from support.cli import ENSUE
from support.peers import PeerTest, run


class Exchange(PeerTest):
    def test_inside_blender(self):
        run("blender", "--background", "--factory-startup", "--python-exit-code", 1, "--python",
            Path(__file__).with_name("exchange_in_blender.py"), "--", ENSUE)


if __name__ == "__main__":
    unittest.main()
