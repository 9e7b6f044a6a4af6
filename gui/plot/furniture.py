"""What surrounds the shapes: grid, axes and legend. All text is painted as plain text."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen

from core.scene.shapes import Axis, Band, Frame, Line, Marks, Shape
from core.scene.ticks import ticks_of
from gui.plot.painter import line_pen, paint_symbol, rectangle
from gui.theme import Colors

LegendItem = Line | Band | Marks
_SWATCH = 30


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
    title(across.title * label_x, frame.width)
    painter.restore()
    painter.save()
    widest = max(map(metrics.horizontalAdvance, up.labels), default=0)
    painter.translate(max(box.left() - max(widest + text + 12, 4 * text), 0), box.center().y())
    painter.rotate(-90)
    title(up.title, frame.height)
    painter.restore()


def legend_entries(shapes: Sequence[Shape]) -> list[LegendItem]:
    named = {shape.label: shape for shape in shapes if isinstance(shape, LegendItem) and shape.label}
    return list(named.values())


@np.errstate(all="ignore")
def legend_box(metrics: QFontMetricsF, frame: Frame, entries: Sequence[LegendItem], shapes: Sequence[Shape]) -> QRectF:
    """In the corner where it hides least of the points and curves."""
    width = min(max(metrics.horizontalAdvance(entry.label) for entry in entries) + _SWATCH + 14, frame.width * 0.6)
    height = len(entries) * metrics.height() + 8
    inner = rectangle(frame).adjusted(6, 6, -6 - width, -6 - height)
    places = inner.topLeft(), inner.topRight(), inner.bottomRight(), inner.bottomLeft()

    def hidden(box: QRectF) -> float:
        total = 0.0
        for shape in shapes:
            if isinstance(shape, Line | Marks):
                x, y = frame.pixel_x(shape.x) - box.center().x(), frame.pixel_y(shape.y) - box.center().y()
                covered = np.count_nonzero((np.abs(x) < width / 2 + 8) & (np.abs(y) < height / 2 + 8))
                total += covered * (1 if isinstance(shape, Marks) else 0.01)
        return total

    return min((QRectF(place.x(), place.y(), width, height) for place in places), key=hidden)


def paint_legend(painter: QPainter, box: QRectF, entries: Sequence[LegendItem], colors: Colors) -> None:
    metrics = QFontMetricsF(painter.font())
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(colors("rule"), 0.5))
    painter.setBrush(colors("paper", 0.85))
    painter.drawRoundedRect(box, 3, 3)
    for number, entry in enumerate(entries):
        left, y = box.left() + 6, box.top() + 4 + (number + 0.5) * metrics.height()
        if isinstance(entry, Line):
            painter.setPen(line_pen(entry, colors))
            painter.drawLine(QLineF(left, y, left + _SWATCH - 6, y))
        elif isinstance(entry, Band):
            painter.fillRect(QRectF(left, y - 5, _SWATCH - 6, 10), colors(entry.color, entry.alpha))
        else:
            radius = min(float(np.median(entry.radius)), 5)
            paint_symbol(painter, QPointF(left + 12, y), colors, entry.kind, entry.color, entry.alpha, radius)
        painter.setPen(colors("ink"))
        label = metrics.elidedText(entry.label, Qt.TextElideMode.ElideRight, box.width() - _SWATCH - 9)
        painter.drawText(QPointF(left + _SWATCH, y + metrics.capHeight() / 2), label)
    painter.restore()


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
