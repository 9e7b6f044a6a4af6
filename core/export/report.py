"""The report: one self-contained page."""

import html
import math
import re
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from core.analysis.outliers.influence import summarise_influence
from core.analysis.review import Review, all_metrics
from core.document import edits
from core.document.column import Column
from core.document.display import cell_text
from core.document.settings import WEIGHTINGS_BY_RULE
from core.document.view import View
from core.errors import Refusal
from core.export.markup import escaped, escaped_lines, heading, html_table, page, paragraph
from core.export.points import Points
from core.export.provenance import MAKER, skipped_note, source_phrase, valid_range
from core.export.readings import limits_text, unknowns_remark, x_from_y, y_from_x
from core.export.report_points import column_heading, number_text, points_section, value_text
from core.export.subject import Several, active_place, results_in
from core.fitting.pipeline import fit_document
from core.fitting.points import skipped_rows
from core.fitting.result import Result
from core.formatting import UNDEFINED, counted, exact, isolated, name_rows, percent, short, shortened, with_error
from core.records import replace
from core.series.layout import common_title
from core.series.sharing import SharedResult
from core.solver.noise.model import PLAIN_NOISE
from core.solver.parameter import Interval
from core.text.equation import equation_text
from core.text.glossary import METRICS, metric_label, metric_text
from core.text.highlights import highlights
from core.text.models import model_name, objective
from core.text.notes import error_basis, remarks_of, warnings_of
from core.text.parameters import component_table, end_text, parameter_rows, rough_error
from core.text.series import (
    comparison_method,
    difference_lines,
    doubts_of,
    lack_of_fit_sentence,
    parameter_lines,
    verdict_of,
)

FIGURE_PIXELS = (678, 370)  # as CSS counts them, 96 to the inch
_LONGEST_TITLE, _LONGEST_SOURCE = 140, 400  # characters
_MOST_LEADING = 5  # parameters
_MEAN_DIGITS = 6
_MOST_IN_FULL = 12  # series


@np.errstate(all="ignore")
def report_html(review: Review, figure: str, for_browser: bool = True, view: View | None = None) -> str:
    """`figure` is the address of an image of FIGURE_PIXELS: a `data:` one, if the page is to stand alone.

    A fit with unknowns to read off, or weighted by x or y, is taken for a calibration. It also gets its limits and
    back-calculated values.
    """
    results, view = results_in(review), view or View()
    output = common_title([result.output for result in results])
    inputs = map(common_title, zip(*(result.inputs for result in results), strict=False))
    title = shortened(f"{isolated(output)} against {', '.join(map(isolated, inputs))}", _LONGEST_TITLE)
    given = view.report
    title = given.title.strip() or title
    body = [
        f"<h1>{escaped(title)}</h1>",
        paragraph(" · ".join(filter(None, map(str.strip, (given.author, given.date)))), "quiet"),
        paragraph(_result(review), "equation"),
        *map(paragraph, given.notes.splitlines()),
        f'<p><img src="{html.escape(figure)}" width="{FIGURE_PIXELS[0]}" height="{FIGURE_PIXELS[1]}" '
        f'alt="The points and the fitted curve of {escaped(title)}"></p>',
        *(_series(review, view) if isinstance(review, Several) else _sections(review, view)),
        paragraph(shortened(_source(results), _LONGEST_SOURCE), "quiet"),
    ]
    return page(title, body, for_browser)


def _result(review: Review) -> str:
    """In a line or two, for the top of the page."""
    name = model_name(review.result.resolved)
    if isinstance(review, Several):
        return f"{name}, {len(review.series.reviews):,} series. {verdict_of(review.series.fits)}"
    *parameters, quality = highlights(review)
    return f"{name}: {'; '.join([*(parameters if len(parameters) <= _MOST_LEADING else []), quality])}"


