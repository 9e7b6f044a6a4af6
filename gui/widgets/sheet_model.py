"""Rows of cells as a Qt model, which gives them to tooltips and assistive tools."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QTableView

from core.formatting import exact
from gui.widgets.text import tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Cell(NamedTuple):
    text: str
    value: float | None = None  # a number is set to the right
    hint: str = ""
    color: str = "ink"
    bar: float | None = None  # from −1 to 1, drawn instead of the text
    ticked: bool | None = None  # a check box before the text
    optional: bool = False  # in a heading: the column is left out where there is no room for it


Content = tuple[list[Cell], list[list[Cell]]]  # the headings, and the rows


class SheetModel(QAbstractTableModel):
    """Makes a row only when it is looked at."""

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.headings: Sequence[Cell] = ()
        self._count = 0
        self._make: Callable[[int], Sequence[Cell]] = lambda _: ()
        self._made: dict[int, Sequence[Cell]] = {}

    def fill(self, headings: Sequence[Cell], count: int, make: Callable[[int], Sequence[Cell]]) -> None:
        reshaped, renamed = (count, len(headings)) != (self._count, len(self.headings)), headings != self.headings
        if reshaped:
            self.beginResetModel()
        self.headings, self._count, self._make, self._made = headings, count, make, {}
        if reshaped:
            self.endResetModel()
            return
        if renamed:
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(headings) - 1)
        announce_new_values(self)

    def cells(self, row: int) -> Sequence[Cell]:
        if row not in self._made:
            self._made[row] = self._make(row)
        return self._made[row]

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._count

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.headings)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        return _facet(self.cells(index.row())[index.column()], role) if index.isValid() else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        across = orientation == Qt.Orientation.Horizontal and section < len(self.headings)
        return _facet(self.headings[section], role) if across else None


def announce_new_values(model: QAbstractTableModel) -> None:
    if (rows := model.rowCount()) and (columns := model.columnCount()):
        model.dataChanged.emit(model.createIndex(0, 0), model.createIndex(rows - 1, columns - 1))


def _facet(cell: Cell, role: int) -> Any:
    match role:
        case Role.DisplayRole:
            return cell.text
        case Role.EditRole:
            return cell.text if cell.value is None else float(cell.value)
        case Role.ToolTipRole:
            return tip(f"{cell.text if cell.value is None else exact(cell.value)}\n{cell.hint}".strip() or cell.text)
        case Role.TextAlignmentRole:
            return _LEFT if cell.value is None else _RIGHT
    return None


def number_heading(text: str, hint: str = "") -> Cell:
    return Cell(text, math.nan, hint)
