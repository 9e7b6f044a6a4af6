"""Telling a wrong model, or uneven scatter, from wrong points."""

import math
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Mask, Rows
from core.fitting import distributions
from core.fitting.result import Result
from core.fitting.robust import scaled_residuals
from core.fitting.sample import Sample

WRONG_MODEL = "The residuals follow a pattern: the model misses the data’s shape. Try more terms, or another family."
UNEVEN = "The scatter changes along x, so each point is judged against its neighbours’. Weights may suit these data."

_MOST_POINTS = 2000
_SD_FROM_MEDIAN_STEP = 1.048  # the median of |a − b|, for normal a and b, is 0.954 SD


@dataclass(frozen=True, eq=False)
class Pattern:
    abrupt: Mask  # for each suspect: whether it leaps from its neighbours, as no smooth curve would
    local_noise: Floats  # for each suspect
    freedom: float  # of the local noise
    uneven: bool
    verdict: str


def examine(clean: Result, sample: Sample, suspects: Rows, noise: float, floor: float) -> Pattern:
    """`clean` is the fit without the suspects, and `noise` the scatter about it."""
    rest = clean.reduction.sample if clean.reduction else sample
    few = rest.subset(_MOST_POINTS)
    bends = noise > floor * 1.001 and _bends(clean, few)
    if not len(suspects):
        return Pattern(np.empty(0, bool), np.empty(0), math.inf, False, WRONG_MODEL if bends else "")
    if len(sample.x) > 1:
        # With several inputs points have no neighbours in a row, and a suspect stands.
        return Pattern(np.ones(len(suspects), bool), np.full(len(suspects), noise), math.inf, False, "")

    order = _along_x(sample)
    residuals = scaled_residuals(clean.basis, clean.solution.coefficients, sample)[order]
    place = np.empty(len(sample), np.intp)
    place[order] = np.arange(len(order))
    places = place[suspects]
    steps = np.abs(np.diff(residuals))
    local, window, uneven = _local_noise(steps, places)
    local = np.maximum(local, floor) if uneven else np.full(len(places), min(noise, np.median(local)))
    abrupt = _abrupt(residuals, places, local, always=bends)
    verdict = WRONG_MODEL if bends or not abrupt.all() else UNEVEN if uneven else ""
    return Pattern(abrupt, local, window / 3, uneven, verdict)


def _along_x(sample: Sample) -> Rows:
    """The used rows by rising x. Ties fall in an order that neither y nor the row order decides."""
    used = np.flatnonzero(sample.w > 0)
    order = used[np.argsort(sample.used().x[0])]
    if not np.diff(sample.x[0][order]).all():
        order = used[np.lexsort((sample.used().fingerprints(), sample.used().x[0]))]
    return order


def _bends(clean: Result, few: Sample) -> bool:
    """Whether the clean points' residuals have a shape that is both certain and large."""
    if len(few.x) > 1:
        return False
    few = few[_along_x(few)]
    residuals = scaled_residuals(clean.basis, clean.solution.coefficients, few)
    count, sse = len(few), residuals @ residuals
    if residuals[1:] @ residuals[:-1] > sse * max(0.5, 3.5 / math.sqrt(count)):
        return True
    if clean.solution.parameters > 12:
        return False
    # An F test of a few more powers of x.
    root, span = np.sqrt(few.w)[:, None], clean.basis.spans[0]
    own = clean.basis.design(few.x) @ clean.solution.inverse[:, clean.solution.filters > 0.5]
    for degree in (own.shape[1], own.shape[1] + 2):
        wider = np.hstack([own * root, np.polynomial.chebyshev.chebvander(span.unit(few.x[0]), degree)])
        wider[:, own.shape[1] :] *= root / np.linalg.norm(root)
        found, _, rank, _ = np.linalg.lstsq(wider, residuals, rcond=1e-8)
        left, extra, freedom = np.sum((residuals - wider @ found) ** 2), rank - own.shape[1], count - rank
        if extra > 0 and freedom >= 3 and left < 0.7 * sse:
            f = (sse - left) / extra / max(left / freedom, sse * 1e-30)
            if distributions.f_tail(f, extra, freedom) < 1e-3:
                return True
    return False


def _local_noise(steps: Floats, places: Rows) -> tuple[Floats, float, bool]:
    """The noise near each place, from steps between neighbours; the points behind it; and whether it is uneven."""
    bins = int(np.clip(math.sqrt(len(steps)) / 1.5, 1, 200))
    parts = np.array_split(steps, bins)
    levels = np.array([np.median(part) for part in parts]) * _SD_FROM_MEDIAN_STEP
    around = np.max(np.lib.stride_tricks.sliding_window_view(np.pad(levels, 1, "edge"), 3), axis=1)
    local = around[np.minimum(places * bins // len(steps), bins - 1)]
    # Kruskal–Wallis, on steps that share no point.
    apart = steps[:: 2 * (len(steps) // 20_000 + 1)]
    _, level, ties = np.unique(apart, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(ties) - (ties - 1) / 2)[level] - (len(apart) + 1) / 2
    groups = np.array_split(ranks, min(max(bins // 2, 2), 20))
    h = sum(group.sum() ** 2 / max(len(group), 1) for group in groups) * 12 / (len(apart) * (len(apart) + 1))
    uneven = distributions.chi2_tail(h, len(groups) - 1) < 1e-3 and levels.max() > 1.5 * levels.min()
    return (local if uneven else np.full(len(places), np.median(levels))), 3 * len(steps) / bins, uneven


def _abrupt(residuals: Floats, places: Rows, noise: Floats, always: bool) -> Mask:
    """Whether each suspect lies in a run that is entered or left by a leap.

    Short runs pass unexamined unless `always`: nothing else suggests a shape there.
    """
    order = np.argsort(places)
    at, signs = places[order], np.sign(residuals[places[order]])
    starts = np.flatnonzero(np.r_[True, (np.diff(at) > 1) | (np.diff(signs) != 0)])
    lengths = np.diff(np.r_[starts, len(at)])
    padded = np.pad(residuals, 2, "edge")
    before, after = padded[at + 2] - padded[at + 1], padded[at + 2] - padded[at + 3]
    leaps = np.maximum(before * signs, after * signs)
    if always:
        # A step that only continues the one before it is a slope, not a leap.
        rising = np.maximum((padded[at + 1] - padded[at]) * signs, 0)
        falling = np.maximum((padded[at + 3] - padded[at + 4]) * signs, 0)
        leaps = np.maximum(before * signs - rising, after * signs - falling)
    leap, height, scatter = (np.maximum.reduceat(v, starts) for v in (leaps, np.abs(residuals[at]), noise[order]))
    abrupt = ((leap > 0.5 * height) & (leap > 4 * scatter)) | ((lengths < 4) & (not always))
    found = np.empty(len(places), bool)
    found[order] = np.repeat(abrupt, lengths)
    return found
