"""The role of each line, and of each of its cells, once the separator is known."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.arrays import Mask
from core.files.importing.limits import MAX_COLUMNS, within
from core.files.importing.splitting import split
from core.files.importing.survey import Survey
from core.files.importing.text import Text
from core.progress import checkpoint

COMMENT = re.compile(r"""\s*"?(?:#(?!\w+[/!]|\w+\?)|%|!|//|```)""")  # but not #N/A or #DIV/0!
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
    has_values: Mask
    has_content: Mask

    @classmethod
    def of(cls, text: Text, survey: Survey, separator: str) -> "Layout":
        known: dict[Pattern, int] = {}
        places = [known.setdefault(_pattern(shape, separator), len(known)) for shape in survey.shapes]
        pattern_of = np.array(places, np.int32)[survey.shape_of]
        has_values = np.array([bool(pattern.values) for pattern in known])[pattern_of]
        has_content = np.array([bool(pattern.fields) for pattern in known])[pattern_of]
        return cls(text, separator, list(known), pattern_of, has_values, has_content)

    def pattern(self, line: int) -> Pattern:
        return self.patterns[int(self.pattern_of[line])]

    def cells(self, line: int) -> list[str]:
        return split(self.text[line], self.separator)


def _pattern(shape: str, separator: str) -> Pattern:
    checkpoint()
    if COMMENT.match(shape) or (separator != ";" and shape.startswith(";")):
        return Pattern()
    cells = split(shape, separator)
    within(MAX_COLUMNS, len(cells), "columns")
    values = frozenset(place for place, cell in enumerate(cells) if _VALUE.match(cell))
    words = frozenset(place for place, cell in enumerate(cells) if "a" in cell or "0" in cell) - values
    return Pattern(len(cells), values, words) if values or words else Pattern()
