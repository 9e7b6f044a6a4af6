"""Values read off the curve, for the Predict page and the report: y from x, x from y, and the standards."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from core.analysis.outliers.influence import whole_sample
from core.analysis.prediction.calibration import (
    DetectionLimits,
    Roots,
    back_calculate,
    detection_limits,
    extrapolate,
    is_amount,
    solve_for,
)
from core.analysis.prediction.intervals import predict
from core.arrays import Floats
from core.document.document import DELETED, INCLUDED
from core.document.view import View
from core.errors import Refusal
from core.files.typed_values import read_typed_values, read_unknowns
from core.fitting.result import Result
from core.formatting import listed, short, shortened
from core.records import Record, replace

NOT_NARROWED = "The noise is correlated, so replicates are averaged but do not narrow the interval."
_NO_INTERVAL = (math.nan, math.nan)
_ROUNDING = 1e-12
_MOST_NAMED, _LONGEST_NAME = 4, 20  # unknowns in one warning, and characters of each
_STANDARDS_AT_ONCE = 64  # a screenful or two, since one call for each row would cost as much as one for all


class PredictedY(Record):
    label: str
    text: str  # as it was typed
    x: tuple[float, ...]  # a value for each input; NaN where it cannot be read
    y: float = math.nan
    confidence: tuple[float, float] = _NO_INTERVAL  # of the curve
    prediction: tuple[float, float] = _NO_INTERVAL  # of one new point
    note: str = ""
    slope: float = math.nan  # along the first input
    slope_error: float = math.nan

    @property
    def readable(self) -> bool:
        return all(map(math.isfinite, self.x))


class SolvedX(Record):
    """One x of an unknown. An unknown with several has one of these for each, and with none, one whose x is NaN."""

    label: str
    text: str  # as it was typed
    y: float  # the mean of its replicates; NaN if it cannot be read
    replicates: int = 1
    dilution: float = 1.0  # by which x, its error and its interval have been multiplied
    x: float = math.nan
    error: float = math.nan
    interval: tuple[float, float] = _NO_INTERVAL
    note: str = ""  # a few words
    explanation: str = ""  # a sentence
    flag: str = ""  # the limit that it lies below, as it was measured

    @property
    def readable(self) -> bool:
        return math.isfinite(self.y)


def y_from_x(result: Result, text: str) -> list[PredictedY]:
    typed, count = read_typed_values(text, result.inputs), len(result.inputs)
    found = predict(result, tuple(typed.values.T))
    slopes, slope_errors = (at(tuple(typed.values.T)) for at in (result.curve.slope_at, result.curve.slope_error_at))
    rows = []
    for line, (label, as_typed, x, _) in enumerate(zip(*typed, strict=True)):
        row, y = PredictedY(label, as_typed, tuple(x.tolist())), float(found.y[line])
        if row.readable:
            confidence, prediction = _around(y, found.confidence[line]), _around(y, found.prediction[line])
            note = "outside the data’s range" if found.outside[line] else ""
            row = replace(row, slope=float(slopes[line]), slope_error=float(slope_errors[line]))
            rows.append(replace(row, y=y, confidence=confidence, prediction=prediction, note=note))
        else:
            rows.append(replace(row, note="not a number" if count == 1 else f"needs {count} numbers"))
    return rows


def x_from_y(result: Result, view: View) -> list[SolvedX]:
    unknowns = [SolvedX(*each) for each in read_unknowns(view, result.output)]
    if any(each.dilution != 1 for each in unknowns) and not is_amount(result):
        raise Refusal(f"A dilution factor cannot multiply “{result.inputs[0].name}”, which is not a plain amount.")
    readings: dict[int, list[float]] = {1: []}
    for each in unknowns:
        if each.readable:
            readings.setdefault(_independent(result, each), []).append(each.y)
    solved = {count: iter(solve_for(result, values, count)) for count, values in readings.items()}
    # Where the standards reach below 0, a small x is no trace of anything.
    limits = detection_limits(result) if result.spans[0].low >= 0 else None
    rows: list[SolvedX] = []
    for each in unknowns:
        if each.readable:
            flagged = replace(each, flag=_flag(result, limits, each.y)) if limits else each
            rows += _solutions(result, flagged, next(solved[_independent(result, each)]))
        else:
            rows.append(replace(each, note="not a number"))
    return rows


def _independent(result: Result, unknown: SolvedX) -> int:
    """Where neighbouring standards share their errors, so will the replicates of an unknown."""
    return 1 if result.allowed_for.correlated else unknown.replicates


def _flag(result: Result, limits: DetectionLimits, y: float) -> str:
    """On the straight line, however far below the standards that is."""
    x = (y - result.predict((np.zeros(1),))[0]) / result.values[-1]
    if x < limits.detection:
        return "below the detection limit"
    return "below the quantitation limit" if x < limits.quantitation else ""


def unknowns_remark(result: Result, rows: Sequence[SolvedX]) -> str:
    """What the numbers allow for."""
    sentences = []
    if any(row.replicates > 1 for row in rows):
        sentences.append(
            NOT_NARROWED
            if result.allowed_for.correlated
            else "The mean of m replicates has 1/m of the variance of one reading."
        )
    if any(row.dilution != 1 for row in rows):
        sentences.append("Results are multiplied by the dilution; the range and the limits apply before that.")
    return " ".join(sentences)


def unknowns_warning(rows: Sequence[SolvedX]) -> str:
    """Such as "S1 and S4: below the detection limit."."""
    named: dict[str, list[str]] = {}
    for row in rows:
        for warning in filter(None, (row.flag, row.note if row.explanation or not row.readable else "")):
            named.setdefault(warning, []).append(shortened(row.label or row.text, _LONGEST_NAME))
    return " ".join(f"{_some_named(names)}: {warning}." for warning, names in named.items())


def _some_named(names: Sequence[str]) -> str:
    """Replicates share a label."""
    distinct = list(dict.fromkeys(names))
    return listed(distinct) if len(distinct) <= _MOST_NAMED else f"{len(names):,} unknowns"


def _solutions(result: Result, unknown: SolvedX, roots: Roots) -> Iterator[SolvedX]:
    unknown = replace(unknown, explanation=roots.note)
    if not len(roots.x):
        if _is_level_at(result, unknown.y):
            unknown = replace(unknown, note="every x fits")
        else:
            unknown = replace(unknown, note="outside the calibrated range")
            roots = extrapolate(result, unknown.y, _independent(result, unknown))
    if not len(roots.x):
        yield unknown
    found = zip(*((part * unknown.dilution).tolist() for part in (roots.x, roots.se, roots.intervals)), strict=True)
    for number, (x, error, (low, high)) in enumerate(found, 1):
        note = f"root {number} of {len(roots.x)}" if len(roots.x) > 1 else unknown.note
        yield replace(unknown, x=x, error=error, interval=(low, high), note=note)


def _is_level_at(result: Result, y: float) -> bool:
    """Given that y has no root. A curve that passes through y at a fitted point must then stay there."""
    fitted = np.flatnonzero(whole_sample(result).w > 0)[:1]
    return math.isclose(result.predict((result.inputs[0].values.take(fitted),))[0], y, rel_tol=_ROUNDING)


def _around(middle: float, half_width: float) -> tuple[float, float]:
    return middle - float(half_width), middle + float(half_width)  # plain floats overflow without a warning


class Standard(Record):
    row: int
    x: float
    y: float
    back_calculated: float
    percent_error: float
    included: bool


class Standards:
    """Every point that is not deleted, with the x that its y gives. Only those that are asked for are computed."""

    def __init__(self, result: Result) -> None:
        if len(result.inputs) > 1:
            raise Refusal("Back-calculation needs a model with one input.")
        self._result = result
        self._rows = np.flatnonzero(result.document.status.array != DELETED)
        self._blocks: dict[int, tuple[Floats, Floats]] = {}

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, line: int) -> Standard:
        result, row, place = self._result, int(self._rows[line]), line % _STANDARDS_AT_ONCE
        if (start := line - place) not in self._blocks:
            self._blocks[start] = back_calculate(result, self._rows[start : start + _STANDARDS_AT_ONCE])
        x, error = (float(values[place]) for values in self._blocks[start])
        included = result.document.status[row] == INCLUDED
        return Standard(row, result.inputs[0].values[row], result.output.values[row], x, error, included)


def limits_text(result: Result) -> str:
    if (limits := detection_limits(result)) is None:
        return ""
    unit = f" {result.inputs[0].unit}".rstrip()
    return (
        f"Detection limit {short(limits.detection, 3)}{unit}, "
        f"quantitation limit {short(limits.quantitation, 3)}{unit}: "
        f"3.3 and 10 σ over the slope, where σ = {short(limits.sigma, 3)} is {limits.sigma_is}."
    )
