"""What goes into a read, and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple

from core.document.column import Column
from core.errors import Refusal


class Option(StrEnum):
    """The fields of ReadOptions that a note or an error can point to. The command and the window each word them."""

    SHEET = auto()
    TABLE = auto()
    SEPARATOR = auto()
    DECIMAL = auto()
    DATES = auto()
    HEADER = auto()


CHOICES = {
    Option.SEPARATOR: ("comma", "semicolon", "tab", "bar", "space"),
    Option.DECIMAL: ("point", "comma"),
    Option.DATES: ("dmy", "mdy", "ymd"),
}


class Note(NamedTuple):
    """A fact about the reading. It is saved in projects, so it names neither a flag nor a button."""

    text: str
    option: Option | None = None  # the one that overrides it


@dataclass(frozen=True)
class ReadOptions:
    """Overrides. None leaves the choice to the evidence in the file."""

    sheet: str | None = None  # a name, or a number from 1
    table: int | None = None  # from 1, among the tables found
    separator: str | None = None
    decimal: str | None = None
    dates: str | None = None
    skip: int | None = None  # lines ignored at the top
    header: bool | None = None

    def check(self) -> None:
        for option, choices in CHOICES.items():
            if (value := getattr(self, option)) not in (None, *choices):
                raise Refusal(f"The {option} option must be one of {', '.join(choices)}, not “{value}”.")
        if self.skip is not None and self.skip < 0:
            raise Refusal("The number of lines to skip cannot be negative.")


@dataclass(frozen=True)
class Table:
    columns: tuple[Column, ...]
    x: int
    y: int
    summary: str = ""
    notes: tuple[Note, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)  # as resolved
    sheets: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()
    unreadable: Mapping[tuple[int, int], str] = field(default_factory=dict)  # (row, column) from 0: the cell's text


class Ambiguous(Refusal):
    """The file reads in more than one way. Setting the field `option` of ReadOptions to one of `choices` settles it."""

    def __init__(self, message: str, option: Option, choices: tuple[str | bool, ...]) -> None:
        super().__init__(message)
        self.option = option
        self.choices = choices


class NoTable(Refusal):
    """The text, or the sheet, holds no numbers."""
