"""Reading the curve: y with its intervals at given x."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Mask
from core.fitting.points import given_weights, weights_by_rule
from core.fitting.result import Result
from core.solver.sample import Inputs

_MOST_VARIANCES = 2000  # so that a band costs the same at any size
_STRETCHES = 30


@dataclass(frozen=True, eq=False)
class Prediction:
    y: Floats
    confidence: Floats  # half-width of the interval for the curve
    prediction: Floats  # and of that for one new point
    outside: Mask  # beyond the range of the included points


@np.errstate(all="ignore")
def predict(result: Result, x: Inputs) -> Prediction:
    y, error = result.predict(x), result.curve.error_at(x)
    new = np.hypot(error, point_noise(result, x, y))
    return Prediction(y, result.critical_value * error, result.critical_value * new, is_outside(result, x))


def is_outside(result: Result, x: Inputs) -> Mask:
    beyond = [(v < span.low) | (v > span.high) for v, span in zip(x, result.spans, strict=True)]
    return np.asarray(np.any(beyond, axis=0))


@np.errstate(all="ignore")
def point_noise(result: Result, x: Inputs, y: Floats) -> Floats:
    """The SD of one new point, weighted as the fit would weight it, or as the points nearest in x are."""
    weighting = result.fit.weighting
    if weighting == "equal":
        return np.full(len(y), result.noise)
    if not result.fit.weight_columns:
        return np.asarray(result.noise / np.sqrt(weights_by_rule(weighting, x[0] if "x" in weighting else y)))
    rows = np.arange(0, len(result.document), len(result.document) // _MOST_VARIANCES + 1)
    at, variances = result.inputs[0].values.take(rows), 1 / given_weights(result.document, result.fit, rows)
    known = np.isfinite(at) & np.isfinite(variances) & (variances > 0)
    at, variances = at[known], variances[known]
    if len(x) > 1 or not len(at):
        return np.full(len(y), result.noise * np.sqrt(variances.sum() / len(variances)))
    # Means over a few stretches of x, so that the band does not follow every point's own σ.
    levels, group = np.unique(at, return_inverse=True)
    group = group * min(len(levels), _STRETCHES) // len(levels)
    sizes = np.bincount(group)
    near = np.interp(x[0], np.bincount(group, at) / sizes, np.bincount(group, variances) / sizes)
    return np.asarray(result.noise * np.sqrt(near))
