"""The units of a table's rows, in a line below it, where there is no room for their column."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from gui.widgets.cells import UNIT
from gui.widgets.controls import column
from gui.widgets.sheet import Sheet
from gui.widgets.text import text_label

_MOST_ROWS = 8  # the others have their units in their tooltips


class UnitsNote(QWidget):
    def __init__(self, sheet: Sheet) -> None:
        super().__init__()
        self._sheet, self.label = sheet, text_label(muted=True, wrap=True)
        self.setLayout(column(self.label))
        # Columns change while the panel is being laid out, and Qt would then overlook a new line.
        sheet.columns_changed.connect(self._refresh, Qt.ConnectionType.QueuedConnection)
        sheet.table.dataChanged.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        table, parts = self._sheet.table, []
        if UNIT in table.headings and self._sheet.isColumnHidden(place := table.headings.index(UNIT)):
            rows = map(table.cells, range(min(table.rowCount(), _MOST_ROWS)))
            parts = [f"{cells[0].text} in {cells[place].text}" for cells in rows if cells[place].text]
        self.label.setText(", ".join(parts))
        self.setVisible(bool(parts))
