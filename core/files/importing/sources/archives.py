"""Recognising a workbook, and refusing one that would not fit in memory before the reader tries."""

import io
import re
from collections.abc import Iterator
from typing import IO, BinaryIO

from core.errors import Refusal
from core.files.importing.limits import MAX_INFLATION, MAX_SHEET_CELLS, MAX_UNPACKED_BYTES, within
from core.progress import checkpoint

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ALWAYS_SAFE_BYTES = 20_000_000
_CHUNK_BYTES = 1 << 18


def is_spreadsheet(stream: BinaryIO) -> bool:
    return _signature(stream) in (_ZIP, _COMPOUND_FILE)


def _signature(stream: BinaryIO) -> bytes:
    stream.seek(0)
    signature = stream.read(4)
    stream.seek(0)
    return signature


def check_archive(stream: BinaryIO) -> None:
    import zipfile

    within(MAX_UNPACKED_BYTES, stream.seek(0, io.SEEK_END), "bytes in a workbook")
    if _signature(stream) != _ZIP:
        return
    with zipfile.ZipFile(stream) as archive:
        members = archive.infolist()
        unpacked = sum(member.file_size for member in members)
        within(MAX_UNPACKED_BYTES, unpacked, "bytes in an unpacked workbook")
        if unpacked > max(_ALWAYS_SAFE_BYTES, MAX_INFLATION * sum(member.compress_size for member in members)):
            raise Refusal(f"The archive is too large: it inflates to more than {MAX_INFLATION} times its size.")
        # Reading each part to its end also proves that it is no larger than it claims.
        for member in members:
            if member.filename.endswith((".xml", ".rels", ".bin")):
                area = _ods_area if member.filename == "content.xml" else _xlsx_area
                with archive.open(member) as part:
                    # The reader sets memory aside for empty cells too, and ends the process if there is none.
                    within(MAX_SHEET_CELLS, area(_pieces(part, member.file_size)), "cells in a sheet")


def _pieces(part: IO[bytes], size: int) -> Iterator[bytes]:
    while piece := part.read(_CHUNK_BYTES):
        checkpoint(part.tell() / size)
        yield piece


def _xlsx_area(pieces: Iterator[bytes]) -> int:
    """The count of cells from A1 to the farthest value."""
    rows = columns = 0
    tail = b""
    for piece in pieces:
        if cells := re.findall(rb'c r="([A-Z]{1,7})(\d{1,10})"[^<>/]*>', tail + piece):
            letters, numbers = zip(*cells, strict=True)
            rows = max(rows, *map(int, set(numbers)))
            columns = max(columns, *map(_column_number, set(letters)))
        tail = piece[-200:]
    return rows * columns


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * int(26**place) for place, letter in enumerate(letters[::-1]))


def _ods_area(pieces: Iterator[bytes]) -> int:
    """The same, summed over the sheets, which are all read at once. A row or a cell can stand for many."""
    from xml.parsers.expat import ParserCreate

    earlier = row = column = rows = columns = 0

    def enter(tag: str, attributes: dict[str, str]) -> None:
        nonlocal earlier, row, column, rows, columns
        if tag == "table:table":
            earlier += rows * columns
            row = rows = columns = 0
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag.endswith("table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if any(name.startswith("office:") or name == "table:formula" for name in attributes):
                rows, columns = row, max(columns, column)

    parser = ParserCreate()
    parser.StartElementHandler = enter
    for piece in pieces:
        parser.Parse(piece)
    return earlier + rows * columns
