"""What is said of several series: whether they differ, their parameters side by side, and which to doubt."""

import math
from collections.abc import Iterator, Sequence

from core.analysis.series import SeriesReview
from core.fitting.metrics import metrics_of
from core.fitting.result import Result
from core.formatting import UNDEFINED, counted, isolated, listed, percent, short
from core.progress import checkpoint
from core.records import Record
from core.series.comparison import Comparison, differences
from core.series.fits import SeriesFits
from core.series.replicates import LackOfFit
from core.series.split import Split
from core.solver.parameter import Parameter
from core.text.notes import warnings_of
from core.text.parameters import estimate_texts, label_of, parameter_rows

_SMALLEST_P = 1e-4
_LITTLE_EXPLAINED = 0.5  # R²
_NOISY = 3  # times the scatter of a typical series
_ENOUGH_FOR_TYPICAL = 5  # series


def _test(f: float, p: float) -> str:
    return f"F = {short(f, 3)}, {f'p < {_SMALLEST_P:g}' if p < _SMALLEST_P else f'p = {short(p, 2)}'}"


def comparison_sentence(comparison: Comparison, names: Sequence[str] = ()) -> str:
    """`names` replace the labels of what is shared."""
    shared, test = list(names or comparison.shared), _test(comparison.f, comparison.p)
    if comparison.patterned and not comparison.differs:
        subject = f"in {listed(shared)}" if shared else "between the series"
        return f"No difference {subject} shows through the pattern in the residuals ({test}). Check the model."
    if not shared:
        return f"The series differ ({test})." if comparison.differs else f"One curve fits all the series ({test})."
    if len(shared) == 1:
        return f"{shared[0]} {'differs' if comparison.differs else 'does not differ'} between the series ({test})."
    if comparison.differs:
        return f"At least one of {listed(shared)} differs between the series ({test})."
    return f"{listed(shared)} do not differ between the series ({test})."


def comparison_method(comparison: Comparison) -> str:
    simpler = "the fit with shared parameters" if comparison.shared else "one curve for all"
    allowance = " F allows for uneven or correlated scatter, and ΔAICc does not." if comparison.allows_for_noise else ""
    extra, dof = (short(each, 4) for each in comparison.df)
    return (
        f"Extra-sum-of-squares F test of {simpler} against separate fits, on {extra} and {dof} degrees of freedom. "
        f"ΔAICc = {short(comparison.delta_aicc, 3)}; above 0 it favours separate fits."
        f"{allowance}"
    )


def verdict_of(fits: SeriesFits) -> str:
    """The comparison, in the words that the model has for its parameters."""
    if (comparison := fits.comparison) is None:
        return ""
    first = next(iter(fits.results.values()))
    names = [plain_label(first, each) for each in first.raw_coefficients if each.shared and not each.fixed]
    return comparison_sentence(comparison, names)


def plain_label(result: Result, parameter: Parameter) -> str:
    """The same in every series, whatever its x is called."""
    named_by_x = result.fit.own_x and result.fit.model.linear and parameter.name not in result.basis.titles
    return parameter.name if named_by_x else parameter.label


def lack_of_fit_sentence(test: LackOfFit, level: float) -> str:
    finding = "misses the replicates by more than" if test.p < 1 - level else "follows the replicates within"
    return f"The curve {finding} their own scatter (lack of fit: {_test(test.f, test.p)})."


def layout_sentence(split: Split) -> str:
    """Where it may not be plain what the series are."""
    fit, sentences = split.table.fit, []
    if fit.group:
        sentences.append(f"{len(split):,} series, by {isolated(fit.group)}.")
    if fit.replicates:
        sentences.append(f"{len(fit.outputs):,} columns are taken as replicates.")
    return " ".join(sentences)


def pooling_note(column: str) -> str:
    return f"The points are pooled, though “{isolated(column)}” splits them into groups that clearly differ."


class ParameterTable(Record, eq=False):
    """A column for each parameter or derived quantity that any series has."""

    columns: dict[str, Parameter]  # by name: the first of that name, with its plain label and any common unit
    rows: dict[int, dict[str, Parameter]]
    r2: dict[int, float]

    @classmethod
    def of(cls, fits: SeriesFits) -> "ParameterTable":
        columns, rows = dict[str, Parameter](), {}
        for index, result in fits.results.items():
            checkpoint()
            searched = (each for each in result.shape_parameters if not each.fixed)
            rows[index] = {each.name: each for each in (*result.raw_coefficients, *searched, *result.derived)}
            for name, each in rows[index].items():
                if name not in columns:
                    columns[name] = each._replace(label=plain_label(result, each))
                elif columns[name].unit not in ("", each.unit):
                    columns[name] = columns[name]._replace(unit="")
        return cls(columns, rows, {i: metrics_of(each, probabilities=False)["r2"] for i, each in fits.results.items()})


def parameter_lines(fits: SeriesFits) -> tuple[list[str], list[list[str]]]:
    """The headings, and the cells for each series."""
    table, lines = ParameterTable.of(fits), []
    headings = [label_of(each) + (", shared" if each.shared else "") for each in table.columns.values()]
    for index, row in table.rows.items():
        result = fits.results[index]
        cells = (_estimate(row[name]) if name in row else "" for name in table.columns)
        lines.append([isolated(fits.name(index)), f"{result.count:,}", *cells, short(table.r2[index])])
    return ["Series", "n", *headings, "R²"], lines


def _estimate(parameter: Parameter) -> str:
    value, error = estimate_texts(parameter)
    return f"{value}, {error}" if parameter.fixed else value if error == UNDEFINED else f"{value} ± {error}"


def differences_from(fits: SeriesFits, reference: int) -> Iterator[tuple[int, list[Parameter]]]:
    """For every other series."""
    for index, result in fits.results.items() if reference in fits.results else ():
        if index != reference:
            found = differences(result, fits.results[reference])
            yield index, [each._replace(label=plain_label(result, each)) for each in found]


def difference_lines(fits: SeriesFits, reference: int) -> tuple[list[str], list[list[str]]]:
    lines = [
        [f"{isolated(fits.name(index))} − {isolated(fits.name(reference))}", *row]
        for index, found in differences_from(fits, reference)
        for row in parameter_rows(found)
    ]
    level = percent(fits.split.table.fit.level)
    return ["Series", "Parameter", "Difference", "± Error", f"{level} interval", "p"], lines


def doubts_of(reviewed: SeriesReview, index: int) -> list[str]:
    """Why one series' fit deserves a look, the gravest reason first."""
    if index in reviewed.fits.refusals:
        return [reviewed.fits.refusals[index]]
    review = reviewed.reviews[index]
    result, typical = review.result, reviewed.typical_scatter
    doubts = warnings_of(result, review.influence)
    if len(review.outliers.rows):
        doubts.append(f"{counted(len(review.outliers.rows), 'possible outlier')}.")
    if review.outliers.misfit and not review.close:
        doubts.append(review.outliers.verdict)
    if len(reviewed.reviews) >= _ENOUGH_FOR_TYPICAL and 0 < _NOISY * typical < result.rmse < math.inf:
        doubts.append(f"Its points scatter {short(result.rmse / typical, 2)} times as much as a typical series’.")
    if review.r2 < _LITTLE_EXPLAINED and len(result.values) > 1:
        doubts.append(f"The curve explains little of the variation (R² = {short(review.r2, 2)}).")
    return doubts
