"""Numbers that are not measurements: totals, means, padding, and codes for a missing value."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np

from core.arrays import BLOCK, Floats, Mask, finite
from core.document.column import Column
from core.files.importing.table import Exclusion

_SUMMARY_LABELS = {
    case(word) + end
    for word in ("total", "totals", "subtotal", "sum", "mean", "average", "summe", "mittelwert")
    for case in (str.lower, str.upper, str.title)
    for end in ("", ":")
}
_CODE = re.compile(r"-?9{3,}\.(?:9+|0)|-99\.9+|-9\.99e-29|-?9\.91?e\+37")  # of repr(value)
_MAX_SUMMARY_SHARE = 1 / 3  # of the rows: more are a kind of row, not a summary of others
_MIN_SUMMED = 3  # rows
_MIN_SUMMED_ALONE = 5  # in fewer rows, a single column adds up by chance, as 1, 2, 3, 6 does
_MIN_PADDING = 3  # rows of zeros: fewer may be blanks
_MAX_GROWTH = 20  # from one row to the next, in a rising series such as dilutions
_ROUNDING = 1e-6  # relative


def labelled_totals(columns: Sequence[Column]) -> Iterator[Exclusion]:
    labels = next((column.labels for column in columns if column.labels is not None), None)
    if labels is None:
        return
    rows = []
    for start in range(0, len(labels), BLOCK):
        if not _SUMMARY_LABELS.isdisjoint(cells := labels[start : start + BLOCK].tolist()):
            rows += [row for row, cell in enumerate(cells, start) if cell in _SUMMARY_LABELS]
    if 0 < len(rows) <= _MAX_SUMMARY_SHARE * len(labels):
        yield Exclusion(np.array(rows), "a total or mean of other rows")


def last_rows(columns: Sequence[Floats]) -> Iterator[Exclusion]:
    """Padding, or an unlabelled total, mean or both, below the data. `columns` are x, if the file has it, and y's."""
    count = len(columns[0])
    if all(len(values) > _MIN_PADDING and not values[-_MIN_PADDING:].any() for values in columns) and len(columns) > 1:
        if (used := max(len(np.trim_zeros(values, "b")) for values in columns)) > 0:
            yield Exclusion(np.arange(used, count), "padding with zeros")
        return
    for first in (count - 2, count - 1):
        rows = range(first, count if first >= _MIN_SUMMED else 0)
        reasons = list(takewhile(bool, (_summary(columns, first, row) for row in rows)))
        if len(set(reasons)) == count - first:
            yield from (Exclusion(np.array([row]), reason) for row, reason in enumerate(reasons, first))
            return


def _summary(columns: Sequence[Floats], count: int, row: int) -> str:
    """Why every number in the row follows from the first `count` rows, if it does."""
    filled = [values for values in columns if np.isfinite(values[row])]
    if not filled:
        return ""
    with np.errstate(all="ignore"):
        sums = [values for values in filled if abs(finite(values[:count]).sum() / values[row] - 1) < _ROUNDING]
        if len(sums) == len(filled) > 1 or any(
            _shows_total(values[:count], values[row])
            for values in sums[-1:]
            if values is not columns[0] or len(filled) == 1
        ):
            return "the total of the rows above"
        if all(_is_mean(values[:count], values[row]) for values in filled):
            # A measurement can lie at the mean by chance, but it has no more decimals than the others.
            finer = any(_decimals(values[row]) > max(map(_decimals, values[:count][:BLOCK])) for values in filled)
            return (
                "the mean of the rows above" if finer or (len(filled) > 1 and _is_monotonic(filled[0][:count])) else ""
            )
    return ""


def _shows_total(values: Floats, total: float) -> bool:
    """Whether a single column's sum is no accident of small counts, of both signs, or of doubling."""
    return bool(np.count_nonzero(np.nan_to_num(values)) >= _MIN_SUMMED_ALONE and np.nanmax(values / total) < 1 / 2)


def _is_mean(values: Floats, candidate: float) -> bool:
    """To the candidate's last decimal if it has more than the values, and otherwise exactly."""
    known = finite(values)
    if len(known) < _MIN_SUMMED or not (spread := np.ptp(known)):
        return False
    error, decimals = abs(known.mean() - candidate), _decimals(candidate)
    rounded = error <= 0.51 * 10.0**-decimals and decimals > max(map(_decimals, known[:BLOCK]))
    return bool(rounded or error <= _ROUNDING * spread)


def _decimals(value: float) -> int:
    return len(np.format_float_positional(value).partition(".")[2])


def _is_monotonic(values: Floats) -> bool:
    return bool((values[1:] > values[:-1]).all() or (values[1:] < values[:-1]).all())


def missing_codes(values: Floats) -> Mask | None:
    """Where a column's extreme is a code such as -999: the only negative value, or far from the others' range."""
    extremes = {float(np.fmin.reduce(values)), float(np.fmax.reduce(values))}
    if not (codes := [extreme for extreme in extremes if _CODE.fullmatch(repr(extreme))]):
        return None
    rest = values[~np.isin(values, codes) & ~np.isnan(values)]
    if len(rest) < _MIN_SUMMED:
        return None
    spread = float(rest.max()) - float(rest.min())
    codes = [code for code in codes if abs(code) < 1 or code < 0 <= rest.min() or np.abs(rest - code).min() > spread]
    if _is_monotonic(values):  # as in 1, 10, 100, 999
        codes = [code for code in codes if not 0 < code <= _MAX_GROWTH * float(rest.max())]
    return np.isin(values, codes) if codes else None
