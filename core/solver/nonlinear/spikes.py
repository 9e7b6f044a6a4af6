"""Points that leap from their neighbours along x, which can be told before any model is fitted."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from core.arrays import Mask
from core.records import replace
from core.solver.sample import Sample

GROSS = 8.0  # how many scales of the majority a point must be off to mislead a search
_NEARBY = 10  # steps on either side, whose median is about one SD of the noise there
_LEAP = 5.0  # of those medians; noise all but never passes both of its neighbours by so much


def spikes(ordered: Sample) -> Mask:
    """The points that stand far from the median of their neighbours, whatever the model."""
    half_window = min(4, len(ordered) // 4)
    medians = np.median(
        sliding_window_view(np.pad(ordered.y, half_window, mode="reflect"), 2 * half_window + 1), axis=1
    )
    misses = np.abs(ordered.y - medians) * np.sqrt(ordered.w)
    steps = np.abs(np.diff(medians, prepend=medians[0]))
    slack = np.max(sliding_window_view(np.pad(steps, half_window, mode="edge"), 2 * half_window + 1), axis=1) * np.sqrt(
        ordered.w
    )
    return np.asarray(misses > GROSS * np.quantile(misses, 0.6) + 2 * slack)


def without_lone_spikes(ordered: Sample) -> Sample:
    """Each is cut back to its neighbours, which still show the peak if it was the top of a narrow one."""
    far, y = np.pad(spikes(ordered), 1), np.pad(ordered.y, 1, mode="reflect")
    cut = np.median([y[:-2], y[1:-1], y[2:]], axis=0)
    # Noise that grows with the signal would pass for spikes if it were judged by the whole record.
    steps = np.pad(np.abs(np.diff(y)), _NEARBY - 1, mode="reflect")
    leaps = np.abs(ordered.y - cut) > _LEAP * np.median(sliding_window_view(steps, 2 * _NEARBY), axis=1)
    return replace(ordered, y=np.where(leaps & far[1:-1] & ~far[:-2] & ~far[2:], cut, ordered.y))
