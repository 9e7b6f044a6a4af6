"""Telling a wrong model, or uneven scatter, from wrong points."""

import math
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Mask, Rows, among, blocks, union
from core.fitting.result import Result
from core.solver import distributions
from core.solver.chebyshev import Chebyshev
from core.solver.robust.mm_estimate import scaled_residuals
from core.solver.sample import Sample

WRONG_MODEL = "The residuals have a pattern: the model misses the shape. Try more terms, less λ, or another family."
UNEVEN = "The scatter changes along x, so each point is judged against its neighbours’. Weights may suit these data."

_MOST_POINTS = 2000
_MOST_NEIGHBOURS = 50_000
_AROUND = 20  # neighbours whose median residual shows where the curve should be
_SD_FROM_MEDIAN_STEP = 1.048  # the median of |a − b|, for normal a and b, is 0.954 SD


@dataclass(frozen=True, eq=False)
class Misfit:
    abrupt: Mask  # for each suspect: whether it leaps from its neighbours, as no smooth curve would
    verdict: str
    local_noise: Floats | None = None  # for each suspect, if the scatter is uneven
    dof: float = math.inf  # of the local noise


def examine(ordinary: Result, clean: Result, suspects: Rows, scores: Floats, noise: float, floor: float) -> Misfit:
    """`clean` is the `ordinary` fit without the suspects, and `noise` the scatter about it."""
    assert ordinary.reduction and clean.reduction
    sample, few = ordinary.reduction.sample, clean.reduction.sample.subset(_MOST_POINTS)
    few = few[_along_x(few)]
    left = scaled_residuals(clean.basis, clean.solution.coefficients, few)
    lacks_fit = bool(noise > floor * 1.001) and (_autocorrelated(few, left) or _needs_powers(clean, few, left))
    if not len(suspects) or (len(sample.x) > 1 and not lacks_fit):
        return Misfit(np.ones(len(suspects), bool), WRONG_MODEL if lacks_fit else "")

    # Among very many points, a share of the others shows a suspect's surroundings as well as all would.
    if sample.count > 2 * (enough := max(_MOST_NEIGHBOURS, 50 * len(suspects))):
        rows = union(np.flatnonzero(sample.drawn(enough)), suspects)
        sample, suspects = sample[rows], np.searchsorted(rows, suspects)
    # A wrong model strays further still where points are left out, so it is judged with all of them.
    curve = ordinary if lacks_fit else clean
    residuals = scaled_residuals(curve.basis, curve.solution.coefficients, sample)
    if len(sample.x) > 1:
        # Points have no neighbours in a row here, so only those far beyond the model's own error stand.
        return Misfit(np.abs(residuals[suspects]) > 5 * np.quantile(np.abs(residuals[sample.w > 0]), 0.9), WRONG_MODEL)

    order = _along_x(sample)
    signs = np.zeros(len(sample), np.int8)
    signs[suspects] = np.sign(scores)
    places = np.flatnonzero(signs[order])
    if _in_repeated_runs(places, len(order)):
        return Misfit(np.zeros(len(suspects), bool), WRONG_MODEL)
    residuals, back = residuals[order], np.argsort(order[places])
    steps = np.diff(residuals)
    np.abs(steps, out=steps)
    stretches = int(np.clip(math.sqrt(len(steps)) / 1.5, 1, 200))
    levels = np.array([np.median(part) for part in np.array_split(steps, stretches)]) * _SD_FROM_MEDIAN_STEP
    uneven = _steps_differ(steps, levels)
    if not (uneven or lacks_fit) and _scatter_trends(left):
        # So gentle a change shows best in the clean points, whose steps no outlier inflates.
        uneven, levels = True, np.array([np.sqrt(np.mean(part**2)) for part in np.array_split(left, stretches)])
    if uneven or lacks_fit:
        around = np.lib.stride_tricks.sliding_window_view(np.pad(levels, 1, "edge"), 3).max(axis=1)
        local = np.maximum(around[np.minimum(places * stretches // len(steps), stretches - 1)], floor)
    else:
        local = np.full(len(places), min(noise, np.median(levels)))
    abrupt = _abrupt(sample.x[0], order, residuals, places, signs[order[places]].astype(float), local, lacks_fit)[back]
    if len(order) >= 10 * _AROUND:
        abrupt &= ~_near_running_median(residuals, places, local, lacks_fit)[back]
    if ordinary.effective_parameters > 4.5:
        abrupt &= ~_equals_neighbours(sample.y, order, places, residuals[places] / np.sqrt(sample.w[order[places]]))[
            back
        ]
    verdict = WRONG_MODEL if lacks_fit or not abrupt.all() else UNEVEN if uneven else ""
    return Misfit(abrupt, verdict, local[back] if uneven else None, len(steps) / stretches)


def _along_x(sample: Sample) -> Rows:
    """The used rows by rising x. Ties fall in an order that neither y nor the row order decides."""
    used = sample.used()
    order = np.argsort(used.x[0])
    x = used.x[0]
    level = np.diff(x[order]) == 0
    tied = np.r_[level, False] | np.r_[False, level]
    rows = order[tied]
    order[tied] = rows[np.lexsort((used[rows].fingerprints(), x[rows]))]
    return order if used is sample else np.flatnonzero(sample.w > 0)[order]


def _autocorrelated(few: Sample, residuals: Floats) -> bool:
    """Whether neighbours' residuals are alike, both certainly and strongly."""
    alike = residuals[1:] @ residuals[:-1] > residuals @ residuals * max(0.5, 3.5 / math.sqrt(len(few)))
    return len(few.x) == 1 and bool(alike)


def _needs_powers(clean: Result, few: Sample, residuals: Floats) -> bool:
    """Whether one or three more powers of x explain much of the residuals, by an F test."""
    inputs, root, sse = len(few.x), np.sqrt(few.w)[:, None], residuals @ residuals
    if clean.effective_parameters > 12:
        return False
    own = clean.basis.design(few.x) @ clean.solution.inverse[:, clean.solution.filters > 0.5] * root
    own /= np.linalg.norm(own, axis=0)
    least = next(degree for degree in range(14) if math.comb(inputs + degree, degree) > own.shape[1])
    for degree in (least, least + 2):
        if math.comb(inputs + degree, degree) > 60:
            break
        wider = np.hstack([own, Chebyshev(clean.spans, degree).design(few.x) * root / np.linalg.norm(root)])
        found, _, rank, _ = np.linalg.lstsq(wider, residuals, rcond=1e-8)
        left, extra, dof = np.sum((residuals - wider @ found) ** 2), rank - own.shape[1], len(few) - rank
        if extra > 0 and dof >= 3 and left < 0.7 * sse:
            f = (sse - left) / extra / max(left / dof, sse * 1e-30)
            if distributions.f_tail(f, extra, dof) < 1e-3:
                return True
    return False


def _ranks(values: Floats) -> Floats:
    """Centred, and scaled to a variance of 1 if none tie."""
    _, level, ties = np.unique(values, return_inverse=True, return_counts=True)
    count = len(values)
    return np.asarray((np.cumsum(ties) - (ties + count) / 2)[level] * math.sqrt(12 / (count * (count + 1))))


def _steps_differ(steps: Floats, levels: Floats) -> bool:
    """Whether some stretches of x are rougher than others: Kruskal–Wallis, on steps that share no point."""
    groups = np.array_split(_ranks(steps[:: 2 * (len(steps) // 20_000 + 1)]), min(max(len(levels) // 2, 2), 20))
    h = sum(group.sum() ** 2 / max(len(group), 1) for group in groups)
    return bool(levels.max() > 1.5 * levels.min()) and distributions.chi2_tail(h, len(groups) - 1) < 1e-3


def _scatter_trends(residuals: Floats) -> bool:
    """Whether the scatter grows or shrinks steadily along x: Spearman's test."""
    count = len(residuals)
    correlation = _ranks(np.abs(residuals)) @ _ranks(np.arange(count, dtype=float)) / (count - 1)
    return bool(abs(correlation) > max(2.6 / math.sqrt(count - 1), 0.15))


def _in_repeated_runs(places: Rows, count: int) -> bool:
    """Whether many suspects come in run after run, as the other level of a square wave does."""
    lengths = np.diff(np.flatnonzero(np.r_[True, np.diff(places) > 1, True]))
    long = lengths[lengths >= 3]
    return len(long) >= 3 and bool(long.sum() > max(0.6 * len(places), 0.12 * count))


def _near_running_median(residuals: Floats, places: Rows, noise: Floats, lacks_fit: bool) -> Mask:
    """Whether each suspect is within 5 SD of the running median of the residuals, where that median is itself off 0."""
    clean = np.delete(np.arange(len(residuals)), places)
    offsets, found = np.arange(-_AROUND // 2, _AROUND // 2), np.empty(len(places), bool)
    for part in blocks(len(places)):
        at = places[part]
        first = np.clip(np.searchsorted(clean, at), _AROUND // 2, max(len(clean) - _AROUND // 2, 0))
        clean_median = np.median(residuals[clean.take(first[:, None] + offsets, mode="clip")], axis=1)
        beside = np.median(residuals.take(at[:, None] + offsets, mode="clip"), axis=1)
        lifted = clean_median * np.sign(residuals[at]) > noise[part]
        found[part] = (lifted | lacks_fit) & (np.abs(residuals[at] - beside) < 5 * noise[part])
    return found


def _equals_neighbours(y: Floats, order: Rows, places: Rows, residuals: Floats) -> Mask:
    """Whether each suspect has the y of its three neighbours on one side: then it is the curve that leaps."""
    found = np.zeros(len(places), bool)
    for side in -1, 1:
        beside = places[:, None] + side * np.arange(1, 4)
        gaps = np.abs(y[order.take(beside, mode="clip")] - y[order[places], None]).max(axis=1)
        # Neighbours that are suspects themselves vouch for nothing, and the third must be there.
        free = (beside[:, -1] >= 0) & (beside[:, -1] < len(order)) & ~among(beside[:, -1], places)
        found |= free & (gaps < np.abs(residuals) / 6)
    return found


def _abrupt(
    x: Floats, order: Rows, residuals: Floats, places: Rows, signs: Floats, noise: Floats, strict: bool
) -> Mask:
    """Whether each suspect lies in a run that is entered or left by a leap; if `strict`, both.

    Short runs pass unexamined unless `strict`: nothing else suggests a shape there.
    """
    last = len(order) - 1
    starts = np.flatnonzero(np.r_[True, (np.diff(places) > 1) | (np.diff(signs) != 0)])
    lengths = np.diff(np.r_[starts, len(places)])
    height = np.maximum.reduceat(np.abs(residuals[places]), starts)
    typical = np.median(np.abs(residuals[:: len(order) // _MOST_POINTS + 1]))
    leaps, open_ended = [], []
    for side, ends in (-1, starts), (1, starts + lengths - 1):
        near, far = np.clip(places + side, 0, last), np.clip(places + 2 * side, 0, last)
        step, before = (residuals[places] - residuals[near]) * signs, (residuals[near] - residuals[far]) * signs
        # A step that continues the one before it, even if steeper or across a wider gap, is a slope.
        gaps = np.diff(x[order[[places, near, far]]], axis=0)
        wider = np.clip(np.nan_to_num(gaps[0] / gaps[1], nan=1), 1, 5 if strict else 1)
        beyond = step - 2.5 * wider * np.maximum(before, 0)
        leap = np.maximum.reduceat(np.where(beyond > 4 * noise, step, 0), starts) > height / 3
        if not strict:
            leap |= step[ends] > np.maximum(height / 2, 4 * noise[ends])
        leaps.append(leap)
        # At an end of the data there is no way back to leap, and a wrong model strays most.
        open_ended.append((near[ends] == places[ends]) & (height > 6 * typical))
    either = leaps[0] | leaps[1]
    both = either & (leaps[0] | open_ended[0]) & (leaps[1] | open_ended[1])
    return np.repeat(both if strict else either | (lengths < 3), lengths)
