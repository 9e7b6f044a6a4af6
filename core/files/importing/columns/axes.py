"""Which column is x, and which could be y."""

import re
from collections.abc import Sequence

import numpy as np

from core.arrays import Floats, finite
from core.document.column import SECONDS_IN, Column, is_unnamed
from core.files.importing.cells.units import is_time_name

_INDEX = re.compile(
    r"(?:row|line|record|rec|sample|scan|point|pt|obs\w*|item|run|trial|index|idx|id|seq\w*|unnamed: 0|rownames|i|n)?"
    r"[ _.]?(?:#|№|n°|no\.?|nr\.?|num(?:ber)?|id|index)?|s[lr]?[./ ]+no?\.?",
    re.IGNORECASE,
)
_COUNT = re.compile(r"cycle|reading|counter|frame|\b(?:no|nr|number)\b", re.IGNORECASE)  # x, unless a time follows
_CALENDAR = re.compile(r"y(?:ea)?r|mo(?:n|nth)?|da?y|doy|h(?:ou)?r", re.IGNORECASE)
_TEMPERATURE = re.compile(r"(?i:temp)|°|℃|^T$")
_SECONDS = {"µs": 1e-6, "us": 1e-6, "ms": 1e-3, "sec": 1, **SECONDS_IN, "yr": 365.25 * 86400}

_EXAMINED = 1000  # rows
_MIN_TICKS = 20  # even steps that tell a sampling time or a counter from a measurement
_TICK_JITTER = 0.05  # of the mean step
_CLOCK_DRIFT = 0.02  # of the span: a decimal year follows the calendar about so closely
_NEARLY_EMPTY = 1 / 20  # of the fullest column
_MAX_LEVELS, _ROWS_PER_LEVEL = 10, 4  # of a flag or a setpoint
_SETPOINT_SPREAD = 0.02  # relative
_HELD_DEGREES = 1.0  # an incubator keeps within this range
_MIN_RUN = 3  # rows: shorter runs appear in any unsorted column


def holds_numbers(column: Column) -> bool:
    return column.numeric and len(column.values) > 0


def default_axes(columns: Sequence[Column], unnamed: set[int]) -> tuple[int, list[int]]:
    """Needs two columns with numbers. `unnamed` are those that the header leaves blank."""
    numeric = [place for place, column in enumerate(columns) if holds_numbers(column)]
    xs, ys = ([p for p in numeric if re.fullmatch(rf"{axis}\d*", columns[p].name, re.IGNORECASE)] for axis in "xy")
    named = xs and ys and all(columns[p].name[1:] in ("", "1") for p in (xs[0], ys[0]))
    if named and (len(numeric) == 2 or not any(column.clock or is_time_name(column.name) for column in columns)):
        return xs[0], ys if len(xs) == 1 else ys[:1]

    clocks = {place for place in numeric if columns[place].clock}
    filled = {place: int(np.isfinite(columns[place].values.array).sum()) for place in numeric}
    fullest = max(filled.values())
    places = _without(numeric, {place for place in numeric if _is_constant(columns[place])}, keep=2)
    places = _without(places, {p for p in numeric if _is_index(columns[p], p in unnamed)} - clocks, keep=2)
    places = _without(places, {place for place in places if filled[place] < _NEARLY_EMPTY * fullest}, keep=2)
    settings = {p for p in places if p and columns[p - 1].labels is not None and filled[p] < fullest / 2}
    places = _without(places, settings, keep=2)  # listed beside the first rows
    if len(numeric) > 3 and (clocks or any(_is_sampling_time(columns[place]) for place in places)):
        places = _without(places, {place for place in places if _is_flag_or_setpoint(columns[place])}, keep=2)
    x, following = places[:2]
    steps = np.diff(_head(columns[following]))
    scheduled = len(steps) >= _MIN_RUN and not np.ptp(steps)  # no measured time is exactly even
    counted_times = (scheduled or _COUNT.search(columns[x].name)) and _is_elapsed_time(columns[following])
    timed = following in clocks or (len(places) > 2 and (counted_times or _is_sampling_time(columns[following])))
    is_time = x in clocks or (following not in clocks and _is_elapsed_time(columns[x]))
    if timed and not is_time and (len(places) == 2 or _counting_step(columns[x])):
        x = following
    others = [p for p in places if p != x and p not in clocks] or _without([p for p in numeric if p != x], clocks)
    return x, responses(columns, x, _without(others, set(range(x))))


def responses(columns: Sequence[Column], x: int, candidates: list[int]) -> list[int]:
    """The candidates without those that only describe the run."""
    kept = _without(candidates, {place for place in candidates if _tells_time(columns[place], columns[x])})
    held = {place for place in kept if _is_held_temperature(columns[place])}
    return kept if all(_is_temperature(columns[place]) for place in kept) else _without(kept, held)


