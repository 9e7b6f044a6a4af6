"""Workbooks. A sheet is written out as tab-separated text, and then read like any other table."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING, BinaryIO

from core.errors import Refusal
from core.files.importing.delimited import read_delimited
from core.files.importing.limits import MAX_SHEET_CELLS, within
from core.files.importing.sources.archives import check_archive
from core.files.importing.table import NoTable, Note, Option, ReadOptions, Table
from core.progress import Cancelled, checkpoint

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def read_spreadsheet(stream: BinaryIO, options: ReadOptions) -> Table:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with _refusing_damage():
        check_archive(stream)
        stream.seek(0)
        book = CalamineWorkbook.from_filelike(stream)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = tuple(sheet.name for sheet in sheets)
    if options.sheet is not None:
        return _read_sheet(book, _named(options.sheet, names), names, options)
    tables = []
    for sheet in sorted(sheets, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible):
        try:
            tables.append(_read_sheet(book, sheet.name, names, options))
        except NoTable:
            continue
        if _is_substantial(tables[-1]):
            break
    if not tables:
        raise NoTable("No sheet of this workbook has rows of numbers.")
    table = max(tables, key=lambda table: (_is_substantial(table), len(table.columns[0].values)))
    note = Note(f"The sheet “{table.options.sheet}” was read, of {len(names)}.", Option.SHEET)
    return replace(table, notes=(note, *table.notes)) if len(names) > 1 else table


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


def _named(wanted: str, names: tuple[str, ...]) -> str:
    numbered = {str(number): name for number, name in enumerate(names, 1)}
    known = numbered | {name.casefold().strip(): name for name in names}
    if (key := str(wanted).casefold().strip()) not in known:
        raise Refusal(f"There is no sheet “{wanted}”. The sheets are: {', '.join(names)}.")
    return known[key]


def _is_substantial(table: Table) -> bool:
    """Unlike a cover sheet, which has a number or two."""
    x = table.columns[table.x]
    return len(x.values) >= 3 and not (table.x == len(table.columns) - 1 and table.y < table.x and x.name == "row")


def _read_sheet(book: "CalamineWorkbook", name: str, names: tuple[str, ...], options: ReadOptions) -> Table:
    text = io.BytesIO()
    with _refusing_damage():
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.start and sheet.end:
            within(MAX_SHEET_CELLS, (sheet.end[0] + 1) * (sheet.end[1] + 1), "cells in a sheet")
            rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
            for number, row in enumerate(rows):
                checkpoint(number / (sheet.end[0] + 1))
                margin = "\t" * (sheet.end[1] + 1 - len(row))  # so that column C is column 3
                text.write((margin + "\t".join(map(_written, row)) + "\n").encode())
    table = read_delimited(io.TextIOWrapper(text, "utf-8"), replace(options, separator="tab"), name)
    return replace(table, sheets=names, options=replace(table.options, sheet=name, separator=None))


def _written(cell: object) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        return text + "0" if _LIKE_THOUSANDS.fullmatch(text) else text  # 1.2340 cannot be taken for 1234
    if isinstance(cell, timedelta):
        minutes, rest = divmod(cell, timedelta(minutes=1))
        return f"{minutes // 60}:{minutes % 60:02}:{rest.total_seconds():09.6f}"
    text = " ".join(str(getattr(cell, "value", cell)).split())  # errors have their text as a value
    return '"' + text.replace('"', '""') + '"' if '"' in text else text
