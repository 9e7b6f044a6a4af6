"""How newly read data are first shown."""

import numpy as np

from core.document.document import Document
from core.document.view import View

_WIDE_RATIO = 1e4  # standards often span three decades, and are best seen as a straight line
_CROWDED = 0.01  # of the axis: half of the points would lie within a few pixels of its end
_MOST_READ = 100_000  # rows, which take a millisecond


def first_view(document: Document) -> View:
    """With a log axis for a series of dilutions, or anything else that a linear one would heap up at 0."""
    column = document.column(document.fit.x[0])
    if len(document) > _MOST_READ or len(document.fit.x) > 1 or column.clock:
        return View()
    x = column.values.array[np.isfinite(column.values.array)]
    wide = len(x) and 0 < x.min() <= x.max() / _WIDE_RATIO
    # A single stray value is no reason.
    return View(log_x=bool(wide and np.median(x) < _CROWDED * x.max() < np.partition(x, -2)[-2]))
