"""A result as rows of cells, for the panels and the drawer."""

import math
from collections.abc import Callable, Mapping, Sequence

from core.analysis.matrices import term_strengths
from core.fitting.result import Result
from core.formatting import UNDEFINED, percent, short, with_error
from core.series.replicates import LackOfFit
from core.solver.parameter import Parameter
from core.text.glossary import METRICS, metric_label, metric_text
from core.text.notes import error_basis
from core.text.parameters import end_texts, estimate_texts
from core.text.series import lack_of_fit_sentence
from gui.widgets.sheet_model import Cell, number_heading

Maker = Callable[[int], Sequence[Cell]]
_PENDING = Cell("…", math.nan, "Being worked out.", "muted")
_TELLING = "rmse", "loo_rmse", "r2", "reduced_chi2", "lack_of_fit", "log_evidence", "residual_sd"
_METRIC_ORDER = *_TELLING, *(key for key in METRICS if key not in _TELLING)
_FIX_HINT = "Tick to hold the parameter where it is, and untick to free it."
_TUG_HINT = "Drag the value, or double-click to type one, to fix it. Right-click for bounds."
_SHARE_HINT = "Tick to give this parameter one value for all the series, and to test whether it differs."
SHARE = Cell("Share", hint=_SHARE_HINT)
_BAR_HINT = "The sign of the term, and how much it moves the curve. The bars shrink as λ grows."
_SIZE = Cell("   Size   ", hint=_BAR_HINT, optional=True)
UNIT = Cell("Unit", optional=True)


def number(value: float, digits: int = 4, hint: str = "", color: str = "ink") -> Cell:
    return Cell(short(value, digits), value, hint, color)


def measured(value: float, error: float) -> list[Cell]:
    texts = with_error(value, error)
    return [Cell(texts[0], value), Cell(texts[1], error, color="muted")]


def coefficient_headings(result: Result | None, ghost_heading: str, intervals: bool) -> list[Cell]:
    level = percent(result.fit.level) if result else ""
    if intervals:
        ends = [number_heading(text, "An end of the interval.") for text in (f"{level} from", "to")]
        p = number_heading("p", "The chance of a coefficient this far from 0, were it really 0.")
        rest = ends if _can_fix(result) else [*ends, p]
    else:
        size = Cell("Fix", hint=_FIX_HINT) if _can_fix(result) else _SIZE
        what_if = number_heading(ghost_heading, "The coefficient as it would be, without (or with) the chosen points.")
        rest = [number_heading("± Error", error_basis(result) if result else ""), what_if if ghost_heading else size]
    return [
        Cell("Name" if _can_fix(result) else "Term"),
        number_heading("Value", "Rounded to suit its error. A copy has every digit."),
        *rest,
    ]


def with_units(
    parameters: Sequence[Parameter], place: int, headings: list[Cell], rows: Maker
) -> tuple[list[Cell], Maker]:
    """A column of units at `place`, if there are any."""
    if not any(each.unit for each in parameters):
        return headings, rows

    def make(line: int) -> list[Cell]:
        cells = rows(line)
        return [*cells[:place], Cell(parameters[line].unit, color="muted"), *cells[place:]]

    return [*headings[:place], UNIT, *headings[place:]], make


def _can_fix(result: Result | None) -> bool:
    return result is not None and not result.fit.model.linear


def interval_cells(parameter: Parameter, hint: str) -> list[Cell]:
    return [Cell(text, end, hint) for text, end in zip(end_texts(parameter), parameter.interval, strict=True)]


def estimate_cells(parameter: Parameter, error_hint: str = "") -> list[Cell]:
    value, error = estimate_texts(parameter)
    if not parameter.fixed and not math.isfinite(parameter.error):
        error_hint = "Undefined: the points do not determine this and its noise."
    hint = parameter.meaning or f"{parameter.label}: the value that fits best."
    hint += f" In {parameter.unit}." if parameter.unit else ""
    return [Cell(value, parameter.value, hint), Cell(error, parameter.error, error_hint, "muted")]


