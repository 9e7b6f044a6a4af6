"""Workbooks. A sheet is written out as tab-separated text, and then read like any other table."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import Any, BinaryIO

from core.errors import Refusal
from core.files.importing.cells.splitting import tab_joined
from core.files.importing.limits import MAX_SHEET_CELLS, within
from core.files.importing.sources.archives import Markup, Merge, inspect_archive
from core.files.importing.sources.text import Book, TextSheet
from core.files.importing.table import Note
from core.formatting import counted
from core.progress import Cancelled, checkpoint

_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_MOMENTS = {time, date, datetime}
_SERIAL_ZERO = datetime(1899, 12, 30)
_LONGEST_DURATION = timedelta(hours=9999)  # anything longer is a date of which only the time is displayed
_FIRST_TRUE_DATE = datetime(1900, 3, 1)  # Excel counts a 29 February 1900, so earlier days are off by one


def open_workbook(stream: BinaryIO) -> Book:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with _refusing_damage():
        stream, markup = inspect_archive(stream)
        stream.seek(0)
        book = CalamineWorkbook.from_filelike(stream)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if not sheets:
        raise Refusal("This workbook has no sheet of cells.")
    visible_first = sorted(sheets, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)

    @lru_cache(maxsize=2)
    def sheet(name: str) -> TextSheet:
        with _refusing_damage():
            return _as_text(book, name, markup.get(name, Markup()))

    return Book(tuple(each.name for each in sheets), tuple(each.name for each in visible_first), sheet)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (Refusal, Cancelled, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in the Rust reader is not an Exception
        raise Refusal(
            "This cannot be read as an xlsx, xls or ods workbook. It may be damaged or protected by a password."
        ) from error


def _as_text(book: Any, name: str, markup: Markup) -> TextSheet:
    text = io.BytesIO()
    sheet = book.get_sheet_by_name(name, load_merged_cells=markup.merges is None)
    if sheet.start and sheet.end:
        height, width = sheet.end[0] + 1, sheet.end[1] + 1
        within(MAX_SHEET_CELLS, height * width, "cells in a sheet")
        rows = ([""] * (width - len(row)) + row for row in sheet.iter_rows(preserve_errors=True))  # C is column 3
        for number, line in enumerate(
            lines_of(rows, sheet.merged_cell_ranges if markup.merges is None else markup.merges)
        ):
            checkpoint(number / height)
            text.write(line.encode())
    notes = []
    if markup.unevaluated:
        formulas = counted(markup.unevaluated, "formula")
        notes.append(Note(f"No value is stored for {formulas}. Open the workbook in a spreadsheet, and save it."))
    if markup.strays:
        where = f"{'row' if markup.strays[0].isdigit() else 'column'} {markup.strays[0]}"
        notes.append(Note(f"Stray cells far from the rest, as in {where}, were left out."))
    return TextSheet(io.TextIOWrapper(text, "utf-8"), name, tuple(markup.hidden), tuple(notes))


def lines_of(rows: Iterable[list[object]], merges: Sequence[Merge]) -> Iterator[str]:
    """A merged cell's value is repeated over the data that it spans, but a title's is not."""
    waiting = sorted(merges, reverse=True)
    spanning: list[tuple[object, int, int, int]] = []  # the value, its last row, and its first and last column
    timed: set[int] = set()  # the columns in which a time without a date has been seen
    for number, row in enumerate(rows):
        while waiting and waiting[-1][0][0] <= number:
            (_, left), (bottom, right) = waiting.pop()
            spanning += [(value, bottom, left, right) for value in row[left : left + 1]]
        spanning = [merge for merge in spanning if merge[1] >= number]
        if spanning and not all(isinstance(cell, str) for cell in row):
            for value, _, left, right in spanning:
                for place in range(left, min(len(row), left + 1 if isinstance(value, str) else right + 1)):
                    row[place] = value
        for place, cell in () if _MOMENTS.isdisjoint(map(type, row)) else enumerate(row):
            if isinstance(cell, time):
                timed.add(place)
            elif place in timed and isinstance(cell, date) and cell.year == _FIRST_TRUE_DATE.year:  # h:mm past 24:00
                moment = datetime.fromisoformat(cell.isoformat())
                row[place] = moment - _SERIAL_ZERO - timedelta(days=moment < _FIRST_TRUE_DATE)
        yield tab_joined(map(_written, row)) + "\n"


def _written(cell: object) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        return text + "0" if _LIKE_THOUSANDS.fullmatch(text) else text  # 1.2340 cannot be taken for 1234
    if isinstance(cell, timedelta):
        if cell > _LONGEST_DURATION:
            return str(_SERIAL_ZERO + cell)
        minutes, rest = divmod(abs(cell), timedelta(minutes=1))
        return f"{'-' if cell.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{rest.total_seconds():09.6f}"
    return " ".join(str(getattr(cell, "value", cell)).split())  # errors have their text as a value
