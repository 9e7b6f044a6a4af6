"""Outlier flags that see through masking.

A high-breakdown fit says which points look clean. Every point is then tested against a least-squares refit of the
clean ones, at a chosen false discovery rate (Benjamini and Hochberg 1995), until the clean set stands still.
"""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from core.analysis import misfit
from core.analysis.influence import FULL_LEVERAGE, Influence, whole_sample
from core.arrays import NO_ROWS, Floats, Mask, Rows, blocks
from core.fitting import distributions
from core.fitting.cold import guarded
from core.fitting.estimate import estimate
from core.fitting.resistant import least_noise, resistant_fit
from core.fitting.result import Result
from core.fitting.robust import scaled_residuals
from core.fitting.sample import Sample
from core.fitting.solver import Problem
from core.fitting.triangle import Reduction, reduce

_NEVER_BELOW = 2.0  # standard deviations; nearer points are not even tested


@dataclass(frozen=True, eq=False)
class Outliers:
    rows: Rows = field(default_factory=NO_ROWS.copy)  # the most extreme first
    scores: Floats = field(default_factory=lambda: np.empty(0))  # in SD from the curve through the clean points
    verdict: str = ""  # why points cannot be judged, or what is wrong rather than the points
    judged: bool = True


@guarded()
def find_outliers(result: Result) -> Outliers:
    ordinary = result.ordinary or result
    sample, parameters = whole_sample(ordinary), ordinary.solution.parameters
    if sample.count < max(parameters + 3, 1.6 * parameters) - 1e-6:
        return Outliers(verdict="Too few points for this model to tell whether any is an outlier.", judged=False)
    floor = max(least_noise(sample), float(result.fit.known_noise))
    coefficients, scale = resistant_fit(ordinary.problem, ordinary.solution, sample, floor)
    suspects = _first_suspects(scaled_residuals(ordinary.basis, coefficients, sample) / scale, sample.count)
    clean = ordinary
    for _ in range(8):
        clean = _refit(ordinary, sample, suspects, clean.reduction)
        freedom = max(clean.count - clean.solution.parameters - 1, 1e-3)
        rows, scores = _scores(clean, sample, suspects, floor)
        rejected = _discoveries(scores, freedom, sample.count, result.fit.fdr)
        rows, scores = rows[rejected], scores[rejected]
        if np.array_equal(rows, suspects):
            break
        suspects = rows

    noise = max(math.sqrt(clean.solution.sse / freedom), floor)
    pattern = misfit.examine(clean, sample, rows, noise, floor)
    if pattern.uneven:
        scores = scores * np.minimum(noise / pattern.local_noise, 1)
    kept = pattern.abrupt & (_discoveries(scores, pattern.freedom, sample.count, result.fit.fdr) | (not pattern.uneven))
    verdict = pattern.verdict if not kept.all() or not kept.any() else ""
    order = np.argsort(-np.abs(scores[kept]), kind="stable")
    return Outliers(rows[kept][order], scores[kept][order], verdict)


def _first_suspects(scores: Floats, count: int) -> Rows:
    far = np.flatnonzero(np.abs(scores) > 2.5)
    if count > 200 and len(far) < 0.03 * count:
        # No more than normal noise gives: setting so many aside would only shrink the scatter.
        return far[np.abs(scores[far]) > math.sqrt(2 * math.log(count))]
    return far


def _refit(ordinary: Result, sample: Sample, without: Rows, previous: Reduction | None) -> Result:
    if not 0 < len(without) < sample.count:
        return ordinary
    kept = np.ones(len(sample), bool)
    kept[without] = False
    rest = sample.reweighted(kept)
    reduction = reduce(ordinary.basis, rest, previous)
    # Outliers inflate an automatic λ, so it is found again.
    problem = Problem(ordinary.basis, reduction.triangle, ordinary.problem.fit)
    return replace(estimate(ordinary.document, ordinary.fit, problem, rest), reduction=reduction)


def _scores(clean: Result, sample: Sample, outside: Rows, floor: float) -> tuple[Rows, Floats]:
    """The rows that are at all far from the curve through the other clean points, and each one's t."""
    solution = clean.solution
    freedom = clean.count - solution.parameters
    if freedom <= 1e-3:
        return NO_ROWS, np.empty(0)
    near = _NEVER_BELOW * 1.4 * math.sqrt(solution.sse / freedom) if sample.count > 20_000 else 0.0
    residuals = scaled_residuals(clean.basis, solution.coefficients, sample)
    rows = np.flatnonzero(np.abs(residuals) > max(near, floor))
    scores = np.empty(len(rows))
    for part in blocks(len(rows)):
        points = Influence(clean, sample[rows[part]])
        residual, h = residuals[rows[part]], points.sample.w * points.variance
        inside = ~np.isin(rows[part], outside)
        share = np.where(inside, np.where(h < FULL_LEVERAGE, 1 - h, np.inf), 1 + h)
        others = np.maximum(solution.sse - inside * residual**2 / share, 0) / np.maximum(freedom - inside, 1e-3)
        # Where the clean points leave the curve undetermined, they cannot speak against a point.
        loose = np.abs(clean.basis.design(points.sample.x) @ clean.problem.undetermined).sum(axis=1) > 1e-6
        scores[part] = residual / np.sqrt(share * np.maximum(others, floor**2)) * ~(loose & ~clean.resolved.penalised)
    far = np.abs(scores) > _NEVER_BELOW
    return rows[far], scores[far]


def _discoveries(scores: Floats, freedom: float, tests: int, rate: float) -> Mask:
    p = distributions.two_sided(scores, freedom)
    ordered = np.sort(p)
    passing = ordered[ordered <= rate * np.arange(1, len(p) + 1) / tests]
    return np.asarray(p <= passing[-1]) if passing.size else np.zeros(len(p), bool)


def explain(result: Result, rows: Rows, scores: Floats) -> list[str]:
    """A plain reason for each suspect. A score of NaN marks a point that is only influential."""
    ordinary = result.ordinary or result
    points = Influence.of(ordinary, rows)
    high = max(2 * ordinary.solution.parameters / ordinary.count, 0.1)
    reasons = []
    for score, h, t in zip(scores, points.leverage, points.studentized, strict=True):
        if h >= FULL_LEVERAGE:
            reasons.append("alone at this x: it decides the curve there, and nothing can check it")
        elif math.isnan(score) or h > max(1.5 * high, 0.3):
            reasons.append("alone at this x, and pulls the curve hard")
        elif not abs(t) > 3:
            reasons.append("far from the others’ curve, but hidden by outliers that pull the same way")
        else:
            reasons.append("far from the others’ curve")
    return reasons
