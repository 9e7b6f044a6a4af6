"""A smoother's λ of greatest evidence (REML), with AR(1) noise where that is clear, so that it follows no drift."""

import math
from typing import NamedTuple

import numpy as np

from core.arrays import Floats
from core.solver.basis import Basis
from core.solver.binning import binned, order_along_x
from core.solver.evidence import likeliest_variances, log_evidence
from core.solver.noise.likelihood import CLEAR
from core.solver.penalty import Objective
from core.solver.problem import Problem
from core.solver.ridge import ridge_range
from core.solver.sample import Sample
from core.solver.search import scan
from core.solver.triangle import Triangle, upper_triangle

_MOST_POINTS = 1500  # more are binned, which loses nothing that 200 terms could follow
_MOST_TERMS = 200
_FEWEST_BINS = 100  # if fewer are filled, the points lie in clusters that bins would blur
_FEWEST_FOR_CORRELATION = 20  # points; with fewer, nothing tells correlated noise from the curve
_WORTH_TRYING = 1.0  # standard errors of the neighbours' correlation, which an overfitted curve all but hides
_MOST_CORRELATION = 0.98
_MOST_STEPS, _SETTLED = 5, 0.1  # the second is of 1 − ρ


class Smoothing(NamedTuple):
    ridge: float  # for the weights as given
    score: float  # the log evidence, less the handicap of a correlation
    correlation: float = 0.0
    at_top: bool = False  # of λ's range


def stand_ins(sample: Sample) -> Sample:
    """Few points that stand for many, by rising x: the means of narrow bins, or a subset for several inputs."""
    if sample.count > _MOST_POINTS and len(sample.x) == 1 and len(bins := binned(sample, _MOST_POINTS)) > _FEWEST_BINS:
        return bins
    few = sample.subset(_MOST_POINTS)
    return few[order_along_x(few)]


def smoothing_ridge(problem: Problem, sample: Sample | None) -> Smoothing:
    if sample is None or len(sample.x) > 1 or problem.basis.terms > _MOST_TERMS:
        return _independent(problem)
    return best_smoothing(problem.basis, problem.objective, stand_ins(sample))


def best_smoothing(basis: Basis, objective: Objective, points: Sample) -> Smoothing:
    """For points that come from `stand_ins`."""
    offset, count = float(np.median(points.y)), len(points)
    columns = np.column_stack([basis.design(points.x), points.y - offset]) * np.sqrt(points.w)[:, None]

    def under(correlation: float) -> tuple[Smoothing, float]:
        """Also the correlation of neighbouring residuals that it leaves."""
        first = math.sqrt(1 - correlation**2)
        whitened = np.vstack([first * columns[:1], columns[1:] - correlation * columns[:-1]])
        totals = np.array([count, points.w.sum(), np.log(points.w).sum() + 2 * math.log(first)])
        problem = Problem(basis, Triangle(upper_triangle(whitened), totals, offset), objective)
        found = _independent(problem)
        solution = problem.solve(found.ridge)
        residuals = columns[:, -1] + offset * columns[:, 0] - columns[:, :-1] @ solution.coefficients
        # The curve takes up the slowest part of the noise, and with it some of the correlation.
        left = float(residuals[1:] @ residuals[:-1] / (residuals @ residuals or 1))
        left += (1 + correlation) * solution.parameters / count
        if correlation:
            # The curve is fitted as if the noise were independent, so λ stands for the noise at its finest detail.
            density = 1 + correlation**2 - 2 * correlation * math.cos(math.pi * solution.parameters / count)
            found = found._replace(ridge=found.ridge / density, score=found.score - CLEAR, correlation=correlation)
        return found, min(left, _MOST_CORRELATION)

    best, correlation = under(0)
    if len(points.x) > 1 or count < _FEWEST_FOR_CORRELATION or not correlation > _WORTH_TRYING / math.sqrt(count):
        return best
    for _ in range(_MOST_STEPS):
        found, following = under(correlation)
        best = max(best, found, key=lambda each: each.score)
        if not following - correlation > _SETTLED * (1 - correlation):
            break
        correlation = following
    return best


def _independent(problem: Problem) -> Smoothing:
    def loss(ridges: Floats) -> Floats:
        return -log_evidence(problem, ridges, likeliest_variances(problem, ridges))

    low, high = ridge_range(problem)
    ridge, at_end = scan(loss, low, high, steps=64, zooms=2)
    return Smoothing(ridge, -float(loss(np.array([ridge]))[0]), at_top=at_end and ridge > 2 * low)
