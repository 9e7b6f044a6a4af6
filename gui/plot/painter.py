"""Paints shapes, on the screen or on a page. Coordinates become pixels first, so Qt never sees 1e-34 or 1e9."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPen, QPixmap, QPolygonF

from core.arrays import Floats, Mask
from core.scene.cloud import Levels
from core.scene.shapes import DENSEST, Band, Frame, Label, Line, Marks, Picture, Segments, Shape
from gui.theme import Colors, blend

_DASHES = {"dash": [5.0, 4.0], "dot": [1.0, 2.5], "dashdot": [6.0, 2.5, 1.0, 2.5]}
_FAR = 3000  # pixels beyond the frame, past which a line is cut off


def rectangle(frame: Frame) -> QRectF:
    return QRectF(frame.left, frame.top, frame.width, frame.height)


class ShapePainter:
    """With `vector`, symbols are true shapes and curves single paths. Without, both take faster routes to pixels."""

    def __init__(self, painter: QPainter, frame: Frame, colors: Colors, vector: bool = False) -> None:
        self.painter, self.frame, self.colors, self.vector = painter, frame, colors, vector

    @np.errstate(all="ignore")
    def paint(self, shapes: Iterable[Shape]) -> None:
        self.painter.save()
        self.painter.setClipRect(rectangle(self.frame).toRect(), Qt.ClipOperation.IntersectClip)
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for shape in shapes:
            match shape:
                case Line():
                    self._line(shape)
                case Band():
                    self._band(shape)
                case Segments():
                    self._segments(shape)
                case Marks():
                    self._marks(shape)
                case Picture():
                    self._picture(shape)
                case Label():
                    self._label(shape)
        self.painter.restore()

    def _pixels(self, x: Floats, y: Floats, far: float = _FAR) -> tuple[Floats, Floats]:
        frame = self.frame
        columns = np.minimum(np.maximum(frame.column(x), frame.left - far), frame.left + frame.width + far)
        return columns, np.minimum(np.maximum(frame.line(y), frame.top - far), frame.top + frame.height + far)

    def _line(self, line: Line) -> None:
        x, y = self._pixels(line.x, line.y)
        pen = line_pen(line, self.colors)
        # Qt strokes a wide path slowly, and wide separate lines quickly.
        separate = (
            not self.vector and line.dash == "solid" and line.width * self.painter.device().devicePixelRatioF() > 1
        )
        if separate and line.alpha == 1:
            pen.setCapStyle(Qt.PenCapStyle.SquareCap)
        self.painter.setPen(pen)
        if separate:
            self._lines(x[:-1], y[:-1], x[1:], y[1:])
            return
        # Only stretches that touch the frame: dashing what lies far outside it is costly.
        above, below = y < self.frame.top, y > self.frame.top + self.frame.height
        hidden = np.zeros(len(y), bool)
        hidden[1:-1] = (above[:-2] & above[1:-1] & above[2:]) | (below[:-2] & below[1:-1] & below[2:])
        for run in _runs(~np.isnan(x + y) & ~hidden):
            self.painter.drawPolyline(_polygon(x[run], y[run]))

    def _band(self, band: Band) -> None:
        (x, low), (_, high) = self._pixels(band.x, band.low), self._pixels(band.x, band.high)
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(self.colors(band.color, band.alpha))
        for run in _runs(~np.isnan(low + high)):
            outline = np.concatenate([x[run], x[run][::-1]]), np.concatenate([low[run], high[run][::-1]])
            self.painter.drawPolygon(_polygon(*outline))

    def _segments(self, segments: Segments) -> None:
        (x0, y0), (x1, y1) = self._pixels(segments.x0, segments.y0), self._pixels(segments.x1, segments.y1)
        self.painter.setPen(QPen(self.colors(segments.color, segments.alpha), 1, c=Qt.PenCapStyle.FlatCap))
        self._lines(x0, y0, x1, y1)
        if segments.cap:
            for x, y in (x0, y0), (x1, y1):
                self._lines(x - segments.cap, y, x + segments.cap, y)

    def _lines(self, *ends: Floats) -> None:
        table = np.stack(ends, axis=1)
        table = table[~np.isnan(table.sum(axis=1))]
        if len(table):
            lines = PrimitiveArray(QLineF, 4)
            lines.resize(len(table))
            lines.ndarray()[:] = table
            self.painter.drawLines(*lines.drawargs())

    def _marks(self, marks: Marks) -> None:
        x, y = self.frame.column(marks.x), self.frame.line(marks.y)
        box = rectangle(self.frame).adjusted(-20, -20, 20, 20)
        seen = (x > box.left()) & (x < box.right()) & (y > box.top()) & (y < box.bottom())
        looks = np.empty((len(x), 3))
        looks[:, 0] = np.round(np.multiply(marks.radius, 4)) / 4
        looks[:, 1] = -1 if marks.shade is None else np.round(marks.shade * 24) / 24
        looks[:, 2] = 1 if marks.fill is None else np.round(marks.fill * 10) / 10
        painter, ratio = self.painter, self.painter.device().devicePixelRatioF()
        sprites: dict[tuple[float, ...], tuple[QPixmap, float]] = {}
        for column, line, look in zip(
            x[seen].tolist(), y[seen].tolist(), map(tuple, looks[seen].tolist()), strict=True
        ):
            if self.vector:
                paint_symbol(painter, QPointF(column, line), self.colors, marks.kind, marks.color, marks.alpha, *look)
                continue
            if look not in sprites:
                sprites[look] = _sprite(ratio, self.colors, marks.kind, marks.color, marks.alpha, look)
            sprite, half = sprites[look]
            painter.drawPixmap(QPointF(column - half, line - half), sprite)

    def _label(self, label: Label) -> None:
        at = QPointF(self.frame.column(label.x) + 5, self.frame.line(label.y) - 6)
        box = QFontMetricsF(self.painter.font()).boundingRect(label.text).translated(at)
        self.painter.fillRect(box.adjusted(-2, 0, 2, 0), self.colors("paper", 0.75))
        self.painter.setPen(self.colors(label.color))
        self.painter.drawText(at, label.text)

    def _picture(self, picture: Picture) -> None:
        (left, right), (bottom, top) = np.add((picture.x_range, picture.y_range), np.array(picture.shift)[:, None])
        frame = self.frame
        corners = QPointF(frame.column(left), frame.line(top)), QPointF(frame.column(right), frame.line(bottom))
        target = QRectF(*corners)
        if target.width() < 1e5 and target.height() < 1e5:
            self.painter.setOpacity(picture.alpha)
            self.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, picture.table == "field")
            self.painter.drawImage(target, _image(_Same(picture.levels), picture.table, self.colors))
            self.painter.setOpacity(1)


def line_pen(line: Line, colors: Colors) -> QPen:
    pen = QPen(colors(line.color, line.alpha), line.width, c=Qt.PenCapStyle.FlatCap, j=Qt.PenJoinStyle.RoundJoin)
    if line.dash != "solid":
        pen.setDashPattern(_DASHES[line.dash])
    return pen


def paint_symbol(
    painter: QPainter, at: QPointF, colors: Colors, kind: str, role: str, alpha: float,
    radius: float, shade: float = -1, fill: float = 1,
) -> None:  # fmt: skip
    color = colors(role) if shade < 0 else QColor(blend(colors.ramp, shade))
    color.setAlphaF(alpha)
    x, y, r = at.x(), at.y(), radius
    if kind in ("ring", "cross"):
        painter.setPen(QPen(color, 1.8 if r > 3.5 else 1.2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
    else:
        inside = QColor(blend((colors.paper, color.name()), fill))
        inside.setAlphaF(alpha)
        painter.setPen(QPen(color, 1.2) if fill < 1 else QPen(colors("paper", 0.7 * alpha), 0.8))
        painter.setBrush(inside)
    if kind == "halo":
        painter.setPen(Qt.PenStyle.NoPen)
    if kind == "cross":
        painter.drawLines([QLineF(x - r, y - r, x + r, y + r), QLineF(x - r, y + r, x + r, y - r)])
    elif kind == "square":
        painter.drawRect(QRectF(x - 0.9 * r, y - 0.9 * r, 1.8 * r, 1.8 * r))
    elif kind == "triangle":
        painter.drawPolygon([QPointF(x, y - r), QPointF(x + r, y + r), QPointF(x - r, y + r)])
    elif kind == "handle":
        for up in (1, -1):
            painter.drawPolygon([QPointF(x, y - up * r), QPointF(x + r * 0.65, y - up), QPointF(x - r * 0.65, y - up)])
    else:
        painter.drawEllipse(at, r, r)


@lru_cache(maxsize=2048)
def _sprite(
    ratio: float, colors: Colors, kind: str, role: str, alpha: float, look: tuple[float, ...]
) -> tuple[QPixmap, float]:
    size = 2 * int((look[0] + 2.5) * ratio) + 1
    sprite = QPixmap(size, size)
    sprite.setDevicePixelRatio(ratio)
    sprite.fill(Qt.GlobalColor.transparent)
    half = size / ratio / 2
    with QPainter(sprite) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint_symbol(painter, QPointF(half, half), colors, kind, role, alpha, *look)
    return sprite, half


class _Same:
    """An array as a cache key, by identity."""

    def __init__(self, levels: Levels) -> None:
        self.levels = levels

    def __hash__(self) -> int:
        return id(self.levels)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.levels is self.levels


@lru_cache(maxsize=4)
def _image(key: _Same, table: str, colors: Colors) -> QImage:
    height, width = key.levels.shape
    image = QImage(key.levels.data, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable(_color_table(table, colors))
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


@lru_cache
def _color_table(table: str, colors: Colors) -> list[int]:
    if table == "field":
        stops = (colors.paper, *(blend((colors.paper, color), 0.4).name() for color in (colors.selected, colors.curve)))
        return [0] + [blend(stops, level / 254).rgba() for level in range(255)]
    if table == "signed":
        return [0] + [blend((colors.point, colors.paper, colors.curve), level / 254).rgba() for level in range(255)]
    stops = colors.ramp if table == "shaded" else (colors.point, colors.dense)
    ramp = [blend(stops, level / DENSEST).rgba() for level in range(DENSEST)]
    return [0, *ramp, *(colors(role).rgba() for role in ("muted", "selected", "flag"))]


def _polygon(x: Floats, y: Floats) -> QPolygonF:
    polygon: QPolygonF = create_qpolygonf(len(x))
    points = ndarray_from_qpolygonf(polygon)
    points[:, 0], points[:, 1] = x, y
    return polygon


def _runs(kept: Mask) -> Iterator[slice]:
    edges = np.flatnonzero(np.diff(kept, prepend=False, append=False)).tolist()
    return (slice(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True) if stop > start + 1)
