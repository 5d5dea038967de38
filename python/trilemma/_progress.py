"""The display of a long call's progress."""

import sys
import time
from collections.abc import Callable
from typing import TypeAlias

# None shows progress in a terminal or a notebook. A callable receives each status.
Progress: TypeAlias = bool | Callable[[str], object] | None

DISPLAY_DELAY_SECONDS = 0.5
LINE_WIDTH = 78


def is_interactive() -> bool:
    return hasattr(sys.stderr, "isatty") and (sys.stderr.isatty() or "ipykernel" in sys.modules)


class ProgressDisplay:
    """Passes each status to a callable, or shows it on one line of the standard error."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._start_time = time.monotonic()
        self._line = ""

    def show_status(self, status: str) -> None:
        if callable(self._progress):
            self._progress(status)
            return
        seconds = time.monotonic() - self._start_time
        is_enabled = is_interactive() if self._progress is None else self._progress
        line = f"trilemma: {seconds:.0f} s  {status}"[:LINE_WIDTH]
        if is_enabled and seconds >= DISPLAY_DELAY_SECONDS and line != self._line:
            self._line = line
            print("\r" + line.ljust(LINE_WIDTH), end="", file=sys.stderr, flush=True)

    def clear_line(self) -> None:
        if self._line:
            print("\r" + " " * LINE_WIDTH, end="\r", file=sys.stderr, flush=True)
