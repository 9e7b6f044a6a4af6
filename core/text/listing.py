"""The points as a table: which columns it has, and their values for any rows."""

from enum import Enum, auto
from itertools import repeat

import numpy as np

from core.analysis.outliers.influence import Influence, per_point
from core.arrays import Floats, Mask, Rows
from core.document.document import DELETED, INCLUDED, Document
from core.document.naming import sources_of
from core.fitting.points import within_range
from core.fitting.result import Result
from core.records import Record
from core.text.glossary import point_quantities


class ColumnKind(Enum):
    ROW = auto()  # the row's number
    DATA = auto()  # a column of the document
    WEIGHT = auto()  # as set by hand
    QUANTITY = auto()  # what the fit says of the point, such as its leverage
    NOTE = auto()


class TableColumn(Record):
    kind: ColumnKind
    key: str = ""  # the column's name, or the quantity's


def table_columns(document: Document) -> list[TableColumn]:
    """The columns in use come first, then what the fit says of each point, then the file's other columns."""
    fit = document.fit
    used = [*fit.x, fit.y, *fit.weight_columns]
    used = list(dict.fromkeys([*used, *(source for name in used for source in sources_of(document, name))]))
    others = [c.name for c in document.columns if c.name not in used and (c.labels is not None or c.numeric)]
    return [
        TableColumn(ColumnKind.ROW),
        *(TableColumn(ColumnKind.DATA, name) for name in used),
        TableColumn(ColumnKind.WEIGHT),
        *(TableColumn(ColumnKind.QUANTITY, key) for key in point_quantities(fit.robust)),
        TableColumn(ColumnKind.NOTE),
        *map(TableColumn, repeat(ColumnKind.DATA), others),
    ]


@np.errstate(all="ignore")
def field_values(document: Document, result: Result | None, field: TableColumn, rows: Rows | None) -> Floats:
    """For a note, a number to sort by."""
    count = len(document) if rows is None else len(rows)
    if field.kind is ColumnKind.DATA:
        return document.column(field.key).values.take(rows)
    if field.kind is ColumnKind.WEIGHT:
        return document.weight.take(rows)
    if field.kind is ColumnKind.NOTE:
        return -document.status.take(rows).astype(float)
    if field.kind is ColumnKind.ROW:
        return np.asarray(document.table_rows(np.arange(count) if rows is None else rows) + 1, float)
    if result is None:
        return np.full(count, np.nan)
    return per_point(result, field.key)[0] if rows is None else getattr(Influence.of(result, rows), field.key)


def sorted_rows(document: Document, result: Result | None, field: TableColumn, descending: bool) -> Rows:
    """Every row that is not deleted. Empty cells come last either way."""
    labels = document.column(field.key).labels if field.kind is ColumnKind.DATA else None
    if labels is not None:
        order = np.concatenate(
            [np.argsort(labels, kind="stable")[:: -1 if descending else 1], np.arange(len(labels), len(document))]
        )
    else:
        values = field_values(document, result, field, None)
        order = np.argsort(-values if descending else values, kind="stable")
    return np.compress(document.status.array[order] != DELETED, order)


def outside_range(document: Document, rows: Rows) -> Mask:
    """Which of some rows have an x beyond the fit range."""
    if not document.fit.has_range:
        return np.zeros(len(rows), bool)
    x = document.column(document.fit.x[0]).values.take(rows)
    return np.asarray(~within_range(document.fit, x) & ~np.isnan(x))


def row_note(document: Document, row: int, flagged: bool, skipped: bool) -> str:
    """What is special about a row, in a few words."""
    notes = ["possible outlier"] if flagged else []
    if document.status[row] != INCLUDED:
        notes = [f"excluded: {document.reason(row)}" if document.reason(row) else "excluded"]
    elif skipped:
        place, unreadable = document.row_number(row) - 1, document.source.unreadable
        unread = [f"“{text}” in {name}" for at, name, text in unreadable if at == place and name in document.names]
        notes = [f"skipped: cannot read {unread[0]}" if unread else "skipped: a number is missing"]
    elif outside_range(document, np.array([row]))[0]:
        notes = ["outside the range"]
    if row >= document.imported > 0:
        notes.append("added")
    if row < document.imported and any(c.is_moved(row) for c in document.edited):
        notes.append("moved")
    return ", ".join(notes)
