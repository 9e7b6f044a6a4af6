"""A plot's grid, ticks and titles. All text is painted as plain text."""

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen

from core.scene.shapes import Axis, Frame
from core.scene.ticks import ticks_of
from gui.plot.painter import rectangle
from gui.theme import Colors


def paint_axes(
    painter: QPainter, frame: Frame, horizontal: Axis, vertical: Axis, colors: Colors, label_x: bool = True
) -> None:
    """The grid, and outside the frame's left and bottom the ticks and titles. Titles keep within `frame.left`."""
    box, metrics = rectangle(frame), QFontMetricsF(painter.font())
    text = metrics.height()
    across = ticks_of(horizontal, frame.x_range, frame.width, (5 if frame.width > 20 * text else 2.8) * text)
    up = ticks_of(vertical, frame.y_range, frame.height, (2.6 if frame.height > 14 * text else 1.3) * text)
    columns, lines = [frame.pixel_x(x) for x in across.places], [frame.pixel_y(y) for y in up.places]
    painter.setPen(QPen(colors("grid"), 1))
    for x in columns:
        painter.drawLine(QLineF(x, box.top(), x, box.bottom()))
    for y in lines:
        painter.drawLine(QLineF(box.left(), y, box.right(), y))
    painter.setPen(QPen(colors("rule"), 1))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(box)
    painter.setPen(QPen(colors("muted"), 1))
    for length, xs, ys in (4, columns, lines), (2, map(frame.pixel_x, across.minor), map(frame.pixel_y, up.minor)):
        for x in xs:
            painter.drawLine(QLineF(x, box.bottom(), x, box.bottom() + length))
        for y in ys:
            painter.drawLine(QLineF(box.left() - length, y, box.left(), y))
    for y, label in zip(lines, up.labels, strict=True):
        painter.drawText(QPointF(box.left() - 7 - metrics.horizontalAdvance(label), y + metrics.capHeight() / 2), label)
    free = 0.0
    for x, label in zip(columns, across.labels, strict=True):
        half = metrics.horizontalAdvance(label) / 2
        if label_x and free < x - half and x + half < box.right() + 13:
            painter.drawText(QPointF(x - half, box.bottom() + 5 + metrics.ascent()), label)
            free = x + half + 4

    def title(words: str, room: float) -> None:
        words = metrics.elidedText(words, Qt.TextElideMode.ElideMiddle, room + 2 * text)
        painter.drawText(QPointF(-metrics.horizontalAdvance(words) / 2, metrics.ascent()), words)

    painter.setPen(colors("ink"))
    painter.save()
    painter.translate(box.center().x(), box.bottom() + text + 7)
    if label_x:
        title(across.title, frame.width)
    painter.restore()
    painter.save()
    widest = max(map(metrics.horizontalAdvance, up.labels), default=0)
    painter.translate(max(box.left() - max(widest + text + 12, 4 * text), 0), box.center().y())
    painter.rotate(-90)
    title(up.title, frame.height)
    painter.restore()
