"""A column's values as text."""

import math
from datetime import timedelta

from core.document.column import Clock, Column
from core.formatting import UNDEFINED, exact, short


def moment(clock: Clock, elapsed: float) -> str:
    """A date or a clock time, as finely as it needs."""
    try:
        at = clock.moment(elapsed) + timedelta(microseconds=500)  # isoformat cuts off, so this rounds
    except (OverflowError, ValueError):
        return UNDEFINED
    text = at.isoformat(" ", "milliseconds").removesuffix(".000")
    if clock.dated:
        return text.removesuffix(" 00:00:00") if clock.unit == "d" else text
    days = (at.date() - clock.origin.date()).days
    return text[11:] + (f" {days:+} d" if days else "")


def cell_text(column: Column, value: float, digits: int | None = None) -> str:
    """A value of a column: as a date if it is one, else to some digits or exactly. Empty if there is none."""
    if not math.isfinite(value):
        return ""
    return moment(column.clock, value) if column.clock else short(value, digits) if digits else exact(value)
