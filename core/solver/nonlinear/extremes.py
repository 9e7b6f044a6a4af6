"""Peaks and dips as the eye reads them: the turning points of the data that stand out from the noise."""

from __future__ import annotations

from itertools import product

import numpy as np

from core.arrays import Floats
from core.solver.robust.s_estimate import NORMAL_MAD

_NOISE_SWING = 6.0  # standard deviations, which plain noise seldom swings by
_LEAST_SWING = 0.03  # of the whole range
_COARSER = 4.0  # for a second reading, since noise that is rounded or grows with the signal swings by more
_LEVELS = (0.0, 0.25, 0.5, 0.75, 1.0)  # quantiles of y at which the baseline may lie


def readings(x: Floats, y: Floats) -> list[Floats]:
    """For each level that the baseline may have, a row of height, centre and width for each peak, the tallest first."""
    if len(x) < 5:
        return []
    noise = np.median(np.abs(np.diff(y, 2))) / NORMAL_MAD / np.sqrt(6)
    least, found = max(_NOISE_SWING * noise, _LEAST_SWING * np.ptp(y)), {}
    turnings = [(swing, _turning_points(y, swing)) for swing in (least, _COARSER * least)]
    for (swing, turns), level in product(turnings, np.quantile(y, _LEVELS)):
        peaks = {}
        for before, top, after in zip(turns, turns[1:], turns[2:], strict=False):
            sign = np.sign(y[top] - y[before])
            heights = sign * (y - level)
            if heights[top] > swing:
                half = (heights[top] + max(heights[before], heights[after], 0)) / 2
                left = before + np.flatnonzero(heights[before:top] <= half)[-1]
                right = top + np.flatnonzero(heights[top : after + 1] <= half)[0]
                peaks[top] = [y[top] - level, x[top], (x[right] + x[right - 1] - x[left] - x[left + 1]) / 2]
        if peaks:
            found[tuple(peaks)] = np.array(sorted(peaks.values(), key=lambda peak: -abs(peak[0])))
    return list(found.values())


def _turning_points(y: Floats, swing: float) -> list[int]:
    """Tops and bottoms by turns, each more than `swing` from the last. The first and the last may be mere ends."""
    values, turns = y.tolist(), []
    top = bottom = direction = 0
    for index, value in enumerate(values):
        top, bottom = index if value > values[top] else top, index if value < values[bottom] else bottom
        if direction >= 0 and value < values[top] - swing:
            turns.append(top)
            bottom, direction = index, -1
        elif direction <= 0 and value > values[bottom] + swing:
            turns.append(bottom)
            top, direction = index, 1
    return [*turns, top if direction > 0 else bottom]
