"""A table view that paints its own cells. Qt's painting would ask Python seven questions about each, in every frame."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QRect, QTimer
from PySide6.QtGui import QAccessible, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QFrame, QStyle, QStyleOptionButton, QTableView

from gui.theme import STALE_OPACITY, Colors, colors_for
from gui.widgets.controls import named
from gui.widgets.sheet_model import Cell, Index

# In pixels.
_LEFT_MARGIN, _RIGHT_MARGIN, SPARE_MARGIN = 5, 4, 3
CELL_MARGINS = _LEFT_MARGIN + _RIGHT_MARGIN + SPARE_MARGIN  # what a column takes beyond its text
_ROW_MARGINS = 5
_BAR_MARGIN = 5
_TICK_SIZE, _TICK_MARGIN = 14, 3

_SELECTION_OPACITY = 0.18
_ZEROS = str.maketrans("123456789", "0" * 9)


class CellTable(QTableView):
    """Frameless and compact, and left by Tab. A subclass supplies the cells, and repaints those that change."""

    def __init__(self, name: str, grid: bool) -> None:
        super().__init__(showGrid=grid)
        named(self, name).setFrameShape(QFrame.Shape.NoFrame)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.line_height = self.fontMetrics().height() + _ROW_MARGINS
        lines = self.verticalHeader()
        lines.hide()
        lines.setMinimumSectionSize(self.line_height)
        lines.setDefaultSectionSize(self.line_height)
        self.stale = False
        self._text_widths: dict[str, int] = {}

    def column_cells(self, column: int, lines: range) -> Iterable[Cell]:
        raise NotImplementedError

    def selected_lines(self, lines: range) -> Iterable[int]:
        raise NotImplementedError

    def focus_box(self) -> QRect:
        """What is outlined while the table has the focus. It may be empty."""
        raise NotImplementedError

    def text_width(self, text: str) -> int:
        """Digits are all as wide, so numbers of one shape share a measurement."""
        shape = text.translate(_ZEROS)
        if shape not in self._text_widths:
            self._text_widths[shape] = self.fontMetrics().horizontalAdvance(shape)
        return self._text_widths[shape]

    def dataChanged(self, first: Index, last: Index, roles: Sequence[int] = ()) -> None:
        """Qt's answer tells assistive tools, but also repaints every cell, and wipes what is being typed."""
        if QAccessible.isActive() and self.state() != self.State.EditingState:
            super().dataChanged(first, last, list(roles))

    def paintEvent(self, event: QPaintEvent) -> None:
        if (first := self.rowAt(0)) < 0:
            return
        model, viewport, colors, height = self.model(), self.viewport(), colors_for(self.palette()), self.line_height
        width, top, grid = viewport.width(), self.rowViewportPosition(first), self.showGrid()
        above = max(event.rect().top() - top, 0) // height  # a tall table is mostly out of its panel's view
        first, top = first + above, top + above * height
        lines = range(first, min(first + (event.rect().bottom() - top) // height + 1, model.rowCount()))
        last = self.columnAt(width - 1)
        with QPainter(viewport) as painter:
            painter.setOpacity(STALE_OPACITY if self.stale else 1)
            for line in self.selected_lines(lines):
                painter.fillRect(0, top + (line - first) * height, width, height, colors("accent", _SELECTION_OPACITY))
            for place in range(len(lines) if grid else 0):
                painter.fillRect(0, top + (place + 1) * height - 1, width, 1, colors("grid"))
            for column in range(max(self.columnAt(0), 0), model.columnCount() if last < 0 else last + 1):
                box = QRect(self.columnViewportPosition(column), top, self.columnWidth(column), len(lines) * height)
                if event.region().intersects(box):
                    if grid:
                        painter.fillRect(box.right(), top, 1, box.height(), colors("grid"))
                    self._paint_column(painter, colors, column, self.column_cells(column, lines), box)
            if self.hasFocus() and not (box := self.focus_box()).isEmpty():
                painter.setPen(colors("accent"))
                painter.drawRect(box.adjusted(0, 0, -1, -1))

    def _paint_column(self, painter: QPainter, colors: Colors, column: int, cells: Iterable[Cell], box: QRect) -> None:
        metrics, height, pen = self.fontMetrics(), self.line_height, ""
        left, top, width = box.left(), box.top(), box.width()
        room, baseline = width - _LEFT_MARGIN - _RIGHT_MARGIN, (height + metrics.capHeight()) // 2
        for cell in cells:
            if cell.bar is not None:
                _paint_bar(painter, colors, cell.bar, left + width // 2, top, width, height)
            elif text := cell.text:
                if cell.color != pen:
                    painter.setPen(colors(pen := cell.color))
                if (needed := self.text_width(text)) > room:
                    if cell.value is not None:
                        self._widen_soon(column, needed + CELL_MARGINS)
                    text, needed = metrics.elidedText(text, self.textElideMode(), room), room
                painter.drawText(
                    left + _LEFT_MARGIN + (0 if cell.value is None else room - needed), top + baseline, text
                )
            if cell.ticked is not None:
                tick = QRect(left + _TICK_MARGIN, top + (height - _TICK_SIZE) // 2, _TICK_SIZE, _TICK_SIZE)
                self._paint_tick(painter, cell.ticked, tick)
            top += height

    def _paint_tick(self, painter: QPainter, on: bool, box: QRect) -> None:
        option, state = QStyleOptionButton(), QStyle.StateFlag
        option.initFrom(self)
        option.rect, option.state = box, state.State_Enabled | (state.State_On if on else state.State_Off)
        self.style().drawPrimitive(QStyle.PrimitiveElement.PE_IndicatorCheckBox, option, painter, self)
        painter.save()  # on a dark table the style's own frame does not show
        painter.setPen(colors_for(self.palette())("rule"))
        painter.drawRect(box.adjusted(0, 0, -1, -1))
        painter.restore()

    def _widen_soon(self, column: int, width: int) -> None:
        """A number is never left cut short. Nothing may be resized while painting."""
        QTimer.singleShot(0, self, lambda: self.widen(column, width))

    def widen(self, column: int, width: int) -> None:
        self.setColumnWidth(column, max(width, self.columnWidth(column)))


def _paint_bar(painter: QPainter, colors: Colors, size: float, middle: int, top: int, width: int, height: int) -> None:
    """From a rule in the middle, to the right if it is positive."""
    length = round(abs(size) * (width / 2 - _RIGHT_MARGIN))
    start, color = (middle + 1, "point") if size > 0 else (middle - length, "curve")
    painter.fillRect(middle, top + 1, 1, height - 2, colors("rule"))
    painter.fillRect(start, top + _BAR_MARGIN, length, height - 2 * _BAR_MARGIN, colors(color))