def run_numbers(x: Floats) -> Floats | None:
    """1, 2, … for each row, if x runs one way and then starts over from about its first value."""
    known = finite(x)
    rises, falls = known[1:] > known[:-1], known[1:] < known[:-1]
    if not (moves := rises | falls).any():
        return None
    first = int(np.argmax(moves))
    back = falls if rises[first] else rises
    if not 0 < np.count_nonzero(back) < len(known) / _MIN_RUN:
        return None
    restarts = np.flatnonzero(back) + 1
    with np.errstate(over="ignore"):
        near = np.abs(known[restarts] - known[0]) <= abs(known[first + 1] - known[first]) / 2
    if not near.all() or np.diff(np.r_[0, restarts, len(known)]).min() < _MIN_RUN:
        return None
    starts = np.flatnonzero(np.isfinite(x))[restarts]
    return np.searchsorted(starts, np.arange(len(x)), "right").astype(np.float64) + 1


def could_be_sigma(column: Column, y: Column) -> bool:
    """Whether it is positive, and mostly well below y."""
    sigma, values = column.values.parts[0], y.values.parts[0]
    return bool((sigma > 0).all() and np.mean(sigma < np.abs(values) / 2) > 1 / 2)


def _without(places: list[int], unwanted: set[int], keep: int = 1) -> list[int]:
    """All the places, if too few would be left."""
    kept = [place for place in places if place not in unwanted]
    return kept if len(kept) >= keep else places


def _head(column: Column) -> Floats:
    values = column.values.parts[0][:_EXAMINED]
    return np.asarray(values[np.abs(values) < 1e150])  # so that differences and products stay finite


def _is_index(column: Column, unnamed: bool) -> bool:
    """A blank heading or a single letter may also stand over a real x, so those must count in ones."""
    if unnamed or column.name.lower() in ("i", "n"):
        return _counting_step(column) == 1
    return bool(_INDEX.fullmatch(column.name) and _counting_step(column))


def _counting_step(column: Column) -> float:
    """The usual step of whole numbers that keep rising, even after some rows are removed. Otherwise 0."""
    if any(first % 1 > 0 for first in column.values.parts[0][:1].tolist()):
        return 0  # at once, since a table may have thousands of columns
    values = _head(column)
    if len(values) < 2 or (values % 1).any() or (steps := np.diff(values)).min() <= 0:
        return 0
    return float(steps.min()) if np.mean(steps == steps.min()) >= 1 / 2 else 0


def _is_elapsed_time(column: Column) -> bool:
    named = is_time_name(column.name) or re.search(r"time\b|\bdate\b", column.name, re.IGNORECASE)
    timed = column.unit in _SECONDS or (named and column.name not in ("T", "Ts"))
    return bool(timed) and not (np.diff(_head(column)) < 0).any()


def _ticks_evenly(column: Column) -> bool:
    steps = np.diff(_head(column))
    return len(steps) >= _MIN_TICKS and bool(np.ptp(steps) < _TICK_JITTER * steps.mean())


def _is_sampling_time(column: Column) -> bool:
    """Whether it ticks evenly, unlike a time that was measured."""
    return _is_elapsed_time(column) and _ticks_evenly(column)


def _tells_time(column: Column, x: Column) -> bool:
    """Whether it is a counter, a second clock or a part of the date, and so follows from x."""
    if (_is_elapsed_time if x.clock else _is_sampling_time)(column):
        return True
    if not column.unit and _counting_step(column) and (_COUNT.search(column.name) or _ticks_evenly(column)):
        return True
    if _CALENDAR.fullmatch(column.name) and (x.clock or _CALENDAR.fullmatch(x.name)):
        return True
    if x.unit not in _SECONDS or column.unit not in ("", *_SECONDS):
        return False
    if not len(values := _head(column)) == len(times := _head(x)) > _MIN_RUN:
        return False
    # A second clock runs at the rate of x, in some unit of time. Named columns must say that they are times.
    rates = [_SECONDS[x.unit] / seconds for seconds in _SECONDS.values()]
    unnamed = is_unnamed(column.name)
    timed = unnamed or _is_elapsed_time(column) or re.search(r"mill?is|micros|uptime|jd\b", column.name, re.IGNORECASE)
    return bool(timed) and any(np.ptp(values - rate * times) < _CLOCK_DRIFT * np.ptp(values) for rate in rates)


def _is_temperature(column: Column) -> bool:
    return bool(_TEMPERATURE.search(column.name) or column.unit in ("°C", "℃", "C", "°F", "K"))


def _is_held_temperature(column: Column) -> bool:
    """Whether it wavers or rests within a degree, and does not rise or fall throughout."""
    if not _is_temperature(column) or not len(steps := np.diff(_head(column))):
        return False
    spread = float(np.fmax.reduce(column.values.array)) - float(np.fmin.reduce(column.values.array))
    return spread <= _HELD_DEGREES and bool(steps.min() <= 0 <= steps.max())


def _is_flag_or_setpoint(column: Column) -> bool:
    """Whether it keeps to a few levels, which are whole numbers or lie close together."""
    values = column.values.array
    levels = np.unique(values[:: len(values) // _EXAMINED + 1])
    if column.clock or not 1 < len(levels) <= min(_MAX_LEVELS, len(values) / _ROWS_PER_LEVEL):
        return False
    whole = not column.unit and (levels == np.round(levels)).all()
    return bool(whole or np.ptp(levels) < _SETPOINT_SPREAD * abs(levels[0]))


def _is_constant(column: Column) -> bool:
    values = column.values.array
    return len(values) > 1 and bool(np.fmin.reduce(values) == np.fmax.reduce(values))
