"""Experiment scripts."""

import os
from pathlib import Path
from typing import NamedTuple

from . import _core
from ._watch import Display, Progress, warn_of


class Finding(NamedTuple):
    """One `expect` of a script, and what was found."""

    study: str
    quantity: str
    found: str
    expected: str
    within: str
    source: str
    met: bool


class ScriptResult(NamedTuple):
    folder: Path
    findings: list[Finding]
    notes: list[str]
    #: Whether every run succeeded and every expectation was met.
    ok: bool


def script(
    name_or_path: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    *,
    threads: int | None = None,
    simd: str | None = None,
    resume: bool = False,
    quiet: bool = False,
    progress: Progress | None = None,
) -> ScriptResult:
    """Runs a built-in script or a file into the folder `output`, by default results/NAME."""
    display = Display(quiet, progress)
    try:
        folder, findings, notes, failed = _core.script(
            os.fspath(name_or_path),
            None if output is None else os.fspath(output),
            None if threads is None else str(threads),
            simd,
            resume,
            display,
        )
    finally:
        display.erase()
    warn_of(notes, stacklevel=2)
    return ScriptResult(Path(folder), [Finding(*f) for f in findings], notes, not failed)


def replay(
    folder: str | os.PathLike[str],
    *,
    threads: int | None = None,
    simd: str | None = None,
    quiet: bool = False,
    progress: Progress | None = None,
) -> dict[str, bool]:
    """Runs a script again from its manifest, and says for each result whether its hash matches."""
    display = Display(quiet, progress)
    try:
        matches, notes = _core.replay(
            os.fspath(folder), None if threads is None else str(threads), simd, display
        )
    finally:
        display.erase()
    warn_of(notes, stacklevel=2)
    return matches


def scripts() -> dict[str, str]:
    """The built-in scripts, each with its title."""
    return _core.built_in_scripts()
