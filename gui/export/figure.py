"""Lays a scene out on white paper, in pixels of 1/96 inch, whatever the device."""

import re
from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from core.analysis.review import Review
from core.document.view import View
from core.errors import Refusal
from core.export.provenance import one_line
from core.scene.residuals import residual_axis
from core.scene.shapes import Axis, Frame, Range
from core.scene.ticks import ticks_of
from core.text.equation import equation_text
from gui.export.content import Content
from gui.export.legend import Legend
from gui.export.options import ExportOptions
from gui.plot.axes import paint_axes
from gui.plot.painter import ShapePainter
from gui.theme import LIGHT

PIXELS_A_MM = 96 / 25.4
_EDGE, _GAP = 6, 12
_TOO_LONG = "The equation is too long for a figure of this size."


def font(pixels: int) -> QFont:
    # Every system has Arial or a font of the same widths, so an SVG keeps its layout wherever it is opened.
    made = QFont(["Arial", "Helvetica", "Liberation Sans", "Nimbus Sans"])
    made.setStyleHint(QFont.StyleHint.SansSerif)
    made.setPixelSize(pixels)
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return made


class Figure:
    def __init__(self, review: Review, view: View, options: ExportOptions) -> None:
        self.content, self.options = Content(review, view), options
        self.width, self.height = options.width_mm * PIXELS_A_MM, options.height_mm * PIXELS_A_MM
        self.text_size = 12 if self.width > 400 and self.height > 280 else 10
        projection = self.content.projection
        self.title = one_line(f"{projection.vertical.title} against {projection.horizontal.title}")

    def paint(self, painter: QPainter, detail: float) -> None:
        """`detail` is the pixels of a cloud's image for each of the figure's."""
        painter.fillRect(QRectF(0, 0, self.width, self.height), LIGHT("paper"))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        top, bottom = self._paint_equation(painter) + _EDGE, self._paint_caption(painter)
        frame, strip = self._frames(top, bottom)
        shapes, outline = self.content.fit_shapes(frame, detail), self.content.cloud_outline()
        legend = Legend([*shapes, *outline], font(self.text_size - 1), self.content.legend)
        if (corner := legend.free_corner(frame)) is None:
            rows = legend.paint_in_rows(painter, QRectF(_EDGE, 0, self.width - 2 * _EDGE, bottom))
            frame, strip = self._frames(top, bottom - rows)
            shapes = self.content.fit_shapes(frame, detail)

        across, up = (
            _one_line_title(self.content.projection.horizontal),
            _one_line_title(self.content.projection.vertical),
        )
        painter.setFont(font(self.text_size))
        paint_axes(painter, frame, across, up, LIGHT, label_x=strip is None)
        ShapePainter(painter, frame, LIGHT, vector=True).paint(shapes)
        if strip:
            paint_axes(painter, strip, across, self._residual_axis, LIGHT)
            ShapePainter(painter, strip, LIGHT, vector=True).paint(self.content.residual_shapes(strip, detail))
        if corner:
            legend.paint_in_box(painter, corner)

    @property
    def _residual_axis(self) -> Axis:
        return residual_axis(self.content.result.fit)

    def _frames(self, top: float, bottom: float) -> tuple[Frame, Frame | None]:
        """The plot's, and that of the residuals if they are wanted."""
        content, text = self.content, QFontMetricsF(font(self.text_size)).height()
        top, room = round(top), round(bottom - top - 2 * text - 8)
        below = round(room * 0.24) if self.options.residuals else 0
        height = room - (below + _GAP if below else 0)
        if height < 3 * text:
            raise Refusal("The figure is too small for its legend and captions. Make it larger.")
        panels = [(content.projection.vertical, content.y_range, height)]
        panels += [(self._residual_axis, self._residual_range(below), below)] if below else []
        left = round(max(self._margin(*panel) for panel in panels))
        frame = Frame(left, top, round(self.width - left - text - 2), height, content.x_range, content.y_range)
        return frame, replace(frame, top=top + height + _GAP, height=below, y_range=panels[1][1]) if below else None

    def _labels(self, axis: Axis, limits: Range, height: float) -> list[str]:
        """Those of an upright axis, with its ticks as close as they ever are."""
        return ticks_of(axis, limits, height, 1.3 * QFontMetricsF(font(self.text_size)).height()).labels

    def _residual_range(self, height: float) -> Range:
        """Widened until there is a tick on each side of 0, without which the strip would have no scale."""
        ranges = [(-limit, limit) for limit in (self.content.residual_limit * 1.05**step for step in range(20))]
        return next((each for each in ranges if len(self._labels(self._residual_axis, each, height)) > 2), ranges[0])

    def _margin(self, axis: Axis, limits: Range, height: float) -> float:
        """Room for the title and the labels."""
        metrics = QFontMetricsF(font(self.text_size))
        widest = max(map(metrics.horizontalAdvance, self._labels(axis, limits, height)), default=0)
        return max(widest + metrics.height() + 12, 4 * metrics.height()) + _EDGE

    def _paint_equation(self, painter: QPainter) -> float:
        """Returns where it ends. It shrinks to fit, and is never cut short, which would make it another curve."""
        if not self.options.equation:
            return _EDGE
        results = [self.content.result, *(each.result for each in self.content.others)]
        series = [f"{each.document.series.name}: " if each.document.series and results[1:] else "" for each in results]
        texts = [(name + equation_text(each)).split("\n") for name, each in zip(series, results, strict=True)]
        for size in range(self.text_size, 6, -1):
            parts = (part for equation, *definitions in texts for part in (equation, ";  ".join(definitions)))
            lines = [line for part in parts for line in self._wrapped(part, size)]
            if len(lines) * QFontMetricsF(font(size)).height() < 0.3 * self.height:
                break
        else:
            size = self.text_size - 2
            lines = self._wrapped(_TOO_LONG, size)
        return _paint_lines(painter, lines, size, "ink", _EDGE)

    def _paint_caption(self, painter: QPainter) -> float:
        """Returns where it begins. Of a long one the end is kept, which declares the changed points."""
        size = self.text_size - 2
        lines = self._wrapped(self.content.caption(self.width, self.height), size)[-4:]
        top = self.height - _EDGE - len(lines) * QFontMetricsF(font(size)).height()
        _paint_lines(painter, lines, size, "muted", top)
        return top - 4 if lines else top

    def _wrapped(self, text: str, size: int) -> list[str]:
        """Broken at spaces, but never between a sign and its term."""
        metrics, room, lines = QFontMetricsF(font(size)), self.width - 2 * _EDGE, list[str]()
        for word in re.split(r"(?<![+−]) ", one_line(text)) if text else ():
            if lines and metrics.horizontalAdvance(f"{lines[-1]} {word}") <= room:
                lines[-1] += f" {word}"
            else:
                lines.append(metrics.elidedText(word, Qt.TextElideMode.ElideMiddle, room))
        return lines


def _one_line_title(axis: Axis) -> Axis:
    return Axis(one_line(axis.title), axis.log, axis.clock, axis.whole)


def _paint_lines(painter: QPainter, lines: list[str], size: int, color: str, top: float) -> float:
    metrics = QFontMetricsF(font(size))
    painter.setFont(font(size))
    painter.setPen(LIGHT(color))
    for number, line in enumerate(lines):
        painter.drawText(QPointF(_EDGE, top + number * metrics.height() + metrics.ascent()), line)
    return top + len(lines) * metrics.height()
