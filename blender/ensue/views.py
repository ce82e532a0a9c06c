"""Shows the originals, the live result or the bake."""
from typing import Any

from . import effects, hiding, hints, messages
from .cast import Cast
from .contact import ellipsoids, profile, stand_ins
from .plates import preview

GUIDE_SWITCHES = ("show-cuts", "show-colliders")


def _show_collection(effect: Any, role: str, in_viewport: bool, in_render: bool) -> None:
    holder = getattr(effect.ensue, role)
    if holder and (holder.hide_viewport, holder.hide_render) != (not in_viewport, not in_render):
        holder.hide_viewport, holder.hide_render = not in_viewport, not in_render


def show(scene: Any, effect: Any) -> None:
    kind, view = effect.ensue.kind, effect.ensue.view
    settings = effects.settings_of(effect)
    is_baked = view == "BAKED" and bool(effects.objects_in(effect, "baked"))
    is_live = view == "LIVE" and bool(effects.objects_in(effect, "live"))
    is_preview = is_live and kind == "plates"  # which does not render
    has_guides = any(getattr(settings, name.replace("-", "_"), False) for name in GUIDE_SWITCHES)
    _show_collection(effect, "baked", is_baked, is_baked)
    _show_collection(effect, "live", is_live, is_live and not is_preview)
    _show_collection(effect, "guides", has_guides and (is_live or kind == "chop"), False)
    roles = hints.REPLACED[kind][:1 if is_preview else None] if is_baked or is_live else ()
    hiding.hide_only(scene, effect, Cast(scene, effect).members(*roles), not is_preview)


def refresh(effect: Any) -> None:
    """Brings what an effect has made into line with its pickers and switches."""
    scene = effects.scene_of(effect)
    if not scene:
        return
    with messages.of_live(effect.ensue.key).catching():
        if effect.ensue.kind == "contact":
            profile.prepare(effects.settings_of(effect))
            ellipsoids.prepare(effect)
            stand_ins.bind(scene, effect)
        if effect.ensue.kind == "plates":
            preview.prepare(effect)
        show(scene, effect)
    effect.update_tag()
