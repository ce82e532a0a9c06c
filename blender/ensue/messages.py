"""What each effect has to tell the artist. Messages are not saved."""
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Iterator

import bpy

from .problems import describe
from .tables import TABLES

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


def sentence(effect: Any, text: str) -> str:
    """As the interface shows it."""
    text = TABLES[effect.ensue.kind].in_labels(text) if effect else text
    return text[:1].upper() + text[1:]
