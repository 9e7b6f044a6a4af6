"""The place on a curve that is nearest to each point, with x and y each measured in its own σ."""

import numpy as np

from core.arrays import EPSILON, Floats
from core.solver.curve import Curve
from core.solver.sample import Sample

_MOST_STEPS = 60
NEAR = 1e-9  # the step in x̂, in its σ: the slope has few more digits


@np.errstate(all="ignore")
def nearest_points(curve: Curve, points: Sample, sigma: Floats, near: float = NEAR) -> tuple[Floats, Floats, Floats]:
    """Each point's x̂, effective weight and residual, by secant steps that are halved where they do not help."""
    x, y, w = points.x[0], points.y, points.w
    shift = np.zeros(len(x))  # (x̂ − x)/σx
    miss, slope = y - curve.at((x,)), np.where(sigma > 0, curve.slope_at((x,)) * sigma, 0)
    stiffness, moving = 1 + w * slope**2, np.flatnonzero(sigma > 0)
    for _ in range(_MOST_STEPS):
        pull = w[moving] * slope[moving] * miss[moving] - shift[moving]
        step = pull / stiffness[moving]
        going = np.abs(step) > near + 4 * EPSILON * np.abs(x[moving]) / sigma[moving]
        moving, pull, step = moving[going], pull[going], step[going]
        if not len(moving):
            break
        tried, weight = shift[moving] + step, w[moving]
        at = (x[moving] + tried * sigma[moving],)
        new_miss, new_slope = y[moving] - curve.at(at), curve.slope_at(at) * sigma[moving]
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
