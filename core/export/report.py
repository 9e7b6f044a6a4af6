"""The report: one self-contained page, in HTML plain enough for Qt to lay out as a PDF too."""

import html
import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from core.analysis.outliers.influence import summarise_influence
from core.analysis.prediction.calibration import detection_limits
from core.analysis.prediction.intervals import waves_of
from core.analysis.review import Review, all_metrics
from core.arrays import Rows
from core.document import edits
from core.document.column import Column
from core.document.display import moment
from core.errors import Refusal
from core.export.points import Points
from core.export.provenance import MAKER, declaration, one_line, valid_range
from core.fitting.pipeline import fit_document
from core.fitting.points import skipped_rows
from core.fitting.result import Result
from core.formatting import UNDEFINED, counted, name_rows, short, with_error
from core.text.equation import equation_text
from core.text.glossary import METRICS, POINT_QUANTITIES, metric_label
from core.text.models import model_name, objective, term_labels
from core.text.notes import error_basis, remarks_of, warnings_of

FIGURE_PIXELS = (678, 370)  # as CSS counts them, 96 to the inch
ALL_POINTS_UP_TO = 50  # with more, only the changed ones are listed
MOST_LISTED = 2000
_LETTERS_ACROSS = 90

_STYLE = """
body { font-size: 11px; color: #1d232b; background-color: #ffffff; }
h1 { margin: 0 0 2px 0; font-size: x-large; }
h2 { margin: 8px 0 3px 0; font-size: large; }
p { margin: 2px 0; }
.quiet { color: #606a76; }
.equation { font-size: 13px; margin: 4px 0; }
table { border-collapse: collapse; margin-bottom: 6px; }
th, td { padding: 1px 6px; font-size: 11px; }
th { border-bottom: 1px solid #606a76; background-color: #f4f5f7; }
td { border-bottom: 1px solid #dfe2e7; }
.words { padding-left: 16px; }
.whole { white-space: nowrap; }
"""
_BROWSER_STYLE = """
@page { size: A4; margin: 15mm; }
body { font-family: Arial, Helvetica, "Nimbus Sans", sans-serif; }
body { max-width: 680px; margin: 0 auto; overflow-wrap: break-word; }
h1 { font-size: 19px; }
h2 { font-size: 13px; break-after: avoid; }
img { max-width: 100%; height: auto; }
@media print { body { zoom: 0.92; } }
@media screen { body { margin: 24px auto; zoom: 1.3; } }
"""


@np.errstate(all="ignore")
def report_html(review: Review, figure: str, for_browser: bool = True, calibration: bool = False) -> str:
    """`figure` is the address of an image of FIGURE_PIXELS: a `data:` one, if the page is to stand alone.

    A `calibration`, which any fit weighted by x or y is taken for, also gets its limits and back-calculated values.
    """
    calibration = calibration or "/" in review.result.fit.weighting
    result, points = review.result, Points(review)
    title = _escaped(_shortened(f"{result.output.title} against {', '.join(column.title for column in result.inputs)}"))
    untouched, trouble = _untouched(result) if points.changes and result.document.imported else (None, "")
    body = [
        f"<h1>{title}</h1>",
        _paragraph(_shortened(_source(result), 400), "quiet"),
        f'<p><img src="{html.escape(figure)}" width="{FIGURE_PIXELS[0]}" height="{FIGURE_PIXELS[1]}" '
        f'alt="The points and the fitted curve of {title}"></p>',
        *_model(result),
        *_coefficients(result, untouched),
        _paragraph(trouble),
        *_limits(result) * calibration,
        *_metrics(review, untouched),
        *_points(points, calibration),
        *_notes(review),
    ]
    head = f'<meta charset="utf-8">\n<meta name="viewport" content="width=device-width">\n<title>{title}</title>'
    style = f"<style>{_STYLE}{_BROWSER_STYLE * for_browser}</style>"
    page = ["<!DOCTYPE html>", '<html lang="en">', "<head>", head, style, "</head>", "<body>", *body, "</body></html>"]
    return "\n".join(filter(None, page)) + "\n"


def _escaped(text: str) -> str:
    return html.escape(one_line(text))


def _lines(text: str) -> str:
    return "<br>".join(map(_escaped, text.split("\n")))


def _shortened(text: str, most: int = 140) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def _class(name: str) -> str:
    return f' class="{name}"' if name else ""


