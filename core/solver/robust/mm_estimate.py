"""SMDM estimation with the bisquare (Koller and Stahel 2011).

From the resistant start, reweighted least squares (Yohai's MM step); then a scale that allows for each point's
leverage, as the start's does not on few points; then reweighted least squares again.
"""

import math
from collections.abc import Callable

import numpy as np

from core.arrays import Floats, Rows, blocks
from core.records import Record
from core.solver.basis import Basis
from core.solver.problem import Solution
from core.solver.robust.acceleration import gain, step_ahead
from core.solver.robust.s_estimate import Start, bisquare_weights
from core.solver.sample import Sample
from core.solver.triangle import Reduction
from core.stretches import over_stretches

_EFFICIENT_TUNING = 4.685061  # 95% as precise as least squares, on normal noise
_MANY_POINTS, _SUBSET = 50_000, 30_000
MANY_TERMS = 200
_MOST_ROUNDS = 200  # a handful are usual
_SETTLED, _SUBSET_SETTLED, _SETTLED_IF_LARGE = 1e-7, 0.01, 0.05  # a round's move, in standard errors
_STALLED = 5  # rounds, which are enough to see their moves turn twice
_CONSISTENCY = 0.8280771  # the mean of a normal deviate's square, weighted by the bisquare
# A residual's SD is √(1 − a·h)·(1 − b·h) times the noise. The two are those of R's robustbase.
_LEVERAGE_TERMS = 0.9473684, 0.0900833
# The start's scale is widened by a share of the first over the square of the degrees of freedom, at most by the second.
_SMALL_SAMPLE, _WIDEST = 24.0, 1.5
_DISTRUSTED = 0.5  # a weight; good points are this far out once in a hundred
_LEAST_SLOPE = 0.1  # of the mean ψ′, which is divided by

Solver = Callable[[Sample], tuple[Reduction, Solution]]


class Robustness(Record, eq=False):
    scale: float  # of √w·r
    noise: float  # the noise that gives the reweighted fit the errors of an M-estimate
    count: int  # of points, those of weight 0 among them
    trust: float = 1.0  # the share of the degrees of freedom that the weights leave

    def weights(self, residuals: Floats) -> Floats:
        return robust_weights(residuals, self.scale)


def robust_weights(residuals: Floats, scale: float) -> Floats:
    """From 0 to 1, for each √w·r."""
    return bisquare_weights(residuals / (_EFFICIENT_TUNING * scale))


def scaled_residuals(basis: Basis, coefficients: Floats, sample: Sample, chosen: Rows | None = None) -> Floats:
    """√w·r in every row, or in those that are chosen, and 0 in unused ones."""
    residuals = np.empty(len(sample if chosen is None else chosen))

    def fill(rows: slice) -> None:
        block = sample[rows if chosen is None else chosen[rows]]
        np.subtract(block.y, basis.combined(block.x, coefficients), out=residuals[rows])
        if (block.w != 1).any():
            residuals[rows] = np.where(block.w > 0, np.sqrt(block.w) * residuals[rows], 0)

    over_stretches(fill, len(residuals), basis.breadth)
    return residuals


def representative(sample: Sample) -> Sample:
    """Enough of the points to bring a robust fit close."""
    return sample.subset(_SUBSET) if sample.count > _MANY_POINTS else sample


def reweight(start: Start, sample: Sample, solve: Solver, parameters: float) -> tuple[Reduction, Robustness]:
    """The reduction under the robust weights, once they have settled. `solve` fits reweighted points."""
    # On large data a subset gets close first, and the rest stops well within the coefficients' errors.
    few = representative(sample)
    tolerance = _SETTLED_IF_LARGE if few is not sample or start.basis.size > MANY_TERMS else _SETTLED
    # The least of many scales is too small on few points, and a good point left out by it would stay out.
    widening = min(_SMALL_SAMPLE / max(sample.count - parameters, 1) ** 2, _WIDEST)
    first = start._replace(scale=start.scale * (1 + widening))
    reduction, solution, _, residuals = _m_step(first, few, few, solve, tolerance if few is sample else _SUBSET_SETTLED)
    scale = max(_design_adaptive_scale(reduction, solution, few), start.floor)
    # The last factorisation already shows where the new scale leads.
    cutoff = _EFFICIENT_TUNING * scale
    step = step_ahead(reduction.basis, solution, few, residuals, cutoff, 1, tolerance / _EFFICIENT_TUNING)
    start = Start(reduction.basis, solution.coefficients + solution.inverse @ step * cutoff, scale, start.floor)
    reduction, solution, weights, residuals = _m_step(start, sample, few, solve, tolerance)

    # With v the weight, the bisquare has ψ² = r²v² and ψ′ = 5v − 4√v.
    used = weights if sample.count == len(sample) else weights[sample.w > 0]
    slopes = 5 * used - 4 * np.sqrt(used)
    slope = max(float(slopes.mean()), _LEAST_SLOPE)
    slope /= 1 + solution.parameters / sample.count * float(slopes.var()) / slope**2  # Huber's, for few points
    pulls = residuals * weights * cutoff
    dof = sample.count - solution.parameters
    if dof < 1e-9:
        return reduction, Robustness(scale, math.nan, sample.count)
    noise = math.sqrt(pulls @ pulls / dof * used.mean()) / slope
    # A point that is left out costs two degrees of freedom, since choosing it flatters the others' scatter.
    trust = max(dof - 2 * np.count_nonzero(used < _DISTRUSTED), min(dof, 1)) / dof
    return reduction, Robustness(scale, noise, sample.count, trust)


