"""The points and the fit as a picture, and the range that it shows."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from PySide6.QtCore import QPointF

from core.analysis.outliers.influence import per_point
from core.arrays import Floats, Rows
from core.formatting import isolated
from core.records import replace
from core.scene.captions import log_axis_note
from core.scene.curves import ghost_shapes
from core.scene.points import radii, strength
from core.scene.shapes import Frame, Label, Line, Marks, Shape, padded_range
from gui.plot.legend import LegendItem, corners_of, hidden_by, legend_entries
from gui.plot.other_series import OtherSeries
from gui.plot.painter import rectangle
from gui.plot.points_plot import PointsPlot
from gui.state.session import Change, Gesture, Session
from gui.state.worker import Worker

_HANDLE_GAP = 14  # pixels from a symbol's edge to the middle of its weight handle
_SLICE_SAMPLE = 2000  # rows that are enough to tell how far a slice has moved the points


def link_name(session: Session) -> str:
    """The name under which pyqtgraph knows the ViewBox of a session's main plot."""
    return f"fit {id(session)}"


class FitPlot(PointsPlot):
    def __init__(self, session: Session) -> None:
        super().__init__("Plot of the points and the fit", session, link_name=link_name(session))
        self.setMinimumHeight(180)
        self._axes_shown: object = None
        self._opened, self._held = session.project, session.view.held
        self._placed_by: tuple[object, ...] = ()
        self._shade: tuple[object, Callable[[], Floats | None]] = None, lambda: None
        self._log_note, self._log_counter = "", Worker(self)
        self._log_note_key: object = None
        self._with_ghost: tuple[object, Sequence[Shape]] = None, ()
        self.others, self._series_shown = OtherSeries(self, session, self.redraw), 0
        session.changed.connect(self.refresh)
        session.sought.connect(self._pan_to)
        session.entered.connect(self._show_entered)

    def refresh(self, change: Change) -> None:
        if change == Change.RANGE:  # which came from this plot
            return
        session, projection = self.session, self.session.projection
        self.placing, self.horizontal, self.vertical = projection, projection.horizontal, projection.vertical
        key = self.horizontal, self.vertical, projection.mode
        held = session.view.held
        if Change.LOADED in change:
            self._opened, self._held = session.project, held
        if Change.SERIES in change:
            self.forget()
        # Series that share the plot share its ranges. One that is alone on it has its own.
        count = len(session.split)
        regrouped = count != self._series_shown or (Change.SERIES in change and not session.styles)
        if Change.NAMES in change and Change.LOADED not in change:
            self._axes_shown, self._held = key, held
        elif Change.LOADED in change or key != self._axes_shown or regrouped:
            self._axes_shown, self._series_shown = key, count
            self.others.forget()
            self._log_note, self._log_note_key = "", None
            self.forget()
            # A project's own ranges hold until it is changed, even if its fit takes a while to arrive.
            saved = self._opened.view
            unchanged = replace(session.view, x_range=saved.x_range, y_range=saved.y_range) == saved
            if saved.x_range and saved.y_range and unchanged and session.table is self._opened.document:
                self.set_ranges(saved.x_range, saved.y_range)
            else:
                self.show_all()
        elif held != self._held and projection.mode == "slice":
            self._held = held
            self._make_room_for_slice()
        self.redraw()

    def show_all(self) -> None:
        self.set_ranges(*self.session.projection.extent())
        self.range_changed()

    def _hides(self, rows: Rows) -> bool:
        x, y = self.session.projection.places(rows)
        return not self.frame.holds(x, y)[np.isfinite(x + y)].all()

    def _pan_to(self, rows: Rows) -> None:
        if self._hides(rows):
            ranges = np.array([self.frame.x_range, self.frame.y_range])
            self.set_ranges(
                *(ranges - ranges.mean(axis=1, keepdims=True) + self.session.projection.places(rows)).tolist()
            )

    def _show_entered(self, rows: Rows) -> None:
        """A table that is all typed has no view yet that is worth keeping."""
        if self._hides(rows) or not self.session.document.imported:
            self.show_all()

    def _make_room_for_slice(self) -> None:
        """Another slice lifts or lowers all the points, and the view grows to keep them."""
        count, frame = len(self.session.document), self.frame
        low, high = padded_range(self.session.projection.places(np.arange(0, count, count // _SLICE_SAMPLE + 1))[1])
        self.set_ranges(frame.x_range, (min(low, frame.y_range[0]), max(high, frame.y_range[1])))

    def zoom(self, factor: float, about: QPointF | None = None, x: bool = True, y: bool = True) -> None:
        frame = self.frame
        about = rectangle(frame).center() if about is None else about
        self.box.scaleBy(x=factor if x else None, y=factor if y else None, center=frame.place(about.x(), about.y()))

    def pan(self, right: float, down: float) -> None:
        """Move the picture by some pixels."""
        x, y = np.subtract(self.frame.place(0, 0), self.frame.place(right, down)).tolist()
        self.box.translateBy(x=x, y=y)

    def range_changed(self) -> None:
        super().range_changed()
        self.session.change_view(x_range=self.frame.x_range, y_range=self.frame.y_range)

    # Drawing

    def placing_key(self) -> object:
        projection = self.session.projection
        document, slicing = projection.document, (projection.result, projection.view) if projection.follows_fit else ()
        now = (document.columns, document.status, *slicing)
        if len(now) != len(self._placed_by) or any(a is not b for a, b in zip(now, self._placed_by, strict=True)):
            self._placed_by = now
        return self._placed_by

    def shading(self) -> tuple[object, Callable[[], Floats | None]]:
        view, result = self.session.view, self.session.fitter.result
        quantity = view.color_by or view.size_by
        if not quantity or result is None or not self.session.fitter.fresh:
            self._shade = None, lambda: None
        elif self._shade[0] != (result, quantity):
            self._shade = (result, quantity), cache(lambda: strength(result, quantity, per_point(result, quantity)[0]))
        return self._shade

    def backdrop(self) -> Sequence[Shape]:
        others, what_if = self.others.shapes(self.frame, self.devicePixelRatioF()), self.session.what_if
        if not (what_if.ghost and self.ghost_stands_still):
            return others
        if (key := (others, what_if.ghost, self.frame)) != self._with_ghost[0]:
            ghost = ghost_shapes(self.session.projection, self.frame, what_if.ghost, what_if.label)
            self._with_ghost = key, [*others, *ghost]
        return self._with_ghost[1]

    def compose(self, frame: Frame) -> Sequence[Shape]:
        session = self.session
        shapes = self.content.fit_shapes(frame, self.cloud_shapes(frame, session.projection.follows_fit))
        if session.gesture is not Gesture.MOVE and (handle := self.weight_handle(frame)) is not None:
            x, y = frame.place(handle.x(), handle.y())
            shapes.append(Marks(np.array([x]), np.array([y]), "handle", "accent", 8.0))
        self._update_log_note()
        if self._log_note:
            shapes.append(self._at_the_foot(self._log_note, frame, shapes))
        return shapes

    def _at_the_foot(self, text: str, frame: Frame, shapes: Sequence[Shape]) -> Label:
        """On the side where it hides less."""
        size = self.fontMetrics().size(0, text).toSizeF()
        *_, at_right, at_left = corners_of(frame, size)
        left = min(at_left, at_right, key=lambda box: hidden_by(box, frame, shapes)).left()
        return Label(*frame.place(max(left - 5, frame.left), frame.top + frame.height - 6), text, "ink")

    def _update_log_note(self) -> None:
        projection, key = self.session.projection, self.placing_key()
        if key is self._log_note_key or (self.crowded and self.session.gesture):
            return
        self._log_note_key = key
        self._log_counter.cancel()

        def arrived(note: str) -> None:
            self._log_note = note
            self.redraw()

        if self.crowded and (self.horizontal.log or self.vertical.log):
            self._log_counter.submit(lambda: log_axis_note(projection), arrived)
        else:
            self._log_note = log_axis_note(projection)

    def legend(self, shapes: Sequence[Shape]) -> Sequence[LegendItem]:
        """Only where there are curves to tell apart."""
        lines = [entry for entry in legend_entries(shapes) if isinstance(entry, Line)]
        if self.session.styles:
            return [*self.session.styles, *lines]
        if len(self.session.split) > 1:
            name = isolated(self.session.split.series[self.session.active].name)
            return [replace(lines[-1], label=name), *lines[:-1]] if lines else []
        return [lines[-1], *lines[:-1]] if len(lines) > 1 else []

    def weight_handle(self, frame: Frame) -> QPointF | None:
        """Beside the selection's last point."""
        rows = self.session.selection[-1:]
        x, y = self.session.projection.places(rows)
        if not frame.holds(x, y).any():
            return None
        return QPointF(
            frame.pixel_x(x[0]) + radii(self.session.document, rows, 1)[0] + _HANDLE_GAP, frame.pixel_y(y[0])
        )
