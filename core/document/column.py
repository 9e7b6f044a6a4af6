"""One named column of the table."""

from __future__ import annotations

import math
import re
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats
from core.document.block_array import BlockArray
from core.records import Record, replace

SECONDS_IN = {"s": 1, "min": 60, "h": 3600, "d": 86400}
UNNAMED = "column"  # and its number: the name of one that has no heading
RUNS = "block"  # the column in which the importer numbers stacked runs


def is_unnamed(name: str) -> bool:
    """Whether a name says only where its column stands, as “column 2” or a spreadsheet's “Column B” does."""
    return bool(re.fullmatch(rf"{UNNAMED} (?:\d+|[a-z])", name, re.IGNORECASE))


class Clock(Record):
    """How a column's numbers stand for moments: as time elapsed since `origin`."""

    origin: datetime  # naive; UTC where the file gave offsets
    unit: str  # a key of SECONDS_IN
    dated: bool = True  # False for clock times without a date, whose origin lies on 1970-01-01

    def moment(self, elapsed: float) -> datetime:
        return self.origin + timedelta(seconds=elapsed * SECONDS_IN[self.unit])

    def elapsed(self, moment: datetime) -> float:
        return (moment - self.origin).total_seconds() / SECONDS_IN[self.unit]


class Heading(NamedTuple):
    name: str
    unit: str = ""

    def __str__(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name


class Column(Record, eq=False):
    name: str  # unique in its table, and without the unit
    values: BlockArray  # float64 as the fit sees them; NaN where empty or unreadable
    measured: BlockArray  # as imported; NaN in rows added since
    unit: str = ""
    header: str = ""  # as the file has it, such as "Time (s)", if that differs from the name
    clock: Clock | None = None
    labels: NDArray[Any] | None = None  # the cells of a text column, in NumPy's StringDType
    formula: str = ""  # set where the values derive from other columns
    by_hand: bool = False  # made to be typed in, so that its values count as the measured ones
    imported_as: tuple[str, ...] = ()  # its first name and unit, if it was given others
    quantity: str = ""  # the name of an axis that it shares with other columns, if one was given
    label_names: tuple[tuple[str, str], ...] = ()  # values of a group column, each with the name given to its series

    @classmethod
    def of(cls, name: str, values: Floats, **details: Any) -> Column:
        cells = BlockArray.of(values)
        return cls(name, cells, cells, **details)

    @property
    def title(self) -> str:
        name = (
            re.sub(r"\^([23])(?![\d.])", lambda power: "²³"[power[1] == "3"], self.name) if self.formula else self.name
        )
        return str(Heading(name, self.unit))

    @cached_property
    def heading(self) -> Heading:
        return Heading(self.name, self.unit)

    @property
    def first_heading(self) -> Heading:
        """By which it is found in the next file of its kind."""
        return Heading(*self.imported_as) if self.imported_as else self.heading

    @cached_property
    def numeric(self) -> bool:
        """Whether it can be fitted: it has a number, or has no rows yet."""
        if self.labels is not None or not len(self.values):
            return self.labels is None
        return math.isfinite(self.values[0]) or any(np.isfinite(part).any() for part in self.values.parts)

    def is_moved(self, row: int) -> bool:
        return repr(self.values[row]) != repr(self.measured[row])  # as text, two NaN are the same

    def counted_in(self, unit: str) -> Column:
        """The same moments, as elapsed time in another unit."""
        if self.clock is None or self.clock.unit == unit:
            return self
        old, new = SECONDS_IN[self.clock.unit], SECONDS_IN[unit]
        values, measured = (BlockArray.of(cells.array * old / new) for cells in (self.values, self.measured))
        return replace(self, values=values, measured=measured, unit=unit, clock=replace(self.clock, unit=unit))
