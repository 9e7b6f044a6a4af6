"""Paints shapes, on the screen or on a page. Coordinates become pixels first, so Qt never sees 1e-34 or 1e9."""

import math
import weakref
from collections.abc import Iterable
from functools import lru_cache
from itertools import cycle, pairwise

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPen, QPixmap

from core.arrays import Floats, Mask
from core.progress import checkpoint
from core.records import replace
from core.scene.cloud import Levels
from core.scene.shapes import DENSEST, Band, Frame, Label, Line, Marks, Picture, Segments, Shape
from gui.theme import Colors, blend
from gui.widgets.qt_arrays import as_polygon, as_qt_array, draw_lines

_DASHES = {"dash": [5.0, 4.0], "dot": [1.0, 2.5], "dashdot": [6.0, 2.5, 1.0, 2.5]}
_FAR = 3000  # pixels beyond the frame, past which a line is cut off
_SYMBOL_MARGIN = 30  # the same for a symbol, which is out of sight by then
_FAINT = 0.2  # the opacity below which the edge of a band shows no steps
_FEWEST_IN_BULK = 16  # symbols; for fewer, setting up the arrays takes longer than a loop
_FEWEST_TO_THIN = 20  # corners of a curve
# A chord strays by an eighth of the square of these, in pixels: unseen on a screen, and 4 µm on paper.
_CHORD_CURVATURE, _CHORD_CURVATURE_ON_PAPER = 0.7, 0.35
# Symbols share a sprite if they agree to within these steps.
_STEPS_A_PIXEL, _SHADE_STEPS, _FILL_STEPS = 4, 24, 10
_ANTIALIASING = QPainter.RenderHint.Antialiasing
_CODE_BASE = 1000  # above any count of steps


def _outline(count: int, start: float, *radii: float) -> list[tuple[float, float]]:
    turns = (math.radians(start + 360 * corner / count) for corner in range(count))
    return [(radius * math.sin(turn), -radius * math.cos(turn)) for turn, radius in zip(turns, cycle(radii))]


# The series' markers, each of about a dot's area.
_OUTLINES = {
    "up": _outline(3, 0, 1.4),
    "down": _outline(3, 180, 1.4),
    "lozenge": _outline(4, 0, 1.35, 1.1),
    "saltire": _outline(8, 45, 1.55, 0.6),
    "star": _outline(10, 0, 1.5, 0.7),
}


def rectangle(frame: Frame) -> QRectF:
    return QRectF(frame.left, frame.top, frame.width, frame.height)


def under(box: QRectF, frame: Frame) -> Frame:
    """The frame with only the ranges that a box of pixels covers."""
    (left, top), (right, bottom) = frame.place(box.left(), box.top()), frame.place(box.right(), box.bottom())
    return replace(frame, x_range=(left, right), y_range=(bottom, top))


