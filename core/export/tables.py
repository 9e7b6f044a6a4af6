"""Tables as delimited text, at full precision."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import orjson

from core.analysis.prediction.intervals import predict
from core.analysis.review import Review
from core.analysis.series import SeriesReview
from core.arrays import NO_ROWS, Floats, Rows, blocks
from core.document.column import SECONDS_IN, Column
from core.document.document import EXCLUDED
from core.document.view import View
from core.export.conventions import STANDARD, Conventions
from core.export.points import Points
from core.export.provenance import declaration, one_line
from core.export.subject import Several, reviews_in
from core.fitting.result import Result
from core.scene.projection import Projection
from core.solver.parameter import Parameter
from core.text.notes import error_basis
from core.text.series import ParameterTable, doubts_of, verdict_of

TABLES = {"points": "Points", "coefficients": "Coefficients", "curve": "Curve", "series": "Parameters by series"}

_LEAST_SAMPLES, _MOST_SAMPLES = 201, 20_001

Fields = list[tuple[str, list[str] | Floats]]  # each field's heading, and its finished cells or its numbers


def safe_cell(text: str) -> str:
    """Text that a spreadsheet shows and never runs."""
    text = one_line(text)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def table_text(
    review: Review, kind: str, separator: str = "", view: View | None = None, conventions: Conventions = STANDARD
) -> str:
    return "".join(table_parts(review, kind, separator, view, conventions))


def table_parts(
    review: Review, kind: str, separator: str = "", view: View | None = None, conventions: Conventions = STANDARD
) -> Iterator[str]:
    """The table, some thousand rows at a time. The view says how the curve is sampled: its slice and its x axis."""
    separator = separator or conventions.list_separator
    view = view or View()
    parts: Iterable[Fields]
    if not isinstance(review, Several):
        parts = _parts(review, "coefficients" if kind == "series" else kind, view)
    else:
        parts = [_by_series(review.series)] if kind == "series" else _stacked(reviews_in(review), kind, view)
    for number, fields in enumerate(parts):
        headings = [heading for heading, _ in fields]
        cells: list[Any] = []
        for is_text, neighbours in groupby((each for _, each in fields), lambda each: isinstance(each, list)):
            run = list(neighbours)
            cells += run if is_text else [_numbers(np.column_stack(run), separator, conventions)]
        head = [] if number else [list(map(quoted_cell, _distinct(headings)))]
        yield "\n".join(map(separator.join, [*head, *zip(*cells, strict=True)])) + "\n"


def _parts(review: Review, kind: str, view: View) -> Iterator[Fields]:
    if kind == "points":
        points = Points(review)
        yield from (_points(points, points.rows[block]) for block in blocks(len(points.rows)))
        return
    fields = _coefficients(review.result) if kind == "coefficients" else _curve(review.result, view)
    if note := declaration(review.result.document):
        fields.append(("note", [quoted_cell(note)] + [""] * (len(fields[0][1]) - 1)))
    yield fields


def _stacked(reviews: Sequence[Review], kind: str, view: View) -> Iterator[Fields]:
    """One series below another, with every field that any has. Columns whose names differ are called x and y."""
    results = [review.result for review in reviews]
    differing = [len({each.title for each in same}) > 1 for same in zip(*map(_axes, results), strict=False)]

    def common(result: Result, fields: Fields) -> dict[str, list[str] | Floats]:
        names: dict[str, str] = {}
        for column, axis, differs in zip(_axes(result), "xy", differing, strict=True):
            for prefix in ("", "measured ") if differs else ():
                names |= {prefix + column.name: f"{prefix}{axis} as a time", prefix + column.title: prefix + axis}
        headings = _distinct(["series", *(names.get(heading, heading) for heading, _ in fields)])
        assert result.document.series
        series = [quoted_cell(result.document.series.name)] * len(fields[0][1])
        return dict(zip(headings, (series, *(cells for _, cells in fields)), strict=True))

    if kind == "points":
        samples = [_points(Points(review), NO_ROWS) for review in reviews]
        parts: Iterable[Iterable[Fields]] = (_parts(review, kind, view) for review in reviews)
    else:
        samples = [next(_parts(review, kind, view)) for review in reviews]
        parts = ([fields] for fields in samples)
    widest = sorted(map(common, results, samples), key=len, reverse=True)
    headings = dict.fromkeys(heading for fields in widest for heading in fields)
    for result, own in zip(results, parts, strict=True):
        for fields in own:
            found, blank = common(result, fields), [""] * len(fields[0][1])
            yield [(heading, found.get(heading, blank)) for heading in headings]


def _axes(result: Result) -> tuple[Column, Column]:
    return result.inputs[0], result.output


def _by_series(reviewed: SeriesReview) -> Fields:
    fits, table = reviewed.fits, ParameterTable.of(reviewed.fits)
    places, missing = range(len(fits.split)), Parameter("", "", np.nan)
    fields: Fields = [("series", [quoted_cell(fits.name(index)) for index in places])]
    fields.append(("n", [str(fits.results[index].count) if index in fits.results else "" for index in places]))
    for name in table.columns:
        found = (table.rows.get(index, {}).get(name, missing) for index in places)
        values, errors = np.array([(each.value, each.error) for each in found]).T
        fields += [(f"value[{name}]", values), (f"se[{name}]", errors)]
    metrics = [reviewed.reviews[index].metrics if index in fits.results else {} for index in places]
    fields += [(key, np.array([each.get(key, np.nan) for each in metrics])) for key in ("r2", "rmse")]
    notes = (" ".join([*doubts_of(reviewed, index), declaration(fits.split[index])]).strip() for index in places)
    fields.append(("notes", list(map(quoted_cell, notes))))
    return [*fields, ("comparison", [quoted_cell(verdict_of(fits))] + [""] * (len(places) - 1))]


def _distinct(headings: Sequence[str]) -> list[str]:
    """The user's columns give way where they are named like one of the table's own."""
    names = list(headings)
    for place in range(1, len(names)):
        while names[place] in (names[0], *names[place + 1 :]):
            names[place] += " (data)"
    return names


def quoted_cell(text: str) -> str:
    text = safe_cell(text)
    return '"' + text.replace('"', '""') + '"' if any(mark in text for mark in ',;"') else text


def _numbers(matrix: Floats, separator: str, conventions: Conventions) -> list[str]:
    """Each row as delimited text. orjson writes the shortest exact digits, as `repr` does, ten times as fast."""
    rows = conventions.number(_as_json(matrix).replace(",", separator)).split("[")[2:]
    # One letter is found several times as fast as a word.
    return [(row.replace("null", "") if "n" in row else row)[:-2] for row in rows]


def _as_json(array: Floats | Rows) -> str:
    return orjson.dumps(array, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def _values(column: Column, values: Floats, prefix: str = "") -> Fields:
    """A column's numbers, and before them its moments if it has any."""
    fields: Fields = [(prefix + column.title, values)]
    if clock := column.clock:
        seconds = values * SECONDS_IN[clock.unit]
        steps = np.where(np.abs(seconds) < 1e12, np.rint(seconds * 1e6), np.nan).astype("timedelta64[us]")
        stamps = np.datetime_as_string(np.datetime64(clock.origin, "us") + steps).tolist()
        cells = [stamp[0 if clock.dated else 11 :].replace("NaT", "").rstrip("0").rstrip(".") for stamp in stamps]
        return [(prefix + column.name, [cell.replace("T", " ") for cell in cells]), *fields]
    return fields


