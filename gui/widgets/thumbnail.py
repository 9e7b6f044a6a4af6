"""A small plot of the user's data on a clickable card, for choosing by eye."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from core.arrays import Floats
from gui.theme import colors_for
from gui.widgets.controls import named

_GRID = 128, 64  # about a card's pixels: points that share a cell are drawn once
_FEW_POINTS = 200  # more are drawn as pixels, since dots would overlap
_MARGIN = 6
_CURVE_OVERSHOOT = 10.0  # plot heights: the painter is slow on far coordinates


@dataclass(frozen=True, eq=False)
class Picture:
    """Points and a curve, each as rows of x and y from 0 to 1. The points alone set the scale."""

    points: Floats
    curve: Floats

    @classmethod
    def of(cls, x: Floats, y: Floats, curve: tuple[Floats, Floats] | None = None) -> Picture:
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


class Offer(NamedTuple):
    """What one card stands for."""

    key: Hashable
    title: str
    hint: str
    picture: Picture | None = None


def _scaled(values: Floats, reference: Floats) -> Floats:
    low, high = float(reference.min()) / 2, float(reference.max()) / 2  # halved, so that the span cannot overflow
    with np.errstate(over="ignore"):
        return (values / 2 - low) / (high - low) if high > low else values / 2 - low + 0.5


class Thumbnail(QAbstractButton):
    """Checkable. Until it has a picture, it shows its title alone."""

    def __init__(self, title: str, hint: str = "", picture: Picture | None = None) -> None:
        super().__init__()
        self.setText(title)
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        named(self, title, hint or title)
        self.picture, self.note = picture, ""  # a word in the corner
        self._drawn: tuple[object, QPixmap] | None = None

    def show_picture(self, picture: Picture | None) -> None:
        self.picture = picture
        self.update()

    def sizeHint(self) -> QSize:
        line = self.fontMetrics().height()
        return QSize(7 * line, 4 * line)

    def minimumSizeHint(self) -> QSize:
        return QSize(self.sizeHint().height(), self.sizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, metrics = colors_for(self.palette()), self.fontMetrics()
        inner = QRectF(self.rect()).adjusted(_MARGIN, _MARGIN / 2, -_MARGIN, -_MARGIN)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1 if self.isEnabled() else 0.4)
            lit = self.isChecked() or self.underMouse() or self.hasFocus()
            painter.setPen(QPen(colors("accent" if lit else "rule"), 2 if self.isChecked() else 1))
            painter.setBrush(colors("paper"))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 4, 4)
            painter.setPen(colors("accent" if self.isChecked() else "ink"))
            title = metrics.elidedText(self.text(), Qt.TextElideMode.ElideMiddle, int(inner.width()))
            painter.drawText(inner, Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextSingleLine, title)
            if self.picture:
                painter.drawPixmap(0, 0, self._image(self.picture, inner.adjusted(2, metrics.height() + 3, -2, -1)))
            if self.note:
                box = painter.boundingRect(inner, Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignRight, self.note)
                painter.fillRect(box.adjusted(-3, 0, 3, 0), colors("warning_paper"))
                painter.setPen(colors("ink"))
                painter.drawText(box, self.note)

    def _image(self, picture: Picture, area: QRectF) -> QPixmap:
        """Kept, since a gallery moves dozens of cards at once."""
        ratio = self.devicePixelRatioF()
        key = picture, area, ratio, colors_for(self.palette())
        if self._drawn is None or self._drawn[0] != key:
            image = QPixmap(self.size() * ratio)
            image.setDevicePixelRatio(ratio)
            image.fill(Qt.GlobalColor.transparent)
            with QPainter(image) as painter:
                self._paint_picture(painter, picture, area)
            self._drawn = key, image
        return self._drawn[1]

    def _paint_picture(self, painter: QPainter, picture: Picture, area: QRectF) -> None:
        def pixels(places: Floats) -> list[Floats]:
            return [area.left() + places[:, 0] * area.width(), area.bottom() - places[:, 1] * area.height()]

        colors, few = colors_for(self.palette()), len(picture.points) <= _FEW_POINTS
        painter.setClipRect(area.adjusted(-2, -2, 2, 2))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, few)
        cap = Qt.PenCapStyle.RoundCap if few else Qt.PenCapStyle.SquareCap
        painter.setPen(QPen(colors("point"), 3 if few else 1.5, Qt.PenStyle.SolidLine, cap))
        if len(picture.points):
            painter.drawPointsNp(*pixels(picture.points))  # type: ignore[arg-type]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colors("curve"), 1.5))
        for piece in np.split(picture.curve, np.flatnonzero(np.isnan(picture.curve).any(axis=1))):
            painter.drawPolyline(list(map(QPointF, *pixels(piece[~np.isnan(piece).any(axis=1)]))))
