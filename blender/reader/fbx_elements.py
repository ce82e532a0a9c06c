"""Looks into the tree that Blender parses an FBX file into."""
from typing import Any


def name_of(element: Any) -> str:
    return str(element.props[-2].split(b"\0")[0].decode("utf-8", "replace"))


def children(element: Any, kind: bytes) -> list[Any]:
    return [each for each in element.elems if each.id == kind]


def properties(element: Any) -> dict[bytes, Any]:
    return {each.props[0]: each.props[-1]
            for group in children(element, b"Properties70") for each in group.elems}


def fields(element: Any) -> dict[bytes, Any]:
    """Its children's values, in lists that can be changed."""
    return {each.id: each.props for each in element.elems}
