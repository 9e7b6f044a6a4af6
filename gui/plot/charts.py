"""The drawer's small plots: of rows, which can be selected, and of curves, which can be clicked."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from core.scene.diagnostics import Scatter
from core.scene.shapes import Axis, Frame, Range, Shape
from core.scene.ticks import ticks_of
from gui.plot.legend import LegendItem
from gui.plot.plot import Plot
from gui.plot.points_plot import PointsPlot
from gui.state.session import Session
from gui.widgets.controls import WIDE
from gui.widgets.text import tip


class ScatterPlot(PointsPlot):
    def __init__(self, session: Session, horizontal: Axis, vertical: Axis) -> None:
        super().__init__(f"Plot of {vertical.title} against {horizontal.title}", session, compact=True)
        self.horizontal, self.vertical = horizontal, vertical
        self._scatter: Scatter | None = None
        self._fresh = True

    def show_scatter(self, scatter: Scatter | None, fresh: bool) -> None:
        usable = scatter if scatter and len(scatter.x) == len(self.session.document) else None
        if usable is None:
            self.forget()
        elif usable is not self._scatter:
            self.set_ranges(*usable.ranges)
        self.placing = self._scatter = usable
        self._fresh = fresh
        self.redraw()

    def compose(self, frame: Frame) -> Sequence[Shape]:
        if self._scatter is None:
            return []
        cloud, scene = self.cloud_shapes(frame, fade=True), self.content
        return [
            *cloud,
            *self._scatter.guides,
            *scene.small_marks(*self._scatter.places(scene.symbol_rows), self._fresh),
        ]

    def legend(self, shapes: Sequence[Shape]) -> Sequence[LegendItem]:
        return []


class CurvePlot(Plot):
    picked = Signal(float)  # the value on the horizontal axis

    def __init__(self, name: str, hint: str) -> None:
        super().__init__(name, compact=True)
        self.setToolTip(tip(hint))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._content: Sequence[Shape] = ()
        self._faint = False
        self._usual_margin = self._left_margin

    def show_shapes(
        self, shapes: Sequence[Shape], ranges: tuple[Range, Range] | None = None, message: str = "", faint: bool = False
    ) -> None:
        self._content, self.message, self._faint = shapes, message, faint
        if ranges:
            self.set_ranges(*ranges)
            self._make_room_for_ticks()
        self.redraw()

    def _make_room_for_ticks(self) -> None:
        """Or wide ones would run into the axis's title."""
        metrics, frame = self.fontMetrics(), self.frame
        labels = ticks_of(self.vertical, frame.y_range, frame.height, metrics.height()).labels
        needed = max(map(metrics.horizontalAdvance, labels), default=0) + metrics.height() + WIDE
        if (margin := max(needed, self._usual_margin)) != self._left_margin:
            self._left_margin = margin
            self._lay_out()

    def compose(self, frame: Frame) -> Sequence[Shape]:
        return self._content

    def set_faint(self, faint: bool) -> None:
        self._faint = faint
        self.viewport().update()

    def paint_notes(self, painter: QPainter) -> None:
        super().paint_notes(painter)
        if self._faint:
            painter.fillRect(self.rect(), self.colors("paper", 0.6))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        frame = self.frame
        if self._content and event.button() == Qt.MouseButton.LeftButton:
            x = frame.place(event.position().x(), 0)[0]
            self.picked.emit(float(self.horizontal.value(np.clip(x, *frame.x_range))))
