"""A figure's legend. On paper it cannot be moved aside, so it goes under the plot if it would hide a point."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from core.export.provenance import one_line
from core.records import replace
from core.scene.series import Style
from core.scene.shapes import Band, Frame, Line, Marks, Shape
from gui.plot.legend import LegendItem, corners_of, legend_box, legend_entries, legend_size, paint_legend
from gui.plot.painter import rectangle, under
from gui.theme import Colors

_CORNERS = "top-left", "top-right", "bottom-right", "bottom-left"
_AROUND_LABEL = 42  # an entry's width beyond that of its label


class Legend:
    def __init__(self, shapes: Sequence[Shape], font: QFont, colors: Colors, series: Sequence[Style]) -> None:
        self.shapes, self.font, self.metrics = shapes, font, QFontMetricsF(font)
        self.colors = replace(colors, rule=colors.paper)  # which leaves it no border
        self.entries = [
            replace(e, label=one_line(e.label)) for e in sorted([*series, *legend_entries(shapes)], key=_rank)
        ]

    @np.errstate(all="ignore")
    def corner(self, frame: Frame, place: str) -> QRectF | None:
        """The one that is named, or else a free one."""
        if not self.entries or place == "below":
            return None
        if place in _CORNERS:
            return corners_of(frame, legend_size(self.metrics, frame, self.entries))[_CORNERS.index(place)]
        box = legend_box(self.metrics, frame, self.entries, self.shapes)
        covered = under(box.adjusted(-4, -4, 4, 4), frame)
        hides = any(covered.holds(shape.x, shape.y).any() for shape in self.shapes if isinstance(shape, Marks))
        whole = rectangle(frame).contains(box) and box.width() >= max(map(self._width, self.entries))
        return box if whole and not hides else None

    def paint_in_box(self, painter: QPainter, box: QRectF) -> None:
        painter.setFont(self.font)
        paint_legend(painter, box, self.entries, self.colors)

    def paint_in_rows(self, painter: QPainter, room: QRectF) -> float:
        """Centred, along the bottom of `room`. Returns the height that it takes."""
        rows: list[list[LegendItem]] = []
        for entry in self.entries:
            if not rows or sum(map(self._width, [*rows[-1], entry])) > room.width():
                rows.append([])
            rows[-1].append(entry)
        height = len(rows) * self.metrics.height() + 8
        painter.setFont(self.font)
        for number, row in reversed(list(enumerate(rows))):  # so that no unseen border cuts the row above
            left = max(room.center().x() - sum(map(self._width, row)) / 2, room.left())
            top = room.bottom() - height + number * self.metrics.height()
            for entry in row:
                width = min(self._width(entry), room.width())
                paint_legend(painter, QRectF(left, top, width, 0), [entry], self.colors)
                left += width
        return height

    def _width(self, entry: LegendItem) -> float:
        return self.metrics.horizontalAdvance(entry.label) + _AROUND_LABEL


def _rank(entry: LegendItem) -> int:
    """The data come first, then the fit and its bands, then whatever it is compared with."""
    if isinstance(entry, Style):
        return 0
    if entry.color == "curve":
        return 2 if isinstance(entry, Band) else 1
    return 3 if isinstance(entry, Line) else 0 if entry.color == "point" else 4
