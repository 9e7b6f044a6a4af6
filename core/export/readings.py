"""Values read off the curve, for the Predict page and the report: y from x, x from y, and the standards."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from core.analysis.outliers.influence import whole_sample
from core.analysis.prediction.calibration import Roots, back_calculate, detection_limits, extrapolate, solve_for
from core.analysis.prediction.intervals import predict
from core.arrays import Floats
from core.document.document import DELETED, INCLUDED
from core.errors import Refusal
from core.files.typed_values import read_typed_values
from core.fitting.result import Result
from core.formatting import short

_NO_INTERVAL = (math.nan, math.nan)
_ROUNDING = 1e-12
_STANDARDS_AT_ONCE = 64  # a screenful or two, since one call for each row would cost as much as one for all


@dataclass(frozen=True)
class PredictedY:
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


@dataclass(frozen=True)
class SolvedX:
    """One x of an unknown. An unknown with several has one of these for each, and with none, one whose x is NaN."""

    label: str
    text: str  # as it was typed
    y: float  # NaN if it cannot be read
    x: float = math.nan
    error: float = math.nan
    interval: tuple[float, float] = _NO_INTERVAL
    note: str = ""  # a few words
    explanation: str = ""  # a sentence

    @property
    def readable(self) -> bool:
        return math.isfinite(self.y)


def y_from_x(result: Result, text: str) -> list[PredictedY]:
    typed, count = read_typed_values(text, result.inputs), len(result.inputs)
    found = predict(result, tuple(typed.values.T))
    slopes, slope_errors = (at(tuple(typed.values.T)) for at in (result.curve.slope_at, result.curve.slope_error_at))
    rows = []
    for line, (label, as_typed, x) in enumerate(zip(*typed, strict=True)):
        row, y = PredictedY(label, as_typed, tuple(x.tolist())), float(found.y[line])
        if row.readable:
            confidence, prediction = _around(y, found.confidence[line]), _around(y, found.prediction[line])
            note = "outside the data’s range" if found.outside[line] else ""
            row = replace(row, slope=float(slopes[line]), slope_error=float(slope_errors[line]))
            rows.append(replace(row, y=y, confidence=confidence, prediction=prediction, note=note))
        else:
            rows.append(replace(row, note="not a number" if count == 1 else f"needs {count} numbers"))
    return rows


def x_from_y(result: Result, text: str) -> list[SolvedX]:
    typed = read_typed_values(text, (result.output,))
    unknowns = list(map(SolvedX, typed.labels, typed.texts, typed.values[:, 0].tolist()))
    solved = iter(solve_for(result, [unknown.y for unknown in unknowns if unknown.readable]))
    rows: list[SolvedX] = []
    for unknown in unknowns:
        if unknown.readable:
            rows += _solutions(result, unknown, next(solved))
        else:
            rows.append(replace(unknown, note="not a number"))
    return rows


def _solutions(result: Result, unknown: SolvedX, roots: Roots) -> Iterator[SolvedX]:
    unknown = replace(unknown, explanation=roots.note)
    if not len(roots.x):
        if _is_level_at(result, unknown.y):
            unknown = replace(unknown, note="every x fits")
        else:
            unknown, roots = replace(unknown, note="outside the calibrated range"), extrapolate(result, unknown.y)
    if not len(roots.x):
        yield unknown
    found = zip(roots.x.tolist(), roots.se.tolist(), roots.intervals.tolist(), strict=True)
    for number, (x, error, (low, high)) in enumerate(found, 1):
        note = f"root {number} of {len(roots.x)}" if len(roots.x) > 1 else unknown.note
        yield replace(unknown, x=x, error=error, interval=(low, high), note=note)


def _is_level_at(result: Result, y: float) -> bool:
    """Given that y has no root. A curve that passes through y at a fitted point must then stay there."""
    fitted = np.flatnonzero(whole_sample(result).w > 0)[:1]
    return math.isclose(result.predict((result.inputs[0].values.take(fitted),))[0], y, rel_tol=_ROUNDING)


def _around(middle: float, half_width: float) -> tuple[float, float]:
    return float(middle - half_width), float(middle + half_width)


@dataclass(frozen=True)
class Standard:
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
