"""Array types, and the block size in which all long work is done."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from core.progress import checkpoint

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]

BLOCK = 4096
_LARGEST_SQUARED = 1e140  # a number up to it, or down to its inverse, can be squared with no loss
EPSILON = float(np.finfo(np.float64).eps)
NO_ROWS: Rows = np.empty(0, np.intp)


def blocks(count: int, size: int = BLOCK) -> Iterator[slice]:
    """Slices that cover `count` rows. Between them, the work reports progress and can be cancelled."""
    for start in range(0, count, size):
        checkpoint(start / count)
        yield slice(start, min(start + size, count))


def union(*rows: Rows) -> Rows:
    """Sorted, and each once. On rows that are sorted already this is far faster than np.unique."""
    merged = np.sort(np.concatenate([NO_ROWS, *rows]), kind="stable")
    first = np.ones(len(merged), bool)
    first[1:] = merged[1:] != merged[:-1]
    return merged[first]


def among(rows: Rows, sorted_rows: Rows) -> Mask:
    if not len(sorted_rows):
        return np.zeros(len(rows), bool)
    return np.asarray(sorted_rows.take(sorted_rows.searchsorted(rows), mode="clip") == rows)


def lengths(rows: Floats) -> Floats:
    """The Euclidean length of each row, even where its square would overflow or underflow."""
    found = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    safe = len(found) and found.min() > 1 / _LARGEST_SQUARED and found.max() < _LARGEST_SQUARED
    return np.asarray(found if safe else np.hypot.reduce(rows, axis=1, initial=0))  # which takes ten times as long


def finite(values: Floats) -> Floats:
    """The finite ones. They are copied only if there are others."""
    known = np.isfinite(values)
    return values if known.all() else values[known]
