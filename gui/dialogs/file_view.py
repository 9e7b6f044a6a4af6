"""A file's own cells, with the table marked on them. A drag chooses a block, and a click a header."""

from itertools import pairwise
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from core.document.source import Span
from core.files.importing.preview import LineKind, Preview, PreviewLine
from gui.theme import colors_for
from gui.widgets.sheet_model import ROOT, Index, Role
from gui.widgets.table import CellTable
from gui.widgets.text import tip

# For each kind of line: its word in the margin, so that colour is not the only sign; its colour; and how strong.
_MARKS = {
    LineKind.HEADER: ("header", "accent", 0.36),
    LineKind.ROW: ("data", "accent", 0.13),
    LineKind.EXCLUDED: ("excluded", "curve", 0.2),
    LineKind.OTHER_TABLE: ("other table", "muted", 0.13),
    LineKind.LEFT_OUT: ("", "paper", 1.0),
}
_MIN_CHARACTERS, _MAX_CHARACTERS = 6, 22  # of a column's width
_MEASURED_LINES = 20
_LINES_ABOVE = 8  # the table, that are in view at first
_PADDING = 5


class _Model(QAbstractTableModel):
    """A line of None stands for those that are not shown."""

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.lines: list[PreviewLine | None] = []
        self.fields: list[int] = []

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.lines)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.fields)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        line = self.lines[index.row()]
        text = "".join(line.cells[index.column() : index.column() + 1]) if line else ""
        return text if role == Role.DisplayRole else tip(text) if role == Role.ToolTipRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Vertical:
            line = self.lines[section]
            return f"{_MARKS[line.kind][0]}  {line.number + 1:,}" if line else "⋮"
        skips = section and self.fields[section] != self.fields[section - 1] + 1
        return f"{'… ' if skips else ''}{self.fields[section] + 1:,}"


class FileView(CellTable):
    block_chosen = Signal(object, object)  # the Span of its lines, and that of its fields or None for all
    line_chosen = Signal(int)  # from 1

    def __init__(self) -> None:
        super().__init__("The file", grid=False)
        self.setAccessibleDescription("Select a block with Shift and the arrows, or a header’s line, and press Space.")
        self._model = _Model(self)
        self._taken: Span = 1, None
        self.setModel(self._model)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ContiguousSelection)
        self.setCornerButtonEnabled(False)
        self.setFrameShape(QTableView.Shape.StyledPanel)
        self.verticalHeader().show()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.horizontalHeader().setSectionsClickable(False)
        for header in self.verticalHeader(), self.horizontalHeader():
            header.setHighlightSections(False)
        self.verticalHeader().sectionClicked.connect(lambda _: self._choose(whole_lines=True))

    def show_preview(self, preview: Preview, fields: Span | None) -> None:
        """`fields` are those that were read. What was at the top stays there; at first, that is the table's start."""
        model, self._taken = self._model, fields or (1, None)
        top = next((line.number for line in model.lines[max(0, self.rowAt(0)) :] if line), None)
        model.beginResetModel()
        model.lines, model.fields = list(preview.lines[:1]), preview.fields
        for before, line in pairwise(preview.lines):
            model.lines += [line] if line.number == before.number + 1 else [None, line]
        model.endResetModel()
        table = [line for line in preview.lines if line.kind in (LineKind.HEADER, LineKind.ROW)] or preview.lines
        metrics = self.fontMetrics()
        spare = self.viewport().width() // (len(model.fields) + 2) // metrics.horizontalAdvance("0")  # for the titles
        for place in range(len(model.fields)):
            longest = max(
                (len(line.cells[place]) for line in table[:_MEASURED_LINES] if place < len(line.cells)), default=0
            )
            characters = min(max(longest, spare, _MIN_CHARACTERS), _MAX_CHARACTERS)
            self.setColumnWidth(place, metrics.horizontalAdvance("0") * (characters + 1) + 2 * _PADDING)
        count = preview.lines[-1].number + 1 if preview.lines else 0
        self.verticalHeader().setFixedWidth(metrics.horizontalAdvance(f"other table  {count:,}") + 3 * _PADDING)
        if top is None and table:
            top = table[0].number - _LINES_ABOVE
        first = next((row for row, line in enumerate(model.lines) if line and line.number >= (top or 0)), 0)
        self.scrollTo(model.index(first, max(0, self.columnAt(0))), QAbstractItemView.ScrollHint.PositionAtTop)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self._choose()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._choose()
        else:
            super().keyPressEvent(event)

    def _choose(self, whole_lines: bool = False) -> None:
        for block in self.selectionModel().selection().toList()[:1]:
            lines = [line for line in self._model.lines[block.top() : block.bottom() + 1] if line]
            left, right = (self._model.fields[place] + 1 for place in (block.left(), block.right()))
            if len(lines) == 1 and (left == right or whole_lines):
                self.line_chosen.emit(lines[0].number + 1)
            elif lines:
                # A block that takes in the lines' ends will do so in a wider file too.
                fields = left, None if right >= max(line.length for line in lines) else right
                self.block_chosen.emit(
                    (lines[0].number + 1, lines[-1].number + 1), None if fields == (1, None) else fields
                )
        self.clearSelection()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Unlike other tables, it tints its cells, and lets a title run on past its own cell."""
        colors, size = colors_for(self.palette()), self.viewport().size()
        rows = range(max(0, self.rowAt(0)), self.rowAt(size.height()) + 1 or self._model.rowCount())
        places = range(max(0, self.columnAt(0)), self.columnAt(size.width()) + 1 or self._model.columnCount())
        with QPainter(self.viewport()) as painter:
            for row in rows:
                box = QRect(0, self.rowViewportPosition(row), size.width(), self.rowHeight(row))
                if line := self._model.lines[row]:
                    self._paint_line(painter, line, box, places)
                else:
                    painter.setPen(colors("muted"))
                    painter.drawText(box.adjusted(_PADDING, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, "⋮  more lines")
            painter.setPen(colors("accent"))
            blocks = [(block.topLeft(), block.bottomRight()) for block in self.selectionModel().selection().toList()]
            for first, last in blocks:
                box = self.visualRect(first).united(self.visualRect(last))
                painter.fillRect(box, colors("selected", 0.35))
                painter.drawRect(box.adjusted(0, 0, -1, -1))

    def _paint_line(self, painter: QPainter, line: PreviewLine, box: QRect, places: range) -> None:
        colors, (first, last) = colors_for(self.palette()), self._taken
        for place in places:
            field = self._model.fields[place] + 1
            kind = line.kind if first <= field <= (last or field) else LineKind.LEFT_OUT
            cell = QRect(self.columnViewportPosition(place), box.top(), self.columnWidth(place) - 1, box.height() - 1)
            if kind is not LineKind.LEFT_OUT:
                painter.fillRect(cell, colors(*_MARKS[kind][1:]))
            if place < len(line.cells):
                if line.kind is LineKind.LEFT_OUT and place == line.length - 1:
                    cell.setRight(box.right())
                cell.adjust(_PADDING, 0, -_PADDING, 0)
                painter.setPen(colors("ink" if kind in (LineKind.HEADER, LineKind.ROW) else "muted"))
                text = self.fontMetrics().elidedText(line.cells[place], Qt.TextElideMode.ElideRight, cell.width())
                painter.drawText(cell, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)
