"""A small plot of the user's data on a clickable card, for choosing by eye."""

from __future__ import annotations

from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QKeySequence, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from core.arrays import Floats
from core.records import Record
from gui.theme import STALE_OPACITY, Colors, colors_for
from gui.widgets.controls import named
from gui.widgets.qt_arrays import draw_lines

_GRID = 128, 64  # about a card's pixels: points that share a cell are drawn once
_FEW_POINTS = 200  # more are drawn as pixels, since dots would overlap
_MARGIN = 6
_MOST_IN_VIEW = 256  # cards
_CURVE_OVERSHOOT = 10.0  # plot heights: the painter is slow on far coordinates


class Sketch(Record, eq=False):
    """Points and a curve, each as rows of x and y from 0 to 1. The points alone set the scale."""

    points: Floats
    curve: Floats

    @classmethod
    def of(cls, x: Floats, y: Floats, curve: tuple[Floats, Floats] | None = None) -> Sketch:
        """Takes time in proportion to the points, and needs no Qt: call it from a worker."""
        finite = np.isfinite(x) & np.isfinite(y)
        if not finite.any():
            return cls(np.empty((0, 2)), np.empty((0, 2)))
        x, y = x[finite], y[finite]
        points = np.array([_scaled(x, x), _scaled(y, y)])
        if len(x) > _FEW_POINTS:
            occupied = np.zeros(np.add(_GRID, 1), np.bool_)
            occupied[tuple(np.rint(part * size).astype(np.intp) for part, size in zip(points, _GRID, strict=True))] = 1
            points = (np.argwhere(occupied) / _GRID).T
        line = np.empty((0, 2)) if curve is None else np.column_stack([_scaled(curve[0], x), _scaled(curve[1], y)])
        return cls(points.T, np.clip(line, -_CURVE_OVERSHOOT, _CURVE_OVERSHOOT))


class Offer(Record):
    """What one card stands for."""

    key: Hashable
    title: str
    hint: str
    picture: Sketch | None = None


def _scaled(values: Floats, reference: Floats) -> Floats:
    low, high = float(reference.min()) / 2, float(reference.max()) / 2  # halved, so that the span cannot overflow
    with np.errstate(over="ignore"):
        return (values / 2 - low) / (high - low) if high > low else values / 2 - low + 0.5


class Thumbnail(QAbstractButton):
    """Checkable. Until it has a picture, it shows its title alone."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.setText(title)
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        named(self, title, title)
        self.picture: Sketch | None = None
        self.note = ""  # a word in the corner

    def setText(self, text: str) -> None:
        """It is painted as it is, so an & in it must not make a shortcut."""
        super().setText(text)
        self.setShortcut(QKeySequence())

    def show_picture(self, picture: Sketch | None) -> None:
        self.picture = picture
        self.update()

    def sizeHint(self) -> QSize:
        line = self.fontMetrics().height()
        return QSize(7 * line, 4 * line)

    def minimumSizeHint(self) -> QSize:
        return QSize(self.sizeHint().height(), self.sizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        card = Card(self.text(), self.picture, self.note, self.isChecked(), self.underMouse() or self.hasFocus())
        with QPainter(self) as painter:
            painter.setOpacity(1 if self.isEnabled() else STALE_OPACITY)
            paint_card(painter, QRectF(self.rect()), card, colors_for(self.palette()))


class Card(NamedTuple):
    title: str
    picture: Sketch | None
    note: str = ""  # a word in the corner
    checked: bool = False
    lit: bool = False


def paint_card(painter: QPainter, box: QRectF, card: Card, colors: Colors) -> None:
    metrics, inner = painter.fontMetrics(), box.adjusted(_MARGIN, _MARGIN / 2, -_MARGIN, -_MARGIN)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(colors("accent" if card.checked or card.lit else "rule"), 2 if card.checked else 1))
    painter.setBrush(colors("paper"))
    painter.drawRoundedRect(box.adjusted(1, 1, -1, -1), 4, 4)
    painter.setPen(colors("accent" if card.checked else "ink"))
    title, flags, height = card.title, Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextWordWrap, metrics.height()
    wrapped = painter.boundingRect(inner, flags, title)
    if wrapped.width() <= inner.width() and wrapped.height() <= inner.height() / 2:  # the picture keeps half
        height = round(wrapped.height())
    else:
        title = metrics.elidedText(title, Qt.TextElideMode.ElideMiddle, int(inner.width()))
        flags = Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextSingleLine
    painter.drawText(inner, flags, title)
    if card.picture:
        area = inner.adjusted(2, height + 3, -2, -1).translated(-box.topLeft())
        ratio = painter.device().devicePixelRatioF()
        painter.drawPixmap(box.topLeft(), _image(card.picture, area.getRect(), ratio, colors))
    if card.note:
        corner = painter.boundingRect(inner, Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignRight, card.note)
        painter.fillRect(corner.adjusted(-3, 0, 3, 0), colors("warning_paper"))
        painter.setPen(colors("ink"))
        painter.drawText(corner, card.note)


@lru_cache(maxsize=_MOST_IN_VIEW)
def _image(picture: Sketch, area: tuple[float, float, float, float], ratio: float, colors: Colors) -> QPixmap:
    """Kept, since a gallery moves dozens of cards at once."""
    box = QRectF(*area)
    image = QPixmap(QSizeF(box.right() + _MARGIN, box.bottom() + _MARGIN).toSize() * ratio)
    image.setDevicePixelRatio(ratio)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        _paint_picture(painter, picture, box, colors)
    return image


def _paint_picture(painter: QPainter, picture: Sketch, area: QRectF, colors: Colors) -> None:
    def pixels(places: Floats) -> list[Floats]:
        return [area.left() + places[:, 0] * area.width(), area.bottom() - places[:, 1] * area.height()]

    few = len(picture.points) <= _FEW_POINTS
    painter.setClipRect(area.adjusted(-2, -2, 2, 2))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, few)
    cap = Qt.PenCapStyle.RoundCap if few else Qt.PenCapStyle.SquareCap
    painter.setPen(QPen(colors("point"), 3 if few else 1.5, Qt.PenStyle.SolidLine, cap))
    if len(picture.points):
        painter.drawPointsNp(*pixels(picture.points))  # type: ignore[arg-type]
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(colors("curve"), 1.5))
    # Qt strokes a wide path slowly if it zigzags, and separate lines quickly.
    ends = np.column_stack(pixels(picture.curve))
    steps = np.hstack([ends[:-1], ends[1:]])
    draw_lines(painter, steps[~np.isnan(steps).any(axis=1)])
