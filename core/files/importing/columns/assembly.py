"""From parsed arrays to named columns, with dates as elapsed time and a choice of x and y."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.document.block_array import BlockArray
from core.document.column import RUNS, UNNAMED, Column
from core.document.source import ReadOptions
from core.files.importing.cells.numerals import NumberFormat
from core.files.importing.cells.timeline import has, timeline, with_times
from core.files.importing.cells.timestamps import DATE, TIME
from core.files.importing.columns.axes import could_be_sigma, default_axes, holds_numbers, run_numbers
from core.files.importing.columns.calendars import serial_dates, spread_dates
from core.files.importing.columns.exclusions import labelled_totals, last_rows, missing_codes
from core.files.importing.columns.formats import CellKind, Format
from core.files.importing.columns.parsing import MAX_UNREADABLE, Parsed
from core.files.importing.structure.headers import Header
from core.files.importing.table import Ambiguous, Exclusion, NoTable, Note, Option, Table
from core.progress import checkpoint
from core.records import replace

_ADDED = ["date", "row", RUNS]  # the names of the columns that a table can gain
_MAX_SUMMED = 100  # columns that are tested for a total

Locate = Callable[[int, int], tuple[str, str]]  # from a row and a column to words such as "line 5", and the cell's text


def assemble(parsed: Parsed, formats: list[Format], header: Header, options: ReadOptions, locate: Locate) -> Table:
    def cite(place: int, row: int) -> str:
        line, cell = locate(row, place)
        return f"“{cell}” on {line}"

    notes: list[Note] = []
    arrays = _dates_joined(parsed.columns, formats)
    nothing = np.broadcast_to(np.nan, len(arrays[0]))
    names = _unique([header[place].name or f"{UNNAMED} {place + 1}" for place in range(len(arrays))] + _ADDED)
    date, row_number, block = names[len(arrays) :]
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
        columns.append(Column.of(row_number, np.arange(1.0, len(nothing) + 1)))
        notes.append(Note("There is only one column of numbers, so x is the row number."))
        x, ys = len(columns) - 1, numeric
    else:
        unnamed = {place for place in numeric if header.headings and not header[place].name}
        first = int(header.row_names and len(numeric) > 2)
        x, ys = default_axes(columns[first:], {place - first for place in unnamed})
        x, ys = x + first, [y + first for y in ys]
    if (spread := spread_dates(columns)) and x in spread[0] and numeric[-1] >= spread[0].stop:
        parts, time = spread[0], timeline(spread[1], "", None, partial(cite, x))
        if time.clock:
            columns.append(Column.of(date, time.values, clock=time.clock, unit=time.clock.unit))
            notes.append(Note(f"The columns “{names[parts[0]]}” to “{names[parts[-1]]}” were joined as “{date}”."))
            _, ys = default_axes([columns[-1], *columns[parts.stop : -1]], set())
            x, ys = len(columns) - 1, [parts.stop - 1 + y for y in ys]
    notes += [*serial_dates(columns[x]), *serial_dates(columns[ys[0]])]
    # Without names, a third column is σ by the convention of plotting programs and diffractometers.
    sigma = ys[1] if not header.headings and len(numeric) == 3 and len(ys) == 2 else None
    sigma = sigma if sigma and could_be_sigma(columns[sigma], columns[ys[0]]) else None
    table = Table(
        tuple(columns), x, tuple(ys), tuple(notes), unreadable, sigma=sigma, options=replace(options, dates=order)
    )
    table = table if options.keep_all else _screened(table, [p for p in numeric if not columns[p].clock], locate)
    return _with_blocks(table, block)


def _screened(table: Table, measured: list[int], locate: Locate) -> Table:
    """With totals and codes excluded. A code in a row that has other readings empties only its own cell."""
    columns, unreadable, notes = list(table.columns), dict(table.unreadable), list(table.notes)
    fitted = [place for place in (table.x, *table.responses) if place in measured[:_MAX_SUMMED]]
    exclusions = list(labelled_totals(columns))
    if fitted and (len(fitted) > 1 or table.x not in measured):
        exclusions += last_rows([columns[place].values.array for place in fitted])
    codes = {place: mask for place in measured if (mask := missing_codes(columns[place].values.array)) is not None}
    whole = np.zeros(len(columns[0].values), np.bool_)
    if all(place in codes for place in table.responses):
        whole = np.logical_and.reduce([codes[place] for place in table.responses])
    if (whole := whole | codes.get(table.x, False)).any():
        exclusions.append(Exclusion(np.flatnonzero(whole), "a code for a missing value"))
    emptied = 0
    for place, mask in codes.items():
        if len(rows := np.flatnonzero(mask & ~whole)):
            column, (line, cell) = columns[place], locate(int(rows[0]), place)
            values = BlockArray.of(np.where(mask & ~whole, np.nan, column.values.array))
            columns[place] = replace(column, values=values, measured=values)
            listed = rows[: max(0, MAX_UNREADABLE - len(unreadable))].tolist()
            unreadable |= {(row, place): locate(row, place)[1] for row in listed}
            if not emptied:
                notes.append(
                    Note(f"Codes for a missing value, such as “{cell}” on {line}, were left empty.", Option.KEEP_ALL)
                )
            emptied += len(rows)
    return replace(
        table,
        columns=tuple(columns),
        unreadable=unreadable,
        notes=tuple(notes),
        exclusions=tuple(exclusions),
        emptied=emptied,
    )


def _with_blocks(table: Table, name: str) -> Table:
    x = table.columns[table.x]
    values = x.values.array.copy() if table.exclusions else x.values.array
    for exclusion in table.exclusions:
        values[exclusion.rows] = np.nan
    if (runs := run_numbers(values)) is None:
        return table
    note = Note(f"“{x.name}” starts over, so the column “{name}” numbers the {runs[-1]:,.0f} runs.")
    return replace(table, columns=(*table.columns, Column.of(name, runs)), notes=(*table.notes, note))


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
