"""From parsed arrays to named columns, with dates as elapsed time and a choice of x and y."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.arrays import BLOCK
from core.document.column import Column
from core.files.importing.cells.numerals import NumberFormat
from core.files.importing.cells.timeline import has, timeline, with_times
from core.files.importing.cells.timestamps import DATE, TIME
from core.files.importing.columns.axes import default_axes, holds_numbers
from core.files.importing.columns.calendars import spread_dates
from core.files.importing.columns.checks import doubtful_numbers
from core.files.importing.columns.formats import CellKind, Format
from core.files.importing.columns.parsing import MAX_UNREADABLE, Parsed
from core.files.importing.structure.headers import Header
from core.files.importing.table import Ambiguous, NoTable, Note, ReadOptions, Table
from core.progress import checkpoint

_TOTALS = {
    case(word) + end
    for word in ("total", "totals", "subtotal", "sum", "mean", "average", "summe", "mittelwert")
    for case in (str.lower, str.upper, str.title)
    for end in ("", ":")
}

Locate = Callable[[int, int], tuple[int, str]]  # from a row and a column to the line's number and the cell's text


def assemble(parsed: Parsed, formats: list[Format], header: Header, options: ReadOptions, locate: Locate) -> Table:
    def cite(place: int, row: int) -> str:
        line, cell = locate(row, place)
        return f"“{cell}” on line {line + 1}"

    notes = list(map(Note, _blank_totals(parsed.columns, formats, locate)))
    arrays = _dates_joined(parsed.columns, formats)
    nothing = np.broadcast_to(np.nan, len(arrays[0]))
    names = _unique([header[place].name or f"column {place + 1}" for place in range(len(arrays))] + ["date", "row"])
    columns, doubts = [], {}
    order, unreadable = options.dates, dict(parsed.unreadable)
    for place, (array, form) in enumerate(zip(arrays, formats, strict=True)):
        checkpoint()
        heading = header[place]
        make = partial(Column.of, names[place], header="" if heading.text == names[place] else heading.text)
        if isinstance(form, NumberFormat):
            columns.append(make(array, unit=form.unit))
        elif form is CellKind.LABELS:
            columns.append(make(nothing, labels=array))
        elif place and array is arrays[place - 1]:  # the other half of a date and time
            twin = columns[-1]
            columns.append(make(twin.values.array, clock=twin.clock, unit=twin.unit))
        else:
            try:
                time = timeline(array, f"{heading.text} {heading.unit}", order, partial(cite, place))
            except Ambiguous as doubt:
                doubts[place] = doubt
                columns.append(make(nothing))
                continue
            columns.append(make(time.values, clock=time.clock, unit=time.clock.unit if time.clock else ""))
            order = order or time.order
            notes += time.notes
            impossible = np.flatnonzero(np.isnan(time.values) & (array["form"] > 0))
            for row in impossible[: MAX_UNREADABLE - len(unreadable)].tolist():
                unreadable[row, place] = locate(row, place)[1]

    numeric = [place for place, column in enumerate(columns) if holds_numbers(column)]
    for place, question in doubts.items():
        # Dates off to the right, which are unlikely to be x, need not hold up the rest.
        if len(numeric) < 2 or place < numeric[1]:
            raise question
        notes.append(Note(f"The column “{names[place]}” was left empty. {question}", question.option))
    if not numeric:
        raise NoTable("No column of numbers was found.")
    if len(numeric) == 1:
        columns.append(Column.of(names[-1], np.arange(1.0, len(nothing) + 1)))
        notes.append(Note("There is only one column of numbers, so x is the row number."))
        x, y = len(columns) - 1, numeric[0]
    else:
        x, y = default_axes(columns, {place for place in numeric if header.headings and not header[place].name})
    if (spread := spread_dates(columns)) and x in spread[0] and numeric[-1] >= spread[0].stop:
        parts, time = spread[0], timeline(spread[1], "", None, partial(cite, x))
        if time.clock:
            columns.append(Column.of(names[-2], time.values, clock=time.clock, unit=time.clock.unit))
            notes.append(Note(f"The columns “{names[parts[0]]}” to “{names[parts[-1]]}” were joined as “{names[-2]}”."))
            x, y = len(columns) - 1, parts.stop - 1 + default_axes([columns[-1], *columns[parts.stop : -1]], set())[1]
    notes += map(Note, doubtful_numbers(columns, (x, y), cite))
    return Table(tuple(columns), x, y, notes=tuple(notes), options=replace(options, dates=order), unreadable=unreadable)


def _blank_totals(arrays: list[NDArray[Any]], formats: list[Format], locate: Locate) -> list[str]:
    """Keep subtotals among labelled rows out of the fit. Returns a note, if there were any."""
    if CellKind.LABELS not in formats:
        return []
    labels = arrays[formats.index(CellKind.LABELS)]
    totals = np.zeros(len(labels), np.bool_)
    for start in range(0, len(labels), BLOCK):
        cells = labels[start : start + BLOCK].tolist()
        if not _TOTALS.isdisjoint(cells):
            totals[start : start + BLOCK] = [cell in _TOTALS for cell in cells]
    if not 0 < totals.sum() <= len(totals) / 3:  # more than that are a kind of row, not a summary of others
        return []
    for array, form in zip(arrays, formats, strict=True):
        if isinstance(form, NumberFormat):
            array[totals] = np.nan
    line, cell = locate(int(totals.argmax()), formats.index(CellKind.LABELS))
    return [f"Rows that sum up others, such as “{cell}” on line {line + 1}, were left empty."]


def _dates_joined(arrays: list[NDArray[Any]], formats: list[Format]) -> list[NDArray[Any]]:
    """A column of dates takes its times of day from a column beside it."""
    stamped = [place for place, form in enumerate(formats) if form is CellKind.TIMESTAMPS]
    times = {place for place in stamped if not has(arrays[place], DATE)}
    joined = list(arrays)
    for place in stamped:
        beside = [other for other in (place + 1, place - 1) if other in times]
        if beside and has(arrays[place], DATE) and not (has(arrays[place], TIME) and arrays[place]["time"].any()):
            times.remove(beside[0])
            joined[place] = joined[beside[0]] = with_times(arrays[place], arrays[beside[0]])
    return joined


def _unique(names: list[str]) -> list[str]:
    """Number the repeats."""
    written, taken = set(names), set()
    latest: dict[str, int] = {}
    unique = []
    for name in names:
        chosen = name
        while chosen in taken or (chosen != name and chosen in written):
            latest[name] = latest.get(name, 1) + 1
            chosen = f"{name} {latest[name]}"
        taken.add(chosen)
        unique.append(chosen)
    return unique
