"""A result as rows of cells, for the panels and the drawer."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from core.analysis.prediction.intervals import waves_of
from core.fitting.bases import Fourier
from core.fitting.result import Result
from core.formatting import UNDEFINED, short, with_error
from core.text.glossary import METRICS, metric_label
from core.text.models import term_labels
from core.text.notes import error_basis
from gui.widgets.sheet_model import Cell, number_heading

Maker = Callable[[int], Sequence[Cell]]
_PHASE_HINT = (
    "The phase, like the cos and sin coefficients, is that at x = 0. Far from the data a slight doubt about the period "
    "makes it very uncertain; the peak’s position does not suffer from that."
)
_BAR_HINT = "The sign of the term, and how much it moves the curve. The bars shrink as λ grows."


def number(value: float, digits: int = 4, hint: str = "", color: str = "ink") -> Cell:
    return Cell(short(value, digits), value, hint, color)


def measured(value: float, error: float, hint: str = "", error_hint: str = "") -> list[Cell]:
    texts = with_error(value, error)
    return [Cell(texts[0], value, hint), Cell(texts[1], error, error_hint, "muted")]


def coefficient_headings(result: Result | None, ghost_heading: str, intervals: bool) -> list[Cell]:
    level = f"{100 * result.fit.level:g}%" if result else ""
    if intervals:
        ends = [
            number_heading(f"{level} from" if end == "From" else "to", "An end of the interval.")
            for end in ("From", "To")
        ]
        rest = [*ends, number_heading("p", "The chance of a coefficient this far from 0, were it really 0.")]
    else:
        size = Cell("   Size   ", hint=_BAR_HINT)
        what_if = number_heading(ghost_heading, "The coefficient as it would be, without (or with) the chosen points.")
        rest = [number_heading("± Error", error_basis(result) if result else ""), what_if if ghost_heading else size]
    return [Cell("Term"), number_heading("Value", "Rounded to suit its error. A copy has every digit."), *rest]


def coefficient_rows(result: Result, ghost: Result | None, intervals: bool) -> Maker:
    labels, basis = term_labels(result), error_basis(result)
    names = _short_labels(result, labels)
    values, errors, without = result.values.tolist(), result.errors.tolist(), ghost.values.tolist() if ghost else []
    p_values, bars = result.p_values if intervals else None, None if intervals or ghost else _bars(result)

    def make(term: int) -> list[Cell]:
        value, error = values[term], errors[term]
        why = basis if math.isfinite(error) else "Undefined: the points do not determine this term and its noise."
        cells = [
            Cell(names[term], hint=labels[term] * (names[term] != labels[term])),
            *measured(value, error, f"The coefficient of {labels[term]}.", why),
        ]
        if p_values is not None:
            ends = [measured(value + side * result.critical_value * error, error, basis)[0] for side in (-1, 1)]
            hint = "Undefined under a penalty, which pulls towards 0." if result.resolved.penalised else ""
            return [*cells[:2], *ends, number(p_values[term], 2, hint)]
        if bars is not None:
            return [*cells, Cell("", hint=_BAR_HINT, bar=bars[term])]
        return [*cells, Cell(with_error(without[term], error)[0], without[term], color="accent")]

    return make


def _short_labels(result: Result, labels: list[str]) -> list[str]:
    """A wave's full name does not fit the panel, so its angle 2πx/P is θ."""
    labels = labels.copy()
    if isinstance(basis := result.basis, Fourier):
        multiples = ["", *range(2, basis.harmonics + 1)]
        labels[-2 * basis.harmonics :] = [f"{wave} {k}θ" for k in multiples for wave in ("cos", "sin")]
    return labels


@np.errstate(all="ignore")
def _bars(result: Result) -> list[float]:
    """Each coefficient times its term's reach. λ does not change the scale, so the bars are seen to shrink."""
    basis = result.basis
    units = np.abs(np.einsum("ij,ji->i", basis.to_user[:, : basis.terms], basis.from_scaled))
    if isinstance(basis, Fourier):
        units[basis.waves] = 1
    sizes = result.values / units[result.shown]
    spread = result.spread or np.abs(sizes).max()
    return list(np.nan_to_num(np.tanh(np.arcsinh(2 * sizes / spread) / 3)).tolist())


def metric_cell(key: str, value: float | None, color: str = "ink") -> Cell:
    entry = METRICS[key]
    if value is None:
        return Cell("…", math.nan, "Being worked out.", "muted")
    if math.isnan(value):
        return Cell(UNDEFINED, value, f"Undefined. {entry.undefined}", color)
    # An R² of 0.99998 must not read as 1.
    nines = min(int(-math.log10(1 - value)), 10) if key.endswith("r2") and 0 < value < 1 else 0
    return Cell(short(value, max(4, nines + 2)), value, entry.meaning, color)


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
        rows.append(
            [Cell("Period P", hint="θ = 2πx/P"), *measured(period, result.period_error, "In the unit of x.", why)]
        )
    for wave in waves_of(result):
        form = (
            f"Harmonic {wave.harmonic} is amplitude · cos({2 * wave.harmonic}πx/P − phase), with the phase in radians."
        )
        rows.append([Cell(f"Amplitude {wave.harmonic}"), *measured(wave.amplitude, wave.amplitude_se, form)])
        rows.append([Cell(f"Phase {wave.harmonic}"), *measured(wave.phase, wave.phase_se, form, _PHASE_HINT)])
        crest = "The x of this harmonic’s peak nearest the middle of the data."
        rows.append([Cell(f"Peak {wave.harmonic} at"), *measured(wave.crest, wave.crest_se, crest)])
    return rows
