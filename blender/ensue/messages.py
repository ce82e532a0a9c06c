"""What each effect has to tell the artist. Messages are not saved."""
import traceback
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Iterator

import bpy

from .exchange.cache import ExchangeError as Problem

__all__ = ["Problem"]

SCENE = ""  # the key for what concerns no single effect


@dataclass
class Messages:
    error: str = ""
    warnings: list[str] = field(default_factory=list)

    def warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)

    def clear(self) -> None:
        self.error, self.warnings = "", []

    @contextmanager
    def catching(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # the interface shows no traceback, whatever went wrong
            text = describe(error)
            if bpy.app.background and text != self.error:
                print(f"Ensue: {text}")  # a farm has no panel to read
            self.error = text


_messages: dict[tuple[str, str], Messages] = {}


def of_live(key: str) -> Messages:
    return _messages.setdefault((key, "live"), Messages())


def of_job(key: str) -> Messages:
    return _messages.setdefault((key, "job"), Messages())


def forget() -> None:
    _messages.clear()


def describe(error: Exception) -> str:
    if isinstance(error, Problem):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename or 'a file'}: {error.strerror}; check the cache folder"
    if isinstance(error, MemoryError):
        return "out of memory; use a lighter mesh or fewer frames"
    if isinstance(error, ReferenceError):
        return "something was deleted while Ensue was using it; try again"
    place = traceback.extract_tb(error.__traceback__)[-1]
    return (f"a fault in the add-on ({type(error).__name__}: {error}, in {place.name}, line "
            f"{place.lineno}); please report it")
