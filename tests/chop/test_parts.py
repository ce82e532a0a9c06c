"""Food that was modelled as several objects."""
import unittest

from support.cli import CliTest, Ply

FACES = [(0, 4, 6, 2), (5, 1, 3, 7), (0, 1, 5, 4), (6, 7, 3, 2), (1, 0, 2, 3), (4, 5, 7, 6)]
SHEET = "v 0.3 -2 -2\nv 0.3 3 -2\nv 0.3 3 3\nv 0.3 -2 3\nf 1 2 3 4\n"


def box(name, low, high):
    points = [[(low, high)[corner >> axis & 1][axis] for axis in range(3)] for corner in range(8)]
    return f"o {name}\n" + "".join("v %g %g %g\n" % tuple(p) for p in points) + "".join(
        "f %d %d %d %d\n" % tuple(p - 8 for p in face) for face in FACES)


class Parts(CliTest):
    def volumes(self, stalk_foot):
        (self.folder / "fruit.obj").write_text(
            box("Stalk", (0.2, stalk_foot, 0.4), (0.4, stalk_foot + 0.5, 0.6))
            + box("Body", (0, 0, 0), (1, 1, 1)))
        (self.folder / "sheet.obj").write_text(SHEET)
        self.ensue("chop", "fruit.obj", "sheet.obj", "--food", "fruit", "--surfaces", "sheet",
                   "--until", "cut", "-o", "cut.ply")
        cut = Ply(self.folder / "cut.ply")
        self.assertTrue(cut.is_closed())
        return sorted(round(cut.volume(piece), 5) for piece in set(cut.face["piece"]))

    def test_a_stalk_set_into_the_body_stays_with_it(self):
        self.assertEqual(self.volumes(0.8), [0.31, 0.71])

    def test_an_object_that_only_rests_on_another_is_its_own_food(self):
        self.assertEqual(self.volumes(1), [0.01, 0.01, 0.3, 0.7])


if __name__ == "__main__":
    unittest.main()
