"""A read-only table that repaints within a fraction of a frame, and copies at full precision."""

import math
from collections.abc import Callable, Sequence
from itertools import zip_longest
from operator import attrgetter

from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QFocusEvent, QGuiApplication, QKeyEvent, QKeySequence, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QHeaderView

from core.formatting import exact
from gui.theme import colors_for
from gui.widgets.clipboard import system_conventions
from gui.widgets.controls import is_offer_of
from gui.widgets.sheet_model import Cell, Content, SheetModel
from gui.widgets.table import CELL_MARGINS, SPARE_MARGIN, CellTable

_MEASURED_ROWS = 30  # the first rows, which decide the columns' widths
_NARROWEST_COLUMN, _WIDEST_COLUMN = 24, 320
_SPARE_WIDTH = 16  # pixels that a column may have too many before it shrinks
_appearance = attrgetter("text", "color", "bar", "ticked")


class Sheet(CellTable):
    reshaped = Signal()  # it has another number of rows or columns, and Qt has taken that in
    columns_changed = Signal()  # their widths, or which of them are shown

    def __init__(self, name: str, stretch: int | None = 0, header: bool = True) -> None:
        """Column `stretch` takes the spare width."""
        super().__init__(name, grid=False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.table = SheetModel(self)
        self.setModel(self.table)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.horizontalHeader().setVisible(header)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setMinimumSectionSize(_NARROWEST_COLUMN)
        self.horizontalHeader().setFixedHeight(self.line_height + 2)
        self._style_header()
        self._stretch = stretch
        self._columns: list[tuple[Cell, ...]] = []
        self._most_shown = _MEASURED_ROWS
        self._widths: dict[int, int] = {}  # that the columns need
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        # Qt resizes the table within a reset, when the old columns must no longer be touched.
        self.table.modelAboutToBeReset.connect(self._widths.clear)

    def fill(
        self,
        headings: Sequence[Cell],
        count: int,
        make: Callable[[int], Sequence[Cell]],
        stale: bool = False,
        hurried: bool = False,
    ) -> None:
        """When `hurried`, as in a drag, rows that are folded away are neither made nor measured."""
        table, before = self.table, self._columns
        if reshaped := (count, len(headings)) != (table.rowCount(), table.columnCount()):
            before = []
        table.fill(headings, count, make)
        measured = min(count, _MEASURED_ROWS, self._most_shown if hurried and not reshaped else count)
        self._columns = list(zip(headings, *map(table.cells, range(measured)), strict=True))
        self.set_stale(stale)
        if count > _MEASURED_ROWS or not before:
            self.viewport().update()
            before = []
        widths, optional = dict(self._widths), [cells[0].optional for cells in before]
        # In a drag most columns stay as they look, and are not painted again.
        for number, (cells, old) in enumerate(zip_longest(self._columns, before, fillvalue=())):
            if list(map(_appearance, cells)) != list(map(_appearance, old)):
                if [len(cell.text) for cell in cells] != [len(cell.text) for cell in old]:
                    self._fit_column(number, max(self.text_width(cell.text) for cell in cells), measured == count)
                height = self.viewport().height()
                self.viewport().update(self.columnViewportPosition(number), 0, self.columnWidth(number), height)
        if widths != self._widths or optional != [cell.optional for cell in headings]:
            self._share_width()
        if reshaped:
            self.reshaped.emit()

    def set_stale(self, stale: bool) -> None:
        if stale != self.stale:
            self.stale = stale
            self.viewport().update()

    def show_cells(self, cells: Content | None) -> None:
        self.fill_rows(*cells or ([], []))

    def fill_rows(self, headings: Sequence[Cell], rows: Sequence[Sequence[Cell]], stale: bool = False) -> None:
        self.fill(headings, len(rows), rows.__getitem__, stale)

    def _fit_column(self, number: int, widest: int, of_all_rows: bool) -> None:
        """A column grows at once, but shrinks only by much, so that it stands still during a drag."""
        needed, width = widest + CELL_MARGINS, self._widths.get(number, 0)
        if number < self.table.columnCount() - 1:  # the last pushes no other out of view
            needed = min(needed, _WIDEST_COLUMN)
        if needed > width or (needed < width - _SPARE_WIDTH and of_all_rows):
            self._widths[number] = max(needed, _NARROWEST_COLUMN)

    def widen(self, column: int, width: int) -> None:
        if width > self._widths.get(column, width):
            self._widths[column] = width
            self._share_width()

    def _share_width(self) -> None:
        """Optional columns give way, from the right, and then spare margins. Only then does it scroll sideways."""
        widths, room, headings = dict(self._widths), self.viewport().width(), self.table.headings
        for number in sorted(widths, reverse=True):
            if headings[number].optional and sum(widths.values()) > room:
                del widths[number]
        if 0 < (excess := sum(widths.values()) - room) <= SPARE_MARGIN * len(widths):
            widths = {number: width - math.ceil(excess / len(widths)) for number, width in widths.items()}
        if self._stretch in widths:
            widths[self._stretch] += max(room - sum(widths.values()), 0)
        for number in self._widths:
            self.setColumnHidden(number, number not in widths)
        for number, width in widths.items():
            self.setColumnWidth(number, width)
        self.columns_changed.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_width()
        super().resizeEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.angleDelta().y() and self.verticalScrollBarPolicy() == Qt.ScrollBarPolicy.ScrollBarAlwaysOff:
            event.ignore()  # it is the panel that scrolls
        else:
            super().wheelEvent(event)

    def fit_height(self, most: int) -> None:
        header, bar = 0 if self.horizontalHeader().isHidden() else self.line_height + 2, self.horizontalScrollBar()
        below = bar.sizeHint().height() if bar.maximum() else 0
        self.setFixedHeight(header + self.line_height * min(self.table.rowCount(), most) + below)
        self._most_shown = most

    def column_cells(self, column: int, lines: range) -> list[Cell]:
        return [self.table.cells(line)[column] for line in lines]

    def selected_lines(self, lines: range) -> list[int]:
        parts = [range(part.top(), part.bottom() + 1) for part in self.selectionModel().selection().toList()]
        return [line for line in lines if any(line in part for part in parts)] if parts else []

    def focus_box(self) -> QRect:
        return QRect() if self.selectionModel().hasSelection() else self.viewport().rect()

    def as_text(self, rows: Sequence[int] | None = None) -> str:
        """Tab-separated, for a spreadsheet."""
        from core.export.tables import safe_cell

        table, written = self.table, system_conventions().number
        lines = [table.cells(row) for row in (range(table.rowCount()) if rows is None else rows)]
        titles = [] if self.horizontalHeader().isHidden() else [[safe_cell(cell.text) for cell in table.headings]]
        body = [[safe_cell(c.text) if c.value is None else written(exact(c.value)) for c in cells] for cells in lines]
        return "".join("\t".join(line) + "\n" for line in [*titles, *body])

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._style_header()
        super().changeEvent(event)

    def _style_header(self) -> None:
        colors = colors_for(self.palette())
        self.horizontalHeader().setStyleSheet(
            f"QHeaderView, QHeaderView::section {{ background: {colors.paper}; color: {colors.muted}; }}"
            f"QHeaderView::section {{ padding: 0 3px; border: none; border-bottom: 1px solid {colors.rule}; }}"
        )

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Qt would make the first row current, which pages take for a choice."""
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.viewport().update()

    def event(self, event: QEvent) -> bool:
        if is_offer_of(event, QKeySequence.StandardKey.Copy, QKeySequence.StandardKey.SelectAll):
            event.accept()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            if self.stale:  # numbers that are out of date must not leave the program
                QApplication.beep()
                return
            rows = sorted(index.row() for index in self.selectionModel().selectedRows())
            QGuiApplication.clipboard().setText(self.as_text(rows or None))
        else:
            super().keyPressEvent(event)
