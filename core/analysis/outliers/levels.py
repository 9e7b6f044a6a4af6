"""Suspects in a design of replicates at a few x, where a model that misses a plain rise puts whole levels off."""

from typing import NamedTuple

import numpy as np

from core.arrays import Mask, Rows
from core.solver.sample import Sample

_FEW_LEVELS = 24  # distinct x, as in the longest dilution series on a plate
_FIRST_LOOK = 1000  # points, which nearly always show that the levels are more
_AGREEMENT = 4  # times the typical SD of replicates, within which two readings are alike


class OffLevels(NamedTuple):
    """Levels at which most replicates are suspects, although they carry on a steady rise or fall of all the levels.

    A slip of a whole level breaks that order, or lies beyond the sound points by more than their range.
    """

    explained: Mask  # for each suspect: whether it is at such a level, and like its replicates
    adjoining: bool = False  # whether two such levels are neighbours

    @classmethod
    def of(cls, sample: Sample, suspects: Rows) -> "OffLevels":
        none = cls(np.zeros(len(suspects), bool))
        for points in sample[:: len(sample) // _FIRST_LOOK + 1], sample:
            points = points.used()
            if len(places := np.unique(points.x[0])) > _FEW_LEVELS:
                return none
        readings = [points.y[points.x[0] == place] for place in places]
        scatters = [np.std(each, ddof=1) for each in readings if len(each) > 1]
        if not scatters or len(suspects) == sample.count:
            return none
        medians, alike = np.array(list(map(np.median, readings))), _AGREEMENT * np.median(scatters)
        if np.diff(medians).max(initial=0) > alike and np.diff(medians).min(initial=0) < -alike:
            return none
        low, high = sample.without(suspects).y_range
        within_reach = (low - (high - low) < medians) & (medians < high + (high - low))
        sizes, levels = np.array(list(map(len, readings))), np.searchsorted(places, sample.x[0][suspects])
        off = (sizes > 1) & (2 * np.bincount(levels, minlength=len(sizes)) > sizes) & within_reach
        agreeing = np.abs(sample.y[suspects] - medians[levels]) <= alike
        return cls(off[levels] & agreeing, bool((off[1:] & off[:-1]).any()))
