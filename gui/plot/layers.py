"""The items in a plot's pyqtgraph scene."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsItem, QGraphicsRectItem

# A range must be wider than rounding, and its width and the pixels in one unit must both be finite.
_LEAST_RELATIVE_WIDTH, _LEAST_SIZE, _GREATEST_WIDTH = 1e-13, 1e-280, 1e305


class Depth(IntEnum):
    """The order of the items, from the back."""

    AXES = 0
    SHAPES = 1
    VIEW_BOX = 2  # and whatever is added to it
    HANDLES = 3
    NOTES = 4


class Layer(QGraphicsRectItem):
    """An item that covers the plot, and is painted in the plot's pixels."""

    def __init__(self, depth: Depth, paint: Callable[[QPainter], None]) -> None:
        super().__init__()
        self._paint = paint
        self.setZValue(depth)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)

    def paint(self, painter: QPainter, *_: Any) -> None:
        self._paint(painter)


class AxesLayer(Layer):
    """As with pyqtgraph's own axes, a drag on one pans along that axis alone."""

    def __init__(self, box: "ViewBox", paint: Callable[[QPainter], None]) -> None:
        super().__init__(Depth.AXES, paint)
        self._box = box

    def mouseDragEvent(self, event: Any) -> None:
        start, inside = event.buttonDownScenePos(), self._box.geometry()
        axis = ViewBox.YAxis if start.x() < inside.left() else ViewBox.XAxis if start.y() > inside.bottom() else None
        self._box.mouseDragEvent(event, axis)


class ViewBox(pg.ViewBox):  # type: ignore[misc]
    """Holds, pans, zooms and links the ranges. It ignores those that floating point cannot resolve."""

    def __init__(self, name: str | None) -> None:
        super().__init__(enableMenu=False, name=name)
        self.disableAutoRange()
        self.setZValue(Depth.VIEW_BOX)
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemHasNoContents)  # the axes draw its border

    def setRange(
        self,
        rect: QRectF | None = None,
        xRange: Sequence[float] | None = None,
        yRange: Sequence[float] | None = None,
        *args: Any,
        **options: Any,
    ) -> None:
        ranges = (xRange, yRange) if rect is None else ((rect.left(), rect.right()), (rect.top(), rect.bottom()))
        if all(_resolvable(*each) for each in ranges if each is not None):
            super().setRange(rect, xRange, yRange, *args, **options)


def _resolvable(low: float, high: float) -> bool:
    return _LEAST_RELATIVE_WIDTH * max(abs(low), abs(high), _LEAST_SIZE) < high - low < _GREATEST_WIDTH
