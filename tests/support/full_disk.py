"""Runs the program as if the disk were nearly full."""
import resource
import signal
import subprocess

from support.cli import ENSUE


def run_with_room(folder, room, *words):
    """No file may pass `room` bytes. Temporary files go in `folder` too, so that any left show."""
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    return subprocess.run([ENSUE, *words], cwd=folder, env={"TMPDIR": folder},
                          preexec_fn=limit_files, capture_output=True, text=True, check=False)
