"""How well a fit predicts, and how that changes with the size of its model."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from core.analysis.outliers.influence import FULL_LEVERAGE, per_point, whole_sample
from core.arrays import Floats
from core.document.document import Document
from core.document.settings import Fit
from core.errors import Refusal
from core.fitting.metrics import metrics_of
from core.fitting.pipeline import fit_document
from core.fitting.result import Result
from core.models.settings import Extent
from core.records import Record
from core.solver.ridge import MOST_FOR_LOO

_FEWEST_LEVELS = 5  # of x: with fewer, a fit without one of them says too little
_MOST_TERMS = 201  # in a comparison of sizes, unless the fit itself has more: each costs a full fit


class Score(Record, eq=False):
    fit: Fit
    resolved: Fit
    parameters: float
    rmse: float
    loo_rmse: float  # the root of GCV on large data
    margin: float  # the standard error of loo_rmse
    aicc: float
    bic: float
    doubtful: bool  # its parameters are not all determined
    is_straight_line: bool


@np.errstate(all="ignore")
def score(result: Result, by_x: bool = False) -> Score:
    """With `by_x`, replicates are left out together. One that stayed in would flatter a curve that swings between."""
    metrics = metrics_of(result, probabilities=False)
    loo = math.sqrt(metrics["gcv"])
    margin = loo / math.sqrt(2 * result.count)
    if result.count <= MOST_FOR_LOO:
        squares = _missed_by_x(result) if by_x else None
        if squares is None:
            squares = per_point(result, "deleted")[0][whole_sample(result).w > 0] ** 2
        loo = float(np.sqrt(squares.sum() / result.total_weight))
        margin = float(loo * squares.std() / squares.mean() / math.sqrt(4 * len(squares))) if loo else 0.0
    doubtful = bool(result.undetermined or (result.found.notes and not result.fit.model.linear))
    parameters = result.effective_parameters
    return Score(
        result.fit,
        result.resolved,
        parameters,
        metrics["rmse"],
        loo,
        margin,
        metrics["aicc"],
        metrics["bic"],
        doubtful,
        result.basis.is_straight_line,
    )


def _missed_by_x(result: Result) -> Floats | None:
    """For each x, the weighted squares by which the fit to the others misses its points. None without replicates."""
    sample = whole_sample(result)
    used = sample.w > 0
    levels, group = np.unique(sample.x[0][used], return_inverse=True)
    if len(sample.x) > 1 or result.fit.robust or not _FEWEST_LEVELS <= len(levels) < len(group):
        return None
    # Without its first or last x a fit would have to extrapolate, so there the points go one at a time.
    at_end = (group == 0) | (group == len(levels) - 1)
    group = np.unique(np.where(at_end, len(levels) + np.arange(len(group)), group), return_inverse=True)[1]
    w, (residual, leverage) = sample.w[used], (each[used] for each in per_point(result, "residual", "leverage"))
    # Replicates share a row of the design, so together they act as one point with the sum of their leverages.
    together, mean = np.bincount(group, leverage), np.bincount(group, w * residual) / np.bincount(group, w)
    shift = np.where(together < FULL_LEVERAGE, mean * together / (1 - together), np.nan)
    return np.asarray(np.bincount(group, w * (residual + shift[group]) ** 2), float)


def scores_of(document: Document, fits: Iterable[Fit]) -> Iterator[Score]:
    """Of those that can be fitted."""
    for fit in fits:
        try:
            yield score(fit_document(document, fit, refined=False))
        except Refusal:
            continue


def size_path(result: Result) -> list[Score]:
    """The same fit with its model at each of many sizes."""
    terms = result.basis.terms
    limit = max(_MOST_TERMS, terms) if result.resolved.penalised else max(min(result.count, _MOST_TERMS), terms)
    fits = _resized(result, result.fit.model.sizes_to_compare(terms))
    within = (fit for fit in fits if fit.model.most_terms(len(fit.x), result.count) <= limit)
    return list(scores_of(result.document, within))


def overlay_fits(result: Result) -> list[Fit]:
    """The same fit at a few sizes that show what the size does."""
    fits = _resized(result, result.fit.model.sizes_to_overlay(extent_of(result)))
    return [fit for fit in fits if fit.intercept or fit.model.most_terms(len(fit.x), result.count) > 1]


def extent_of(result: Result) -> Extent:
    inputs = len(result.fit.x)
    return Extent(result.count, inputs, 2 * result.spans[0].half if inputs == 1 else 2.0)


def _resized(result: Result, sizes: Iterable[int]) -> list[Fit]:
    return [result.fit.with_changes(model=result.fit.model.resized(size, result.resolved.model)) for size in sizes]
