"""Where an axis has its ticks, and what they say."""

import math
from datetime import datetime, timedelta
from functools import lru_cache

import numpy as np

from core.document.column import SECONDS_IN, Clock
from core.formatting import powered, short
from core.records import Record
from core.scene.shapes import Axis

_CLOCK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200)
_DAY = 86400
_LEAST_PLAIN, _GREATEST_PLAIN = 1e-3, 1e4  # beyond these, the zeros are hard to count


class Ticks(Record):
    places: list[float]
    labels: list[str]
    title: str
    minor: tuple[float, ...] = ()


@lru_cache(maxsize=16)  # an axis that stands still is asked for in every frame in which the other moves
def ticks_of(axis: Axis, limits: tuple[float, float], pixels: float, room: float) -> Ticks:
    """`room` is the pixels that a short label needs."""
    low, high = limits
    count = max(pixels / room, 2)
    if axis.log and high - low > 0.9:
        return _logarithmic(axis, low, high, count)
    if axis.clock and not axis.log:
        try:
            return _calendar(axis, axis.clock, low, high, count / 1.2)
        except (OverflowError, ValueError):
            pass  # beyond the calendar, elapsed time is still a number
    low, high = axis.value(low), axis.value(high)
    step = max(_round_step((high - low) / count), axis.whole)
    if math.floor(high / step) <= math.ceil(low / step):  # one tick alone gives no scale
        step = max(_round_step(step / 2.5), axis.whole)
    values = np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step
    digits = math.floor(math.log10(max(abs(low), abs(high)))) - math.floor(math.log10(step)) + 1
    if digits <= 6 or axis.downward or not len(values):
        shown = -values if axis.downward else values
        return Ticks(axis.place(values).tolist(), _labels(shown.tolist(), step, digits), axis.title)
    coarse = 10.0 ** math.ceil(math.log10(high - low))
    base = math.floor(values[0] / coarse) * coarse
    offsets = (np.round((values - base) / step) * step).tolist()
    title = f"{axis.title} {'−' if base > 0 else '+'} {short(abs(base), min(digits, 15))}"
    return Ticks(axis.place(values).tolist(), _labels(offsets, step, 4), title)


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least * 0.999)


def _labels(values: list[float], step: float, digits: int) -> list[str]:
    if step >= 1e-5 and max(map(abs, values), default=0) < 1e7:
        decimals = max(-math.floor(math.log10(step) + 1e-9), 0)
        return [f"{value + 0.0:.{decimals}f}".replace("-", "−") for value in values]
    return [_scientific(value, max(digits, 1)) if value else "0" for value in values]


def _scientific(value: float, digits: int) -> str:
    mantissa, _, exponent = f"{value:.{digits}e}".partition("e")
    return powered(f"{mantissa.rstrip('0').rstrip('.')}e{int(exponent)}".replace("-", "−"))


def _logarithmic(axis: Axis, low: float, high: float, count: float) -> Ticks:
    low, high = max(low, -300), min(high, 300)
    stride = max(math.ceil((high - low) / count), 1)
    decades = [d for d in range(math.floor(low), math.ceil(high) + 1) if d % stride == 0]
    factors = (1, 2, 5) if 2.5 * (high - low) <= count or high - low < 1.5 else (1,)
    values = [f * 10.0**d for d in decades for f in factors if low <= d + math.log10(f) <= high]
    minor = [d + math.log10(f) for d in decades for f in range(2, 10)] if high - low < count / 1.5 else []
    plain = all(_LEAST_PLAIN <= value <= _GREATEST_PLAIN for value in values)  # one axis keeps to one form
    labels = [f"{value:g}" if plain else _scientific(value, 1) for value in values]
    return Ticks([math.log10(v) for v in values], labels, axis.title, tuple(m for m in minor if low <= m <= high))


def _calendar(axis: Axis, clock: Clock, low: float, high: float, count: float) -> Ticks:
    first, last = clock.moment(low), clock.moment(high)
    least = (high - low) * SECONDS_IN[clock.unit] / count
    if least > 14 * _DAY and clock.dated:
        months = next((m for m in (1, 2, 3, 6) if m * 30.4 * _DAY >= least), 0)
        months = months or 12 * max(int(_round_step(least / (365 * _DAY))), 1)
        numbers = range(first.year * 12 // months * months, last.year * 12 + last.month, months)
        moments = [datetime(number // 12, number % 12 + 1, 1) for number in numbers]
        shown = slice(4 if months >= 12 else 7)
    else:
        steps = (*_CLOCK_STEPS, _DAY, 2 * _DAY, 7 * _DAY, 14 * _DAY, _round_step(least / _DAY) * _DAY)
        step = max(_round_step(least), 1e-3) if least < 0.5 else next(s for s in steps if s >= least)
        midnight = first.replace(hour=0, minute=0, second=0, microsecond=0)
        start = math.ceil((first - midnight).total_seconds() / step)
        moments = [midnight + timedelta(seconds=step * k) for k in range(start, start + int(count) + 2)]
        several_days = (last - first).total_seconds() > _DAY and clock.dated
        shown = slice(10) if step >= _DAY else slice(5 if several_days else 11, 16 if step >= 60 else 19)
        shown = slice(14, 23) if step < 1 else shown
    moments = [at for at in moments if first <= at <= last]
    title = axis.title
    if shown.start and moments and clock.dated:
        # What the labels leave out of the first tick.
        title += f" ({moments[0].isoformat(' ', 'seconds')[: {5: 4, 11: 10}.get(shown.start, 19)]})"
    return Ticks(
        [clock.elapsed(at) for at in moments], [at.isoformat(" ", "milliseconds")[shown] for at in moments], title
    )
