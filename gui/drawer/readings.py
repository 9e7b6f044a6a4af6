"""Readings of the curve as rows of cells, for the Predict page."""

import math
from collections.abc import Callable

import numpy as np

from core.analysis.prediction.calibration import Roots, back_calculate, detection_limits, extrapolate, solve_for
from core.analysis.prediction.intervals import predict
from core.arrays import Floats
from core.document.column import Column
from core.document.display import cell_text
from core.document.document import DELETED, INCLUDED
from core.errors import Refusal
from core.files.entries import Entries, read_entries
from core.fitting.result import Result
from core.formatting import short
from gui.widgets.cells import measured, number
from gui.widgets.sheet_model import Cell, number_heading

Answer = tuple[list[Cell], int, Callable[[int], list[Cell]]]  # the headings, the number of rows, and their maker


def value_cell(source: Column, value: float) -> Cell:
    return Cell(cell_text(source, value, 7) or "—", None if source.clock else value)


def limits_text(result: Result) -> str:
    if (limits := detection_limits(result)) is None:
        return ""
    unit = f" {result.inputs[0].unit}".rstrip()
    return (
        f"Detection limit {short(limits.detection, 3)}{unit}, "
        f"quantitation limit {short(limits.quantitation, 3)}{unit}: "
        f"3.3 and 10 σ over the slope, where σ = {short(limits.sigma, 3)} is {limits.sigma_is}."
    )


def _labelled(entries: Entries, titles: list[Cell], answers: list[list[list[Cell]] | None]) -> Answer:
    """One or more rows for each entry, after its label if any has one. None stands for an unreadable entry."""
    count = entries.values.shape[1]
    problem = [*[Cell("")] * (len(titles) - 2), Cell("not a number" if count == 1 else f"needs {count} numbers")]
    skip = not any(entries.labels)
    rows = [
        [Cell(label), *cells][skip:]
        for label, typed, answer in zip(entries.labels, entries.typed, answers, strict=True)
        for cells in answer or [[Cell(typed), *problem]]
    ]
    return [Cell("Label"), *titles][skip:], len(rows), rows.__getitem__


def y_from_x(result: Result, text: str) -> Answer:
    entries, level = read_entries(text, result.inputs), f"{100 * result.fit.level:g}%"
    titles = [*(number_heading(each.title) for each in result.inputs), number_heading(result.output.title)]
    for kind, hint in ("Curve", "Where the true curve lies."), ("New point", "Where one new point falls."):
        titles += [number_heading(f"{kind}: {level} from", hint), number_heading("to", hint)]
    found = predict(result, tuple(entries.values.T))

    def answer(line: int) -> list[list[Cell]]:
        y, reaches = found.y[line], (found.confidence[line], found.prediction[line])
        numbers = [y, *(y + side * reach for reach in reaches for side in (-1, 1))]
        cells = [measured(value, reaches[0] / 2)[0] for value in numbers]
        note = Cell("outside the data’s range" * bool(found.outside[line]))
        return [[*map(value_cell, result.inputs, entries.values[line]), *cells, note]]

    readable = [np.isfinite(values).all() for values in entries.values]
    return _labelled(entries, [*titles, Cell("")], [answer(n) if ok else None for n, ok in enumerate(readable)])


def x_from_y(result: Result, text: str) -> Answer:
    entries, x = read_entries(text, (result.output,)), result.inputs[0]
    hint = "For one new reading of y, with the uncertainty of the curve."
    names = (result.output.title, x.title, "± Error", f"{100 * result.fit.level:g}% from", "to")
    readings = entries.values[:, 0].tolist()
    solved = iter(solve_for(result, [reading for reading in readings if math.isfinite(reading)]))

    def answer(roots: Roots) -> list[list[Cell]]:
        y, why, note = value_cell(result.output, roots.y), roots.note, ""
        if "level" in why:
            note = "every x fits"
        elif why:
            roots, note = extrapolate(result, roots.y), "outside the calibrated range"
        rows = []
        for count, (root, error) in enumerate(zip(roots.x, roots.se, strict=True), 1):
            places = root, root - result.critical_value * error, root + result.critical_value * error
            value, low, high = (value_cell(x, at) if x.clock else measured(at, error)[0] for at in places)
            which = f"root {count} of {len(roots.x)}" * (len(roots.x) > 1)
            rows.append([y, value, measured(root, error)[1], low, high, Cell(note or which, hint=why)])
        return rows or [[y, *[Cell("—", math.nan)] * 4, Cell(note, hint=why)]]

    answers = [answer(next(solved)) if math.isfinite(reading) else None for reading in readings]
    return _labelled(entries, [*(number_heading(name, hint) for name in names), Cell("")], answers)


def standards(result: Result, _text: str) -> Answer:
    """Worked out only for the rows that are looked at."""
    if len(result.inputs) > 1:
        raise Refusal("Back-calculation needs a model with one input.")
    status, (x, y) = result.document.status, (result.inputs[0], result.output)
    rows = np.flatnonzero(status.array != DELETED)
    pages: dict[int, tuple[Floats, Floats]] = {}

    def make(line: int) -> list[Cell]:
        at, (page, place) = int(rows[line]), divmod(line, 64)
        if page not in pages:
            pages[page] = back_calculate(result, rows[64 * page : 64 * page + 64])
        back, error = (float(values[place]) for values in pages[page])
        percent = Cell(f"{error:+.2f}".replace("-", "−") if math.isfinite(error) else "—", error)
        note = Cell("" if status[at] == INCLUDED else "excluded", color="muted")
        return [
            number(at + 1, 9),
            value_cell(x, x.values[at]),
            value_cell(y, y.values[at]),
            value_cell(x, back),
            percent,
            note,
        ]

    titles = [
        *map(number_heading, ("Row", x.title, y.title)),
        number_heading("Back-calculated", "The x that the curve gives for this standard’s y."),
        number_heading("Error (%)", "How far that is from the standard’s own x."),
        Cell(""),
    ]
    return titles, len(rows), make
