"""The library's parameter tables, which the build writes to parameters.json."""
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

from . import hints
from .exchange.space import Space


def title(name: str) -> str:
    return " ".join("UV" if word == "uv" else word.capitalize() for word in name.split("-"))


@dataclass(frozen=True)
class Parameter:
    effect: str
    name: str
    type: str
    help: str
    section: str
    above_low: bool
    keyable: bool
    per_name: bool
    unit: str = ""
    choices: str = ""
    fallback: Optional[str] = None
    low: Optional[float] = None
    high: Optional[float] = None

    @property
    def full_name(self) -> str:
        return f"{self.effect}.{self.name}"

    @property
    def attribute(self) -> str:
        """Its property's name, which saved files depend on."""
        return self.name.replace("-", "_")

    @property
    def label(self) -> str:
        return hints.LABELS.get(self.full_name, title(self.name))

    @property
    def meaning(self) -> str:
        return hints.MEANINGS.get(self.full_name, "")

    @property
    def is_length(self) -> bool:
        """Whether Blender holds it in the scene's units. All other values are in the table's."""
        return self.unit == "m" and self.meaning != "real"

    @property
    def is_optional(self) -> bool:
        """Whether the effect chooses a number unless the artist gives one."""
        return self.fallback is None and self.type in ("integer", "number", "vector")

    @property
    def picks_objects(self) -> bool:
        return self.type == "names" and not self.meaning

    def parse(self, text: Optional[str]) -> Any:
        """A default or a preset's value, as its property holds it."""
        if text is None:
            return False if self.type == "bool" else None
        if self.type == "vector":
            vector = [float(each) for each in text.split(",")]
            is_color = self.meaning in ("color", "srgb")
            return tuple(vector if is_color else (Space.direction_to_blender(vector) + 0).tolist())
        if self.type == "bool":
            return text == "true"
        if self.type in ("number", "map"):
            return float(text)
        return int(text) if self.type == "integer" else text


@dataclass(frozen=True)
class Table:
    name: str
    summary: str
    parameters: dict[str, Parameter]
    presets: dict[str, dict[str, str]]

    def baseline(self, parameter: Parameter, preset: str) -> Any:
        """The value that the program takes when the flag is left out."""
        return parameter.parse(self.presets.get(preset, {}).get(parameter.name, parameter.fallback))

    def in_labels(self, text: str) -> str:
        """Rewrites a message about flags as one about the panel's settings."""
        def label(match: "re.Match[str]") -> str:
            parameter = self.parameters.get(match[2])
            return f'"{parameter.label}"{" off" if match[1] else ""}' if parameter else match[0]
        return re.sub(r"--(no-)?([a-z]+(?:-[a-z]+)*)", label, text)


def _read_table(effect: str, entry: dict[str, Any]) -> Table:
    parameters = []
    section = ""
    for each in entry["own"]:
        section = hints.SECTIONS[effect].get(each["name"], section)
        place = hints.MOVED.get(f"{effect}.{each['name']}", section)
        parameters.append(Parameter(effect, section=place, **each))
    parameters += [Parameter(effect, section=hints.SHARED_SECTION, **each)
                   for each in entry["shared"] if each["name"] in hints.SHARED]
    presets = {name: dict(pair.split("=") for pair in values.split())
               for name, values in entry["presets"].items()}
    return Table(effect, entry["summary"],
                 {each.name: each for each in parameters if each.full_name not in hints.LEFT_OUT},
                 presets)


_ENTRIES = json.loads(Path(__file__).with_name("parameters.json").read_text("utf-8"))
TABLES = {effect: _read_table(effect, _ENTRIES[effect]) for effect in hints.ICONS}
