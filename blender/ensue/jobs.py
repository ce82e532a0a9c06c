"""Long work in short steps, between which Blender goes on answering the artist."""
import time
from dataclasses import dataclass
from typing import Callable, Generator, Iterator, NamedTuple, Optional

import bpy

from . import messages

# Seconds of work between two redraws: as long as the last redraw took, within these.
LEAST_SLICE, MOST_SLICE = 0.05, 0.5
NAP = 0.1  # seconds between two looks at a child process


class Step(NamedTuple):
    label: str
    share: float
    waits: bool = False  # on a child process, holding none of Blender's data


Steps = Generator[Step, None, None]


@dataclass
class Job:
    steps: Steps
    undo_name: str  # "" for work that the artist did not ask for
    step: Step = Step("Waiting", 0)
    has_begun: bool = False
    rested_at: float = 0

    @property
    def is_busy(self) -> bool:
        return self.has_begun and not self.step.waits


_jobs: dict[str, Job] = {}  # by the effect's key, oldest first
is_paused = False  # during a render


def labelled(label: str, shares: Iterator[float]) -> Steps:
    try:
        for share in shares:
            yield Step(label, share)
    finally:
        getattr(shares, "close")()


def of(key: str) -> Optional[Job]:
    return _jobs.get(key)


def is_baking(key: str) -> bool:
    return key in _jobs and bool(_jobs[key].undo_name)


def any_is_busy() -> bool:
    return any(job.is_busy for job in _jobs.values())


def start(key: str, steps: Steps, undo_name: str = "") -> None:
    cancel(key)
    messages.of_job(key).clear()
    _jobs[key] = Job(steps, undo_name)
    if not bpy.app.timers.is_registered(tick):
        bpy.app.timers.register(tick)


def cancel(key: str) -> None:
    job = _jobs.pop(key, None)
    if job:
        with messages.of_job(key).catching():
            job.steps.close()


def cancel_all(chosen: Callable[[Job], bool] = lambda _: True, why: str = "") -> None:
    for key in [key for key, job in _jobs.items() if chosen(job)]:
        cancel(key)
        messages.of_job(key).error = why


def _advance(key: str) -> bool:
    """False once the job is over."""
    job, now = _jobs[key], time.monotonic()
    deadline = now + min(max(now - job.rested_at if job.is_busy else 0, LEAST_SLICE), MOST_SLICE)
    job.has_begun = True
    with messages.of_job(key).catching():
        for job.step in job.steps:
            if job.step.waits or time.monotonic() > deadline:
                job.rested_at = time.monotonic()
                return True
    del _jobs[key]
    return False


def finish(key: str) -> None:
    """Blocks until the job is over, for scripts."""
    try:
        while key in _jobs and _advance(key):
            if _jobs[key].step.waits:
                time.sleep(NAP / 10)
    finally:
        cancel(key)


def _push_undo(name: str) -> None:
    for window in bpy.context.window_manager.windows[:1]:
        with bpy.context.temp_override(window=window):
            bpy.ops.ed.undo_push(message=name)


def redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                for region in area.regions:
                    if region.type == "UI":
                        region.tag_redraw()


def tick() -> Optional[float]:
    """Two jobs that both set the frame would mislead each other, so they take turns."""
    for key, job in list(_jobs.items()):
        may_go = key in _jobs and not is_paused and (job.is_busy or not any_is_busy())
        if may_go and not _advance(key) and job.undo_name and not bpy.app.background:
            _push_undo(job.undo_name)
    redraw()
    return None if not _jobs else 0.001 if any_is_busy() and not is_paused else NAP


def stop() -> None:
    cancel_all()
    if bpy.app.timers.is_registered(tick):
        bpy.app.timers.unregister(tick)
