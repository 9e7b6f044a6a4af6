"""Tables as delimited text, at full precision."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from core.analysis.prediction.intervals import predict
from core.analysis.review import Review
from core.arrays import Floats, Rows, blocks
from core.document.column import SECONDS_IN, Column
from core.document.document import EXCLUDED
from core.document.view import View
from core.export.points import Points
from core.export.provenance import declaration, one_line
from core.fitting.result import Result
from core.formatting import exact
from core.scene.projection import Projection
from core.text.notes import error_basis

TABLES = {"points": "Points", "coefficients": "Coefficients", "curve": "Curve"}

_LEAST_SAMPLES, _MOST_SAMPLES = 201, 20_001

Fields = list[tuple[str, list[str]]]  # each field's heading and its finished cells


def safe_cell(text: str) -> str:
    """Text that a spreadsheet shows and never runs."""
    text = one_line(text)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def table_text(review: Review, kind: str, separator: str = ",", view: View | None = None) -> str:
    return "".join(table_parts(review, kind, separator, view))


def table_parts(review: Review, kind: str, separator: str = ",", view: View | None = None) -> Iterator[str]:
    """The table, some thousand rows at a time. The view says how the curve is sampled: its slice and its x axis."""
    parts: Iterable[Fields]
    if kind == "points":
        points = Points(review)
        parts = (_points(points, points.rows[block]) for block in blocks(len(points.rows)))
    else:
        result = review.result
        fields = _coefficients(result) if kind == "coefficients" else _curve(result, view or View())
        if note := declaration(result.document):
            fields.append(("note", [_text(note)] + [""] * (len(fields[0][1]) - 1)))
        parts = [fields]
    for number, fields in enumerate(parts):
        headings, cells = zip(*fields, strict=True)
        head = [] if number else [list(map(_text, _distinct(headings)))]
        yield "\n".join(map(separator.join, [*head, *zip(*cells, strict=True)])) + "\n"


def _distinct(headings: Sequence[str]) -> list[str]:
    """The user's columns give way where they are named like one of the table's own."""
    names = list(headings)
    for place in range(1, len(names)):
        while names[place] in (names[0], *names[place + 1 :]):
            names[place] += " (data)"
    return names


def _text(text: str) -> str:
    text = safe_cell(text)
    return '"' + text.replace('"', '""') + '"' if any(mark in text for mark in ',;"') else text


def _numbers(values: Floats) -> list[str]:
    cells = list(map(repr, values.tolist()))
    for place in np.flatnonzero(~np.isfinite(values)).tolist():
        cells[place] = ""
    return cells


def _values(column: Column, values: Floats, prefix: str = "") -> Fields:
    """A column's numbers, and before them its moments if it has any."""
    fields = [(prefix + column.title, _numbers(values))]
    if clock := column.clock:
        seconds = values * SECONDS_IN[clock.unit]
        steps = np.where(np.abs(seconds) < 1e12, np.rint(seconds * 1e6), np.nan).astype("timedelta64[us]")
        stamps = np.datetime_as_string(np.datetime64(clock.origin, "us") + steps).tolist()
        cells = [stamp[0 if clock.dated else 11 :].replace("NaT", "").rstrip("0").rstrip(".") for stamp in stamps]
        return [(prefix + column.name, [cell.replace("T", " ") for cell in cells]), *fields]
    return fields


def _points(points: Points, rows: Rows) -> Fields:
    document, kinds = points.document, points.kinds_of_change(rows)
    reasons = np.array([""] * (EXCLUDED + 1) + [_text(reason) for reason in document.reasons], object)
    fields = [("row", list(map(str, (rows + 1).tolist())))]
    for column in points.columns:
        fields += _values(column, column.values.take(rows))
    fields += [
        ("weight", _numbers(points.sample.w[rows])),
        ("status", points.statuses(rows)),
        ("changes", list(map(" and ".join, kinds))),
        ("reason", reasons[document.status.take(rows)].tolist()),
    ]
    for column in points.edited:
        fields += _values(column, column.measured.take(rows), "measured ")
    if len(points.changes.reweighted):
        fields.append(("weight_by_hand", _numbers(document.weight.take(rows))))
    fields += [(key, _numbers(values)) for key, values in points.diagnostics(rows).items()]
    return [*fields, ("possible_outlier", np.where(points.flagged[rows], "yes", "").tolist())]


