"""What each column holds and how its numbers are written, judged from a sample of rows."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum, auto

from core.files.importing.headers import Header
from core.files.importing.numerals import MARKS, NumberFormat, Numeral, is_missing, numeral, plain
from core.files.importing.stamps import is_stamp
from core.files.importing.table import Ambiguous
from core.files.importing.units import is_unit, shift
from core.progress import checkpoint


class Other(Enum):
    STAMPS = auto()
    LABELS = auto()


Format = NumberFormat | Other


@dataclass(frozen=True)
class Formats:
    columns: list[Format]
    decimal: str | None  # None if the columns differ
    notes: list[str]


@dataclass(frozen=True)
class _Seen:
    line: int
    cell: str
    number: Numeral

    def __str__(self) -> str:
        return f"“{self.cell}” on line {self.line + 1}"


def find_formats(sample: dict[int, list[str]], header: Header, separator: str, decimal: str | None) -> Formats:
    """The sample holds rows of equal length, by line number."""
    columns: list[Format] = []
    numbers: dict[int, list[_Seen]] = {}
    units = {}
    for place, column in enumerate(zip(*sample.values(), strict=True)):
        checkpoint()
        cells = {line: cell.strip() for line, cell in zip(sample, column, strict=True) if not is_missing(cell)}
        seen = [_Seen(line, cell, number) for line, cell in cells.items() if (number := numeral(cell))]
        units[place] = _common_unit(seen) or header[place].unit
        seen = [s for s in seen if not s.number.unit or shift(s.number.unit, plain(units[place])) is not None]
        rest = [cells[line] for line in cells.keys() - {s.line for s in seen}]
        stamps = sum(map(is_stamp, rest))
        if stamps > len(seen) and stamps >= len(set(rest)) / 2:
            columns.append(Other.STAMPS)
        elif len(seen) < len(set(rest)):
            columns.append(Other.LABELS)
        else:
            columns.append(NumberFormat())
            numbers[place] = seen

    shown = {place: _marks_shown(seen) for place, seen in numbers.items()}
    overall = set().union(*shown.values())
    marks, notes = set(), []
    for place, seen in numbers.items():
        mark = MARKS[decimal] if decimal else _mark(seen, shown[place], overall, separator, notes)
        columns[place] = NumberFormat(mark, units[place])
        marks.add(mark)
    resolved = next((name for name, mark in MARKS.items() if marks <= {mark}), None)
    return Formats(columns, resolved, notes[:1])


def _common_unit(seen: list[_Seen]) -> str:
    """The unit that the cells carry. Codes such as 1A, 2B and 3C have none in common."""
    units = Counter(s.number.unit for s in seen if s.number.unit)
    if not units:
        return ""
    unit = units.most_common(1)[0][0]
    sharing = sum(count for other, count in units.items() if shift(other, unit) is not None)
    if sharing <= len(seen) / 2 or not (is_unit(unit) or (sharing == len(seen) > 1 and len(units) == 1)):
        return ""
    return unit


def _marks_shown(seen: list[_Seen]) -> set[str]:
    return {next(iter(s.number.readings)) for s in seen if len(s.number.readings) == 1}


def _mark(seen: list[_Seen], own: set[str], overall: set[str], separator: str, notes: list[str]) -> str:
    """A column's decimal mark. Only numbers like 1,234 depend on it: all others read one way or not at all."""
    doubtful = next((s for s in seen if s.number.ambiguous), None)
    if len(own) == 1:
        return min(own)
    if doubtful is None:
        return "," if overall == {","} else "."
    written = "," if "," in doubtful.cell else "."
    # Hundreds that stand bare among numbers like 1,250 suggest that these are thousands.
    bare = any(len(s.number.readings) == 2 and not s.number.ambiguous and s.number.value(".") >= 100 for s in seen)
    if len(overall) == 1:
        mark = min(overall)
        sure = mark == written or mark == "." or bare
    elif written == "." and not own and not (bare and separator == ";"):
        mark, sure = ".", separator != ";"
    elif written == "," and not overall and separator == ";" and not bare:
        mark, sure = ",", True
    elif written == "," and not overall and separator == "," and bare:
        mark, sure = ".", True
    else:
        readings = " or ".join(sorted(doubtful.number.readings.values(), key=len))
        raise Ambiguous(f"The number {doubtful} could be {readings}.", "decimal", ("point", "comma"))
    if not sure:
        notes.append(
            f"The number {doubtful} was read as {doubtful.number.value(mark):g}. Use --decimal if that is wrong."
        )
    return mark
