"""Reasons not to trust a minimum: it lies at infinity, or another one fits as well."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from core.arrays import EPSILON, Floats, Mask
from core.formula.tree import OPERATIONS, Apply, Node, evaluate
from core.solver.nonlinear.batch import Batch
from core.solver.nonlinear.constraints import Constraints, Region, names_of
from core.solver.nonlinear.descent import RANK_TOLERANCE, descend, linearisation
from core.solver.nonlinear.function import Function
from core.solver.nonlinear.natural import natural
from core.solver.nonlinear.outcome import Outcome
from core.solver.sample import Sample

_AS_GOOD = 4.0  # the rise in the SSE, in variances of the noise, that is two standard errors
_VAGUE = 3.0  # a standard error this many times the value marks a parameter that may be running off
_LOOSE = 0.3  # and one that may have no upper limit: its reciprocal is then within about three errors of 0
_ROUNDING_POINTS = 100
_DISTURBANCE = 1e-13  # far above the rounding, and yet small enough to act in proportion
_NOTICEABLE = 1e-3  # of the noise
UNDERFLOWING = 1e-290  # a derivative; its reciprocal is a value that is about to overflow
_SHRINKAGES = 10.0 ** -np.arange(2, 308, 2)
_MOST_DOUBTED = 6  # each costs three descents


def unit_covariance_root(function: Function, sample: Sample, region: Region, values: Floats) -> Floats:
    """L, with a row for each parameter, such that L·Lᵀ is their covariance for unit noise. Huge where undetermined."""
    return covariance_root_of(linearisation(function, sample, region)(values)[:-1, :-1], region)


def covariance_root_of(r: Floats, region: Region) -> Floats:
    """The same, from the triangle of the free parameters' Jacobian."""
    root = np.zeros((len(region.lower), len(r)))
    if len(r) and np.isfinite(r).all():
        norms = np.maximum(np.hypot.reduce(r, axis=0), UNDERFLOWING)
        _, singular, directions = np.linalg.svd(r / norms)
        root[region.free] = directions.T / np.maximum(singular, RANK_TOLERANCE) / norms[:, None]
    return root


def _least_variance(points: Sample) -> float:
    """On exact data, differences in the SSE below this are only those of the arithmetic."""
    return float(points.w @ (1e-5 * (points.y - points.y.mean())) ** 2 + points.w @ (1e-12 * points.y) ** 2) or 1e-300


