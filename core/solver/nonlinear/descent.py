"""The nearest minimum, by Levenberg–Marquardt steps on the triangle of [√w·J | √w·r]. JᵀJ is never formed.

Linear parameters are not damped, and are solved for again before a step is given up, as in variable projection.
Convergence is judged by the step, which is known to twice as many digits as the SSE can show.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from core.arrays import EPSILON, Floats
from core.progress import checkpoint
from core.solver.binning import binned
from core.solver.nonlinear.constraints import NO_CONSTRAINTS, Constraints, Region, names_of
from core.solver.nonlinear.function import Function
from core.solver.nonlinear.outcome import Outcome
from core.solver.sample import Sample
from core.solver.triangle import upper_triangle
from core.stretches import over_stretches, stretch_length

# How near to the minimum is near enough, in standard errors.
EXACT = 1e-11
CLOSE = 1e-4

RANK_TOLERANCE = 1e-13  # directions that move the curve less than this, of the most, are left alone
_FIRST_DAMPING, _LEAST_DAMPING, _MOST_DAMPING = 1e-3, 1e-12, 1e30
_FAR_OFF = 1.2  # a start's misfit, over what the best linear parameters would leave
_AS_FORESEEN = 0.75
_SWINGING = 0.15  # a step with the minimum this near its middle gains little, and loses too little to be damped
_STEPS_PER_COLUMN = 2  # arrays that a formula holds on its way to each column
_CREEPING = 1e-11  # a gain in the misfit, as a share of it, that is not worth a damped step
_USUAL_STEPS = 4  # that settle a model that follows its points, from the minimum of a subset
_BINS, _WORTH_BINNING = 2**14, 4  # the second in points for each bin


class Descent(NamedTuple):
    values: Floats
    misfit: float  # √SSE
    converged: bool


def descend(
    function: Function,
    sample: Sample,
    values: Floats,
    constraints: Constraints = NO_CONSTRAINTS,
    steps: int = 200,
    tolerance: float = CLOSE,
) -> Outcome:
    """The local minimum from `values`, to within `tolerance` standard errors, in at most `steps` passes."""
    region = constraints.region(function)

    def on(points: Sample, start: Floats, most: int) -> Descent:
        return minimise(linearisation(function, points, region), start, region, sample.count, most, tolerance)

    binnable = sample.count > _WORTH_BINNING * _BINS and len(sample.x) == 1 and steps > _USUAL_STEPS
    found = on(sample, values, _USUAL_STEPS if binnable else steps)
    if binnable and not found.converged and found.misfit < math.inf:
        # A long way is gone on the means of narrow bins, whose minimum is all but the same unless they blur the curve.
        rough = on(binned(sample, _BINS), found.values, steps)
        closer = on(sample, rough.values, steps if rough.converged else _USUAL_STEPS)
        found = closer if closer.misfit <= found.misfit else on(sample, found.values, steps)
    sse = found.misfit * found.misfit
    return Outcome(found.values, sse, found.converged, names_of(function, region.touched(found.values)))


def linearisation(function: Function, sample: Sample, region: Region) -> Callable[[Floats], Floats]:
    """Gives the triangle of [√w·J | √w·r] at any values, with a column for each of the region's free parameters."""
    program = function.program(names_of(function, region.free))
    weighted = bool(((sample.w != 1) & (sample.w != 0)).any())
    width = _STEPS_PER_COLUMN * (len(region.free) + 1)

    def triangle(points: Sample, values: Floats) -> Floats:
        columns = function.stacked(program, points.x, values)
        np.subtract(points.y, columns[-1], out=columns[-1])
        if weighted:
            columns *= np.sqrt(points.w)
        return upper_triangle(columns.T)

    def of_all(values: Floats) -> Floats:
        parts = over_stretches(lambda rows: triangle(sample.used_among(rows), values), len(sample), width)
        return upper_triangle(np.concatenate(parts))

    return partial(triangle, sample.used()) if len(sample) <= stretch_length(width) else of_all


