"""The curve's highest maximum and lowest minimum within the data."""

from typing import NamedTuple

import numpy as np

from core.analysis.prediction.calibration import turning_points
from core.fitting.result import Result

_BEND_STEP = 1e-2  # of the distance between knots


class Extreme(NamedTuple):
    kind: str  # "maximum" or "minimum"
    x: float
    x_se: float
    y: float
    y_se: float


@np.errstate(all="ignore")
def extremes_of(result: Result) -> list[Extreme]:
    """Only turning points count: a curve that keeps rising has none."""
    if len(result.inputs) > 1 or not len(x := turning_points(result.curve)):
        return []
    curve, step = result.curve, _BEND_STEP * 2 * result.spans[0].half / len(result.basis.knots)
    y, rounding = curve.at((x,)), 1e-12 * (result.spread + abs(result.mean))
    second = (curve.slope_at((x + step,)) - curve.slope_at((x - step,))) / (2 * step)
    # The slope is 0 at the turn, so a doubt in the slope moves it by that over the second derivative.
    x_errors, y_errors = curve.slope_error_at((x,)) / np.abs(second), curve.error_at((x,))
    real = np.isfinite(y) & (np.abs(second) * step * step > rounding * _BEND_STEP**2)
    found = []
    for kind, sign in ("maximum", 1), ("minimum", -1):
        if (turns := np.flatnonzero(real & (sign * second < 0))).size:
            at = turns[np.argmax(sign * y[turns])]
            found.append(Extreme(kind, *(float(each[at]) for each in (x, x_errors, y, y_errors))))
    return found
