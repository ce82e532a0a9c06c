"""An effect's settings as the program's flags."""
from contextlib import contextmanager
from typing import Any, Iterator, Optional

import bpy

from . import effects, values
from .cast import Cast
from .exchange.mesh_reading import attribute_name
from .exchange.space import Space
from .fields import NO_PRESET
from .problems import Problem
from .tables import TABLES, Parameter
from .values import Source

Place = tuple[str, str]  # a flag's name, and the NAME of NAME=VALUE or ""
Texts = dict[Place, str]
MOST_RATE = TABLES["plates"].parameters["rate"].high or 0


def _spell(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple):
        return ",".join(map(_spell, value))
    return f"{value:.7g}" if isinstance(value, float) else str(value)  # as a float was typed


def has_own_pattern(settings: Any) -> bool:
    return (settings.pattern not in ("auto", "motion")
            or "VALUE" != settings.regions_source or "VALUE" != settings.lines_source
            or any(each.object for each in (*settings.curves, *settings.pieces)))


def steps_a_frame(settings: Any, space: Space) -> int:
    """Of plates. Their preview sees the skin only on frames, so their bake steps on frames too."""
    return max(int(min(settings.rate / space.fps + 0.5, MOST_RATE / space.fps)), 1)


class Flags:
    """Holds no Blender data, so that it can outlast an undo."""

    def __init__(self, scene: Any, effect: Any, cast: Cast) -> None:
        self._table, self._space = TABLES[effect.ensue.kind], Space(scene)
        self._key = effect.ensue.key
        # The files that the flags name, by the image's name and whether it holds colours.
        self.images: dict[tuple[str, bool], str] = {}
        self.groups: set[str] = set()
        self.objects: set[str] = set()  # named by a setting that is no picker
        settings = effects.settings_of(effect)
        self._targets = {each.thing.name: [member.name for member in cast.family(each.thing)]
                         for each in values.overrides(settings) if each.thing}
        self.texts = self._read(settings)
        self._keys: dict[int, Texts] = {}
        self._defaults = self._read_defaults(settings)
        self.names = {name: self._read_names(settings, cast, parameter)
                      for name, parameter in self._table.parameters.items()
                      if parameter.type == "names"}
        if self._table.name == "plates":
            self.texts["rate", ""] = repr(steps_a_frame(settings, self._space) * self._space.fps)
        if self._table.name == "plates" and has_own_pattern(settings):
            del self._defaults["count", ""]  # merely giving it breaks the pattern up
            if not settings.break_further:
                del self.texts["count", ""]

    @staticmethod
    def _read_names(settings: Any, cast: Cast, parameter: Parameter) -> list[str]:
        if parameter.picks_objects:
            return [thing.name for thing in cast.members(parameter.name)]
        return [each.text for each in getattr(settings, parameter.attribute) if each.text]

    def _text(self, parameter: Parameter, value: Any) -> str:
        if isinstance(value, Source) and value.kind == "IMAGE":
            is_color = parameter.meaning == "image"
            return self.images.setdefault((value.name, is_color), f"map-{len(self.images)}.png")
        if isinstance(value, Source):
            self.groups.add(value.name)
            return attribute_name(value.name)
        if parameter.meaning == "object":
            self.objects.add(value.name)
            return str(value.name)
        return _spell(values.to_ensue(parameter, value, self._space))

    def _read(self, settings: Any) -> Texts:
        found = [(parameter, "", values.read(settings, parameter))
                 for parameter in self._table.parameters.values() if parameter.type != "names"]
        for each in values.overrides(settings):
            value = values.read(each.holder, each.parameter, is_override=True)
            targets = self._targets.get(each.thing.name, []) if each.thing else [each.text]
            found += [(each.parameter, target, value) for target in targets]
        return {(parameter.name, target): self._text(parameter, value)
                for parameter, target, value in found if value is not None}

    def _read_defaults(self, settings: Any) -> Texts:
        """What need not be said. Some flags change other defaults just by being given."""
        defaults = {("preset", ""): NO_PRESET}
        for parameter in self._table.parameters.values():
            value = self._table.baseline(parameter, getattr(settings, "preset", ""))
            if value is not None and parameter.type != "preset":
                defaults[parameter.name, ""] = self._text(parameter, value)
        return defaults

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Notes the settings at each frame that is visited, whatever animates them."""
        def note(scene: Any, graph: Any) -> None:
            effect = next((each for each in effects.all_in(scene) if each.ensue.key == self._key),
                          None)
            if effect and effect.animation_data and not scene.frame_subframe:
                try:
                    settings = effects.settings_of(effect.evaluated_get(graph))
                    self._keys[scene.frame_current] = self._read(settings)
                except Problem:
                    pass  # the artist is changing a setting, which this bake will not use

        bpy.app.handlers.frame_change_post.append(note)
        try:
            yield
        finally:
            if note in bpy.app.handlers.frame_change_post:
                bpy.app.handlers.frame_change_post.remove(note)

    def _keyed(self, place: Place) -> Optional[str]:
        """FRAME:VALUE,... without the frames at which it rests; None if it never changes."""
        keys = [(frame, texts[place]) for frame, texts in sorted(self._keys.items())
                if place in texts]
        if not self._table.parameters[place[0]].keyable or len({text for _, text in keys}) < 2:
            return None
        return ",".join(f"{frame}:{text}" for at, (frame, text) in enumerate(keys)
                        if any(other != text for _, other in keys[max(at - 1, 0):at + 2]))

    def words(self) -> list[str]:
        words = [f"--{flag}={name}" for flag, names in self.names.items() for name in names]
        for (flag, target), text in self.texts.items():
            text = self._keyed((flag, target)) or text
            if text != self._defaults.get((flag, target)):
                words.append(f"--{flag}={target}={text}" if target else f"--{flag}={text}")
        return words
