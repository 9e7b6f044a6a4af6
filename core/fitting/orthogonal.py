"""Errors in x as well as y: the least Σ (Δy/σy)² + (Δx/σx)².

Each point is moved to its nearest place on the curve, and weighted by 1/(σy² + f′²σx²). The least-squares fit of those
points is a Gauss–Newton step, and for a line it is York's (1966) iteration.
"""

from collections.abc import Callable

import numpy as np

from core.arrays import Floats, blocks
from core.fitting.points import sigmas_of_x
from core.fitting.result import Result
from core.records import replace
from core.solver.curve import Curve
from core.solver.nearest import NEAR, nearest_points
from core.solver.sample import Sample

_MOST_STEPS = 100
_SETTLED, _SETTLED_AMONG_MANY = 1e-7, 0.02  # standard errors
_NEAR_AMONG_MANY = 1e-5  # σ of x; among a million points, that moves the curve by a hundredth of its error at most
_MANY_POINTS = 20_000
_ROUNDING = 1e-13  # of y


def with_errors_in_x(result: Result, sample: Sample, refit: Callable[[Result, Sample], Result]) -> Result:
    """From the fit that ignores them."""
    sigma = sigmas_of_x(result.document, result.fit, used=sample.w > 0)
    tolerance, near = (_SETTLED, NEAR) if sample.count <= _MANY_POINTS else (_SETTLED_AMONG_MANY, _NEAR_AMONG_MANY)
    for _ in range(_MOST_STEPS):
        adjusted, before = _adjusted(result.curve, sample, sigma, near), result.curve
        result, used = refit(result, adjusted), adjusted.used()
        rounding = _ROUNDING * np.linalg.norm(np.sqrt(used.w) * used.y)
        if result.curve.distance_from(before, used) <= tolerance + rounding:
            break
    else:
        doubt = "With the errors in x the fit did not settle, so do not trust its last digits."
        result = replace(result, notes=(*result.notes, doubt))
    return replace(result, sample=replace(sample, w=adjusted.w))


def _adjusted(curve: Curve, sample: Sample, sigma: Floats, near: float) -> Sample:
    x, y, w = sample.x[0].copy(), sample.y.copy(), np.zeros(len(sample))
    for block in blocks(len(sample)):
        rows = block.start + np.flatnonzero(sample.w[block] > 0)
        x[rows], w[rows], residuals = nearest_points(curve, sample[rows], sigma[rows], near)
        y[rows] = curve.at((x[rows],)) + residuals
    return Sample((x,), y, w)
