"""A file's animations, and which of them --clip means."""
from dataclasses import dataclass, field


@dataclass
class Clip:
    name: str
    first: int  # frames
    last: int


@dataclass
class Opened:
    """A file that is now Blender's scene."""
    clips: list[Clip]
    playing: int = 0
    is_timeline: bool = False  # the clip is the scene's range, in which nothing need move
    warnings: list[str] = field(default_factory=list)


def choose(clips: list[Clip], wanted: str) -> int:
    """The first, unless `wanted` is a name or an index. "Run" will do for "Armature|Run"."""
    names = [clip.name for clip in clips]
    if wanted in names:
        return names.index(wanted)
    if wanted.isdecimal() and int(wanted) < len(clips):
        return int(wanted)
    matches = [number for number, name in enumerate(names) if wanted in name.split("|")]
    if not wanted or len(matches) != 1:
        return 0
    clips[matches[0]].name = wanted
    return matches[0]
