"""Logs that name each value, as in `temp:21.5,hum:40`, or put a time and an arrow before each line."""

import re
from collections import Counter

from core.files.importing.cells.numerals import is_missing
from core.files.importing.cells.splitting import is_value
from core.files.importing.cells.timestamps import is_timestamp

_ARROW = re.compile(r"(\d\d:\d\d:\d\d\.\d+) -> ")
_WORD = r"[^\W\d][\w()\[\]/%°.]{0,40}"
# A name has several words only after a separator: after a space, the first could be the unit of the value before.
_NAME = re.compile(rf"(?:(?:^|[,;|\t]) *(?=[^\W\d])|\s(?={_WORD} ?[:=]))({_WORD}(?: {_WORD}){{0,3}}?) ?[:=] *")
_NUMBER_AND_UNIT = re.compile(
    r"([-+]?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?) ?[(\[]?((?:1/)?[^\d\s.,:()\[\]-][^,;|:]*?)[)\]]?"
)
_LOGGED_SHARE = 2 / 3  # of the lines: a long list of settings above a short table is not a log


def log_names(sample: list[str]) -> tuple[str, ...] | None:
    """The names that most lines give their values, if it is such a log. A value may have a blank one."""
    rows = [pairs for line in sample if (pairs := _pairs(line)) and _are_readings([value for _, value in pairs])]
    common = Counter(tuple(name for name, _ in row) for row in rows).most_common(1)
    return common[0][0] if common and common[0][1] > max(1, _LOGGED_SHARE * len(sample)) else None


def log_cells(line: str, names: tuple[str, ...]) -> list[str]:
    """A line with other names becomes an unreadable row, so that no value slips into another column."""
    pairs = _pairs(line)
    return [value for _, value in pairs] if tuple(name for name, _ in pairs) == names else ["?"] * len(names)


def _are_readings(values: list[str]) -> bool:
    """Single values, and perhaps words such as ON. 12 345 may be two values."""
    single = [is_value(value) and not re.search(r"\d \d{3}", value) for value in values]
    return any(single) and all(
        one or value.isalpha() or is_missing(value) for one, value in zip(single, values, strict=True)
    )


def _pairs(line: str) -> list[tuple[str, str]]:
    if ":" not in line and "=" not in line:
        return []
    arrow = _ARROW.match(line)
    before, *rest = _NAME.split(line[arrow.end() :] if arrow else line)
    named = [_with_unit(name, value.strip(",;| \t")) for name, value in zip(rest[::2], rest[1::2], strict=True)]
    if arrow:
        return [("time", arrow[1]), *(("", value) for value in re.findall(r"[^,;\s]+", before)), *named]
    if not (before := before.strip("[]()>-:,;| \t")) or not named:
        return named
    return [("time" if is_timestamp(before) else "", before), *named]


def _with_unit(name: str, value: str) -> tuple[str, str]:
    """Whatever follows a number is its unit. One that a cell cannot carry, such as *C, moves to the name."""
    if not is_value(value) and (match := _NUMBER_AND_UNIT.fullmatch(value)):
        return f"{name} [{match[2]}]", match[1]
    return name, value
