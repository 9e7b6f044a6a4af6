"""Cutting lines into cells."""

import csv
import re
from collections.abc import Iterable

from core.files.importing.cells.numerals import numeral
from core.files.importing.cells.timestamps import is_timestamp

# In order of precedence: a tab is hardly ever anything but a separator, while a space often is.
SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}

# The spaces in "1:00 PM" and "30 Jan 2024" separate nothing.
INNER_SPACE = re.compile(r" (?:[AaPp][Mm]\b|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]* (?=\d{4}\b))")
_WORD = re.compile(rf'"[^"]*"(?!\S)|[^ \t]+(?:(?<=\d){INNER_SPACE.pattern}[^ \t]*)*')
_REMARK = re.compile(r"(?<=\S)[ \t]+#[A-Za-z]*(?: .*)?$")


def split(line: str, separator: str) -> list[str]:
    if separator == " ":
        return [word[0].strip('"') for word in words(line)]
    if '"' in line and len(line) < csv.field_size_limit():
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        if line.count('"') % 2 == 0 or len(cells) > line.count(separator):
            return [cell.strip() for cell in cells]
    return [cell.strip() for cell in line.split(separator)]


def tab_joined(cells: Iterable[str]) -> str:
    """A line that `split` divides into these cells again."""
    cells = list(cells)
    if '"' not in (line := "\t".join(cells)) and line.count("\t") < len(cells):
        return line
    quoted = ('"' + cell.replace('"', '""') + '"' if '"' in cell or "\t" in cell else cell for cell in cells)
    return "\t".join(quoted)


def mostly(count: int, sample: list[str]) -> bool:
    """Whether so many lines are most of the sample, of which the rest may be titles and remarks."""
    return count > len(sample) / 2


def words(line: str) -> list[re.Match[str]]:
    return list(_WORD.finditer(_REMARK.sub("", line) if "#" in line else line))


def is_value(cell: str) -> bool:
    return numeral(cell) is not None or is_timestamp(cell)
