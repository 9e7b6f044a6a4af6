"""The key to points that are coloured or sized by a diagnostic."""

from PySide6.QtCore import QObject, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen

from core.formatting import short
from core.scene.points import full_strength, strength_radius
from core.text.glossary import POINT_QUANTITIES
from gui.plot.canvas import Canvas
from gui.plot.legend import corners_of, hidden_by
from gui.state.session import Session
from gui.theme import blend
from gui.widgets.controls import USUAL

_STRENGTHS = 0.0, 0.25, 0.5, 1.0  # of the samples
_PLAIN_RADIUS = 5.0  # pixels
_SIGNED = "residual", "studentized"  # only their size is shown


class DiagnosticKey(QObject):
    def __init__(self, canvas: Canvas, session: Session) -> None:
        super().__init__(canvas)
        self._canvas, self._session = canvas, session
        self._placed_for: object = None
        self.box = QRectF()  # as last painted
        canvas.painting_notes.connect(self._paint)

    def scales(self) -> dict[str, tuple[str, list[str]]]:
        """For each quantity that is shown, its title and the labels of its samples."""
        view, result, scales = self._session.view, self._session.fitter.result, {}
        for quantity in view.color_by, view.size_by:
            if quantity and result:
                label, full = POINT_QUANTITIES[quantity].label, full_strength(result, quantity)
                *lower, top = (short(strength * full, 2) for strength in _STRENGTHS)
                scales[quantity] = f"|{label}|" if quantity in _SIGNED else label, [*lower, f"≥ {top}"]
        return scales

    def _paint(self, painter: QPainter) -> None:
        if not (scales := self.scales()):
            self._placed_for, self.box = None, QRectF()
            return
        metrics, colors = QFontMetricsF(painter.font()), self._canvas.colors
        symbol, text = 2 * float(strength_radius(1.0)), metrics.height()
        step = max(symbol, *(metrics.horizontalAdvance(each) for _, labels in scales.values() for each in labels))
        step, height = step + USUAL, 2 * text + symbol + USUAL
        self._place(QSizeF(len(_STRENGTHS) * step + 2 * USUAL, len(scales) * height + USUAL))
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colors("rule"), 0.5))
        painter.setBrush(colors("paper", 0.85))
        painter.drawRoundedRect(self.box, 3, 3)
        for number, (quantity, (title, labels)) in enumerate(scales.items()):
            left, top = self.box.left() + USUAL, self.box.top() + USUAL + number * height
            painter.setPen(colors("ink"))
            painter.drawText(QPointF(left, top + metrics.capHeight()), title)
            for place, (strength, label) in enumerate(zip(_STRENGTHS, labels, strict=True)):
                below = QRectF(left + place * step, top + text + symbol, step, text)
                painter.setPen(colors("muted"))
                painter.drawText(below, Qt.AlignmentFlag.AlignCenter, label)
                self._paint_sample(painter, QPointF(below.center().x(), below.top() - symbol / 2), quantity, strength)
        painter.restore()

    def _paint_sample(self, painter: QPainter, at: QPointF, quantity: str, strength: float) -> None:
        view, colors, crowded = self._session.view, self._canvas.colors, self._canvas.crowded
        # A crowd is an image, in which colour stands in for size.
        radius = float(strength_radius(strength)) if quantity == view.size_by and not crowded else _PLAIN_RADIUS
        colored = quantity == (view.color_by or view.size_by if crowded else view.color_by)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(blend(colors.ramp, strength) if colored else colors("point"))
        painter.drawEllipse(at, radius, radius)

    def _place(self, size: QSizeF) -> None:
        """In the corner that hides least and is not the legend's, where it stays while points move."""
        canvas = self._canvas
        frame, legend = canvas.frame, canvas.legend_box if canvas.legend(canvas.shapes) else QRectF()
        if (placed_for := (frame, size, legend)) != self._placed_for:
            self._placed_for = placed_for
            self.box = min(
                corners_of(frame, size), key=lambda box: (box.intersects(legend), hidden_by(box, frame, canvas.shapes))
            )
