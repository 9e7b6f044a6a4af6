"""Points in order along the first input, and bins of them that stand for many."""

import numpy as np

from core.arrays import Floats, Mask, Rows, blocks
from core.solver.basis import Span
from core.solver.sample import Sample

_CELLS = 2**16  # of equal width, which are gathered into bins of equal count with no sorting
_SUMMED_ROWS = 2 * _CELLS  # at a time, since each round costs as much as a row for every cell


def order_along_x(sample: Sample) -> Rows:
    """The used rows by rising x. Ties fall in an order that neither y nor the row order decides."""
    order, tied = _nearly_ordered(sample)
    rows = order[tied]
    ties = sample[rows]
    order[tied] = rows[np.lexsort((ties.fingerprints(), ties.x[0]))]
    return order


def tied_rows(sample: Sample) -> Rows:
    """By rising x, every used row whose x is another's too, and a few whose x all but is."""
    order, tied = _nearly_ordered(sample)
    return order[tied]


def _nearly_ordered(sample: Sample) -> tuple[Rows, Mask]:
    """The used rows in the order of the leading digits of x, and the places where those are the same.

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
    keys |= np.arange(len(x)) if rows is None else rows
    keys.sort()
    level = (keys[1:] ^ keys[:-1]) <= last_bits
    tied[1:] = level
    tied[:-1] |= level
    keys &= last_bits
    return keys, tied


def binned(sample: Sample, most: int) -> Sample:
    """By rising x, the weighted means of the points at each x or, if those are too many, in narrow bins.

    Every row has to be finite, even if its weight is 0.
    """
    x, w = sample.x[0], sample.w
    if sample.count <= most:
        used = sample.used()
        places, bins = np.unique(used.x[0], return_inverse=True)
        weights = _sums(bins, used.w)
        return Sample((places,), _sums(bins, used.w * used.y) / weights, weights)
    span, by_cell = Span(float(x.min()), float(x.max())), np.zeros((4, _CELLS + 1))
    for rows in blocks(len(x), _SUMMED_ROWS):
        cells = (x[rows] - span.low) * (_CELLS / 2 / span.half)
        index = cells.astype(np.intp)
        for total, values in zip(by_cell, (None, w[rows], w[rows] * cells, w[rows] * sample.y[rows]), strict=True):
            total += np.bincount(index, values, _CELLS + 1)
    counts = by_cell[0].astype(np.intp)
    bins = (np.cumsum(counts) - counts) // -(-len(x) // most)
    weights, places, sums = (_sums(bins, each) for each in by_cell[1:])
    filled = weights > 0
    weights = weights[filled]
    return Sample((span.low + places[filled] / weights * (2 * span.half / _CELLS),), sums[filled] / weights, weights)


def _sums(bins: Rows, values: Floats) -> Floats:
    return np.asarray(np.bincount(bins, values), float)
