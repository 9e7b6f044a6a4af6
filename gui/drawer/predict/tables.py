"""The Predict page's tables, as cells."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from core.analysis.prediction.extremes import extremes_of
from core.document.column import Column
from core.document.display import cell_text
from core.document.view import View
from core.errors import Refusal
from core.export.readings import (
    NOT_NARROWED,
    PredictedY,
    SolvedX,
    Standards,
    unknowns_remark,
    unknowns_warning,
    x_from_y,
    y_from_x,
)
from core.fitting.derived import area_under
from core.fitting.result import Result
from core.formatting import UNDEFINED, exact, percent
from core.text.parameters import end_text
from gui.widgets.cells import measured
from gui.widgets.sheet_model import Cell, number_heading

_DIGITS = 7


class PredictionTable(NamedTuple):
    headings: list[Cell]
    rows: int
    make: Callable[[int], list[Cell]]
    warning: str = ""  # in full, since the table's last columns may be out of sight


def predicted_table(result: Result, view: View) -> PredictionTable:
    rows = y_from_x(result, view.wanted_x)
    headings = [number_heading(column.title) for column in (*result.inputs, result.output)]
    for kind, hint in ("Curve", "Where the true curve lies."), ("New point", "Where one new point falls."):
        headings += [number_heading(f"{kind}: {percent(result.fit.level)} from", hint), number_heading("to", hint)]
    hint = f"The curve’s derivative in {result.inputs[0].name}, and its standard error."
    headings += [number_heading("Slope", hint), number_heading("± Error", hint)]

    def cells(line: int) -> list[Cell]:
        row = rows[line]
        error = (row.confidence[1] - row.y) / 2  # about one standard error, to round by
        numbers = [measured(value, error)[0] for value in (row.y, *row.confidence, *row.prediction)]
        return [*map(_value, result.inputs, row.x), *numbers, *measured(row.slope, row.slope_error), Cell(row.note)]

    return _with_labels(rows, [*headings, Cell("")], cells)


def solved_table(result: Result, view: View) -> PredictionTable:
    rows, x = x_from_y(result, view), result.inputs[0]
    hint = f"For a new reading of y, with the uncertainty of the curve. {unknowns_remark(result, rows)}".strip()
    names = (x.title, "± Error", f"{percent(result.fit.level)} from", "to")
    extras: list[tuple[Cell, Callable[[SolvedX], Cell]]] = []
    if any(row.replicates > 1 for row in rows):
        extras.append((number_heading("m", "The number of replicates in the mean."), _replicates))
    if any(row.dilution != 1 for row in rows):
        extras.append((number_heading("Dilution", f"By which {x.name} is multiplied."), _dilution))
    if any(row.flag for row in rows):
        extras.append((Cell(""), lambda row: Cell(row.flag, color="flag")))

    def cells(line: int) -> list[Cell]:
        row = rows[line]
        value, low, high = (
            _value(x, at) if x.clock and math.isfinite(at) else Cell(end_text(at, row.error), at)
            for at in (row.x, *row.interval)
        )
        value, error = value._replace(color="flag") if row.flag else value, measured(row.x, row.error)[1]
        note = Cell(row.note, hint=row.explanation)
        return [_value(result.output, row.y), value, error, low, high, *(cell(row) for _, cell in extras), note]

    headings = [number_heading(result.output.title), *(number_heading(name, hint) for name in names)]
    table = _with_labels(rows, [*headings, *(heading for heading, _ in extras), Cell("")], cells)
    unnarrowed = result.allowed_for.correlated and any(row.replicates > 1 for row in rows)
    return table._replace(warning=f"{unknowns_warning(rows)} {NOT_NARROWED if unnarrowed else ''}".strip())


def _replicates(row: SolvedX) -> Cell:
    return Cell(str(row.replicates), row.replicates, row.text)


def _dilution(row: SolvedX) -> Cell:
    return Cell(f"×{exact(row.dilution)}", row.dilution)


def standards_table(result: Result, _view: View) -> PredictionTable:
    standards, x, y = Standards(result), result.inputs[0], result.output

    def cells(line: int) -> list[Cell]:
        each = standards[line]
        error, row = each.percent_error, result.document.row_number(each.row)
        return [
            Cell(str(row), row),
            _value(x, each.x),
            _value(y, each.y),
            _value(x, each.back_calculated),
            Cell(f"{error:+.2f}".replace("-", "−") if math.isfinite(error) else UNDEFINED, error),
            Cell("" if each.included else "excluded", color="muted"),
        ]

    headings = [
        *map(number_heading, ("Row", x.title, y.title)),
        number_heading("Back-calculated", "The x that the curve gives for this standard’s y."),
        number_heading("Error (%)", "How far that is from the standard’s own x."),
        Cell(""),
    ]
    return PredictionTable(headings, len(standards), cells)


def features_table(result: Result, _view: View) -> PredictionTable:
    """The highest and the lowest turning point, and the area: between the limits given, or else over the points."""
    if len(result.inputs) > 1:
        raise Refusal("Extremes and areas need a model with one input.")
    x, rows = result.inputs[0], []
    for each in extremes_of(result):
        at, error = measured(each.x, each.x_se)
        at = _value(x, each.x) if x.clock else at
        rows.append([Cell(each.kind.capitalize()), *measured(each.y, each.y_se), at, error, Cell("")])
    if not rows:
        rows.append([Cell("Extremes"), *[Cell("")] * 4, Cell("The curve does not turn within the fitted points.")])
    area = area_under(result.curve, *result.fit.area or (None, None))
    rows.append([Cell("Area"), *measured(area.value, area.error), Cell(""), Cell(""), Cell(area.meaning)])
    headings = map(number_heading, ("Value", "± Error", f"At {x.title}", "± Error"))
    return PredictionTable([Cell(""), *headings, Cell("")], len(rows), rows.__getitem__)


def _value(column: Column, value: float) -> Cell:
    return Cell(cell_text(column, value, _DIGITS) or UNDEFINED, None if column.clock else value)


def _with_labels(
    rows: Sequence[PredictedY | SolvedX], headings: list[Cell], cells: Callable[[int], list[Cell]]
) -> PredictionTable:
    """Labels get a column if any row has one. A row that cannot be read shows what was typed, and why."""
    labelled = any(row.label for row in rows)

    def make(line: int) -> list[Cell]:
        row = rows[line]
        body = cells(line) if row.readable else [Cell(row.text), *(Cell("") for _ in headings[2:]), Cell(row.note)]
        return [Cell(row.label), *body] if labelled else body

    return PredictionTable([Cell("Label"), *headings] if labelled else headings, len(rows), make)
