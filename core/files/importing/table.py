"""What comes out of a read."""

from collections.abc import Mapping
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Mask, Rows
from core.document.column import Column
from core.document.source import ReadOptions
from core.errors import Refusal
from core.records import Record, field


class Option(StrEnum):
    """The fields of ReadOptions that a note or an error can point to. The command and the window each word them."""

    SHEET = auto()
    TABLE = auto()
    SEPARATOR = auto()
    DECIMAL = auto()
    DATES = auto()
    HEADER = auto()
    LINES = auto()
    TRANSPOSE = auto()
    UNWRAP = auto()
    KEEP_ALL = auto()


CHOICES = {
    Option.SEPARATOR: ("comma", "semicolon", "tab", "bar", "space"),
    Option.DECIMAL: ("point", "comma", "both"),
    Option.DATES: ("dmy", "mdy", "ymd"),
}


def check_options(options: ReadOptions) -> None:
    for option, choices in CHOICES.items():
        if (value := getattr(options, option)) not in (None, *choices):
            raise Refusal(f"The {option} option must be one of {', '.join(choices)}, not “{value}”.")
    if options.skip is not None and options.skip < 0:
        raise Refusal("The number of lines to skip cannot be negative.")
    for span in options.lines, options.fields, (options.header_line, None):
        if span and span[0] is not None and not 1 <= span[0] <= (span[0] if span[1] is None else span[1]):
            raise Refusal("Lines and fields are counted from 1, and the first cannot follow the last.")


class Note(NamedTuple):
    """A fact about the reading. It is saved in projects, so it names neither a flag nor a button."""

    text: str
    option: Option | None = None  # the one that overrides it
    serious: bool = False  # the reading is probably wrong, so the window shows the file


class Exclusion(NamedTuple):
    rows: Rows
    reason: str


class Placement(NamedTuple):
    """Where a table lies in its file, by lines from 0."""

    header: int | None
    start: int
    rows: Mask  # which lines are rows, from `start` on
    others: tuple[range, ...]  # the other tables


class Table(Record):
    columns: tuple[Column, ...]
    x: int
    responses: tuple[int, ...]  # the columns that could be y, the likeliest first
    notes: tuple[Note, ...] = ()
    unreadable: Mapping[tuple[int, int], str] = field(default_factory=dict)  # (row, column) from 0: the cell's text
    exclusions: tuple[Exclusion, ...] = ()
    emptied: int = 0  # cells that held a code for a missing value
    sigma: int | None = None  # an unnamed column that may be y's uncertainty
    summary: str = ""
    options: ReadOptions = field(default_factory=ReadOptions)  # as resolved
    overrides: ReadOptions = field(default_factory=ReadOptions)  # as given, in a form that suits the next such file
    placement: Placement | None = None
    sheets: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()

    @property
    def y(self) -> int:
        return self.responses[0]

    @property
    def points(self) -> tuple[Floats, Floats]:
        """x and y, with NaN for y in the excluded rows."""
        y = self.columns[self.y].values.array.copy()
        for exclusion in self.exclusions:
            y[exclusion.rows] = np.nan
        return self.columns[self.x].values.array, y

    @property
    def substantial(self) -> bool:
        """Whether it has three rows and two columns of numbers, unlike a cover sheet."""
        x = self.columns[self.x]
        return len(x.values) >= 3 and not (self.y < self.x and x.name == "row")


class Ambiguous(Refusal):
    """The file reads in more than one way. Setting the field `option` of ReadOptions to one of `choices` settles it."""

    def __init__(self, message: str, option: Option, choices: tuple[str | bool, ...]) -> None:
        super().__init__(message)
        self.option = option
        self.choices = choices


class NoTable(Refusal):
    """The text, or the sheet, holds no numbers."""
