"""What can be dragged on the main plot besides the points: the parameters' handles, and the edges of the fit range."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QPointF, QTimer
from PySide6.QtGui import QPainter

from core.formatting import short
from core.models.model import Grip
from core.models.settings import Limits
from gui.plot.canvas import Canvas
from gui.plot.card import paint_card
from gui.plot.handles import Handle, RangeEdges
from gui.state import fit_range, parameters
from gui.state.session import Change, Session
from gui.widgets.dragging import to_step

_MOVE_RANGE = "Move range"
_HANDLES_AT_ONCE = 10  # each takes up to a millisecond to make; any others follow after the paint


class ParameterHandles(QObject):
    """A drag fixes the parameter while the others refit. A click frees it."""

    def __init__(self, canvas: Canvas, session: Session) -> None:
        super().__init__(canvas)
        self._canvas, self._session = canvas, session
        self._handles: list[Handle] = []  # made as they are needed, and then reused
        self._grips: list[Grip] = []
        self._held: tuple[Handle, Grip] | None = None  # with the grip as it was when the drag began
        canvas.painting_notes.connect(self._paint_card)
        session.changed.connect(self.refresh)

    @property
    def shown(self) -> dict[str, Handle]:
        return {grip.parameter: handle for grip, handle in zip(self._grips, self._handles, strict=False)}

    @np.errstate(all="ignore")
    def refresh(self, change: Change) -> None:
        if not change & (Change.RESULT | Change.VIEW):
            return
        session, projection = self._session, self._session.projection
        if result := parameters.adjustable(session):
            self._grips = result.basis.grips(result.values)
        elif not self._held:  # a drag through values that cannot be fitted keeps its handle
            self._grips = []
        for _ in range(min(len(self._grips) - len(self._handles), _HANDLES_AT_ONCE)):
            self._add_handle()
        if len(self._handles) < len(self._grips):
            QTimer.singleShot(0, self, partial(self.refresh, Change.RESULT))
        fixed = session.document.fit.model.fixed_values
        for handle, grip in zip(self._handles, self._grips, strict=False):
            handle.sideways = grip.sideways
            handle.set_filled(grip.parameter in fixed)
            handle.set_place(float(projection.horizontal.place(grip.x)), float(projection.vertical.place(grip.y)))
        for number, handle in enumerate(self._handles):
            handle.set_visible(number < len(self._grips))

    def _add_handle(self) -> None:
        handle, number = Handle(self._canvas, math.nan, math.nan), len(self._handles)
        handle.began.connect(partial(self._begin, number))
        handle.moved.connect(self._move)
        handle.finished.connect(partial(self._end, True))
        handle.cancelled.connect(partial(self._end, False))
        handle.clicked.connect(partial(self._clicked, number))
        self._handles.append(handle)

    def _begin(self, number: int) -> None:
        if number < len(self._grips):
            self._held = self._handles[number], self._grips[number]
            parameters.begin_fixing(self._session, self._grips[number].parameter)

    @np.errstate(all="ignore")
    def _move(self, x: float, y: float) -> None:
        if self._held is None or not self._session.gesture:
            return
        grip, frame, projection = self._held[1], self._canvas.frame, self._session.projection
        value, beside = (
            grip.value_at(projection.horizontal.value(across), projection.vertical.value(up))
            for across, up in ((x, y), frame.place(frame.pixel_x(x) + 1, frame.pixel_y(y) + 1))
        )
        if math.isfinite(value):
            parameters.fix(self._session, grip.parameter, to_step(value, abs(beside - value)))

    def _end(self, keep: bool) -> None:
        self._held = None
        if keep:
            self._session.commit()
        else:
            self._session.cancel()
        self.refresh(Change.RESULT)

    def _clicked(self, number: int) -> None:
        name = self._grips[number].parameter
        if name in self._session.document.fit.model.fixed_values:
            parameters.free(self._session, name)
        else:
            self._session.say(f"Drag the handle to fix {name} there, while the other parameters refit.")

    def _paint_card(self, painter: QPainter) -> None:
        pairs = zip(self._handles, self._grips, strict=False)
        pointed = self._held or next((pair for pair in pairs if pair[0].hovered), None)
        if pointed is None or (result := self._session.fitter.result) is None:
            return
        (handle, grip), frame = pointed, self._canvas.frame
        if each := next((each for each in result.coefficients if each.name == grip.parameter), None):
            advice = "Esc cancels" if self._held else "Click to free it" if each.fixed else "Drag to fix it"
            lines = [f"{each.label} = {short(each.value, 6)} {each.unit}".strip(), advice]
            at = QPointF(frame.pixel_x(handle.place[0]), frame.pixel_y(handle.place[1]))
            paint_card(painter, frame, at, lines, self._canvas.colors)


class FitRange(QObject):
    def __init__(self, canvas: Canvas, session: Session) -> None:
        super().__init__(canvas)
        self._canvas, self._session = canvas, session
        self._ends: dict[float, float | None] = {}  # by their places, so that the edge that stays keeps every digit
        self.edges = edges = RangeEdges(canvas, 0, 0)
        edges.set_visible(False)
        edges.began.connect(partial(session.begin, _MOVE_RANGE))
        edges.moved.connect(self._move)
        edges.finished.connect(session.commit)
        edges.cancelled.connect(session.cancel)
        session.changed.connect(self.refresh)

    def refresh(self, change: Change) -> None:
        session, projection = self._session, self._session.projection
        if not change & (Change.RESULT | Change.VIEW) or session.gesture:
            return
        shown = fit_range.is_limited(session) and projection.shows_first_input
        self.edges.set_visible(shown)
        if shown:
            ends = session.document.fit.x_range
            places = self._place(ends[0], -math.inf), self._place(ends[1], math.inf)
            self._ends = dict(zip(places, ends, strict=True))
            self.edges.set_place(*places)

    def _place(self, end: float | None, if_open: float) -> float:
        place = if_open if end is None else float(self._session.projection.horizontal.place(end))
        return -math.inf if math.isnan(place) else place

    def _move(self, low: float, high: float) -> None:
        if self._session.gesture:
            ends: Limits = self._value(low), self._value(high)
            self._session.try_fit(_MOVE_RANGE, x_range=ends)

    def _value(self, place: float) -> float | None:
        if place in self._ends:
            return self._ends[place]
        frame, axis = self._canvas.frame, self._session.projection.horizontal
        value, beside = (float(axis.value(each)) for each in (place, frame.place(frame.pixel_x(place) + 1, 0)[0]))
        return to_step(value, beside - value)
