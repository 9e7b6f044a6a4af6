"""λ of least leave-one-out error. Every candidate comes from one decomposition."""

from collections.abc import Callable

import numpy as np

from core.arrays import Floats
from core.solver.penalty import UNITLESS
from core.solver.problem import Problem
from core.solver.sample import Sample
from core.solver.search import scan

# With more points than this no single one has much leverage, and GCV stands in for leave-one-out.
MOST_FOR_LOO = 20_000
_BELOW, _ABOVE = 1e-4, 1e3  # times the least and the greatest squared singular value: λ then does nothing, and all
# Of the greatest. Smaller singular values are rounding, unless the terms themselves differ so in size.
_DEEPEST, _DEEPEST_AS_SHOWN = 1e-13, 1e-100
_NO_SLACK = 1e-12  # 1 − h below it is the rounding of 0


def ridge_range(problem: Problem) -> tuple[float, float]:
    """From a λ that changes next to nothing to one that leaves next to nothing, for the weights as given."""
    squares = problem.spectrum.sizes**2
    if not squares.size:
        return problem.weight_unit, problem.weight_unit
    deepest = _DEEPEST if problem.objective.penalty in UNITLESS else _DEEPEST_AS_SHOWN
    return float(max(squares.min() * _BELOW, squares.max() * deepest)), float(squares.max() * _ABOVE)


def prediction_error(problem: Problem, sample: Sample | None) -> Callable[[Floats], Floats]:
    """The leave-one-out RMSE as a function of many λ at once; the root of GCV on large data, or without a sample."""
    spectrum, count, weight = problem.spectrum, problem.triangle.count, problem.triangle.weight
    if sample is None or count > MOST_FOR_LOO:
        return lambda ridges: np.sqrt(spectrum.sse(ridges) / weight) / (1 - spectrum.parameters(ridges) / count)
    used = sample.used()
    root = np.sqrt(used.w)
    whitened = problem.basis.design_along(used.x, problem.whiten) * root[:, None]
    reached, along = whitened @ spectrum.reachable, whitened @ spectrum.directions
    # Residual and 1 − h at λ = 0, to which each λ adds: no difference of nearly equal numbers is taken.
    residual = root * (used.y - problem.offset) - reached @ problem.target
    slack = np.maximum(1 - np.einsum("ij,ij->i", reached, reached), 0)
    residual[slack < _NO_SLACK] = slack[slack < _NO_SLACK] = 0
    pull, share = along * spectrum.target, along**2

    def error(ridges: Floats) -> Floats:
        lost = spectrum.lost(ridges)
        deleted = (residual[:, None] + pull @ lost) / (slack[:, None] + share @ lost)
        return np.asarray(np.sqrt(np.einsum("ij,ij->j", deleted, deleted) / weight))

    return error


def least_error_ridge(problem: Problem, sample: Sample | None) -> tuple[float, bool, bool]:
    """For the weights as given; and whether it is at the bottom of its range, and at the top."""
    low, high = ridge_range(problem)
    ridge, at_end = scan(prediction_error(problem, sample), low, high, steps=64, zooms=2)
    return ridge, at_end and ridge <= 2 * low, at_end and ridge > 2 * low
