"""A design matrix that is read many times over."""

from collections.abc import Iterator

import numpy as np

from core.arrays import Floats, blocks
from core.solver.basis import Basis
from core.solver.sample import Sample

_MOST_CELLS = 4_000_000  # that are kept; any further blocks are computed each time


class WeightedDesign:
    """√w·X and √w·y of used points, in bounded memory."""

    def __init__(self, basis: Basis, points: Sample) -> None:
        self.basis, self._x, self._root = basis, points.x, np.sqrt(points.w)
        self.y = points.y * self._root
        self._kept: dict[int, Floats] = {}

    def __iter__(self) -> Iterator[tuple[slice, Floats]]:
        for rows in blocks(len(self.y)):
            if (block := self._kept.get(rows.start)) is None:
                block = self.basis.design(tuple(values[rows] for values in self._x))
                if (self._root[rows] != 1).any():
                    block *= self._root[rows, None]
                if rows.start * self.basis.size < _MOST_CELLS:
                    self._kept[rows.start] = block
            yield rows, block
