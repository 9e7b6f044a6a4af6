"""Telling a click from a drag. Only distance counts, so a shaky or slow click is still a click."""

import math
from collections.abc import Callable

from core.records import MutableRecord, Record

SLOP = 5  # pixels


def _nothing() -> None:
    pass


class Drag(Record):
    move: Callable[[float, float], None]  # gets the pixels to the right of, and below, the press
    finish: Callable[[], None] = _nothing
    cancel: Callable[[], None] = _nothing


class Press(MutableRecord):
    """From a button going down until it comes up."""

    x: float
    y: float
    click: Callable[[], None]
    start_drag: Callable[[], Drag]
    drag: Drag | None = None

    def move(self, x: float, y: float) -> None:
        if self.drag is None and math.hypot(x - self.x, y - self.y) > SLOP:
            self.drag = self.start_drag()
        if self.drag:
            self.drag.move(x - self.x, y - self.y)

    def release(self) -> None:
        if self.drag:
            self.drag.finish()
        else:
            self.click()
