"""A message of two lines. A warning is never cut short, and the rest of a long note is a click away."""

from collections.abc import Iterator
from itertools import takewhile

from PySide6.QtCore import QRect, Qt, QTextBoundaryFinder, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

from gui.widgets.controls import USUAL, flat_button

_LINES = 2
_MOST_LINES = 12  # even when unfolded, so that the plot keeps its room
_BOUNDARY = QTextBoundaryFinder.BoundaryType
_WRAPPED = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap


class Message(QLabel):
    """Shows the sentences that fit. Its owner puts `more` beside it, which unfolds the rest."""

    height_wanted = Signal(int)

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.shown, self._urgent = "", False
        self.usual_height = _LINES * self.fontMetrics().lineSpacing()
        self.more = flat_button("More", "Show the whole message.", checkable=True)
        self.more.hide()
        self.more.toggled.connect(self._fit)

    def show_text(self, text: str, urgent: bool) -> None:
        """The first sentence is shown whole however many lines it takes, and of an urgent one the first paragraph."""
        self._urgent = urgent
        self.setText(text)
        self._fit()

    def _height_of(self, text: str, width: int) -> int:
        return self.fontMetrics().boundingRect(QRect(0, 0, width, 0), _WRAPPED, text).height()

    def _fit(self) -> None:
        text, button = self.text().strip(), self.more.sizeHint().width() + USUAL
        width = self.width() + (0 if self.more.isHidden() else button)
        first = text.partition("\n")[0] if self._urgent else next(_openings(text, _BOUNDARY.Sentence), "")
        folded = text != first and self._height_of(text, width) > self.usual_height
        width -= button if folded else 0
        needed = self._height_of(text if self.more.isChecked() else first, width)
        height = min(max(needed, self.usual_height), _MOST_LINES * self.fontMetrics().lineSpacing())

        def fits(opening: str) -> bool:
            return self._height_of(opening, width) <= height

        sentences = takewhile(fits, _openings(text, _BOUNDARY.Sentence))
        words = takewhile(fits, (f"{opening} …" for opening in _openings(text, _BOUNDARY.Line)))
        self.shown = max(sentences, key=len, default="") or max(words, key=len, default="")
        self.more.setVisible(folded)
        self.height_wanted.emit(height)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(self.palette().color(self.foregroundRole()))
            painter.drawText(self.rect(), _WRAPPED, self.shown)


def _openings(text: str, boundary: QTextBoundaryFinder.BoundaryType) -> Iterator[str]:
    """The text up to its first boundary, up to its second, and so on."""
    finder, units = QTextBoundaryFinder(boundary, text), text.encode("utf-16-le")
    while (end := finder.toNextBoundary()) > 0:
        yield units[: 2 * end].decode("utf-16-le").strip()  # Qt counts in UTF-16
