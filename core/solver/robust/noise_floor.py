"""The scatter that rounding alone explains, below which no point is an outlier. All of it is for weight 1."""

import math

import numpy as np

from core.arrays import EPSILON, Floats
from core.solver.sample import Sample

_ROUNDING = 64 * EPSILON  # what a few dozen operations leave, relative to their operands
_LEAST_NOISE = 1e-150  # whose square exists
_APPROXIMATION = 1e-3  # of the interquartile range of y: what a basis that only approximates may miss by
_OFF_THE_CURVE = 6  # times the floor; nearer points lie on it
_MOST_STEPS = 3.5  # of the last digit; farther points are not off by rounding
_MOST_DIGITS = 10  # values with more were computed, not read
_FEWEST_LEVELS = 3  # that repeat, before y counts as coarse
_POINTS_PER_LEVEL = 1.5  # distinct ones, likewise


def interquartile_range(values: Floats) -> float:
    return float(np.subtract(*np.quantile(values, [0.75, 0.25], method="lower")))


def arithmetic_noise(few: Sample) -> float:
    """From floating point: of y itself, and of an x far from its zero."""
    offset = max(max(abs(low), abs(high)) / (high - low or math.inf) for low, high in few.ranges)
    size = float(np.quantile(np.abs(few.y), 0.75, method="lower")) + interquartile_range(few.y) * offset
    return (_ROUNDING * size or _LEAST_NOISE) * math.sqrt(few.w.max())


def least_noise(few: Sample, known_noise: bool, only_approximates: bool) -> float:
    """Whatever the residuals: from floating point, a known σ, or a basis that only approximates."""
    floor = max(arithmetic_noise(few), float(known_noise))
    if only_approximates:
        return max(floor, _APPROXIMATION * interquartile_range(few.y) * math.sqrt(np.median(few.w)))
    return floor


def reading_noise(few: Sample, residuals: Floats, floor: float) -> float:
    """From a coarse instrument or few decimals, which put many points exactly on a curve and the rest a step off."""
    step, finest = _step(few)
    off = np.abs(residuals) * np.sqrt(few.w) > _OFF_THE_CURVE * floor
    near = np.count_nonzero(off & (np.abs(residuals) < _MOST_STEPS * step))
    # One point off a curve of whole numbers, or with digits that no other has, was put there.
    rounded = near > 1 or (near == 1 and finest > 1)
    return step / 2 * math.sqrt(np.median(few.w)) * rounded


def rounding_noise(few: Sample) -> float:
    """The SD of rounding to the last digit, or to the levels of a coarse instrument."""
    return _step(few)[0] * math.sqrt(np.median(few.w) / 12)


def _step(few: Sample) -> tuple[float, int]:
    """The coarser of the last digit and the instrument's levels, and how many values have a decimal in that digit."""
    written, finest = _written_step(few.y)
    return max(written, _level_step(few)), finest


def _written_step(y: Floats) -> tuple[float, int]:
    """The place of the last digit that the values have, units at most, and how many have a decimal there."""
    lead = math.floor(math.log10(max(np.abs(y).max(), 1e-290)))
    finest = 0
    for place in range(min(lead + 1, 0), lead - _MOST_DIGITS, -1):
        steps = y / 10.0**place
        finer = np.count_nonzero(np.abs(steps - np.rint(steps)) > _ROUNDING * np.abs(steps))
        if not finer:
            return 10.0**place, finest
        finest = int(finer)
    return 0.0, 0


def _level_step(few: Sample) -> float:
    """The gap between levels of y, if it repeats because it is coarse, and not because whole points repeat."""
    levels, counts = np.unique(few.y, return_counts=True)
    if len(levels) > len(few) / 2 or np.count_nonzero(counts > 1) < _FEWEST_LEVELS:
        return 0.0
    distinct = len(np.unique(few.fingerprints()))
    return float(np.diff(levels[counts > 1]).min()) if distinct > _POINTS_PER_LEVEL * len(levels) else 0.0
