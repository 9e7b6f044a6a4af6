"""The drags of the main plot, each as one function from press to release."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt

from core.arrays import Rows, among
from core.document import edits
from core.document.document import Document
from gui.plot.plot import Plot
from gui.plot.pointer import Drag
from gui.plot.points_plot import PointsPlot
from gui.state.live_fit import MOST_MOVING
from gui.state.points import these
from gui.state.session import Gesture, Session

_PIXELS_TO_DOUBLE = 24


def pan(plot: Plot) -> Drag:
    frame = plot.frame
    plot.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)

    def move(right: float, down: float) -> None:
        shifted = replace(frame, left=frame.left + right, top=frame.top + down)
        left, top = shifted.place(frame.left, frame.top)
        far, bottom = shifted.place(frame.left + frame.width, frame.top + frame.height)
        plot.set_ranges((left, far), (bottom, top))

    def cancel() -> None:
        move(0, 0)
        plot.viewport().unsetCursor()

    return Drag(move, plot.viewport().unsetCursor, cancel)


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
        return partial(edits.scale_weights, start, rows, 2 ** float(np.clip(-down / _PIXELS_TO_DOUBLE, -40, 40)))

    return _editing(session, Gesture.WEIGHT, f"Weight {these(rows)}", edit)


def weight_by_error_bar(plot: PointsPlot, cap: float) -> Drag:
    """The end of the selected point's bar, at pixel line `cap`, follows the pointer: a shorter bar is heavier."""
    session, frame = plot.session, plot.frame
    rows, start = session.selection, session.projection
    y, sigma = start.values(rows)[1][0], start.sigmas(rows)
    assert sigma is not None

    def edit(right: float, down: float) -> Callable[[], Document]:
        length = abs(start.vertical.value(frame.place(0, cap + down)[1]) - y)
        return partial(edits.scale_weights, start.document, rows, (sigma[0] / max(length, sigma[0] / 1e4)) ** 2)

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
