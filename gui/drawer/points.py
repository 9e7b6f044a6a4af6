"""The Points page: the table, linked to the plots."""

import math
from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QModelIndex, QRect, QSignalBlocker, Qt
from PySide6.QtGui import (
    QFocusEvent,
    QGuiApplication,
    QHideEvent,
    QKeyEvent,
    QKeySequence,
    QShowEvent,
)
from PySide6.QtWidgets import QAbstractItemDelegate, QAbstractItemView, QWidget

from core.arrays import NO_ROWS, Rows, among, union
from core.errors import Refusal
from core.files.pasted_cells import read_pasted_cells
from core.series.renaming import series_column
from core.text.listing import ColumnKind, TableColumn
from gui.dialogs.renaming import ask_name
from gui.drawer.page import Page
from gui.drawer.points_model import EDITABLE_KINDS, PointsModel
from gui.state.session import Change, Session
from gui.widgets.clipboard import full_cells, system_conventions
from gui.widgets.controls import button, column, finish_typing, holder, row
from gui.widgets.sheet_model import Cell
from gui.widgets.table import CELL_MARGINS, CellTable
from gui.widgets.text import text_label

_MOST_RANGES = 200  # Qt's selection is a list of ranges, and slow when there are many
_MOST_COPIED = 20_000  # cells; more go by the export of the points, off the GUI thread
_FITTED_COLUMNS, _FITTED_ROWS = 60, 8  # measured when the table opens; other columns widen as they are painted
_NARROWEST_COLUMN, _WIDEST_COLUMN, _NOTE_WIDTH, _TICK_WIDTH = 56, 240, 120, 34
_Key = QKeySequence.StandardKey


