"""The role of each line, and of each of its cells, once the separator is known."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.arrays import Mask, Rows
from core.files.importing.cells.numerals import is_missing
from core.files.importing.cells.splitting import split
from core.files.importing.limits import MAX_COLUMNS, within
from core.files.importing.sources.text import Text
from core.files.importing.structure.shapes import LineShapes
from core.progress import checkpoint
from core.records import Record

COMMENT = re.compile(r"""\s*"?(?:#(?!\w+[/!]|\w+\?)|%|!|//|@ |```)""")  # but not #N/A or #DIV/0!
_VALUE = re.compile(r"""[($'=" ]*,?0|a 0,? 0|a, (?:a 0,|0 a) 0""")  # the last two are dates that start with a name


class Signature(NamedTuple):
    """How many cells a line has, and which hold values or words. Blank lines and comments have none."""

    fields: int = 0
    values: frozenset[int] = frozenset()  # the cells that start like numbers, dates or times
    words: frozenset[int] = frozenset()


class Layout(Record):
    text: Text
    separator: str
    signatures: list[Signature]
    signature_of: NDArray[np.int32]  # for each line, its place in `signatures`
    has_content: Mask  # neither blank nor a comment
    has_values: Mask
    is_text: Mask  # content without values, other than empty rows such as "NaN,NaN"

    @classmethod
    def of(cls, text: Text, shapes: LineShapes, separator: str) -> "Layout":
        known: dict[Signature, int] = {}
        places = [known.setdefault(signature, len(known)) for signature in _signatures(shapes.distinct, separator)]
        runs, lengths = _runs(shapes.shape_of)
        runs = np.array(places, np.int32)[runs]
        signature_of = runs.repeat(lengths)
        has_values = np.array([bool(signature.values) for signature in known])[runs].repeat(lengths)
        has_content = np.array([bool(signature.fields) for signature in known])[runs].repeat(lengths)
        is_text = has_content & ~has_values
        for line in np.flatnonzero(is_text):
            checkpoint()
            is_text[line] = not _is_empty_row(text[int(line)], separator)
        return cls(text, separator, list(known), signature_of, has_content, has_values, is_text)

    def signature(self, line: int) -> Signature:
        return self.signatures[int(self.signature_of[line])]

    def tally(self, start: int = 0, stop: int | None = None) -> Rows:
        """How many of these lines have each signature."""
        return np.bincount(*_runs(self.signature_of[start:stop]), len(self.signatures)).astype(np.intp)

    def cells(self, line: int) -> list[str]:
        return split(self.text[line], self.separator)


def _runs(kinds: NDArray[np.int32]) -> tuple[NDArray[np.int32], Rows]:
    """Each run's kind and length. Lines come in long runs, which are quicker to work on."""
    firsts = np.flatnonzero(np.r_[len(kinds) > 0, kinds[1:] != kinds[:-1]])
    return kinds[firsts], np.diff(firsts, append=len(kinds))


@lru_cache(maxsize=16)
def _is_empty_row(line: str, separator: str) -> bool:
    return all(is_missing(cell) and cell != "%" for cell in split(line, separator))


def _signatures(shapes: list[str], separator: str) -> list[Signature]:
    """Lines like `#1,0.5,3` are rows with a label, unless there are rows that they could be disabled copies of."""
    signatures = [_signature(shape, separator) for shape in shapes]
    lengths = {signature.fields for signature in signatures if signature.values}
    for place, shape in enumerate(shapes):
        if separator != " " and shape.startswith("#0" + separator):
            labelled = _signature("a" + shape[1:], separator)
            if labelled.values and max(lengths, default=0) < labelled.fields:
                signatures[place] = labelled
    return signatures


def _signature(shape: str, separator: str) -> Signature:
    checkpoint()
    if COMMENT.match(shape) or (separator != ";" and shape.startswith(";")):
        return Signature()
    cells = split(shape, separator)
    within(MAX_COLUMNS, len(cells), "columns")
    values = frozenset(place for place, cell in enumerate(cells) if _VALUE.match(cell))
    words = frozenset(place for place, cell in enumerate(cells) if "a" in cell or "0" in cell) - values
    return Signature(len(cells), values, words) if values or words else Signature()
