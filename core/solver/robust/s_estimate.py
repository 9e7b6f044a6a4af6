"""A high-breakdown start: the bisquare S-estimate, by the fast-S algorithm (Salibián-Barrera and Yohai 2006)."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Rows
from core.progress import checkpoint
from core.records import Record, replace
from core.solver.basis import Basis
from core.solver.problem import Problem, Solution
from core.solver.robust.noise_floor import least_noise, reading_noise
from core.solver.sample import Sample

BREAKDOWN_TUNING = 1.547645  # half of the points may be outliers
NORMAL_MAD = 0.675  # the median size of a normal deviate
_MOST_POINTS, _POINTS_PER_TERM = 1000, 5  # the start only has to be roughly right
_SCREENING_POINTS, _SCREENING_PER_TERM = 100, 10  # on which every subset's fit is refined
_LEAST_FILTER = 1e-6  # a direction that the data decide less than this is left at 0
# For up to so many terms, how many random subsets are tried, and how many of their fits are refined further.
# Beyond some dozen terms hardly any subset is clean, and each is dear.
_EFFORT = ((2, 60, 5), (16, 200, 5), (30, 20, 3), (math.inf, 2, 1))
_FEW_TERMS, _LEAST_PIVOT = 30, 1e-3  # the second, of the greatest, leaves a start some ten digits
_FIRST_STEPS, _LAST_STEPS = 2, 6  # of reweighting: for every subset, as in fast-S, and for the best two
_MEDIAN_STEPS = 8  # towards least absolute deviations
ROUGH_SCALE, EXACT_SCALE = 3, 30  # fixed-point steps
_BATCH_WORK = 2e6  # multiplications in one call, so that it stays in the cache and other threads get their turn


def bisquare_weights(scaled: Floats) -> Floats:
    return np.asarray(np.square(1 - np.minimum(np.square(scaled), 1)))


def bisquare_loss(scaled: Floats) -> Floats:
    inside = 1 - np.minimum(np.square(scaled), 1)
    return np.asarray(1 - inside * inside * inside)


def m_scales(residuals: Floats, parameters: int, floor: float, steps: int = ROUGH_SCALE) -> Floats:
    """The bisquare M-scale of each row of residuals, as a column."""
    count = residuals.shape[1]
    # Half of the points beyond those that any curve can meet may be outliers, even if that is one of four.
    share, half = (max(count - parameters, 1) + 0.5) / (2 * count), min((count + parameters - 1) // 2, count - 1)
    scale = np.maximum(np.partition(np.abs(residuals), half, axis=1)[:, half : half + 1] / NORMAL_MAD, floor)
    for _ in range(steps):
        loss = bisquare_loss(residuals / (BREAKDOWN_TUNING * scale)).mean(axis=1, keepdims=True)
        scale = np.maximum(scale * np.sqrt(loss / share), floor)
    return np.asarray(scale)


class Start(NamedTuple):
    basis: Basis
    coefficients: Floats  # working ones, which follow the majority of the points
    scale: float  # of √w·r about them
    floor: float  # the least scale that rounding, or a known σ, allows


def resistant_fit(problem: Problem, ordinary: Solution, sample: Sample, known_noise: bool) -> Start:
    few = sample.subset(max(_MOST_POINTS, _POINTS_PER_TERM * problem.rank))
    floor = least_noise(few, known_noise, problem.basis.only_approximates)
    # In the ordinary solution's own directions the design is well conditioned, and the penalty diagonal.
    active = ordinary.filters > _LEAST_FILTER
    directions, root = ordinary.inverse[:, active], np.sqrt(few.w)
    regression = _Regression(
        problem.basis.design_along(few.x, directions) * root[:, None],
        (few.y - problem.offset) * root,
        np.maximum(1 - ordinary.filters[active], 1e-22) / sample.count,
        min(math.ceil(ordinary.parameters - _LEAST_FILTER), len(few)),
        floor,
    )
    best = regression.search()
    coefficients = directions @ best[0]
    coefficients[0] += problem.offset
    residuals = regression.residuals(best)
    if ordinary.parameters > sample.count - _LEAST_FILTER:
        # The curve meets every point. Its misses are rounding, and the noise could be as large as y's whole range.
        floor = max(floor, float(np.ptp(few.y) * root.max()))
    floor = max(floor, reading_noise(few, residuals[0] / root, floor))
    scale = m_scales(residuals, regression.parameters, floor, EXACT_SCALE)
    return Start(problem.basis, coefficients, float(scale[0, 0]), floor)


class _Regression(Record, eq=False):
    """Its methods take a stack of candidates, one in each row."""

    design: Floats
    y: Floats
    penalty: Floats  # on each coefficient's square, for each point
    parameters: int
    floor: float

    def search(self) -> Floats:
        count, size = self.design.shape
        number, finalists = next(effort[1:] for effort in _EFFORT if size <= effort[0])
        subsets = _subsets(count, max(self.parameters, 1), number)
        fits = [self._solve(self.design[part], self.y[part], self.parameters) for part in _batches(subsets, size)]
        # A clean subset's own fit may be poor, so none is dropped before it is refined.
        enough = max(_SCREENING_POINTS, _SCREENING_PER_TERM * size)
        rows = np.linspace(0, count - 1, min(enough, count)).round().astype(np.intp)
        screen = replace(self, design=self.design[rows], y=self.y[rows])
        candidates = screen._best(screen._refined(np.vstack(fits), _FIRST_STEPS), finalists)
        candidates = self._refined(np.vstack([candidates, self._least_absolute()]), 1)
        return self._best(self._refined(self._best(candidates, 2), _LAST_STEPS), 1)

    def residuals(self, candidates: Floats) -> Floats:
        return self.y - candidates @ self.design.T

    def _scales(self, residuals: Floats) -> Floats:
        return m_scales(residuals, self.parameters, self.floor)

    def _best(self, candidates: Floats, keep: int) -> Floats:
        return candidates[np.argsort(self._scales(self.residuals(candidates))[:, 0], kind="stable")[:keep]]

    def _refined(self, candidates: Floats, steps: int) -> Floats:
        for _ in range(steps):
            residuals = self.residuals(candidates)
            candidates = self._reweighted(bisquare_weights(residuals / (BREAKDOWN_TUNING * self._scales(residuals))))
        return candidates

    def _least_absolute(self) -> Floats:
        """A good start where terms are many, and few random subsets are clean."""
        fit = np.zeros((1, self.design.shape[1]))
        for _ in range(_MEDIAN_STEPS):
            misses = np.abs(self.residuals(fit))
            fit = self._reweighted(1 / np.maximum(misses, max(np.median(misses) / 2, self.floor)))
        return fit

    def _reweighted(self, weights: Floats) -> Floats:
        count, size = self.design.shape
        roots = np.sqrt(weights / np.maximum(weights.mean(axis=1, keepdims=True), np.finfo(float).tiny))
        parts = _batches(roots, size)
        return np.concatenate([self._solve(self.design * part[:, :, None], self.y * part, count) for part in parts])

    def _solve(self, rows: Floats, targets: Floats, points: float) -> Floats:
        """A stack of penalised least-squares problems, by QR unless the normal equations are safe and far quicker."""
        checkpoint()
        number, height, size = rows.shape
        if size > _FEW_TERMS:
            across = rows.transpose(0, 2, 1)
            if _is_well_conditioned(gram := across @ rows + np.diag(self.penalty * points)):
                return np.asarray(np.linalg.solve(gram, across @ targets[:, :, None])[:, :, 0])
        stack = np.zeros((number, size + 1, height + size))
        stack[:, :size, :height], stack[:, size, :height] = rows.transpose(0, 2, 1), targets
        stack[:, :size, height:] = np.diag(np.sqrt(self.penalty * points))
        r = np.asarray(np.linalg.qr(stack.transpose(0, 2, 1), mode="r"))
        return np.asarray(np.linalg.solve(r[:, :size, :size], r[:, :size, size:])[:, :, 0])


def _is_well_conditioned(grams: Floats) -> bool:
    try:
        pivots = np.linalg.cholesky(grams).diagonal(axis1=1, axis2=2)
    except np.linalg.LinAlgError:
        return False
    return bool((pivots.min(axis=1) > _LEAST_PIVOT * pivots.max(axis=1)).all())


def _batches(stack: NDArray[Any], size: int) -> list[NDArray[Any]]:
    step = max(1, int(_BATCH_WORK / ((stack.shape[1] + size) * size**2 or 1)))
    return [stack[start : start + step] for start in range(0, len(stack), step)]


def _subsets(count: int, size: int, number: int) -> Rows:
    """Seeded subsets of sorted points: half wholly at random, half with one point from each stretch of x."""
    random = np.random.default_rng(0)
    anywhere = np.argpartition(random.random((number // 2, count)), size - 1, axis=1)[:, :size]
    stratified = ((np.arange(size) + random.random((number // 2, size))) * count / size).astype(np.intp)
    return np.vstack([anywhere, stratified])
