"""From a column of dates and clock times to elapsed time."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from core.arrays import BLOCK, Floats
from core.document.column import SECONDS_IN, Clock
from core.files.importing.cells import timestamps as forms
from core.files.importing.cells.timestamps import DAY, SECOND, Timestamps
from core.files.importing.table import Ambiguous, Note, Option
from core.progress import checkpoint
from core.records import Record, field

_EPOCH = datetime(1970, 1, 1)
_HOUR = 3600 * SECOND
_MONTH = np.timedelta64(1, "M")
_CENTURY_PIVOT = 69  # two-digit years from here on lie in the 1900s, as in POSIX
_MIN_UNITS_IN_SPAN = 5  # so that the axis has several whole ticks
_EVEN_STEP_RATIO = 1.2  # of the longest step to the shortest: months differ by 11%
_ORDER_NAMES = {"dmy": "day/month/year", "mdy": "month/day/year", "ymd": "year/month/day"}
_DATES_THAT_SHOW_ORDER = 8  # fewer could be in sequence by chance


class Timeline(Record):
    values: Floats
    clock: Clock | None  # None if no cell could be read
    order: str | None = None  # where there was a choice
    notes: list[Note] = field(default_factory=list)


def has(stamps: Timestamps, flag: int) -> bool:
    return bool((stamps["form"] & flag).any())


def with_times(dates: Timestamps, times: Timestamps) -> Timestamps:
    """Join a column of dates and one of clock times. A date that is written only when it changes carries on."""
    rows = np.arange(len(dates))
    joined = dates[np.maximum.accumulate(np.where(dates["form"] > 0, rows, 0))]
    joined["time"] = times["time"]
    joined["form"] = np.where((joined["form"] > 0) & (times["form"] > 0), joined["form"] | times["form"], 0)
    return joined


def timeline(stamps: Timestamps, heading: str, order: str | None, cite: Callable[[int], str]) -> Timeline:
    """`cite` quotes a row's cell and line, for messages."""
    dated = has(stamps, forms.DATE)
    if dated:
        open_to_doubt = ((stamps["form"] & (forms.DATE | forms.YEAR_FIRST)) == forms.DATE).any()
        order, notes = _order(stamps, heading, cite) if open_to_doubt and not order else (order, [])
        days = _days(stamps, order or "ymd")
        times = stamps["time"]
        order = order if open_to_doubt else None
    else:
        times, notes = _clock_times(stamps, heading)
        days = np.where(stamps["form"] > 0, 0.0, np.nan)
        order = None
    valid = ~np.isnan(days)
    if not valid.any():
        return Timeline(days, None)
    moments = np.nan_to_num(days, copy=False).astype(np.int64)
    moments *= DAY
    moments += times
    # Durations that start below zero count from an event, which is the origin that their author means.
    origin = 0 if has(stamps, forms.NEGATIVE) else int(moments.min(where=valid, initial=np.iinfo(np.int64).max))
    moments -= origin
    unit = _unit(int(np.abs(moments).max(where=valid, initial=0)) / SECOND, timed=has(stamps, forms.TIME))
    values = np.divide(moments, SECONDS_IN[unit] * SECOND, out=days)
    values[~valid] = np.nan
    return Timeline(values, Clock(_EPOCH + timedelta(microseconds=origin), unit, dated), order, notes)


def _unit(span: float, timed: bool) -> str:
    """Days for dates alone, and otherwise the largest unit that fits into the span several times."""
    fitting = (unit for unit in ("d", "h", "min") if span >= _MIN_UNITS_IN_SPAN * SECONDS_IN[unit] or not timed)
    return next(fitting, "s")


def _days(stamps: Timestamps, order: str) -> Floats:
    """Days since 1970, and NaN for dates that do not exist in this order."""
    days = np.empty(len(stamps))
    for start in range(0, len(stamps), 8 * BLOCK):
        checkpoint()
        part = stamps[start : start + 8 * BLOCK]
        fields, form = part["date"].astype(np.int64), part["form"]
        ordered = fields[:, [order.index(letter) for letter in "ymd"]]
        year, month, day = np.where((form & forms.YEAR_FIRST)[:, None] > 0, fields, ordered).T
        year = year + np.where(form & forms.SHORT_YEAR, np.where(year < _CENTURY_PIVOT, 2000, 1900), 0)
        months = ((year - 1970) * 12 + month - 1).astype("M8[M]")
        first, following = (starts.astype("M8[D]").astype(np.int64) for starts in (months, months + _MONTH))
        exists = (month >= 1) & (month <= 12) & (day >= 1) & (first + day <= following) & (year > 999) & (year < 9999)
        days[start : start + 8 * BLOCK] = np.where(exists & (form & forms.DATE > 0), first + day - 1, np.nan)
    return days


