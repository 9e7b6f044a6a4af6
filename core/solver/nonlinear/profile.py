"""Profile intervals: how far each parameter can go, with the others refitted, before the SSE rises by a set amount."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from core.arrays import Floats
from core.solver.distributions import quantile
from core.solver.nonlinear.condensed import condensed, in_order
from core.solver.nonlinear.constraints import Constraints, Region
from core.solver.nonlinear.descent import RANK_TOLERANCE, descend, linearisation
from core.solver.nonlinear.doubts import UNDERFLOWING, covariance_root_of, unit_covariance_root
from core.solver.nonlinear.function import Function
from core.solver.nonlinear.outcome import Outcome
from core.solver.nonlinear.search import MANY_POINTS
from core.solver.sample import Sample
from core.solver.triangle import upper_triangle

_MOST_POINTS = 4000
_STAND_INS = 500
_NEAR = 2e-3  # the miss in √rise, as a share, from which the end is interpolated
_FARTHEST = 1e8  # in first steps: an end beyond this does not exist
_MOST_PROBES = 50
# A probe that is well inside after its first few steps would only creep on along a flat valley.
_STEPS, _WELL_INSIDE = (6, 34), 0.5
_NARROW = 1e-4  # of the distance from the centre, and from 0: a bracket at a leap in the profile


@np.errstate(all="ignore")
def profile_intervals(
    function: Function,
    sample: Sample,
    best: Outcome,
    constraints: Constraints,
    level: float,
    noise: float | Floats,
    dof: float,
    jacobian: Floats | None = None,
) -> Floats:
    """A row of (low, high) for each parameter, where the least SSE has risen by (t·noise)².

    An end that does not exist is infinite, and one that meets a bound is the bound. Both are NaN for a parameter that
    is fixed or about to overflow. `jacobian`, which saves a pass over the points, is any matrix whose columns have the
    inner products of those of √w·J.
    """
    region, values = constraints.region(function), best.values
    ends = np.full((len(values), 2), math.nan)
    rises = np.broadcast_to(noise, len(values)) * quantile(level, dof)
    if jacobian is None:
        root = unit_covariance_root(function, sample, region, values)
    else:
        root = covariance_root_of(upper_triangle(jacobian[:, region.free]), region)
    errors = np.hypot.reduce(root, axis=1)
    points, least, stretch = sample.used() if sample.count <= _MOST_POINTS else None, best.sse, np.ones(len(values))
    if points is None:
        # A few points on the curve itself give the profile its shape, and all the points give it its width.
        points = condensed(in_order(sample, MANY_POINTS), _STAND_INS, not function.angles)
        points = Sample(points.x, function(points.x, values), points.w * (sample.w.sum() / points.w.sum()))
        stretch = errors / np.hypot.reduce(unit_covariance_root(function, points, region, values), axis=1)
        least, stretch = 0.0, np.clip(np.nan_to_num(stretch, nan=1), 0.1, 10)
        if best.on_bound:
            points, least = _pressing(function, points, sample, region, values)
    rounding = 1e-13 * max(map(abs, sample.y_range)) * math.sqrt(sample.w.max())
    for index in region.free[np.abs(values[region.free]) < 1 / UNDERFLOWING].tolist():

        def probe(start: Floats, index: int = index, points: Sample = points) -> tuple[Floats, float]:
            held = constraints.fixing(function.parameters[index], float(start[index]))
            for steps in _STEPS:
                found = descend(function, points, start, held, steps, 0.01)
                start, height = found.values, math.sqrt(max(found.sse - least, 0)) / (rises[index] * stretch[index])
                if found.converged or not _WELL_INSIDE < height < math.inf:
                    break
            return start, height

        trace = root @ (root[index] / errors[index]) / errors[index]
        for side, (sign, bound) in enumerate(((-1, region.lower[index]), (1, region.upper[index]))):
            step = sign * rises[index] * errors[index]
            # An exact fit has no profile to follow.
            if rises[index] <= rounding or values[index] + step == values[index]:
                ends[index, side] = np.clip(values[index] + step, region.lower[index], region.upper[index])
            else:
                with suppress(np.linalg.LinAlgError):  # LAPACK's SVD can fail where many derivatives underflow
                    ends[index, side] = profile_end(probe, values, index, trace, step, bound, index in region.linear)
    return ends


def _pressing(
    function: Function, points: Sample, sample: Sample, region: Region, values: Floats
) -> tuple[Sample, float]:
    """Points on the curve, moved off it so that they press against a bound as hard as the sample; and their SSE."""
    r, root = linearisation(function, sample, region)(values), np.sqrt(points.w)
    sizes = np.hypot.reduce(r[:, :-1], axis=0) + np.finfo(float).tiny
    slopes = function.linearised(points.x, values)[1][region.free] * root / sizes[:, None]
    residuals = np.linalg.lstsq(slopes, r[:, -1] @ r[:, :-1] / sizes, rcond=RANK_TOLERANCE**0.5)[0]
    return Sample(points.x, points.y + residuals / root, points.w), float(residuals @ residuals)


def profile_end(
    probe: Callable[[Floats], tuple[Floats, float]],
    values: Floats,
    index: int,
    trace: Floats,
    step: float,
    bound: float,
    is_linear: bool,
) -> float:
    """Walks outwards, each fit starting from the last, until the probe's height passes 1; then closes in."""
    centre = float(values[index])
    if centre == bound:
        return bound
    if centre and abs(step) > abs(centre) and (not is_linear or abs(step) > 100 * abs(centre)):
        step = math.copysign(centre / 2, step)  # a vague rate or width changes the curve's nature within its own size
    inside, below, place, growth = values, 0.0, centre + step, 2.0
    outside, above, slow = math.nan, math.inf, False
    for _ in range(_MOST_PROBES):
        place = min(place, bound) if step > 0 else max(place, bound)
        if not math.isfinite(place):
            return bound
        start = inside + trace * (place - inside[index])
        start[index] = place
        found, height = probe(start)
        if height > 2:  # the others may have been thrown too far along the trace
            start = inside.copy()
            start[index] = place
            found, height = min((found, height), probe(start), key=lambda each: each[1])
        near = float(inside[index])
        if abs(height - 1) < _NEAR and (place != bound or height > 1):
            end = place + (1 - height) * (place - near) / (height - below)
            return min(end, bound) if step > 0 else max(end, bound)
        if height < 1:
            if place == bound or abs(place - centre) > _FARTHEST * max(abs(step), abs(centre)):
                return bound
            rate = (height - below) / (place - near)
            trace, inside, below = (found - inside) / (place - near), found, height
            if math.isnan(outside):
                wanted = (1 - height) / abs(rate) if rate * step > 0 else math.inf
                place, growth = place + math.copysign(min(wanted, growth * abs(place - centre)), step), growth * 1.5
                continue
        else:
            outside, above = place, height
        near = float(inside[index])
        if abs(outside - near) <= _NARROW * min(abs(near - centre), abs(near)):
            return near
        share = (1 - below) / (above - below)
        place = near + share * (outside - near)
        if slow or not share:
            small, large = sorted((abs(near), abs(outside)))
            wide = near * outside >= 0 and large > 10 * small and near != 0
            place = math.copysign(math.sqrt(max(small, 1e-6 * large) * large), near) if wide else (near + outside) / 2
        slow = not slow and abs(height - 1) > 0.1
    return bound if math.isnan(outside) else place
