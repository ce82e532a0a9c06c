"""The cracked skin at rest, tied to the triangles of the skin that it was cut from."""
from pathlib import Path
from typing import Any

import numpy as np
from mathutils.bvhtree import BVHTree

from .. import child, effects, folders, meshes, messages, values
from ..cast import Cast
from ..exchange.cache import Array, Attribute, Cache, Mesh, square
from ..exchange.space import Space
from ..exports import export
from ..flags import Flags
from ..jobs import Steps
from ..problems import Problem
from ..tables import TABLES

INPUT, PATTERN, RECIPE = "ensue-preview.ensue", "pattern.ensue", "pattern.txt"
# The plates as bare sheets, which lie on the skin. Their materials come along.
AS_SHEETS = ["--thickness=0", "--crumble=0", "--subdivide=0", "--alive=0"]
CHIPS_DETAIL = 5  # what the program raises the detail to for chips, which the sheets do not have


class Outdated(Exception):
    """The skin has to be cracked again."""


def images(effect: Any) -> list[Any]:
    read = (values.read(effect.ensue.plates, each) for each in TABLES["plates"].parameters.values()
            if each.type == "map")
    return values.images(read)


def recipe(scene: Any, effect: Any, cast: Cast) -> str:
    """All the settings that are read once, and so need the skin to be cracked again."""
    flags, settings = Flags(scene, effect, cast), effects.settings_of(effect)
    parameters = TABLES["plates"].parameters
    texts = {name: text for (name, _), text in flags.texts.items() if not parameters[name].keyable
             or isinstance(values.read(settings, parameters[name]), values.Source)}
    return repr((texts, flags.names, list(flags.images), effects.frames_of(effect)[0],
                 Space(scene).metres))


def saved_recipe(effect: Any) -> str:
    path = folders.own(effect) / RECIPE
    return path.read_text("utf-8") if path.is_file() else ""


def discard(effect: Any) -> None:
    (folders.own(effect) / RECIPE).unlink(missing_ok=True)


def crack(key: str) -> Steps:
    effect = effects.find(key)
    scene, settings, folder = effects.scene_of(effect), effect.ensue.plates, folders.prepare(effect)
    discard(effect)
    wanted, (first, last) = recipe(scene, effect, Cast(scene, effect)), effects.frames_of(effect)
    needs_all = settings.pattern == "motion" or settings.rest not in ("", "bind")
    detail = max(settings.detail, CHIPS_DETAIL if settings.crumble else 0)
    words = yield from export(effect, folder / INPUT, (first, last if needs_all else first))
    words += [*AS_SHEETS, f"--detail={detail}", f"--frames={first}", "-o", PATTERN]
    yield from child.run_program(words, folder, messages.of_job(key).warn)
    (folder / RECIPE).write_text(wanted, "utf-8")
    folders.follow_file(effects.find(key))


def _outsides(whole: Mesh) -> Mesh:
    faces = whole.attributes["piece"].values[:, 0] >= 0
    corners = faces[meshes.corner_faces(whole)]
    points, renumbered = np.unique(whole.corner_point[corners], return_inverse=True)
    kept = {"face": faces, "corner": corners, "point": points}
    return Mesh(whole.points[points], np.append(0, np.diff(whole.face_start)[faces].cumsum()),
                renumbered,
                attributes={name: Attribute(each.domain, each.role, each.values[kept[each.domain]])
                            for name, each in whole.attributes.items()
                            if each.domain in kept and each.role != "normal"})


def _skin_at_rest(path: Path, names: list[str], rest: str) -> Mesh:
    with Cache(str(path)) as cache:
        numbers = {entry["name"]: number for number, entry in enumerate(cache.objects)}
        if not numbers.keys() >= set(names):
            raise Outdated
        parts = []
        for number in map(numbers.__getitem__, names):
            if rest == "bind":
                matrix = square(np.reshape(cache.objects[number]["to_world"], (3, 4)))
                mesh = cache.mesh(number)
            else:
                matrix, mesh, _ = cache.pose(
                    number, cache.sample_at(float(rest) / cache.fps) if rest else 0)
            parts.append(meshes.in_world(mesh, matrix))
    return meshes.joined(parts)


def _tie(points: Array, skin: Mesh) -> tuple[Array, Array]:
    """For each point, three of the skin's points and their weights."""
    triangles = meshes.fans(skin)
    tree = BVHTree.FromPolygons(skin.points.tolist(), triangles.tolist(), all_triangles=True)
    # Both sides of a crack have a copy of its points, and the copies must stay together.
    places, copies = np.unique(points, axis=0, return_inverse=True)
    nearest = triangles[[tree.find_nearest(place)[2] for place in places.tolist()]]
    a, b, c = skin.points[nearest.T].astype(float)
    along = np.einsum("nij,nj->ni", np.linalg.pinv(np.dstack([b - a, c - a])), places - a)
    weights = np.column_stack([1 - along.sum(1), along]).astype(np.float32)
    return nearest[copies.ravel()], weights[copies.ravel()]


class Pattern:
    """In Ensue's space. Raises Outdated if the files are of other objects than `names`."""

    def __init__(self, folder: Path, names: list[str], rest: str) -> None:
        self.path = str(folder / PATTERN)
        with Cache(self.path) as cache:
            if not cache.objects:
                raise Problem("the skin has no faces; pick another")
            self.mesh = _outsides(cache.mesh(0))
        skin = _skin_at_rest(folder / INPUT, names, rest)
        self.skin_count = len(skin.points)
        self._points, self._weights = _tie(self.mesh.points, skin)
        self.mesh.points = self.carry(skin.points)

    def carry(self, values: Array) -> Array:
        """From the skin's points to the pattern's."""
        return np.asarray(np.einsum("nk,nkw->nw", self._weights, values[self._points]))
