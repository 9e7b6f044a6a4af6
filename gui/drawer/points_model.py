"""The table of points. It computes only the lines that are looked at, so a million cost no more than ten."""

import math
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QObject, Qt, Signal

from core.arrays import NO_ROWS, Floats, Rows, among
from core.document import edits
from core.document.column import Column
from core.document.display import cell_text
from core.document.document import DELETED, INCLUDED, Document
from core.errors import Refusal
from core.files.opening import read_value
from core.formatting import exact, short
from core.text.glossary import POINT_QUANTITIES
from core.text.listing import ColumnKind, TableColumn, field_values, row_note, sorted_rows, table_columns
from gui.state import points
from gui.state.session import Change, Session
from gui.state.worker import Worker
from gui.widgets.sheet_model import ROOT, Index, Role, announce_new_values
from gui.widgets.text import tip

EDITABLE_KINDS = (ColumnKind.DATA, ColumnKind.WEIGHT)

_PAGE = 32  # lines that are computed together: about a screenful
_USUAL_DIGITS, _MANY_DIGITS = 7, 13
_CLOSE = 1e-4  # neighbours that differ by less than this share need the many digits
_TITLES = {
    ColumnKind.ROW: ("Row", "The row’s number among the file’s data rows. Untick a row to exclude it."),
    ColumnKind.WEIGHT: (
        "Weight",
        "Set by hand. It multiplies the weight from σ or from the weighting. 0 excludes the point.",
    ),
    ColumnKind.NOTE: ("Note", "Type here to exclude the point, and record why."),
}
_Flag = Qt.ItemFlag
_PLAIN = _Flag.ItemIsEnabled | _Flag.ItemIsSelectable
_FLAGS = {ColumnKind.ROW: _PLAIN | _Flag.ItemIsUserCheckable, ColumnKind.QUANTITY: _PLAIN}


