"""The two ways of searching for a parameter that the model is not linear in."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from core.arrays import Floats
from core.solver.basis import Basis
from core.solver.design import WeightedDesign
from core.solver.problem import Problem
from core.solver.sample import Sample
from core.solver.triangle import reduce

_DAMPING = 1e-13  # of the largest column's square: above the rounding of XᵀX, which is then never singular
_IDLE_GAIN = 0.01  # in log-likelihood


def scan(score: Callable[[Floats], Floats], low: float, high: float, steps: int, zooms: int) -> tuple[float, bool]:
    """The positive value of least score on an ever finer logarithmic grid, and whether it is an end of the range."""
    grid = np.geomspace(low, high, steps)
    for _ in range(zooms + 1):
        best = int(np.argmin(np.nan_to_num(score(grid), nan=np.inf)))
        found = float(grid[best])
        grid = np.geomspace(grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)], min(steps, 17))
    return found, not low * 1.001 < found < high / 1.001


class Linearised(NamedTuple):
    """A fit at one value of a parameter, with the coefficients projected out."""

    sse: float
    step: float  # of Gauss–Newton, in the parameter


def gauss_newton(
    fit_at: Callable[[float], Linearised],
    start: float,
    stride: float,
    bounds: tuple[float, float],
    steps: int,
    tolerance: float = 1e-9,
) -> tuple[float, float]:
    """Minimise in one parameter. Returns it and the SSE.

    No step is longer than `stride`, and one shorter than `tolerance` strides is the last.
    """
    best, least, step, proposed = start, np.inf, 0.0, 0.0
    for _ in range(steps):
        value = float(np.clip(best + step, *bounds))
        if (fit := fit_at(value)).sse < least:
            # Large residuals make every step too short or too long by one factor, which the secant finds.
            shrinkage = (proposed - fit.step) / (value - best) if value != best else 0.0
            step = float(np.clip(fit.step / shrinkage if shrinkage > 0 else fit.step, -stride, stride))
            best, least, proposed = value, fit.sse, fit.step
        else:
            step /= 3
        if abs(step) < tolerance * stride or np.clip(best + step, *bounds) == best:
            return float(np.clip(best + step, *bounds)), least
    return best, least


def linearised(basis: Basis, sample: Sample) -> Linearised:
    """In the parameter of `basis.sensitivity`, by QR."""
    triangle = reduce(basis, sample).triangle
    problem = Problem(basis, triangle)
    solution = problem.solve(0)
    if (direction := basis.sensitivity(solution.coefficients)) is None:
        return Linearised(solution.sse, 0.0)
    return Linearised(solution.sse, problem.step_along(direction))


class TrialFit:
    """Least squares by the normal equations, refined once: for ranking many trials of nearly orthogonal columns.

    What the columns barely span is left out, so the SSE is never too low. No reported number comes from here.
    """

    def __init__(self, basis: Basis, points: Sample) -> None:
        self._design = design = WeightedDesign(basis, points)
        self._gram = np.asarray(sum(block.T @ block for _, block in design))
        self._gram += _DAMPING * self._gram.diagonal().max() * np.eye(basis.size)
        rough, residuals = self._projected(design.y)
        correction, self.residuals = self._projected(residuals)
        self.coefficients, self.sse = rough + correction, float(self.residuals @ self.residuals)

    def linearised(self, derivative: Callable[[slice, Floats], Floats]) -> Linearised:
        """`derivative` gives the curve's, times √w, from some rows and their block of √w·X. An idle step is 0."""
        slope = self._projected(np.concatenate([derivative(rows, block) for rows, block in self._design]))[1]
        pull, size = float(slope @ self.residuals), float(slope @ slope)
        worthwhile = pull**2 * len(slope) > 2 * _IDLE_GAIN * size * self.sse
        return Linearised(self.sse, pull / size if worthwhile else 0.0)

    def _projected(self, target: Floats) -> tuple[Floats, Floats]:
        """The coefficients, and what they leave."""
        coefficients = np.linalg.solve(self._gram, sum(target[rows] @ block for rows, block in self._design))
        return coefficients, np.concatenate([target[rows] - block @ coefficients for rows, block in self._design])


def rounded(value: float, digits: int) -> float:
    """A found value is used as it is shown, so that typing it in gives the same curve."""
    return float(f"{value:.{digits}g}")
