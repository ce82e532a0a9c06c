"""A host may set any locale. Unlike the command line, ensue-faulty sets the environment's."""
import subprocess
import unittest
from pathlib import Path

from faults.trials import Bench, commands, quick_folder
from support.cli import CliTest
from support.small_shots import COMMANDS, write_inputs


class Locale(CliTest):
    def test_decimal_commas_change_nothing(self):
        # Turkish has a decimal comma, and an I that is not the capital of i.
        subprocess.run(["localedef", "-i", "tr_TR", "-f", "ISO-8859-9", self.folder / "tr_TR"],
                       check=True)
        turkish = {"LOCPATH": self.folder, "LC_ALL": "tr_TR"}
        self.assertEqual(subprocess.check_output(["locale", "decimal_point"], env=turkish), b",\n")
        self.folder = self.folder / "inputs"
        self.folder.mkdir()
        write_inputs(self.folder, self.ensue)
        for name, word in [("a.mtl", "-imfchan"), ("text.ply", "TextureFile")]:
            path = self.folder / name
            path.write_text(path.read_text().replace(word, word.upper()))
        with quick_folder() as folder:
            bench = Bench(Path(folder), self.folder)
            for name in commands():
                words = COMMANDS[name].split()
                words += ["--set", "fps=23.5"] if "shot.yaml" in words else ["--fps", "23.5"]
                with self.subTest(name):
                    endings = []
                    for settings in [{}, turkish]:
                        bench.reset()
                        endings.append(bench.end(words, **settings))
                        self.assertEqual(endings[-1].status, 0, endings[-1].messages)
                    self.assertEqual(endings[0].files, endings[1].files)


if __name__ == "__main__":
    unittest.main()
