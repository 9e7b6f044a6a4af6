"""Finds text that is cut off or overprinted, by measuring what each widget holds against the room that it has."""

from itertools import combinations

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QLineEdit, QScrollArea, QTableView, QWidget

from gui.panels.equation import EquationView
from gui.widgets.message import Message
from gui.widgets.sheet import Sheet
from gui.widgets.thumbnail import Thumbnail

_PARTS = QLabel, QAbstractButton, QComboBox, QLineEdit, QTableView, EquationView
_CELL_PADDING, _ARROW = 9, 26  # pixels


def faults(top):
    parts = [w for w in top.findChildren(QWidget) if isinstance(w, _PARTS) and w.isVisible() and w.window() is top]
    parts = [w for w in parts if not any(isinstance(a, _PARTS) for a in _ancestors(w)) and _name(w)]
    found = [f"{_name(w)}: {fault}" for w in parts for fault in (*_cut_inside(w), *_cut_by_parents(w))]
    boxes = {w: w.visibleRegion().boundingRect().translated(w.mapTo(top, QPoint())) for w in parts}
    return found + [
        f"{_name(a)} overprints {_name(b)}" for a, b in combinations(parts, 2) if boxes[a].intersects(boxes[b])
    ]


def _name(widget):
    return widget.text() if isinstance(widget, QLabel) else widget.accessibleName() or getattr(widget, "text", str)()


def _ancestors(widget):
    while not widget.isWindow():
        yield (widget := widget.parentWidget())


def _cut_by_parents(widget):
    for parent in _ancestors(widget):
        box = QRect(widget.mapTo(parent, QPoint()), widget.size())
        scrolls = isinstance(parent.parentWidget(), QScrollArea)
        if box.left() < 0 or box.right() >= parent.width():
            yield "runs off the side"
        if scrolls:
            return
        if box.top() < 0 or box.bottom() >= parent.height():
            yield "runs off the bottom"


def _cut_inside(widget):
    metrics = widget.fontMetrics()
    if isinstance(widget, Message):
        if metrics.boundingRect(widget.rect(), Qt.TextFlag.TextWordWrap, widget.shown).height() > widget.height():
            yield "too low"
        if widget.shown != widget.text().strip() and widget.more.isHidden():
            yield "no way to the rest"
    elif isinstance(widget, QLabel) and widget.wordWrap():
        if widget.heightForWidth(widget.width()) > widget.height():
            yield "too low"
    elif isinstance(widget, Thumbnail):
        title = metrics.boundingRect(
            widget.rect().adjusted(_CELL_PADDING, 0, 0, 0), Qt.TextFlag.TextWordWrap, widget.text()
        )
        if title.width() > widget.width() - _CELL_PADDING or title.height() > widget.height() / 2:
            yield "too small"
    elif isinstance(widget, QLabel | QAbstractButton):
        if metrics.size(Qt.TextFlag.TextShowMnemonic, widget.text()).width() > widget.width():
            yield "too narrow"
    elif isinstance(widget, QComboBox):
        if metrics.horizontalAdvance(widget.currentText()) > widget.width() - _ARROW:
            yield "too narrow"
    elif isinstance(widget, QLineEdit):
        if metrics.horizontalAdvance(widget.text()) > widget.width():
            yield "too narrow"
    elif isinstance(widget, EquationView):
        if widget.document.size().height() > widget.height() or widget.document.idealWidth() > widget.width():
            yield "too small"
    elif isinstance(widget, Sheet):
        rows = [widget.table.cells(line) for line in range(min(widget.table.rowCount(), 10))]
        for cells in rows if widget.horizontalHeader().isHidden() else [widget.table.headings, *rows]:
            for column, cell in enumerate(cells):
                room = widget.columnWidth(column) - _CELL_PADDING
                if cell.text and not widget.isColumnHidden(column) and metrics.horizontalAdvance(cell.text) > room:
                    yield f"“{cell.text}” is cut short"
