"""The points and the fit as a picture, and the range that it shows."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from PySide6.QtCore import QPointF

from core.analysis.outliers.influence import per_point
from core.arrays import Floats, Rows
from core.scene.curves import curve_shapes, stacked
from core.scene.points import point_shapes, radii, strength
from core.scene.shapes import Frame, Line, Marks, Shape, padded_range
from gui.plot.furniture import LegendItem, legend_entries
from gui.plot.painter import rectangle
from gui.plot.points_plot import PointsPlot
from gui.state.session import Change, Gesture, Session


class FitPlot(PointsPlot):
    def __init__(self, session: Session) -> None:
        super().__init__("Plot of the points and the fit", session)
        self.setMinimumHeight(180)
        self._axes_key: object = None
        self._opened, self._held = session.project, session.view.held
        self._placed_by: tuple[object, ...] = ()
        self._shade: tuple[object, Callable[[], Floats | None]] = None, lambda: None
        session.changed.connect(self.refresh)
        session.sought.connect(self._pan_to)
        session.entered.connect(self._show_entered)

    def refresh(self, change: Change) -> None:
        session, projection = self.session, self.session.projection
        self.placing, self.horizontal, self.vertical = projection, projection.horizontal, projection.vertical
        key = self.horizontal, self.vertical, projection.mode
        held = session.view.held
        if Change.LOADED in change:
            self._opened, self._held = session.project, held
        if Change.LOADED in change or key != self._axes_key:
            self._axes_key = key
            self.forget()
            # A project's own ranges hold until it is changed, even if its fit takes a while to arrive.
            saved = self._opened.view
            unchanged = replace(session.view, x_range=saved.x_range, y_range=saved.y_range) == saved
            if saved.x_range and saved.y_range and unchanged and session.document is self._opened.document:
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
        low, high = padded_range(self.session.projection.places(np.arange(0, count, count // 2000 + 1))[1])
        self.set_ranges(frame.x_range, (min(low, frame.y_range[0]), max(high, frame.y_range[1])))

    def zoom(self, factor: float, about: QPointF | None = None, x: bool = True, y: bool = True) -> None:
        frame = self.frame
        about = rectangle(frame).center() if about is None else about
        middle = np.array(frame.place(about.x(), about.y()))[:, None]
        factors = np.array([[factor if x else 1], [factor if y else 1]])
        self.set_ranges(*(middle + (np.array([frame.x_range, frame.y_range]) - middle) * factors).tolist())

    def range_changed(self) -> None:
        frame = self.frame
        self.session.change_view(x_range=tuple(map(float, frame.x_range)), y_range=tuple(map(float, frame.y_range)))
        self.redraw()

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

    def compose(self, frame: Frame) -> Sequence[Shape]:
        session, fitter, projection = self.session, self.session.fitter, self.session.projection
        ghost = (session.what_if.ghost, session.what_if.label) if session.what_if.ghost else None
        pinned = [fitter.pinned[fit] for fit in session.document.pinned if fit in fitter.pinned]
        curves = curve_shapes(projection, frame, pinned, ghost, fitter.warm, fitter.fresh)
        cloud = self.cloud_shapes(frame, projection.follows_fit)
        dots = point_shapes(projection, self.symbol_rows(), session.selection, fitter.flagged, fitter.flags_current)
        if len(influential := fitter.influential):
            dots.append(
                Marks(
                    *projection.places(influential), "diamond", "flag", 10.0, alpha=1 if fitter.flags_current else 0.4
                )
            )
        shapes = stacked(projection, cloud, curves, dots)
        if (handle := self.handle(frame)) is not None and session.gesture is not Gesture.MOVE:
            x, y = frame.place(handle.x(), handle.y())
            shapes.append(Marks(np.array([x]), np.array([y]), "handle", "accent", 8.0))
        return shapes

    def legend(self, shapes: Sequence[Shape]) -> Sequence[LegendItem]:
        """Only where there are curves to tell apart."""
        lines = [entry for entry in legend_entries(shapes) if isinstance(entry, Line)]
        return [lines[-1], *lines[:-1]] if len(lines) > 1 else []

    def handle(self, frame: Frame) -> QPointF | None:
        """Beside the selection's last point."""
        rows = self.session.selection[-1:]
        x, y = self.session.projection.places(rows)
        if not frame.holds(x, y).any():
            return None
        return QPointF(frame.pixel_x(x[0]) + radii(self.session.document, rows, 1)[0] + 14, frame.pixel_y(y[0]))
