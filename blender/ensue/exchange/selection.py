"""Which objects an export holds, and where they are at the current frame."""
from typing import Any, Iterable, Iterator, NamedTuple, Optional

SURFACES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}
NO_ID = 2**31 - 1  # fills the unused end of an instance's persistent_id


class Appearance(NamedTuple):
    key: tuple[Any, ...]  # the same at every frame
    thing: Any  # evaluated; an instance's lasts only until the next is asked for
    matrix: Any
    instancer: Any  # None for an object that is really there


def collections_of(view_layer: Any) -> Iterator[tuple[Any, tuple[str, ...], bool]]:
    """Each, with its own and its ancestors' names, and whether it renders."""
    waiting: list[tuple[Any, tuple[str, ...], bool]] = [(view_layer.layer_collection, (), True)]
    for layer, names, renders in waiting:
        yield layer.collection, names, renders
        waiting += [(child, (child.name, *names),
                     renders and not child.exclude and not child.collection.hide_render)
                    for child in layer.children]


def _lineage(thing: Any) -> Iterator[Any]:
    while thing:
        yield thing
        thing = thing.parent


def _shows_own_surface(thing: Any) -> bool:
    is_pattern = thing.parent and thing.parent.instance_type in ("VERTS", "FACES")
    return (thing.type in SURFACES and not is_pattern
            and (thing.show_instancer_for_render or not thing.is_instancer))


def _is_own_surface(instance: Any, path: tuple[int, ...]) -> bool:
    """Blender lists the surface of a curve or a text a second time, as an instance."""
    return bool(instance.parent.type != "MESH" and path == (0,)
                and instance.object.original == instance.parent.original)


class Selection:
    """Holds names and no objects, since an undo between two steps would free those."""

    def __init__(self, view_layer: Any, chosen: Optional[Iterable[Any]], grouped: bool) -> None:
        self._follows_visibility, self._grouped = chosen is None, grouped
        roots = {thing.name_full for thing in chosen or ()}
        self._collections: dict[str, list[str]] = {}
        self.names: set[str] = set()
        for collection, names, renders in collections_of(view_layer):
            for thing in collection.objects:
                self._collections.setdefault(thing.name_full, []).extend(names)
                if (renders if chosen is None else
                        any(each.name_full in roots for each in _lineage(thing))):
                    self.names.add(thing.name_full)

    def members(self, scene: Any) -> list[Any]:
        return sorted((thing for thing in scene.objects if thing.name_full in self.names),
                      key=lambda thing: str(thing.name_full))

    def groups(self, appearance: Appearance) -> list[str]:
        """The names that select it besides its own: ancestors, their bones, and collections."""
        thing = (appearance.instancer or appearance.thing).original
        if not self._grouped:
            return [thing.name] if appearance.instancer else []
        names = [appearance.thing.original.name]
        for each in _lineage(thing):
            names.append(each.name)
            if each.parent_type == "BONE" and each.parent and each.parent.type == "ARMATURE":
                bone = each.parent.data.bones.get(each.parent_bone)
                names += [joint.name for joint in _lineage(bone)]
        names += self._collections[thing.name_full]
        return list(dict.fromkeys(names))[0 if appearance.instancer else 1:]

    def _shows(self, thing: Any) -> bool:
        return not (self._follows_visibility and thing.hide_render)

    def appearances(self, scene: Any, graph: Any) -> Iterator[Appearance]:
        for original in self.members(scene):
            thing = original.evaluated_get(graph)
            if _shows_own_surface(thing) and self._shows(thing):
                yield Appearance((original.name_full,), thing, thing.matrix_world, None)
        for instance in graph.object_instances:
            if not instance.is_instance or instance.object.type != "MESH":
                continue
            instancer = instance.parent.original.name_full
            path = tuple(each for each in instance.persistent_id if each != NO_ID)
            if (instancer in self.names and self._shows(instance.parent)
                    and self._shows(instance.object) and not _is_own_surface(instance, path)):
                yield Appearance((instancer, instance.object.original.name_full, path),
                                 instance.object, instance.matrix_world, instance.parent)
