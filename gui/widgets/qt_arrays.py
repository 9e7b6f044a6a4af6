"""Hands NumPy arrays to Qt's painter whole. Making a Qt object of each row takes ten times as long as painting it."""

from typing import Any

import numpy as np
from PySide6.QtCore import QLineF
from PySide6.QtGui import QPainter, QPolygonF
from shiboken6 import Shiboken

from core.arrays import Floats


def as_qt_array(table: Floats, kind: type) -> Any:
    """The rows of a C-ordered table as an array of a Qt type made of doubles. The table must outlive it."""
    return Shiboken.wrapInstance(table.__array_interface__["data"][0], kind)


def as_polygon(corners: Floats) -> QPolygonF:
    polygon = QPolygonF()
    polygon.resize(len(corners))
    memory: Any = Shiboken.VoidPtr(polygon.data(), corners.nbytes, True)  # type: ignore[arg-type, call-arg]
    np.frombuffer(memory).reshape(-1, 2)[:] = corners
    return polygon


def draw_lines(painter: QPainter, table: Floats) -> None:
    """Each row is the x and y of one end, then those of the other."""
    if len(table):
        table = np.ascontiguousarray(table)
        painter.drawLines(as_qt_array(table, QLineF), len(table))
