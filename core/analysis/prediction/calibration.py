"""Reading the curve backwards: x from y, the standards' back-calculated values, and detection limits."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from core.analysis.outliers.influence import whole_sample
from core.analysis.prediction.intervals import point_noise, predict
from core.arrays import EPSILON, NO_ROWS, Floats, Rows
from core.document.naming import formula_of
from core.errors import Refusal
from core.fitting.result import Result
from core.formatting import short
from core.formula.tree import Apply, Node, variables_in
from core.progress import checkpoint
from core.records import Record
from core.solver.basis import Basis
from core.solver.curve import Curve

_MOST_STANDARDS = 10_000
_GRID_POINTS = 2000  # at least, between which the curve and its band are taken as monotone
_FARTHEST = 1e6  # half-ranges of x; an error or an interval that goes so far has no end
_HALVINGS = 56  # which take a bracket to its last bit
_SLOPE_HALVINGS = 30  # a slope from differences has no more digits
_SECANT_STEPS = 40
_SETTLED, _SHORT_CHORD = 1e-11, 1e-6  # half-ranges of x
_ROUNDING = 32 * EPSILON
_DETECTION, _QUANTITATION = 3.3, 10  # standard deviations, as in ICH Q2


class Roots(Record, eq=False):
    y: float
    x: Floats  # every one within the data's range
    se: Floats  # for a new reading of y, or a mean of replicates; NaN where the curve is level
    intervals: Floats  # (roots, 2): around each, the x whose prediction band holds y. An open end is infinite.
    note: str = ""


@np.errstate(all="ignore")
def solve_for(result: Result, readings: Sequence[float], replicates: int = 1) -> list[Roots]:
    """Each reading is the mean of so many independent replicates."""
    if len(result.inputs) > 1:
        raise Refusal("Solving for x needs a model with one input.")
    x, y = _monotone_stretches(result)
    rounding = _ROUNDING * float(np.nanmax(np.abs(y)))
    found = _roots(result.curve, readings, x, y, rounding)
    notes = [_remark(reading, roots, y, rounding) for reading, roots in zip(readings, found, strict=True)]
    counts = list(map(len, found))
    roots, levels = np.concatenate([x[:0], *found]), np.repeat(np.array(readings, float), counts)
    cuts = np.cumsum(counts)[:-1]
    errors, intervals = (
        np.split(_errors(result, roots, levels, replicates), cuts),
        np.split(_inverted_band(result, roots, levels, x, replicates), cuts),
    )
    return list(map(Roots, readings, found, errors, intervals, notes))


def _roots(curve: Curve, readings: Sequence[float], x: Floats, y: Floats, rounding: float) -> list[Floats]:
    """For each reading, where the curve through `x` and `y` meets it. All the crossings are narrowed down together."""
    crossed, touched = [], []
    for reading in readings:
        checkpoint()
        side = np.where(np.abs(y - reading) <= rounding, 0, np.sign(y - reading))
        crossed.append(np.flatnonzero(side[:-1] * side[1:] < 0))
        touched.append(x[(side == 0) & np.r_[side.any(), side[:-1] != 0]])
    counts = list(map(len, crossed))
    cells, levels = np.concatenate([NO_ROWS, *crossed]), np.repeat(np.array(readings, float), counts)
    crossings = _bisect(lambda at: curve.at((at,)) - levels, x[cells], x[cells + 1])
    # A pole changes the sign too, but is no root.
    real = np.abs(curve.at((crossings,)) - levels) <= np.abs(y[cells] - levels) + rounding
    owns = np.split(np.where(real, crossings, np.nan), np.cumsum(counts)[:-1])
    return [np.sort(np.append(own[~np.isnan(own)], more)) for own, more in zip(owns, touched, strict=False)]


def _inverted_band(result: Result, roots: Floats, readings: Floats, grid: Floats, replicates: int) -> Floats:
    """From each root, outwards to where the prediction band lets go of its reading. For a line, Fieller's interval."""
    span = result.spans[0]
    beyond = span.half * np.geomspace(1 / _GRID_POINTS, _FARTHEST, _GRID_POINTS // 4)
    grid = np.concatenate([span.low - beyond[::-1], grid, span.high + beyond])
    band = predict(result, (grid,), replicates)
    ends = np.tile([-np.inf, np.inf], (len(roots), 1))
    inner = np.repeat(roots[:, None], 2, axis=1)
    for number, (root, reading) in enumerate(zip(roots, readings, strict=True)):
        outside = np.flatnonzero(~(np.abs(band.y - reading) <= band.prediction))
        if (below := outside[grid[outside] < root]).size:
            ends[number, 0], inner[number, 0] = grid[below[-1]], min(grid[below[-1] + 1], root)
        if (above := outside[grid[outside] > root]).size:
            ends[number, 1], inner[number, 1] = grid[above[0]], max(grid[above[0] - 1], root)
    closed = np.isfinite(ends)

    def excess(at: Floats) -> Floats:
        found = predict(result, (at,), replicates)
        misses = np.abs(found.y - np.repeat(readings, 2)[closed.ravel()])
        return np.asarray(np.nan_to_num(misses - found.prediction, nan=np.inf))

    ends[closed] = _bisect(excess, ends[closed], inner[closed])
    ends[np.isnan(predict(result, (roots,)).prediction)] = np.nan
    return ends


def _remark(reading: float, roots: Floats, curve: Floats, rounding: float) -> str:
    if len(roots):
        return ""
    if (np.abs(curve - reading) <= rounding).all():
        return f"The curve is level at {short(reading, 6)}: every x fits."
    covered = f"{short(np.nanmin(curve), 5)} to {short(np.nanmax(curve), 5)}"
    return f"No x gives {short(reading, 6)}: it is outside the calibrated range, over which the curve covers {covered}."


def _monotone_stretches(result: Result) -> tuple[Floats, Floats]:
    """Points of the curve over the data's range, its turning points among them."""
    x = np.union1d(_grid(result.basis), turning_points(result.curve))
    return x, result.predict((x,))


@lru_cache(maxsize=1)  # a long table asks for them again with each block of rows
def turning_points(curve: Curve) -> Floats:
    x = _grid(curve.basis)
    rising = np.sign(curve.slope_at((x,)))
    x, rising = x[rising != 0], rising[rising != 0]
    turns = np.flatnonzero(rising[:-1] * rising[1:] < 0)
    return _bisect(lambda at: curve.slope_at((at,)), x[turns], x[turns + 1], _SLOPE_HALVINGS)


def _grid(basis: Basis) -> Floats:
    knots, span = basis.knots, basis.spans[0]
    x = np.interp(np.linspace(0, len(knots) - 1, max(8 * len(knots), _GRID_POINTS)), np.arange(len(knots)), knots)
    return np.unique(np.clip(x, span.low, span.high))


def _bisect(function: Callable[[Floats], Floats], low: Floats, high: Floats, halvings: int = _HALVINGS) -> Floats:
    below = function(low) < 0
    for _ in range(halvings if len(low) else 0):
        middle = (low + high) / 2
        same = (function(middle) < 0) == below
        low, high = np.where(same, middle, low), np.where(same, high, middle)
    return (low + high) / 2


def _errors(result: Result, roots: Floats, readings: Floats, replicates: int) -> Floats:
    """By the delta method, which for a line is the classical formula."""
    spread = np.hypot(result.curve.error_at((roots,)), point_noise(result, (roots,), readings) / math.sqrt(replicates))
    errors = spread / np.abs(result.curve.slope_at((roots,)))
    return np.where(errors < _FARTHEST * result.spans[0].half, errors, np.nan)


@np.errstate(all="ignore")
def back_calculate(result: Result, rows: Rows) -> tuple[Floats, Floats]:
    """For each standard, the x that its own y gives on its own branch of the curve, and that error in percent."""
    nominal, y = result.inputs[0].values.take(rows), result.output.values.take(rows)
    if len(result.inputs) > 1:
        return nominal * np.nan, nominal * np.nan
    x = _roots_on_branch(result.curve, y, nominal)
    return x, np.where(nominal != 0, 100 * (x / nominal - 1), np.nan)


def total_percent_error(result: Result) -> float:
    """Σ |percentage error| over the included standards, blanks apart: the usual way to choose a weighting."""
    rows = np.flatnonzero(whole_sample(result).w > 0)
    rows = rows[result.inputs[0].values.take(rows) != 0]
    return float(np.abs(back_calculate(result, rows)[1]).sum()) if len(rows) <= _MOST_STANDARDS else math.nan


@np.errstate(all="ignore")
def extrapolate(result: Result, reading: float, replicates: int = 1) -> Roots:
    """For a reading that the curve does not reach: its x a little beyond the nearer end of the data, if it has one."""
    span = result.spans[0]
    ends = np.array([span.low, span.high])
    x = _roots_on_branch(
        result.curve, np.array([reading]), ends[[np.argmin(np.abs(result.predict((ends,)) - reading))]]
    )
    x = x[np.abs(x - span.middle) < 2 * span.half]
    readings = np.full(len(x), reading)
    intervals = _inverted_band(result, x, readings, _grid(result.basis), replicates)
    return Roots(reading, x, _errors(result, x, readings, replicates), intervals)


@lru_cache(maxsize=1)
def _branches(curve: Curve) -> tuple[Floats, Floats]:
    """The x and the y at which the curve turns, between infinite x that have no y."""
    span, turns = curve.basis.spans[0], turning_points(curve)
    y = curve.at((np.r_[span.low, turns, span.high],))
    level = np.abs(np.diff(y)) <= _ROUNDING * np.abs(y[1:])  # a plateau turns by rounding alone
    real = ~(level[:-1] | level[1:])
    return np.r_[-np.inf, turns[real], np.inf], np.r_[np.nan, y[1:-1][real], np.nan]


def _roots_on_branch(curve: Curve, y: Floats, start: Floats) -> Floats:
    """By the secant method, between the turning points on either side of each start. NaN where there is none."""
    (turns, heights), half = _branches(curve), curve.basis.spans[0].half
    branch = np.clip(np.searchsorted(turns, start), 1, len(turns) - 1)
    miss, rounding = y - curve.at((start,)), _ROUNDING * np.abs(y)
    roots, step = np.where(np.abs(miss) <= rounding, start, np.nan), miss / curve.slope_at((start,))
    # A y beyond the turn that the first step heads for is never reached.
    beyond = (y - heights[branch - (step < 0)]) * np.sign(miss) > rounding
    rows = np.flatnonzero(~beyond & np.isnan(roots))
    first, at, step, miss = np.abs(miss), start[rows], step[rows], miss[rows]
    for _ in range(_SECANT_STEPS):
        low, high = turns[branch[rows] - 1], turns[branch[rows]]
        to = at + np.clip(step, np.maximum((low - at) / 2, -half), np.minimum((high - at) / 2, half))
        moved, left, grain = to - at, y[rows] - curve.at((to,)), 4 * np.spacing(np.abs(to))
        met, defined = (np.abs(left) <= rounding[rows]) | (moved == 0), np.isfinite(left)
        step = np.where(met, 0, np.where(defined, moved * left / (miss - left), moved / 2))
        # A long chord from where the curve is steep gives a short step anywhere.
        sure = met | (np.abs(moved) < _SHORT_CHORD * half + grain) | (np.abs(left) <= _SHORT_CHORD * first[rows])
        settled = defined & sure & (np.abs(step) <= _SETTLED * half + grain)
        roots[rows[settled]] = (to + step)[settled]
        if not (going := np.flatnonzero(~settled & np.isfinite(step))).size:
            break
        at, miss = np.where(defined, to, at)[going], np.where(defined, left, miss)[going]
        rows, step = rows[going], step[going]
    return roots


class DetectionLimits(Record):
    detection: float  # 3.3 σ over the slope
    quantitation: float  # 10 σ over the slope
    sigma: float
    sigma_is: str


def detection_limits(result: Result) -> DetectionLimits | None:
    """For a straight line in a measured amount. A limit in its logarithm, or in a date, would mean nothing."""
    if not is_amount(result) or not result.basis.is_straight_line or not result.values[-1]:
        return None
    span = result.spans[0]
    nearest_blank = (np.clip([0.0], span.low, span.high),)
    sigma = float(point_noise(result, nearest_blank, result.predict(nearest_blank))[0])
    even = result.fit.weighting == "equal" and not result.allowed_for.level
    sigma_is = "the residual SD" if even else "the SD of one reading at the lowest standard"
    if not math.isfinite(sigma):
        return None
    rise = abs(float(result.values[-1]))
    return DetectionLimits(_DETECTION * sigma / rise, _QUANTITATION * sigma / rise, sigma, sigma_is)


def is_amount(result: Result) -> bool:
    """Whether x can be scaled, as a date or a logarithm cannot."""
    x = result.inputs[0]
    return not x.clock and (not x.formula or is_proportional(formula_of(result.document, x)))


def is_proportional(node: Node) -> bool:
    """Whether a formula only changes the unit of an amount, as `conc/1000` or `mass/volume` does."""
    match node:
        case Apply("*", (left, right)):
            return is_proportional(left) and is_proportional(right)
        case Apply("/", (left, _)):
            return is_proportional(left) and bool(variables_in(left))
    return not isinstance(node, Apply)
