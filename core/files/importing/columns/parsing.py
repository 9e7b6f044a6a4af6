"""The second pass: from a table's lines to one array for each column."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Mask
from core.files.importing.cells.bare_numbers import BareNumbers, bare_numbers
from core.files.importing.cells.numerals import NumberFormat
from core.files.importing.cells.rows import RowSplitter
from core.files.importing.cells.timestamps import TIMESTAMP, read_timestamps
from core.files.importing.columns.formats import CellKind, Format
from core.files.importing.sources.text import Text
from core.records import Record

MAX_UNREADABLE = 1000


class Parsed(Record):
    columns: list[NDArray[Any]]  # floats, stamps or strings
    unreadable: dict[tuple[int, int], str]


def parse(
    text: Text, start: int, rows: Mask, splitter: RowSplitter, formats: list[Format], ready: dict[int, BareNumbers]
) -> Parsed:
    """`rows` marks the lines to read, from line `start` on. The chunks that are `ready` are used up."""
    count = int(rows.sum())
    types: dict[Format, Any] = {CellKind.TIMESTAMPS: TIMESTAMP, CellKind.LABELS: np.dtypes.StringDType()}
    parsed = Parsed([np.empty(count, types.get(form, np.float64)) for form in formats], {})
    marks = {form.mark if isinstance(form, NumberFormat) else "" for form in formats}
    mark = marks.pop() if len(marks) == 1 else ""
    part = slice(0, 0)
    for index, kept in text.chunks_with(start, rows):
        part = slice(part.stop, part.stop + int(np.count_nonzero(kept)))
        bare = ready.pop(index, None)
        if bare and mark == "." and bare.are_cut_at(splitter.separator, splitter.width):
            block: Floats | None = bare.values if kept.all() else bare.values[kept]
        else:
            chunk = text.chosen(index, kept)
            block = _clean_block(chunk, part.stop - part.start, splitter, mark) if mark else None
        if block is None:
            _read_by_column(parsed, part, splitter.columns(chunk.split("\n")[:-1]), formats)
        else:
            for column, values in zip(parsed.columns, block.T, strict=True):
                column[part] = values
    return parsed


def _clean_block(chunk: str, lines: int, splitter: RowSplitter, mark: str) -> Floats | None:
    """The chunk as a matrix, if it holds finite numbers and nothing else."""
    if mark == ",":
        if "." in chunk or splitter.separator == ",":
            return None
        chunk = chunk.replace(",", ".")
    if (bare := bare_numbers(chunk)) and bare.are_cut_at(splitter.separator, splitter.width):
        return bare.values
    delimiter = splitter.separator.strip(" ") or None
    try:
        block = np.loadtxt(chunk.split("\n")[:-1], delimiter=delimiter, comments=None, quotechar='"', ndmin=2)
    except ValueError:
        return None
    return block if block.shape == (lines, splitter.width) and np.isfinite(block).all() else None


def _read_by_column(parsed: Parsed, part: slice, columns: list[list[str]], formats: list[Format]) -> None:
    faults = []
    for place, (cells, form) in enumerate(zip(columns, formats, strict=True)):
        if form is CellKind.LABELS:
            parsed.columns[place][part] = list(map(str.strip, cells))
            continue
        if not any(cells):
            parsed.columns[place][part] = np.nan if isinstance(form, NumberFormat) else 0
            continue
        if isinstance(form, NumberFormat):
            values = form.read(cells)
            failed = ~np.isfinite(values)
            values[failed] = np.nan
        else:
            values = read_timestamps(cells)
            failed = values["form"] == 0  # type: ignore[call-overload]
        parsed.columns[place][part] = values
        if len(parsed.unreadable) < MAX_UNREADABLE:
            rows = np.flatnonzero(failed).tolist()
            faults += [((part.start + row, place), cell) for row in rows if (cell := cells[row].strip())]
    parsed.unreadable.update(sorted(faults)[: MAX_UNREADABLE - len(parsed.unreadable)])
