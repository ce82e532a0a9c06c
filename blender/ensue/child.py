"""Runs the add-on's own copy of the program, without waiting for it."""
import atexit
import os
import signal
import subprocess
from pathlib import Path
from typing import Callable, Iterator

from .jobs import Step
from .messages import Problem

BINARIES = Path(__file__).resolve().with_name("bin")
PATIENCE = 2  # seconds for the program to stop in good order
PREFIX, WARNING = "ensue: ", "ensue: warning: "


def program() -> str:
    path = BINARIES / "ensue"
    if not path.is_file():
        raise Problem(f"{path} is missing; install build/ensue-blender.zip, not its source folder")
    if not os.access(path, os.X_OK):  # Blender unpacks files without their permissions
        try:
            path.chmod(0o755)
        except OSError as error:
            raise Problem(f"{path} cannot be run; have its owner make it executable") from error
    return str(path)


def last_words(log: str, status: int) -> str:
    """Why the program failed."""
    if status < 0:
        return (f"the program was stopped ({signal.strsignal(-status)}); if memory ran out, "
                "lower the detail")
    lines = [line for line in log.splitlines() if not line.startswith(("progress ", WARNING))]
    return " ".join(lines).removeprefix(PREFIX) or f"the program failed with status {status}"


def _stop(process: "subprocess.Popen[bytes]") -> None:
    process.terminate()
    try:
        process.wait(PATIENCE)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def run(words: list[str], folder: Path, warn: Callable[[str], None]) -> Iterator[Step]:
    """Closing it stops the program. The log stays in `folder`."""
    with open(folder / "log.txt", "wb") as output, open(folder / "log.txt", "rb") as log:
        process = subprocess.Popen([program(), *words, "--progress", "--quiet"], cwd=folder,
                                   stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        atexit.register(process.terminate)
        try:
            step, unread, status = Step("Starting", 0, waits=True), b"", None
            while status is None:
                yield step
                status = process.poll()
                *lines, unread = (unread + log.read()).split(b"\n")
                for line in (each.decode(errors="replace") for each in lines):
                    if line.startswith("progress "):
                        _, share, stage = line.split(" ", 2)
                        step = Step(stage.capitalize(), float(share), waits=True)
                    elif line.startswith(WARNING):
                        warn(line.removeprefix(WARNING))
        finally:
            atexit.unregister(process.terminate)
            _stop(process)
    if status:
        raise Problem(last_words((folder / "log.txt").read_text("utf-8", "replace"), status))
