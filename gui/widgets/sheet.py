"""A read-only table that repaints within a fraction of a frame, and copies at full precision."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from operator import itemgetter

from PySide6.QtCore import QEvent, QRect, Qt, QTimer
from PySide6.QtGui import QFocusEvent, QGuiApplication, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QFrame, QHeaderView, QTableView

from core.formatting import exact
from gui.theme import colors_for
from gui.widgets.controls import is_offer_of, named
from gui.widgets.sheet_model import Cell, Content, SheetModel

_MEASURED_ROWS = 30
_ZEROS = str.maketrans("123456789", "0" * 9)
_look = itemgetter(0, 3, 4)  # of a cell: its text, colour and bar


def set_up_table(view: QTableView, name: str) -> None:
    """Frameless and compact, and left by Tab."""
    named(view, name).setFrameShape(QFrame.Shape.NoFrame)
    view.setTabKeyNavigation(False)
    view.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
    lines = view.verticalHeader()
    lines.hide()
    lines.setMinimumSectionSize(view.fontMetrics().height() + 5)
    lines.setDefaultSectionSize(lines.minimumSectionSize())


def widen_soon(view: QTableView, column: int, width: int) -> None:
    """A number is never left cut short. Called while painting, when nothing may be resized."""
    QTimer.singleShot(0, view, lambda: view.setColumnWidth(column, max(width, view.columnWidth(column))))


class Sheet(QTableView):
    def __init__(self, name: str, stretch: int | None = 0, header: bool = True) -> None:
        """Column `stretch` takes the spare width."""
        super().__init__(showGrid=False)
        set_up_table(self, name)
        self.table = SheetModel(self)
        self.setModel(self.table)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.line_height = self.verticalHeader().defaultSectionSize()
        self.horizontalHeader().setVisible(header)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setMinimumSectionSize(24)
        self.horizontalHeader().setFixedHeight(self.line_height + 2)
        self._style_header()
        self._stretch, self._stale = stretch, False
        self._columns: list[tuple[Cell, ...]] = []
        self._fitted: set[int] = set()
        self.table.modelReset.connect(self._fitted.clear)
        self._advances: dict[str, int] = {}

    def fill(
        self, headings: Sequence[Cell], count: int, make: Callable[[int], Sequence[Cell]], stale: bool = False
    ) -> None:
        table, before = self.table, self._columns
        if (count, len(headings)) != (table.rowCount(), table.columnCount()):
            before = []
        table.fill(headings, count, make)
        self._columns = list(zip(headings, *map(table.cells, range(min(count, _MEASURED_ROWS))), strict=True))
        self.set_stale(stale)
        if count > _MEASURED_ROWS or not before:
            self.viewport().update()
            before = []
        # In a drag most columns stay as they look, and are not painted again.
        for number, (cells, old) in enumerate(zip_longest(self._columns, before, fillvalue=())):
            if list(map(_look, cells)) != list(map(_look, old)):
                if [len(cell.text) for cell in cells] != [len(cell.text) for cell in old]:
                    self._fit_column(number, max(self._advance(cell.text) for cell in cells))
                height = self.viewport().height()
                self.viewport().update(self.columnViewportPosition(number), 0, self.columnWidth(number), height)

    def set_stale(self, stale: bool) -> None:
        if stale != self._stale:
            self._stale = stale
            self.viewport().update()

    def show_cells(self, cells: Content | None) -> None:
        self.fill_rows(*cells or ([], []))

    def fill_rows(self, headings: Sequence[Cell], rows: Sequence[Sequence[Cell]], stale: bool = False) -> None:
        self.fill(headings, len(rows), rows.__getitem__, stale)

    def _fit_column(self, number: int, widest: int) -> None:
        """A column grows at once, but shrinks only by much, so that it stands still during a drag."""
        header, modes = self.horizontalHeader(), QHeaderView.ResizeMode
        if header.sectionResizeMode(number) != (mode := modes.Stretch if number == self._stretch else modes.Fixed):
            header.setSectionResizeMode(number, mode)
        needed, width = min(widest + 12, 320), header.sectionSize(number)
        roomy = needed < width - 16 and self.table.rowCount() <= _MEASURED_ROWS
        if number != self._stretch and (needed > width or roomy or number not in self._fitted):
            self._fitted.add(number)
            header.resizeSection(number, needed)

    def _advance(self, text: str) -> int:
        """Digits are all as wide, so numbers of one shape share a measurement."""
        shape = text.translate(_ZEROS)
        if shape not in self._advances:
            self._advances[shape] = self.fontMetrics().horizontalAdvance(shape)
        return self._advances[shape]

    def fit_height(self, most: int) -> None:
        header = 0 if self.horizontalHeader().isHidden() else self.line_height + 2
        self.setFixedHeight(header + self.line_height * min(self.table.rowCount(), most))

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt's own painting would ask Python seven questions about every cell."""
        first, colors, height = self.rowAt(0), colors_for(self.palette()), self.line_height
        if first < 0:
            return
        last = min(first + self.viewport().height() // height + 2, self.table.rowCount())
        spans = [
            (number, self.columnViewportPosition(number), self.columnWidth(number))
            for number in range(max(self.columnAt(0), 0), len(self.table.headings))[:40]
        ]
        spans = [span for span in spans if event.region().intersects(QRect(span[1], 0, span[2], 10_000))]
        selected = [(part.top(), part.bottom()) for part in self.selectionModel().selection().toList()]
        metrics, top, pen = self.fontMetrics(), self.rowViewportPosition(first), ""
        baseline = (height + metrics.capHeight()) // 2
        with QPainter(self.viewport()) as painter:
            painter.setOpacity(0.4 if self._stale else 1)
            for row in range(first, last):
                if any(start <= row <= end for start, end in selected):
                    painter.fillRect(0, top, self.viewport().width(), height, colors("accent", 0.18))
                cells = self.table.cells(row)
                for number, left, width in spans:
                    text, value, _, color, bar = cells[number]
                    if bar is not None:
                        middle, length = left + width // 2, round(bar * (width / 2 - 4))
                        painter.fillRect(middle, top + 1, 1, height - 2, colors("rule"))
                        box = QRect(middle + min(length, 0) + (length > 0), top + 5, abs(length), height - 10)
                        painter.fillRect(box, colors("point" if bar > 0 else "curve"))
                    elif text:
                        if color != pen:
                            painter.setPen(colors(pen := color))
                        if (advance := self._advance(text)) > width - 9:
                            if value is not None:
                                widen_soon(self, number, advance + 12)
                            text, advance = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, width - 9), width - 9
                        painter.drawText(left + (5 if value is None else width - 4 - advance), top + baseline, text)
                top += height
            if self.hasFocus() and not selected:
                painter.setPen(colors("accent"))
                painter.drawRect(self.viewport().rect().adjusted(0, 0, -1, -1))

    def as_text(self, rows: Sequence[int] | None = None) -> str:
        """Tab-separated, for a spreadsheet."""
        from core.export.tables import safe_cell

        table = self.table
        lines = [table.cells(row) for row in (range(table.rowCount()) if rows is None else rows)]
        titles = [[safe_cell(cell.text) for cell in table.headings]] * (not self.horizontalHeader().isHidden())
        body = [[safe_cell(c.text) if c.value is None else exact(c.value) for c in cells] for cells in lines]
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
            if self._stale:  # numbers that are out of date must not leave the program
                QApplication.beep()
                return
            rows = sorted(index.row() for index in self.selectionModel().selectedRows())
            QGuiApplication.clipboard().setText(self.as_text(rows or None))
        else:
            super().keyPressEvent(event)
