"""A result's model of its noise: finding it, holding it through a gesture, and weights that follow from it."""

import math
from collections.abc import Callable

import numpy as np

from core.fitting.result import Result
from core.records import replace
from core.solver.noise.assessment import assess_noise, assess_pattern
from core.solver.noise.model import PLAIN_NOISE, NoiseLevel, NoiseModel
from core.solver.noise.variance import CONSTANT, POISSON
from core.solver.robust.noise_floor import least_noise, reading_noise
from core.solver.robust.s_estimate import Start
from core.solver.sample import Sample

_LEAST_COUNT = 0.01  # expected; a curve that touches 0 would otherwise give one point all the weight
_MOST_STEPS = 50  # five are usual
_SETTLED, _SETTLED_AMONG_MANY = 1e-7, 1e-2  # standard errors
_MANY_POINTS = 20_000


def assessed(ordinary: Result, sample: Sample, start: Start) -> Result:
    """A least-squares fit, with the noise that its residuals show."""
    sized = ordinary.fit.known_noise or ordinary.weights_from is not None
    try:
        scatter = assess_noise(
            ordinary.basis, ordinary.solution.coefficients, ordinary.error_root, sample, start, sized
        )
    except (np.linalg.LinAlgError, ArithmeticError):
        scatter = PLAIN_NOISE  # residuals that cannot be computed with are no evidence
    return replace(ordinary, scatter=_referred(scatter, ordinary), start=start)


def pattern_of(ordinary: Result) -> NoiseModel | None:
    """The noise of a fit whose points are known to be even and free of outliers, unless it needs the full search."""
    assert ordinary.sample is not None
    basis, points = ordinary.basis, ordinary.sample.used()
    floor = least_noise(points, ordinary.fit.known_noise, basis.only_approximates)
    floor = max(floor, reading_noise(points, points.y - ordinary.predict(points.x), floor))
    scatter = assess_pattern(basis, ordinary.solution.coefficients, ordinary.error_root, points, floor)
    return scatter and _referred(scatter, ordinary)


def _referred(scatter: NoiseModel, ordinary: Result) -> NoiseModel:
    return replace(scatter, reference=math.sqrt(ordinary.sse / ordinary.spare) if ordinary.spare > 0 else math.nan)


def with_robust_weights(robust: Result, scatter: NoiseModel) -> Result:
    """A robust fit, with the noise of the least-squares fit beside it."""
    if scatter.covariance and not scatter.correlated and robust.robustness:
        residuals = robust.weighted_residuals(scatter.covariance.points)
        covariance = scatter.covariance.reweighted(robust.robustness.weights(residuals))
        scatter = replace(scatter, covariance=covariance, reference=robust.noise)
    return replace(robust, scatter=scatter)


def holding_noise(result: Result, earlier: Result) -> Result:
    """With an earlier fit's noise, if that is of the same measurements, so that bands do not jump in a gesture."""
    changed = result.fit.differences(earlier.fit) & {"x", "y", "weighting", "weight_column", "robust"}
    if changed or result.document.source is not earlier.document.source or len(result.inputs) != len(earlier.inputs):
        return result
    return replace(result, scatter=earlier.scatter, weights_from=result.weights_from or earlier.weights_from)


def scatter_level(result: Result) -> NoiseLevel | None:
    """The likeliest size of the noise along x, unless that is even."""
    level = result.scatter.level
    return level if level and level.function is not CONSTANT else None


def rough_count_weights(sample: Sample) -> Sample:
    """From the measured counts, which bias a fit, but will do to start from."""
    return replace(sample, w=np.where(sample.w > 0, sample.w / (sample.y + 1), 0))


def poisson_level(result: Result, sample: Sample, refit: Callable[[Result, Sample], Result]) -> NoiseLevel:
    """Variances equal to the curve, which is refitted under them until it has the greatest Poisson likelihood."""
    tolerance = _SETTLED if sample.count <= _MANY_POINTS else _SETTLED_AMONG_MANY
    for _ in range(_MOST_STEPS):
        level = NoiseLevel(POISSON, 1.0, result.basis, result.solution.coefficients, _LEAST_COUNT, 0.0)
        weighted, before = level.evened(sample), result.curve
        result = refit(result, weighted)
        if result.curve.distance_from(before, weighted.used()) <= tolerance:
            break
    return level
