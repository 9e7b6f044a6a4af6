"""Where a table came from, and how it was read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Source:
    name: str = ""
    path: str = ""  # empty for pasted or drawn points
    summary: str = ""
    notes: tuple[str, ...] = ()
    unreadable: tuple[tuple[int, str, str], ...] = ()  # row, column name, and the text found there
