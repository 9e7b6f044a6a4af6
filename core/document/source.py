"""Where a table came from, and how it was read."""

from core.records import Record

Span = tuple[int, int | None]  # the first and the last, from 1; None runs to the end


class ReadOptions(Record):
    """Overrides. None leaves the choice to the evidence in the file."""

    sheet: str | None = None  # a name, or a number from 1
    table: int | None = None  # from 1, among the tables found
    separator: str | None = None
    decimal: str | None = None
    dates: str | None = None
    skip: int | None = None  # lines ignored at the top
    header: bool | None = None
    header_line: int | None = None  # from 1
    lines: Span | None = None
    fields: Span | None = None
    transpose: bool | None = None
    unwrap: bool = False  # the cells are one series, wrapped over lines
    keep_all: bool = False  # totals, codes and hidden rows are data too
    anchor: tuple[int, str] | None = None  # a line and its words, by which chosen lines are found in another file


class Source(Record):
    name: str = ""
    path: str = ""  # empty for pasted or drawn points
    summary: str = ""
    notes: tuple[str, ...] = ()
    unreadable: tuple[tuple[int, str, str], ...] = ()  # row, column name, and the text found there
    options: ReadOptions = ReadOptions()
    responses: tuple[str, ...] = ()  # the columns that could be y
    sigma: tuple[str, str] | None = None  # an unnamed y, and the column whose values suggest that it is its σ
    exclusions: tuple[str, ...] = ()  # the reasons for which rows came in excluded
    emptied: int = 0  # cells that held a code for a missing value, in rows that are otherwise data
    added: tuple[str, ...] = ()  # the paths of files that were added as series
