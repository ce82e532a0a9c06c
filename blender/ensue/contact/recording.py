"""A stage and its moments in a file: a zip of JSON, in which each array is stored once."""
import hashlib
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from ..exchange.cache import Array, Mesh
from ..problems import Problem
from .stage import Moment, Part, Pose, Skin, Solid, Stage

FILE = "contact-input.zip"
_RECORDS: dict[str, Any] = {kind.__name__: kind
                            for kind in (Mesh, Moment, Part, Pose, Skin, Solid, Stage)}


class Recorder:
    def __init__(self, file: zipfile.ZipFile) -> None:
        self._file = file
        self._stored: set[str] = set()

    def _store(self, values: Array) -> str:
        digest = hashlib.blake2b(f"{values.dtype}{values.shape}".encode(), digest_size=16)
        digest.update(values.tobytes())
        name = f"{digest.hexdigest()}.npy"
        if name not in self._stored:
            self._stored.add(name)
            with self._file.open(name, "w") as entry:
                np.save(entry, values)
        return name

    def _plain(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return {"array": self._store(value)}
        if isinstance(value, dict):
            return {key: self._plain(each) for key, each in value.items()}
        if not isinstance(value, (Mesh, list, tuple)):
            return value
        kind = type(value).__name__
        items = [self._plain(each) for each in (
            (value.points, value.face_start, value.corner_point) if isinstance(value, Mesh)
            else value)]
        return {"record": kind, "fields": items} if kind in _RECORDS else items

    def write(self, name: str, value: Any) -> None:
        self._file.writestr(f"{name}.json", json.dumps(self._plain(value)))


class Player:
    """An array that the last entry had too is the same object, as the solver expects."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._arrays: dict[str, Array] = {}
        self._earlier: dict[str, Array] = {}
        try:
            self._file = zipfile.ZipFile(path)
        except (OSError, zipfile.BadZipFile) as error:
            raise self._damaged() from error

    def _damaged(self) -> Problem:
        return Problem(f"{self._path} is damaged or missing; bake again")

    def _revive(self, entry: dict[str, Any]) -> Any:
        if "record" in entry:
            return _RECORDS[entry["record"]](*entry["fields"])
        if "array" not in entry:
            return entry
        name = entry["array"]
        if name not in self._earlier:
            with self._file.open(name) as stored:
                self._earlier[name] = np.load(stored)
        self._arrays[name] = self._earlier[name]
        return self._arrays[name]

    def read(self, name: str) -> Any:
        self._earlier, self._arrays = self._arrays, {}
        try:
            return json.loads(self._file.read(f"{name}.json"), object_hook=self._revive)
        except (KeyError, TypeError, ValueError, zipfile.BadZipFile) as error:
            raise self._damaged() from error
