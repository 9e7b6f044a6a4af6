"""Dates written as plain numbers: over columns of years, months and days, or as a spreadsheet's serial dates."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

import numpy as np

from core.arrays import Floats
from core.document.column import SECONDS_IN, Column
from core.files.importing.cells.timestamps import DATE, SECOND, TIME, TIMESTAMP, YEAR_FIRST, Timestamps
from core.files.importing.table import Note

_FIELDS = ("y(?:ea)?r|yy|yyyy", "mo(?:n|nth)?|mm", "da?y|dd", "h(?:ou)?r|hh", "mi?n|minute|mm", "sec(?:ond)?|ss")
_DATE = re.compile(r"(?<![a-z])(?:dat(?:e|um)|fecha|time ?stamp)", re.IGNORECASE)
_SERIAL_DATES = 20_000, 60_000  # 1954 to 2064
_RECORDED_YEARS = 1600, 2200
_RANGES = ((1000, 9998), (1, 12), (1, 31), (0, 24), (0, 59), (0, 60.999999))


def spread_dates(columns: Sequence[Column]) -> tuple[range, Timestamps] | None:
    """The places of such columns, and the moments that they give together."""
    names = [column.name for column in columns]
    if _are_year_and_month(columns[:2]):
        names[:2] = "year", "month"
    start = next((place for place, name in enumerate(names) if re.fullmatch(_FIELDS[0], name, re.I)), len(columns))
    fields: list[Floats] = []
    for column, name, spelling, (low, high) in zip(columns[start:], names[start:], _FIELDS, _RANGES, strict=False):
        values = column.values.array
        whole = len(fields) == 5 or (values == np.floor(values)).all()
        if not (re.fullmatch(spelling, name, re.I) and whole and ((values >= low) & (values <= high)).all()):
            break
        fields.append(values)
    if len(fields) < 2:
        return None
    stamps = np.zeros(len(fields[0]), TIMESTAMP)
    stamps["date"] = np.column_stack([*fields, np.ones(len(stamps))][:3])
    stamps["time"] = np.round(SECOND * sum(part * size for part, size in zip(fields[3:], (3600, 60, 1), strict=False)))
    stamps["form"] = DATE | YEAR_FIRST | (TIME if len(fields) > 3 else 0)
    return range(start, start + len(fields)), stamps


def _are_year_and_month(columns: Sequence[Column]) -> bool:
    """Whether two columns, under any headings, count the months through a new year."""
    years, months = (column.values.parts[0] for column in columns)
    if not (
        _RECORDED_YEARS[0] <= years.min() < years.max() <= _RECORDED_YEARS[1] and 1 <= months.min() < months.max() <= 12
    ):
        return False
    return bool(np.median(np.diff(12 * years + months)) == 1)


def serial_dates(column: Column) -> Iterator[Note]:
    if not _DATE.search(column.name) or column.unit in SECONDS_IN or column.clock:
        return
    low, high = float(np.fmin.reduce(column.values.array)), float(np.fmax.reduce(column.values.array))
    if _SERIAL_DATES[0] < low <= high < _SERIAL_DATES[1]:
        day = date(1899, 12, 30) + timedelta(int(low))
        yield Note(
            f"“{column.name}” seems to hold a spreadsheet's serial dates, from {day}. They stay numbers, in days."
        )