class PointsModel(QAbstractTableModel):
    """Each line shows a row of the document. With `blank`, one more line takes a new point."""

    sorted = Signal()  # and about to be shown so
    unsorted = Signal()  # no column is in order any more

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self.session, self.document = session, session.document
        self.fields: list[TableColumn] = table_columns(self.document)
        self.blank = False
        self._count = 0
        self._order: Rows | None = None  # None while every row is listed, in its own place
        self._arrangement: Rows | None = None  # sorted or filtered, with deleted rows still in it
        self.filtered = False
        self._waiting: tuple[int, Qt.SortOrder] | None = None  # a sort that needs the fit
        self._known = 0  # the document's length when it was arranged
        self._pages: dict[tuple[int, int], list[float]] = {}
        self._worker = Worker(self, "Sorting")

    def rows_at(self, lines: Rows) -> Rows:
        lines = lines[lines < self._count]
        return lines if self._order is None else self._order[lines]

    def lines_of(self, rows: Rows) -> Rows:
        if self._order is None:
            return rows
        chosen = np.zeros(len(self.document), bool)
        chosen[rows] = True
        return np.flatnonzero(chosen[self._order])

    def refresh(self, change: Change) -> None:
        before, document = self.document, self.session.document
        other = bool(change & (Change.LOADED | Change.SERIES))
        if other:
            self._worker.cancel()
            self._arrangement, self.filtered = None, False
        same = document.fit is before.fit and len(document.columns) == len(before.columns)
        fields = self.fields if same and not other else table_columns(document)
        same_rows = document.status is before.status and not other
        if fields != self.fields or other:
            self._waiting = None
            self.unsorted.emit()
        self._rebuild(document, fields, self._order if same_rows else self._listed(document))
        if Change.NAMES in change:
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(fields) - 1)
        if self._waiting and self.session.fitter.fresh:
            self.sort(*self._waiting)

    def arrange(self, rows: Rows | None, filtered: bool = False) -> None:
        self._arrangement, self.filtered, self._known = rows, filtered, len(self.document)
        self._rebuild(self.document, self.fields, self._listed(self.document), reset=True)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        document, fitter = self.document, self.session.fitter
        result, field = fitter.result if fitter.fresh else None, self.fields[max(column, 0)]
        descending = order == Qt.SortOrder.DescendingOrder and column >= 0

        def work() -> Rows:
            deleted = np.flatnonzero(document.status.array == DELETED)  # an undo may bring them back
            return np.concatenate([sorted_rows(document, result, field, descending), deleted])

        def done(rows: Rows) -> None:
            self.sorted.emit()
            self.arrange(rows)

        self._waiting = (column, order) if field.kind is ColumnKind.QUANTITY and result is None else None
        if self._waiting:
            self._worker.cancel()
        elif field.kind is ColumnKind.ROW and not descending:
            self._worker.cancel()
            self.arrange(None)
        else:
            self._worker.submit(work, done)

    def _listed(self, document: Document) -> Rows | None:
        present, order = document.status.array != DELETED, self._arrangement
        if order is None:
            return None if present.all() else np.flatnonzero(present)
        known = self._known if self.filtered else len(order)
        if known != len(document):
            order = np.concatenate([order[order < len(document)], np.arange(known, len(document))])
        return order if present.all() else order[present[order]]

    def _rebuild(self, document: Document, fields: list[TableColumn], order: Rows | None, reset: bool = False) -> None:
        count = len(document) if order is None else len(order)
        reset |= fields != self.fields or count not in (self._count, self._count + 1)
        grown = not reset and count > self._count
        if reset:
            self.beginResetModel()
        elif grown:
            self.beginInsertRows(ROOT, self.rowCount(), self.rowCount())
        self.document, self.fields, self._order, self._count, self._pages = document, fields, order, count, {}
        if reset:
            self.endResetModel()
            return
        if grown:
            self.endInsertRows()
        announce_new_values(self)

    def offer_blank(self, blank: bool) -> None:
        if blank != self.blank:
            self.beginResetModel()
            self.blank = blank
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._count + self.blank

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.fields)

    def title(self, field: TableColumn) -> tuple[str, str]:
        if field.kind is ColumnKind.DATA:
            title = self.document.column(field.key).title
            return title, f"{title}\nDouble-click the heading to rename it, or to set its unit."
        return _TITLES.get(field.kind) or POINT_QUANTITIES[field.key][:2]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and role in (Role.DisplayRole, Role.ToolTipRole):
            label, meaning = self.title(self.fields[section])
            return label if role == Role.DisplayRole else tip(meaning)
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid():
            return _Flag.NoItemFlags
        field = self.fields[index.column()]
        if self._is_text(field) or (index.row() >= self._count and field.kind is not ColumnKind.DATA):
            return _PLAIN
        return _FLAGS.get(field.kind, _PLAIN | _Flag.ItemIsEditable)

    def _is_text(self, field: TableColumn) -> bool:
        return field.kind is ColumnKind.DATA and self.document.column(field.key).labels is not None

    def row_at(self, line: int) -> int:
        return line if self._order is None else int(self._order[line])

    def value(self, line: int, column: int) -> float:
        page = line // _PAGE
        if (page, column) not in self._pages:
            fitter, rows = self.session.fitter, self.rows_at(np.arange(page * _PAGE, (page + 1) * _PAGE))
            result = fitter.result if fitter.result and fitter.result.document is self.document else None
            self._pages[page, column] = field_values(self.document, result, self.fields[column], rows).tolist()
        return self._pages[page, column][line % _PAGE]

    def text(self, line: int, column: int, full: bool = False) -> str:
        """With `full`, every digit."""
        return self.texts(range(line, line + 1), column, full)[0]

    def texts(self, lines: range, column: int, full: bool = False) -> list[str]:
        field, points = self.fields[column], range(lines.start, min(lines.stop, self._count))
        blank = "new" if field.kind is ColumnKind.ROW and not full else ""
        return [*self._point_texts(points, column, full), *(blank for _ in lines[len(points) :])]

    def _point_texts(self, lines: range, column: int, full: bool) -> list[str]:
        field = self.fields[column]
        if field.kind is ColumnKind.NOTE:
            return self._notes(self.rows_at(np.arange(lines.start, lines.stop)))
        values = [self.value(line, column) for line in lines]
        if field.kind is ColumnKind.DATA:
            source = self.document.column(field.key)
            if (labels := source.labels) is not None:
                return [str(labels[row]) if row < len(labels) else "" for row in map(self.row_at, lines)]
            digits = None if full else self._digits(source)
            return [cell_text(source, value, digits) for value in values]
        if full or field.kind is ColumnKind.ROW:
            return list(map(exact, values))
        return [short(value) if math.isfinite(value) else "" for value in values]

    def _notes(self, rows: Rows) -> list[str]:
        fitter = self.session.fitter
        flagged, skipped = (
            among(rows, fitter.flagged),
            among(rows, fitter.findings.skipped if fitter.findings else NO_ROWS),
        )
        return list(map(partial(row_note, self.document), rows.tolist(), flagged.tolist(), skipped.tolist()))

    @staticmethod
    def _digits(source: Column) -> int:
        """Enough to tell neighbouring values apart, as in a column of timestamps."""
        first = source.values.parts[0][:2].tolist()
        close = len(first) == 2 and 0 < abs(first[1] - first[0]) < _CLOSE * abs(first[0])
        return _MANY_DIGITS if close else _USUAL_DIGITS

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if not index.isValid():
            return None
        line, column = index.row(), index.column()
        field, real = self.fields[column], line < self._count
        if role == Role.DisplayRole:
            return self.text(line, column)
        if role == Role.EditRole:
            return (
                self.document.reason(self.row_at(line))
                if field.kind is ColumnKind.NOTE and real
                else self.text(line, column, True)
            )
        if role == Role.CheckStateRole and field.kind is ColumnKind.ROW and real:
            return Qt.CheckState.Checked if self.included(line) else Qt.CheckState.Unchecked
        if role == Role.ToolTipRole and real:
            return tip(self._hint(line, column))
        return None

    def included(self, line: int) -> bool:
        return line < self._count and self.document.status[self.row_at(line)] == INCLUDED

    def is_words(self, field: TableColumn) -> bool:
        return field.kind is ColumnKind.NOTE or self._is_text(field)

    def _hint(self, line: int, column: int) -> str:
        field, text = self.fields[column], self.text(line, column, True)
        if field.kind is not ColumnKind.DATA:
            return f"{text}\n{self.title(field)[1]}".strip()
        source = self.document.column(field.key)
        measured = cell_text(source, source.measured[self.row_at(line)])
        return f"{text}\nMeasured: {measured}" if measured and measured != text else text

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        session, field, rows = self.session, self.fields[index.column()], self.rows_at(np.array([index.row()]))
        if role == Role.CheckStateRole:
            (points.include if Qt.CheckState(value) == Qt.CheckState.Checked else points.exclude)(session, rows)
        elif str(value) == self.data(index, Role.EditRole):
            return False
        elif field.kind is ColumnKind.NOTE:
            points.exclude(session, rows, str(value))
        else:
            return self.enter("Edit value", index.row(), index.column(), [[str(value)]])
        return True

    def enter(self, name: str, line: int, column: int, cells: list[list[str]] | Floats) -> bool:
        """Put a block of typed or pasted cells at a place, adding rows where it runs past the last."""
        document, fields = self.document, self.fields[column : column + len(cells[0])]
        rows = self.rows_at(np.arange(line, line + len(cells)))
        extra = len(cells) - len(rows)
        try:
            if len(fields) < len(cells[0]) or any(f.kind not in EDITABLE_KINDS or self._is_text(f) for f in fields):
                raise Refusal("That does not fit here: only the columns of data and the weight can be changed.")
            if extra and self.session.view.locked:
                raise Refusal(points.LOCKED)
            values = (
                np.array([list(map(self._read, each, fields)) for each in cells]) if isinstance(cells, list) else cells
            )
            rows = np.concatenate([rows, np.arange(len(document), len(document) + extra)])
            document = edits.add_rows(document, extra, {}) if extra else document
            data = {f.key: each for f, each in zip(fields, values.T, strict=True) if f.kind is ColumnKind.DATA}
            document = edits.set_values(document, rows, data)
            if TableColumn(ColumnKind.WEIGHT) in fields:
                document = edits.set_weights(document, rows, values[:, fields.index(TableColumn(ColumnKind.WEIGHT))])
        except Refusal as refusal:
            self.session.complain(str(refusal))
            return False
        self.session.apply(name, document)
        self.session.entered.emit(np.sort(rows))
        return True

    def _read(self, text: str, field: TableColumn) -> float:
        source = self.document.column(field.key if field.kind is ColumnKind.DATA else self.document.fit.y)
        value = read_value(text, source) if text.strip() else math.nan
        if value is None:
            wanted = "a number, or a date such as 2024-03-01 12:00" if source.clock else "a number"
            raise Refusal(f"“{text}” is not {wanted}.")
        return value
