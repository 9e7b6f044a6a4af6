"""A plot that paints shapes. pyqtgraph's ViewBox holds its range."""

import math
from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPaintEvent, QPixmap

from core.scene.shapes import Axis, Frame, Shape
from gui.plot.furniture import LegendItem, legend_box, legend_entries, paint_axes, paint_legend
from gui.plot.painter import ShapePainter, rectangle
from gui.theme import Colors, colors_for

Range = tuple[float, float]


class Plot(pg.GraphicsView):  # type: ignore[misc]
    def __init__(self, name: str, label_x: bool = True, small: bool = False) -> None:
        self.box = pg.ViewBox(enableMenu=False, enableMouse=False)
        self._margins = 0, 0, 0, 0
        super().__init__(background=None)
        self.setAccessibleName(name)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.viewport().setAutoFillBackground(False)
        self.setAcceptDrops(False)  # a file dropped here is for the window
        self.horizontal = self.vertical = Axis("")
        self.message = ""  # shown in the middle of the plot
        self._label_x = label_x
        self._shapes: Sequence[Shape] | None = None
        self._backdrop: tuple[object, QPixmap] | None = None
        self._legend: tuple[object, QRectF] | None = None
        if small:
            font = self.font()
            font.setPointSizeF(font.pointSizeF() * 0.9)
            self.setFont(font)
        text = self.fontMetrics().height()
        self._margins = round((4.2 if small else 4.8) * text), 8, 14, round(2 * text + 12) if label_x else 8
        self.box.disableAutoRange()
        self.addItem(self.box)
        self.setMinimumSize(150, 50 + self._margins[3])
        self.set_ranges((0, 10), (0, 10))
        self.box.sigRangeChanged.connect(self.range_changed)

    @property
    def colors(self) -> Colors:
        return colors_for(self.palette())

    @property
    def frame(self) -> Frame:
        left, top, right, bottom = self._margins
        x_range, y_range = self.box.viewRange()
        width, height = max(self.width() - left - right, 1), max(self.height() - top - bottom, 1)
        return Frame(left, top, width, height, tuple(x_range), tuple(y_range))

    def getViewBox(self) -> Any:
        """As pyqtgraph's own plots have it."""
        return self.box

    def set_ranges(self, x_range: Sequence[float], y_range: Sequence[float]) -> None:
        """Ranges that floating point cannot resolve are ignored."""
        if [list(x_range), list(y_range)] == self.box.viewRange():
            return
        if all(1e-13 * max(abs(low), abs(high), 1e-280) < high - low < 1e305 for low, high in (x_range, y_range)):
            self.box.setRange(xRange=x_range, yRange=y_range, padding=0)

    def range_changed(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        self._shapes = None
        self.viewport().update()

    def compose(self, frame: Frame) -> Sequence[Shape]:
        return []

    def legend(self, shapes: Sequence[Shape]) -> Sequence[LegendItem]:
        return legend_entries(shapes)

    def overlay(self, painter: QPainter, frame: Frame) -> None:
        """Paint over everything else."""

    def resizeEvent(self, event: QEvent | None) -> None:
        super().resizeEvent(event)
        self.box.setGeometry(rectangle(self.frame))
        self._shapes = None

    def paintEvent(self, event: QPaintEvent) -> None:
        frame, colors = self.frame, self.colors
        if self._shapes is None:
            self._shapes = self.compose(frame)
        with QPainter(self.viewport()) as painter:
            painter.drawPixmap(0, 0, self._axes(frame, colors))
            ShapePainter(painter, frame, colors).paint(self._shapes)
            if entries := self.legend(self._shapes):
                # The legend keeps its corner while points move under it.
                key = frame, [entry.label for entry in entries]
                if self._legend is None or self._legend[0] != key:
                    self._legend = key, legend_box(QFontMetricsF(self.font()), frame, entries, self._shapes)
                paint_legend(painter, self._legend[1], entries, colors)
            if self.message:
                painter.setPen(colors("muted"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(rectangle(frame).adjusted(12, 0, -12, 0), flags, self.message)
            self.overlay(painter, frame)

    def _axes(self, frame: Frame, colors: Colors) -> QPixmap:
        ratio = self.devicePixelRatioF()
        key = frame, self.horizontal, self.vertical, colors, ratio
        if self._backdrop is None or self._backdrop[0] != key:
            pixmap = QPixmap(math.ceil(self.width() * ratio), math.ceil(self.height() * ratio))
            pixmap.setDevicePixelRatio(ratio)
            pixmap.fill(colors("paper"))
            with QPainter(pixmap) as painter:
                painter.setFont(self.font())
                paint_axes(painter, frame, self.horizontal, self.vertical, colors, self._label_x)
            self._backdrop = key, pixmap
        return self._backdrop[1]

    # pyqtgraph's own handlers drop quick moves and take slow clicks for drags.
    def mousePressEvent(self, event: Any) -> None:
        event.ignore()

    mouseMoveEvent = mouseReleaseEvent = mouseDoubleClickEvent = wheelEvent = keyPressEvent = mousePressEvent
