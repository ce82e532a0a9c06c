"""The add-on's own copy of the program, and what it says."""
import os
import signal
from pathlib import Path

from .problems import Problem

BINARIES = Path(__file__).resolve().with_name("bin")
ERROR, WARNING, PROGRESS = "ensue: ", "ensue: warning: ", "progress "  # how its lines start


def path() -> str:
    file = BINARIES / "ensue"
    if not file.is_file():
        raise Problem(f"{file} is missing; install build/ensue-blender.zip, not its source folder")
    if not os.access(file, os.X_OK):  # Blender unpacks files without their permissions
        try:
            file.chmod(0o755)
        except OSError as error:
            raise Problem(f"{file} cannot be run; have its owner make it executable") from error
    return str(file)


def last_words(log: str, status: int) -> str:
    """Why it failed."""
    if status < 0:
        return (f"the program was stopped ({signal.strsignal(-status)}); if memory ran out, "
                "lower the detail")
    lines = [line for line in log.splitlines() if not line.startswith((PROGRESS, WARNING))]
    own = [line.removeprefix(ERROR) for line in lines if line.startswith(ERROR)]
    return " ".join(own or lines[-1:]) or f"the program failed with status {status}"
