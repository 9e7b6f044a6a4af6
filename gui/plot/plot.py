"""A pyqtgraph view of one ViewBox, with layers for its axes, its shapes and the notes on them."""

import math
from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QMouseEvent, QPainter, QPixmap
from PySide6.QtWidgets import QGraphicsScene, QWidget

from core.scene.shapes import Axis, Frame, Shape
from gui.plot.axes import paint_axes
from gui.plot.layers import AxesLayer, Depth, Layer, ViewBox
from gui.plot.legend import LegendItem, entry_at, legend_box, legend_entries, paint_screen_legend
from gui.plot.painter import ShapePainter, rectangle
from gui.theme import Colors, colors_for

_COMPACT_FONT = 0.9  # of the usual size
_DIGITS_A_LINE = 1.83  # as in DejaVu Sans, for which the widths were chosen
_TOP_MARGIN, _RIGHT_MARGIN = 8, 14  # pixels, for half of the last tick's label

pg.setConfigOption("mouseRateLimit", 0)  # or it drops moves that are less than 10 ms apart


class Plot(pg.GraphicsView):  # type: ignore[misc]
    frame_changed = Signal()

    def __init__(self, name: str, label_x: bool = True, compact: bool = False, link_name: str | None = None) -> None:
        """Another plot's ViewBox can link an axis to this one's by its `link_name`."""
        self._layers: list[Layer] = []
        super().__init__(background=None)
        self.setAccessibleName(name)
        self.setAcceptDrops(False)  # a file dropped here is for the window
        self.horizontal = self.vertical = Axis("")
        self.message = ""  # shown in the middle of the plot
        self.frame = Frame(0, 0, 1, 1, (0.0, 10.0), (0.0, 10.0))
        self._label_x = label_x
        self._shapes: Sequence[Shape] | None = None
        self._axes_key: object = None
        self._backdrop: Sequence[Shape] = ()
        self._axes_image: QPixmap | None = None
        self._legend: tuple[object, QRectF] | None = None
        if compact:
            font = self.font()
            font.setPointSizeF(font.pointSizeF() * _COMPACT_FONT)
            self.setFont(font)
        self._left_margin = round((4.2 if compact else 5.4) * _number_size(self))
        self._bottom_margin = 2 * self.fontMetrics().height() + 12 if label_x else _TOP_MARGIN
        self.setMinimumSize(150, 50 + self._bottom_margin)

        self.box = ViewBox(link_name)
        self.set_ranges(self.frame.x_range, self.frame.y_range)
        self._layers = [
            AxesLayer(self.box, self._paint_axes),
            Layer(Depth.SHAPES, self._paint_shapes),
            Layer(Depth.NOTES, self.paint_notes),
        ]
        self.setCentralItem(None)
        for item in self.box, *self._layers:
            self.addItem(item)
        # Every layer covers the view, so an index of them, or a list of the parts to repaint, would only cost time.
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.viewport().setAutoFillBackground(False)
        self._lay_out()
        self.box.sigRangeChanged.connect(self.range_changed)

    @property
    def colors(self) -> Colors:
        return colors_for(self.palette())

    # The frame

    def set_ranges(self, x_range: Sequence[float], y_range: Sequence[float]) -> None:
        self.box.setRange(xRange=x_range, yRange=y_range, padding=0)
        if self.box.viewRange() != [list(self.frame.x_range), list(self.frame.y_range)]:
            self.range_changed()  # by too little for the ViewBox to signal

    def range_changed(self) -> None:
        self._follow_box()

    def resizeEvent(self, event: QEvent | None) -> None:
        super().resizeEvent(event)
        if self._layers:  # pyqtgraph's constructor calls this too
            self._lay_out()

    def _lay_out(self) -> None:
        width = max(self.width() - self._left_margin - _RIGHT_MARGIN, 1)
        height = max(self.height() - _TOP_MARGIN - self._bottom_margin, 1)
        self.box.setGeometry(QRectF(self._left_margin, _TOP_MARGIN, width, height))
        for layer in self._layers:
            layer.setRect(QRectF(self.rect()))
        self._follow_box()

    def _follow_box(self) -> None:
        (left, right), (bottom, top) = self.box.viewRange()
        place, ranges = self.box.geometry(), ((float(left), float(right)), (float(bottom), float(top)))
        self.frame = Frame(place.left(), place.top(), place.width(), place.height(), *ranges)
        self.box.prepareForPaint()  # left until the paint, its new transform would ask for another paint
        self._shapes = None
        self.viewport().update()
        self.frame_changed.emit()

    # Painting

    def redraw(self) -> None:
        """What the plot shows has changed."""
        self._shapes = None
        self.viewport().update()

    def compose(self, frame: Frame) -> Sequence[Shape]:
        return []

    @property
    def shapes(self) -> Sequence[Shape]:
        if self._shapes is None:
            self._shapes = self.compose(self.frame)
        return self._shapes

    def legend(self, shapes: Sequence[Shape]) -> Sequence[LegendItem]:
        return legend_entries(shapes)

    def backdrop(self) -> Sequence[Shape]:
        """What lies behind the shapes, and seldom changes. It is the same object until it does."""
        return ()

    def _paint_axes(self, painter: QPainter) -> None:
        """Axes that stand still are painted from an image. While they move, making one would be a waste."""
        ratio = self.devicePixelRatioF()
        key, backdrop = (self.frame, self.horizontal, self.vertical, self.colors, ratio), self.backdrop()
        if key != self._axes_key or backdrop is not self._backdrop:
            self._axes_key, self._backdrop, self._axes_image = key, backdrop, None
            self._paint_paper_and_axes(painter)
            return
        if self._axes_image is None:
            self._axes_image = QPixmap(math.ceil(self.width() * ratio), math.ceil(self.height() * ratio))
            self._axes_image.setDevicePixelRatio(ratio)
            with QPainter(self._axes_image) as image_painter:
                image_painter.setFont(self.font())
                self._paint_paper_and_axes(image_painter)
        painter.drawPixmap(0, 0, self._axes_image)

    def _paint_paper_and_axes(self, painter: QPainter) -> None:
        painter.fillRect(self.rect().adjusted(0, 0, 1, 1), self.colors("paper"))
        paint_axes(painter, self.frame, self.horizontal, self.vertical, self.colors, self._label_x)
        if self._backdrop:
            ShapePainter(painter, self.frame, self.colors).paint(self._backdrop)

    def _paint_shapes(self, painter: QPainter) -> None:
        ShapePainter(painter, self.frame, self.colors).paint(self.shapes)

    def paint_notes(self, painter: QPainter) -> None:
        """What lies over everything else."""
        frame = self.frame
        if entries := self.legend(self.shapes):
            # The legend keeps its corner while points move under it.
            key = frame, [entry.label for entry in entries]
            if self._legend is None or self._legend[0] != key:
                self._legend = (
                    key,
                    legend_box(QFontMetricsF(self.font()), frame, entries, [*self._backdrop, *self.shapes]),
                )
            paint_screen_legend(painter, self._legend[1], entries, self.colors)
        if self.message:
            painter.setPen(self.colors("muted"))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(rectangle(frame).adjusted(12, 0, -12, 0), flags, self.message)

    @property
    def legend_box(self) -> QRectF:
        """As last painted."""
        return self._legend[1] if self._legend else QRectF()

    def legend_entry_at(self, at: QPointF) -> tuple[LegendItem, bool] | None:
        """And whether the pointer is on its symbol."""
        entries = self.legend(self.shapes)
        found = entry_at(at, self.legend_box, len(entries)) if entries else None
        return (entries[found[0]], found[1]) if found else None

    # A plot stands still unless it passes the mouse on to its scene.

    def send_to_scene(self, event: QMouseEvent) -> None:
        match event.type():
            case QEvent.Type.MouseButtonPress:
                super().mousePressEvent(event)
            case QEvent.Type.MouseButtonRelease:
                super().mouseReleaseEvent(event)
            case _:
                super().mouseMoveEvent(event)

    def _ignore(self, event: Any) -> None:
        event.ignore()

    mousePressEvent = mouseMoveEvent = mouseReleaseEvent = mouseDoubleClickEvent = wheelEvent = keyPressEvent = _ignore


def _number_size(widget: QWidget) -> float:
    """The unit of widths that must hold numbers: the height of a line, or more if the font is wide for its height."""
    metrics = QFontMetricsF(widget.font())
    return max(widget.fontMetrics().height(), _DIGITS_A_LINE * metrics.horizontalAdvance("0"))
