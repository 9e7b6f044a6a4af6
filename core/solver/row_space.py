"""Many smooth columns that overlap are far from independent, so the rows of their design lie in a small space.

To reduce and solve in that space saves most of the work, and changes nothing beyond rounding.
"""

from collections.abc import Callable

import numpy as np

from core.arrays import EPSILON, Floats, lengths
from core.records import Record

_FEWEST_COLUMNS = 200  # with fewer, there is little to save
_MOST_SHARE = 0.5  # of the columns: a larger space saves nothing
_GROWTH = 1.3  # of the space, from one try to the next
_ROUNDING = 64 * EPSILON  # of the longest row: far below what counts towards the rank
_EVENNESS = 0.995  # of the probes (Kosloff and Tal-Ezer 1993): even, but for the ends, where more are needed


class RowSpace(Record, eq=False):
    """Together, the columns of the two are orthonormal and complete."""

    inside: Floats  # with zeros above the diagonal, so that a triangle in these coordinates is one in the basis
    outside: Floats

    def coordinates(self, rows: Floats) -> Floats | None:
        """Along `inside`, if the rows lie there."""
        along = rows @ self.inside
        return along if lengths(rows - along @ self.inside.T).max() <= _ROUNDING * lengths(rows).max() else None


def find_row_space(rows_at: Callable[[Floats], Floats], columns: int, least: int) -> RowSpace | None:
    """For a design whose rows depend smoothly on a number from −1 to 1. The first try has `least` dimensions."""
    count = least
    while columns >= _FEWEST_COLUMNS and count <= _MOST_SHARE * columns:
        turns = np.linspace(-np.pi / 2, np.pi / 2, 2 * count - 1)
        rows = rows_at(np.arcsin(_EVENNESS * np.sin(turns)) / np.arcsin(_EVENNESS))
        q = np.linalg.qr(rows[::2].T, mode="complete")[0]
        if RowSpace(q[:, :count], q[:, count:]).coordinates(rows[1::2]) is not None:
            return RowSpace(np.asarray(np.linalg.qr(q[:, :count].T, mode="r")).T, q[:, count:])
        count = round(_GROWTH * count)
    return None
