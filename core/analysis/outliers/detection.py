"""Outlier flags that see through masking, under the fit's own model of its noise.

Where the residuals are independent, a high-breakdown fit says which points look clean, and every point is tested
against a least-squares refit of those until they stand still. Where they have a pattern, each point is tested against
its neighbours. Either way the false discovery rate is held by the rule of Benjamini and Hochberg (1995).
"""

import math
from enum import Enum
from typing import NamedTuple

import numpy as np

from core.analysis.outliers.groups import pulling_group
from core.analysis.outliers.influence import FULL_LEVERAGE, HIGH_LEVERAGE, Influence, whole_sample
from core.analysis.outliers.leaps import Runs, leaping_points
from core.analysis.outliers.levels import OffLevels
from core.arrays import NO_ROWS, Floats, Mask, Rows, among, blocks, union
from core.errors import Refusal
from core.fitting.noise import assessed, scatter_level
from core.fitting.pipeline import guarded, refit, refit_without, resistant_start, retuned, with_noise, without_rows
from core.fitting.result import Result
from core.records import Record, field, replace
from core.solver import distributions
from core.solver.binning import order_along_x
from core.solver.noise.assessment import SUSPECT
from core.solver.noise.model import NoiseLevel
from core.solver.robust.mm_estimate import scaled_residuals
from core.solver.robust.s_estimate import Start
from core.solver.sample import Sample
from core.solver.triangle import Reduction, reduce

_POINTS_PER_PARAMETER = 1.6  # with fewer, a curve can leave out almost any point and still fit the rest
_NEVER_BELOW = 2.0  # standard deviations; nearer points are not even tested
_MANY_POINTS, _NEVER_BELOW_AMONG_MANY = 20_000, 2.8  # which saves a pass over most of them
_UNMASKED = 1.1  # times the resistant scale; a scatter within it hides no outlier, and saves another pass
_MISLEADING = 0.6  # suspects that leave less than this share of the SSE may have misled the automatic settings
_MOST_ROUNDS = 8  # two or three are usual
_CERTAIN = 1 / 6  # of the false discovery rate, at which an outlier is certain
_DOUBTFUL = 1 / 3  # of that rate too: the p below which a suspect stays out beside certain outliers
_SETTLED = 1000  # among so many suspects, one that changes sides moves the curve by nothing
_NORMAL_TAILS = 0.03  # the greatest share of suspects that normal noise gives
_TAILS_SHOW = 200  # the points that it takes to tell that share
_SIGMA_REFUTED = 1e-3  # the chance of χ² below which a known σ is not believed
_OVERSHADOWED = 0.02  # a pattern with less of the SSE than this is not worth advice while the outliers are in
_BEYOND_PATTERN = 8  # SD of a pattern, whose tails are not normal
_MET = 0.05  # of its distance from the resistant curve; a least-squares curve this near a point has followed it
_MISFIT_QUANTILE = 0.9  # of the residuals, by which a pattern in several inputs is measured
_LEAST_DOF = 1e-3
_STRONG_PULL, _CLEARLY_OFF = 0.3, 3  # a leverage and a studentized residual, for the wording of a reason


class Verdict(Enum):
    """Why points cannot be judged, or what is wrong rather than the points."""

    NONE = ""
    TOO_FEW = "Too few points for this model to tell whether any is an outlier."
    NO_REFIT = "The model cannot be refitted without the suspects, so none is judged."
    WRONG_MODEL = "The residuals have a pattern: the model misses the shape. Try another model."
    PATTERN = "The residuals have a pattern: the noise drifts, or the model misses the shape."
    GROUP = "A run of points is shifted from its neighbours, and pulls the curve. Check whether it is real."


class Outliers(Record, eq=False):
    rows: Rows = field(default_factory=NO_ROWS.copy)  # the most extreme first
    scores: Floats = field(default_factory=lambda: np.empty(0))  # in SD from the clean points' curve, or neighbours
    finding: Verdict = Verdict.NONE
    group: Rows = field(default_factory=NO_ROWS.copy)  # sorted; no outliers, but shifted together
    scatter_is_local: bool = False  # each point was judged by the noise near it

    @property
    def verdict(self) -> str:
        return self.finding.value

    @property
    def misfit(self) -> bool:
        """Whether the residuals suggest another model."""
        return self.finding in (Verdict.WRONG_MODEL, Verdict.PATTERN)

    @property
    def judged(self) -> bool:
        return self.finding not in (Verdict.TOO_FEW, Verdict.NO_REFIT)