class ShapePainter:
    """With `vector`, symbols are true shapes and curves single paths. Without, both take faster routes to pixels."""

    def __init__(self, painter: QPainter, frame: Frame, colors: Colors, vector: bool = False) -> None:
        self.painter, self.frame, self.colors, self.vector = painter, frame, colors, vector
        self._ratio = painter.device().devicePixelRatioF()

    @np.errstate(all="ignore")
    def paint(self, shapes: Iterable[Shape]) -> None:
        self.painter.save()
        self.painter.setClipRect(rectangle(self.frame).toRect(), Qt.ClipOperation.IntersectClip)
        try:
            for shape in shapes:
                checkpoint()  # an export paints on a worker
                self._shape(shape)
        finally:
            self.painter.restore()

    def _shape(self, shape: Shape) -> None:
        # Sprites are smooth already, and the edge of a faint band shows no steps.
        sharp = isinstance(shape, Marks) or (isinstance(shape, Band) and shape.alpha < _FAINT)
        self.painter.setRenderHint(_ANTIALIASING, self.vector or not sharp)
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

    def _pixels(self, x: ArrayLike, y: ArrayLike, far: float = _FAR) -> Floats:
        """Columns and lines, stacked. This is `Frame.pixel_x` and `pixel_y` in place, cut off `far` outside."""
        points: Floats = np.array((x, y), float)
        origin, scale, edge, least, most = _mapping(self.frame, far)
        both = points.reshape(2, -1)
        both -= origin
        both *= scale
        both += edge
        both.clip(least, most, out=both)
        return points

    def _line(self, line: Line) -> None:
        x, y = points = self._pixels(line.x, line.y)
        # Qt strokes a wide path slowly, and wide separate lines quickly.
        separate = not self.vector and line.dash == "solid" and line.width * self._ratio > 1
        square = separate and line.alpha == 1
        self.painter.setPen(_pen(self.colors, line.color, line.alpha, line.width, line.dash, square))
        shown = ~np.isnan(x + y)
        if line.dash != "solid":
            # Only stretches that touch the frame: dashing what lies far outside it is costly.
            side = np.add(y > self.frame.top, y > self.frame.top + self.frame.height, dtype=np.int8)
            shown[1:-1] &= (side[1:-1] == 1) | (side[:-2] != side[1:-1]) | (side[2:] != side[1:-1])
        for run in _runs(shown):
            corners = self._corners(points[:, run])
            if separate:
                draw_lines(self.painter, np.concatenate((corners[:-1], corners[1:]), axis=1))
            else:
                self.painter.drawPolyline(as_polygon(corners))

    def _corners(self, points: Floats) -> Floats:
        """A curve, (2, points), with only as many corners as it takes to look the same, (corners, 2)."""
        if points.shape[1] < _FEWEST_TO_THIN:
            return points.T
        steps = points[:, 1:] - points[:, :-1]
        allowed = _CHORD_CURVATURE_ON_PAPER if self.vector else _CHORD_CURVATURE
        turns = np.abs(steps[:, 1:] - steps[:, :-1])
        chord = np.floor(np.sqrt(turns[0] + turns[1]).cumsum() / allowed)
        kept = np.ones(points.shape[1], bool)
        kept[2:-1] = chord[1:] != chord[:-1]
        return points.compress(kept, axis=1).T

    def _band(self, band: Band) -> None:
        low, high = self._pixels((band.x, band.x), (band.low, band.high)).swapaxes(0, 1)
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(self.colors(band.color, band.alpha))
        for run in _runs(~np.isnan(low[1] + high[1])):
            edges = self._corners(low[:, run]), self._corners(high[:, run])[::-1]
            self.painter.drawPolygon(as_polygon(np.concatenate(edges)))

    def _segments(self, segments: Segments) -> None:
        ends = self._pixels((segments.x0, segments.x1), (segments.y0, segments.y1)).reshape(4, -1)
        table = ends.compress(~np.isnan(ends.sum(axis=0)), axis=1)[[0, 2, 1, 3]].T
        if segments.cap:
            across = np.array([0, -1, 0, 1] if segments.level else [-1, 0, 1, 0])
            caps = np.tile(table.reshape(-1, 2), 2) + segments.cap * across
            table = np.concatenate((table, caps))
        self.painter.setPen(_pen(self.colors, segments.color, segments.alpha, 1))
        draw_lines(self.painter, table)

    def _marks(self, marks: Marks) -> None:
        style, codes = (self.colors, marks.kind, marks.color, marks.alpha), _variant_codes(marks)
        if self.vector or len(codes) < _FEWEST_IN_BULK:
            self._marks_one_by_one(marks, codes, style)
            return
        pixels = self._pixels(marks.x, marks.y, far=_SYMBOL_MARGIN)
        codes[np.isnan(pixels[0] + pixels[1])] = np.nan
        for code in sorted(set(codes[codes > 0].tolist())):
            self._stamp(_sprite(self._ratio, *style, code), pixels.compress(codes == code, axis=1).T)

    def _marks_one_by_one(self, marks: Marks, codes: Floats, style: tuple[Colors, str, str, float]) -> None:
        frame, ratio = self.frame, self._ratio
        for x, y, code in zip(marks.x.tolist(), marks.y.tolist(), codes.tolist(), strict=True):
            column, line = frame.pixel_x(x), frame.pixel_y(y)
            near_x = -_SYMBOL_MARGIN < column - frame.left < frame.width + _SYMBOL_MARGIN
            if not (code > 0 and near_x and -_SYMBOL_MARGIN < line - frame.top < frame.height + _SYMBOL_MARGIN):
                continue
            if self.vector:
                paint_symbol(self.painter, QPointF(column, line), *style, *_variant(code))
            else:
                sprite = _sprite(ratio, *style, code)
                half = sprite.width() // 2
                corner = QPointF((column * ratio // 1 - half) / ratio, (line * ratio // 1 - half) / ratio)
                self.painter.drawPixmap(corner, sprite)

    def _stamp(self, sprite: QPixmap, points: Floats) -> None:
        """On whole pixels, where Qt copies rather than resamples."""
        scale = 1 / self._ratio
        # The members of a PixmapFragment: its centre, the source rectangle, two scales, rotation and opacity.
        fragments = np.empty((len(points), 10))
        fragments[:, :2] = (np.floor(points * self._ratio) + 0.5) * scale
        fragments[:, 2:] = 0, 0, sprite.width(), sprite.height(), scale, scale, 0, 1
        self.painter.drawPixmapFragments(as_qt_array(fragments, QPainter.PixmapFragment), len(points), sprite)

    def _label(self, label: Label) -> None:
        at = QPointF(self.frame.pixel_x(label.x) + 5, self.frame.pixel_y(label.y) - 6)
        box = _text_box(label.text, self.painter.font()).translated(at)
        self.painter.fillRect(box.adjusted(-2, 0, 2, 0), self.colors("paper", 0.75))
        self.painter.setPen(self.colors(label.color))
        self.painter.drawText(at, label.text)

    def _picture(self, picture: Picture) -> None:
        (left, right), (bottom, top) = np.add((picture.x_range, picture.y_range), np.array(picture.shift)[:, None])
        frame = self.frame
        corners = QPointF(frame.pixel_x(left), frame.pixel_y(top)), QPointF(frame.pixel_x(right), frame.pixel_y(bottom))
        target = QRectF(*corners)
        if target.width() < 1e5 and target.height() < 1e5:
            self.painter.setOpacity(picture.alpha)
            self.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, picture.table == "field")
            self.painter.drawImage(target, _image(picture.levels, picture.table, self.colors))
            self.painter.setOpacity(1)


@lru_cache(maxsize=16)
def _text_box(text: str, font: QFont) -> QRectF:
    return QFontMetricsF(font).boundingRect(text)


@lru_cache(maxsize=8)
def _mapping(frame: Frame, far: float) -> tuple[Floats, ...]:
    """The origin, scale, edge and limits, each as a column of two: across, and down."""
    (left, right), (bottom, top) = frame.x_range, frame.y_range
    edge, size = np.array([[frame.left], [frame.top]], float), np.array([[frame.width], [frame.height]], float)
    return (
        np.array([[left], [top]], float),
        size / [[right - left], [bottom - top]],
        edge,
        edge - far,
        edge + size + far,
    )


def line_pen(line: Line, colors: Colors) -> QPen:
    return _pen(colors, line.color, line.alpha, line.width, line.dash)


@lru_cache(maxsize=64)
def _pen(colors: Colors, role: str, alpha: float, width: float, dash: str = "solid", square: bool = False) -> QPen:
    cap = Qt.PenCapStyle.SquareCap if square else Qt.PenCapStyle.FlatCap
    pen = QPen(colors(role, alpha), width, c=cap, j=Qt.PenJoinStyle.RoundJoin)
    if dash != "solid":
        pen.setDashPattern(_DASHES[dash])
    return pen


def paint_symbol(
    painter: QPainter, at: QPointF, colors: Colors, kind: str, role: str, alpha: float,
    radius: float, shade: float = -1, fill: float = 1,
) -> None:  # fmt: skip
    color = QColor(colors(role) if shade < 0 else blend(colors.ramp, shade))
    color.setAlphaF(alpha)
    x, y, r = at.x(), at.y(), radius
    if kind in ("ring", "cross", "diamond"):
        painter.setPen(QPen(color, 1.8 if r > 3.5 else 1.2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
    else:
        inside = QColor(blend((colors.paper, color.name()), fill))
        inside.setAlphaF(alpha)
        # The rim is opaque, since Qt writes a translucent line to a PDF as an outline ten times its size.
        painter.setPen(QPen(color, 1.2) if fill < 1 else QPen(colors("paper", alpha), 0.6))
        painter.setBrush(inside)
    if kind == "halo" or (kind == "dot" and r < 3 and fill == 1):  # in a crowd, pale rims would wash the dots out
        painter.setPen(Qt.PenStyle.NoPen)
    if kind == "cross":
        painter.drawLines([QLineF(x - r, y - r, x + r, y + r), QLineF(x - r, y + r, x + r, y - r)])
    elif kind == "square":
        painter.drawRect(QRectF(x - 0.9 * r, y - 0.9 * r, 1.8 * r, 1.8 * r))
    elif kind == "diamond":
        painter.drawPolygon([QPointF(x, y - r), QPointF(x + r, y), QPointF(x, y + r), QPointF(x - r, y)])
    elif kind == "triangle":
        painter.drawPolygon([QPointF(x, y - r), QPointF(x + r, y + r), QPointF(x - r, y + r)])
    elif kind in _OUTLINES:
        painter.drawPolygon([QPointF(x + r * right, y + r * down) for right, down in _OUTLINES[kind]])
    elif kind == "handle":
        for up in (1, -1):
            painter.drawPolygon([QPointF(x, y - up * r), QPointF(x + r * 0.65, y - up), QPointF(x - r * 0.65, y - up)])
    else:
        painter.drawEllipse(at, r, r)


def _variant_codes(marks: Marks) -> Floats:
    """A number for each symbol, whose digits are its radius, shade and fill in whole steps."""
    codes: Floats = np.rint(_STEPS_A_PIXEL * marks.radius + np.zeros(len(marks.x)))
    if marks.shade is not None:
        codes += _CODE_BASE * np.rint(1 + marks.shade * _SHADE_STEPS)
    if marks.fill is not None:
        codes += _CODE_BASE**2 * np.rint((1 - marks.fill) * _FILL_STEPS)
    return codes


def _variant(code: float) -> tuple[float, float, float]:
    """The radius, shade and fill. The shade is negative if there is none."""
    rest, radius = divmod(code, _CODE_BASE)
    hollowness, shade = divmod(rest, _CODE_BASE)
    return radius / _STEPS_A_PIXEL, (shade - 1) / _SHADE_STEPS, 1 - hollowness / _FILL_STEPS


@lru_cache(maxsize=2048)
def _sprite(ratio: float, colors: Colors, kind: str, role: str, alpha: float, code: float) -> QPixmap:
    variant = _variant(code)
    size = 2 * int((variant[0] * (1.5 if kind in _OUTLINES else 1) + 2.5) * ratio) + 1
    sprite = QPixmap(size, size)
    sprite.fill(Qt.GlobalColor.transparent)
    with QPainter(sprite) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(size / 2, size / 2)
        painter.scale(ratio, ratio)
        paint_symbol(painter, QPointF(), colors, kind, role, alpha, *variant)
    sprite.setDevicePixelRatio(ratio)
    return sprite


_images: dict[int, dict[tuple[str, Colors], QImage]] = {}  # by the identity of their levels, while those live


def _image(levels: Levels, table: str, colors: Colors) -> QImage:
    if id(levels) not in _images:
        _images[id(levels)] = {}
        weakref.finalize(levels, _images.pop, id(levels))
    images = _images[id(levels)]
    if (table, colors) not in images:
        height, width = levels.shape
        indexed = QImage(levels.data, width, height, width, QImage.Format.Format_Indexed8)
        indexed.setColorTable(_color_table(table, colors))
        images[table, colors] = indexed.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
    return images[table, colors]


@lru_cache
def _color_table(table: str, colors: Colors) -> list[int]:
    if table == "field":
        stops = (colors.paper, *(blend((colors.paper, color), 0.4).name() for color in (colors.selected, colors.curve)))
        return [0] + [blend(stops, level / 254).rgba() for level in range(255)]
    if table == "signed":
        return [0] + [blend((colors.point, colors.paper, colors.curve), level / 254).rgba() for level in range(255)]
    stops = colors.ramp if table == "shaded" else (colors.point, colors.dense)
    if table.startswith("series"):
        stops = colors(table).name(), blend((colors(table).name(), colors.paper), 0.5).name()
    ramp = [blend(stops, level / DENSEST).rgba() for level in range(DENSEST)]
    return [0, *ramp, *(colors(role).rgba() for role in ("rule", "muted", "selected", "flag"))]


def _runs(kept: Mask) -> list[slice]:
    """The stretches of two or more."""
    edges = [0, *((kept[1:] != kept[:-1]).nonzero()[0] + 1).tolist(), len(kept)]
    return [slice(start, stop) for start, stop in pairwise(edges) if stop > start + 1 and kept[start]]
