"""Working a formula backwards, so that a point dragged in `ln(counts)` changes its counts too."""

from collections.abc import Mapping

import numpy as np

from core.arrays import Floats
from core.formula.tree import Node, evaluate


@np.errstate(all="ignore")
def solve_source(tree: Node, values: Mapping[str, Floats], name: str, targets: Floats) -> Floats:
    """The values of one variable at which the formula gives the targets; NaN where none is found.

    Newton's method from the present values, so that a square root keeps its sign. A step that does not help is halved.
    """

    def miss(at: Floats) -> Floats:
        return np.asarray(evaluate(tree, {**values, name: at}) - targets)

    at = values[name] + (values[name] == 0) * 1e-3
    error, share = miss(at), np.ones(len(at))
    size = np.abs(targets) + np.abs(error)
    for _ in range(200):
        nudge = 1e-7 * np.abs(at) + 1e-300
        step = share * error * nudge / (miss(at + nudge) - error)
        if not (np.abs(step) > 4e-16 * np.abs(at)).any():
            break
        better = np.abs(tried := miss(at - step)) < np.abs(error)
        at, error = np.where(better, at - step, at), np.where(better, tried, error)
        share = np.where(better, 1, share / 4)
    return np.where(np.abs(error) <= 1e-9 * size, at, np.nan)
