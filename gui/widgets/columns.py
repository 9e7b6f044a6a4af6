"""Choosing one of a table's columns."""

from collections.abc import Collection

from PySide6.QtCore import Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QStyle, QStyleOptionComboBox, QStylePainter

from core.document.document import Document
from gui.widgets.controls import Choice

_MOST_LISTED = 1000  # columns: a longer list would hold the window up
_LABEL_MARGINS = 4  # pixels that a style keeps free in a box


def column_titles(document: Document, used: Collection[str]) -> dict[str, str]:
    """By their names: the first numeric columns, and those that are `used` wherever they are."""
    first = (each for each in document.columns[:_MOST_LISTED] if each.numeric or each.name in used)
    return {each.name: each.title for each in (*first, *(document.column(name) for name in used if name))}


class ColumnChoice(Choice):
    """A long name loses its middle, since the number of a run is at its end."""

    def _option(self) -> QStyleOptionComboBox:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        return option

    @property
    def shown_text(self) -> str:
        field = QStyle.ComplexControl.CC_ComboBox, self._option(), QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(*field, self).width() - _LABEL_MARGINS
        return self.fontMetrics().elidedText(self.currentText(), Qt.TextElideMode.ElideMiddle, room)

    def paintEvent(self, event: QPaintEvent) -> None:
        option = self._option()
        option.currentText = self.shown_text
        painter = QStylePainter(self)
        painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
        painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
        painter.end()
