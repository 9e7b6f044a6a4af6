"""What a turn of the wheel, or a stroke on a trackpad, means."""

import time

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QWheelEvent

from core.arrays import Rows
from core.records import MutableRecord, Record
from gui.plot.pointer import SLOP
from gui.state.session import BURST_SECONDS

_NOTCH = 120  # Qt's eighths of a degree in one notch of a common wheel
_MOST_NOTCHES = 10  # in one event, so that a free-spinning wheel does not lose the data from view
_WITHIN_A_STROKE = Qt.ScrollPhase.ScrollUpdate, Qt.ScrollPhase.ScrollMomentum


class Scroll(Record):
    """One wheel event in notches, along its main direction only."""

    right: float
    up: float  # as the system would have the view move
    heavier: float  # as the fingers moved up, whichever way the system scrolls; 0 if they did not

    @classmethod
    def of(cls, event: QWheelEvent) -> "Scroll":
        right, up = (min(max(turn / _NOTCH, -_MOST_NOTCHES), _MOST_NOTCHES) for turn in event.angleDelta().toTuple())
        if abs(right) > abs(up):
            return cls(right, 0, 0)
        # Windows reports a pinch as the wheel with Ctrl.
        pinch = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if pinch or event.phase() == Qt.ScrollPhase.ScrollMomentum:
            return cls(0, up, 0)
        return cls(0, up, -up if event.inverted() else up)


class Burst(MutableRecord):
    """A run of wheel events. It keeps the meaning that it began with, whatever drifts under the pointer."""

    weights: bool  # the selection; or else it moves the view
    selection: Rows
    at: QPointF
    last_time: float

    def takes(self, event: QWheelEvent, selection: Rows) -> bool:
        """Whether the event belongs to this burst, which it then prolongs."""
        now, at = time.monotonic(), event.position()
        follows = now - self.last_time < BURST_SECONDS and (at - self.at).manhattanLength() <= 2 * SLOP
        self.at, self.last_time = at, now
        return (follows or event.phase() in _WITHIN_A_STROKE) and selection is self.selection
