"""What each column holds and how its numbers are written, judged from a sample of rows."""

import re
from collections import Counter
from enum import Enum, auto

from core.files.importing.cells.numerals import MARKS, NumberFormat, Numeral, is_missing, numeral, to_ascii
from core.files.importing.cells.timestamps import is_packed_date, is_timestamp
from core.files.importing.cells.units import is_unit, prefix_exponent
from core.files.importing.structure.headers import Header
from core.files.importing.table import Ambiguous, Note, Option
from core.progress import checkpoint
from core.records import Record


class CellKind(Enum):
    TIMESTAMPS = auto()
    LABELS = auto()


Format = NumberFormat | CellKind


# Where nothing shows the decimal mark: for the mark in a number like 1,234 and the separator (comma, semicolon or
# other), the verdict at 0, 1 and 2 hints of thousands. It is a decimal mark and whether that is sure, or a question.
_ASK = ("", False)
_BY_HINTS = {
    (".", ","): ((".", True), (".", True), (".", True)),
    (".", ";"): ((".", False), _ASK, (",", False)),
    (".", ""): ((".", True), (".", False), _ASK),
    (",", ","): (_ASK, (".", False), (".", True)),
    (",", ";"): ((",", True), (",", False), _ASK),
    (",", ""): (_ASK, _ASK, (".", False)),
}


class Formats(Record):
    columns: list[Format]
    decimal: str | None  # None if the columns differ
    notes: list[Note]


class _NumberCell(Record):
    line: int
    noun: str  # for a line
    cell: str
    number: Numeral

    def __str__(self) -> str:
        return f"“{self.cell}” on {self.noun} {self.line + 1}"


def find_formats(
    sample: dict[int, list[str]], header: Header, separator: str, decimal: str | None, noun: str = "line"
) -> Formats:
    """The sample holds rows of equal length, by line number."""
    columns: list[Format] = []
    numbers: dict[int, list[_NumberCell]] = {}
    units = {}
    for place, column in enumerate(zip(*sample.values(), strict=True)):
        checkpoint()
        cells = {line: cell.strip() for line, cell in zip(sample, column, strict=True) if not is_missing(cell)}
        seen = [_NumberCell(line, noun, cell, number) for line, cell in cells.items() if (number := numeral(cell))]
        seen = [s for s in seen if not (s.number.unit and is_timestamp(s.cell))]  # 3Mar2025 has no unit
        units[place] = _common_unit(seen) or header[place].unit
        seen = [
            s for s in seen if not s.number.unit or prefix_exponent(s.number.unit, to_ascii(units[place])) is not None
        ]
        rest = [cells[line] for line in cells.keys() - {s.line for s in seen}]
        columns.append(_kind([s.cell for s in seen], rest, header[place].name))
        if isinstance(columns[-1], NumberFormat):
            numbers[place] = seen

    shown = {place: _marks_shown(seen) for place, seen in numbers.items()}
    overall = set().union(*shown.values())
    marks = set()
    notes: list[Note] = []
    for place, seen in numbers.items():
        mark = MARKS[decimal] if decimal else _both_marks(seen, separator, notes)
        mark = mark or _mark(seen, shown[place] or overall, separator, notes)
        columns[place] = NumberFormat(mark, units[place])
        marks.add(mark)
    resolved = next((name for name, mark in MARKS.items() if marks <= {mark}), None)
    return Formats(columns, resolved, notes[:1])


def _kind(numbers: list[str], rest: list[str], name: str) -> Format:
    """Numbers, timestamps or labels, by majority. A word that recurs, such as OVERLOAD, is counted once."""
    stamps, words = sum(map(is_timestamp, rest)), len(set(rest))
    if stamps > len(numbers) and stamps >= words / 2:
        return CellKind.TIMESTAMPS
    if numbers and re.search(r"dat[eu]|time|day|fecha|ymd", name.lower()) and all(map(is_packed_date, numbers)):
        return CellKind.TIMESTAMPS
    return NumberFormat() if words <= len(numbers) * (1 if len(numbers) < 2 else 2) else CellKind.LABELS


def _common_unit(seen: list[_NumberCell]) -> str:
    """The unit that the cells carry. Codes such as 1A, 2B and 3C have none in common."""
    if not (carried := [s.number.unit for s in seen if s.number.unit]):
        return ""
    units = Counter(carried)
    unit = units.most_common(1)[0][0]
    sharing = sum(count for other, count in units.items() if prefix_exponent(other, unit) is not None)
    if sharing <= len(seen) / 2 or not (is_unit(unit) or (sharing == len(seen) > 1 and len(units) == 1)):
        return ""
    return unit


def _marks_shown(seen: list[_NumberCell]) -> set[str]:
    return {next(iter(s.number.readings)) for s in seen if len(s.number.readings) == 1}


def _both_marks(seen: list[_NumberCell], separator: str, notes: list[Note]) -> str:
    """Both marks, where a column has 10,250 beside 7.750. Thousands would be written 10,250.000 there."""
    marked = [[s for s in seen if mark in s.cell] for mark in ".,"]
    doubtful = next((s for s in min(marked, key=len) + max(marked, key=len) if s.number.ambiguous), None)
    if not (all(marked) and doubtful) or any(s.cell.count(".") + s.cell.count(",") > 1 for s in seen):
        return ""
    values = [s.number.readings.get("," if "," in s.cell else ".", "") for s in marked[0] + marked[1]]
    if all(re.fullmatch(r"\d\d?\.\d{3}", value) for value in values):  # with 999.750 it could be either
        notes.append(Note(f"Both decimal marks occur, and {doubtful} was read as a decimal.", Option.DECIMAL))
        return MARKS["both"]
    if separator == ",":  # the cells with commas are quoted, as spreadsheets write thousands
        return ""
    readings = " or ".join(sorted(doubtful.number.readings.values(), key=len))
    message = f"The column has both points and commas, so {doubtful} could be {readings}."
    raise Ambiguous(message, Option.DECIMAL, tuple(MARKS))


def _mark(seen: list[_NumberCell], shown: set[str], separator: str, notes: list[Note]) -> str:
    """A column's decimal mark, given the marks that it or else the file shows.

    Only numbers like 1,234 depend on it: all others read one way or not at all.
    """
    doubtful = [s for s in seen if s.number.ambiguous]
    if not doubtful:
        return "," if shown == {","} else "."
    first = doubtful[0]
    written = "," if "," in first.cell else "."
    # Whole numbers hint that their neighbours are thousands. 900 beside 1,234 is one hint. 7 beside 1,200 is another,
    # since what drops the zeros of 7,000 would drop those of 1,200 too.
    whole = [abs(s.number.value(".")) for s in seen if len(s.number.readings) == 2 and not s.number.ambiguous]
    padded = any(whole) and any(s.number.readings[written].endswith("0") for s in doubtful)
    hints = (max(whole, default=0) >= 100) + padded
    if len(shown) == 1:
        mark = min(shown)
        grouped = any("." in s.cell and "," in s.cell for s in seen)
        sure = mark == written or (mark, separator) in ((".", ","), (",", ";")) or hints > 0 or grouped
    elif shown:
        mark, sure = _ASK
    else:
        mark, sure = _BY_HINTS[written, separator if separator in ",;" else ""][hints]
    if not mark:
        readings = " or ".join(sorted(first.number.readings.values(), key=len))
        raise Ambiguous(f"The number {first} could be {readings}.", Option.DECIMAL, ("point", "comma"))
    if not sure:
        notes.append(Note(f"The number {first} was read as {first.number.value(mark):g}.", Option.DECIMAL))
    return mark