def _paragraph(text: str, style: str = "") -> str:
    return f"<p{_class(style)}>{_escaped(text)}</p>" if text else ""


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]], words: Sequence[int] = (0,)) -> str:
    """The columns in `words` are set to the left, and the others, as numbers, to the right."""
    columns = (column for place, column in enumerate(zip(headings, *rows, strict=True)) if place not in words)
    letters = sum(max(len(part) for cell in column for part in cell.split("\n")) + 2 for column in columns)
    # A number is broken across lines only where the table would otherwise run off the page.
    number = "whole" * (letters < _LETTERS_ACROSS)
    looks = [
        f'align="left"{_class("words" * bool(place))}' if place in words else f'align="right"{_class(number)}'
        for place in range(len(headings))
    ]

    def line(tag: str, cells: Iterable[str]) -> str:
        return f"<tr>{''.join(f'<{tag} {look}>{cell}</{tag}>' for look, cell in zip(looks, cells, strict=True))}</tr>"

    head = line("th", map(_lines, headings))
    lines = "\n".join(line("td", map(_escaped, row)) for row in rows)
    return f'<table width="100%" cellspacing="0">\n<thead>{head}</thead>\n{lines}\n</table>'


def _source(result: Result) -> str:
    document = result.document
    source = f"from {document.source.name or 'a table'}" if document.imported else "entered by hand"
    reading = f" Read as: {document.source.summary.rstrip('.')}." * bool(document.source.summary)
    return f"{counted(result.count, 'point')} {source}, fitted with {MAKER}.{reading}"


def _untouched(result: Result) -> tuple[Result | None, str]:
    try:
        return fit_document(edits.untouched(result.document), result.fit), ""
    except Refusal as refusal:
        return None, f"The untouched data cannot be fitted in the same way. {refusal}"


def _equation(result: Result) -> str:
    return f'<p class="equation">{_lines(equation_text(result))}</p>'


def _model(result: Result) -> list[str]:
    how = f"{model_name(result.resolved)}. Minimises {objective(result.resolved)}. {valid_range(result, _reading)}"
    return ["<h2>Model</h2>", _equation(result), _paragraph(how)]


def _estimates(result: Result) -> list[tuple[str, float, float, float]]:
    """Each parameter's name, value, error and p."""
    rows = list(zip(term_labels(result), result.values, result.errors, result.p_values, strict=True))
    if math.isfinite(result.period_error) and result.resolved.period:
        rows.append(("period P", result.resolved.period, result.period_error, math.nan))
    return rows


def _chance(p: float) -> str:
    return "< 1e−15" if p < 1e-15 else short(p, 2)


def _coefficient_table(result: Result, beside: Result | None = None) -> str:
    headings = ["Term", "Value", "± Error", f"{100 * result.fit.level:g}% interval", "p"]
    rows = []
    for name, value, error, p in _estimates(result):
        ends = (with_error(value + side * result.critical_value * error, error)[0] for side in (-1, 1))
        rows.append(
            [
                name,
                *with_error(value, error),
                " to ".join(ends) if math.isfinite(value + error) else UNDEFINED,
                _chance(p),
            ]
        )
    if beside:
        headings.append("Untouched data")
        for row, (_, value, error, _) in zip(rows, _estimates(beside), strict=True):
            row.append(" ± ".join(with_error(value, error)))
    return _table(headings, rows)


def _coefficients(result: Result, untouched: Result | None) -> list[str]:
    alike = untouched and [row[0] for row in _estimates(untouched)] == [row[0] for row in _estimates(result)]
    parts = ["<h2>Coefficients</h2>", _coefficient_table(result, untouched if alike else None)]
    parts.append(_paragraph(error_basis(result), "quiet"))
    if waves := waves_of(result):
        rows = [
            [str(w.harmonic), *with_error(w.amplitude, w.amplitude_se), *with_error(w.phase, w.phase_se)] for w in waves
        ]
        parts += ["<h2>Harmonics</h2>", _table(["Harmonic", "Amplitude", "± Error", "Phase (rad)", "± Error"], rows)]
    if untouched and not alike:
        parts += ["<h2>The same fit to the untouched data</h2>", _equation(untouched), _coefficient_table(untouched)]
    return parts


def _limits(result: Result) -> list[str]:
    if not (limits := detection_limits(result)) or result.inputs[0].clock:
        return []
    unit = f" {result.inputs[0].unit}".rstrip()
    return [
        _paragraph(
            f"Detection limit {short(limits.detection, 3)}{unit}, quantitation limit {short(limits.quantitation, 3)}"
            f"{unit}: 3.3 σ and 10 σ over the slope, where σ = {short(limits.sigma, 3)} is {limits.sigma_is}."
        )
    ]


