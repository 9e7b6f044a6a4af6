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

    def narrowed(places: list[int], unwanted: set[int], least: int) -> list[int]:
        kept = [place for place in places if place not in unwanted]
        return kept if len(kept) >= least else places

    clocks = {place for place in numeric if columns[place].clock}
    counters = {p for p in numeric if (p in unnamed or _INDEX.fullmatch(columns[p].name)) and _counts(columns[p])}
    places = narrowed(numeric, {place for place in numeric if _is_constant(columns[place])}, 2)
    places = narrowed(places, counters - clocks, 2)
    x = (
        places[1]
        if places[1] in clocks and places[0] not in clocks and (len(places) == 2 or _counts(columns[places[0]]))
        else places[0]
    )
    others = narrowed([place for place in places if place != x], {p for p in places if p < x} | clocks, 1)
    if all(place in clocks for place in others):
        others = narrowed([place for place in numeric if place != x], clocks, 1)
    if x in clocks:
        others = narrowed(others, {place for place in others if _is_elapsed_time(columns[place])}, 1)
    return x, others[0]


def _is_elapsed_time(column: Column) -> bool:
    return column.name != "T" and bool(_TIME.fullmatch(column.name)) and bool((np.diff(column.values.array) >= 0).all())


def _is_constant(column: Column) -> bool:
    values = column.values.array
    return len(values) > 1 and bool(np.fmin.reduce(values) == np.fmax.reduce(values))


def _counts(column: Column) -> bool:
    """Whether it holds rising whole numbers, as row numbers do even after rows are removed."""
    values = column.values.array[:1000]
    values = values[~np.isnan(values)]
    return bool((values == np.round(values)).all() and (np.diff(values) > 0).all())
