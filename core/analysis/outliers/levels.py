"""Suspects in a design of replicates at a few x. Replicates that agree speak against the model, not the points."""

from typing import NamedTuple

import numpy as np

from core.arrays import Mask, Rows
from core.solver.sample import Sample

_FEW_LEVELS = 24  # distinct x, as in the longest dilution series on a plate
_FIRST_LOOK = 1000  # points, which nearly always show that the levels are more


class OffLevels(NamedTuple):
    agreeing: Mask  # for each suspect: whether most of the replicates at its x are suspects too
    adjoining: bool = False  # whether that is so at two neighbouring x

    @classmethod
    def of(cls, sample: Sample, suspects: Rows) -> "OffLevels":
        for points in sample[:: len(sample) // _FIRST_LOOK + 1], sample:
            places, sizes = np.unique(points.used().x[0], return_counts=True)
            if len(places) > _FEW_LEVELS:
                return cls(np.zeros(len(suspects), bool))
        levels = np.searchsorted(places, sample.x[0][suspects])
        off = (sizes > 1) & (2 * np.bincount(levels, minlength=len(sizes)) > sizes)
        return cls(off[levels], bool((off[1:] & off[:-1]).any()))
