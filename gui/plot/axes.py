"""A plot's grid, ticks and titles. All text is painted as plain text."""

from collections.abc import Iterable

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from core.scene.shapes import Axis, Frame
from core.scene.ticks import ticks_of
from gui.plot.painter import rectangle
from gui.theme import Colors

_MAJOR_TICK, _MINOR_TICK = 4, 2  # pixels


def paint_axes(
    painter: QPainter, frame: Frame, horizontal: Axis, vertical: Axis, colors: Colors,
    label_x: bool = True, grid: bool = True,
) -> None:  # fmt: skip
    metrics = QFontMetricsF(painter.font())
    text, ascent = metrics.height(), metrics.ascent()
    left, top, right, bottom = frame.left, frame.top, frame.left + frame.width, frame.top + frame.height
    # A small plot has its ticks closer together, or it would have too few.
    across = ticks_of(horizontal, frame.x_range, frame.width, (5 if frame.width > 20 * text else 2.8) * text)
    up = ticks_of(vertical, frame.y_range, frame.height, (2.6 if frame.height > 14 * text else 1.3) * text)
    columns, lines = [frame.pixel_x(x) for x in across.places], [frame.pixel_y(y) for y in up.places]

    def rules(xs: Iterable[float], ys: Iterable[float], to_line: float, to_column: float) -> list[QLineF]:
        """From each axis, inward for the grid or outward for ticks."""
        return [QLineF(x, bottom, x, to_line) for x in xs] + [QLineF(left, y, to_column, y) for y in ys]

    if grid:
        painter.setPen(colors("grid"))
        painter.drawLines(rules(columns, lines, top, right))
    painter.setPen(colors("rule"))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(rectangle(frame))
    painter.setPen(colors("axis"))
    minor = map(frame.pixel_x, across.minor), map(frame.pixel_y, up.minor)
    painter.drawLines(
        rules(columns, lines, bottom + _MAJOR_TICK, left - _MAJOR_TICK)
        + rules(*minor, bottom + _MINOR_TICK, left - _MINOR_TICK)
    )

    widths, drop = [metrics.horizontalAdvance(label) for label in up.labels], metrics.capHeight() / 2
    for y, label, width in zip(lines, up.labels, widths, strict=True):
        painter.drawText(QPointF(left - 7 - width, y + drop), label)
    if label_x:
        free = 0.0  # the column from which a label overlaps no other
        for x, label in zip(columns, across.labels, strict=True):
            half = metrics.horizontalAdvance(label) / 2
            if free < x - half and x + half < right + text:
                painter.drawText(QPointF(x - half, bottom + 5 + ascent), label)
                free = x + half + 4

    def title(words: str, room: float, column: float, line: float, angle: float) -> None:
        words = metrics.elidedText(words, Qt.TextElideMode.ElideMiddle, room + 2 * text)
        painter.save()
        painter.translate(column, line)
        painter.rotate(angle)
        painter.drawText(QPointF(-metrics.horizontalAdvance(words) / 2, ascent), words)
        painter.restore()

    painter.setPen(colors("ink"))
    if label_x:
        title(across.title, frame.width, (left + right) / 2, bottom + text + 7, 0)
    indent = max(max(widths, default=0) + text + 12, 4 * text)
    title(
        up.title,
        min(frame.height, frame.height + 2 * (top - text)),
        max(left - indent, _MINOR_TICK),
        (top + bottom) / 2,
        -90,
    )
