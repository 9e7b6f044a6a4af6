"""The main plot, on which points are added, moved and weighted."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QWheelEvent

from core.analysis.influence import per_point
from core.arrays import Floats, Rows, among
from core.scene.curves import curve_shapes
from core.scene.points import point_shapes, radii, strength
from core.scene.shapes import Frame, Line, Marks, Shape, padded_range
from core.text.readouts import curve_readout, point_card
from gui.plot import gestures
from gui.plot.furniture import Entry, legend_entries, paint_card
from gui.plot.painter import rectangle
from gui.plot.pointer import Drag, Press
from gui.plot.points_plot import REACH, PointsPlot
from gui.state import points
from gui.state.session import Change, Session

_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
_ZOOM_A_NOTCH = 0.8


class Canvas(PointsPlot):
    menu_wanted = Signal(QPoint)
    read = Signal(str)  # what lies under the pointer

    def __init__(self, session: Session) -> None:
        super().__init__("Plot of the points and the fit", session)
        self.setObjectName("canvas")
        self.setAccessibleDescription("Press [ and ] to select a point, arrows to move it, + and − to weight it.")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumHeight(180)
        self._axes_key: object = None
        self._opened, self._held = session.project, session.view.held
        self._placed_by: tuple[object, ...] = ()
        self._shade: tuple[object, Callable[[], Floats | None]] = None, lambda: None
        self._tabbed_to = False
        self._pointer: QPointF | None = None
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
        if Change.RESULT in change:
            self._read_curve()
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
        self.session.look(x_range=tuple(map(float, frame.x_range)), y_range=tuple(map(float, frame.y_range)))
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
        if len(lonely := fitter.influential):
            dots.append(
                Marks(*projection.places(lonely), "diamond", "flag", 10.0, alpha=1 if fitter.flags_current else 0.4)
            )
        # A cloud would bury the curve; a map would bury the cloud.
        shapes = [*curves, *cloud, *dots] if projection.mode == "contour" else [*cloud, *curves, *dots]
        if (handle := self._handle(frame)) is not None and not session.gesture.startswith("Move"):
            x, y = frame.place(handle.x(), handle.y())
            shapes.append(Marks(np.array([x]), np.array([y]), "handle", "accent", 8.0))
        return shapes

    def legend(self, shapes: Sequence[Shape]) -> Sequence[Entry]:
        """Only where there are curves to tell apart."""
        lines = [entry for entry in legend_entries(shapes) if isinstance(entry, Line)]
        return [lines[-1], *lines[:-1]] if len(lines) > 1 else []

    def overlay(self, painter: QPainter, frame: Frame) -> None:
        super().overlay(painter, frame)
        if self.hasFocus() and self._tabbed_to:
            painter.setPen(self.colors("accent"))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(rectangle(frame))
        session = self.session
        weighting = session.gesture.startswith("Weight")
        rows = session.selection if weighting else session.hover
        if len(rows) == 1 and (weighting or (self._pointer is not None and not self.press)):
            x, y = session.projection.places(rows)
            if frame.holds(x[0], y[0]):
                card = point_card(session.projection, int(rows[0]), session.fitter.fresh, session.fitter.flagged)
                paint_card(painter, frame, QPointF(frame.column(x[0]), frame.line(y[0])), card, self.colors)

    def _handle(self, frame: Frame) -> QPointF | None:
        """Beside the selection's last point."""
        rows = self.session.selection[-1:]
        x, y = self.session.projection.places(rows)
        if not frame.holds(x, y).any():
            return None
        return QPointF(frame.column(x[0]) + radii(self.session.document, rows, 1)[0] + 14, frame.line(y[0]))

    # The mouse and the keys

    def _weight_drag(self, at: QPointF) -> Callable[[], Drag] | None:
        """The drag that starts here, if this is the selection's handle or an end of its error bar."""
        session, frame = self.session, self.frame
        if (handle := self._handle(frame)) is None:
            return None
        if abs(at.x() - handle.x()) <= 6 and abs(at.y() - handle.y()) <= 9:
            return partial(gestures.weight_by_handle, session)
        projection = session.projection
        if len(session.selection) == 1 and (sigma := projection.sigmas(session.selection)) is not None:
            x, y = projection.values(session.selection)
            column = frame.column(projection.horizontal.place(x)[0])
            for cap in frame.line(projection.vertical.place(y + sigma * np.array([-1, 1]))):
                if abs(cap - handle.y()) > REACH and abs(at.x() - column) <= 6 and abs(at.y() - cap) <= 5:
                    return partial(gestures.weight_by_error_bar, self, float(cap))
        return None

    def pressed(self, at: QPointF, modifiers: Qt.KeyboardModifier) -> Press:
        press = super().pressed(at, modifiers)
        if modifiers & (Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier):
            return press
        rows, place = self.pick(at), self.frame.place(at.x(), at.y())
        if (weigh := self._weight_drag(at)) and (self.crowded or not len(rows)):
            press.click, press.start_drag = partial(self.session.say, "Drag up or down to change the weight."), weigh
        elif len(rows) and not self.session.view.locked:
            press.start_drag = partial(gestures.move_points, self, rows)
        else:
            press.start_drag = partial(gestures.pan, self)
            if not len(rows) and self.frame.holds(*place):
                press.click = partial(points.add, self.session, *place)
        return press

    def hovered(self, at: QPointF) -> None:
        self._pointer = at
        session, frame, rows = self.session, self.frame, self.pick(at)
        weighs = self._weight_drag(at) and (self.crowded or not len(rows))
        session.point_at(rows[:0] if weighs else rows)
        place = frame.place(at.x(), at.y())
        if weighs:
            shape = Qt.CursorShape.SizeVerCursor
        elif len(rows):
            shape = Qt.CursorShape.PointingHandCursor if session.view.locked else Qt.CursorShape.OpenHandCursor
        else:
            adds = frame.holds(*place) and not session.view.locked
            shape = Qt.CursorShape.CrossCursor if adds else Qt.CursorShape.ArrowCursor
        self.viewport().setCursor(shape)
        self._read_curve()

    def _read_curve(self) -> None:
        session, frame, at = self.session, self.frame, self._pointer
        if at is None or session.gesture:
            self.read.emit("")
        else:
            self.read.emit(curve_readout(session.projection, frame, *frame.place(at.x(), at.y()), session.fitter.fresh))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        super().mouseReleaseEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._tabbed_to = event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        self.viewport().update()

    focusOutEvent = focusInEvent

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self._read_curve()
        super().leaveEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        at, frame = event.position(), self.frame
        notches = float(np.clip((event.angleDelta().y() or event.angleDelta().x()) / 120, -10, 10))
        if self.press or not notches:
            return
        if among(self.pick(at), self.session.selection).any() or self._weight_drag(at):
            points.reweight(self.session, notches)
        else:
            # Over an axis, only that axis zooms.
            self.zoom(_ZOOM_A_NOTCH**notches, at, x=at.x() >= frame.left, y=at.y() <= frame.top + frame.height)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (arrow := _ARROWS.get(Qt.Key(event.key()))) is None or self.press:
            super().keyPressEvent(event)
            return
        pixels = np.array(arrow) * (10 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        if len(self.session.selection):
            points.nudge(self.session, *np.subtract(self.frame.place(*pixels), self.frame.place(0, 0)).tolist())
        else:
            drag = gestures.pan(self)
            drag.move(*(-20 * pixels))
            drag.finish()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        rows = self.pick(QPointF(event.pos()))
        if not among(rows, self.session.selection).all():
            self.session.select(rows)
        self.menu_wanted.emit(event.globalPos())