def _metrics(review: Review, untouched: Result | None) -> list[str]:
    result, sets = review.result, [review.metrics]
    sets += [all_metrics(untouched, summarise_influence(untouched))] if untouched else []
    keys = [key for key in METRICS if key in sets[0]]
    cells = [["Points", *(f"{each.count:,}" for each in (result, untouched) if each)]]
    cells += [[metric_label(key, result), *(_metric(key, each.get(key, math.nan)) for each in sets)] for key in keys]
    headings, across = ["Metric", "Value", "Untouched"][: len(sets) + 1], 2 if untouched else 3
    down = math.ceil(len(cells) / across)
    cells += [[""] * len(headings)] * (down * across - len(cells))
    rows = [[cell for group in cells[line::down] for cell in group] for line in range(down)]
    table = _table(headings * across, rows, range(0, len(headings) * across, len(headings)))
    undefined = (f"{metric_label(k, result)}: {METRICS[k].undefined}" for k in keys if math.isnan(sets[0][k]))
    return ["<h2>Metrics</h2>", table, _paragraph(" ".join(undefined), "quiet")]


def _metric(key: str, value: float) -> str:
    """An R² near 1 keeps the digits that tell it from 1."""
    nines = -math.floor(math.log10(1 - value)) if key.endswith("r2") and 0 < value < 1 else 0
    return short(value, min(max(4, nines + 2), 12))


def _points(points: Points, calibration: bool) -> list[str]:
    every = len(points.rows) <= ALL_POINTS_UP_TO
    rows = points.rows if every else points.changed_rows[:MOST_LISTED]
    changed = declaration(points.document)
    if not len(rows):
        return ["<h2>Points</h2>", _paragraph("No point was excluded, moved, added or reweighted.")]
    parts = [
        f"<h2>{'Points' if every else 'Changed points'}</h2>",
        _paragraph(changed),
        _point_table(points, rows, calibration),
    ]
    if not every and len(rest := points.changed_rows[MOST_LISTED:]):
        reasons = Counter(map(points.document.reason, np.intersect1d(rest, points.changes.excluded).tolist()))
        why = "".join(f" {count:,} excluded: {reason or 'no reason given'}." for reason, count in reasons.items())
        parts.append(_paragraph(f"{len(rest):,} more were changed.{why} The exported points table lists every one."))
    return parts


def _point_table(points: Points, rows: Rows, calibration: bool) -> str:
    found, result = points.diagnostics(rows), points.result
    table = [("Row", [str(row + 1) for row in rows])]
    table += [(_heading(c), [_value(c, c.values[row]) for row in rows]) for c in points.columns]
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
    return _table(headings, list(zip(*cells, strict=True)), (0, len(table) - 1) if any(remarks) else (0,))


def _heading(column: Column) -> str:
    unit = f"\n({_shortened(one_line(column.unit), 20)})" if column.unit and not column.clock else ""
    return _shortened(one_line(column.name), 30) + unit


def _value(column: Column, value: float) -> str:
    if column.clock and math.isfinite(value):
        return moment(column.clock, value)
    return _reading(value)


def _reading(value: float) -> str:
    typed = float(f"{value:.12g}") == value  # and so worth all its digits, unlike a computed or a dragged one
    return short(value, 12 if typed or 1e9 < abs(value) < 1e10 else 6)  # seconds since 1970 need them too


def _remark(points: Points, row: int, kinds: tuple[str, ...], status: str) -> str:
    document = points.document
    moved = (c for c in points.edited if "moved" in kinds and repr(c.values[row]) != repr(c.measured[row]))
    words = {
        "excluded": f"excluded: {document.reason(row) or 'no reason given'}",
        "moved": f"moved from {', '.join(f'{c.name} = {_value(c, c.measured[row])}' for c in moved)}",
        "added": "added by hand",
        "reweighted": f"weight × {short(document.weight[row], 3)}",
    }
    remarks = [words.get(kind, kind) for kind in kinds] + ["skipped"] * (status == "skipped")
    return "; ".join(remarks + ["possible outlier"] * bool(points.flagged[row]))


def _notes(review: Review) -> list[str]:
    result, outliers = review.result, review.outliers
    notes = [
        *result.document.source.notes,
        *warnings_of(result, review.influence),
        *remarks_of(result),
        outliers.verdict,
    ]
    if len(outliers.rows):
        rate = f"at a false discovery rate of {100 * result.fit.fdr:g}%"
        notes.append(f"Possible outliers, {rate}, and still in the fit: {name_rows(np.sort(outliers.rows), 30)}.")
    if len(skipped := skipped_rows(result.document, result.fit)):
        notes.append(f"{counted(len(skipped), 'row')} skipped, for want of a number: {name_rows(skipped, 12)}.")
    return ["<h2>Notes</h2>", *map(_paragraph, notes)] if any(notes) else []
