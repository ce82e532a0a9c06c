"""Writing to Blender's data from the thread of a render."""
import sys
import threading
import time
from typing import Callable

LONG_TURN = 1.0  # seconds
ATTEMPTS = 20


def undisturbed(work: Callable[[], None]) -> None:
    """Blender refuses every thread's writes while the main one is inside a panel's Python code.

    So that code is let run to its end whenever it has its turn. `work` is tried again if a panel
    gives way all the same, as it does when it reads a file.
    """
    if threading.current_thread() is threading.main_thread():
        work()
        return
    usual_turn = sys.getswitchinterval()
    sys.setswitchinterval(LONG_TURN)
    try:
        for attempt in range(1, ATTEMPTS + 1):
            time.sleep(0.001 * attempt)
            try:
                work()
                return
            except AttributeError:
                if attempt == ATTEMPTS:
                    raise
    finally:
        sys.setswitchinterval(usual_turn)
