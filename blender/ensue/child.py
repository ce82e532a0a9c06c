"""Runs a child process, without waiting for it."""
import atexit
import subprocess
from pathlib import Path
from typing import Callable, Iterator

import bpy

from . import program
from .jobs import Step
from .problems import Problem

PATIENCE = 2  # seconds for it to stop in good order
PACKAGE = Path(__file__).absolute().parent
Warn = Callable[[str], None]


def _stop(process: "subprocess.Popen[bytes]") -> None:
    process.terminate()
    try:
        process.wait(PATIENCE)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def _run(command: list[str], folder: Path, warn: Warn) -> Iterator[Step]:
    """Closing it stops the process. The log stays in `folder`."""
    with open(folder / "log.txt", "wb") as output, open(folder / "log.txt", "rb") as log:
        process = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL,
                                   stdout=subprocess.DEVNULL, stderr=output)
        atexit.register(process.terminate)
        try:
            step, unread, status = Step("Starting", 0, waits=True), b"", None
            while status is None:
                yield step
                status = process.poll()
                *lines, unread = (unread + log.read()).split(b"\n")
                for line in (each.decode(errors="replace") for each in lines):
                    if line.startswith(program.PROGRESS):
                        _, share, stage = line.split(" ", 2)
                        step = Step(stage.capitalize(), float(share), waits=True)
                    elif line.startswith(program.WARNING):
                        warn(line.removeprefix(program.WARNING))
        finally:
            atexit.unregister(process.terminate)
            _stop(process)
    if status:
        log_text = (folder / "log.txt").read_text("utf-8", "replace")
        raise Problem(program.last_words(log_text, status))


def run_program(words: list[str], folder: Path, warn: Warn) -> Iterator[Step]:
    return _run([program.path(), *words, "--progress", "--quiet"], folder, warn)


def run_module(name: str, folder: Path, warn: Warn) -> Iterator[Step]:
    """One of the add-on's, in an empty Blender. A Blender that uses the system's Python may have
    quite another one as sys.executable."""
    code = ("import sys; sys.dont_write_bytecode = True; "
            f"sys.path.insert(0, {str(PACKAGE.parent)!r}); "
            f"from {PACKAGE.name}.{name} import main; main()")
    return _run([bpy.app.binary_path, "--background", "--factory-startup", "--python-exit-code",
                 "1", "--python-expr", code], folder, warn)
