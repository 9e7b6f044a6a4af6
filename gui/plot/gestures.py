"""The drags of the main plot, each as one function from press to release."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent

from core.arrays import Rows, among
from core.document import edits
from core.document.document import Document
from core.records import replace
from gui.plot.plot import Plot
from gui.plot.pointer import Drag
from gui.plot.points_plot import PointsPlot
from gui.state.live_fit import MOST_MOVING
from gui.state.points import these
from gui.state.session import Gesture, Session

_PIXELS_TO_DOUBLE = 24  # the weight, by its handle
_MOST_DOUBLINGS = 40
_SHORTEST_BAR = 1e-4  # of its first length, so that the weight stays finite
_LEFT, _NONE = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton


def scene_click(plot: Plot, at: QPointF) -> None:
    _press_scene(plot, at)
    _send(plot, QEvent.Type.MouseButtonRelease, at, _LEFT, _NONE)


def scene_drag(plot: Plot, start: QPointF) -> Drag:
    """pyqtgraph's own drag: of the item at `start`, or else of the view.

    Its scene hears of the press only now, since it would take a slow click for a drag, and has no way to cancel one.
    """
    frame, at = plot.frame, start
    _press_scene(plot, start)
    plot.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)

    def move(right: float, down: float) -> None:
        nonlocal at
        at = start + QPointF(right, down)
        _send(plot, QEvent.Type.MouseMove, at, _NONE, _LEFT)

    def finish() -> None:
        _send(plot, QEvent.Type.MouseButtonRelease, at, _LEFT, _NONE)
        plot.viewport().unsetCursor()

    def cancel() -> None:
        move(0, 0)
        finish()
        plot.set_ranges(frame.x_range, frame.y_range)  # without the rounding of the steps there and back

    return Drag(move, finish, cancel)


def scene_hover(plot: Plot, at: QPointF) -> None:
    _send(plot, QEvent.Type.MouseMove, at, _NONE, _NONE)


def _press_scene(plot: Plot, at: QPointF) -> None:
    scene_hover(plot, at)  # which is when items claim the press
    _send(plot, QEvent.Type.MouseButtonPress, at, _LEFT, _LEFT)


def _send(plot: Plot, kind: QEvent.Type, at: QPointF, button: Qt.MouseButton, held: Qt.MouseButton) -> None:
    on_screen = plot.viewport().mapToGlobal(at)
    plot.send_to_scene(QMouseEvent(kind, at, on_screen, button, held, Qt.KeyboardModifier.NoModifier))


def move_points(plot: PointsPlot, grabbed: Rows) -> Drag:
    session, frame = plot.session, plot.frame
    if not among(grabbed, session.selection).all():
        session.select(grabbed)
    rows, start = session.selection, session.projection
    origin = frame.place(0, 0)

    def edit(right: float, down: float) -> Callable[[], Document]:
        x, y = np.subtract(frame.place(right, down), origin).tolist()
        plot.shift = 0.0 if start.follows_fit else x, y
        plot.redraw()
        return lambda: edits.set_values(start.document, rows, start.moved(rows, x, y))

    drag = _editing(session, Gesture.MOVE, f"Move {these(rows)}", edit)

    def cancel() -> None:
        plot.shift = 0.0, 0.0
        drag.cancel()

    return replace(drag, cancel=cancel)


def weight_by_handle(session: Session) -> Drag:
    rows, start = session.selection, session.document

    def edit(right: float, down: float) -> Callable[[], Document]:
        doublings = float(np.clip(-down / _PIXELS_TO_DOUBLE, -_MOST_DOUBLINGS, _MOST_DOUBLINGS))
        return partial(edits.scale_weights, start, rows, 2**doublings)

    return _editing(session, Gesture.WEIGHT, f"Weight {these(rows)}", edit)


def weight_by_error_bar(plot: PointsPlot, cap: float) -> Drag:
    """The end of the selected point's bar, at pixel line `cap`, follows the pointer: a shorter bar is heavier."""
    session, frame = plot.session, plot.frame
    rows, start = session.selection, session.projection
    y, sigma = start.values(rows)[1][0], start.sigmas(rows)
    assert sigma is not None

    def edit(right: float, down: float) -> Callable[[], Document]:
        length = abs(start.vertical.value(frame.place(0, cap + down)[1]) - y)
        return partial(edits.scale_weights, start.document, rows, max(length / sigma[0], _SHORTEST_BAR) ** -2)

    return _editing(session, Gesture.WEIGHT, "Weight point", edit)


def _editing(
    session: Session, gesture: Gesture, name: str, edit: Callable[[float, float], Callable[[], Document]]
) -> Drag:
    """One undo step, previewed at every move. A large selection is edited off the GUI thread until the release."""
    session.begin(name, gesture)
    large = len(session.selection) > MOST_MOVING
    latest: list[Callable[[], Document]] = []

    def move(right: float, down: float) -> None:
        if session.gesture is gesture:
            latest[:] = [edit(right, down)]
            if large:
                session.preview_later(latest[0])
            else:
                session.preview(latest[0]())

    def finish() -> None:
        if large and session.gesture is gesture:
            session.apply(name, latest[0]())
        session.commit()

    return Drag(move, finish, session.cancel)