class PointsTable(CellTable):
    def __init__(self, session: Session) -> None:
        super().__init__("Points", grid=True)
        self.setObjectName("points")
        self.session, self.table = session, PointsModel(self, session)
        self._linking = False
        self.setModel(self.table)
        header, lines = self.horizontalHeader(), self.verticalHeader()
        # A header that knows the selection asks about every cell in it.
        for each in header, lines:
            each.setSelectionModel(QItemSelectionModel(self.table, self))
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        header.setStretchLastSection(True)
        self.setSortingEnabled(True)
        self.selectionModel().selectionChanged.connect(self._tell_selection)
        self.table.modelReset.connect(self._rearranged)
        self.table.sorted.connect(finish_typing)
        self.table.unsorted.connect(self._clear_arrow)
        self._sorted_by = -1, Qt.SortOrder.AscendingOrder  # before the latest press on a heading
        header.sectionPressed.connect(self._note_sorting)
        header.sectionDoubleClicked.connect(self._rename)

    def _note_sorting(self) -> None:
        self._sorted_by = self.horizontalHeader().sortIndicatorSection(), self.horizontalHeader().sortIndicatorOrder()

    def _rename(self, section: int) -> None:
        """The first click of the two has sorted the table, which is taken back."""
        if section >= 0 and (field := self.table.fields[section]).kind is ColumnKind.DATA:
            self.horizontalHeader().setSortIndicator(*self._sorted_by)
            ask_name(self, self.session, series_column(self.session.split, self.session.active, field.key))

    def _clear_arrow(self) -> None:
        with QSignalBlocker(self.horizontalHeader()):
            self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)

    def _rearranged(self) -> None:
        if self.table.blank:  # which it offers only while it is shown
            self.fit_columns()
            self.show_selection()

    def fit_columns(self) -> None:
        table, advance = self.table, self.fontMetrics().horizontalAdvance
        self.horizontalHeader().setStretchLastSection(False)  # or each new width lays all the columns out again
        for number, field in enumerate(table.fields[:_FITTED_COLUMNS]):
            texts = table.texts(range(min(table.rowCount(), _FITTED_ROWS)), number)
            least = _NOTE_WIDTH if field.kind is ColumnKind.NOTE else _NARROWEST_COLUMN
            if field.kind is ColumnKind.ROW:
                least = advance(str(len(self.session.table))) + _TICK_WIDTH
            widest = max([advance(table.title(field)[0]), *map(advance, texts)])
            self.setColumnWidth(number, min(max(widest + CELL_MARGINS, least), _WIDEST_COLUMN))
        self.horizontalHeader().setStretchLastSection(True)

    def _ranges(self) -> Iterator[tuple[Rows, range]]:
        for part in self.selectionModel().selection().toList():
            yield np.arange(part.top(), part.bottom() + 1), range(part.left(), part.right() + 1)

    def _selected_rows(self) -> Rows:
        chosen = np.zeros(len(self.table.document), bool)
        for lines, _ in self._ranges():
            chosen[self.table.rows_at(lines)] = True
        return np.flatnonzero(chosen)

    def _tell_selection(self) -> None:
        if not self._linking:
            self._linking = True
            self.session.select(self._selected_rows())
            self._linking = False

    def show_selection(self) -> None:
        if self._linking:
            return
        table, chosen = self.table, QItemSelection()
        lines = table.lines_of(self.session.selection[self.session.selection < len(table.document)])
        breaks = np.flatnonzero(np.diff(lines) > 1)
        if len(lines) and len(breaks) < _MOST_RANGES:
            for first, last in zip(
                lines[np.r_[0, breaks + 1]].tolist(), lines[np.r_[breaks, -1]].tolist(), strict=True
            ):
                chosen.select(table.index(first, 0), table.index(last, table.columnCount() - 1))
        self._linking = True
        self.selectionModel().select(chosen, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        if len(lines):
            first = table.index(int(lines[0]), max(self.currentIndex().column(), 1))
            self.selectionModel().setCurrentIndex(first, QItemSelectionModel.SelectionFlag.NoUpdate)
            self.scrollTo(first)
        self._linking = False

    def column_cells(self, column: int, lines: range) -> Iterator[Cell]:
        table, field = self.table, self.table.fields[column]
        value = None if table.is_words(field) else math.nan  # only its being a number matters here
        editable, ticks = field.kind in EDITABLE_KINDS, field.kind is ColumnKind.ROW
        points = table.rowCount() - table.blank
        for line, text in zip(lines, table.texts(lines, column), strict=True):
            included = (editable or ticks) and table.included(line)
            ticked = included if ticks and line < points else None
            yield Cell(text, value, "", "ink" if included and editable else "muted", None, ticked)

    def selected_lines(self, lines: range) -> list[int]:
        selected = among(self.table.rows_at(np.arange(lines.start, lines.stop)), self.session.selection)
        return [lines[place] for place in np.flatnonzero(selected).tolist()]

    def focus_box(self) -> QRect:
        return self.visualRect(self.currentIndex())

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Typing starts at the first value in view, where Qt would start at the first row's number."""
        if not self.currentIndex().isValid() and event.reason() != Qt.FocusReason.MouseFocusReason:
            first = self.table.index(max(self.rowAt(0), 0), 1)
            self.selectionModel().setCurrentIndex(first, QItemSelectionModel.SelectionFlag.NoUpdate)
        super().focusInEvent(event)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            # A minus sign starts a number here, and a letter a note. A paste into an empty table is a new table.
            pastes = event.matches(_Key.Paste) and len(self.session.document) > 0 and self.currentIndex().isValid()
            at, plain = self.currentIndex(), not event.modifiers() & ~Qt.KeyboardModifier.ShiftModifier
            on_note = at.isValid() and self.table.fields[at.column()].kind is ColumnKind.NOTE
            starts_note = on_note and plain and event.text().isalpha()
            if pastes or starts_note or event.matches(_Key.Copy) or event.text() in ("-", "+"):
                event.accept()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(_Key.Copy):
            self.copy()
        elif event.matches(_Key.Paste):
            self.paste()
        elif event.key() == Qt.Key.Key_Escape:
            self.session.select(NO_ROWS)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.state() != self.State.EditingState:
            self.edit(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def moveCursor(self, action: QAbstractItemView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        """Tab runs through the data of one point, and on to the next."""
        at, fields = self.currentIndex(), self.table.fields
        if (
            action == self.CursorAction.MoveNext
            and at.isValid()
            and fields[min(at.column() + 1, len(fields) - 1)].kind is ColumnKind.WEIGHT
        ):
            return self.table.index(min(at.row() + 1, self.table.rowCount() - 1), 1)
        return super().moveCursor(action, modifiers)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Enter goes to the next cell that wants a number: along a new point, and else down."""
        super().closeEditor(editor, hint)
        at, table = self.currentIndex(), self.table
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache and at.isValid():
            line, used = at.row(), range(1, table.fields.index(TableColumn(ColumnKind.WEIGHT)))
            below = min(line + 1, table.rowCount() - 1)
            empty = [(line, c) for c in used if c > at.column() and not table.text(line, c)]
            new = below == table.rowCount() - table.blank and at.column() in used
            self.setCurrentIndex(table.index(*(empty[0] if empty else (below, 1 if new else at.column()))))

    def copy(self) -> None:
        from core.export.tables import safe_cell

        table, ranges = self.table, list(self._ranges())
        lines = union(*(lines for lines, _ in ranges)) if ranges else table.lines_of(self.session.selection)
        columns = sorted({number for _, numbers in ranges for number in numbers}) or range(table.columnCount())
        if len(lines) * len(columns) > _MOST_COPIED:
            self.session.complain("That is too many cells to copy here. Use Edit ▸ Copy ▸ Table: Points.")
            return
        conventions = system_conventions()
        words = {number for number in columns if table.is_words(table.fields[number])}

        def cell(line: int, number: int) -> str:
            if number in words:
                return safe_cell(table.text(line, number))
            return conventions.number(table.text(line, number, full=True))

        text = "".join("\t".join(cell(line, number) for number in columns) + "\n" for line in lines.tolist())
        QGuiApplication.clipboard().setText(text)

    def paste(self) -> None:
        at, copied = self.currentIndex(), QGuiApplication.clipboard().mimeData()
        text = full_cells(copied)() if copied else ""
        if not at.isValid() or not text.strip():
            return
        start = max(at.column(), 1)
        fields = self.table.fields[start:][: text.partition("\n")[0].count("\t") + 1]
        dated = any(field.kind is ColumnKind.DATA and self.table.document.column(field.key).clock for field in fields)
        try:
            self.table.enter("Paste", at.row(), start, read_pasted_cells(text, dated))
        except Refusal as refusal:
            self.session.complain(str(refusal))


class PointsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.view = PointsTable(session)
        show_all = button("Show all rows", "List every row again.", lambda: self._list(None))
        self._filter = holder(row(text_label("These rows lack a number that the fit needs."), 1, show_all, margin=4))
        self.setLayout(column(self._filter, self.view, spacing=0))
        self._filter.hide()
        session.changed.connect(self._follow)

    def _follow(self, change: Change) -> None:
        """The model keeps up even while the page is closed, for assistive tools. That costs next to nothing."""
        if change & (Change.DOCUMENT | Change.RESULT):
            self.view.table.refresh(change)
        if not self.isVisible():
            return
        self._filter.setVisible(self.view.table.filtered)
        if Change.NAMES in change:
            self.view.fit_columns()
        if Change.SELECTION in change:
            self.view.show_selection()
        if change & (Change.RESULT | Change.SELECTION):
            self.view.viewport().update()

    def list_skipped(self) -> None:
        findings = self.session.fitter.findings
        self._list(findings.skipped if findings else NO_ROWS)

    def _list(self, rows: Rows | None) -> None:
        self.view.table.unsorted.emit()
        self.view.table.arrange(rows, filtered=rows is not None)
        self._filter.setVisible(rows is not None)

    def showEvent(self, event: QShowEvent) -> None:
        self._filter.setVisible(self.view.table.filtered)
        self.view.table.offer_blank(True)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        finish_typing()
        self.view.table.offer_blank(False)