class _Round(NamedTuple):
    suspects: Rows
    clean: Result  # the fit without them


def find_outliers(result: Result) -> Outliers:
    try:
        return _find(result.ordinary or result, result.fit.fdr)
    except Refusal:
        return Outliers(finding=Verdict.NO_REFIT)


@guarded()
def _find(ordinary: Result, rate: float) -> Outliers:
    sample, parameters = whole_sample(ordinary), ordinary.effective_parameters
    if sample.count < max(parameters + 2, _POINTS_PER_PARAMETER * parameters) - _LEAST_DOF:
        return Outliers(finding=Verdict.TOO_FEW)
    if ordinary.reduction is None:
        ordinary = replace(ordinary, reduction=reduce(ordinary.basis, sample))
    if ordinary.start is None:
        ordinary = with_noise(ordinary, sample)
    fit, first = ordinary, None
    if ordinary.resolved != ordinary.fit and not ordinary.scatter.patterned:
        assert ordinary.start
        first = _first_round(ordinary, sample, ordinary.start)
        fit = _unswayed(ordinary, sample, first)
    start, noise = fit.start, fit.scatter
    assert start is not None
    if not noise.faint and (noise.patterned or noise.bent or (noise.correlated and sample.count > _TAILS_SHOW)):
        found = _against_pattern(fit, sample, start, rate)
        found = replace(found, finding=advice(fit, found.rows), scatter_is_local=True)
    else:
        if level := scatter_level(fit):
            ordinary, sample, start = _evened(fit, sample, level)
            found = replace(
                _against_curve(ordinary, sample, start, rate, level.function.parameters), scatter_is_local=True
            )
        else:
            found = _against_curve(fit, sample, start, rate, first=first if fit is ordinary else None)
        if noise.faint and found.finding is Verdict.NONE:
            found = replace(found, finding=advice(fit, found.rows))
        if found.finding is not Verdict.WRONG_MODEL and (not len(found.rows) or fit.basis.only_approximates):
            # A smoother that follows part of a run makes outliers of the good points beside it.
            group = pulling_group(ordinary, sample, start.floor, found.rows)
            if len(group):
                return Outliers(finding=Verdict.GROUP, group=group)
    if not len(found.rows) and sample.count < parameters + 3 - _LEAST_DOF:
        return Outliers(finding=Verdict.TOO_FEW)
    order = np.argsort(-np.abs(found.scores), kind="stable")
    return replace(found, rows=found.rows[order], scores=found.scores[order])


def _first_round(ordinary: Result, sample: Sample, start: Start) -> _Round:
    suspects = _first_suspects(start, sample)
    return _Round(suspects, _refit(ordinary, suspects))


def _unswayed(ordinary: Result, sample: Sample, first: _Round) -> Result:
    """With automatic settings that the suspects have not misled, and the noise about that curve."""
    suspects, clean = first
    if clean.sse >= _MISLEADING * ordinary.sse:
        return ordinary
    again = retuned(ordinary, sample, sample.without(suspects))
    if _POINTS_PER_PARAMETER * again.effective_parameters > clean.count:
        return ordinary  # the points that were left have been overfitted
    return assessed(again, sample, resistant_start(again, sample))


def advice(fit: Result, outliers: Rows = NO_ROWS) -> Verdict:
    """What the residuals say of the model."""
    if not (fit.scatter.bent or fit.scatter.patterned):
        return Verdict.NONE
    among_many = fit.count > _MANY_POINTS and len(outliers)  # where they hardly move the curve
    if (without_rows(fit, outliers) if among_many else _refit(fit, outliers)).sse < _OVERSHADOWED * fit.sse:
        return Verdict.NONE
    return Verdict.WRONG_MODEL if fit.scatter.bent else Verdict.PATTERN


def _evened(ordinary: Result, sample: Sample, level: NoiseLevel) -> tuple[Result, Sample, Start]:
    """Under weights that make uneven noise even. The noise model's own curve is the resistant start."""
    evened = replace(level, function=level.function.cautious()).evened(sample)
    floor = level.floor * math.sqrt(np.min(evened.w / sample.w, where=sample.w > 0, initial=np.inf))
    return refit(ordinary, evened), evened, Start(level.basis, level.coefficients, 1.0, floor)


