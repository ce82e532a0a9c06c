"""Ready-made sheets as a modeller builds them."""
import itertools
import unittest

import numpy as np

from support.cli import CliTest, Ply

CUBE = "".join(f"v {x} {y} {z}\n" for x, y, z in itertools.product((0, 3), repeat=3)) + \
    "f 1 2 4 3\nf 5 7 8 6\nf 1 5 6 2\nf 3 4 8 7\nf 1 3 7 5\nf 2 6 8 4\n"


def walls(edges):
    """Upright walls along edges in the floor's plane, sharing their points where they meet."""
    places = sorted({place for edge in edges for place in edge})
    lines = [f"v {x} {y} {z}" for x, z in places for y in (-1, 4)]
    for edge in edges:
        a, b = (2 * places.index(place) + 1 for place in edge)
        lines.append(f"f {a} {b} {b + 1} {a + 1}")
    return "\n".join(lines) + "\n"


class Surfaces(CliTest):
    def volumes(self, sheets):
        (self.folder / "food.obj").write_text(CUBE)
        (self.folder / "die.obj").write_text(sheets)
        self.ensue("chop", "food.obj", "die.obj", "--surfaces", "die", "--until", "cut",
                   "--inside", "plain", "--detail", 0, "-o", "a.ply")
        ply = Ply(self.folder / "a.ply")
        self.assertTrue(ply.is_closed())
        return sorted(ply.volume(piece) for piece in set(ply.face["piece"]))

    def test_walls_may_meet_in_a_t(self):
        edges = [((1, 1), end) for end in [(1, -1), (1, 4), (4, 1)]]
        for order in itertools.permutations(edges):
            np.testing.assert_allclose(self.volumes(walls(order)), [6, 9, 12], rtol=1e-4)

    def test_a_grid_of_walls_makes_chips(self):
        steps = list(itertools.pairwise([-1, 1, 2, 4]))
        edges = [((a, line), (b, line)) for line in (1, 2) for a, b in steps]
        edges += [((line, a), (line, b)) for line in (1, 2) for a, b in steps]
        for seed in range(4):
            order = [edges[i] for i in np.random.default_rng(seed).permutation(len(edges))]
            np.testing.assert_allclose(self.volumes(walls(order)), [3] * 9, rtol=1e-4)


if __name__ == "__main__":
    unittest.main()
