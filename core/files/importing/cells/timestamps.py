"""Dates and clock times, taken apart into their fields. Which field is the day is decided later, for a whole column."""

import re
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.files.importing.cells.numerals import to_ascii

Timestamps = NDArray[Any]
TIMESTAMP = np.dtype(
    [
        ("date", np.int16, 3),  # as written; as year, month and day where the form leaves no doubt
        ("form", np.uint16),  # the flags below; 0 for an unreadable cell
        ("time", np.int64),  # microseconds from midnight, in UTC where there is an offset
    ]
)
DATE, TIME, YEAR_FIRST, SHORT_YEAR, DOTTED, TWELVE_HOUR, TWO_PART, NO_HOURS, ZONED, NEGATIVE = (
    1 << n for n in range(10)
)
SECOND = 1_000_000
DAY = 86_400 * SECOND

# English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTHS = (
    r"jan(?:uary?|v|vier|eiro|uari)?|jän(?:ner)?|ene(?:ro)?|gen(?:naio)?",
    r"feb(?:ruar[yi]?|rero|braio)?|f[eé]v(?:r|rier|ereiro)?",
    r"mar(?:ch|s|zo|ço)?|märz?|mrz|mrt|maart",
    r"apr(?:ile?)?|a[vb]r(?:il)?",
    r"ma[yi]o?|mag(?:gio)?|mei",
    r"jun(?:e|io?|ho)?|juin|giu(?:gno)?",
    r"jul(?:y|io?|ho)?|juil(?:let)?|lug(?:lio)?",
    r"aug(?:ust|ustus)?|ao[uû]t|ago(?:sto)?",
    r"sep(?:t|tember|tembre|tiembre)?|set(?:tembre|embro)?",
    r"o[ck]t(?:ober|obre|ubre)?|ott(?:obre)?|out(?:ubro)?",
    r"nov(?:ember|embr[eo]|iembre)?",
    r"d[eé][cz](?:ember|embr[eo])?|dic(?:i?embre)?",
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_NAME = r"(?P<name>[^\W\d_]{3,10})\.?"
_DATES = (
    r"(?P<year>0000)[-/.年] ?(?P<month>00?)[-/.月] ?(?P<day>00?)[.日]?",
    r"(?P<year>0000)(?P<month>00)(?P<day>00)(?![.,])",
    r"(?P<year>0000)[-/](?P<month>00)$",
    r"(?P<month>00?)/(?P<year>0000)$",
    r"(?P<first>00?)(?P<mark>[-/.]) ?(?P<second>00?)(?P=mark) ?(?P<third>0000|00)",
    rf"(?P<day>00?)(?:st|nd|rd|th|\.)?[-/ ]?{_NAME},?[-/ ]?(?P<year>0000|00)",
    rf"{_NAME}[-/ ](?P<day>00?)(?:st|nd|rd|th)?(?:, ?|[-/ ])(?P<year>0000|00)",
    rf"(?P<year>0000)[-/ ]{_NAME}[-/ ](?P<day>00?)",
    rf"{_NAME}[-/ ](?P<year>0000|(?<=-)00)$",
)
_TIME = (
    r"(?P<hour>0{1,4})(?::(?P<minute>00?)(?::(?P<seconds>00?))?(?:(?:[.,]|(?<=:00:00):)(?P<fraction>0+))?|(?= ?[ap]))"
)
_PACKED_TIME = r"(?P<hour>00)[-.]?(?P<minute>00)[-.]?(?P<seconds>00)(?:[.,](?P<fraction>0+))?"
_SUFFIX = (
    r"(?: ?(?P<half>[ap])\.? ?m\.?)?"
    r"(?: ?(?:Z|UTC|GMT))?(?: ?(?P<east>[-+])(?P<zone_hour>00?)(?::?(?P<zone_minute>00))?)?(?: (?P<zone>[A-Z]{2,3}T))?"
)
_JOINT = r"(?:,? +|[T_:]|, ?| ?- ?| at )"
# Only names that tell summer from winter time matter to elapsed time.
_ZONES = {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "WET": 0, "WEST": 1, "BST": 1, "AEST": 10, "AEDT": 11}
_ZONES |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_FORMS = (
    _TIME + _SUFFIX,
    f"(?P<negative>-){_TIME}",
    *(f"{_WEEKDAY}{date}(?:{_JOINT}{_TIME}{_SUFFIX})?" for date in _DATES),
    *(f"{date}[T _]?{_PACKED_TIME}{_SUFFIX}" for date in (_DATES[0], _DATES[1], _DATES[4])),
    rf"{_TIME}{_SUFFIX},? {_DATES[4]}",
    rf"{_WEEKDAY}{_NAME} +(?P<day>00?) {_TIME}{_SUFFIX} (?P<year>0000)",
)
_ZEROED = str.maketrans("123456789", "0" * 9)
_LONGEST = 64
_LIKE_A_STAMP = re.compile(
    r"0:0|0([-/.]) ?00?\1 ?00|0000[-/年]0|0/0000|^0{8}(?:0{6})?$|0[T_ ]0{6}|0 ?[AP]M|"
    r"0[-/. ]*[^\W\d]{3,}[-/., ]*00|^[^\W\d]{3,}(?:-00$|\.?[-/ ]0000|[.,]? .*0.* 0)"
)


