"""Working a formula backwards, so that a point dragged in `ln(counts)` changes its counts too."""

from collections.abc import Mapping

import numpy as np

from core.arrays import Floats
from core.formula.tree import Node, evaluate

_MOST_STEPS = 200
_OFF_ZERO = 1e-3  # where a start of 0 is moved to, since a square has no slope there
_NUDGE = 1e-7  # of a value, over which the slope is taken
_LAST_DIGIT = 4e-16  # of a value: a shorter step changes nothing
_REACHED = 1e-9  # the miss that is accepted, as a share of the target and the first miss


@np.errstate(all="ignore")
def solve_source(tree: Node, values: Mapping[str, Floats], name: str, targets: Floats) -> Floats:
    """The values of one variable at which the formula gives the targets; NaN where none is found.

    Newton's method from the present values, so that a square root keeps its sign. A step that fails is shortened.
    """

    def miss(at: Floats) -> Floats:
        return np.asarray(evaluate(tree, {**values, name: at}) - targets)

    at = values[name] + (values[name] == 0) * _OFF_ZERO
    error, share = miss(at), np.ones(len(at))
    size = np.abs(targets) + np.abs(error)
    for _ in range(_MOST_STEPS):
        nudge = _NUDGE * np.abs(at) + 1e-300
        step = share * error * nudge / (miss(at + nudge) - error)
        if not (np.abs(step) > _LAST_DIGIT * np.abs(at)).any():
            break
        better = np.abs(tried := miss(at - step)) < np.abs(error)
        at, error = np.where(better, at - step, at), np.where(better, tried, error)
        share = np.where(better, 1, share / 4)
    return np.where(np.abs(error) <= _REACHED * size, at, np.nan)
