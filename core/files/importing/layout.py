"""The role of each line, and of each of its cells, once the separator is known."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.arrays import Mask
from core.files.importing.limits import MAX_COLUMNS, within
from core.files.importing.numerals import is_missing
from core.files.importing.splitting import split
from core.files.importing.survey import Survey
from core.files.importing.text import Text
from core.progress import checkpoint

COMMENT = re.compile(r"""\s*"?(?:#(?!\w+[/!]|\w+\?)|%|!|//|@ |```)""")  # but not #N/A or #DIV/0!
_VALUE = re.compile(r"""[($'=" ]*,?0|a 0,? 0|a, (?:a 0,|0 a) 0""")  # the last two are dates that start with a name


class Pattern(NamedTuple):
    """What a line holds. Blank lines and comments hold nothing."""

    fields: int = 0
    values: frozenset[int] = frozenset()  # the cells that look like numbers, dates or times
    words: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Layout:
    text: Text
    separator: str
    patterns: list[Pattern]
    pattern_of: NDArray[np.int32]  # for each line, its place in `patterns`
    has_content: Mask  # neither blank nor a comment
    has_values: Mask
    is_prose: Mask  # content without values, other than empty rows such as "NaN,NaN"

    @classmethod
    def of(cls, text: Text, survey: Survey, separator: str) -> "Layout":
        known: dict[Pattern, int] = {}
        places = [known.setdefault(pattern, len(known)) for pattern in _patterns(survey.shapes, separator)]
        pattern_of = np.array(places, np.int32)[survey.shape_of]
        has_values = np.array([bool(pattern.values) for pattern in known])[pattern_of]
        has_content = np.array([bool(pattern.fields) for pattern in known])[pattern_of]
        is_prose = has_content & ~has_values
        for line in np.flatnonzero(is_prose):
            checkpoint()
            is_prose[line] = not _is_empty_row(text[int(line)], separator)
        return cls(text, separator, list(known), pattern_of, has_content, has_values, is_prose)

    def pattern(self, line: int) -> Pattern:
        return self.patterns[int(self.pattern_of[line])]

    def cells(self, line: int) -> list[str]:
        return split(self.text[line], self.separator)


@lru_cache(maxsize=16)
def _is_empty_row(line: str, separator: str) -> bool:
    return all(is_missing(cell) and cell != "%" for cell in split(line, separator))


def _patterns(shapes: list[str], separator: str) -> list[Pattern]:
    """Lines like `#1,0.5,3` are rows with a label, unless there are rows that they could be disabled copies of."""
    patterns = [_pattern(shape, separator) for shape in shapes]
    lengths = {pattern.fields for pattern in patterns if pattern.values}
    for place, shape in enumerate(shapes):
        if separator != " " and shape.startswith("#0" + separator):
            labelled = _pattern("a" + shape[1:], separator)
            if labelled.values and max(lengths, default=0) < labelled.fields:
                patterns[place] = labelled
    return patterns


def _pattern(shape: str, separator: str) -> Pattern:
    checkpoint()
    if COMMENT.match(shape) or (separator != ";" and shape.startswith(";")):
        return Pattern()
    cells = split(shape, separator)
    within(MAX_COLUMNS, len(cells), "columns")
    values = frozenset(place for place, cell in enumerate(cells) if _VALUE.match(cell))
    words = frozenset(place for place, cell in enumerate(cells) if "a" in cell or "0" in cell) - values
    return Pattern(len(cells), values, words) if values or words else Pattern()