def is_timestamp(cell: str) -> bool:
    return not cell.isdigit() and _match(to_ascii(cell).translate(_ZEROED)) is not None


def is_packed_date(cell: str) -> bool:
    """Whether it is like 20240131, which only a heading can tell from a number."""
    return bool(re.fullmatch(r"(?:1[89]|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d(?:\d{6})?", cell))


def read_timestamps(cells: list[str]) -> Timestamps:
    """Cells that differ only in their digits share one pattern match, and are read together."""
    text = to_ascii("\n".join(cells) + "\n")
    zeroed = text.translate(_ZEROED)
    digits = np.frombuffer(text.encode("ascii", "replace"), np.uint8) - np.uint8(ord("0"))
    stamps = np.zeros(len(cells), TIMESTAMP)
    first = zeroed[: zeroed.index("\n") + 1]
    if zeroed == first * len(cells):
        match = _match(first[:-1])
        return _fields(match, digits.reshape(len(cells), -1)) if match else stamps
    groups: dict[str, list[int]] = {}
    for row, template in enumerate(zeroed.split("\n")[:-1]):
        groups.setdefault(template, []).append(row)
    starts = np.r_[0, np.flatnonzero(digits == (ord("\n") - ord("0")) % 256) + 1]
    for template, rows in groups.items():
        if match := _match(template):
            stamps[rows] = _fields(match, digits[starts[rows, None] + np.arange(len(template))])
    return stamps


@lru_cache(maxsize=4096)
def _match(template: str) -> re.Match[str] | None:
    # Most cells are ruled out before any of the long patterns is compiled.
    if len(template) > _LONGEST or not _LIKE_A_STAMP.search(template):
        return None
    start, stop = len(template) - len(template.lstrip()), len(template.rstrip())
    for form in _FORMS:
        if match := re.compile(form, re.IGNORECASE).fullmatch(template, start, stop):
            name = match.groupdict().get("name")
            if name is None or _month(name):
                return match
    return None


def _month(name: str) -> int:
    return next((month for month, names in enumerate(_MONTHS, 1) if re.fullmatch(names, name.lower())), 0)


def _fields(match: re.Match[str], digits: NDArray[np.uint8]) -> Timestamps:
    found = {name: text for name, text in match.groupdict().items() if text}

    def number(name: str, default: int = 0) -> NDArray[np.int64]:
        start, stop = match.span(name) if name in found else (0, 0)
        value = np.full(len(digits), 0 if name in found else default, np.int64)
        for place in range(start, min(stop, start + 6)):
            value = value * 10 + digits[:, place]
        return value

    stamps = np.zeros(len(digits), TIMESTAMP)
    form, valid = 0, np.ones(len(digits), np.bool_)
    if "year" in found:
        form |= DATE | YEAR_FIRST | (SHORT_YEAR if len(found["year"]) == 2 else 0)
        stamps["date"] = np.c_[number("year"), number("month", _month(found.get("name", ""))), number("day", 1)]
    elif "first" in found:
        form |= DATE | (SHORT_YEAR if len(found["third"]) == 2 else 0) | (DOTTED if found["mark"] == "." else 0)
        stamps["date"] = np.c_[number("first"), number("second"), number("third")]
    if "hour" in found:
        form |= TIME
        hour, minute, second = number("hour"), number("minute"), number("seconds")
        if "half" in found:
            form |= TWELVE_HOUR
            valid &= hour <= 12
            hour = hour % 12 + 12 * (found["half"].lower() == "p")
        elif "seconds" not in found and "fraction" in found:  # 12:30.5 is minutes and seconds
            form |= NO_HOURS
            hour, minute, second = hour // 60, hour % 60, minute
        elif "seconds" not in found:
            form |= TWO_PART
        valid &= (minute < 60) & (second <= 60) & ((hour <= 24) | (not form & DATE))
        offset = (number("zone_hour") * 60 + number("zone_minute")) * (-1 if found.get("east") == "-" else 1)
        if "east" in found:
            form |= ZONED
        elif found.get("zone") in _ZONES:
            form |= ZONED
            offset += 60 * _ZONES[found["zone"]]
        fraction = number("fraction") * 10 ** max(0, 6 - len(found.get("fraction", "")))
        stamps["time"] = ((hour * 60 + minute - offset) * 60 + second) * SECOND + fraction
        if "negative" in found:
            form |= NEGATIVE
            stamps["time"] *= -1
    stamps["form"] = form * valid
    return stamps