def follows_rounding(function: Function, ordered: Sample, found: Outcome) -> bool:
    """Whether the formula cancels so badly at these values that its rounding is part of the fit.

    Every intermediate result is disturbed a little, as in Monte Carlo arithmetic, to see how far the curve moves.
    """
    few, random = ordered[:: len(ordered) // _ROUNDING_POINTS + 1], np.random.default_rng(0)
    given = dict(zip((*function.inputs, *function.parameters), (*few.x, *found.values), strict=True))

    def disturbed(node: Node) -> Any:
        if not isinstance(node, Apply):
            return evaluate(node, given)
        value = OPERATIONS[node.operation](*map(disturbed, node.arguments))
        # A whole exponent must stay whole, and a constant is the same at every point anyway.
        return value * (1 + _DISTURBANCE * random.uniform(-1, 1, len(few))) if np.ndim(value) else value

    moved = np.nan_to_num(disturbed(function.tree) - function(few.x, found.values)) * (EPSILON / _DISTURBANCE)
    variance = max(found.sse, _least_variance(ordered)) / len(ordered)
    return bool(np.mean(few.w * moved**2) > _NOTICEABLE**2 * variance)


def runaways(function: Function, ordered: Sample, constraints: Constraints, best: Outcome) -> tuple[str, ...]:
    """The parameters that fit no worse when they are made much larger, but do when they are made much smaller.

    So would one that has only been stopped by the end of the numbers.
    """
    free = constraints.region(function).free
    stopped = names_of(function, free[np.abs(best.values[free]) > 1 / UNDERFLOWING])
    return tuple(dict.fromkeys(stopped + _open_upwards(function, ordered, constraints, best, _VAGUE, (1e-4, 1e-2))))


@np.errstate(all="ignore")
def reined_in(function: Function, points: Sample, region: Region, values: Floats) -> Floats:
    """The same curve to its last digits, with no parameter far larger than it takes to lose all effect.

    A step along a vanishing derivative can leap to 1e200, from where nothing shows that smaller values fit worse.
    """
    few, values = points[:: len(points) // _ROUNDING_POINTS + 1], values.copy()
    curve = function(few.x, values)

    def are_same(index: int, sizes: Floats) -> Mask:
        trials = np.tile(values, (len(sizes), 1))
        trials[:, index] = sizes
        same = (np.abs(function(few.x, trials) - curve) <= 4 * EPSILON * np.abs(curve)).all(axis=1)
        return np.asarray(same & (region.lower[index] <= sizes) & (sizes <= region.upper[index]))

    for index in region.nonlinear.tolist():
        sizes = values[index] * _SHRINKAGES
        if are_same(index, sizes[:1])[0] and not (same := are_same(index, sizes)).all():
            trial = np.where(np.arange(len(values)) == index, sizes[np.argmin(same) - 1], values)
            if np.allclose(function(points.x, trial), function(points.x, values), 8 * EPSILON, 0):
                values = trial
    return values


def unlimited(function: Function, ordered: Sample, constraints: Constraints, best: Outcome) -> tuple[str, ...]:
    """The same, where the fit may be worse by as much as the noise allows."""
    return _open_upwards(function, ordered, constraints, best, _LOOSE, (_AS_GOOD, _AS_GOOD))


def _open_upwards(
    function: Function,
    ordered: Sample,
    constraints: Constraints,
    best: Outcome,
    vague: float,
    rises: tuple[float, float],
) -> tuple[str, ...]:
    """`rises` are those of the SSE, in variances of the noise, that are allowed at 10 and at 100 times the value."""
    region = constraints.region(function)
    spare = ordered.count - len(region.free)
    if spare <= 0 or not len(region.nonlinear):
        return ()
    variance = max(best.sse / spare, _least_variance(ordered))
    errors = np.hypot.reduce(unit_covariance_root(function, ordered, region, best.values), axis=1) * math.sqrt(variance)

    def rise(index: int, factor: float) -> float:
        value = float(best.values[index] * factor)
        if not region.lower[index] < value < region.upper[index]:
            return math.inf
        held = constraints.fixing(function.parameters[index], value)
        return (descend(function, ordered, best.values, held, 15, 0.01).sse - best.sse) / variance

    doubted = [index for index in region.nonlinear.tolist() if errors[index] > vague * abs(best.values[index]) > 0]
    return tuple(
        function.parameters[index]
        for index in doubted[:_MOST_DOUBTED]
        if rise(index, 10) < rises[0] and rise(index, 100) < rises[1] < rise(index, 1e-20)
    )


def rival_among(
    function: Function, ordered: Sample, constraints: Constraints, minima: Sequence[Outcome]
) -> Floats | None:
    """The first other minimum that is as good as the best within the noise, with worse fits between the two."""
    region, best = constraints.region(function), minima[0]
    spare = ordered.count - len(region.free)
    if spare <= 0:
        return None
    limit = best.sse * (1 + _AS_GOOD / spare)
    for other in minima[1:]:
        # Two ways to write one curve have one SSE.
        if other.converged and best.sse * (1 + 1e-3 / spare) < other.sse <= limit:
            mine, theirs = (natural(function, ordered, region, each.values) for each in (best, other))
            batch = Batch(function, ordered, region)
            between = batch.scored(mine + np.linspace(0.1, 0.9, 5)[:, None] * (theirs - mine))
            if between.scores.max() * batch.unit * batch.unit > limit + _least_variance(ordered) and not runaways(
                function, ordered, constraints, other
            ):
                return theirs
    return None
