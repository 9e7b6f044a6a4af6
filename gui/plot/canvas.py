"""The main plot under the mouse and the keys: adding, moving and weighting points."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QWheelEvent

from core.arrays import among
from core.scene.readouts import curve_readout, point_card
from core.scene.shapes import Frame
from gui.plot import gestures
from gui.plot.fit_plot import FitPlot
from gui.plot.furniture import paint_card
from gui.plot.painter import rectangle
from gui.plot.pointer import Drag, Press
from gui.plot.points_plot import REACH
from gui.state import points
from gui.state.session import Change, Gesture, Session

_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
_ZOOM_A_NOTCH = 0.8


class Canvas(FitPlot):
    menu_wanted = Signal(QPoint)
    read = Signal(str)  # what lies under the pointer

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setObjectName("canvas")
        self.setAccessibleDescription("Press [ and ] to select a point, arrows to move it, + and − to weight it.")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._tabbed_to = False
        self._pointer: QPointF | None = None

    def refresh(self, change: Change) -> None:
        super().refresh(change)
        if Change.RESULT in change:
            self._read_curve()

    def overlay(self, painter: QPainter, frame: Frame) -> None:
        super().overlay(painter, frame)
        if self.hasFocus() and self._tabbed_to:
            painter.setPen(self.colors("accent"))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(rectangle(frame))
        session = self.session
        weighting = session.gesture is Gesture.WEIGHT
        rows = session.selection if weighting else session.hover
        if len(rows) == 1 and (weighting or (self._pointer is not None and not self.press)):
            x, y = session.projection.places(rows)
            if frame.holds(x[0], y[0]):
                card = point_card(session.projection, int(rows[0]), session.fitter.fresh, session.fitter.flagged)
                paint_card(painter, frame, QPointF(frame.pixel_x(x[0]), frame.pixel_y(y[0])), card, self.colors)

    def _weight_drag(self, at: QPointF) -> Callable[[], Drag] | None:
        """The drag that starts here, if this is the selection's handle or an end of its error bar."""
        session, frame = self.session, self.frame
        if (handle := self.handle(frame)) is None:
            return None
        if abs(at.x() - handle.x()) <= 6 and abs(at.y() - handle.y()) <= 9:
            return partial(gestures.weight_by_handle, session)
        projection = session.projection
        if len(session.selection) == 1 and (sigma := projection.sigmas(session.selection)) is not None:
            x, y = projection.values(session.selection)
            column = frame.pixel_x(projection.horizontal.place(x)[0])
            for cap in frame.pixel_y(projection.vertical.place(y + sigma * np.array([-1, 1]))):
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
