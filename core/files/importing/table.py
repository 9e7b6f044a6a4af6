"""What goes into a read, and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from core.document.column import Column
from core.errors import Refusal

CHOICES = {
    "separator": ("comma", "semicolon", "tab", "bar", "space"),
    "decimal": ("point", "comma"),
    "dates": ("dmy", "mdy", "ymd"),
}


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
                raise Refusal(f"--{option} must be one of {', '.join(choices)}, not “{value}”.")
        if self.skip is not None and self.skip < 0:
            raise Refusal("--skip is a number of lines, and cannot be negative.")


@dataclass(frozen=True)
class Table:
    columns: tuple[Column, ...]
    x: int
    y: int
    summary: str = ""
    notes: tuple[str, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)  # as resolved
    sheets: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()
    unreadable: Mapping[tuple[int, int], str] = field(default_factory=dict)  # (row, column) from 0: the cell's text


class Ambiguous(Refusal):
    """The file reads in more than one way. Setting the field `option` of ReadOptions to one of `choices` settles it."""

    def __init__(self, message: str, option: str, choices: tuple[str, ...]) -> None:
        super().__init__(f"{message} Choose with {' or '.join(f'--{option} {choice}' for choice in choices)}.")
        self.option = option
        self.choices = choices


class NoTable(Refusal):
    """The text, or the sheet, holds no numbers."""
