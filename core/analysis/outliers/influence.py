"""What each point does to the fit, in closed form: the same as deleting it, with the basis and penalty held."""

import math
from functools import cached_property

import numpy as np

from core.arrays import EPSILON, NO_ROWS, Floats, Rows
from core.fitting.estimate import NO_DOF
from core.fitting.metrics import is_exact
from core.fitting.result import Result
from core.records import Record, replace
from core.solver.sample import Sample
from core.stretches import over_stretches

FULL_LEVERAGE = 1 - 1e-9  # a point beyond it decides a direction alone, and nothing can check it
HIGH_LEVERAGE, _LEAST_LEVERAGE = 3, 0.2  # times the mean, and in itself: the usual marks (Huber 1981)
_STRONG_PULL = 1  # Cook's distance: the fit moves to the edge of its 50% confidence region


class Influence:
    """For some rows of a result, each quantity computed when it is first asked for. NaN where undefined."""

    @np.errstate(all="ignore")
    def __init__(self, result: Result, sample: Sample) -> None:
        self.result, self.sample = result, sample
        # The variance is the curve's, in units of the noise at weight 1, the penalty's bias included.
        solution = result.solution
        self.fitted, self.variance = result.basis.curve_and_variance(sample.x, solution.coefficients, solution.inverse)
        self.residual: Floats = sample.y - self.fitted

    @classmethod
    def of(cls, result: Result, rows: Rows) -> "Influence":
        return cls(result, result.points_in(result.document, rows))

    @cached_property
    def _given(self) -> Floats:
        return np.where(self.sample.w > 0, self.sample.w, np.nan)

    @cached_property
    def robust_weight(self) -> Floats:
        robustness = self.result.robustness
        return robustness.weights(np.sqrt(self._given) * self.residual) if robustness else self._given * 0 + 1

    @cached_property
    def weight(self) -> Floats:
        return self._given * self.robust_weight if self.result.robustness else self._given

    @cached_property
    @np.errstate(invalid="ignore")  # at a point that is left out, the model may be undefined
    def _coordinates(self) -> Floats:
        """Each point in the directions that make the hat matrix diagonal, (directions, points)."""
        return self.result.solution.inverse.T @ self.result.basis.design(self.sample.x).T

    @cached_property
    def leverage(self) -> Floats:
        return np.minimum(self.weight * self.variance, 1)

    @cached_property
    def deleted(self) -> Floats:
        """√w times the residual from the curve through the other points."""
        slack = np.where(self.leverage < FULL_LEVERAGE, 1 - self.leverage, np.nan)
        return np.asarray(np.sqrt(self.weight) * self.residual / slack)

    @cached_property
    def _hat_squared(self) -> Floats:
        """The diagonal of H², which is that of H unless there is a penalty."""
        if not self.result.resolved.penalised:
            return self.leverage
        return np.asarray(self.weight * (self.result.solution.filters @ self._coordinates**2))

    @cached_property
    @np.errstate(all="ignore")
    def studentized(self) -> Floats:
        """Externally: against the scatter of the other points, or under a robust fit against its noise."""
        result, h = self.result, self.leverage
        if result.robustness:
            noise = max(result.robustness.noise, result.robustness.scale / 2)
            return np.asarray(np.sqrt(self._given) * self.residual / (noise * np.sqrt(1 - h)))
        return np.asarray(self.deleted * np.sqrt(1 - h) / (math.nan if is_exact(result) else self.others_noise))

    @cached_property
    @np.errstate(all="ignore")
    def others_noise(self) -> Floats:
        """The residual SD of the fit without each point."""
        result, solution, h = self.result, self.result.solution, self.leverage
        sse = solution.sse - self.deleted**2 * (1 - self._hat_squared)
        dof = np.full(len(h), result.count - 1 - result.effective_parameters)
        if result.resolved.penalised:
            problem, shifted = result.problem, solution.coefficients.copy()
            shifted[0] -= problem.offset
            pull = (problem.rows @ solution.inverse).T @ (problem.target - problem.rows @ shifted)
            sse += 2 * self.deleted * np.sqrt(self.weight) * (pull @ self._coordinates)
            dof -= (self._hat_squared - h) / (1 - h)
        sse = np.maximum(sse, 4 * EPSILON * solution.sse)
        return np.asarray(np.sqrt(sse / np.where(dof > NO_DOF, dof, np.nan)))

    @cached_property
    @np.errstate(all="ignore")
    def cooks_distance(self) -> Floats:
        result, parameters = self.result, self.result.effective_parameters
        dof = result.problem.triangle.count - parameters
        variance = result.sse / dof if dof > NO_DOF and not is_exact(result) else math.nan
        return np.asarray(self.deleted**2 * self._hat_squared / (parameters * variance))


def whole_sample(result: Result) -> Sample:
    return result.sample if result.sample is not None else result.points_in(result.document)


@np.errstate(all="ignore")
def per_point(result: Result, *quantities: str) -> list[Floats]:
    """Some of `Influence`'s quantities, for every row."""
    sample = whole_sample(result)
    columns = [np.empty(len(sample)) for _ in quantities]

    def fill(rows: slice) -> None:
        influence = Influence(result, sample[rows])
        for column, quantity in zip(columns, quantities, strict=True):
            column[rows] = getattr(influence, quantity)

    over_stretches(fill, len(sample), result.basis.size)
    return columns


class InfluenceSummary(Record, eq=False):
    """What one pass over all the points finds."""

    loo_rmse: float
    max_error: float
    max_weighted: float  # the greatest √w·|r|, with any weight by hand left out
    influential: Rows  # high in leverage, and strong in their pull or impossible to check


@np.errstate(all="ignore")
def summarise_influence(result: Result) -> InfluenceSummary:
    sample, parameters = whole_sample(result), result.effective_parameters
    if not result.resolved.penalised:
        # A point that is left out would not help to find the period either.
        result = replace(result, solution=replace(result.solution, inverse=result.linearised.inverse))
    high = (
        max(HIGH_LEVERAGE * parameters / result.count, _LEAST_LEVERAGE)
        if result.count >= HIGH_LEVERAGE * parameters
        else np.inf
    )

    def summary(rows: slice) -> tuple[float, float, float, Rows]:
        influence, weighted, influential = Influence(result, sample[rows]), 0.0, NO_ROWS
        used, errors = influence.sample.w > 0, np.abs(influence.residual)
        if result.fit.weighting != "equal":
            root = np.sqrt(influence.sample.w / result.document.weight.take(rows))
            weighted = np.max(errors * root, where=used, initial=0)
        if (far := influence.leverage > high).any():
            few = Influence(result, influence.sample[far])
            strong = (few.cooks_distance > _STRONG_PULL) | (few.leverage >= FULL_LEVERAGE)
            influential = np.flatnonzero(far)[strong] + rows.start
        return np.sum(influence.deleted**2, where=used), np.max(errors, where=used, initial=0), weighted, influential

    parts = over_stretches(summary, len(sample), result.basis.breadth)
    deleted, worst, weighted, influential = zip(*parts, strict=True)
    loo, greatest = float(np.sqrt(np.sum(deleted) / result.total_weight)), float(max(0, *worst))
    return InfluenceSummary(loo, greatest, float(max(0, *weighted) or greatest), np.concatenate(influential))
