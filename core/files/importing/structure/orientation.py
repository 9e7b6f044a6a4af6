"""Series that run along the rows, or wrap over them. They are written out again in columns."""

from collections.abc import Iterator
from itertools import takewhile, zip_longest

import numpy as np

from core.files.importing.cells.numerals import numeral
from core.files.importing.cells.splitting import is_value, tab_joined
from core.files.importing.cells.timestamps import is_timestamp
from core.files.importing.cells.units import is_time_name, name_and_unit
from core.files.importing.limits import MAX_COLUMNS, within
from core.files.importing.structure.layout import Layout
from core.files.importing.structure.selection import Selection
from core.progress import checkpoint

_MIN_AXIS = 3  # values: fewer rise or fall by chance
_MIN_UNLABELLED_ASPECT = 3  # of values in a row to rows: with no names, only the shape is evidence
_EVEN_STEPS = 0.05  # their spread, relative to their mean
_EXAMINED = 1000  # cells of a line


def runs_along_rows(layout: Layout, selection: Selection) -> bool:
    """Whether the first line holds values of x, and each other line is a series."""
    region, header = selection.region, selection.header
    named = 0 in region.signature.words
    if len(region.signature.values) < _MIN_AXIS or region.size > MAX_COLUMNS:
        return False
    if header.line is not None and named and _is_axis(layout.cells(header.line), region.size):
        return True
    first = layout.cells(region.start)
    if not named:
        wide = len(region.signature.values) >= _MIN_UNLABELLED_ASPECT * region.size
        return header.line is None and region.size > 1 and wide and _is_axis(first, region.size)
    second = layout.cells(min(region.start + 1, region.stop - 1))
    if region.size < 2 or _name(first) == _name(second):
        return False
    timed = any(is_time_name(name_and_unit(_name(row))[0]) and _is_axis(row, 0) for row in (first, second))
    return timed or (header.line is None and _is_axis(first, region.size))


def _is_axis(cells: list[str], rows: int) -> bool:
    """Whether the values rise or fall throughout, and are either evenly spaced or more than the rows."""
    values = [cell for cell in cells[len(_labels(cells)) :][:_EXAMINED] if cell]
    if len(set(values)) < max(len(values), _MIN_AXIS):
        return False
    if all(map(is_timestamp, values)):
        return len(values) > rows or len(values) > _MIN_AXIS
    numbers = [number.value(",") for cell in values if (number := numeral(cell))]
    with np.errstate(all="ignore"):
        steps = np.diff(numbers)
        if len(numbers) < len(values) or not ((steps > 0).all() or (steps < 0).all()):
            return False
        return len(values) > rows or bool(len(values) > _MIN_AXIS and np.ptp(steps) <= _EVEN_STEPS * abs(steps.mean()))


def _labels(cells: list[str]) -> list[str]:
    return list(takewhile(lambda cell: not is_value(cell), cells))


def _name(cells: list[str]) -> str:
    return next(filter(None, _labels(cells)), "")


def transposed(layout: Layout, selection: Selection) -> tuple[str, bool]:
    """The table with a line for each of its columns, and whether the first is a header."""
    region, header = selection.region, selection.header
    within(MAX_COLUMNS, region.size, "columns")
    rows = list(_rows(layout, selection))
    labels = min(region.signature.values)  # the cells before the first value name the series
    if header.line is not None:
        rows.insert(0, [heading.text for heading in header.headings])
    names = [[next(filter(None, row[:labels]), "") for row in rows]] if labels else []
    lines = [*names, *zip_longest(*(row[labels:] for row in rows), fillvalue="")]
    return "\n".join(map(tab_joined, lines)), bool(labels)


def unwrapped(layout: Layout, selection: Selection) -> tuple[str, bool]:
    """The table's cells in reading order, one to a line, with no header."""
    return "".join(tab_joined([cell]) + "\n" for row in _rows(layout, selection) for cell in row if cell), False


def _rows(layout: Layout, selection: Selection) -> Iterator[list[str]]:
    for line in selection.region.start + np.flatnonzero(selection.region.rows(layout)):
        checkpoint()
        yield layout.cells(int(line))
