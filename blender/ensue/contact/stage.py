"""All that the solver knows of a scene, as plain data, in Blender's axes and units."""
from typing import Any, NamedTuple, Optional

from ..exchange.cache import Array, Mesh


class Pose(NamedTuple):
    mesh: Mesh  # an array that has not changed is the same object as before
    matrix: Array


class Skin(NamedTuple):
    name: str
    members: list[int]  # positions in a moment's poses, as is every member below
    rests: list[Pose]


class Solid(NamedTuple):
    name: str
    member: int
    shape: str
    is_container: bool


class Part(NamedTuple):
    name: str
    skin: int
    weights: Array


class Stage(NamedTuple):
    """What lasts from frame to frame."""
    skins: list[Skin]
    carried: list[int]
    solids: list[Solid]
    parts: list[Part]
    has_ground: bool
    ground_heights: Optional[Array]


class Moment(NamedTuple):
    poses: list[Pose]
    settings: dict[str, Any]  # by flag
    prop_settings: list[dict[str, Any]]  # for each solid, each part and the ground
    maps: list[dict[str, Optional[Array]]]  # for each skin, by flag
    profile: Optional[Array]
