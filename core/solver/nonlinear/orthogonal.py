"""Errors in x, by orthogonal distance regression: the least Σ w·(y − f(x̂))² + ((x̂ − x)/σx)².

For any parameters each x̂ is found on its own. What is left is an ordinary problem, whose Jacobian is that at x̂ and
whose weights are 1/(σy² + f′²σx²).
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.arrays import EPSILON, NO_ROWS, Floats, blocks
from core.solver.nonlinear.constraints import Region
from core.solver.nonlinear.descent import CLOSE, minimise, triangle_of
from core.solver.sample import Inputs, Sample

_MOST_STEPS = 60
_SETTLED = 1e-10  # the step in x̂, in its σ
_MANY_POINTS = 16_000


@dataclass(frozen=True)
class SmoothCurve:
    """Of one input. Each takes (x,) and the parameters' values, as the methods of `Function` do."""

    value: Callable[[Inputs, Floats], Floats]
    jacobian: Callable[[Inputs, Floats], Floats]  # (parameters, points)
    slope: Callable[[Inputs, Floats], Floats]


@dataclass(frozen=True, eq=False)
class OrthogonalFit:
    values: Floats
    chi2: float
    converged: bool
    x: Floats  # adjusted; as measured in unused rows
    w: Floats  # effective; 0 in unused rows
    residuals: Floats  # y − f(x̂) − f′·(x − x̂), so that Σ w·r² is χ²; 0 in unused rows


@np.errstate(all="ignore")
def orthogonal_fit(
    curve: SmoothCurve, sample: Sample, sigma_x: Floats, start: Floats, region: Region | None = None, steps: int = 100
) -> OrthogonalFit:
    """`sample.w` is 1/σy², and σx may be 0. A good `start` is the fit that ignores the errors in x."""
    unbounded = np.full(len(start), math.inf)
    region = Region(-unbounded, unbounded, NO_ROWS) if region is None else Region(region.lower, region.upper, NO_ROWS)
    used = [block.start + np.flatnonzero(sample.w[block] > 0) for block in blocks(len(sample))]

    def columns(points: Sample, sigma: Floats, values: Floats) -> Floats:
        x, w, residuals = _nearest(curve, points, sigma, values)
        return np.asarray(np.vstack([curve.jacobian((x,), values)[region.free], residuals]) * np.sqrt(w))

    def triangle_at(values: Floats) -> Floats:
        return triangle_of(
            columns(sample[rows], sigma_x[rows], values) for _, rows in zip(blocks(len(sample)), used, strict=True)
        )

    tolerance = 1e-8 if sample.count <= _MANY_POINTS else CLOSE
    found = minimise(triangle_at, start, region, sample.count, steps, tolerance)
    x, w, residuals = sample.x[0].copy(), np.zeros(len(sample)), np.zeros(len(sample))
    for _, rows in zip(blocks(len(sample)), used, strict=True):
        x[rows], w[rows], residuals[rows] = _nearest(curve, sample[rows], sigma_x[rows], found.values)
    return OrthogonalFit(found.values, float(w @ residuals**2), found.converged, x, w, residuals)


def _nearest(curve: SmoothCurve, points: Sample, sigma: Floats, values: Floats) -> tuple[Floats, Floats, Floats]:
    """Each point's x̂, effective weight and residual, by secant steps that are halved where they do not help."""
    x, y, w = points.x[0], points.y, points.w
    shift = np.zeros(len(x))  # (x̂ − x)/σx
    miss, slope = y - curve.value((x,), values), np.where(sigma > 0, curve.slope((x,), values) * sigma, 0)
    stiffness, moving = 1 + w * slope**2, np.flatnonzero(sigma > 0)
    for _ in range(_MOST_STEPS):
        pull = w[moving] * slope[moving] * miss[moving] - shift[moving]
        step = pull / stiffness[moving]
        going = np.abs(step) > _SETTLED + 4 * EPSILON * np.abs(x[moving]) / sigma[moving]
        moving, pull, step = moving[going], pull[going], step[going]
        if not len(moving):
            break
        tried, weight = shift[moving] + step, w[moving]
        at = (x[moving] + tried * sigma[moving],)
        new_miss, new_slope = y[moving] - curve.value(at, values), curve.slope(at, values) * sigma[moving]
        new_pull = weight * new_slope * new_miss - tried
        before, after = weight * miss[moving] ** 2 + shift[moving] ** 2, weight * new_miss**2 + tried**2
        better = (after < before) | ((after <= before * (1 + 1e-6)) & (np.abs(new_pull) < np.abs(pull)))
        secant = np.fmax((pull - new_pull) / step, 0.1 * (1 + weight * new_slope**2))
        stiffness[moving] = np.where(better, secant, 2 * stiffness[moving])
        rows = moving[better]
        shift[rows], miss[rows], slope[rows] = tried[better], new_miss[better], new_slope[better]
    effective = w / (1 + w * slope**2)
    # The distance itself, which is right even where the curve has no tangent at x̂.
    residuals = np.copysign(np.sqrt((w * miss**2 + shift**2) / effective), miss + slope * shift)
    return x + shift * sigma, effective, residuals