def _series(review: Several, view: View) -> list[str]:
    """The series side by side, and then each in full. Of many, only the changes to their points are listed."""
    reviewed, fits = review.series, review.series.fits
    parts = []
    if comparison := fits.comparison:
        parts += [heading("Comparison"), paragraph(verdict_of(fits), "equation")]
        parts.append(paragraph(comparison_method(comparison), "quiet"))
    parts += [heading("Parameters by series"), html_table(*parameter_lines(fits))]
    parts.append(paragraph(f"{model_name(review.result.resolved)}. {error_basis(review.result)}", "quiet"))
    few = len(fits.split) <= _MOST_IN_FULL
    headings, rows = difference_lines(fits, active_place(fits, view)) if few else ([], [])
    parts += [heading("Differences"), html_table(headings, rows, (0, 1))] if rows else []
    doubts = [[fits.name(index), " ".join(doubts_of(reviewed, index))] for index in range(len(fits.split))]
    if doubts := [row for row in doubts if row[1]]:
        parts += [heading("Doubtful series"), html_table(["Series", "Why"], doubts, (0, 1))]
    for index, each in reviewed.reviews.items():
        points = Points(each)
        if few or points.changes:
            parts.append(f"<br><h1>{escaped(shortened(isolated(fits.name(index)), _LONGEST_TITLE))}</h1>")
            parts += _sections(each, view) if few else points_section(points, False)
    return parts


def _sections(review: Review, view: View) -> list[str]:
    result, points = review.result, Points(review)
    calibration = bool(view.unknowns.strip()) or result.fit.weighting in WEIGHTINGS_BY_RULE
    untouched, trouble = _untouched(result) if points.changes and result.document.imported else (None, "")
    return [
        *_model(result),
        *_coefficients(result, untouched),
        paragraph(trouble),
        paragraph(limits_text(result) if calibration else ""),
        *_read_off("Unknowns", partial(_unknowns, result, view), view.unknowns),
        *_read_off("Predictions", partial(_predictions, result, view.wanted_x), view.wanted_x),
        *_metrics(review, untouched),
        *points_section(points, calibration),
        *_notes(review),
    ]


def _source(results: Sequence[Result]) -> str:
    document, series = results[0].document, f" in {len(results):,} series" if len(results) > 1 else ""
    if document.series and len(results) == 1:
        series = f" of the series “{document.series.name}”"
    source = source_phrase(document)
    reading = f" Read as: {document.source.summary.rstrip('.')}." if document.source.summary else ""
    return (
        f"{counted(sum(result.count for result in results), 'point')}{series} {source}, fitted with {MAKER}.{reading}"
    )


def _untouched(result: Result) -> tuple[Result | None, str]:
    if isinstance(result, SharedResult):
        return None, "A fit to the untouched data is given only where no parameter is shared."
    try:
        return fit_document(edits.untouched(result.document), result.fit), ""
    except Refusal as refusal:
        return None, f"The untouched data cannot be fitted in the same way. {refusal}"


def _equation(result: Result) -> str:
    return f'<p class="equation">{escaped_lines(equation_text(result))}</p>'


def _model(result: Result) -> list[str]:
    how = f"{model_name(result.resolved)}. Minimises {objective(result.resolved)}. {valid_range(result, number_text)}"
    return [heading("Model"), _equation(result), paragraph(how)]


def _coefficient_table(result: Result, beside: Result | None = None) -> str:
    headings = ["Term", "Value", "± Error", f"{percent(result.fit.level)} interval", "p"]
    rows = parameter_rows(result.parameters)
    if beside:
        headings.append("Untouched data")
        for row, each in zip(rows, beside.parameters, strict=True):
            row.append(" ± ".join(with_error(each.value, each.error)))
    if result.allowed_for.covariance:
        headings.append("± Textbook error")
        for row, each in zip(rows, replace(result, scatter=PLAIN_NOISE).parameters, strict=True):
            row.append(with_error(each.value, each.error)[1])
    return html_table(headings, rows)


def _coefficients(result: Result, untouched: Result | None) -> list[str]:
    alike = untouched and [each.label for each in untouched.parameters] == [each.label for each in result.parameters]
    parts = [heading("Coefficients"), _coefficient_table(result, untouched if alike else None)]
    parts.append(paragraph(error_basis(result), "quiet"))
    if result.derived:
        rows = [row[:-1] for row in parameter_rows(result.derived)]
        parts += [
            heading("Derived"),
            html_table(["Quantity", "Value", "± Error", f"{percent(result.fit.level)} interval"], rows),
        ]
    if components := result.components:
        headings, rows = component_table(components)
        parts += [
            heading(f"{components.noun.capitalize()}s"),
            html_table([_capitalised(text) for text in headings], rows),
        ]
    if untouched and not alike:
        parts += [heading("The same fit to the untouched data"), _equation(untouched), _coefficient_table(untouched)]
    return parts


def _capitalised(text: str) -> str:
    return re.sub(r"\w", lambda letter: letter[0].upper(), text, count=1)


