"""What Blender has just evaluated again."""
from typing import Any, Iterable

import bpy


class Changes:
    def __init__(self, graph: Any, is_new_frame: bool) -> None:
        self.graph, self.is_new_frame = graph, is_new_frame
        self._touched, self._reshaped, self._moved = set(), set(), set()
        for update in graph.updates:
            self._touched.add(update.id.original)
            if update.is_updated_geometry:
                self._reshaped.add(update.id.original)
            if update.is_updated_transform:
                self._moved.add(update.id.original)

    def touches(self, things: Iterable[Any]) -> bool:
        return self.is_new_frame or not self._touched.isdisjoint(things)

    def moves(self, things: Iterable[Any]) -> bool:
        """Whether the artist has moved any of these objects."""
        return not self.is_new_frame and not self._moved.isdisjoint(things)

    def reshapes(self, thing: Any) -> bool:
        return thing in self._reshaped

    def edits(self, things: Iterable[Any]) -> bool:
        """Whether the artist has modelled or painted any of these objects or images."""
        if self.is_new_frame:
            return False
        edited = (each if isinstance(each, bpy.types.Image) else each.data for each in things)
        return any(data in self._touched and getattr(data, "shape_keys", None) not in self._touched
                   for data in edited)
