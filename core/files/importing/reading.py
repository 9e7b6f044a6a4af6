"""The ways in: a file, bytes, or pasted text. The readers are imported on first use, to keep the launch short."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from core.arrays import Floats
from core.errors import Refusal
from core.files.importing.limits import MAX_BYTES, MAX_LINE, within
from core.files.importing.sources.archives import is_spreadsheet
from core.files.importing.sources.text import decoded, streamed
from core.files.importing.table import ReadOptions, Table

_AUTOMATIC = ReadOptions()


def read_file(path: Path, options: ReadOptions = _AUTOMATIC) -> Table:
    with _opened(path) as stream:
        return _read(stream, options)


def read_bytes(data: bytes, options: ReadOptions = _AUTOMATIC) -> Table:
    return _read(io.BytesIO(data), options)


def read_text(text: str, options: ReadOptions = _AUTOMATIC) -> Table:
    from core.files.importing.delimited import read_delimited

    options.check()
    return read_delimited(streamed(text), options)


def read_grid(text: str, matrix: bool = False) -> Floats:
    """A small block of cells without a header, with NaN where a cell is not a number.

    Spreadsheets copy with tabs, so a line like `1,5` is one cell, unless the block is known to be a `matrix`.
    """
    from core.files.importing.grid import grid_of

    return grid_of(text, matrix)


def head_lines(source: Path | str, count: int) -> list[str]:
    """The first lines of a file or of pasted text, as they stand. A spreadsheet has none."""
    if isinstance(source, str):
        return _head(streamed(source), count)
    with _opened(source) as stream:
        return [] if is_spreadsheet(stream) else _head(decoded(stream), count)


def _head(stream: io.TextIOWrapper, count: int) -> list[str]:
    with stream:
        lines = (stream.readline(MAX_LINE) for _ in range(count))
        return [line.rstrip("\n").lstrip("\ufeff") for line in lines if line]


def _read(stream: BinaryIO, options: ReadOptions) -> Table:
    from core.files.importing.delimited import read_delimited
    from core.files.importing.spreadsheets import read_spreadsheet

    options.check()
    try:
        if is_spreadsheet(stream):
            return read_spreadsheet(stream, options)
        with decoded(stream) as text:
            return read_delimited(text, options)
    except MemoryError:
        raise Refusal("The data are too large for this computer's memory.") from None


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    try:
        if path.is_dir():
            raise Refusal(f"“{path}” is a folder, not a file.")
        with path.open("rb") as stream:
            yield stream if stream.seekable() else _buffered(stream)
    except FileNotFoundError:
        raise Refusal(f"The file “{path}” does not exist.") from None
    except OSError as error:
        raise Refusal(f"“{path}” cannot be read: {(error.strerror or str(error)).lower()}.") from None


def _buffered(pipe: BinaryIO) -> BinaryIO:
    copy = io.BytesIO()
    while piece := pipe.read(1 << 20):
        copy.write(piece)
        within(MAX_BYTES, copy.tell(), "bytes")
    return copy
