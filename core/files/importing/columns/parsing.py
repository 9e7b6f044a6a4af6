"""The second pass: from a table's lines to one array for each column."""

import struct
from contextlib import suppress
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from core.arrays import Floats, Mask
from core.files.importing.cells.numerals import NumberFormat
from core.files.importing.cells.rows import RowSplitter
from core.files.importing.cells.timestamps import TIMESTAMP, read_timestamps
from core.files.importing.columns.formats import CellKind, Format
from core.files.importing.sources.text import Text
from core.records import Record

MAX_UNREADABLE = 1000
_IN_NUMBERS = b"0123456789.eE+-"


class Parsed(Record):
    columns: list[NDArray[Any]]  # floats, stamps or strings
    unreadable: dict[tuple[int, int], str]


def parse(text: Text, start: int, rows: Mask, splitter: RowSplitter, formats: list[Format]) -> Parsed:
    """`rows` marks the lines to read, from line `start` on."""
    count = int(rows.sum())
    types: dict[Format, Any] = {CellKind.TIMESTAMPS: TIMESTAMP, CellKind.LABELS: np.dtypes.StringDType()}
    parsed = Parsed([np.empty(count, types.get(form, np.float64)) for form in formats], {})
    marks = {form.mark if isinstance(form, NumberFormat) else "" for form in formats}
    mark = marks.pop() if len(marks) == 1 else ""
    first = 0
    for chunk, lines in text.chosen(start, rows):
        part = slice(first, first + lines)
        if mark and (block := _clean_block(chunk, lines, splitter, mark)) is not None:
            for column, values in zip(parsed.columns, block.T, strict=True):
                column[part] = values
        else:
            _read_by_column(parsed, part, splitter.columns(chunk.split("\n")[:-1]), formats)
        first = part.stop
    return parsed


def _clean_block(chunk: str, lines: int, splitter: RowSplitter, mark: str) -> Floats | None:
    """The chunk as a matrix, if it holds finite numbers and nothing else."""
    if mark == ",":
        if "." in chunk or splitter.separator == ",":
            return None
        chunk = chunk.replace(",", ".")
    for read in _as_json, _by_numpy:
        with suppress(ValueError):
            block = read(chunk, splitter)
            return block if block.shape == (lines, splitter.width) and np.isfinite(block).all() else None
    return None


def _as_json(chunk: str, splitter: RowSplitter) -> Floats:
    """Four times as fast as NumPy, where the numbers are written as JSON allows: not as +1, .5 or 007."""
    cells, separator = chunk.encode(), splitter.separator.encode()
    rest, line = cells.translate(None, _IN_NUMBERS), separator * (splitter.width - 1) + b"\n"
    if rest != line * (len(rest) // len(line)):
        raise ValueError("Not a full table of bare numbers")
    values = orjson.loads(b"[%b]" % cells[:-1].translate(bytes.maketrans(separator + b"\n", b",,")))
    return np.frombuffer(struct.Struct(f"{len(values)}d").pack(*values)).reshape(-1, splitter.width)


def _by_numpy(chunk: str, splitter: RowSplitter) -> Floats:
    lines = chunk.split("\n")[:-1]
    return np.loadtxt(lines, delimiter=splitter.separator.strip(" ") or None, comments=None, quotechar='"', ndmin=2)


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
