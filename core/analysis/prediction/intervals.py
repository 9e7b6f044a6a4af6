"""Reading the curve: y with its intervals at given x."""

import numpy as np

from core.arrays import Floats, Mask
from core.document.settings import WEIGHTINGS_BY_RULE
from core.fitting.points import given_weights
from core.fitting.result import Result
from core.records import Record
from core.solver import distributions
from core.solver.sample import Inputs

_MOST_VARIANCES = 2000  # so that a band costs the same at any size
_STRETCHES = 30  # of x, over each of which they are averaged


class Prediction(Record, eq=False):
    y: Floats
    confidence: Floats  # half-width of the interval for the curve
    prediction: Floats  # and of that for one new point, or the mean of some replicates
    outside: Mask  # beyond the range of the included points


@np.errstate(all="ignore")
def predict(result: Result, x: Inputs, replicates: int = 1) -> Prediction:
    y, error = result.predict(x), result.curve.error_at(x)
    return Prediction(
        y, result.critical_value * error, prediction_half_width(result, x, y, error, replicates), is_outside(result, x)
    )


def prediction_half_width(result: Result, x: Inputs, y: Floats, error: Floats, replicates: int = 1) -> Floats:
    """Given the curve's value and error at x. The curve and the new point each have their own degrees of freedom."""
    covariance = result.allowed_for.covariance
    critical = distributions.quantile(
        result.fit.level, min(covariance.point_dof, result.dof) if covariance else result.dof
    )
    return np.asarray(np.hypot(result.critical_value * error, critical * point_noise(result, x, y) / replicates**0.5))


def is_outside(result: Result, x: Inputs) -> Mask:
    beyond = [(v < span.low) | (v > span.high) for v, span in zip(x, result.spans, strict=True)]
    return np.asarray(np.any(beyond, axis=0))


@np.errstate(all="ignore")
def point_noise(result: Result, x: Inputs, y: Floats) -> Floats:
    """The SD of one new point."""
    noise = result.allowed_for
    sd = noise.level.at(x) * (result.noise / noise.reference) if noise.level else result.noise
    return np.asarray(sd * _relative_sd(result, x, y))


def _relative_sd(result: Result, x: Inputs, y: Floats) -> Floats:
    """One over the root of the weight that the fit would give a new point, or gives the points nearest in x."""
    if result.weights_from:
        return result.weights_from.at(x)
    if rule := WEIGHTINGS_BY_RULE.get(result.fit.weighting):
        return np.asarray(rule.weights(x[0] if rule.axis == "x" else y) ** -0.5)
    if not result.fit.weight_columns:
        return np.ones(len(y))
    rows = np.arange(0, len(result.document), len(result.document) // _MOST_VARIANCES + 1)
    at, variances = result.inputs[0].values.take(rows), 1 / given_weights(result.document, result.fit, rows)
    known = np.isfinite(at) & np.isfinite(variances) & (variances > 0)
    at, variances = at[known], variances[known]
    if len(x) > 1 or not len(at):
        return np.full(len(y), np.sqrt(variances.sum() / len(variances)))
    # Means over a few stretches of x, so that the band does not follow every point's own σ.
    levels, group = np.unique(at, return_inverse=True)
    group = group * min(len(levels), _STRETCHES) // len(levels)
    sizes = np.bincount(group)
    near = np.interp(x[0], np.bincount(group, at) / sizes, np.bincount(group, variances) / sizes)
    return np.asarray(np.sqrt(near))
