"""A contact bake's child process: solves the frames of a recording that the point caches lack.

It runs in the bake's folder, and reports as the program does.
"""
import signal
import sys
from pathlib import Path

from .. import program
from ..problems import describe
from . import recording
from .point_caches import PointCache
from .solver import Solver


def _say(start: str, text: str) -> None:
    print(start + text, file=sys.stderr, flush=True)


def _solve(folder: Path) -> None:
    player = recording.Player(folder / recording.FILE)
    stage = player.read("stage")
    solver = Solver(stage, lambda text: _say(program.WARNING, text))
    members = {*stage.carried, *(member for skin in stage.skins for member in skin.members)}
    caches = {member: PointCache(folder, member) for member in members}
    frames = caches[0].frames
    for done, frame in enumerate(frames):
        if not all(cache.holds(frame) for cache in caches.values()):
            _say(program.PROGRESS, f"{done / len(frames):.3f} solving")
            moment = player.read(str(frame))
            for member, response in solver.solve(moment).items():
                caches[member].write(frame, moment.poses[member].mesh.points + response.offsets)


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that Blender clears up
    try:
        _solve(Path.cwd())
    except Exception as error:  # the interface shows no traceback, whatever went wrong
        _say(program.ERROR, describe(error))
        sys.exit(1)
