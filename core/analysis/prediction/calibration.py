"""Reading the curve backwards: x from y, the standards' back-calculated values, and detection limits."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from core.analysis.outliers.influence import whole_sample
from core.analysis.prediction.intervals import point_noise
from core.arrays import EPSILON, Floats, Rows
from core.document.naming import formula_of
from core.errors import Refusal
from core.fitting.result import Result
from core.formatting import short
from core.formula.tree import Apply, Node, variables_in
from core.progress import checkpoint

_MOST_STANDARDS = 10_000
_DETECTION, _QUANTITATION = 3.3, 10  # standard deviations, as in ICH Q2


@dataclass(frozen=True, eq=False)
class Roots:
    y: float
    x: Floats  # every one within the data's range
    se: Floats  # for one new reading of y; NaN where the curve is level
    note: str = ""


@np.errstate(all="ignore")
def solve_for(result: Result, readings: Sequence[float]) -> list[Roots]:
    if len(result.inputs) > 1:
        raise Refusal("Solving for x needs a model with one input.")
    x, y = _monotone_stretches(result)
    rounding = 32 * EPSILON * float(np.nanmax(np.abs(y)))
    found = []
    for reading in readings:
        checkpoint()
        miss = np.where(np.abs(y - reading) <= rounding, 0, y - reading)
        crossed = np.flatnonzero(np.sign(miss[:-1]) * np.sign(miss[1:]) < 0)
        if not miss.any():
            found.append(Roots(reading, x[:0], x[:0], f"The curve is level at {short(reading, 6)}: every x fits."))
            continue
        crossings = _bisect(lambda at, y=reading: result.predict((at,)) - y, x[crossed], x[crossed + 1])  # type: ignore[misc]
        # A pole changes the sign too, but is no root.
        real = np.abs(result.predict((crossings,)) - reading) <= np.abs(miss[crossed]) + rounding
        touched = np.flatnonzero((miss == 0) & np.r_[True, miss[:-1] != 0])
        roots = np.sort(np.concatenate([crossings[real], x[touched]]))
        found.append(Roots(reading, roots, _errors(result, roots, reading), _remark(reading, roots, y)))
    return found


def _remark(reading: float, roots: Floats, curve: Floats) -> str:
    if len(roots):
        return ""
    covered = f"{short(np.nanmin(curve), 5)} to {short(np.nanmax(curve), 5)}"
    return f"No x gives {short(reading, 6)}: it is outside the calibrated range, over which the curve covers {covered}."


def _monotone_stretches(result: Result) -> tuple[Floats, Floats]:
    """Points of the curve over the data's range, its turning points among them."""
    x = np.union1d(_grid(result), turning_points(result))
    return x, result.predict((x,))


def turning_points(result: Result) -> Floats:
    x = _grid(result)
    rising = np.sign(result.curve.slope_at((x,)))
    x, rising = x[rising != 0], rising[rising != 0]
    turns = np.flatnonzero(rising[:-1] * rising[1:] < 0)
    return _bisect(lambda at: result.curve.slope_at((at,)), x[turns], x[turns + 1])


def _grid(result: Result) -> Floats:
    knots, span = result.basis.knots, result.spans[0]
    x = np.interp(np.linspace(0, len(knots) - 1, max(8 * len(knots), 2000)), np.arange(len(knots)), knots)
    return np.unique(np.clip(x, span.low, span.high))


def _bisect(function: Callable[[Floats], Floats], low: Floats, high: Floats) -> Floats:
    below = function(low) < 0
    for _ in range(56 if len(low) else 0):
        middle = (low + high) / 2
        same = (function(middle) < 0) == below
        low, high = np.where(same, middle, low), np.where(same, high, middle)
    return (low + high) / 2


