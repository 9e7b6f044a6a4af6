"""A result as rows of cells, for the panels and the drawer."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from core.analysis.compare import penalised_sizes
from core.analysis.notes import error_basis
from core.analysis.predict import waves_of
from core.fitting.result import Result
from core.text.glossary import METRICS, metric_label
from core.text.models import term_labels
from core.text.numbers import UNDEFINED, exact, short, with_error
from gui.widgets.sheet import Cell, number_heading

Maker = Callable[[int], Sequence[Cell]]


def number(value: float, digits: int = 4, hint: str = "", color: str = "ink") -> Cell:
    return Cell(short(value, digits), value, hint, color)


def measured(value: float, error: float, hint: str = "", error_hint: str = "") -> list[Cell]:
    texts = with_error(value, error)
    return [Cell(texts[0], value, f"{exact(value)}\n{hint}".strip()), Cell(texts[1], error, error_hint, "muted")]


def coefficient_headings(result: Result | None, ghost_heading: str, intervals: bool) -> list[Cell]:
    level = f"{100 * result.fit.level:g}%" if result else ""
    if intervals:
        ends = [
            number_heading(f"{level} from" if end == "From" else "to", "An end of the interval.")
            for end in ("From", "To")
        ]
        rest = [*ends, number_heading("p", "The chance of a coefficient this far from 0, were it really 0.")]
    else:
        size = Cell("     Size     ", hint="Sign and size, on the scale that λ acts on. The bars shrink as λ grows.")
        what_if = number_heading(ghost_heading, "The coefficient as it would be, without (or with) the chosen points.")
        rest = [number_heading("± Error", error_basis(result) if result else ""), what_if if ghost_heading else size]
    return [Cell("Term"), number_heading("Value", "Rounded to suit its error. A copy has every digit."), *rest]


def coefficient_rows(result: Result, ghost: Result | None, intervals: bool) -> Maker:
    labels, basis = term_labels(result), error_basis(result)
    values, errors = result.values.tolist(), result.errors.tolist()
    p_values, bars = result.p_values if intervals else None, None if intervals or ghost else _bars(result)

    def make(term: int) -> list[Cell]:
        value, error = values[term], errors[term]
        why = basis if math.isfinite(error) else "Undefined: the points do not determine this term and its noise."
        cells = [Cell(labels[term]), *measured(value, error, f"The coefficient of {labels[term]}.", why)]
        if p_values is not None:
            ends = [measured(value + side * result.reach * error, error, basis)[0] for side in (-1, 1)]
            hint = "Undefined under a penalty, which pulls towards 0." if result.resolved.penalised else ""
            return [*cells[:2], *ends, number(p_values[term], 2, hint)]
        if bars is not None:
            return [*cells, Cell("", hint="Sign and size, on the scale that λ acts on.", bar=bars[term])]
        assert ghost is not None
        return [*cells, measured(ghost.values[term], error)[0]._replace(color="accent")]

    return make


@np.errstate(all="ignore")
def _bars(result: Result) -> list[float]:
    """Lengths on a scale that λ does not change, so that they are seen to shrink."""
    sizes, triangle = penalised_sizes(result, result.solution.coefficients), result.problem.triangle
    spread = math.hypot(*triangle.r[1:, -1]) / math.sqrt(triangle.weight) or np.abs(sizes).max()
    return list(np.nan_to_num(np.tanh(np.arcsinh(sizes / spread) / 3)).tolist())


def metric_cell(key: str, value: float | None, color: str = "ink") -> Cell:
    entry = METRICS[key]
    if value is None:
        return Cell("…", math.nan, "Being worked out.", "muted")
    if math.isnan(value):
        return Cell(UNDEFINED, value, f"Undefined. {entry.undefined}", color)
    # An R² of 0.99998 must not read as 1.
    nines = min(int(-math.log10(1 - value)), 10) if key.endswith("r2") and 0 < value < 1 else 0
    return Cell(short(value, max(4, nines + 2)), value, f"{exact(value)}\n{entry.meaning}", color)


def metric_rows(result: Result, *columns: Mapping[str, float]) -> list[list[Cell]]:
    """The first column is the result's own. One that it lacks for now is being worked out."""
    keys = [
        k
        for k in METRICS
        if k in columns[0] or k in ("loo_rmse", "max_error") or (k == "chi2_p" and "chi2" in columns[0])
    ]
    return [
        [
            Cell(metric_label(key, result), hint=METRICS[key].meaning),
            metric_cell(key, columns[0].get(key)),
            *(metric_cell(key, other[key], "accent") if key in other else Cell("") for other in columns[1:]),
        ]
        for key in keys
    ]


def wave_rows(result: Result) -> list[list[Cell]]:
    rows = []
    if period := result.resolved.period:
        why = "From the search." if math.isfinite(result.period_error) else "The period is taken as exact."
        rows.append([Cell("Period P"), *measured(period, result.period_error, "In the unit of x.", why)])
    for wave in waves_of(result):
        form = (
            f"Harmonic {wave.harmonic} is amplitude · cos({2 * wave.harmonic}πx/P − phase), with the phase in radians."
        )
        rows.append([Cell(f"Amplitude {wave.harmonic}"), *measured(wave.amplitude, wave.amplitude_se, form)])
        rows.append([Cell(f"Phase {wave.harmonic}"), *measured(wave.phase, wave.phase_se, form)])
    return rows