def coefficient_rows(result: Result, ghost: Result | None, intervals: bool, profiled: bool) -> Maker:
    """Until the result has been `profiled` off the GUI thread, its profile intervals are not asked for."""
    basis, first, short_names = error_basis(result), result.shown.start, result.basis.short_names()
    bars = None if intervals or ghost or _can_fix(result) else term_strengths(result).tolist()

    def make(term: int) -> list[Cell]:
        each = result.coefficients[term]
        name = Cell(short_names[term + first], hint=each.label) if term + first in short_names else Cell(each.label)
        value, error = estimate_cells(each, basis)
        if _can_fix(result):
            value = value._replace(hint=_TUG_HINT, color="accent" if each.fixed else "ink")
        if intervals:
            ends = interval_cells(each, basis) if profiled or not each.profile else [_PENDING, _PENDING]
            if _can_fix(result):  # 0 is seldom a meaningful value, and the names need the room
                return [name, value, *ends]
            hint = "Undefined under a penalty, which pulls towards 0." if result.resolved.penalised else ""
            return [name, value, *ends, number(each.p_value, 2, hint)]
        if ghost:
            without = ghost.coefficients[term]
            finer = without.error if 0 < without.error < each.error else each.error  # an outlier may swell the error
            return [name, value, error, Cell(with_error(without.value, finer)[0], without.value, color="accent")]
        if _can_fix(result):
            return [name, value, error, Cell("", hint=_FIX_HINT, ticked=each.fixed)]
        return [name, value, error, Cell("", hint=_BAR_HINT, bar=bars[term] if bars else None)]

    return make


def with_sharing(result: Result, share: Sequence[str], headings: list[Cell], rows: Maker) -> tuple[list[Cell], Maker]:
    """A last column of ticks. The bars of size give way to it."""
    kept = len(headings) - (headings[-1] is _SIZE)

    def make(term: int) -> list[Cell]:
        return [*rows(term)[:kept], Cell("", hint=_SHARE_HINT, ticked=result.raw_coefficients[term].name in share)]

    return [*headings[:kept], SHARE], make


def _lack_of_fit_row(test: LackOfFit, level: float, width: int) -> list[Cell]:
    hint = lack_of_fit_sentence(test, level)
    return [Cell("Lack of fit, p", hint=hint), number(test.p, 2, hint), *(Cell("") for _ in range(width - 2))]


def metric_cell(key: str, value: float | None, color: str = "ink") -> Cell:
    entry = METRICS[key]
    if value is None:
        return _PENDING
    if math.isnan(value):
        return Cell(UNDEFINED, value, f"Undefined. {entry.undefined}", color)
    return Cell(metric_text(key, value), value, entry.meaning, color)


def metric_rows(result: Result, test: LackOfFit | None, *columns: Mapping[str, float]) -> tuple[int, Maker]:
    """The most telling come first. The first column is the result's own; one that it lacks is being worked out."""
    present = {*columns[0], "loo_rmse", "max_error"}
    present |= {key for key, shown in (("chi2_p", "chi2" in columns[0]), ("lack_of_fit", test)) if shown}
    keys = [key for key in _METRIC_ORDER if key in present]

    def make(line: int) -> list[Cell]:
        key = keys[line]
        if test and key == "lack_of_fit":
            return _lack_of_fit_row(test, result.fit.level, 1 + len(columns))
        return [
            Cell(metric_label(key, result), hint=METRICS[key].meaning),
            metric_cell(key, columns[0].get(key)),
            *(metric_cell(key, other[key], "accent") if key in other else Cell("") for other in columns[1:]),
        ]

    return len(keys), make


def component_rows(result: Result) -> list[list[Cell]]:
    """What else the model tells: its period, say, and each wave's amplitude."""
    if not result.components:
        return []
    quantities = [*result.shape_parameters, *(each for row in result.components.rows for each in row)]
    return [[Cell(each.label[0].upper() + each.label[1:]), *estimate_cells(each)] for each in quantities]
