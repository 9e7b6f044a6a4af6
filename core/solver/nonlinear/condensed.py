"""A few hundred points that stand for many, and what their spacing and spectrum say of a wave."""

from __future__ import annotations

import math

import numpy as np

from core.arrays import Floats, Rows, union
from core.solver.sample import Sample

_FINE_BINS = 8  # for each bin of the result
_MOST_FREQUENCIES = 2**17


def in_order(sample: Sample, size: int) -> Sample:
    """About `size` used points in order of x, whatever the order of the rows, and always those at its two ends."""
    part = sample.subset(size)
    if len(part) == sample.count:
        return part
    first, last = (sample[np.flatnonzero(sample.x[0] == end)].subset(1)[:1] for end in sample.ranges[0])
    x = tuple(map(np.concatenate, zip(first.x, part.x, last.x, strict=True)))
    return Sample(x, np.concatenate([first.y, part.y, last.y]), np.concatenate([first.w, part.w, last.w]))


def interest(sample: Sample, deviations: Floats) -> Floats:
    """A share for each point: half is spread evenly, and half goes where the deviations are."""
    sizes = np.nan_to_num(np.abs(deviations) * np.sqrt(sample.w), posinf=0)
    squares = np.square(sizes / (sizes.max() or 1))
    shares = squares + (squares.mean() or 1)
    return np.asarray(shares / shares.sum())


def condensed(ordered: Sample, size: int, averaged: bool) -> Sample:
    """About `size` points, closest where y stands out. Averaging neighbours quiets noise, but would erase a wave."""
    if len(ordered) <= size:
        return ordered
    if averaged and len(ordered.x) == 1:
        fine = _binned(ordered, np.arange(len(ordered)) * (_FINE_BINS * size) // len(ordered))
        shares = interest(fine, fine.y - np.median(fine.y))
        return _binned(fine, np.floor((np.cumsum(shares) - shares / 2) * size))
    chances = np.minimum(interest(ordered, ordered.y - np.median(ordered.y)) * size, 1)
    chances[[0, -1]] = 1
    kept = np.random.default_rng(0).random(len(ordered)) < chances
    return ordered.reweighted(1 / chances)[kept]


def _binned(ordered: Sample, bins: Floats | Rows) -> Sample:
    """The first and the last point stay alone: a formula such as ln(x − x0) must be defined there too."""
    starts = union(np.flatnonzero(np.diff(bins, prepend=-1)), np.array([1, len(ordered) - 1]))
    w = np.add.reduceat(ordered.w, starts)
    counts = np.diff(starts, append=len(ordered))
    shares = ordered.w / np.repeat(w, counts)
    # From each bin's first value, so that equal values have exactly that mean.
    x, y = (
        values[starts] + np.add.reduceat((values - np.repeat(values[starts], counts)) * shares, starts)
        for values in (ordered.x[0], ordered.y)
    )
    return Sample((x,), y, w)


def spacing(x: Floats) -> float:
    """The gap that sets the fastest wave that can be seen: the lower quartile, which on an even grid is its step."""
    gaps = np.diff(np.unique(x))
    return float(np.quantile(gaps, 0.25, method="lower")) if len(gaps) else 1.0


def strongest_frequencies(sample: Sample, deviations: Floats, count: int) -> Floats:
    """The highest peaks of the periodogram in the first input, in radians for each unit of x, the highest first."""
    (low, high), x = sample.ranges[0], sample.x[0]
    if high == low:
        return np.ones(1)
    step = max(spacing(x) / 2, (high - low) * 4 / _MOST_FREQUENCIES)
    centred, shares = (x - low) / (high - low) - 0.5, sample.w / sample.w.sum()
    centred = centred - shares @ centred
    deviations = np.nan_to_num(deviations - shares @ deviations, posinf=0, neginf=0)
    deviations = deviations - centred * (shares @ (centred * deviations)) / (shares @ centred**2)
    grid = np.bincount(np.rint((x - low) / step).astype(np.intp), deviations * shares)
    length = 2 ** math.ceil(math.log2(4 * len(grid)))
    power = np.abs(np.fft.rfft(grid, length))[: length // 4 + 2]
    peaks = np.flatnonzero((power[1:-1] > power[:-2]) & (power[1:-1] >= power[2:])) + 1
    peaks = peaks[np.argsort(-power[peaks], kind="stable")[:count]]
    return np.asarray(2 * math.pi * (peaks if len(peaks) else np.ones(1)) / (length * step))
