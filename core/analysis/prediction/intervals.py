"""Reading the curve: y with its intervals at given x, and the waves of a Fourier series."""

import math
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Mask
from core.fitting.bases import Fourier
from core.fitting.points import given_weights, weights_by_rule
from core.fitting.result import Result
from core.solver.sample import Inputs


@dataclass(frozen=True, eq=False)
class Prediction:
    y: Floats
    confidence: Floats  # half-width of the interval for the curve
    prediction: Floats  # and of that for one new point
    outside: Mask  # beyond the range of the included points


@np.errstate(all="ignore")
def predict(result: Result, x: Inputs) -> Prediction:
    y, error = result.predict(x), result.curve_error(x)
    new = np.hypot(error, point_noise(result, x, y))
    return Prediction(y, result.critical_value * error, result.critical_value * new, is_outside(result, x))


def is_outside(result: Result, x: Inputs) -> Mask:
    beyond = [(v < span.low) | (v > span.high) for v, span in zip(x, result.basis.spans, strict=True)]
    return np.asarray(np.any(beyond, axis=0))


@np.errstate(all="ignore")
def point_noise(result: Result, x: Inputs, y: Floats) -> Floats:
    """The SD of one new point, weighted as the fit would weight it, or as the points nearest in x are."""
    weighting = result.fit.weighting
    if weighting == "equal":
        return np.full(len(y), result.noise)
    if not result.fit.weight_columns:
        return np.asarray(result.noise / np.sqrt(weights_by_rule(weighting, x[0] if "x" in weighting else y)))
    rows = np.arange(0, len(result.document), len(result.document) // 2000 + 1)
    at, variances = result.inputs[0].values.take(rows), 1 / given_weights(result.document, result.fit, rows)
    known = np.isfinite(at) & np.isfinite(variances) & (variances > 0)
    at, variances = at[known], variances[known]
    if len(x) > 1 or not len(at):
        return np.full(len(y), result.noise * np.sqrt(variances.sum() / len(variances)))
    # Means over at most 30 stretches of x, so that the band does not follow every point's own σ.
    levels, group = np.unique(at, return_inverse=True)
    group = group * min(len(levels), 30) // len(levels)
    sizes = np.bincount(group)
    near = np.interp(x[0], np.bincount(group, at) / sizes, np.bincount(group, variances) / sizes)
    return np.asarray(result.noise * np.sqrt(near))


@dataclass(frozen=True)
class Wave:
    """Harmonic k as amplitude · cos(2πkx/P − phase), with the phase in radians."""

    harmonic: int
    amplitude: float
    amplitude_se: float
    phase: float
    phase_se: float
    crest: float  # the x of its peak nearest the middle of the data, which is well known even where x = 0 is far
    crest_se: float


@np.errstate(all="ignore")
def waves_of(result: Result) -> list[Wave]:
    if not isinstance(result.basis, Fourier):
        return []
    basis, waves = result.basis, []
    for k in range(1, basis.harmonics + 1):
        shown = len(result.values) - 2 * (basis.harmonics - k + 1) + np.arange(2)
        working = basis.waves.start + 2 * (k - 1) + np.arange(2)
        # The working coefficients count their phase from the middle of the data.
        *_, turn, turn_se = _polar(result.solution.coefficients[working], result.noise * result.error_root[working])
        length = basis.period / (k * math.tau)
        crest = basis.spans[0].middle + turn * length, turn_se * length
        waves.append(Wave(k, *_polar(result.values[shown], result.covariance_root[shown]), *crest))
    return waves


def _polar(pair: Floats, root: Floats) -> tuple[float, float, float, float]:
    """The length and the angle of two coefficients, each with its error."""
    (a, b), length = pair, np.hypot(*pair)
    along, across = np.linalg.norm(np.array([[a, b], [-b, a]]) / length @ root, axis=1)
    return float(length), float(along), math.atan2(b, a), float(across / length)
