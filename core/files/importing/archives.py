"""Refusing a zipped workbook that would not fit in memory, before the reader tries."""

import re
from typing import IO, BinaryIO

from core.errors import Refusal
from core.files.importing.limits import MAX_INFLATION, MAX_SHEET_CELLS, MAX_UNPACKED_BYTES, within
from core.progress import checkpoint

_HARMLESS_BYTES = 20_000_000
_PIECE = 1 << 18


def check_archive(stream: BinaryIO) -> None:
    import zipfile

    with zipfile.ZipFile(stream) as archive:
        members = archive.infolist()
        unpacked = sum(member.file_size for member in members)
        within(MAX_UNPACKED_BYTES, unpacked, "bytes in an unpacked workbook")
        if unpacked > max(_HARMLESS_BYTES, MAX_INFLATION * sum(member.compress_size for member in members)):
            raise Refusal(f"The archive is too large: it inflates to more than {MAX_INFLATION} times its size.")
        # Reading each part to its end also proves that it is no larger than it claims.
        for member in members:
            if member.filename.endswith((".xml", ".rels", ".bin")):
                with archive.open(member) as part:
                    area = _area(part, member.file_size)
                if "worksheets/" in member.filename:
                    within(MAX_SHEET_CELLS, area, "cells in a sheet")


def _area(part: IO[bytes], size: int) -> int:
    """The cells from A1 to the farthest value of an xlsx sheet. The reader sets memory aside for them all."""
    rows = columns = 0
    tail = b""
    while piece := part.read(_PIECE):
        checkpoint(part.tell() / size)
        if cells := re.findall(rb' r="([A-Z]{1,7})(\d{1,10})"[^<>/]*>', tail + piece):
            letters, numbers = zip(*cells, strict=True)
            rows = max(rows, *map(int, set(numbers)))
            columns = max(columns, *map(_column_number, set(letters)))
        tail = piece[-200:]
    return rows * columns


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
