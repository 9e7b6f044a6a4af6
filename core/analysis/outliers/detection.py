"""Outlier flags that see through masking.

A high-breakdown fit says which points look clean. Every point is then tested against a least-squares refit of the
clean ones, at a chosen false discovery rate (Benjamini and Hochberg 1995), until the clean set stands still.
"""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from core.analysis.outliers import misfit
from core.analysis.outliers.influence import FULL_LEVERAGE, Influence, whole_sample
from core.arrays import NO_ROWS, Floats, Mask, Rows, among, blocks, union
from core.errors import Refusal
from core.fitting.pipeline import guarded, refit, resistant_start, retuned
from core.fitting.result import Result
from core.solver import distributions
from core.solver.robust.mm_estimate import scaled_residuals
from core.solver.sample import Sample
from core.solver.triangle import reduce

_NEVER_BELOW = 2.0  # standard deviations; nearer points are not even tested
_MISLEADING = 0.6  # suspects that leave less than this share of the SSE may have misled the automatic settings


@dataclass(frozen=True, eq=False)
class Outliers:
    rows: Rows = field(default_factory=NO_ROWS.copy)  # the most extreme first
    scores: Floats = field(default_factory=lambda: np.empty(0))  # in SD from the curve through the clean points
    verdict: str = ""  # why points cannot be judged, or what is wrong rather than the points
    judged: bool = True


_TOO_FEW = Outliers(verdict="Too few points for this model to tell whether any is an outlier.", judged=False)


def find_outliers(result: Result) -> Outliers:
    try:
        return _find(result.ordinary or result, result.fit.fdr)
    except Refusal:
        return Outliers(verdict="The model cannot be refitted without the suspects, so none is judged.", judged=False)


@guarded()
def _find(ordinary: Result, rate: float) -> Outliers:
    sample, parameters = whole_sample(ordinary), ordinary.effective_parameters
    if sample.count < max(parameters + 2, 1.6 * parameters) - 1e-6:
        return _TOO_FEW
    if ordinary.reduction is None:
        ordinary = replace(ordinary, reduction=reduce(ordinary.basis, sample))
    suspects, floor = _first_suspects(ordinary, sample)
    clean = _refit(ordinary, sample, suspects, ordinary)
    if ordinary.resolved != ordinary.fit and clean.sse < _MISLEADING * ordinary.sse:
        assert clean.reduction
        ordinary = retuned(ordinary, sample, clean.reduction.sample)
        suspects, floor = _first_suspects(ordinary, sample)
        clean = _refit(ordinary, sample, suspects, ordinary)
    for _ in range(8):
        noise, dof = _noise(clean, len(suspects), floor)
        rows, scores = _scores(clean, sample, suspects, floor)
        p = distributions.two_sided(scores, dof)
        rejected = _discoveries(p, sample.count, rate)
        # Once outliers are certain, a suspect that just misses the mark stays out too, or it would mask them again.
        certain = _discoveries(p, sample.count, rate / 6).any()
        doubtful = certain & among(rows, suspects) & (p < rate / 3)
        rows, scores = rows[rejected | doubtful], scores[rejected | doubtful]
        # Among many thousands of suspects, the last few to change sides move the curve by nothing.
        if len(union(rows, suspects)) - np.count_nonzero(among(rows, suspects)) <= len(rows) // 1000:
            break
        suspects, clean = rows, _refit(ordinary, sample, rows, clean)
    if clean.resolved.penalised and dof < 2:
        return _TOO_FEW

    pattern = misfit.examine(ordinary, clean, rows, scores, noise, floor)
    if pattern.local_noise is not None:
        scores, dof = scores * np.minimum(noise / pattern.local_noise, 1), pattern.dof
    kept = _discoveries(distributions.two_sided(scores * pattern.abrupt, dof), sample.count, rate) & pattern.abrupt
    if not kept.any() and sample.count < parameters + 3 - 1e-6:
        return _TOO_FEW
    verdict = pattern.verdict if 2 * kept.sum() <= len(kept) else ""
    order = np.argsort(-np.abs(scores[kept]), kind="stable")
    return Outliers(rows[kept][order], scores[kept][order], verdict)


