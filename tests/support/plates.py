"""What the command-line tests of plates share: small skins, and measures of a pattern."""
import numpy as np
from support.cli import CliTest, Ply


def grid(cells):
    """A unit square of quads from the origin, facing z."""
    side = cells + 1
    points = [(x / cells, y / cells, 0) for y in range(side) for x in range(side)]
    corners = [y * side + x for y in range(cells) for x in range(cells)]
    return points, [(p, p + 1, p + side + 1, p + side) for p in corners]


def labelled_triangles(ply):
    sizes = [len(face) - 2 for face in ply.face["vertex_indices"]]
    return ply.triangles(), np.repeat(ply.face["piece"], sizes)


def areas(ply):
    """Of each piece, by its number."""
    triangles, pieces = labelled_triangles(ply)
    a, b, c = ply.points[triangles.T]
    sizes = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2
    return {piece: sizes[pieces == piece].sum() for piece in np.unique(pieces)}


def crack_points(ply):
    """The places that more than one plate has a point at."""
    places, counts = np.unique(ply.points.round(6), axis=0, return_counts=True)
    return places[counts > 1]


def pieces_at(ply, places):
    """The piece over each (x, y) of a flat pattern."""
    triangles, pieces = labelled_triangles(ply)
    corners = ply.points[triangles, :2]
    edges = np.roll(corners, -1, axis=1) - corners
    return np.array([pieces[np.cross(edges, place - corners).min(1).argmax()] for place in places])


class PlatesTest(CliTest):
    def write_obj(self, name, points, faces, uvs=None):
        """The UVs are x and y, unless others are given."""
        uvs = points if uvs is None else uvs
        (self.folder / name).write_text(
            "".join("v %.9g %.9g %.9g\n" % tuple(p) for p in points)
            + "".join("vt %.9g %.9g\n" % tuple(p[:2]) for p in uvs)
            + "".join("f " + " ".join(f"{p + 1}/{p + 1}" for p in face) + "\n" for face in faces))

    def write_ply(self, name, points, faces, labels, label_name="plate"):
        (self.folder / name).write_text(
            f"ply\nformat ascii 1.0\nelement vertex {len(points)}\nproperty float x\n"
            f"property float y\nproperty float z\nelement face {len(faces)}\n"
            f"property list uchar int vertex_indices\nproperty int {label_name}\nend_header\n"
            + "".join("%.9g %.9g %.9g\n" % tuple(p) for p in points)
            + "".join(f"{len(face)} {' '.join(map(str, face))} {label}\n"
                      for face, label in zip(faces, labels)))

    def write_shot(self, stem, move, last_frame):
        """STEM.####.obj: a square whose points go to move(x, y, t), for t from 0 to 1."""
        points, faces = grid(10)
        for frame in range(last_frame + 1):
            moved = [move(x, y, frame / last_frame) for x, y, _ in points]
            self.write_obj(f"{stem}.{frame:04}.obj", moved, faces, points)

    def pattern(self, *words):
        self.ensue("plates", *words, "--until", "pattern", "--frames", 0, "-o", "pattern.ply")
        return Ply(self.folder / "pattern.ply")

    def assert_fails(self, message, *words, status=1):
        self.assertIn(message, self.ensue("plates", *words, "-o", "no.glb", status=status).stderr)
        self.assertFalse((self.folder / "no.glb").exists())
