"""Which columns to show first."""

import re
from collections.abc import Sequence

import numpy as np

from core.document.column import Column

_INDEX = re.compile(
    r"(?:row|line|record|rec|sample|scan|point|pt|obs\w*|item|run|trial|index|idx|id|seq\w*|unnamed: 0|rownames|i|n)?"
    r"[ _.]?(?:#|№|n°|no\.?|nr\.?|num(?:ber)?|id|index)?",
    re.IGNORECASE,
)
_TIME = re.compile(r"(?:elapsed|rel\w*|unix)?[ _]?(?:time|elapsed|t|zeit|epoch)(?:[ _]?(?:s|ms|sec|stamp))?", re.I)


def holds_numbers(column: Column) -> bool:
    return column.labels is None and not np.isnan(column.values.array).all()


def default_axes(columns: Sequence[Column], unnamed: set[int]) -> tuple[int, int]:
    """Needs two columns with numbers. `unnamed` are those that the header leaves blank."""
    numeric = [place for place, column in enumerate(columns) if holds_numbers(column)]
    xs, ys = ([p for p in numeric if re.fullmatch(f"{axis}1?", columns[p].name, re.IGNORECASE)] for axis in "xy")
    if xs and ys and (len(numeric) == 2 or not any(column.clock or _TIME.fullmatch(column.name) for column in columns)):
        return xs[0], ys[0]

    clocks = {place for place in numeric if columns[place].clock}
    filled = {place: int(np.isfinite(columns[place].values.array).sum()) for place in numeric}
    counters = {p for p in numeric if (p in unnamed or _INDEX.fullmatch(columns[p].name)) and _is_counter(columns[p])}
    places = _without(numeric, {place for place in numeric if _is_constant(columns[place])}, keep=2)
    places = _without(places, counters - clocks, keep=2)
    places = _without(places, {place for place in places if filled[place] < max(filled.values()) / 20}, keep=2)
    settings = {p for p in places if p and columns[p - 1].labels is not None and filled[p] < max(filled.values()) / 2}
    places = _without(places, settings, keep=2)  # listed beside the first rows
    if len(numeric) > 3 and (clocks or any(_is_sampling_time(columns[place]) for place in places)):
        places = _without(places, {place for place in places if _is_flag_or_setpoint(columns[place])}, keep=2)
    x, following = places[:2]
    timed = following in clocks or (len(places) > 2 and _is_sampling_time(columns[following]))
    if timed and x not in clocks and (len(places) == 2 or _is_counter(columns[x])):
        x = following
    others = [p for p in places if p != x and p not in clocks] or _without([p for p in numeric if p != x], clocks)
    others = _without(others, set(range(x)))
    is_time = _is_elapsed_time if x in clocks else _is_sampling_time
    others = _without(others, {place for place in others if is_time(columns[place])})
    return x, others[0]


def _without(places: list[int], unwanted: set[int], keep: int = 1) -> list[int]:
    """All the places, if too few would be left."""
    kept = [place for place in places if place not in unwanted]
    return kept if len(kept) >= keep else places


def _is_elapsed_time(column: Column) -> bool:
    named = _TIME.fullmatch(column.name) or re.search(r"time\b|\bdate\b", column.name, re.IGNORECASE)
    return column.name not in ("T", "Ts") and bool(named) and not (np.diff(column.values.array) < 0).any()


def _is_sampling_time(column: Column) -> bool:
    """Whether it ticks evenly, unlike a time that was measured."""
    steps = np.diff(column.values.array[:1000])
    return len(steps) >= 20 and _is_elapsed_time(column) and bool(np.ptp(steps) < steps.mean() / 20)


def _is_flag_or_setpoint(column: Column) -> bool:
    """Whether it keeps to a few levels, as a log's flags and a thermostat's temperature do."""
    values = column.values.array
    levels = np.unique(values[:: len(values) // 1000 + 1])
    if column.clock or not 1 < len(levels) <= min(10, len(values) / 4):
        return False
    return bool((not column.unit and (levels == np.round(levels)).all()) or np.ptp(levels) < abs(levels[0]) / 50)


def _is_constant(column: Column) -> bool:
    values = column.values.array
    return len(values) > 1 and bool(np.fmin.reduce(values) == np.fmax.reduce(values))


def _is_counter(column: Column) -> bool:
    """Whether it mostly rises by one, as row numbers do even after some rows are removed."""
    values = column.values.array[:1000]
    values = values[~np.isnan(values)]
    steps = np.diff(values)
    return bool((values == np.round(values)).all() and (steps > 0).all() and (steps == 1).sum() >= len(steps) / 2)
