"""Dates that are spread over columns of years, months, days and so on."""

import re
from collections.abc import Sequence

import numpy as np

from core.arrays import Floats
from core.document.column import Column
from core.files.importing.cells.timestamps import DATE, SECOND, TIME, TIMESTAMP, YEAR_FIRST, Timestamps

_FIELDS = ("y(?:ea)?r|yy|yyyy", "mo(?:n|nth)?|mm", "da?y|dd", "h(?:ou)?r|hh", "mi?n|minute|mm", "sec(?:ond)?|ss")
_RANGES = ((1000, 9998), (1, 12), (1, 31), (0, 24), (0, 59), (0, 60.999999))


def spread_dates(columns: Sequence[Column]) -> tuple[range, Timestamps] | None:
    """The places of such columns, and the moments that they give together."""
    start = next((p for p, column in enumerate(columns) if re.fullmatch(_FIELDS[0], column.name, re.I)), len(columns))
    fields: list[Floats] = []
    for column, name, (low, high) in zip(columns[start:], _FIELDS, _RANGES, strict=False):
        values = column.values.array
        whole = len(fields) == 5 or (values == np.floor(values)).all()
        if not (re.fullmatch(name, column.name, re.I) and whole and ((values >= low) & (values <= high)).all()):
            break
        fields.append(values)
    if len(fields) < 2:
        return None
    stamps = np.zeros(len(fields[0]), TIMESTAMP)
    stamps["date"] = np.column_stack([*fields, np.ones(len(stamps))][:3])
    stamps["time"] = np.round(SECOND * sum(part * size for part, size in zip(fields[3:], (3600, 60, 1), strict=False)))
    stamps["form"] = DATE | YEAR_FIRST | (TIME if len(fields) > 3 else 0)
    return range(start, start + len(fields)), stamps
