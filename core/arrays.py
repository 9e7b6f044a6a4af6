"""Array types, and the block size in which all long work is done."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from core.progress import checkpoint

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]

BLOCK = 4096
EPSILON = float(np.finfo(np.float64).eps)
NO_ROWS: Rows = np.empty(0, np.intp)


def blocks(count: int) -> Iterator[slice]:
    """Slices that cover `count` rows. Between them, the work reports progress and can be cancelled."""
    for start in range(0, count, BLOCK):
        checkpoint(start / count)
        yield slice(start, min(start + BLOCK, count))
