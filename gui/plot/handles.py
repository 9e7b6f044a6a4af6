"""pyqtgraph's draggable items, placed in plot coordinates.

They lie in the scene in pixels, and follow the frame. Inside the ViewBox they could not be dragged where values are as
small as 1e-14 or as large as 1e9, since Qt compares points and inverts transforms with absolute tolerances.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtWidgets import QGraphicsItem, QGraphicsRectItem

from gui.plot.canvas import Canvas
from gui.plot.layers import Depth
from gui.plot.painter import rectangle

_HANDLE_SIZE = 17  # pixels
_OUT_OF_SIGHT = 100  # pixels beyond the frame


class _Draggable(QObject):
    """A drag gives `began`, then `moved` at each step, then `finished` or `cancelled`."""

    began = Signal()
    moved = Signal(float, float)
    finished = Signal()
    cancelled = Signal()

    def __init__(self, canvas: Canvas, item: Any, place: tuple[float, float]) -> None:
        super().__init__(canvas)
        self.canvas, self.item, self.place = canvas, item, place
        self._before: tuple[float, float] | None = None  # the place at which the drag in progress began
        self._placing = False
        self._clip = QGraphicsRectItem()
        self._clip.setFlags(
            QGraphicsItem.GraphicsItemFlag.ItemClipsChildrenToShape | QGraphicsItem.GraphicsItemFlag.ItemHasNoContents
        )
        self._clip.setZValue(Depth.HANDLES)
        canvas.addItem(self._clip)
        item.setParentItem(self._clip)
        canvas.frame_changed.connect(self._follow_frame)
        canvas.drag_cancelled.connect(self._cancel)
        canvas.installEventFilter(self)
        self._recolor()
        self._follow_frame()

    def set_place(self, first: float, second: float) -> None:
        """Ignored during a drag, when the item follows the pointer."""
        if self._before is None:
            self.place = first, second
            self._place_item()

    def set_visible(self, visible: bool) -> None:
        self._clip.setVisible(visible)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.PaletteChange:
            self._recolor()
        return False

    def _recolor(self) -> None:
        raise NotImplementedError

    def _move_item(self) -> None:
        raise NotImplementedError

    def _column(self, x: float) -> float:
        frame = self.canvas.frame
        return float(np.clip(frame.pixel_x(x), frame.left - _OUT_OF_SIGHT, frame.left + frame.width + _OUT_OF_SIGHT))

    def _follow_frame(self) -> None:
        self._clip.setRect(rectangle(self.canvas.frame))
        self._place_item()

    def _place_item(self) -> None:
        self._placing = True
        self._move_item()
        self._placing = False

    def _dragged_to(self, place: tuple[float, float]) -> None:
        # pyqtgraph also reports being placed, and the move back that ends a cancelled drag.
        if self._placing or self.canvas.press is None:
            return
        if self._before is None:
            self._before = self.place
            self.began.emit()
        self.place = place
        self.moved.emit(*self._reported())

    def _reported(self) -> tuple[float, float]:
        return self.place

    def _finish(self) -> None:
        if self._before is not None:
            self._before = None
            self.finished.emit()

    def _cancel(self) -> None:
        if self._before is not None:
            self.place, self._before = self._before, None
            self._follow_frame()
            self.cancelled.emit()


class _Target(pg.TargetItem):  # type: ignore[misc]
    def __init__(self, click: Callable[[], None]) -> None:
        super().__init__(size=_HANDLE_SIZE, symbol="d")
        self._click = click
        # pyqtgraph would pass each move on to a ViewBox, which this item is not in.
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemSendsGeometryChanges, False)
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemSendsScenePositionChanges, False)

    def mouseClickEvent(self, event: Any) -> None:
        event.accept()
        self._click()


class Handle(_Draggable):
    """A mark that can be dragged or clicked. Its place is x and y."""

    clicked = Signal()
    sideways = True  # or else it moves only up and down
    _filled = False

    def __init__(self, canvas: Canvas, x: float, y: float) -> None:
        super().__init__(canvas, _Target(lambda: self.clicked.emit()), (x, y))
        self.item.sigPositionChanged.connect(self._item_moved)
        self.item.sigPositionChangeFinished.connect(self._finish)

    @property
    def hovered(self) -> bool:
        return bool(self.item.mouseHovering and self.item.isVisible() and self.canvas.underMouse())

    def set_filled(self, filled: bool) -> None:
        if filled != self._filled:
            self._filled = filled
            self._recolor()

    def _item_moved(self) -> None:
        if self._placing:
            return
        x, y = self.canvas.frame.place(*self.item.pos())
        self._dragged_to((x, self.place[1]) if self.sideways else (self.place[0], y))
        self._follow_frame()

    def _recolor(self) -> None:
        colors = self.canvas.colors
        self.item.setPen(pg.mkPen(colors("ink"), width=2))
        self.item.setHoverPen(pg.mkPen(colors("ink"), width=2))
        self.item.setBrush(colors("ink" if self._filled else "paper"))
        self.item.setHoverBrush(colors("ink"))

    def _move_item(self) -> None:
        shown = bool(self.canvas.frame.holds(*self.place)) or self._before is not None
        self.item.setVisible(shown)
        if shown:
            self.item.setPos(
                QPointF(self.canvas.frame.pixel_x(self.place[0]), self.canvas.frame.pixel_y(self.place[1]))
            )


class RangeEdges(_Draggable):
    """Two edges on the horizontal axis, reported lower first. Between them the plot takes the mouse as usual."""

    def __init__(self, canvas: Canvas, low: float, high: float) -> None:
        super().__init__(canvas, pg.LinearRegionItem(movable=False, swapMode="sort"), (low, high))
        for edge in self.item.lines:
            edge.setMovable(True)
            edge.sigDragged.connect(self._edge_dragged)
            edge.sigPositionChangeFinished.connect(self._finish)

    def _edge_dragged(self, edge: Any) -> None:
        """The other edge keeps its exact place."""
        x = self.canvas.frame.place(edge.value(), 0)[0]
        self._dragged_to((x, self.place[1]) if edge is self.item.lines[0] else (self.place[0], x))

    def _reported(self) -> tuple[float, float]:
        return min(self.place), max(self.place)

    def _recolor(self) -> None:
        colors = self.canvas.colors
        self.item.setBrush(colors("accent", 0.06))
        for edge in self.item.lines:
            edge.setPen(pg.mkPen(colors("accent"), width=1, style=Qt.PenStyle.DashLine))
            edge.setHoverPen(pg.mkPen(colors("accent"), width=3))

    def _move_item(self) -> None:
        for edge, x in zip(self.item.lines, self.place, strict=True):
            edge.setValue(self._column(x))
