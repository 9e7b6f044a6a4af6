"""A plot's legend. Its labels are painted as plain text."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPen, QPixmap

from core.scene.series import Style
from core.scene.shapes import Band, Frame, Label, Line, Marks, Shape
from gui.plot.painter import line_pen, paint_symbol, rectangle
from gui.theme import Colors

LegendItem = Line | Band | Marks | Style
_SWATCH = 30  # pixels before each label
# What it costs to cover one point of each kind of shape. A curve has a point every few pixels.
_COVERING_COST = {Line: 0.01, Marks: 1.0, Label: 100.0}


def legend_entries(shapes: Sequence[Shape]) -> list[LegendItem]:
    named: dict[str, LegendItem] = {
        shape.label: shape for shape in shapes if isinstance(shape, Line | Band | Marks) and shape.label
    }
    return list(named.values())


def legend_box(metrics: QFontMetricsF, frame: Frame, entries: Sequence[LegendItem], shapes: Sequence[Shape]) -> QRectF:
    """In the corner where it hides least of the points and curves."""
    return min(corners_of(frame, legend_size(metrics, frame, entries)), key=lambda box: hidden_by(box, frame, shapes))


def legend_size(metrics: QFontMetricsF, frame: Frame, entries: Sequence[LegendItem]) -> QSizeF:
    width = max(metrics.horizontalAdvance(entry.label) for entry in entries) + _SWATCH + 14
    return QSizeF(min(width, frame.width * 0.6), len(entries) * metrics.height() + 8)


def corners_of(frame: Frame, size: QSizeF) -> list[QRectF]:
    """A box in each corner of a plot, clockwise from the top left."""
    inner = rectangle(frame).adjusted(6, 6, -6 - size.width(), -6 - size.height())
    return [
        QRectF(place, size) for place in (inner.topLeft(), inner.topRight(), inner.bottomRight(), inner.bottomLeft())
    ]


@np.errstate(all="ignore")
def hidden_by(box: QRectF, frame: Frame, shapes: Sequence[Shape]) -> float:
    total = 0.0
    for shape in shapes:
        if isinstance(shape, Line | Marks | Label):
            x, y = frame.pixel_x(shape.x) - box.center().x(), frame.pixel_y(shape.y) - box.center().y()
            covered = np.count_nonzero((np.abs(x) < box.width() / 2 + 8) & (np.abs(y) < box.height() / 2 + 8))
            total += covered * _COVERING_COST[type(shape)]
    return total


def entry_at(at: QPointF, box: QRectF, count: int) -> tuple[int, bool] | None:
    """The number of the entry under the pointer, and whether that is on its symbol."""
    if not box.contains(at):
        return None
    return min(
        max(int((at.y() - box.top() - 4) / (box.height() - 8) * count), 0), count - 1
    ), at.x() < box.left() + _SWATCH


def _paint_series(painter: QPainter, style: Style, line: QRectF, colors: Colors) -> None:
    if style.active:
        painter.fillRect(line, colors("accent", 0.16))
    left, y, alpha = line.left() + 4, line.center().y(), 0.25 if style.hidden else 1.0
    painter.setPen(QPen(colors(style.color, alpha), 1.5))
    painter.drawLine(QLineF(left, y, left + _SWATCH - 8, y))
    paint_symbol(painter, QPointF(left + 11, y), colors, style.kind, style.color, alpha, 4)


def paint_legend(painter: QPainter, box: QRectF, entries: Sequence[LegendItem], colors: Colors) -> None:
    _paint_swatches(painter, box, entries, colors)
    _paint_labels(painter, box, entries, colors)


def paint_screen_legend(painter: QPainter, box: QRectF, entries: Sequence[LegendItem], colors: Colors) -> None:
    """The markers of several series are kept as an image, since painting them would take a tenth of a frame."""
    if all(isinstance(entry, Style) for entry in entries):
        ratio = painter.device().devicePixelRatioF()
        place = box.x(), box.y(), box.width(), box.height()
        painter.drawPixmap(*_swatch_image(place, tuple(entries), colors, painter.font(), ratio))
    else:
        _paint_swatches(painter, box, entries, colors)
    _paint_labels(painter, box, entries, colors)


@lru_cache(maxsize=2)
def _swatch_image(
    place: tuple[float, float, float, float], entries: tuple[Style, ...], colors: Colors, font: QFont, ratio: float
) -> tuple[QPointF, QPixmap]:
    """With its corner, which lies on a whole pixel of the screen."""
    box = QRectF(*place)
    pixels = QRectF(box.topLeft() * ratio, box.size() * ratio).toAlignedRect().adjusted(-2, -2, 2, 2)
    corner, image = QPointF(pixels.topLeft()) / ratio, QPixmap(pixels.size())
    image.setDevicePixelRatio(ratio)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setFont(font)
        painter.translate(-corner)
        _paint_swatches(painter, box, entries, colors)
    return corner, image


def _middle(box: QRectF, number: int, metrics: QFontMetricsF) -> float:
    return box.top() + 4 + (number + 0.5) * metrics.height()


def _paint_swatches(painter: QPainter, box: QRectF, entries: Sequence[LegendItem], colors: Colors) -> None:
    metrics = QFontMetricsF(painter.font())
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(colors("rule"), 0.5))
    painter.setBrush(colors("paper", 0.85))
    painter.drawRoundedRect(box, 3, 3)
    for number, entry in enumerate(entries):
        left, y = box.left() + 6, _middle(box, number, metrics)
        if isinstance(entry, Style):
            _paint_series(
                painter,
                entry,
                QRectF(box.left() + 2, y - metrics.height() / 2, box.width() - 4, metrics.height()),
                colors,
            )
        elif isinstance(entry, Line):
            painter.setPen(line_pen(entry, colors))
            painter.drawLine(QLineF(left, y, left + _SWATCH - 6, y))
        elif isinstance(entry, Band):
            painter.fillRect(QRectF(left, y - 5, _SWATCH - 6, 10), colors(entry.color, entry.alpha))
        else:
            radius = min(float(np.median(entry.radius)), 5)
            paint_symbol(painter, QPointF(left + 12, y), colors, entry.kind, entry.color, entry.alpha, radius)
    painter.restore()


def _paint_labels(painter: QPainter, box: QRectF, entries: Sequence[LegendItem], colors: Colors) -> None:
    metrics = QFontMetricsF(painter.font())
    left, room, drop = box.left() + 6 + _SWATCH, box.width() - _SWATCH - 9, metrics.capHeight() / 2
    painter.save()
    for number, entry in enumerate(entries):
        painter.setPen(colors("muted" if isinstance(entry, Style) and entry.hidden else "ink"))
        label = metrics.elidedText(entry.label, Qt.TextElideMode.ElideRight, room)
        painter.drawText(QPointF(left, _middle(box, number, metrics) + drop), label)
    painter.restore()
