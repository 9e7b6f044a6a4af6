"""The parameters, written on a figure where they hide nothing."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from core.export.provenance import one_line
from core.scene.shapes import Frame, Shape
from gui.plot.legend import corners_of, hidden_by

_PADDING = 4  # pixels
_BETWEEN_SERIES = 0.4  # lines


class ParameterBox:
    def __init__(self, blocks: Sequence[tuple[Sequence[str], QColor]], font: QFont) -> None:
        """Each block of lines comes with the colour of its first."""
        self.blocks, self.font, self.metrics = blocks, font, QFontMetricsF(font)
        lines = [one_line(line) for block, _ in blocks for line in block]
        height = (len(lines) + _BETWEEN_SERIES * (len(blocks) - 1)) * self.metrics.height()
        self.size = QSizeF(max(map(self.metrics.horizontalAdvance, lines)) + 2 * _PADDING, height + 2 * _PADDING)

    @np.errstate(all="ignore")
    def free_corner(self, frame: Frame, shapes: Sequence[Shape], legend: QRectF | None) -> QPointF | None:
        if self.size.width() > frame.width or self.size.height() > frame.height:
            return None
        clear = (box for box in corners_of(frame, self.size) if not hidden_by(box, frame, shapes))
        return next((box.topLeft() for box in clear if not (legend and legend.intersects(box))), None)

    def paint(self, painter: QPainter, corner: QPointF, ink: QColor) -> None:
        painter.setFont(self.font)
        at = corner + QPointF(_PADDING, _PADDING + self.metrics.ascent())
        for lines, color in self.blocks:
            for number, line in enumerate(lines):
                painter.setPen(ink if number else color)
                painter.drawText(at, one_line(line))
                at += QPointF(0, self.metrics.height())
            at += QPointF(0, _BETWEEN_SERIES * self.metrics.height())
