"""Lays a scene out on white paper, in pixels of 1/96 inch, whatever the device."""

import re

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from core.analysis.review import Review
from core.document.view import View
from core.export.provenance import one_line
from core.scene.shapes import Axis, Frame
from core.scene.ticks import ticks_of
from core.text.equation import equation_text
from gui.export.options import ExportOptions
from gui.export.scene import Range, Scene
from gui.plot.furniture import legend_box, legend_entries, paint_axes, paint_legend
from gui.plot.painter import ShapePainter
from gui.theme import LIGHT

PIXELS_A_MM = 96 / 25.4
_EDGE, _RIGHT, _GAP = 6, 14, 12
_TOO_LONG = "The equation is too long for a figure of this size."


def font(pixels: int) -> QFont:
    # Every system has Arial or a font of the same widths, so an SVG keeps its layout wherever it is opened.
    made = QFont(["Arial", "Helvetica", "Liberation Sans"])
    made.setStyleHint(QFont.StyleHint.SansSerif)
    made.setPixelSize(pixels)
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return made


class Figure:
    def __init__(self, review: Review, view: View, options: ExportOptions) -> None:
        self.scene, self.options = Scene(review, view), options
        self.width, self.height = options.width_mm * PIXELS_A_MM, options.height_mm * PIXELS_A_MM
        self.text_size = 12 if self.width > 400 and self.height > 280 else 10
        projection = self.scene.projection
        self.title = one_line(f"{projection.vertical.title} against {projection.horizontal.title}")

    def paint(self, painter: QPainter, detail: float) -> None:
        scene, projection, text = self.scene, self.scene.projection, QFontMetricsF(font(self.text_size)).height()
        painter.fillRect(QRectF(0, 0, self.width, self.height), LIGHT("paper"))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        top, bottom = self._paint_equation(painter) + _EDGE, self._paint_caption(painter) - 2 * text - 8
        below = round((bottom - top) * 0.24) if self.options.residuals else 0
        height = round(bottom - top) - (below + _GAP if below else 0)
        panels = [(_plain(projection.vertical), scene.y_range, height)]
        panels += [(Axis("Residual"), scene.residual_range, below)] if below else []
        left = round(max(self._margin(*panel) for panel in panels))
        width, across = round(self.width - left - _RIGHT), _plain(projection.horizontal)

        painter.setFont(font(self.text_size))
        frame = Frame(left, round(top), width, height, scene.x_range, scene.y_range)
        shapes = scene.main_shapes(frame, detail)
        paint_axes(painter, frame, across, panels[0][0], LIGHT, label_x=not below)
        ShapePainter(painter, frame, LIGHT, vector=True).paint(shapes)
        if below:
            strip = Frame(left, frame.top + height + _GAP, width, below, scene.x_range, panels[1][1])
            paint_axes(painter, strip, across, panels[1][0], LIGHT)
            ShapePainter(painter, strip, LIGHT, vector=True).paint(scene.residual_shapes(strip, detail))
        shapes += scene.cloud_outline()
        if entries := legend_entries(shapes):
            painter.setFont(font(self.text_size - 1))
            paint_legend(painter, legend_box(QFontMetricsF(painter.font()), frame, entries, shapes), entries, LIGHT)

    def _margin(self, axis: Axis, limits: Range, height: float) -> float:
        """Room for the title and the labels, however close together the ticks turn out to be."""
        metrics = QFontMetricsF(font(self.text_size))
        labels = [
            label for room in (1.3, 2.6) for label in ticks_of(axis, limits, height, room * metrics.height()).labels
        ]
        widest = max(map(metrics.horizontalAdvance, labels), default=0)
        return max(widest + metrics.height() + 12, 4 * metrics.height()) + _EDGE

    def _paint_equation(self, painter: QPainter) -> float:
        """Returns where it ends. It shrinks to fit, and is never cut short, which would make it another curve."""
        if not self.options.equation:
            return _EDGE
        for size in range(self.text_size, 6, -1):
            lines = self._wrapped(equation_text(self.scene.result), size)
            if len(lines) * QFontMetricsF(font(size)).height() < 0.3 * self.height:
                break
        else:
            size = self.text_size - 2
            lines = self._wrapped(_TOO_LONG, size)
        return _paint_lines(painter, lines, size, "ink", _EDGE)

    def _paint_caption(self, painter: QPainter) -> float:
        """Returns where it begins. Of a long one the end is kept, which declares the changed points."""
        size = self.text_size - 2
        lines = self._wrapped(self.scene.caption, size)[-4:]
        top = self.height - _EDGE - len(lines) * QFontMetricsF(font(size)).height()
        _paint_lines(painter, lines, size, "muted", top)
        return top - 4 * bool(lines)

    def _wrapped(self, text: str, size: int) -> list[str]:
        """Broken at spaces, but never between a sign and its term."""
        metrics, room, lines = QFontMetricsF(font(size)), self.width - 2 * _EDGE, list[str]()
        for paragraph in text.splitlines():
            for number, word in enumerate(re.split(r"(?<![+−]) ", one_line(paragraph))):
                if number and metrics.horizontalAdvance(f"{lines[-1]} {word}") <= room:
                    lines[-1] += f" {word}"
                else:
                    lines.append(metrics.elidedText(word, Qt.TextElideMode.ElideMiddle, room))
        return lines


def _plain(axis: Axis) -> Axis:
    return Axis(one_line(axis.title), axis.log, axis.clock, axis.whole)


def _paint_lines(painter: QPainter, lines: list[str], size: int, color: str, top: float) -> float:
    metrics = QFontMetricsF(font(size))
    painter.setFont(font(size))
    painter.setPen(LIGHT(color))
    for number, line in enumerate(lines):
        painter.drawText(QPointF(_EDGE, top + number * metrics.height() + metrics.ascent()), line)
    return top + len(lines) * metrics.height()
