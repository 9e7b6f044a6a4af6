"""Outliers among residuals that have a pattern: points that leap away from their neighbours, and back."""

import math
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Mask, Rows, among, blocks
from core.solver.noise.mixture import local_mixture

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


def leaping_points(x: Floats, residuals: Floats, curve: Floats, floor: float) -> tuple[Rows, Floats, float]:
    """For points by rising x: the places of those that leap, each one's t, and its degrees of freedom."""
    steps, count = np.diff(residuals), len(x)
    sd, dof = _step_sizes(x[1:], steps, curve[1:], floor * math.sqrt(2))
    leaps = np.flatnonzero(np.abs(steps) > _LEAP * sd)
    # Each run lies between two leaps, or between a leap and an end of the data, which counts as a step of 0.
    before, after = np.r_[-1, leaps], np.r_[leaps, count - 1]
    steps, sd = np.r_[steps, 0.0], np.r_[sd, 0.0]
    rise, fall, at_end = steps[before], -steps[after], (before < 0) | (after == count - 1)
    returns = (rise * fall > 0) & (np.minimum(abs(rise), abs(fall)) > _LEAST_RETURN * np.maximum(abs(rise), abs(fall)))
    kept = (returns | at_end) & (after - before <= min(_LONGEST_RUN, count / 4))
    before, after, at_end, height = before[kept], after[kept], at_end[kept], (rise + fall)[kept]
    # With no way back to confirm it, a leap across a wide gap may be the pattern's own.
    gaps = np.diff(x, append=x[-1])
    wider = np.maximum(np.maximum(gaps[before], gaps[after]) / (gaps.mean() or 1), 1)
    scores = height / (np.maximum(sd[before], sd[after]) * np.where(at_end, wider, _IN_AND_OUT))

    factor = np.where(at_end, _ABRUPT_AT_END, _ABRUPT)
    kept = _is_abrupt(gaps, steps, before, factor) & _is_abrupt(gaps, steps, after, factor)
    # The good points between two outliers leap too, but are level with the others.
    kept &= _offsets(residuals, (before + after + 1) // 2) / height > np.where(at_end, 1 / 2, 1 / 4)
    lengths = (after - before)[kept]
    places = np.repeat(after[kept] + 1 - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
    return places, np.repeat(scores[kept], lengths), dof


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


def _step_sizes(x: Floats, steps: Floats, curve: Floats, floor: float) -> tuple[Floats, float]:
    some = slice(None, None, -(-len(steps) // _MOST_STEPS))
    mixture = local_mixture((x[some],), steps[some], curve[some], floor)
    variances = mixture.function.at((x,), np.maximum(np.abs(curve), mixture.signal.min()))
    dof = _DOF_PER_STEP * np.count_nonzero(~mixture.outlying) / (1 + mixture.function.parameters)
    return np.maximum(np.sqrt(mixture.fit.factor * variances), floor), float(dof)


def _is_abrupt(gaps: Floats, steps: Floats, at: Rows, factor: Floats) -> Mask:
    """Whether each step is more than the slope on either side of it, carried on across its gap."""
    beside = np.clip([at - 1, at + 1], -1, len(steps) - 1)
    wider = np.clip(np.nan_to_num(gaps[at] / gaps[beside], nan=1), 1, _WIDEST_GAP)
    slope = (steps[beside] * np.sign(steps[at])) * np.sqrt(wider)
    return np.asarray(np.abs(steps[at]) >= factor * slope.max(axis=0))


def _offsets(residuals: Floats, places: Rows) -> Floats:
    """From the running median, over a window that no run can fill half of."""
    width = min(2 * _LONGEST_RUN + 1, len(residuals))
    first, medians = np.clip(places - _LONGEST_RUN, 0, len(residuals) - width), np.empty(len(places))
    for part in blocks(len(places)):
        medians[part] = np.median(residuals[first[part, None] + np.arange(width)], axis=1)
    return np.asarray(residuals[places] - medians)
