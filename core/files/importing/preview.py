"""What the window shows of a reading: the file with the table marked on it, and the other tables in it."""

from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto

import numpy as np

from core.document.source import ReadOptions
from core.errors import Refusal
from core.files.importing.cells.splitting import SEPARATORS
from core.files.importing.delimited import read_sheet
from core.files.importing.reading import Data, opened, read_book
from core.files.importing.sources.text import Text, TextSheet
from core.files.importing.structure.dialects import line_splitter, separator_of
from core.files.importing.structure.shapes import line_shapes
from core.files.importing.table import Ambiguous, Table
from core.progress import checkpoint
from core.records import Record, replace

# A long or wide file is shown around the edges of its tables, so that its middle need not be scrolled through.
_HEAD_LINES, _EDGE_LINES = 500, 15
_HEAD_FIELDS, _TAIL_FIELDS = 120, 8
_MAX_MARKED_TABLES = 20
_CELL_LENGTH = 300  # characters


class LineKind(Enum):
    HEADER = auto()
    ROW = auto()
    EXCLUDED = auto()
    OTHER_TABLE = auto()
    LEFT_OUT = auto()


class PreviewLine(Record):
    number: int  # from 0
    kind: LineKind
    cells: list[str]  # at the places `Preview.fields`
    length: int  # of all its cells, up to the last that is filled


class Preview(Record):
    outcome: Table | Refusal
    sheets: tuple[str, ...]
    lines: list[PreviewLine]
    fields: list[int]  # from 0


def preview(data: Data, options: ReadOptions) -> Preview:
    with opened(data) as book:
        try:
            table = read_book(book, options)
        except Refusal as refusal:
            known = options.sheet if options.sheet in book.names else None
            outcome = refusal.with_traceback(None)
            return Preview(outcome, book.names, *_excerpt(book.sheet(book.named(known)), options, None))
        return Preview(table, book.names, *_excerpt(book.sheet(book.named(table.options.sheet)), table.options, table))


def _excerpt(sheet: TextSheet, options: ReadOptions, table: Table | None) -> tuple[list[PreviewLine], list[int]]:
    text = Text(sheet.stream)
    shapes = line_shapes(text, options.skip or 0)
    try:
        separator = separator_of(sheet, text, shapes, options)
    except Ambiguous:
        separator = "tab"
    cells_of, count = line_splitter(shapes.sample, SEPARATORS[separator]), len(shapes.shape_of)
    kinds = np.full(count, LineKind.LEFT_OUT.value, np.uint8)
    edges = [count]
    if table and (place := table.placement):
        for other in place.others:
            kinds[other.start : other.stop] = LineKind.OTHER_TABLE.value
            edges += [other.start, other.stop]
        rows = place.start + np.flatnonzero(place.rows)
        kinds[place.start : rows[-1]] = LineKind.LEFT_OUT.value
        kinds[rows] = LineKind.ROW.value
        for exclusion in () if options.transpose or options.unwrap else table.exclusions:
            kinds[rows[exclusion.rows]] = LineKind.EXCLUDED.value
        if place.header is not None:
            kinds[place.header] = LineKind.HEADER.value
        edges = [place.start, int(rows[-1]), place.header or 0, *edges]
    near = (range(edge - _EDGE_LINES, edge + _EDGE_LINES) for edge in edges[: 2 * _MAX_MARKED_TABLES])
    numbers = sorted(number for number in set(range(_HEAD_LINES)).union(*near) if 0 <= number < count)
    width = max(map(len, map(cells_of, shapes.sample)), default=1)
    fields = sorted({*range(_HEAD_FIELDS), *range(max(0, width - _TAIL_FIELDS), width)})
    lines = []
    for number in numbers:
        checkpoint()
        cells = cells_of(text[number])
        length = next((place for place in range(len(cells), 0, -1) if cells[place - 1]), 0)
        shown = [cells[place][:_CELL_LENGTH] for place in fields if place < length]
        lines.append(PreviewLine(number, LineKind(int(kinds[number])), shown, length))
    return lines, fields[: max((len(line.cells) for line in lines), default=0)]


def tables_in(data: Data, options: ReadOptions) -> Iterator[tuple[str, Table]]:
    """Each table of each sheet that is more than a few numbers, with a title. `options` give the number format."""
    common = ReadOptions(separator=options.separator, decimal=options.decimal, dates=options.dates)
    with opened(data) as book:
        for name in book.order:
            with suppress(Refusal):
                likeliest = read_sheet(sheet := book.sheet(name), given := replace(common, sheet=name or None))
                several = len(likeliest.tables) > 1
                for number in range(1, len(likeliest.tables) + 1):
                    with suppress(Refusal):
                        table = read_sheet(sheet, replace(given, table=number)) if several else likeliest
                        if table.substantial:
                            yield (f"{name or 'Table'} {number}" if several else name), table
