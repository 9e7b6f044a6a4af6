"""A least-squares problem's own unknowns, eliminated so that only those that it shares with others are left."""

import numpy as np

from core.arrays import Floats
from core.records import Record

_RANK_TOLERANCE = 1e-12  # of columns scaled to length 1


class Elimination(Record, eq=False):
    """Of ‖A·own + B·shared − z‖. For any `shared`, the best `own` is root·along·[−shared, 1]."""

    root: Floats  # of (AᵀA)⁻¹, in the directions that A determines
    undetermined: Floats  # the other directions
    along: Floats  # [B | z] within the span of A
    rest: Floats  # [B | z] less that part: the rows of the problem in the shared unknowns alone


def eliminate(matrix: Floats, own: int) -> Elimination:
    """`matrix` is [A | B | z], and A has `own` columns."""
    sizes = np.hypot.reduce(matrix[:, :own], axis=0)
    sizes[sizes == 0] = 1
    left, singular, right = np.linalg.svd(matrix[:, :own] / sizes, full_matrices=False)
    rank, directions = int(np.count_nonzero(singular > _RANK_TOLERANCE)), right.T / sizes[:, None]
    along = left[:, :rank].T @ matrix[:, own:]
    rest = matrix[:, own:] - left[:, :rank] @ along
    return Elimination(directions[:, :rank] / singular[:rank], directions[:, rank:], along, rest)