def _against_pattern(ordinary: Result, sample: Sample, start: Start, rate: float) -> Outliers:
    if len(sample.x) > 1:
        residuals = ordinary.weighted_residuals(sample)
        # Points have no neighbours in a row here, so only those far beyond the model's own error stand.
        misfit = max(np.quantile(np.abs(residuals[sample.w > 0]), _MISFIT_QUANTILE), start.floor)
        scores = residuals / misfit * distributions.quantile(_MISFIT_QUANTILE, math.inf)
        rows = _beyond(scores, _BEYOND_PATTERN)
        return Outliers(rows, scores[rows])
    order = order_along_x(sample)
    residuals = ordinary.weighted_residuals(sample, order)
    places, t, dof = leaping_points(sample, order, residuals, start.floor)
    del residuals
    rejected = _discoveries(distributions.two_sided(t, dof), sample.count, rate)
    # A run with large steps of its own is still plain if it lies far beyond the whole pattern.
    scores = scaled_residuals(start.basis, start.coefficients, sample, order)
    scores /= start.scale
    if len(far := _beyond(scores, _BEYOND_PATTERN)):
        runs = Runs.of(scores, far, 1)
        # So is a spike that makes no leap only because a nonlinear curve has left the others for it.
        met = np.abs(ordinary.weighted_residuals(sample, order[far])) < _MET * start.scale * np.abs(scores[far])
        met &= runs.abrupt & (ordinary.basis.anchor is not None)
        far = far[met | (runs.abrupt & (runs.length > 1))]
        if met.any():  # the good points beside it leap only from that curve
            rejected &= np.abs(scores[places]) > SUSPECT
    scores[places[rejected]] = t[rejected]
    places = union(far, places[rejected])
    # Between a few levels the misfit itself makes leaps, which the scatter of the replicates cannot judge.
    places = places[~OffLevels.of(sample, order[places]).explained]
    return Outliers(order[places], scores[places])


def _against_curve(
    ordinary: Result, sample: Sample, start: Start, rate: float, spent: int = 0, first: _Round | None = None
) -> Outliers:
    """`spent` degrees of freedom have gone into the weights. The `first` round may have been made already."""
    unmasked = sample.count > _MANY_POINTS and ordinary.sse / sample.count < (_UNMASKED * start.scale) ** 2
    suspects, clean = _Round(NO_ROWS, ordinary) if unmasked else first or _first_round(ordinary, sample, start)
    floor = start.floor
    tested = _off_the_curve(clean, sample, floor)
    for _ in range(_MOST_ROUNDS):
        dof = max(_dof(clean, len(suspects)) - spent, _LEAST_DOF)
        rows, scores = _scores(clean, sample, tested, suspects, floor)
        p = distributions.two_sided(scores, dof)
        rejected = _discoveries(p, sample.count, rate)
        # Once outliers are certain, a suspect that just misses the mark stays out too, or it would mask them again.
        certain = _discoveries(p, sample.count, rate * _CERTAIN).any()
        aside = rows[rejected | (certain & among(rows, suspects) & (p < rate * _DOUBTFUL))]
        if len(union(aside, suspects)) - np.count_nonzero(among(aside, suspects)) <= len(aside) // _SETTLED:
            break
        suspects = aside
        if unmasked:  # the curve hardly moves
            clean = without_rows(ordinary, suspects)
        else:
            clean = _refit(ordinary, suspects, clean.reduction)
            tested = _off_the_curve(clean, sample, floor)
    if clean.resolved.penalised and dof < 2:
        return Outliers(finding=Verdict.TOO_FEW)
    rows, scores = rows[rejected], scores[rejected]
    gradual = _are_gradual(clean, sample, rows)
    finding = Verdict.WRONG_MODEL if 2 * gradual.sum() > len(rows) else Verdict.NONE
    return Outliers(rows[~gradual], scores[~gradual], finding)


def _are_gradual(clean: Result, sample: Sample, rows: Rows) -> Mask:
    """Whether each of these sorted rows is part of a smooth feature that the model misses."""
    if len(sample.x) > 1 or len(rows) < 2:
        return np.zeros(len(rows), bool)
    order, suspected = order_along_x(sample), np.zeros(len(sample), bool)
    suspected[rows] = True
    places = np.flatnonzero(suspected[order])
    near = union(places, np.maximum(places - 1, 0), np.minimum(places + 1, len(order) - 1))  # all that a run rests on
    residuals = clean.weighted_residuals(sample, order[near])
    runs = Runs.of(residuals, np.searchsorted(near, places), math.sqrt(clean.sse / clean.count))
    levels = OffLevels.of(sample, rows)
    return np.asarray(runs.gradual[np.argsort(order[places])] | (levels.explained & levels.adjoining))


