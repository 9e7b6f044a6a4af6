"""The rows that share each value of a column."""

from collections import defaultdict
from itertools import count
from weakref import WeakKeyDictionary

import numpy as np

from core.arrays import Rows, blocks
from core.document.column import Column
from core.document.display import cell_text
from core.errors import Refusal

MAX_SERIES = 5000
BLANK = "(blank)"

_known: WeakKeyDictionary[Column, dict[str, Rows]] = WeakKeyDictionary()


def too_many(what: str) -> Refusal:
    return Refusal(f"{what} more than {MAX_SERIES:,} series, which is the limit.")


def groups_of(column: Column) -> dict[str, Rows]:
    """In order of first appearance."""
    if column not in _known:
        names, codes = _coded(column)
        if BLANK in names:
            codes = _filled_down(codes, names.index(BLANK), len(names))
        given = dict(column.label_names)
        if len(set(shown := [given.get(name, name) for name in names])) == len(names):  # a name never joins two groups
            names = shown
        order = np.argsort(codes, kind="stable")
        parts = np.split(order, np.cumsum(np.bincount(codes, minlength=len(names)))[:-1])
        _known[column] = {name: rows for name, rows in zip(names, parts, strict=False) if len(rows)}
    return _known[column]


def remember_added(before: Column, after: Column, label: str, rows: Rows) -> None:
    """Keep the groups of a column to which rows were added in one group, so that they need not be found again."""
    groups = groups_of(before)
    _known[after] = groups | {label: np.append(groups[label], rows)}


def _coded(column: Column) -> tuple[list[str], Rows]:
    numbers, codes = defaultdict[str, int](count().__next__), np.empty(len(column.values), np.int16)
    for block in blocks(len(codes)):
        if column.labels is None:
            values, first, places = np.unique(column.values.take(block), return_index=True, return_inverse=True)
            coded = np.empty(len(values), np.int16)
            for place in np.argsort(first).tolist():
                coded[place] = numbers[cell_text(column, values[place]) or BLANK]
            codes[block] = coded[places]
        else:
            cells = column.labels[block].tolist()
            cells += [""] * (block.stop - block.start - len(cells))
            known = {cell: numbers[cell.strip() or BLANK] for cell in dict.fromkeys(cells)}
            codes[block] = list(map(known.__getitem__, cells))
        if len(numbers) > MAX_SERIES:
            raise too_many(f"The values of “{column.name}” would give")
    return list(numbers), codes  # type: ignore[return-value]


def _filled_down(codes: Rows, blank: int, count: int) -> Rows:
    """A sheet may name each group on its first row only."""
    named = codes != blank
    if not named[0] or np.count_nonzero(named) != count - 1 or named.mean() > 0.5:
        return codes
    return np.asarray(codes[np.maximum.accumulate(np.where(named, np.arange(len(codes)), 0))])
