"""The card that describes the point under the pointer."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetricsF, QPainter

from core.scene.shapes import Frame
from gui.plot.painter import rectangle
from gui.theme import Colors


def paint_card(painter: QPainter, frame: Frame, beside: QPointF, lines: Sequence[str], colors: Colors) -> None:
    """A few lines of text beside a point, on whichever side has room."""
    metrics, box = QFontMetricsF(painter.font()), rectangle(frame)
    width, height = max(map(metrics.horizontalAdvance, lines)) + 16, len(lines) * metrics.height() + 10
    left = beside.x() + 34 if beside.x() + 34 + width < box.right() else max(beside.x() - 18 - width, 0)
    top = beside.y() + 14 if beside.y() + 14 + height < box.bottom() else max(beside.y() - 14 - height, 0)
    card = QRectF(left, top, width, height)
    painter.setPen(colors("rule"))
    painter.setBrush(colors("window", 0.92))
    painter.drawRoundedRect(card, 4, 4)
    for number, line in enumerate(lines):
        painter.setPen(colors("muted" if number else "ink"))
        painter.drawText(QPointF(left + 8, top + 5 + number * metrics.height() + metrics.ascent()), line)