def _first_suspects(start: Start, sample: Sample) -> Rows:
    distances = scaled_residuals(start.basis, start.coefficients, sample)
    np.abs(distances, out=distances)
    far = np.flatnonzero(distances > SUSPECT * start.scale)
    if sample.count > _TAILS_SHOW and len(far) < _NORMAL_TAILS * sample.count:
        # No more than normal noise gives: setting so many aside would only shrink the scatter.
        far = far[distances[far] > start.scale * math.sqrt(2 * math.log(sample.count))]
    return far


def _refit(ordinary: Result, without: Rows, previous: Reduction | None = None) -> Result:
    return refit_without(ordinary, without, previous) if 0 < len(without) < ordinary.count else ordinary


def _dof(clean: Result, suspects: int) -> float:
    """Of a score against the clean points' scatter."""
    spare = max(clean.spare, _LEAST_DOF)
    if clean.fit.known_noise and distributions.chi2_tail(clean.sse, spare) > _SIGMA_REFUTED:
        return math.inf
    # Choosing among sets of suspects flatters the scatter, and so does tuning a setting to the clean points.
    return spare - (suspects != 1) - (clean.resolved != clean.fit)


def _off_the_curve(clean: Result, sample: Sample, floor: float) -> Rows:
    """The rows that are worth a test."""
    near = _NEVER_BELOW_AMONG_MANY * math.sqrt(clean.sse / clean.count) if sample.count > _MANY_POINTS else 0.0
    return _beyond(clean.weighted_residuals(sample), max(near, floor))


def _scores(clean: Result, sample: Sample, rows: Rows, outside: Rows, floor: float) -> tuple[Rows, Floats]:
    """Those of the rows that are at all far from the curve through the other clean points, and each one's t."""
    if clean.spare <= _LEAST_DOF:
        return NO_ROWS, np.empty(0)
    scatter = math.sqrt(clean.sse / clean.spare)
    scores = np.empty(len(rows))
    for part in blocks(len(rows)):
        points = Influence(clean, sample[rows[part]])
        residual, h = np.sqrt(points.sample.w) * points.residual, points.sample.w * points.variance
        inside = ~among(rows[part], outside)
        share = np.where(inside, np.where(h < FULL_LEVERAGE, 1 - h, np.inf), 1 + h)
        noise = np.where(inside, points.others_noise, scatter)
        scores[part] = residual / (np.sqrt(share) * np.maximum(noise, floor))
        if clean.fit.weighting == "counts":
            # Small counts have a long upper tail, which their square roots have not.
            scores[part] *= np.fmin(2 / (1 + np.sqrt(points.sample.y / np.abs(points.fitted))), 1)
        if clean.undetermined:
            # Where the clean points leave the curve undetermined, they cannot speak against a point.
            scores[part][clean.curve.is_undetermined(clean.basis.design(points.sample.x))] = 0
    far = np.abs(scores) > _NEVER_BELOW
    return rows[far], scores[far]


def _beyond(values: Floats, size: float) -> Rows:
    return np.flatnonzero((values > size) | (values < -size))


def _discoveries(p: Floats, tests: int, rate: float) -> Mask:
    ordered = np.sort(p)
    passing = ordered[ordered <= rate * np.arange(1, len(p) + 1) / tests]
    return np.asarray(p <= passing[-1]) if passing.size else np.zeros(len(p), bool)


def explain(result: Result, outliers: Outliers, rows: Rows, scores: Floats) -> list[str]:
    """A plain reason for each of some suspects. A score of NaN marks a point that is only influential."""
    ordinary = result.ordinary or result
    points = Influence.of(ordinary, rows)
    far_out = max(HIGH_LEVERAGE * ordinary.effective_parameters / ordinary.count, _STRONG_PULL)

    def reason(row: int, score: float, leverage: float, studentized: float) -> str:
        if row in outliers.group:
            return "one of a run that is shifted together, and pulls the curve"
        if leverage >= FULL_LEVERAGE:
            return "alone at this x: it decides the curve there, and nothing can check it"
        if math.isnan(score) or leverage > far_out:
            sample = whole_sample(ordinary)
            replicates = np.all([values == values[row] for values in sample.x], axis=0) & (sample.w > 0)
            place = "alone at this x" if np.count_nonzero(replicates) == 1 else "at an x far from most"
            return f"{place}, and pulls the curve hard"
        if abs(studentized) > _CLEARLY_OFF:
            return "far from the others’ curve"
        if outliers.scatter_is_local:
            return "far off for the scatter around it"
        return "far from the others’ curve, but hidden by outliers that pull the same way"

    return list(map(reason, rows, scores, points.leverage, points.studentized))
