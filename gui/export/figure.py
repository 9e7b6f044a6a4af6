"""Lays a scene out on white paper, in pixels of 1/96 inch, whatever the device."""

import re

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from core.analysis.review import Review
from core.document.view import View
from core.errors import Refusal
from core.export.provenance import one_line
from core.records import replace
from core.scene.residuals import residual_axis
from core.scene.shapes import Axis, Frame, Range
from core.scene.styling import styled
from core.scene.ticks import ticks_of
from core.text.equation import equation_text
from core.text.highlights import series_highlights
from gui.export.content import Content
from gui.export.legend import Legend
from gui.export.paper import PIXELS_A_MM, PIXELS_A_POINT, font, paper_colors
from gui.export.parameter_box import ParameterBox
from gui.plot.axes import paint_axes
from gui.plot.painter import ShapePainter

_EDGE, _GAP = 6, 12
_TITLE_SIZE, _SMALL_SIZE = 1.15, 0.85  # of the text's
_LEAST_TEXT = 7  # pixels
_MOST_BOXED = 6  # series
_TOO_SMALL = "The figure is too small for its texts. Make it larger, or its font smaller."
_TOO_LONG = "The equation is too long for a figure of this size."


class Figure:
    def __init__(self, review: Review, view: View) -> None:
        self.style = style = view.figure
        self.content = Content(review, replace(view, sticks=view.sticks and style.sticks))
        self.colors = paper_colors(style.greyscale, style.colors)
        self.width, self.height = style.width_mm * PIXELS_A_MM, style.height_mm * PIXELS_A_MM
        self.text_size = round(style.font_points * PIXELS_A_POINT)
        self.across = _titled(self.content.projection.horizontal, style.x_label)
        self.up = _titled(self.content.projection.vertical, style.y_label)
        self._residual_axis = residual_axis(review.result.fit)
        self.title = one_line(style.title) or f"{self.up.title} against {self.across.title}"

    def paint(self, painter: QPainter, detail: float) -> None:
        """`detail` is the pixels of a cloud's image for each of the figure's."""
        colors, style, content = self.colors, self.style, self.content
        painter.fillRect(QRectF(0, 0, self.width, self.height), colors("paper"))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        top, bottom = self._paint_equation(painter, self._paint_title(painter)) + _EDGE, self._paint_caption(painter)
        box = self._parameter_box()
        # Whatever finds no free corner takes room from the plot, which is then laid out again.
        below = beside = 0.0
        while True:
            frame, strip = self._frames(top, bottom - below, beside)
            shapes = styled(content.fit_shapes(frame, detail), style)
            covered = [*shapes, *styled(content.cloud_outline(), style)]
            named = style.legend != "none"
            legend = Legend(covered if named else [], self._font(_SMALL_SIZE), colors, content.legend if named else [])
            corner = None if below else legend.corner(frame, style.legend)
            place = box.free_corner(frame, covered, corner) if box and not beside else None
            if legend.entries and not (corner or below):
                below = legend.paint_in_rows(painter, QRectF(_EDGE, 0, self.width - 2 * _EDGE, bottom))
            elif box and place is None and not beside:
                beside = box.size.width()
            else:
                break

        painter.setFont(self._font())
        paint_axes(painter, frame, self.across, self.up, colors, strip is None, style.grid)
        ShapePainter(painter, frame, colors, vector=True).paint(shapes)
        if strip:
            paint_axes(painter, strip, self.across, self._residual_axis, colors, grid=style.grid)
            residuals = styled(content.residual_shapes(strip, detail), style)
            ShapePainter(painter, strip, colors, vector=True).paint(residuals)
        if corner:
            legend.paint_in_box(painter, corner)
        if box:
            if beside and box.size.height() > bottom - below - top:
                raise Refusal(_TOO_SMALL)
            box.paint(painter, QPointF(self.width - beside - _EDGE, top) if place is None else place, colors("ink"))

    def _font(self, scale: float = 1.0, bold: bool = False) -> QFont:
        return font(self.text_size * scale, self.style.font, bold)

    def _parameter_box(self) -> ParameterBox | None:
        if not self.style.parameters:
            return None
        reviews, roles = zip(*self.content.drawn, strict=True)
        if len(reviews) > _MOST_BOXED:
            raise Refusal(f"A figure has room for the parameters of {_MOST_BOXED} series. Export their table instead.")
        blocks = zip(series_highlights(reviews), map(self.colors, roles), strict=True)
        return ParameterBox(list(blocks), self._font(_SMALL_SIZE))

    def _frames(self, top: float, bottom: float, beside: float) -> tuple[Frame, Frame | None]:
        """The plot's, and that of the residuals if they are wanted."""
        content, text = self.content, QFontMetricsF(self._font()).height()
        top, room = round(top), round(bottom - top - 2 * text - 8)
        below = round(room * 0.24) if self.style.residuals else 0
        height = room - (below + _GAP if below else 0)
        if height < 3 * text:
            raise Refusal(_TOO_SMALL)
        panels = [(self.up, content.y_range, height)]
        panels += [(self._residual_axis, self._residual_range(below), below)] if below else []
        left = round(max(self._margin(*panel) for panel in panels))
        if (width := round(self.width - left - text - 2 - beside)) < 3 * text:
            raise Refusal(_TOO_SMALL)
        frame = Frame(left, top, width, height, content.x_range, content.y_range)
        return frame, replace(frame, top=top + height + _GAP, height=below, y_range=panels[1][1]) if below else None

    def _labels(self, axis: Axis, limits: Range, height: float) -> list[str]:
        """Those of an upright axis, with its ticks as close as they ever are."""
        return ticks_of(axis, limits, height, 1.3 * QFontMetricsF(self._font()).height()).labels

    def _residual_range(self, height: float) -> Range:
        """Widened until there is a tick on each side of 0, without which the strip would have no scale."""
        ranges = [(-limit, limit) for limit in (self.content.residual_limit * 1.05**step for step in range(20))]
        return next((each for each in ranges if len(self._labels(self._residual_axis, each, height)) > 2), ranges[0])

    def _margin(self, axis: Axis, limits: Range, height: float) -> float:
        """Room for the title and the labels."""
        metrics = QFontMetricsF(self._font())
        widest = max(map(metrics.horizontalAdvance, self._labels(axis, limits, height)), default=0)
        return widest + metrics.height() + 12 + _EDGE

    def _paint_title(self, painter: QPainter) -> float:
        """Returns where it ends."""
        large = self._font(_TITLE_SIZE, bold=True)
        return self._paint_lines(painter, self._wrapped(self.style.title, large), large, "ink", _EDGE, centred=True)

    def _paint_equation(self, painter: QPainter, top: float) -> float:
        """Returns where it ends. It shrinks to fit, and is never cut short, which would make it another curve."""
        if not self.style.equation:
            return top
        results = [each.result for each, _ in self.content.drawn]
        series = [f"{each.document.series.name}: " if each.document.series and results[1:] else "" for each in results]
        texts = [(name + equation_text(each)).split("\n") for name, each in zip(series, results, strict=True)]
        parts = [part for equation, *definitions in texts for part in (equation, ";  ".join(definitions))]
        for size in range(self.text_size, _LEAST_TEXT - 1, -1):
            smaller = font(size, self.style.font)
            lines = [line for part in parts for line in self._wrapped(part, smaller)]
            if len(lines) * QFontMetricsF(smaller).height() < 0.3 * self.height:
                return self._paint_lines(painter, lines, smaller, "ink", top)
        small = self._font(_SMALL_SIZE)
        return self._paint_lines(painter, self._wrapped(_TOO_LONG, small), small, "ink", top)

    def _paint_caption(self, painter: QPainter) -> float:
        """Returns where it begins. Of a long one the end is kept, which declares the changed points."""
        small, content = self._font(_SMALL_SIZE), self.content
        text = content.caption(self.width, self.height) if self.style.caption else content.declarations
        lines = self._wrapped(text, small)[-4:]
        top = self.height - _EDGE - len(lines) * QFontMetricsF(small).height()
        self._paint_lines(painter, lines, small, "muted", top)
        return top - 4 if lines else top

    def _wrapped(self, text: str, font: QFont) -> list[str]:
        """Broken at spaces, but never between a sign and its term."""
        metrics, room, lines = QFontMetricsF(font), self.width - 2 * _EDGE, list[str]()
        for word in re.split(r"(?<![+−]) ", one_line(text)) if text else ():
            if lines and metrics.horizontalAdvance(f"{lines[-1]} {word}") <= room:
                lines[-1] += f" {word}"
            else:
                lines.append(metrics.elidedText(word, Qt.TextElideMode.ElideMiddle, room))
        return lines

    def _paint_lines(
        self, painter: QPainter, lines: list[str], font: QFont, color: str, top: float, centred: bool = False
    ) -> float:
        metrics = QFontMetricsF(font)
        painter.setFont(font)
        painter.setPen(self.colors(color))
        for number, line in enumerate(lines):
            left = (self.width - metrics.horizontalAdvance(line)) / 2 if centred else _EDGE
            painter.drawText(QPointF(left, top + number * metrics.height() + metrics.ascent()), line)
        return top + len(lines) * metrics.height()


def _titled(axis: Axis, title: str) -> Axis:
    return replace(axis, title=one_line(title or axis.title))
