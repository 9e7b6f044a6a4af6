"""Points in order along the first input, and bins of them that stand for many."""

from collections.abc import Callable
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from core.arrays import Floats, Mask, Rows, blocks
from core.solver.basis import Span
from core.solver.sample import KEPT_SHARE, Sample

_CELLS = 2**16  # of equal width, which are gathered into bins of equal count with no sorting
_STRETCH = 2**16  # rows at a time, which bounds the memory of a pass
_FEW_TIED = WeakKeyDictionary[Sample, Rows]()  # from the outlier test's sort, for the lack of fit


def order_along_x(sample: Sample) -> Rows:
    """The used rows by rising x. Ties fall in an order that neither y nor the row order decides."""
    order, tied = _sorted(sample)
    rows = order[tied]
    if len(rows) < KEPT_SHARE * len(sample):
        _FEW_TIED[sample] = rows
    # One key, of the rank of x and then the fingerprint, sorts five times as fast as the two.
    x, bits = sample.x[0][rows], len(rows).bit_length()
    keys = np.zeros(len(rows), np.uint64)
    np.cumsum(x[1:] != x[:-1], out=keys[1:])
    del x
    for part in blocks(len(rows), _STRETCH):
        keys[part] = keys[part] << (64 - bits) | sample[rows[part]].fingerprints() >> bits
    order[tied] = rows[np.argsort(keys)]
    return order


def tied_rows(sample: Sample) -> Rows:
    """By rising x, every used row whose x is another's too, and a few whose x all but is."""
    if (rows := _FEW_TIED.get(sample)) is not None:
        return rows
    order, tied = _sorted(sample)
    return order[tied]


def _sorted(sample: Sample) -> tuple[Rows, Mask]:
    """The used rows by rising x, and the places where its leading digits are a neighbour's too.

    Each row's number is put in place of the last bits of its x: a sort is three times as fast as an argsort.
    """
    rows = None if sample.count == len(sample) else np.flatnonzero(sample.w > 0)
    x = sample.x[0] if rows is None else sample.x[0][rows]
    tied = np.zeros(len(x), bool)
    if (x[1:] > x[:-1]).all():
        return np.arange(len(x)) if rows is None else rows, tied
    last_bits = (1 << len(sample).bit_length()) - 1
    keys = (x - x.min()).view(np.int64)  # floats above 0 are in the order of their bits
    keys &= np.iinfo(np.int64).max - last_bits
    for part in blocks(len(x), _STRETCH):
        keys[part] |= np.arange(part.start, part.stop) if rows is None else rows[part]
    keys.sort()
    for part in blocks(len(x) - 1, _STRETCH):
        level = (keys[1:][part] ^ keys[part]) <= last_bits
        tied[part] |= level
        tied[1:][part] |= level
    keys &= last_bits
    near = sample.x[0][keys[tied]]
    if (near[1:] < near[:-1]).any():
        keys[tied] = keys[tied][np.argsort(near)]
    return keys, tied


class Bins(NamedTuple):
    means: Sample  # by rising x, each with the sum of its points' weights
    squares: float  # Σ w·y² of the points
    points: int


def binned(sample: Sample, most: int) -> Sample:
    """The weighted means of the used points at each x or, if those are too many, in narrow bins."""
    return binned_twice(sample, most, lambda points: (points, np.zeros(len(points), bool)))[1].means


def binned_twice(sample: Sample, most: int, marked: Callable[[Sample], tuple[Sample, Mask]]) -> tuple[Bins, Bins]:
    """The same without some of the points, and with all. They are one object if no point is marked.

    A stretch at a time, `marked` gives the points the y and the weights that are binned, and tells which to leave out.
    """
    if sample.count <= most:
        points, aside = marked(sample.used())
        whole = _at_each_x(points.used())
        return _at_each_x(points[~aside].used()) if aside.any() else whole, whole
    span, sums = Span(*sample.ranges[0]), np.zeros((4, 2, _CELLS + 1))
    squares, counts = np.zeros(2), np.zeros(2, int)
    for rows in blocks(len(sample), _STRETCH):
        part, aside = marked(sample[rows].used())
        cells, weighted = (part.x[0] - span.low) * (_CELLS / 2 / span.half), part.w * part.y
        index, apart = cells.astype(np.intp), np.flatnonzero(aside)
        index[apart] += _CELLS + 1
        np.add.at(sums[0].ravel(), index, 1.0)
        for total, values in zip(sums[1:], (part.w, part.w * cells, weighted), strict=True):
            np.add.at(total.ravel(), index, values)
        squares[1] += weighted[apart] @ part.y[apart]
        weighted[apart] = 0
        squares[0] += weighted @ part.y
        counts += part.count - (left_out := part[apart].count), left_out
    in_cells = sums[0].sum(axis=0).astype(np.intp)
    bins = (np.cumsum(in_cells) - in_cells) // -(-sample.count // most)

    def gathered(sides: int) -> Bins:
        weights, places, ys = (_sums(bins, each[:sides].sum(axis=0)) for each in sums[1:])
        filled = weights > 0
        x = span.low + places[filled] / weights[filled] * (2 * span.half / _CELLS)
        means = Sample((x,), ys[filled] / weights[filled], weights[filled])
        return Bins(means, float(squares[:sides].sum()), int(counts[:sides].sum()))

    whole = gathered(2)
    return gathered(1) if counts[1] else whole, whole


def _at_each_x(used: Sample) -> Bins:
    places, bins = np.unique(used.x[0], return_inverse=True)
    weights = _sums(bins, used.w)
    means = Sample((places,), _sums(bins, used.w * used.y) / weights, weights)
    return Bins(means, float(used.w @ used.y**2), len(used))


def _sums(bins: Rows, values: Floats) -> Floats:
    return np.asarray(np.bincount(bins, values), float)
