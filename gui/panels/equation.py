"""The typeset equation, as tall as it needs to be. It cannot be selected, since a copied x² would read as x2."""

import math

from PySide6.QtGui import QAbstractTextDocumentLayout, QPainter, QPaintEvent, QPalette, QResizeEvent, QTextDocument
from PySide6.QtWidgets import QWidget

from core.fitting.result import Result
from core.text.equation import equation_text
from core.text.typesetting import typeset_equation
from gui.widgets.controls import USUAL

_LEAST_LINES = 2  # so that a short equation has room to grow during a drag


class EquationView(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName="Equation")
        self.setObjectName("equation")
        self.document = QTextDocument(self, undoRedoEnabled=False, documentMargin=USUAL, defaultFont=self.font())
        self._result: Result | None = None
        self._html, self._held = "", False
        self._settle()

    def show_result(self, result: Result | None) -> None:
        self._result = result
        if (html := "<br>".join(typeset_equation(result)) if result else "") != self._html:
            self._html = html
            self.document.setHtml(html)
            self.update()
        self._settle()

    def hold(self, held: bool) -> None:
        """During a drag the height stays, or what is below would move under the pointer."""
        if held != self._held:
            self._held = held
            self._settle()

    def _settle(self) -> None:
        if not self._held:
            self._fit_height()
            self.setAccessibleDescription(equation_text(self._result) if self._result else "")

    def _fit_height(self) -> None:
        least = _LEAST_LINES * (self.fontMetrics().lineSpacing() + 1) + 2 * USUAL
        self.setFixedHeight(max(math.ceil(self.document.size().height()), least))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.document.textWidth() != self.width():
            self.document.setTextWidth(self.width())
            self._fit_height()

    def paintEvent(self, event: QPaintEvent) -> None:
        context = QAbstractTextDocumentLayout.PaintContext()
        context.palette.setColor(QPalette.ColorRole.Text, self.palette().text().color())
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().color(QPalette.ColorGroup.Active, QPalette.ColorRole.Base))
            self.document.documentLayout().draw(painter, context)
