"""A small chop shot for the tests of separate stages: three slices off a bar, over a board."""
import numpy as np

from support.gltf import Builder

CORNERS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]) / 2
FACES = [0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5, 0, 4, 5, 0, 5, 1,
         2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3]
VOLUME = 0.08 * 0.03 * 0.03
LAST = 48
ROLES = ["--knife", "Knife", "--collider", "Board"]
CUT = ["--food", "Bar", *ROLES, "--detail", 0.01, "--inside", "plain"]


def write_shot(path, drift=0):
    """The bar is carried `drift` metres along z, so that each slice has a lane to itself.

    It slows down just after the first cut.
    """
    shot = Builder()

    def box(name, size, centre):
        return shot.node(name=name, mesh=shot.mesh(CORNERS * size + centre, FACES))

    bar = box("Bar", [0.08, 0.03, 0.03], [0, 0.015, 0])
    knife = box("Knife", [0.0005, 0.05, 0.5], [0, 0.025, 0])
    box("Board", [1, 0.02, 1], [0, -0.01, 0])
    places = [[0.034 - 0.006 * stroke, height, 0] for stroke in range(3)
              for height in (0.05, -0.002, 0.05)]
    shot.keys(knife, "translation", [0, 5, 10, 12, 17, 22, 24, 29, 34, LAST], places + places[-1:])
    if drift:
        shot.keys(bar, "translation", [0, 5, LAST], [[0, 0, 0], [0, 0, drift / 5], [0, 0, drift]])
    shot.add("scenes", nodes=[0, 1, 2])
    shot.save(path)


def centroids(ply):
    def of(piece):
        corners = ply.points[ply.triangles(piece)]
        volumes = np.linalg.det(corners)
        return volumes @ corners.sum(1) / 4 / volumes.sum()

    return np.array([of(piece) for piece in sorted(set(ply.face["piece"]))])
