"""Notes on numbers that were read as written, but probably mean something else."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta

import numpy as np

from core.document.column import SECONDS_IN, Column

_DATE = re.compile(r"(?<![a-z])(?:dat(?:e|um)|fecha|time ?stamp)", re.IGNORECASE)
_NO_VALUE = re.compile(r"-?9{3,}\.9*0?|-9\.99e-29|-?9\.91?e\+37")


def doubtful_numbers(
    columns: Sequence[Column], axes: tuple[int, int], cite: Callable[[int, int], str]
) -> Iterator[str]:
    """`cite` words a cell, given its column and row."""
    for place in axes:
        column, values = columns[place], columns[place].values.array
        low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        if _DATE.search(column.name) and not (column.unit in SECONDS_IN or column.clock) and 2e4 < low <= high < 6e4:
            day = date(1899, 12, 30) + timedelta(int(low))
            yield f"“{column.name}” seems to hold a spreadsheet's serial dates, from {day}. They stay numbers, in days."
        for extreme in {low, high}:
            if _NO_VALUE.fullmatch(repr(extreme)) and _is_far_from_rest(column, extreme):
                yield f"{cite(place, int(np.argmax(values == extreme)))} may stand for a missing value, but is data."
    # One column can add up by chance, as 1, 2, 3 does.
    sums = [place for place, column in enumerate(columns) if _ends_in_sum(column)]
    if axes[1] in sums and (len(sums) > 1 or len(columns[0].values) > 5):
        yield f"{cite(axes[1], len(columns[0].values) - 1)} is the sum of the rows above. If it is a total, exclude it."


def _is_far_from_rest(column: Column, extreme: float) -> bool:
    values = column.values.array
    rest = values[(values != extreme) & ~np.isnan(values)]
    return len(rest) > 2 and bool(abs(extreme) < 1 or np.abs(rest - extreme).min() > np.ptp(rest))


def _ends_in_sum(column: Column) -> bool:
    values = column.values.array
    if len(values) < 4 or column.clock or not values[-1]:
        return False
    with np.errstate(all="ignore"):
        return bool(abs(np.sum(values[:-1], where=~np.isnan(values[:-1])) / values[-1] - 1) < 1e-6)