def _read_off(title: str, tabulate: Callable[[], str], typed: str) -> list[str]:
    """The values typed in the Predict view, with their answers."""
    if not typed.strip():
        return []
    try:
        return [heading(title), tabulate()]
    except Refusal as refusal:
        return [heading(title), paragraph(str(refusal))]


def _unknowns(result: Result, view: View) -> str:
    x, solved = result.inputs[0], x_from_y(result, view)
    averaged, diluted = any(each.replicates > 1 for each in solved), any(each.dilution != 1 for each in solved)
    rows = [
        [
            each.label,
            each.text,
            cell_text(result.output, each.y, _MEAN_DIGITS) if averaged else "",
            f"×{exact(each.dilution)}" if diluted else "",
            _estimate(x, each.x, each.error),
            short(each.error, 2),
            _range(x, each.interval),
            "; ".join(filter(None, (each.flag, each.note))),
        ]
        for each in solved
    ]
    headings = [column_heading(result.output), "Mean", "Dilution", column_heading(x), "± Error"]
    table = _readings([*headings, f"{percent(result.fit.level)} interval"], rows)
    return table + paragraph(unknowns_remark(result, solved), "quiet")


def _predictions(result: Result, typed: str) -> str:
    y, level = result.output, percent(result.fit.level)
    rows = [
        [
            each.label,
            each.text,
            _estimate(y, each.y, rough_error(each.confidence)),
            *(_range(y, ends) for ends in (each.confidence, each.prediction)),
            each.note,
        ]
        for each in y_from_x(result, typed)
    ]
    inputs = ", ".join(map(column_heading, result.inputs))
    return _readings([inputs, column_heading(y), f"{level} confidence", f"{level} prediction"], rows)


def _readings(headings: list[str], rows: list[list[str]]) -> str:
    """Each row has a label first and a remark last. Columns that are empty throughout are left out."""
    columns = list(zip(["Sample", *headings, "Remarks"], *rows, strict=True))
    filled = [number for number, column in enumerate(columns) if any(column[1:])]
    words = [place for place, number in enumerate(filled) if number in (0, len(columns) - 1)]
    kept, *lines = zip(*(columns[number] for number in filled), strict=True)
    return html_table(kept, lines, words)


def _estimate(column: Column, value: float, error: float) -> str:
    return value_text(column, value) if column.clock else with_error(value, error)[0]


def _range(column: Column, interval: Interval) -> str:
    if math.isnan(interval[1] - interval[0]):
        return UNDEFINED
    error = rough_error(interval)
    return " to ".join(
        _estimate(column, end, error) if math.isfinite(end) else end_text(end, error) for end in interval
    )


def _metrics(review: Review, untouched: Result | None) -> list[str]:
    result, sets = review.result, [review.metrics]
    sets += [all_metrics(untouched, summarise_influence(untouched))] if untouched else []
    keys = [key for key in METRICS if key in sets[0]]
    cells = [["Points", *(f"{each.count:,}" for each in (result, untouched) if each)]]
    cells += [
        [metric_label(key, result), *(metric_text(key, each.get(key, math.nan)) for each in sets)] for key in keys
    ]
    headings, across = ["Metric", "Value", "Untouched"][: len(sets) + 1], 2 if untouched else 3
    down = math.ceil(len(cells) / across)
    cells += [[""] * len(headings)] * (down * across - len(cells))
    rows = [[cell for group in cells[line::down] for cell in group] for line in range(down)]
    table = html_table(headings * across, rows, range(0, len(headings) * across, len(headings)))
    undefined = (f"{metric_label(k, result)}: {METRICS[k].undefined}" for k in keys if math.isnan(sets[0][k]))
    return [heading("Metrics"), table, paragraph(" ".join(undefined), "quiet")]


def _notes(review: Review) -> list[str]:
    result, outliers = review.result, review.outliers
    notes = [
        *result.document.source.notes,
        *warnings_of(result, review.influence),
        *remarks_of(result),
        outliers.verdict,
        lack_of_fit_sentence(review.lack_of_fit, result.fit.level) if review.lack_of_fit else "",
    ]
    if len(outliers.rows):
        rows = result.document.table_rows(np.sort(outliers.rows))
        rate = f"at a false discovery rate of {percent(result.fit.fdr)}"
        notes.append(f"Possible outliers, {rate}, and still in the fit: {name_rows(rows, 30)}.")
    if len(skipped := skipped_rows(result.document, result.fit)):
        notes.append(skipped_note(result.document, skipped, 12))
    return [heading("Notes"), *map(paragraph, notes)] if any(notes) else []
