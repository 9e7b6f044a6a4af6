"""The report's table of points."""

import math
from collections import Counter

import numpy as np

from core.arrays import Rows
from core.document.column import Column
from core.document.display import moment
from core.export.markup import heading, html_table, paragraph
from core.export.points import Points
from core.export.provenance import declaration, one_line
from core.formatting import short, shortened, with_error
from core.text.glossary import POINT_QUANTITIES

ALL_POINTS_UP_TO = 50  # with more, only the changed ones are listed
MOST_LISTED = 2000


def points_section(points: Points, calibration: bool) -> list[str]:
    every = len(points.rows) <= ALL_POINTS_UP_TO
    rows = points.rows if every else points.changed_rows[:MOST_LISTED]
    changed = declaration(points.document)
    if not len(rows):
        return [heading("Points"), paragraph("No point was excluded, moved, added or reweighted.")]
    parts = [
        heading("Points" if every else "Changed points"),
        paragraph(changed),
        _point_table(points, rows, calibration),
    ]
    if not every and len(rest := points.changed_rows[MOST_LISTED:]):
        reasons = Counter(map(points.document.reason, np.intersect1d(rest, points.changes.excluded).tolist()))
        why = "".join(f" {count:,} excluded: {reason or 'no reason given'}." for reason, count in reasons.items())
        parts.append(paragraph(f"{len(rest):,} more were changed.{why} The exported points table lists every one."))
    return parts


def _point_table(points: Points, rows: Rows, calibration: bool) -> str:
    found, result = points.diagnostics(rows), points.result
    table = [("Row", [str(row + 1) for row in points.document.table_rows(rows)])]
    table += [(column_heading(c), [value_text(c, c.values[row]) for row in rows]) for c in points.columns]
    # To the place that the scatter makes worth reading, so that the decimal points line up.
    scatter = (
        float(np.median(sizes)) if len(sizes := np.abs(found["residual"][points.sample.w[rows] > 0])) else math.nan
    )
    scatter = scatter if scatter > 0 else result.rmse
    places = np.fmin(scatter, np.maximum(np.abs(found["fitted"]), np.abs(found["residual"])))
    for key in ("fitted", "residual"):
        table.append(
            (POINT_QUANTITIES[key].label, [with_error(*pair)[0] for pair in zip(found[key], places, strict=True)])
        )
    if calibration and len(result.inputs) == 1 and not result.inputs[0].clock:
        table.append(("Back-\ncalculated", [short(value) for value in found["back_calculated"]]))
        table.append(("Error\n(%)", [with_error(value, 1.0)[0] for value in found["percent_error"]]))
    states = zip(rows.tolist(), points.kinds_of_change(rows), points.statuses(rows), strict=True)
    if any(remarks := [_remark(points, *state) for state in states]):
        table.append(("Remarks", remarks))
    headings, cells = zip(*table, strict=True)
    return html_table(headings, list(zip(*cells, strict=True)), (0, len(table) - 1) if any(remarks) else (0,))


def column_heading(column: Column) -> str:
    unit = f"\n({shortened(one_line(column.unit), 20)})" if column.unit and not column.clock else ""
    return shortened(one_line(column.name), 30) + unit


def value_text(column: Column, value: float) -> str:
    if column.clock and math.isfinite(value):
        return moment(column.clock, value)
    return number_text(value)


def number_text(value: float) -> str:
    typed = float(f"{value:.12g}") == value  # and so worth all its digits, unlike a computed or a dragged one
    return short(value, 12 if typed or 1e9 < abs(value) < 1e10 else 6)  # seconds since 1970 need them too


def _remark(points: Points, row: int, kinds: tuple[str, ...], status: str) -> str:
    document = points.document
    moved = (c for c in points.edited if "moved" in kinds and c.is_moved(row))
    words = {
        "excluded": f"excluded: {document.reason(row) or 'no reason given'}",
        "moved": f"moved from {', '.join(f'{c.name} = {value_text(c, c.measured[row])}' for c in moved)}",
        "added": "added by hand",
        "reweighted": f"weight × {short(document.weight[row], 3)}",
    }
    remarks = [words.get(kind, kind) for kind in kinds]
    remarks += [
        status if status in ("skipped", "out of range") else "",
        "possible outlier" if points.flagged[row] else "",
    ]
    return "; ".join(filter(None, remarks))
