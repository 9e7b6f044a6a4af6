"""A run of shifted points that a flexible curve follows, so that none of them stands out alone."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from core.arrays import NO_ROWS, Floats, Rows
from core.fitting.pipeline import refit_without, retuned
from core.fitting.result import Result
from core.solver import distributions
from core.solver.binning import order_along_x
from core.solver.sample import Sample

_MOST_POINTS = 500  # every run is tried; among more, the edges of a shift stand out as outliers
_LONGEST_SHARE = 0.3  # of the points
_LEAST_SHIFT = 4.0  # SD of one point; a smaller shift pulls too little to matter
_LEAST_SHARE = 0.5  # of the shift; points with less are only beside an outlier, which alone shifts their mean
_FEW_OUTLIERS = 2  # are as simple an account as a run, so the one that leaves less noise stands
_WORTH_RETUNING = 3.0  # a t that the best run of clean points seldom passes by much


class _Shift(NamedTuple):
    rows: Rows = NO_ROWS
    t: float = 0.0
    size: float = 0.0  # in SD of one point
    chance: float = 1.0  # that some run is shifted so far by luck
    noise: float = 0.0  # the SD that is left
    shares: Floats = np.empty(0)  # of the run's shift, that each of its points has


def pulling_group(fit: Result, sample: Sample, floor: float, outliers: Rows) -> Rows:
    """The run along x, if any, that a shift of its own fits far better than the curve does. Sorted.

    It has to hold more than the known `outliers`. The noise is taken to be at least `floor`.
    """
    if len(sample.x) > 1 or sample.count > _MOST_POINTS:
        return NO_ROWS
    shift = _likeliest_shift(fit, sample, floor)
    if fit.resolved != fit.fit and shift.t > _WORTH_RETUNING:
        # The run has made the automatic settings flexible enough to follow it.
        shift = _likeliest_shift(retuned(fit, sample, sample.without(shift.rows)), sample, floor)
    others = shift.shares[~np.isin(shift.rows, outliers)]
    clear = shift.chance < 2 * fit.fit.fdr and shift.size > _LEAST_SHIFT
    if not (clear and len(others) and others.mean() > _LEAST_SHARE):
        return NO_ROWS
    if 0 < len(outliers) <= _FEW_OUTLIERS:
        # A flexible curve can bend to a spike if a run beside it is shifted back.
        clean = refit_without(fit, np.sort(outliers), None)
        if clean.sse < shift.noise**2 * clean.spare:
            return NO_ROWS
    return np.sort(shift.rows)


def _likeliest_shift(fit: Result, sample: Sample, floor: float) -> _Shift:
    """The t test of one more term, 1 on a run and 0 elsewhere, for all runs at once by cumulative sums."""
    order = order_along_x(sample)
    points, dof = sample[order], sample.count - fit.effective_parameters - 1
    first, last = _runs(len(order))
    if dof < 2 or not len(first):
        return _Shift()
    residuals = fit.weighted_residuals(points)
    columns = np.column_stack(
        [residuals, fit.basis.design_along(points.x, fit.solution.inverse) * np.sqrt(points.w)[:, None]]
    )
    sums = np.cumsum(np.vstack([0 * columns[:1], columns]), axis=0)
    gram = sums[:, 1:] @ sums[:, 1:].T
    own, totals = gram.diagonal().copy(), sums[:, 0].copy()
    unexplained = last - first - (own[first] + own[last] - 2 * gram.take(first * len(gram) + last))
    shifts = (totals[last] - totals[first]) / np.where(unexplained > 1e-6, unexplained, np.inf)
    best = int(np.argmax(shifts**2 * unexplained))
    # What is left of the residuals once the shift is taken out and the curve refitted.
    run = np.zeros(len(order), bool)
    run[first[best] : last[best]] = True
    left = residuals - shifts[best] * (run - columns[:, 1:] @ (run @ columns[:, 1:]))
    noise = max(float(np.sqrt(left @ left / dof)), floor)
    size = float(abs(shifts[best]) / noise)
    t = size * float(np.sqrt(max(unexplained[best], 0)))
    return _Shift(
        order[run], t, size, len(first) * distributions.two_sided(t, dof), noise, 1 + left[run] / shifts[best]
    )


@lru_cache(maxsize=2)
def _runs(count: int) -> tuple[Rows, Rows]:
    """The first place of each run that is tried, and the place after its last."""
    ends = np.arange(count + 1)
    lengths = ends - ends[:, None]
    first, last = np.nonzero((lengths >= 2) & (lengths <= _LONGEST_SHARE * count))
    return first.copy(), last.copy()
