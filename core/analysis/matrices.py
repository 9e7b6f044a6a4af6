"""The matrices behind a fit, for those who teach or learn them."""

import numpy as np

from core.arrays import Floats, Rows
from core.fitting.pipeline import guarded
from core.fitting.result import Result
from core.records import Record


@np.errstate(all="ignore")
def design_rows(result: Result, rows: Rows) -> Floats:
    """Rows of the design matrix, in the terms that the user sees."""
    design = result.basis.user_design(tuple(column.values.take(rows) for column in result.inputs))
    return design[:, result.shown]


class Damping(Record, eq=False):
    sizes: Floats  # the singular values of the design that the penalty sees
    kept: Floats  # s² / (s² + λ)
    free: int  # directions that the penalty leaves alone


@guarded()
def damping(result: Result) -> Damping:
    problem, ridge = result.problem, result.resolved.ridge or 0.0
    sizes = problem.spectrum.sizes / np.sqrt(problem.weight_unit)
    return Damping(sizes, sizes**2 / (sizes**2 + ridge), problem.spectrum.free)


@np.errstate(all="ignore")
def correlations(result: Result) -> Floats:
    """Between the coefficients' estimates. Equal, independent noise does not bear on them, and may be unknown."""
    working = result.curve.covariance_root if result.allowed_for.covariance else result.error_root
    root = result.basis.to_user[result.shown] @ working
    root /= np.hypot.reduce(root, axis=1, keepdims=True, initial=0)
    root[result.undetermined] = np.nan
    return np.asarray(np.clip(root @ root.T, -1, 1))


@np.errstate(all="ignore")
def term_strengths(result: Result) -> Floats:
    """From −1 to 1: each term's sign, and how much it moves the curve. λ does not change the scale."""
    sizes = result.values * result.basis.term_sizes[result.shown]
    spread = result.spread or np.abs(sizes).max()
    return np.asarray(np.nan_to_num(np.tanh(np.arcsinh(2 * sizes / spread) / 3)))
