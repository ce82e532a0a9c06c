"""Imports an FBX file with one of its takes, and mends what Blender's importer overlooks."""
from types import SimpleNamespace
from typing import Any, Optional

import bpy
import fbx_curves
from clips import Clip, Opened, choose
from exchange.cache import ExchangeError
from fbx_elements import children, name_of, properties
from fbx_shapes import Shapes

TICKS = 46186158000  # a second, unless the importer says otherwise
IGNORES_PARENTS_SCALE = 2  # an InheritType: Maya's "segment scale compensate"


def _describe_take(stack: Any, frames_a_tick: float) -> Clip:
    first, last = (round(properties(stack).get(key, 0) * frames_a_tick)
                   for key in (b"LocalStart", b"LocalStop"))
    return Clip(name_of(stack), first, max(first, last))


def _keyed_range() -> tuple[int, int]:
    ranges = [action.frame_range for action in bpy.data.actions] or [(0, 0)]
    return round(min(each[0] for each in ranges)), round(max(each[1] for each in ranges))


class _Import:
    """Stands in for two of the importer's functions, and calls them."""

    def __init__(self, wanted: str) -> None:
        try:
            from io_scene_fbx import import_fbx, parse_fbx
        except ImportError as error:
            raise ExchangeError(
                f"Blender {bpy.app.version_string}, at {bpy.app.binary_path}, has no FBX importer; "
                "put one from blender.org first on PATH") from error
        self.opened = Opened([])
        self.shapes: list[Shapes] = []
        self.refusal: Optional[ExchangeError] = None
        self._wanted = wanted
        self._sections: list[Any] = []
        self._parse, parse_fbx.parse = parse_fbx.parse, self._keep_elements
        self._read_takes = import_fbx.blen_read_animations
        import_fbx.blen_read_animations = self._read_one_take

    def elements(self, kind: bytes) -> list[Any]:
        return [each for section in self._sections for each in children(section, kind)]

    def _keep_elements(self, *arguments: Any) -> Any:
        root, version = self._parse(*arguments)
        self._sections = children(root, b"Objects")
        try:
            self.shapes = list(map(Shapes, self._sections, children(root, b"Connections")))
        except ExchangeError as error:
            self.refusal = error
            raise
        return root, version

    def _read_one_take(self, stack_template: Any, layer_template: Any, stacks: Any, scene: Any,
                       offset: float, scale: float, *ticks: int) -> None:
        """The importer forgets the takes' ranges, and mixes takes that move different objects."""
        opened, a_second = self.opened, ticks[0] if ticks else TICKS
        fps = scene.render.fps / scene.render.fps_base
        takes = [(key, (stack, layers)) for key, (stack, layers) in stacks.items()
                 if any(curves for _, curves in layers.values())]
        opened.clips = [_describe_take(stack[0], fps / a_second) for _, (stack, _) in takes]
        opened.playing = choose(opened.clips, self._wanted)
        if self._wanted != "all":
            takes = takes[opened.playing:][:1]
        if any(sum(bool(curves) for _, curves in layers.values()) > 1 for _, (_, layers) in takes):
            opened.warnings.append("Blender does not blend a take's layers; merge them and export "
                                   "it again")
        for curve in self.elements(b"AnimationCurve"):
            fbx_curves.resample(curve, a_second, fps)
        for shapes in self.shapes:
            shapes.share_out_curves()
        # It asks the scene only for its rate, and would take 23.976 frames a second for 24.
        exact = SimpleNamespace(render=SimpleNamespace(fps=fps, fps_base=1))
        self._read_takes(stack_template, layer_template, dict(takes), exact, offset, scale, *ticks)


def _mend_scale_inheritance(models: list[Any]) -> None:
    names = {name_of(each) for each in models
             if properties(each).get(b"InheritType") == IGNORES_PARENTS_SCALE}
    for armature in bpy.data.armatures:
        for bone in armature.bones:
            if bone.name in names and bone.parent:
                bone.inherit_scale = "NONE"


def _warn_of_deformers(deformers: list[Any], warnings: list[str]) -> None:
    kinds = {each.props[0] for skin in deformers for each in children(skin, b"SkinningType")}
    if b"DualQuaternion" in kinds:
        warnings.append("Blender blends a dual-quaternion skin linearly, so its joints are thinner")
    if any(deformer.props[-1] == b"VertexCacheDeformer" for deformer in deformers):
        warnings.append("Blender does not play its vertex cache; give Ensue the cache as .pc2")


def open_fbx(path: str, wanted: str) -> Opened:
    bpy.ops.wm.read_homefile(use_empty=True)
    job = _Import(wanted)
    try:
        bpy.ops.import_scene.fbx(filepath=path, anim_offset=0, use_image_search=False)
    finally:
        if job.refusal:  # the importer has put its own words in its place
            raise job.refusal
    for shapes in job.shapes:
        shapes.free_sliders()
    _mend_scale_inheritance(job.elements(b"Model"))
    _warn_of_deformers(job.elements(b"Deformer"), job.opened.warnings)
    for clip in job.opened.clips[job.opened.playing:][:1]:
        if wanted == "all" or clip.first == clip.last:
            clip.first, clip.last = _keyed_range()
    return job.opened