def _coefficients(result: Result) -> Fields:
    terms, values, errors, p = result.terms, result.values, result.errors, result.p_values
    if result.fit.kind == "fourier":
        terms, p = [*terms, "P"], np.append(p, np.nan)
        values, errors = np.append(values, result.resolved.period or np.nan), np.append(errors, result.period_error)
    elif result.fit.kind == "rbf":
        terms, p = [*terms, "width"], np.append(p, np.nan)
        values, errors = np.append(values, result.resolved.width or np.nan), np.append(errors, np.nan)
    fields = [("term", list(map(_text, terms))), ("value", _numbers(values)), ("se", _numbers(errors))]
    basis = error_basis(result).replace("σ", "sigma").replace("’", "'")  # an ASCII file needs no byte order mark
    fields += _interval(result, "interval", values, result.critical_value * errors)
    return [*fields, ("p", _numbers(p)), ("se_is", [_text(basis)] + [""] * (len(terms) - 1))]


@np.errstate(all="ignore")
def _interval(result: Result, name: str, middle: Floats, reach: Floats) -> Fields:
    stem = f"{name}_{100 * result.fit.level:g}"
    return [(f"{stem}_low", _numbers(middle - reach)), (f"{stem}_high", _numbers(middle + reach))]


def _curve(result: Result, view: View) -> Fields:
    projection = Projection(result.document, view, result)
    span = result.basis.spans[projection.inputs.index(projection.along)]
    count = int(np.clip(4 * len(result.basis.knots) - 3, _LEAST_SAMPLES, _MOST_SAMPLES))
    spaced = np.geomspace if view.log_x and span.low > 0 else np.linspace
    inputs = projection.inputs_at(np.asarray(spaced(span.low, span.high, count)))
    found = predict(result, inputs)
    fields = [field for column, x in zip(result.inputs, inputs, strict=True) for field in _values(column, x)]
    fields.append((result.output.title, _numbers(found.y)))
    fields += _interval(result, "confidence", found.y, found.confidence)
    return fields + _interval(result, "prediction", found.y, found.prediction)


def summary_csv(entries: Sequence[dict[str, Any]]) -> str:
    """A row for each fit's summary, or for each {"file", "error"}. Its fields are those that any row has."""
    rows = [_summary_groups(entry) for entry in entries]
    keys = list(dict.fromkeys((group, key) for row in rows for group, fields in enumerate(row) for key in fields))
    keys.sort(key=lambda key: key[0])
    lines: list[list[Any]] = [[key for _, key in keys], *([row[group].get(key) for group, key in keys] for row in rows)]
    return "".join(",".join(map(_cell, line)) + "\n" for line in lines)


def _summary_groups(entry: dict[str, Any]) -> list[dict[str, Any]]:
    """A summary's fields, in groups that stay together however the rows differ."""
    model = entry.get("model", {})
    found = {key: model[key] for key in ("period", "period_se", "width", "ridge") if model.get(key)}
    coefficients: dict[str, Any] = {}
    readings: dict[str, Any] = {}
    for each in entry.get("coefficients", ()):
        coefficients |= {f"value[{each['term']}]": each["value"], f"se[{each['term']}]": each["se"]}
    for each in entry.get("predictions", ()):
        at = _plain(each["x"])
        readings[f"y[x={at}]"] = each["y"]
        for band in ("confidence", "prediction"):
            low, high = each[band] or (None, None)
            readings |= {f"{band}_low[x={at}]": low, f"{band}_high[x={at}]": high}
    for each in entry.get("solutions", ()):
        readings |= {f"x[y={_plain(each['y'])}]": each["x"], f"x_se[y={_plain(each['y'])}]": each["se"]}
    limits = {
        f"{key}_limit": value for key in ("detection", "quantitation") if (value := entry.get("limits", {}).get(key))
    }
    opening = {key: entry.get(key) for key in ("file", "x", "y", "n")} | {"model": model.get("kind")}
    clock: dict[str, Any] = {key: entry[key] for key in ("x_origin", "x_unit") if key in entry}
    closing = {
        "outliers": entry.get("outliers"),
        "notes": " ".join(entry.get("notes", ())),
        "error": entry.get("error"),
    }
    return [opening, clock, found, coefficients, entry.get("metrics", {}), limits, readings, closing]


def _plain(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(map(_plain, value))
    return "" if value is None else exact(value) if isinstance(value, float) else str(value)


def _cell(value: Any) -> str:
    single = value[0] if isinstance(value, list) and len(value) == 1 else value
    return _plain(single) if isinstance(single, int | float) else _text(_plain(single))
