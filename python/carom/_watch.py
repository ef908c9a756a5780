"""What the user sees of work: a progress bar while it goes on, and warnings after it."""

import sys
import warnings
from collections.abc import Callable

Progress = Callable[[float], object]


class RunWarning(UserWarning):
    """What the command line says on standard error: a failed run, no root, a missed expectation."""


def warn_of(notes: list[str], stacklevel: int) -> None:
    if notes:
        warnings.warn("\n".join(notes), RunWarning, stacklevel + 1)


class Display:
    """Tells `progress` the fraction done, or else draws a bar for work of over a second."""

    __slots__ = ("_progress", "_quiet", "_width")

    def __init__(self, quiet: bool, progress: Progress | None) -> None:
        self._progress = progress
        self._quiet = quiet
        self._width = 0

    def __call__(self, fraction: float, seconds: float, bar: str) -> None:
        if self._progress is not None:
            self._progress(fraction)
        elif seconds >= 1 and not self._quiet and _is_watched():
            self._width = max(self._width, len(bar))
            print(f"\r{bar:{self._width}}", end="", file=sys.stderr, flush=True)

    def erase(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