def _order(stamps: Timestamps, heading: str, cite: Callable[[int], str]) -> tuple[str, list[Note]]:
    """The order of day, month and year, by the strongest evidence that there is."""
    # Only the rows on either side of a change of date can tell.
    changes = np.flatnonzero((stamps["date"][1:] != stamps["date"][:-1]).any(axis=1))
    rows = np.unique(np.r_[0, changes, changes + 1, len(stamps) - 1])
    days = {order: _days(stamps[rows], order) for order in _ORDER_NAMES}
    readable = {order: int(np.isfinite(values).sum()) for order, values in days.items()}
    orders = [order for order in days if readable[order] == max(readable.values())]
    if len(orders) == 1 or not readable[orders[0]]:
        return orders[0], []
    if stated := re.search(r"\b([dmy])\1*[-/.]([dmy])\2*[-/.]([dmy])\3*\b", heading.lower()):
        orders = [order for order in orders if order == "".join(stated.groups())] or orders
    spans = {order: np.nanmax(days[order]) - np.nanmin(days[order]) for order in orders}
    # A short year comes first only where that brings the dates closer together.
    orders = [order for order in orders if order != "ymd" or all(spans[order] < spans[o] for o in orders[:-1])]
    if has(stamps, forms.DOTTED) and "dmy" in orders:
        orders = [order for order in orders if order != "mdy"]
    differing = np.flatnonzero(
        np.any([np.nan_to_num(days[order]) != np.nan_to_num(days[orders[0]]) for order in orders], axis=0)
    )
    if not len(differing):
        return orders[0], []
    where = cite(int(rows[differing[0]]))
    if not any(spans[order] for order in orders):  # one day: the elapsed times are the same either way
        likely = ["mdy" if has(stamps, forms.TWELVE_HOUR) and "mdy" in orders else orders[0]]
    else:
        likely = _in_sequence({order: days[order] for order in orders}, stamps["time"][rows] / DAY)
    if len(likely) != 1:
        raise Ambiguous(
            f"The date {where} could be {' or '.join(_ORDER_NAMES[order] for order in orders)}.",
            Option.DATES,
            tuple(orders),
        )
    return likely[0], [Note(f"The date {where} was read as {_ORDER_NAMES[likely[0]]}.", Option.DATES)]


def _in_sequence(days: dict[str, Floats], times: Floats) -> list[str]:
    """The orders under which a log runs on through midnight or, failing that, many dates follow in turn."""
    steps = {order: np.diff((values + times)[np.isfinite(values)]) for order, values in days.items()}
    crossings = {order: steps[order][np.diff(values[np.isfinite(values)]) != 0] for order, values in days.items()}
    unbroken = [order for order, step in crossings.items() if len(step) and np.abs(step).max() <= 0.5]
    many = {order: step for order, step in crossings.items() if len(step) >= _DATES_THAT_SHOW_ORDER - 1}
    ordered = [order for order, step in many.items() if (step > 0).all() or (step < 0).all()]
    even = [o for o in ordered if np.abs(many[o]).max() <= _EVEN_STEP_RATIO * np.abs(many[o]).min()]
    return unbroken or even or ordered


def _clock_times(stamps: Timestamps, heading: str) -> tuple[NDArray[np.int64], list[Note]]:
    times, notes = stamps["time"].copy(), []
    rows = np.flatnonzero(stamps["form"])
    two_part = (stamps["form"] & forms.TWO_PART) > 0
    if two_part.any():
        stopwatch = not two_part[rows].all() and times[two_part].max() >= DAY  # 59:59, then 1:00:00
        time_of_day = times[rows[0]] >= _HOUR and times.max() < DAY
        named = set(re.findall(r"[a-z]+", heading.lower()))
        hours = bool(named & {"h", "hh", "hr", "hours"})
        if not hours and (stopwatch or named & {"min", "minutes", "s", "ss", "sec", "seconds"}):
            times[two_part] //= 60
        elif not hours and not time_of_day:
            notes.append(Note("Times such as 1:30 were read as hours and minutes. If not, head them (mm:ss)."))
    # Excel shortens times with fractions of a second to 59:59.9, which start over every hour.
    turn = _HOUR if has(stamps, forms.NO_HOURS) and times.max() < _HOUR else DAY
    steps = np.diff(times[rows])
    turns = steps < -turn // 2
    wraps_around = times.max() < turn or has(stamps, forms.ZONED)
    # Unsorted times also step back, but not always by so much.
    if turns.any() and wraps_around and (steps < -60 * SECOND).sum() == turns.sum():
        times[rows[1:]] += np.cumsum(turns) * turn
        notes.append(Note(f"The clock times pass {'midnight' if turn == DAY else 'the hour'}, and were counted on."))
    return times, notes
