"""Logs that name each value, as in `temp:21.5,hum:40`, or put a time and an arrow before each line."""

import re
from collections import Counter

from core.files.importing.cells.splitting import is_value

_ARROW = re.compile(r"(\d\d:\d\d:\d\d\.\d+) -> ")
_NAME = re.compile(r"(?:^|[,;|\s])([^\W\d][\w()/%°]{0,40}) ?[:=] *")


def log_names(sample: list[str]) -> tuple[str, ...] | None:
    """The names that most lines give their values, if it is such a log. A value may have a blank one."""
    rows = [pairs for line in sample if (pairs := _pairs(line)) and all(_is_one(value) for _, value in pairs)]
    common = Counter(tuple(name for name, _ in row) for row in rows).most_common(1)
    return common[0][0] if common and common[0][1] > max(1, len(sample) * 2 / 3) else None


def tabulated(chunk: str, names: tuple[str, ...]) -> str:
    """With tabs between the values. Any other line becomes an unreadable row, so that nothing slips."""

    def row(line: str) -> str:
        pairs = _pairs(line)
        if tuple(name for name, _ in pairs) == names:
            return "\t".join(value for _, value in pairs)
        return "\t".join("?" * len(names)) if line.strip() else ""

    return "\n".join(map(row, chunk.split("\n")))


def _is_one(value: str) -> bool:
    return is_value(value) and not re.search(r"\d \d{3}", value)  # 12 345 may be two


def _pairs(line: str) -> list[tuple[str, str]]:
    stamp = _ARROW.match(line)
    before, *rest = _NAME.split(line[stamp.end() :] if stamp else line)
    named = [(name, value.strip(",;| \t")) for name, value in zip(rest[::2], rest[1::2], strict=True)]
    if stamp:
        return [("time", stamp[1]), *(("", value) for value in re.findall(r"[^,;\s]+", before)), *named]
    return [] if before.strip() else named
