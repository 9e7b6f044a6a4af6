"""The document: one table, the state of each row, and the fits."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain, compress, repeat
from operator import is_, is_not

import numpy as np

from core.arrays import Rows, union
from core.document.block_array import BlockArray
from core.document.column import Column
from core.document.series import Series
from core.document.settings import Fit
from core.document.source import Source
from core.errors import Refusal
from core.records import Record, field

# A row's status. One above EXCLUDED means excluded for `reasons[status - EXCLUDED - 1]`.
INCLUDED, DELETED, EXCLUDED = 0, 1, 2


class PointState(Record, eq=False):
    """What was done to the points of one y column. It lacks any rows that were added since."""

    status: BlockArray
    weight: BlockArray
    values: Mapping[str, BlockArray]  # of the columns that were edited


class Document(Record, eq=False):
    """A row's index is its identity: a deleted row keeps its place, and new rows go at the end."""

    columns: tuple[Column, ...]
    status: BlockArray  # uint16
    weight: BlockArray  # set by hand; multiplies the weight that the fit's weighting gives
    imported: int  # the rows from this one on were added by hand
    fit: Fit
    pinned: tuple[Fit, ...] = ()
    reasons: tuple[str, ...] = ()
    source: Source = field(default_factory=Source)
    states: Mapping[str, PointState] = field(default_factory=dict)  # by y column: see states.py
    series: Series | None = None  # set where this is one series out of a larger table

    @classmethod
    def of(cls, columns: Sequence[Column], fit: Fit, source: Source | None = None) -> Document:
        count = len(columns[0].values)
        status, weight = BlockArray.filled(count, np.uint16(INCLUDED)), BlockArray.filled(count, 1.0)
        return cls(tuple(columns), status, weight, count, fit, source=source or Source())

    @classmethod
    def empty(cls) -> Document:
        return cls.of([Column.of("x", np.empty(0)), Column.of("y", np.empty(0))], Fit())

    def __len__(self) -> int:
        return len(self.status)

    @cached_property
    def names(self) -> Mapping[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def edited(self) -> list[Column]:
        """The columns whose values may differ from the measured ones."""
        return [column for column in self.columns if column.values is not column.measured]

    def column(self, name: str) -> Column:
        if name not in self.names:
            raise Refusal(f"There is no column “{name}”.")
        return self.names[name]

    def table_rows(self, rows: Rows) -> Rows:
        """The rows of the whole table, by which users know these."""
        return rows if self.series is None or self.series.rows is None else self.series.rows[rows]

    def row_number(self, row: int) -> int:
        return int(self.table_rows(np.array([row]))[0]) + 1

    def reason(self, row: int) -> str:
        status = self.status[row]
        return str(self.reasons[status - EXCLUDED - 1]) if status > EXCLUDED else ""

    def same_rows(self, other: Document) -> bool:
        """Whether the two differ in nothing but their fits."""
        mine, theirs = ((each.columns, each.status, each.weight, each.states) for each in (self, other))
        return all(map(is_, mine, theirs))

    def columns_replaced_since(self, other: Document) -> list[Column]:
        """Those that are not the very ones that another state of the table has in their places."""
        return list(compress(self.columns, map(is_not, self.columns, chain(other.columns, repeat(None)))))

    def rows_changed_since(self, other: Document, most: int) -> Rows | None:
        """The rows that differ between two states of the same table; None if there are more than about `most`."""
        before = other.names
        pairs = [(c.values, before[c.name].values) for c in self.columns_replaced_since(other) if c.name in before]
        pairs += [(self.status, other.status), (self.weight, other.weight)]
        found = [np.arange(*sorted((len(self), len(other))))]
        total = len(found[0])
        for rows in (rows for mine, theirs in pairs if mine is not theirs for rows in mine.differences(theirs)):
            found.append(rows)
            if (total := total + len(rows)) > 2 * most:
                break
        return union(*found) if total <= 2 * most else None
