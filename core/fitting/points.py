"""Which rows of a document a fit uses, and with what weights."""

import numpy as np

from core.arrays import Floats, Mask, Rows
from core.bad_rows import BadRows
from core.document.document import INCLUDED, Document
from core.document.naming import formula_of, inputs_of, measured_behind, sources_of
from core.document.settings import WEIGHTINGS_BY_CURVE, WEIGHTINGS_BY_RULE, Fit
from core.formula.tree import slope, variables_in
from core.solver.sample import Sample

NO_POINTS = "There are no points to fit. Add or include some."


def sample_of(document: Document, fit: Fit, rows: Rows | None = None) -> Sample:
    """The fit's points, in all rows or in some."""
    x = tuple(document.column(name).values.take(rows) for name in inputs_of(document, fit))
    y = document.column(fit.y).values.take(rows)
    by_hand = document.weight.take(rows)
    usable = (document.status.take(rows) == INCLUDED) & (by_hand > 0)
    for values in (*x, y):
        usable &= np.isfinite(values)
    if fit.has_range:
        usable &= within_range(fit, x[0])
    if fit.sigma_x:
        usable &= ~np.isnan(document.column(fit.sigma_x).values.take(rows))
    w = by_hand
    if fit.weighting != "equal":
        given = given_weights(document, fit, rows)
        usable &= ~np.isnan(given)
        if (bad := np.flatnonzero(usable & ((given < 0) | np.isinf(given)))).size:
            raise _bad_weight(fit, bad if rows is None else rows[bad])
        w = given * by_hand
    return Sample(x, y, w if usable.all() else np.where(usable, w, 0.0))


def within_range(fit: Fit, x: Floats) -> Mask:
    low, high = fit.x_range
    return (x >= (-np.inf if low is None else low)) & (x <= (np.inf if high is None else high))


def sigmas_of_x(document: Document, fit: Fit, used: Mask) -> Floats:
    sigma = document.column(fit.sigma_x).values.array
    if (bad := np.flatnonzero(used & ((sigma < 0) | np.isinf(sigma)))).size:
        raise BadRows("The error in x cannot be negative, as it is in", bad, "Correct it or exclude the point.")
    return sigma


@np.errstate(all="ignore")
def given_weights(document: Document, fit: Fit, rows: Rows | slice | None = None) -> Floats:
    """The weights before any by hand: NaN where one is missing, negative or infinite where it is impossible.

    Those that follow the curve are 1 until there is one.
    """
    if fit.weighting == "counts":
        return np.where(document.column(fit.y).values.take(rows) < 0, -1.0, 1.0)
    if fit.weighting in ("equal", *WEIGHTINGS_BY_CURVE):
        return np.broadcast_to(1.0, len(document) if rows is None else len(document.status.take(rows)))
    if fit.weighting == "weight":
        return document.column(fit.weight_column).values.take(rows)
    if fit.weighting == "sigma":
        sigma = document.column(fit.weight_column).values.take(rows)
        if source := sigma_source(document, fit):
            tree = formula_of(document, document.column(fit.y))
            values = {name: document.column(name).values.take(rows) for name in variables_in(tree)}
            # A point added on the plot has no source value: its σ is taken as it stands.
            sigma = sigma * np.nan_to_num(slope(tree, values, source), nan=1.0)
        return np.asarray(1 / (sigma * np.abs(sigma)))
    rule = WEIGHTINGS_BY_RULE[fit.weighting]
    return rule.weights(document.column(fit.x[0] if rule.axis == "x" else fit.y).values.take(rows))


def sigma_source(document: Document, fit: Fit) -> str:
    """The column inside a formula y to which the known σ belongs, if σ is to be carried through the formula."""
    column = document.column(fit.y)
    if fit.weighting != "sigma" or not fit.carry_sigma or not column.formula:
        return ""
    measured = [name for name in sources_of(document, fit.y) if name not in fit.x]
    if len(measured) > 1:  # as in ln(k/T) against 1/T
        measured = measured_behind(document, fit.y, fit.x)
    return measured[0] if len(measured) == 1 else ""


def skipped_rows(document: Document, fit: Fit) -> Rows:
    """The rows that would be included, but lack a number that the fit needs."""
    names = [*inputs_of(document, fit), fit.y, *fit.weight_columns]
    lacking = np.zeros(len(document), bool)
    for name in names:
        lacking |= ~np.isfinite(document.column(name).values.array)
    return np.flatnonzero(lacking & (document.status.array == INCLUDED))


def _bad_weight(fit: Fit, rows: Rows) -> BadRows:
    if fit.weighting == "weight":
        return BadRows("A weight cannot be negative, as it is in", rows, "Correct it or exclude the point.")
    if fit.weighting == "sigma":
        return BadRows("σ must be above 0, and is not in", rows, "Correct it or exclude the point.")
    if fit.weighting == "counts":
        return BadRows("A count cannot be negative, as it is in", rows, "Fit the raw counts, or exclude the point.")
    axis, squared = WEIGHTINGS_BY_RULE[fit.weighting]
    need = "other than 0" if squared else "above 0"
    return BadRows(
        f"{fit.weighting} weighting needs {axis} {need}, and it is not in", rows, "Exclude it, or weight otherwise."
    )