def _errors(result: Result, roots: Floats, reading: float) -> Floats:
    """By the delta method, which for a line is the classical formula."""
    spread = np.hypot(result.curve.error_at((roots,)), point_noise(result, (roots,), np.full(len(roots), reading)))
    errors = spread / np.abs(result.curve.slope_at((roots,)))
    return np.where(errors < 1e6 * result.spans[0].half, errors, np.nan)


@np.errstate(all="ignore")
def back_calculate(result: Result, rows: Rows) -> tuple[Floats, Floats]:
    """For each standard, the x that its own y gives, nearest its own x, and the error of that in percent."""
    nominal, y = result.inputs[0].values.take(rows), result.output.values.take(rows)
    if len(result.inputs) > 1:
        return nominal * np.nan, nominal * np.nan
    x = _nearest_roots(result, y, nominal)
    return x, np.where(nominal != 0, 100 * (x / nominal - 1), np.nan)


def total_percent_error(result: Result) -> float:
    """Σ |percentage error| over the included standards, blanks apart: the usual way to choose a weighting."""
    rows = np.flatnonzero(whole_sample(result).w > 0)
    rows = rows[result.inputs[0].values.take(rows) != 0]
    return float(np.abs(back_calculate(result, rows)[1]).sum()) if len(rows) <= _MOST_STANDARDS else math.nan


@np.errstate(all="ignore")
def extrapolate(result: Result, reading: float) -> Roots:
    """For a reading that the curve does not reach: its x a little beyond the nearer end of the data, if it has one."""
    span = result.spans[0]
    ends = np.array([span.low, span.high])
    x = _nearest_roots(result, np.array([reading]), ends[[np.argmin(np.abs(result.predict((ends,)) - reading))]])
    x = x[np.abs(x - span.middle) < 2 * span.half]
    return Roots(reading, x, _errors(result, x, reading))


def _nearest_roots(result: Result, y: Floats, start: Floats) -> Floats:
    """By Newton's method; NaN where it does not settle."""
    x, half = start.copy(), result.spans[0].half
    unsettled = np.arange(len(x))
    for _ in range(30):
        at = x[unsettled]
        step = np.clip((y[unsettled] - result.predict((at,))) / result.curve.slope_at((at,)), -half, half)
        x[unsettled] += step
        if not len(unsettled := unsettled[np.abs(step) > 1e-11 * half + 4 * np.spacing(np.abs(at))]):
            break
    x[unsettled] = np.nan
    return x


@dataclass(frozen=True)
class Limits:
    detection: float  # 3.3 σ over the slope
    quantitation: float  # 10 σ over the slope
    sigma: float
    sigma_is: str


def detection_limits(result: Result) -> Limits | None:
    """For a straight line in a measured amount. A limit in its logarithm, or in a date, would mean nothing."""
    x = result.inputs[0]
    if x.clock or (x.formula and not is_proportional(formula_of(result.document, x))):
        return None
    if not result.basis.is_straight_line or not result.values[-1]:
        return None
    if result.fit.weighting == "equal":
        sigma, sigma_is = result.noise, "the residual SD"
    elif result.fit.intercept:
        # Under weights the residual SD is not in the unit of y, and says nothing of the blank.
        sigma, sigma_is = result.coefficients[0].error, "the intercept’s standard error"
    else:
        lowest = (np.array([result.spans[0].low]),)
        sigma, sigma_is = float(point_noise(result, lowest, result.predict(lowest))[0]), "the lowest standard’s SD"
    if not math.isfinite(sigma):
        return None
    rise = abs(float(result.values[-1]))
    return Limits(_DETECTION * sigma / rise, _QUANTITATION * sigma / rise, sigma, sigma_is)


def is_proportional(node: Node) -> bool:
    """Whether a formula only changes the unit of an amount, as `conc/1000` or `mass/volume` does."""
    match node:
        case Apply("*", (left, right)):
            return is_proportional(left) and is_proportional(right)
        case Apply("/", (left, _)):
            return is_proportional(left) and bool(variables_in(left))
    return not isinstance(node, Apply)