def _points(points: Points, rows: Rows) -> Fields:
    document, kinds = points.document, points.kinds_of_change(rows)
    reasons = np.array([""] * (EXCLUDED + 1) + [quoted_cell(reason) for reason in document.reasons], object)
    fields: Fields = [("row", _as_json(document.table_rows(rows) + 1)[1:-1].split(","))]
    if (series := document.series) and series.replicate is not None:
        fields.append(("column", [quoted_cell(series.y[place]) for place in series.replicate[rows].tolist()]))
    for column in points.columns:
        fields += _values(column, column.values.take(rows))
    fields += [
        ("weight", points.sample.w[rows]),
        ("status", points.statuses(rows)),
        ("changes", list(map(" and ".join, kinds))),
        ("reason", reasons[document.status.take(rows)].tolist()),
    ]
    for column in points.edited:
        fields += _values(column, column.measured.take(rows), "measured ")
    if len(points.changes.reweighted):
        fields.append(("weight_by_hand", document.weight.take(rows)))
    fields += points.diagnostics(rows).items()
    return [*fields, ("possible_outlier", np.where(points.flagged[rows], "yes", "").tolist())]


def _coefficients(result: Result) -> Fields:
    parameters = [*result.raw_coefficients, *result.shape_parameters, *result.derived]
    value, error, p, low, high = np.array([(e.value, e.error, e.p_value, *e.interval) for e in parameters]).T
    basis = error_basis(result).replace("σ", "sigma")  # an ASCII file needs no byte order mark
    fields: Fields = [("term", [quoted_cell(each.name) for each in parameters]), ("value", value), ("se", error)]
    fields += _interval(result, "interval", low, high)
    return [*fields, ("p", p), ("se_is", [quoted_cell(basis)] + [""] * (len(parameters) - 1))]


def _interval(result: Result, name: str, low: Floats, high: Floats) -> Fields:
    stem = f"{name}_{100 * result.fit.level:g}"
    return [(f"{stem}_low", low), (f"{stem}_high", high)]


@np.errstate(all="ignore")
def _curve(result: Result, view: View) -> Fields:
    projection = Projection(result.document, view, result)
    span = result.spans[projection.inputs.index(projection.along)]
    count = int(np.clip(4 * len(result.basis.knots) - 3, _LEAST_SAMPLES, _MOST_SAMPLES))
    spaced = np.geomspace if view.log_x and span.low > 0 else np.linspace
    inputs = projection.inputs_at(np.asarray(spaced(span.low, span.high, count)))
    found = predict(result, inputs)
    fields = [field for column, x in zip(result.inputs, inputs, strict=True) for field in _values(column, x)]
    fields.append((result.output.title, found.y))
    for name, half_width in ("confidence", found.confidence), ("prediction", found.prediction):
        fields += _interval(result, name, found.y - half_width, found.y + half_width)
    return fields
