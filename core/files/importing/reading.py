"""The ways in: a file, bytes, or pasted text. The readers are imported on first use, to keep the launch short."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from core.arrays import Floats
from core.document.source import ReadOptions
from core.errors import Refusal
from core.files.importing.limits import MAX_BYTES, MAX_LINE, within
from core.files.importing.sources.archives import is_spreadsheet
from core.files.importing.sources.text import Book, TextSheet, decoded, streamed
from core.files.importing.table import NoTable, Note, Option, Table, check_options
from core.records import replace

Data = Path | bytes | str  # a file, its bytes, or pasted text

_AUTOMATIC = ReadOptions()


def read_table(data: Data, options: ReadOptions = _AUTOMATIC) -> Table:
    with opened(data) as book:
        return read_book(book, options)


def read_grid(text: str, matrix: bool = False) -> Floats:
    """A small block of cells without a header, with NaN where a cell is not a number.

    Spreadsheets copy with tabs, so a line like `1,5` is one cell, unless the block is known to be a `matrix`.
    """
    from core.files.importing.grid import grid_of

    return grid_of(text, matrix)


def head_lines(data: Data, count: int) -> list[str]:
    """The first lines of the text, or of the first sheet, as they stand."""
    with opened(data) as book:
        stream = book.sheet(book.order[0]).stream
        stream.seek(0)
        lines = (stream.readline(MAX_LINE) for _ in range(count))
        return [line.rstrip("\n").lstrip("\ufeff") for line in lines if line]


def read_book(book: Book, options: ReadOptions) -> Table:
    from core.files.importing.delimited import read_sheet

    check_options(options)
    if options.sheet is not None or len(book.order) == 1:
        return replace(read_sheet(book.sheet(book.named(options.sheet)), options), sheets=book.names)
    tables, refusals = [], []
    for name in book.order:
        try:
            tables.append(read_sheet(book.sheet(name), options))
        except NoTable:
            refusals += [note.text for note in book.sheet(name).notes]
            continue
        if tables[-1].substantial:
            break
    if not tables:
        raise NoTable(" ".join(["No sheet of this workbook has rows of numbers.", *refusals[:1]]))
    table = max(tables, key=lambda table: (table.substantial, len(table.columns[0].values)))
    note = Note(f"The sheet “{table.options.sheet}” was read, of {len(book.names)}.", Option.SHEET)
    return replace(table, sheets=book.names, notes=(note, *table.notes))


@contextmanager
def opened(data: Data) -> Iterator[Book]:
    """The data's sheets. Text is a single sheet without a name."""
    try:
        with _bytes_of(data) as stream:
            if is_spreadsheet(stream):
                from core.files.importing.sources.workbooks import open_workbook

                yield open_workbook(stream)
            else:
                with streamed(data) if isinstance(data, str) else decoded(stream) as text:
                    yield Book((), ("",), lambda _: TextSheet(text))
    except MemoryError:
        raise Refusal("The data are too large for this computer's memory.") from None


@contextmanager
def _bytes_of(data: Data) -> Iterator[BinaryIO]:
    if not isinstance(data, Path):
        yield io.BytesIO(data if isinstance(data, bytes) else b"")
        return
    try:
        if data.is_dir():
            raise Refusal(f"“{data}” is a folder, not a file.")
        with data.open("rb") as stream:
            yield stream if stream.seekable() else _buffered(stream)
    except FileNotFoundError:
        raise Refusal(f"The file “{data}” does not exist.") from None
    except OSError as error:
        raise Refusal(f"“{data}” cannot be read: {(error.strerror or str(error)).lower()}.") from None


def _buffered(pipe: BinaryIO) -> BinaryIO:
    copy = io.BytesIO()
    while piece := pipe.read(1 << 20):
        copy.write(piece)
        within(MAX_BYTES, copy.tell(), "bytes")
    return copy
