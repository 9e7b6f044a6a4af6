"""Outliers among residuals that have a pattern: points that leap away from their neighbours, and back."""

import math
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Mask, Rows, among, blocks
from core.solver.noise.mixture import local_mixture
from core.solver.noise.variance import CONSTANT
from core.solver.sample import Sample

_LONGEST_RUN = 10  # points; a longer excursion is a feature of the data
_LEAP = 2.5  # SD of a step; smaller ones are not even paired
_LEAST_RETURN = 1 / 3  # of the larger leap, that the smaller has to make
# Times the step beside it, that a leap must be. Smooth curves steepen less, even at an end with no way back.
_ABRUPT, _ABRUPT_AT_END = 2.0, 4.0
_FOOT = 1 / 6  # of a run's height; a step from a suspect higher up only continues a slope
_WIDEST_GAP = 5.0  # times the gap beside it; a slope is believed to go on no farther
_MOST_STEPS = 1000  # from which their size is estimated
_IN_AND_OUT = math.sqrt(3)  # the SD of the leap in plus the leap out, in SD of a step, for independent noise
_DOF_PER_STEP = 2 / 3  # since neighbouring steps share a point


def leaping_points(sample: Sample, order: Rows, residuals: Floats, floor: float) -> tuple[Rows, Floats, float]:
    """For residuals in the order of x: the places of those that leap, each one's t, and its degrees of freedom."""
    steps, count = _Steps(sample, order, residuals, floor * math.sqrt(2)), len(order)
    leaps = steps.leaps()
    # Each run lies between two leaps, or between a leap and an end of the data.
    before, after = np.r_[-1, leaps], np.r_[leaps, count - 1]
    rise, fall, at_end = steps.rise(before), -steps.rise(after), (before < 0) | (after == count - 1)
    returns = (rise * fall > 0) & (np.minimum(abs(rise), abs(fall)) > _LEAST_RETURN * np.maximum(abs(rise), abs(fall)))
    kept = (returns | at_end) & (after - before <= min(_LONGEST_RUN, count / 4))
    before, after, at_end, height = before[kept], after[kept], at_end[kept], (rise + fall)[kept]
    # With no way back to confirm it, a leap across a wide gap may be the pattern's own.
    low, high = sample.ranges[0]
    wider = np.maximum(np.maximum(steps.gap(before), steps.gap(after)) / ((high - low) / count or 1), 1)
    sd = np.maximum(np.where(before < 0, 0, steps.sd(before)), np.where(after == count - 1, 0, steps.sd(after)))
    scores = height / (sd * np.where(at_end, wider, _IN_AND_OUT))

    factor = np.where(at_end, _ABRUPT_AT_END, _ABRUPT)
    kept = steps.is_abrupt(before, factor) & steps.is_abrupt(after, factor)
    # The good points between two outliers leap too, but are level with the others.
    kept &= _offsets(residuals, (before + after + 1) // 2) / height > np.where(at_end, 1 / 2, 1 / 4)
    lengths = (after - before)[kept]
    places = np.repeat(after[kept] + 1 - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
    return places, np.repeat(scores[kept], lengths), steps.dof


class Runs(NamedTuple):
    """For each suspect, the run that it is in: of neighbours along x that are suspects, and off to one side."""

    length: Rows
    entered: Mask  # by a leap, from near the curve to a good part of the run's height in one step
    left: Mask
    at_end: Mask

    @classmethod
    def of(cls, residuals: Floats, places: Rows, noise: float) -> "Runs":
        signs = np.sign(residuals[places])
        starts = np.flatnonzero(np.r_[True, (np.diff(places) > 1) | (np.diff(signs) != 0)])
        lengths = np.diff(np.r_[starts, len(places)])
        height = np.repeat(np.maximum.reduceat(np.abs(residuals[places]), starts), lengths)

        def leaps_from(side: int) -> Mask:
            foot = residuals.take(places + side, mode="clip") * signs
            step = np.abs(residuals[places]) - foot
            leap = ((foot < height * _FOOT) | ~among(places + side, places)) & (
                step > np.maximum(height * _LEAST_RETURN, _LEAP * math.sqrt(2) * noise)
            )
            return np.repeat(np.logical_or.reduceat(leap, starts), lengths)

        at_end = np.logical_or.reduceat((places == 0) | (places == len(residuals) - 1), starts)
        return cls(np.repeat(lengths, lengths), leaps_from(-1), leaps_from(1), np.repeat(at_end, lengths))

    @property
    def gradual(self) -> Mask:
        """Part of a smooth feature. It takes three points to show one, or two at an end, where a model strays most."""
        return (self.length >= np.where(self.at_end, 2, 3)) & ~self.entered & ~self.left

    @property
    def abrupt(self) -> Mask:
        return self.entered & self.left & (self.length <= _LONGEST_RUN)


class _Steps:
    """From the point at each place in the order of x to the next. Beyond either end there is a step of 0."""

    def __init__(self, sample: Sample, order: Rows, residuals: Floats, floor: float) -> None:
        self._sample, self._order, self._residuals, self._floor = sample, order, residuals, floor
        some = np.arange(0, len(order) - 1, -(-(len(order) - 1) // _MOST_STEPS))
        x, curve = self._ends(some)
        self._noise = local_mixture((x,), self.rise(some), curve, floor)

    @property
    def dof(self) -> float:
        return float(_DOF_PER_STEP * np.count_nonzero(~self._noise.outlying) / (1 + self._noise.function.parameters))

    def rise(self, at: Rows) -> Floats:
        return self._residuals.take(at + 1, mode="clip") - self._residuals.take(at, mode="clip")

    def gap(self, at: Rows) -> Floats:
        x = self._sample.x[0]
        return np.asarray(x[self._order.take(at + 1, mode="clip")] - x[self._order.take(at, mode="clip")])

    def sd(self, at: Rows) -> Floats:
        x, curve = self._ends(at)
        variances = self._noise.function.at((x,), np.maximum(np.abs(curve), self._noise.signal.min()))
        return np.asarray(np.maximum(np.sqrt(self._noise.fit.factor * variances), self._floor))

    def leaps(self) -> Rows:
        found = []
        for part in blocks(len(self._order) - 1):
            sd = self.sd(np.arange(part.start, part.start + 1 if self._noise.function is CONSTANT else part.stop))
            found.append(
                part.start + np.flatnonzero(np.abs(np.diff(self._residuals[part.start : part.stop + 1])) > _LEAP * sd)
            )
        return np.concatenate(found)

    def is_abrupt(self, at: Rows, factor: Floats) -> Mask:
        """Whether each step is more than the slope on either side of it, carried on across its gap."""
        beside, rise = np.array([at - 1, at + 1]), self.rise(at)
        wider = np.clip(np.nan_to_num(self.gap(at) / self.gap(beside), nan=1), 1, _WIDEST_GAP)
        slope = self.rise(beside) * np.sign(rise) * np.sqrt(wider)
        return np.asarray(np.abs(rise) >= factor * slope.max(axis=0))

    def _ends(self, at: Rows) -> tuple[Floats, Floats]:
        """The x and the curve at the end of each step."""
        points = self._sample[self._order.take(at + 1, mode="clip")]
        return points.x[0], points.y - self._residuals.take(at + 1, mode="clip") / np.sqrt(points.w)


def _offsets(residuals: Floats, places: Rows) -> Floats:
    """From the running median, over a window that no run can fill half of."""
    width = min(2 * _LONGEST_RUN + 1, len(residuals))
    first, medians = np.clip(places - _LONGEST_RUN, 0, len(residuals) - width), np.empty(len(places))
    for part in blocks(len(places)):
        medians[part] = np.median(residuals[first[part, None] + np.arange(width)], axis=1)
    return np.asarray(residuals[places] - medians)
