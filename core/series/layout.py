"""The series that a fit's columns make."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from core.arrays import Mask, Rows
from core.document.column import Column, Heading
from core.document.document import INCLUDED, Document
from core.document.naming import sources_of
from core.document.series import Series
from core.document.states import owner_of
from core.errors import Refusal
from core.formatting import shortened
from core.series.groups import BLANK, MAX_SERIES, groups_of, too_many

_LONGEST_NAME = 60
_Run = tuple[str, tuple[str, ...]]  # a y column and its inputs


def series_of(document: Document) -> tuple[Series, ...]:
    """One for each y column or set of replicates, and each group that has any of its points."""
    fit = document.fit
    outputs = fit.outputs or (fit.y,)
    inputs: list[tuple[str, ...]] = [(x,) for x in fit.own_x] or [fit.x] * len(outputs)
    sets: dict[str, list[_Run]] = defaultdict(list)
    for name, y, x in zip(fit.replicates or outputs, outputs, inputs, strict=True):
        sets[name].append((y, x))
    replicates = {y for runs in sets.values() if len(runs) > 1 for y, _ in runs}
    read = {*(x for each in inputs for x in each), *fit.weight_columns} if replicates else set()
    if both := replicates & {*read, *(source for name in read for source in sources_of(document, name))}:
        raise Refusal(f"“{min(both)}” cannot be a replicate of y, and an input or a weight as well.")
    groups: dict[str, Rows | None] = dict(groups_of(document.column(fit.group))) if fit.group else {}
    if len(sets) * (len(groups) or 1) > MAX_SERIES:
        raise too_many("These columns would give")
    found = []
    for name, runs in sets.items():
        for label, rows in (groups or {"": None}).items():
            title = f"{name}, {label}" if label and len(sets) > 1 else label or name
            series = _series(document, title, label, runs, rows)
            if not label or (len(sets) == 1 and label != BLANK) or _has_points(document, series):
                found.append(series)
    return tuple(found) or (_series(document, name, "", runs, None),)


def common_name(columns: tuple[str, ...]) -> str:
    """For a set of replicates: “v” for v1, v2 and v3."""
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*columns, strict=False))
    stem = "".join(letters[0] for letters in alike).rstrip("0123456789").rstrip(" _-.#(")
    return stem if stem and stem.count("(") == stem.count(")") else shortened(", ".join(columns), _LONGEST_NAME)


def common_title(columns: Sequence[Column], replicates: Sequence[str] = ()) -> str:
    """For an axis that all these columns lie on."""
    return str(common_heading(columns, replicates))


def common_heading(columns: Sequence[Column], replicates: Sequence[str] = ()) -> Heading:
    """Columns that are replicates go by the names of their sets."""
    names, units = tuple(dict.fromkeys(c.name for c in columns)), {column.unit for column in columns}
    given, unit = {column.quantity for column in columns}, columns[0].unit if len(units) == 1 else ""
    if len(names) > 1 and len(given) == 1 and columns[0].quantity:
        return Heading(columns[0].quantity, unit)
    if len(names) == 1 or len(units) > 1:
        return Heading(shortened(", ".join(dict.fromkeys(column.title for column in columns)), _LONGEST_NAME))
    return Heading(common_name(tuple(dict.fromkeys(replicates)) if len(set(replicates)) > 1 else names), unit)


def _series(document: Document, name: str, label: str, runs: list[_Run], rows: Rows | None) -> Series:
    y, x = zip(*runs, strict=True)
    if len(runs) == 1 and not document.fit.own_x:
        return Series(name, y, x, label, rows)
    rows = np.arange(len(document)) if rows is None else rows
    # A missing replicate is no point, and nor is the blank below a short run.
    filled = [_filled(document, run, rows, either=len(runs) == 1) for run in runs]
    places, replicate = np.nonzero(np.transpose(filled))
    return Series(name, y, x, label, rows[places], replicate if len(runs) > 1 else None)


def _filled(document: Document, run: _Run, rows: Rows, either: bool = False) -> Mask:
    y, x = run
    filled = np.zeros(len(rows), bool)
    state = document.states.get(owner_of(document, y, x)) if document.states and document.fit.outputs else None
    for name in (y, *x) if either else (y,):
        filled |= ~np.isnan(document.column(name).values.take(rows))
        if state and name in state.values:
            within = rows < len(state.status)
            filled[within] |= ~np.isnan(state.values[name].take(rows[within]))
    if state:  # a row that was added to this run, and is still to be typed in
        added = (rows >= document.imported) & (rows < len(state.status))
        filled[added] |= state.status.take(rows[added]) == INCLUDED
    return filled


def _has_points(document: Document, series: Series) -> bool:
    assert series.rows is not None
    return any(_filled(document, run, series.rows).any() for run in zip(series.y, series.x, strict=True))
