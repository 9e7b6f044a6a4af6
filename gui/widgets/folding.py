"""A table that is as tall as its rows, so that only the panel around it scrolls. A long one is folded."""

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QWidget

from gui.widgets.controls import column, flat_button, row
from gui.widgets.sheet import Sheet


class Folding(QWidget):
    def __init__(self, sheet: Sheet, most: int) -> None:
        """`most` rows are shown until the rest are asked for."""
        super().__init__()
        self._sheet, self._most = sheet, most
        self.more = flat_button("", "Show or fold away the other rows.", checkable=True)
        self.more.setAccessibleName(f"All {sheet.accessibleName().lower()}")
        self.setLayout(column(sheet, row(self.more, 1), spacing=0))
        sheet.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        sheet.reshaped.connect(self._fit)
        sheet.horizontalScrollBar().rangeChanged.connect(self._fit, Qt.ConnectionType.QueuedConnection)
        sheet.selectionModel().currentRowChanged.connect(self._reveal)
        self.more.toggled.connect(self._fit)
        self._fit()

    def _fit(self) -> None:
        count, unfolded = self._sheet.table.rowCount(), self.more.isChecked()
        long = count > self._most + 1  # the button would take the room of one row
        self.more.setVisible(long)
        self.more.setText("▾ Fewer" if unfolded else f"▸ {count - self._most:,} more")
        self._sheet.fit_height(self._most if long and not unfolded else count)
        self._sheet.scrollToTop()

    def _reveal(self, current: QModelIndex) -> None:
        if current.row() >= self._most:
            self.more.setChecked(True)