def _first_suspects(ordinary: Result, sample: Sample) -> tuple[Rows, float]:
    """The rows far from the high-breakdown fit, and the least noise that is to be believed."""
    # Outliers pass for noise and inflate an automatic λ, whose bias would then hide them.
    basis, coefficients, scale, floor = resistant_start(ordinary, sample, 0.1 if ordinary.fit.ridge is None else 1)
    distances = scaled_residuals(basis, coefficients, sample)
    np.abs(distances, out=distances)
    far = np.flatnonzero(distances > 2.5 * scale)
    if sample.count > 200 and len(far) < 0.03 * sample.count:
        # No more than normal noise gives: setting so many aside would only shrink the scatter.
        far = far[distances[far] > scale * math.sqrt(2 * math.log(sample.count))]
    return far, floor


def _refit(ordinary: Result, sample: Sample, without: Rows, previous: Result) -> Result:
    if not 0 < len(without) < sample.count:
        return ordinary
    kept = np.ones(len(sample), bool)
    kept[without] = False
    return refit(ordinary, sample.reweighted(kept), previous.reduction)


def _noise(clean: Result, suspects: int, floor: float) -> tuple[float, float]:
    """The clean points' scatter, and the degrees of freedom of a score against it."""
    sse, spare = clean.sse, max(clean.count - clean.effective_parameters, 1e-3)
    noise = max(math.sqrt(sse / spare), floor)
    if clean.fit.known_noise and distributions.chi2_tail(sse, spare) > 1e-3:
        return noise, math.inf
    # Choosing among sets of suspects flatters the scatter, and so does tuning a setting to the clean points.
    return noise, max(spare - (suspects != 1) - (clean.resolved != clean.fit), 1e-3)


def _scores(clean: Result, sample: Sample, outside: Rows, floor: float) -> tuple[Rows, Floats]:
    """The rows that are at all far from the curve through the other clean points, and each one's t."""
    solution = clean.solution
    dof = clean.count - solution.parameters
    if dof <= 1e-3:
        return NO_ROWS, np.empty(0)
    scatter = math.sqrt(solution.sse / dof)
    near = _NEVER_BELOW * 1.4 * scatter if sample.count > 20_000 else 0.0
    residuals = scaled_residuals(clean.basis, solution.coefficients, sample)
    rows = np.flatnonzero((residuals > max(near, floor)) | (residuals < -max(near, floor)))
    scores = np.empty(len(rows))
    for part in blocks(len(rows)):
        points = Influence(clean, sample[rows[part]])
        residual, h = residuals[rows[part]], points.sample.w * points.variance
        inside = ~among(rows[part], outside)
        share = np.where(inside, np.where(h < FULL_LEVERAGE, 1 - h, np.inf), 1 + h)
        noise = np.where(inside, points.others_noise, scatter)
        scores[part] = residual / (np.sqrt(share) * np.maximum(noise, floor))
        if clean.undetermined:
            # Where the clean points leave the curve undetermined, they cannot speak against a point.
            scores[part][clean.curve.is_undetermined(clean.basis.design(points.sample.x))] = 0
    far = np.abs(scores) > _NEVER_BELOW
    return rows[far], scores[far]


def _discoveries(p: Floats, tests: int, rate: float) -> Mask:
    ordered = np.sort(p)
    passing = ordered[ordered <= rate * np.arange(1, len(p) + 1) / tests]
    return np.asarray(p <= passing[-1]) if passing.size else np.zeros(len(p), bool)


def explain(result: Result, rows: Rows, scores: Floats) -> list[str]:
    """A plain reason for each suspect. A score of NaN marks a point that is only influential."""
    ordinary = result.ordinary or result
    points = Influence.of(ordinary, rows)
    high = max(2 * ordinary.effective_parameters / ordinary.count, 0.1)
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