def _m_step(
    start: Start, points: Sample, few: Sample, solve: Solver, tolerance: float
) -> tuple[Reduction, Solution, Floats, Floats]:
    """Also gives the last weights, and the residuals that they rest on, in units of the cutoff.

    Between the rounds on all the points, `few` of them foresee where further rounds would lead.
    """
    basis, coefficients, scale, _ = start
    cutoff, settled = _EFFICIENT_TUNING * scale, tolerance / _EFFICIENT_TUNING
    residuals = scaled_residuals(basis, coefficients, points) / cutoff
    moves: list[float] = []
    for _ in range(_MOST_ROUNDS):
        weights = bisquare_weights(residuals)
        if hopeless := not (weights * points.w > 0).any():
            weights[:] = 1  # a penalty that holds the curve away from every point leaves nothing to prefer
        reduction, solution = solve(points.reweighted(weights))
        before = reduction.basis.carried_over(basis, coefficients)
        moved = np.linalg.norm(reduction.triangle.r[:-1, :-1] @ (solution.coefficients - before))
        if moved < 1e-14 * np.hypot.reduce(reduction.triangle.r[:, -1]):
            break
        earlier = residuals if few is points else scaled_residuals(basis, coefficients, few) / cutoff
        basis, step = reduction.basis, np.zeros(len(solution.filters))
        if not hopeless:
            step = step_ahead(basis, solution, few, earlier, cutoff, few.count / points.count, settled)
        moves.append(float(moved / cutoff + np.linalg.norm(step)))
        if moves[-1] < settled or _have_stalled(moves):
            break
        earlier, coefficients = residuals, solution.coefficients + solution.inverse @ step * cutoff
        residuals = scaled_residuals(basis, coefficients, points) / cutoff
        if not gain(step, earlier, residuals) >= 0:
            coefficients = solution.coefficients
            residuals = scaled_residuals(basis, coefficients, points) / cutoff
    return reduction, solution, weights, residuals


def _have_stalled(moves: list[float]) -> bool:
    """Whether only rounding moves the curve, as it does for ever where terms nearly cancel.

    Such moves are small, get no smaller, and go up and down. While a point loses its weight they rise and fall once.
    """
    earlier, latest = moves[:-_STALLED], moves[-_STALLED:]
    turns = np.count_nonzero(np.diff(np.diff(latest) > 0))
    return bool(turns > 1 and max(latest) * _EFFICIENT_TUNING < 1 and min(latest) > min(earlier, default=math.inf))


def _design_adaptive_scale(reduction: Reduction, solution: Solution, points: Sample) -> float:
    used, leverage = points.w > 0, np.empty(len(points))
    for rows in blocks(len(points)):
        block = reduction.sample[rows]
        leverage[rows] = block.w * np.square(reduction.basis.design_along(block.x, solution.inverse)).sum(axis=1)
    leverage, (first, second) = np.minimum(leverage[used], 1), _LEVERAGE_TERMS
    expected = np.sqrt(1 - first * leverage) * (1 - second * leverage)
    residuals = scaled_residuals(reduction.basis, solution.coefficients, points)[used]
    weights, scale = reduction.sample.w[used] / points.w[used], 0.0
    for _ in range(_MOST_ROUNDS):
        before, scale = scale, float(np.linalg.norm(np.sqrt(weights) * residuals))
        scale /= math.sqrt(_CONSISTENCY * (weights @ expected**2))
        if abs(scale - before) <= _SETTLED * scale or not scale:
            break
        weights = bisquare_weights(residuals / (_EFFICIENT_TUNING * scale * expected))
    return scale
