"""scipy's solve_ivp with DOP853 at 1e-12. serve.hpp says how a peer is asked and answers."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from math import cos, sin

from scipy.integrate import solve_ivp  # type: ignore

State = list[float]


@dataclass
class Wall:
    """An event for solve_ivp: the gap falls through zero."""

    gap: Callable[[State], float]
    terminal: bool = True
    direction: int = -1

    def __call__(self, _t: float, x: State) -> float:
        return self.gap(x)


def bounce(
    rates: Callable[[float, State], State],
    wall: Wall,
    strike: Callable[[State], State],
    x: State,
    until: float,
) -> float:
    t = 0.0
    while True:
        path = solve_ivp(rates, (t, until), x, "DOP853", events=wall, rtol=1e-12, atol=1e-12)
        t, x = path.t[-1], list(path.y[:, -1])
        if path.status != 1:
            return x[0]
        x = strike(x)


def oscillator(w: float, until: float) -> float:
    def rates(t: float, x: State) -> State:
        return [x[1], cos(w * t) - 0.1 * x[1] - x[0] - 0.5 * x[0] ** 3]

    return bounce(rates, Wall(lambda x: 0.5 - x[0]), lambda x: [x[0], -0.8 * x[1]], [0, 0], until)


def pendulum(start: float, until: float) -> float:
    def rates(_t: float, x: State) -> State:
        a, b, wa, wb = x
        s, c = sin(a - b), cos(a - b)
        upper = -wb * wb * s - 2 * 9.81 * sin(a)
        lower = (2 * (wa * wa * s - 9.81 * sin(b)) - c * upper) / (2 - c * c)
        return [wa, wb, (upper - c * lower) / 2, lower]

    def strike(x: State) -> State:
        a, b, wa, wb = x
        ra, rb = cos(a) - cos(a - b) * cos(b), 2 * cos(b) - cos(a - b) * cos(a)
        impulse = -2 * (cos(a) * wa + cos(b) * wb) / (cos(a) * ra + cos(b) * rb)
        return [a, b, wa + impulse * ra, wb + impulse * rb]

    wall = Wall(lambda x: sin(x[0]) + sin(x[1]) + 0.5)
    return bounce(rates, wall, strike, [start, 1.5, 0, 0], until)


def serve() -> None:
    for line in sys.stdin:
        name, until, *values = line.split()
        run = {"oscillator": oscillator, "pendulum": pendulum}.get(name)
        if run is None:
            print(0, flush=True)
            continue
        start = time.perf_counter()
        results = [run(float(value), float(until)) for value in values]
        print(time.perf_counter() - start, *results, flush=True)


if __name__ == "__main__":
    serve()
