"""A plot of the table's rows, in which they can be hovered and selected: few as symbols, many as a cached image."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPen

from core.arrays import NO_ROWS, Floats, Rows, among, union
from core.files.typed_values import unknowns_to_mark
from core.records import replace
from core.scene.cloud import MOST_SYMBOLS, Cloud, draw_cloud, rows_within
from core.scene.points import radii
from core.scene.scene import Scene
from core.scene.shapes import Frame, Shape
from core.solver import distributions
from gui.plot.painter import under
from gui.plot.plot import Plot
from gui.plot.pointer import Drag, Press
from gui.state.session import Session
from gui.state.worker import Worker, gui_priority

PICK_RADIUS = 8  # pixels from which a point can be picked
_MOST_AT_ONCE = 50_000  # rows that a box can search within a frame
# After any of these, the release of the button may go to another window.
_INTERRUPTIONS = QEvent.Type.WindowDeactivate, QEvent.Type.WindowBlocked, QEvent.Type.Hide


class Placing(Protocol):
    """An immutable account of where each row lies."""

    def places(self, rows: Rows | slice | None = None) -> tuple[Floats, Floats]: ...


class PointsPlot(Plot):
    drag_cancelled = Signal()
    press: Press | None = None  # while the left button is down

    def __init__(
        self, name: str, session: Session, label_x: bool = True, compact: bool = False, link_name: str | None = None
    ) -> None:
        super().__init__(name, label_x, compact, link_name)
        self.session = session
        self.placing: Placing | None = None
        self.cloud: Cloud | None = None
        self._content: Scene | None = None
        self.shift = 0.0, 0.0  # of a large selection's image, while it is dragged
        self._drawn: tuple[object, Rows] = None, NO_ROWS  # what the cloud was placed by, and the rows it leaves out
        self._asked: list[object] = []
        self._band: QRectF | None = None
        self._worker, self._selector = Worker(self), Worker(self)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    # Drawing

    @property
    def crowded(self) -> bool:
        return len(self.session.document) > MOST_SYMBOLS

    @property
    def ghost_stands_still(self) -> bool:
        """So that it can be part of the backdrop. In a crowd that would bury it, and among slices it may move."""
        session = self.session
        return session.dragging_points and not self.crowded and len(session.document.fit.x) == 1

    def forget(self) -> None:
        """Drop an image, and a press, that no longer mean anything."""
        self._worker.cancel()
        self._selector.cancel()
        self.cloud, self._drawn, self._asked, self._content = None, (None, NO_ROWS), [], None
        self.cancel_press()

    def redraw(self) -> None:
        self._content = None
        super().redraw()

    @property
    def content(self) -> Scene:
        """The session's scene. It outlasts a pan or a zoom."""
        if self._content is None:
            session, fitter, what_if = self.session, self.session.fitter, self.session.what_if
            self._content = Scene(
                session.projection,
                self.symbol_rows(),
                fitter.pins.results,
                fitter.flagged,
                fitter.influential,
                session.selection,
                session.hover,
                style=session.styles[session.active] if session.styles else None,
                ghost=(what_if.ghost, what_if.label) if what_if.ghost and not self.ghost_stands_still else None,
                bands=distributions.is_loaded(),
                fresh=fitter.fresh,
                flags_fresh=fitter.reviewed,
                unknowns=unknowns_to_mark(session.view, session.projection.output),
            )
        return self._content

    def placing_key(self) -> object:
        """Something that stays the same object for as long as the rows stay where they are."""
        return self.placing

    def shading(self) -> tuple[object, Callable[[], Floats | None]]:
        """The same for the cloud's colours, and the work that gives them."""
        return None, lambda: None

    def symbol_rows(self) -> Rows:
        session = self.session
        if not self.crowded:
            return np.arange(len(session.document))
        few = [
            session.selection,
            self._drawn[1],
            session.fitter.worst_flagged,
            self.cloud.rows if self.cloud else NO_ROWS,
        ]
        rows = union(session.hover, *(each for each in few if len(each) <= MOST_SYMBOLS))
        return rows[rows < len(session.document)]

    def cloud_shapes(self, frame: Frame, fade: bool) -> list[Shape]:
        """The image as last drawn. A new one is asked for if it is out of date, and with `fade` looks so meanwhile."""
        if not self.crowded or self.placing is None:
            self.cloud = None
            return []
        if not self.session.gesture:
            self._ask_for_cloud(frame, self.placing)
        if self.cloud is None or self.cloud.picture is None:
            return []
        alpha = 0.35 if fade and self._drawn[0] is not self.placing_key() else 1.0
        chosen = [replace(self.cloud.selection, alpha=alpha, shift=self.shift)] if self.cloud.selection else []
        return [replace(self.cloud.picture, alpha=alpha), *chosen]

    def _ask_for_cloud(self, frame: Frame, placing: Placing) -> None:
        session, key, (shade_key, shade) = self.session, self.placing_key(), self.shading()
        document, selection, flagged = session.document, session.selection, session.fitter.flagged
        # Flags beyond the worst, which are symbols, go into the image.
        crowd = session.fitter.findings if len(flagged) > len(session.fitter.worst_flagged) else None
        flagged = flagged if crowd else NO_ROWS
        asked = [(frame, document.fit.x_range), key, shade_key, document.status, selection, crowd]
        if asked[:1] == self._asked[:1] and all(a is b for a, b in zip(asked[1:], self._asked[1:], strict=True)):
            return
        self._asked, ratio = asked, self.devicePixelRatioF()

        def work() -> Cloud:
            return draw_cloud(document, placing.places, frame, ratio, selection, flagged, shade())

        def done(cloud: Cloud) -> None:
            self.cloud, self._drawn = cloud, (key, selection)
            self.shift = self.shift if session.gesture else (0.0, 0.0)
            self.redraw()

        self._worker.submit(work, done, patient=self._drawn[0] is key)

    def paint_notes(self, painter: QPainter) -> None:
        super().paint_notes(painter)
        if self._band is not None:
            painter.setPen(QPen(self.colors("accent"), 1, Qt.PenStyle.DashLine))
            painter.setBrush(self.colors("accent", 0.1))
            painter.drawRect(self._band)

    # Picking

    @np.errstate(all="ignore")
    def pick(self, at: QPointF) -> Rows:
        """The row under the pointer, or none. A selected one wins over others that it overlaps."""
        frame, session = self.frame, self.session
        if self.placing is None or not frame.holds(*frame.place(at.x(), at.y())):
            return NO_ROWS
        rows = self.symbol_rows()
        if self.cloud and self.crowded:
            near = self.cloud.near(*frame.place(at.x(), at.y()), round(PICK_RADIUS * self.devicePixelRatioF()))
            rows = union(rows, near[near < len(session.document)])
        x, y = self.placing.places(rows)
        distance = np.hypot(frame.pixel_x(x) - at.x(), frame.pixel_y(y) - at.y())
        pick_radii = np.maximum(radii(session.document, rows, len(rows)) + 2, PICK_RADIUS)
        within = np.flatnonzero(distance <= pick_radii)
        ranks = distance[within] - (PICK_RADIUS if self.crowded else 2) * among(rows[within], session.selection)
        return rows[within[np.argsort(ranks, kind="stable")[:1]]]

    def choose(self, rows: Rows, adding: bool) -> None:
        selection = self.session.selection
        if adding and len(rows) and among(rows, selection).all():
            self.session.select(selection[selection != rows[0]])
        else:
            self.session.select(union(selection, rows) if adding else rows)

    def box_select(self, start: QPointF, adding: bool) -> Drag:
        def move(right: float, down: float) -> None:
            self._band = QRectF(start, start + QPointF(right, down)).normalized()
            self.viewport().update()

        def finish() -> None:
            band, frame = self._band, self.frame
            cancel()
            if band is not None and self.placing is not None:
                box = under(band, frame)
                find = partial(rows_within, self.placing.places, len(self.session.document), box)
                if len(self.session.document) > _MOST_AT_ONCE:
                    self._selector.submit(find, select)
                elif len(rows := find()) or adding or not self.select_elsewhere(box):
                    select(rows)

        def select(rows: Rows) -> None:
            self.session.select(union(self.session.selection, rows) if adding else rows)

        def cancel() -> None:
            self._band = None
            self.viewport().update()

        return Drag(move, finish, cancel)

    def select_elsewhere(self, box: Frame) -> bool:
        """For a box with none of the active series' points: whether another's were selected."""
        return False

    def pressed(self, at: QPointF, modifiers: Qt.KeyboardModifier) -> Press:
        """What a click, and what a drag, from this place would do."""
        adding = bool(modifiers & Qt.KeyboardModifier.ControlModifier)
        click = partial(self.choose, self.pick(at), adding or bool(modifiers & Qt.KeyboardModifier.ShiftModifier))
        return Press(at.x(), at.y(), click, partial(self.box_select, at, adding))

    def hovered(self, at: QPointF) -> None:
        self.session.point_at(self.pick(at))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.cancel_press()
        if event.button() == Qt.MouseButton.LeftButton:
            self.setFocus()
            self.press = self.pressed(event.position(), event.modifiers())

    mouseDoubleClickEvent = mousePressEvent

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons() & Qt.MouseButton.LeftButton:
            self.cancel_press()  # its release went elsewhere
        if self.press:
            self.press.move(event.position().x(), event.position().y())
        else:
            self.hovered(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (press := self.press):
            if press.drag is None:
                press.move(event.position().x(), event.position().y())
            self.press = None
            press.release()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.cancel_press()

    def viewportEvent(self, event: QEvent) -> bool:
        if self.press and event.type() in _INTERRUPTIONS:
            self.cancel_press()
        gui_priority.claim()
        return bool(super().viewportEvent(event))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Escape:
            event.ignore()
        elif self.press:
            self.cancel_press()
        else:
            self.session.select(NO_ROWS)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.session.point_at(NO_ROWS)

    def cancel_press(self) -> None:
        press, self.press = self.press, None
        if press and press.drag:
            self.drag_cancelled.emit()
            press.drag.cancel()
