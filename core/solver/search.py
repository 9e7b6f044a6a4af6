"""The two ways of searching for a parameter that the model is not linear in."""

from collections.abc import Callable

import numpy as np

from core.arrays import Floats
from core.solver.basis import Basis
from core.solver.problem import Problem
from core.solver.sample import Sample
from core.solver.triangle import reduce


def scan(score: Callable[[Floats], Floats], low: float, high: float, steps: int, zooms: int) -> tuple[float, bool]:
    """The positive value of least score on an ever finer logarithmic grid, and whether it is an end of the range."""
    grid = np.geomspace(low, high, steps)
    for _ in range(zooms + 1):
        best = int(np.argmin(np.nan_to_num(score(grid), nan=np.inf)))
        found = float(grid[best])
        grid = np.geomspace(grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)], min(steps, 17))
    return found, not low * 1.001 < found < high / 1.001


def gauss_newton(
    basis_at: Callable[[float], Basis],
    sample: Sample,
    start: float,
    stride: float,
    bounds: tuple[float, float],
    steps: int,
    tolerance: float = 1e-9,
) -> tuple[float, float]:
    """Minimise in one parameter, with the coefficients projected out. Returns it and the SSE.

    No step is longer than `stride`, and one shorter than `tolerance` strides is the last.
    """
    best, least, step = start, np.inf, 0.0
    for _ in range(steps):
        value = float(np.clip(best + step, *bounds))
        basis = basis_at(value)
        triangle = reduce(basis, sample).triangle
        solution = Problem(basis, triangle).solve(0)
        if solution.sse < least:
            best, least = value, solution.sse
            direction = basis.sensitivity(solution.coefficients)
            if direction is None:
                break
            moved = Problem(basis, triangle, extra=direction).solve(0).coefficients
            lead = np.argmax(np.abs(direction))
            step = float(np.clip(moved[lead] / direction[lead], -stride, stride))
        else:
            step /= 3
        if abs(step) < tolerance * stride or np.clip(best + step, *bounds) == best:
            return float(np.clip(best + step, *bounds)), least
    return best, least


def rounded(value: float, digits: int) -> float:
    """A found value is used as it is shown, so that typing it in gives the same curve."""
    return float(f"{value:.{digits}g}")
