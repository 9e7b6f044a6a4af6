"""Points in order along the first input, and bins of them that stand for many."""

import numpy as np

from core.arrays import Floats, Rows
from core.solver.basis import Span
from core.solver.sample import Sample

_CELLS = 2**16  # of equal width, which are gathered into bins of equal count with no sorting


def order_along_x(sample: Sample) -> Rows:
    """The used rows by rising x. Ties fall in an order that neither y nor the row order decides."""
    used = sample.used()
    order = np.argsort(used.x[0])
    level = np.diff(used.x[0][order]) == 0
    tied = np.r_[level, False] | np.r_[False, level]
    rows = order[tied]
    order[tied] = rows[np.lexsort((used[rows].fingerprints(), used.x[0][rows]))]
    return order if used is sample else np.flatnonzero(sample.w > 0)[order]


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
    span = Span(float(x.min()), float(x.max()))
    cells = (x - span.low) * (_CELLS / 2 / span.half)
    index = cells.astype(np.intp)
    counts = np.bincount(index)
    bins = (np.cumsum(counts) - counts) // -(-len(x) // most)
    weights, places, sums = (_sums(bins, _sums(index, each)) for each in (w, w * cells, w * sample.y))
    filled = weights > 0
    weights = weights[filled]
    return Sample((span.low + places[filled] / weights * (2 * span.half / _CELLS),), sums[filled] / weights, weights)


def _sums(bins: Rows, values: Floats) -> Floats:
    return np.asarray(np.bincount(bins, values), float)
