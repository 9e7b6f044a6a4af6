"""The main plot under the mouse and the keys: adding, moving and weighting points."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QWheelEvent,
)

from core.arrays import NO_ROWS, among
from core.scene.readouts import curve_readout, point_card
from core.scene.series import Style
from core.scene.shapes import Frame
from core.series.renaming import Nameable, whole_series
from gui.plot import gestures
from gui.plot.card import paint_card
from gui.plot.fit_plot import FitPlot
from gui.plot.painter import rectangle
from gui.plot.pointer import Drag, Press
from gui.plot.points_plot import PICK_RADIUS
from gui.plot.scrolling import Burst, Scroll
from gui.state import naming, parameters, points, series
from gui.state.session import Change, Gesture, Session

_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
_ZOOM_A_NOTCH = 0.8
_PAN_A_NOTCH = 40  # pixels
_PAN_A_KEY = 20  # pixels
_SHIFT_FACTOR = 10  # how much further an arrow key goes with Shift
_HANDLE_TARGET, _CAP_TARGET = (6, 9), (6, 5)  # pixels to either side, and up or down, from which each can be grabbed
_ACTIVE_ADVANTAGE = 1  # pixels: of two points in one place, that of the active series is taken
_ITEM_RADIUS = 4  # pixels from which pyqtgraph's items can be grabbed
_SELECTING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier


class Canvas(FitPlot):
    menu_wanted = Signal(QPoint)
    name_wanted = Signal(object)  # a Nameable
    read = Signal(str)  # what lies under the pointer
    painting_notes = Signal(QPainter)  # for what others lay over the plot

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setObjectName("canvas")
        self.setAccessibleDescription("Press [ and ] to select a point, arrows to move it, + and − to weight it.")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._tabbed_to = False
        self._pointer: QPointF | None = None
        self._burst: Burst | None = None
        self.scene().setClickRadius(_ITEM_RADIUS)

    def refresh(self, change: Change) -> None:
        super().refresh(change)
        if Change.RESULT in change:
            self._read_curve()

    def paint_notes(self, painter: QPainter) -> None:
        super().paint_notes(painter)
        frame = self.frame
        if self.hasFocus() and self._tabbed_to:
            painter.setPen(self.colors("accent"))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(rectangle(frame))
        self.painting_notes.emit(painter)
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
        if (handle := self.weight_handle(frame)) is None:
            return None
        if _near(at, handle, _HANDLE_TARGET):
            return partial(gestures.weight_by_handle, session)
        projection = session.projection
        if len(session.selection) == 1 and (sigma := projection.sigmas(session.selection)) is not None:
            x, y = projection.values(session.selection)
            column = frame.pixel_x(projection.horizontal.place(x)[0])
            for cap in frame.pixel_y(projection.vertical.place(y + sigma * np.array([-1, 1]))):
                if abs(cap - handle.y()) > PICK_RADIUS and _near(at, QPointF(column, cap), _CAP_TARGET):
                    return partial(gestures.weight_by_error_bar, self, float(cap))
        return None

    def _grabs_item(self, at: QPointF, on_point: bool) -> bool:
        """Whether the pointer is on a movable pyqtgraph item. Only a target wins over a lone point."""
        kinds = (
            pg.TargetItem if on_point and not self.crowded else (pg.TargetItem, pg.InfiniteLine, pg.LinearRegionItem)
        )
        around = QRectF(at, at).adjusted(-_ITEM_RADIUS, -_ITEM_RADIUS, _ITEM_RADIUS, _ITEM_RADIUS)
        return any(isinstance(item, kinds) and item.movable for item in self.scene().items(around))

    def _series_in_legend(self, at: QPointF) -> tuple[Style, bool] | None:
        """A point that shows through the legend wins over it."""
        entry, on_symbol = (self.legend_entry_at(at) if self.session.styles else None) or (None, False)
        return (entry, on_symbol) if isinstance(entry, Style) and not len(self.pick(at)) else None

    def _renaming_at(self, at: QPointF) -> Callable[[], Nameable] | None:
        """What a double click here renames, if this is an axis's title or a series' name."""
        session, frame, line = self.session, self.frame, self.fontMetrics().height()
        if at.y() > frame.top + frame.height + line and at.x() >= frame.left:
            return partial(naming.axis, session, False)
        if at.x() < frame.left - line and at.y() <= frame.top + frame.height:
            return partial(naming.axis, session, True)
        if (entry := self._series_in_legend(at)) and not entry[1]:
            return partial(whole_series, session.split, entry[0].place)
        if self._on_own_name(at):
            return partial(whole_series, session.split, session.active)
        return None

    def _on_own_name(self, at: QPointF) -> bool:
        """Of too many series to draw together, the legend's first line names the active one."""
        if self.session.styles or len(self.session.split) < 2 or len(self.pick(at)):
            return False
        found = self.legend_entry_at(at)
        return found is not None and found[0].label == self.legend(self.shapes)[0].label

    def _other_under(self, at: QPointF) -> tuple[int, int] | None:
        """The series and the row of another series' point, if that is the nearest thing to take hold of."""
        if not self.session.others or self.session.adding:
            return None
        rows, frame = self.pick(at), self.frame
        if among(rows, self.session.selection).any() or self._weight_drag(at) or self._grabs_item(at, on_point=True):
            return None
        x, y = self.session.projection.places(rows)
        own = np.hypot(frame.pixel_x(x) - at.x(), frame.pixel_y(y) - at.y()) - _ACTIVE_ADVANTAGE
        return self.others.nearest(frame, at, self.devicePixelRatioF(), float(own.min(initial=PICK_RADIUS)))

    def _activate_under(self, at: QPointF) -> None:
        if found := self._other_under(at):
            self.session.activate(found[0], np.array([found[1]]))

    def select_elsewhere(self, box: Frame) -> bool:
        if found := self.others.within(box):
            self.session.activate(*found)
        return found is not None

    def pressed(self, at: QPointF, modifiers: Qt.KeyboardModifier) -> Press:
        self._burst = None
        if entry := self._series_in_legend(at):
            choose = partial(series.toggle_hidden, self.session) if entry[1] else self.session.activate
            return Press(at.x(), at.y(), partial(choose, entry[0].place), partial(gestures.scene_drag, self, at))
        if self._on_own_name(at):
            return Press(at.x(), at.y(), lambda: None, partial(gestures.scene_drag, self, at))
        if not modifiers & _SELECTING:
            self._activate_under(at)
        press = super().pressed(at, modifiers)
        if modifiers & _SELECTING:
            return press
        rows, place = self.pick(at), self.frame.place(at.x(), at.y())
        press.start_drag = partial(gestures.scene_drag, self, at)
        if self.session.adding and self.frame.holds(*place):
            press.click = partial(parameters.add_part, self.session, float(self.horizontal.value(place[0])))
        elif (weigh := self._weight_drag(at)) and (self.crowded or not len(rows)):
            press.click, press.start_drag = partial(self.session.say, "Drag up or down to change the weight."), weigh
        elif self._grabs_item(at, on_point=len(rows) > 0):
            press.click = partial(gestures.scene_click, self, at)
        elif len(rows) and not self.session.view.locked:
            press.start_drag = partial(gestures.move_points, self, rows)
        elif not len(rows) and self.frame.holds(*place) and not points.measured_are_selected(self.session):
            press.click = partial(points.add, self.session, *place)
        return press

    def hovered(self, at: QPointF) -> None:
        self._pointer = at
        gestures.scene_hover(self, at)
        session, frame, rows = self.session, self.frame, self.pick(at)
        if entry := self._series_in_legend(at):
            session.point_at(NO_ROWS)
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
            hint = "Click to work on this series, or double-click to rename it."
            self.read.emit("Click to hide or show this series." if entry[1] else hint)
            return
        if self._renaming_at(at):
            session.point_at(NO_ROWS)
            self.viewport().setCursor(Qt.CursorShape.ArrowCursor)
            self.read.emit("Double-click to rename.")
            return
        if self._other_under(at):
            rows, shape = NO_ROWS, Qt.CursorShape.OpenHandCursor
        elif session.adding:
            rows, shape = NO_ROWS, Qt.CursorShape.UpArrowCursor
        elif self._weight_drag(at) and (self.crowded or not len(rows)):
            rows, shape = NO_ROWS, Qt.CursorShape.SizeVerCursor
        elif self._grabs_item(at, on_point=len(rows) > 0):
            rows, shape = NO_ROWS, Qt.CursorShape.OpenHandCursor
        elif len(rows):
            shape = Qt.CursorShape.PointingHandCursor if session.view.locked else Qt.CursorShape.OpenHandCursor
        else:
            inside = frame.holds(*frame.place(at.x(), at.y()))
            adds = inside and not session.view.locked and not points.measured_are_selected(session)
            shape = Qt.CursorShape.CrossCursor if adds else Qt.CursorShape.ArrowCursor
        session.point_at(rows)
        self.viewport().setCursor(shape)
        self._read_curve()

    def _read_curve(self) -> None:
        session, frame, at = self.session, self.frame, self._pointer
        if at is None or session.gesture:
            self.read.emit("")
        else:
            self.read.emit(curve_readout(session.projection, frame, *frame.place(at.x(), at.y()), session.fitter.fresh))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (target := self._renaming_at(event.position())):
            self.cancel_press()
            self.name_wanted.emit(target())
        else:
            super().mouseDoubleClickEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        super().mouseReleaseEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._tabbed_to = event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.viewport().update()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self._read_curve()
        super().leaveEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        at, scroll, selection = event.position(), Scroll.of(event), self.session.selection
        if self._burst and not self._burst.takes(event, selection):
            self._burst = None
        if self.press or not (scroll.right or scroll.up):
            return
        if self._burst is None:
            weights = bool(scroll.heavier and (among(self.pick(at), selection).any() or self._weight_drag(at)))
            self._burst = Burst(weights, selection, at, time.monotonic())
        if self._burst.weights:
            if scroll.heavier:
                points.reweight(self.session, scroll.heavier)
        elif scroll.right:
            self.pan(_PAN_A_NOTCH * scroll.right, 0)
        else:
            self._zoom_at(at, _ZOOM_A_NOTCH**scroll.up)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            if not self.press and event.value() > -1:
                self._zoom_at(event.position(), 1 / (1 + event.value()))
            event.accept()
            return True
        return super().viewportEvent(event)

    def _zoom_at(self, at: QPointF, factor: float) -> None:
        """Over an axis, only that axis zooms."""
        self.zoom(factor, at, x=at.x() >= self.frame.left, y=at.y() <= self.frame.top + self.frame.height)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.session.arm_adding(False)
        if (arrow := _ARROWS.get(Qt.Key(event.key()))) is None or self.press:
            super().keyPressEvent(event)
            return
        pixels = np.array(arrow) * (_SHIFT_FACTOR if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        if len(self.session.selection):
            points.nudge(self.session, *np.subtract(self.frame.place(*pixels), self.frame.place(0, 0)).tolist())
        else:
            self.pan(*(-_PAN_A_KEY * pixels))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.cancel_press()
        self._activate_under(QPointF(event.pos()))
        rows = self.pick(QPointF(event.pos()))
        if not among(rows, self.session.selection).all():
            self.session.select(rows)
        self.menu_wanted.emit(event.globalPos())


def _near(at: QPointF, middle: QPointF, half_size: tuple[int, int]) -> bool:
    return abs(at.x() - middle.x()) <= half_size[0] and abs(at.y() - middle.y()) <= half_size[1]
