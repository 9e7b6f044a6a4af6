"""How newly read data are first shown."""

import numpy as np

from core.document.document import Document
from core.document.view import View

# The least ratio of the largest x to the smallest above 0, and the share of the axis within which half the points lie.
_UNREADABLE = 1e4, 0.01  # standards often span three decades, and are best seen as a straight line
_CRAMPED = 1e2, 0.1  # as are seven threefold dilutions
_MOST_BLANKS = 0.25  # of the points: a control at 0 is no reason to heap up the rest, though a log axis leaves it out
_MOST_READ = 100_000  # rows, which take a millisecond


def first_view(document: Document) -> View:
    """With a log axis for a series of dilutions, or anything else that a linear one would heap up at 0."""
    return View(log_x=_is_heaped(document, *_UNREADABLE))


def suits_log_x(document: Document) -> bool:
    """Whether a log axis is worth offering."""
    return _is_heaped(document, *_CRAMPED)


def _is_heaped(document: Document, ratio: float, share: float) -> bool:
    column = document.column(document.fit.x[0])
    if len(document) > _MOST_READ or len(document.fit.x) > 1 or column.clock:
        return False
    x = column.values.array[np.isfinite(column.values.array)]
    if len(x) < 2 or x.min() < 0 or np.mean(x == 0) > _MOST_BLANKS:
        return False
    # A single stray value is no reason.
    return bool(x[x > 0].min() <= x.max() / ratio and np.median(x) < share * x.max() < np.partition(x, -2)[-2])
