"""What Python adds to a study. Usage: overhead.py PROGRAM, which is built from in_memory.cpp."""

import math
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import carom

ROUNDS = 15


class Race:
    """Python and C++ take turns at the same study, and each is given its best time."""

    def __init__(self, program: "subprocess.Popen[str]") -> None:
        self._program = program

    def seconds(
        self, study: Callable[[], dict[str, Any]], kind_and_model: str, words: str, repeats: int = 1
    ) -> tuple[float, float]:
        assert self._program.stdin and self._program.stdout
        ours = theirs = math.inf
        for _ in range(ROUNDS):
            start = time.perf_counter()
            for _ in range(repeats):
                rows = study()
            ours = min(ours, (time.perf_counter() - start) / repeats)
            total = np.sum(list(rows.values())[-1])
            del rows
            print(kind_and_model, repeats, words, file=self._program.stdin, flush=True)
            seconds, their_total = map(float, self._program.stdout.readline().split())
            theirs = min(theirs, seconds)
            if not math.isclose(total, their_total):
                sys.exit(f"{kind_and_model} {words}: Python and C++ give different rows")
        return ours, theirs

    def sweep(self, name: str, low: float, runs: int, columns: str, threads: int) -> None:
        model = carom.load(name)
        options = f"--threads={threads}" + (f" --columns={columns}" if columns else "")
        text = f"{low}:1:{runs}"
        print(f"  {name}, {runs:.0e} runs, {columns or 'all columns'}, {threads} thread(s)")
        for form, e, word in ("range", text, "e"), ("array", np.linspace(low, 1, runs), "@e"):
            study = partial(model.sweep, e=e, columns=columns or None, threads=threads)
            ours, theirs = self.seconds(study, f"sweep {name}", f"{word}={text} {options}")
            print(
                f"    {form:16} {ours / runs * 1e9:8.1f} against {theirs / runs * 1e9:8.1f} ns"
                f" {ours / theirs - 1:+7.1%}  limit 10%: {verdict(ours < 1.1 * theirs)}"
            )

    def run(self, e: float) -> None:
        chain = carom.load("chain")
        ours, theirs = self.seconds(lambda: chain.run(e=e), "run chain", f"e={e}", repeats=2000)
        print(
            f"  {f'chain, e = {e}':18} {ours * 1e6:8.1f} against {theirs * 1e6:8.1f} us"
            f"          limit 20: {verdict(ours < 20e-6)}"
        )


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def main() -> None:
    pipe = subprocess.PIPE
    with subprocess.Popen(sys.argv[1], stdin=pipe, stdout=pipe, text=True) as program:
        race = Race(program)
        print("\nA sweep in Python, against the same in C++ (a run)")
        for threads in (1, 2):
            race.sweep("chain", 0.18, 10**6, "", threads)
            race.sweep("chain", 0.18, 10**7, "collisions,v4", threads)
            race.sweep("ball", 0.8, 2000, "", threads)
        print("\nOne run in Python, against one in C++")
        race.run(0.5)
        race.run(0.2)


if __name__ == "__main__":
    main()
