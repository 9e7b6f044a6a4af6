"""The points as a fit sees them: inputs, output and weight."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Mask, Rows, blocks
from core.records import Record
from core.stretches import over_stretches

Inputs = tuple[Floats, ...]
_HASHED_COLUMNS = 4  # that a fingerprint is read from and worked out in
KEPT_SHARE = 0.05  # of the rows; a subset this small is dear to find, and cheap to keep


class Sample(Record, eq=False):
    x: Inputs
    y: Floats
    w: Floats  # 0 in every row that the fit does not use, whose x and y may be NaN

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: slice | Rows | Mask) -> Sample:
        return Sample(tuple(values[rows] for values in self.x), self.y[rows], self.w[rows])

    def same_as(self, other: Sample) -> bool:
        """Bit for bit."""
        if (len(self), len(self.x)) != (len(other), len(other.x)):
            return False
        pairs = zip((self.w, self.y, *self.x), (other.w, other.y, *other.x), strict=True)
        return all((mine.view(np.uint64) == theirs.view(np.uint64)).all() for mine, theirs in pairs)

    def reweighted(self, factors: Floats | Mask) -> Sample:
        return Sample(self.x, self.y, self.w * factors)

    def without(self, rows: Rows) -> Sample:
        """They keep their places, with weight 0."""
        kept = np.ones(len(self), bool)
        kept[rows] = False
        return self.reweighted(kept)

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.w > 0))

    def used(self) -> Sample:
        return self if self.count == len(self) else self[self.w > 0]

    def used_among(self, rows: slice) -> Sample:
        return self[rows] if self.count == len(self) else self[rows].used()

    def used_blocks(self) -> Iterator[Sample]:
        return map(self.used_among, blocks(len(self)))

    @cached_property
    def ranges(self) -> tuple[tuple[float, float], ...]:
        """The least and the greatest used value of each input."""
        return tuple(map(self._extent, self.x))

    @cached_property
    def y_range(self) -> tuple[float, float]:
        return self._extent(self.y)

    def _extent(self, values: Floats) -> tuple[float, float]:
        used = values if self.count == len(self) else values[self.w > 0]
        return float(used.min()), float(used.max())

    def fingerprints(self) -> NDArray[np.uint64]:
        """A number for each row that looks random, but depends only on its values."""
        mixed = np.zeros(len(self), np.uint64)
        for values in (*self.x, self.y):
            mixed ^= np.ascontiguousarray(values).view(np.uint64)
            mixed ^= mixed >> np.uint64(31)
            mixed *= np.uint64(0x9E3779B97F4A7C15)
        return mixed

    def drawn(self, size: int) -> Mask:
        """About `size` of the used rows: the same points whatever the order of the rows."""
        chosen = self.w > 0
        if self.count <= size:
            return chosen
        limit = np.uint64(2**64 * size // self.count)
        drawn = chosen & np.concatenate(
            over_stretches(lambda rows: self[rows].fingerprints() < limit, len(self), _HASHED_COLUMNS)
        )
        # Points that repeat exactly are drawn or passed over together, which can leave too few.
        return drawn if np.count_nonzero(drawn) > size // 2 else chosen

    def subset(self, size: int) -> Sample:
        """The `drawn` points, in order of x."""
        if (subset := self._subsets.get(size)) is None:
            part = self[np.flatnonzero(self.drawn(size))]
            order = np.lexsort((part.w, part.y, *part.x[::-1]))
            subset = part[order[:: max(1, len(order) // size)]]
            if len(subset) < KEPT_SHARE * len(self):
                self._subsets[size] = subset
        return subset

    @cached_property
    def _subsets(self) -> dict[int, Sample]:
        return {}
