"""Ensue in Blender: chop, contact, plates and liquid."""
from . import handlers, operators, panels, properties

bl_info = {
    "name": "Ensue",
    "description": "Chop, contact, plates and liquid from an animated scene",
    "author": "The Ensue authors",
    "version": (0, 0, 0),  # the build fills it in
    "blender": (3, 4, 0),
    "location": "3D Viewport > Sidebar > Ensue",
    "category": "Physics",
}

_PARTS = (properties, operators, panels, handlers)


def register() -> None:
    for part in _PARTS:
        part.register()


def unregister() -> None:
    for part in reversed(_PARTS):
        part.unregister()