@np.errstate(all="ignore")
def minimise(
    triangle_at: Callable[[Floats], Floats], start: Floats, region: Region, count: int, steps: int, tolerance: float
) -> Descent:
    free, linear = region.free, len(region.linear)
    lower, upper = region.lower[free], region.upper[free]
    bounded = bool(np.isfinite(lower).any() or np.isfinite(upper).any())
    values = region.clipped(np.asarray(start, float))
    r = triangle_at(values)
    if 0 < linear < len(free) and math.inf > _misfit(r) > _FAR_OFF * math.hypot(*r[linear:, -1].tolist()):
        values = _projected(values, r, region)  # or the other parameters' columns would point the wrong way
        r = triangle_at(values)
    misfit = _misfit(r)
    if misfit == math.inf or not len(free):
        return Descent(values, misfit, misfit < math.inf)
    damping, growth, previous, fresh = 0.0, 4.0, 0.0, True
    stiffness = np.zeros(len(free))
    for _ in range(steps):
        checkpoint()
        if fresh:
            norms = np.hypot.reduce(r[:, :-1], axis=0)
            rounding = 4 * EPSILON * float(norms @ np.abs(values[free]))
            scales = np.where(norms > 0, norms, np.inf)
            newton = _step(r, scales)
            if bounded:
                # A parameter stays on its bound while the gradient, or else the step, presses it there.
                low, high = values[free] == lower, values[free] == upper
                for push in (r[:, -1] @ r[:, :-1], None) if (low | high).any() else ():
                    push = newton if push is None else push
                    scales = np.where((low & (push < 0)) | (high & (push > 0)), np.inf, scales)
                    newton = _step(r, scales)
            move = math.hypot(*(r[:, :-1] @ newton).tolist())
            # Steps shrink by a steady ratio, which says how much will be left after this one.
            left = move * min(1.0, 2 * move / previous) if previous else move
            error = misfit / math.sqrt(max(count - len(free), 1))
            if move <= rounding or (left <= tolerance * error and move < error):
                last = values.copy()
                last[free] += newton
                if _is_short(newton, values[free], norms, error, rounding) and (not bounded or region.holds(last)):
                    return Descent(last, math.sqrt(max(misfit - move, 0)) * math.sqrt(misfit + move), True)
                if move <= max(rounding, tolerance * error):
                    return Descent(values, misfit, True)
        step = newton
        if damping:
            # Each is damped by what it does that the linear ones cannot, and never by much less than before.
            stiffness = np.maximum(stiffness / 4, np.hypot.reduce(r[linear:, :-1], axis=0))
            step = _step(r, scales, math.sqrt(damping) * stiffness)
        trial = values.copy()
        trial[free] += step
        trial = region.clipped(trial) if bounded else trial
        tried = triangle_at(trial)
        if move < error and abs((share := _share_to_minimum(r, tried, (trial - values)[free])) - 0.5) < _SWINGING:
            # Large residuals bend the SSE more than the Jacobian shows, so full steps would swing to and fro.
            trial = values + share * (trial - values)
            tried = triangle_at(trial)
        reached = _misfit(tried)
        if linear and misfit < reached < math.inf and math.hypot(*tried[linear:, -1].tolist()) < misfit:
            trial = _projected(trial, tried, region)
            tried = triangle_at(trial)
            reached = _misfit(tried)
        # Where rounding hides the gain, an undamped step is good if the next one is shorter.
        hidden = not damping and reached <= misfit + rounding + 8 * EPSILON * misfit
        fresh = reached < misfit or (hidden and math.hypot(*tried[:-1, -1].tolist()) < math.hypot(*r[:-1, -1].tolist()))
        if fresh and move > error and (trial * values)[region.nonlinear].min(initial=0) < 0:
            # A change of sign may have leapt a pole, as from decay to growth, unless it gained what was foreseen.
            foreseen = math.hypot(*(r[:, -1] - r[:, :-1] @ step).tolist())
            fresh = misfit - reached > _AS_FORESEEN * (misfit - foreseen)
        if fresh:
            if damping and misfit - reached < _CREEPING * misfit and move > CLOSE * error and damping < _FIRST_DAMPING:
                return Descent(trial, reached, True)
            values, r, misfit, previous = trial, tried, reached, 0.0 if damping else move
            damping, growth = damping / 8 if damping > _LEAST_DAMPING and move > CLOSE * error else 0.0, 4.0
        elif damping > _MOST_DAMPING or linear == len(free) or np.array_equal(trial, values):
            return Descent(values, misfit, True)  # no step helps: a kink, or the limit of the arithmetic
        else:
            damping, growth = damping * growth or _FIRST_DAMPING, growth * 2
    return Descent(values, misfit, False)


def _projected(values: Floats, r: Floats, region: Region) -> Floats:
    """With the best linear parameters, from the triangle at these values."""
    linear, values = len(region.linear), values.copy()
    sizes = np.hypot.reduce(r[:, :linear], axis=0)
    values[region.linear] += _step(r[:, [*range(linear), -1]], np.where(sizes > 0, sizes, np.inf))
    return values


def _share_to_minimum(before: Floats, after: Floats, step: Floats) -> float:
    """How far along a step the SSE is least, from its slopes at the two ends. 1 unless the step passed that place."""
    first, last = (float(r[:, -1] @ (r[:, :-1] @ step)) for r in (before, after))
    return first / (first - last) if first > 0 > last > -math.inf else 1.0


def _is_short(step: Floats, values: Floats, norms: Floats, error: float, rounding: float) -> bool:
    """Whether a step can be taken untried. Along a flat valley a long one may seem to move the curve very little."""
    lengths = np.abs(step)
    return bool(((lengths <= 1e-3 * np.abs(values)) | (lengths * norms <= 0.1 * error + rounding)).all())


def _misfit(r: Floats) -> float:
    return math.hypot(*r[:, -1].tolist()) if np.isfinite(r).all() else math.inf


def _step(r: Floats, scales: Floats, damping: Floats | None = None) -> Floats:
    """The least-squares step of least scaled length. A parameter of infinite scale does not move."""
    matrix, target = r[:, :-1] / scales, r[:, -1]
    if damping is not None:
        matrix = np.vstack([matrix, np.diag(np.minimum(damping / scales, 1e150))])
        target = np.concatenate([target, np.zeros(len(scales))])
        sizes = np.maximum(np.hypot.reduce(matrix, axis=0), 1)
        matrix, scales = matrix / sizes, scales * sizes
    return np.asarray(np.linalg.lstsq(matrix, target, rcond=RANK_TOLERANCE)[0] / scales)
