"""A first, fast pass that reduces each line to its shape.

In a shape, digits are "0", letters are "a", and signs and points are dropped: `-1.5,2024-01-30,ok` is `0,0,a`.
A million rows have a handful of shapes, so the layout of a whole file can be found from a few strings.
A chunk of bare numbers is read at once, which costs no more than finding its shapes and spares it the second pass.
"""

import re
import string

import numpy as np
from numpy.typing import NDArray

from core.files.importing.cells.bare_numbers import BareNumbers, bare_numbers
from core.files.importing.cells.numerals import to_ascii
from core.files.importing.cells.splitting import INNER_SPACE
from core.files.importing.limits import MAX_CELLS, MAX_ROWS, within
from core.files.importing.sources.text import Text
from core.records import Record

_LETTERS = (string.ascii_letters + "?_").encode()  # "?" stands for whatever is not ASCII
_CLASSES = bytes.maketrans(string.digits.encode() + _LETTERS, b"0" * 10 + b"a" * len(_LETTERS))
_LONE_SIGNS = re.compile(r"(?<!\S)[-.]+(?!\S)")
_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 20_000
_MAX_OTHER_LINES = 10_000  # that are no rows, and so do not count towards the limit


class LineShapes(Record):
    distinct: list[str]
    shape_of: NDArray[np.int32]  # for each line, its place in `distinct`
    sample: list[str]  # lines from all over the text
    first_of_shape: dict[int, str]  # by number, the lines on which the first shapes appear
    ready: dict[int, BareNumbers]  # by their numbers, the chunks that are read already


def line_shapes(text: Text, skip: int) -> LineShapes:
    """The first `skip` lines count as blank."""
    known = {b"": 0}
    parts = [np.empty(0, np.int32)]
    sample: list[str] = []
    first_of_shape: dict[int, str] = {}
    ready: dict[int, BareNumbers] = {}
    start = cells = 0
    for index, chunk in enumerate(text.scan()):
        if start < skip:
            *skipped, rest = chunk.split("\n", min(skip - start, len(chunk)))
            chunk = "\n" * len(skipped) + rest
        before = len(known)
        # The first chunk is left as text, so that it gives a sample of each way in which numbers are written.
        if index and cells < MAX_CELLS and (bare := bare_numbers(chunk)):
            ready[index], cells = bare, cells + bare.values.size
            shape = bare.separator.join("0" * bare.values.shape[1]).encode()
            numbers = np.full(len(bare.values), known.setdefault(shape, len(known)), np.int32)
        else:
            shapes = _shapes(chunk)
            numbers = _numbered(_shapes(INNER_SPACE.sub("", chunk)) if b"0 a" in shapes else shapes, known)
        if before < min(len(known), _SAMPLE_LINES):
            lines = chunk.split("\n")
            firsts = (int(np.argmax(numbers == shape)) for shape in range(before, min(len(known), _SAMPLE_LINES)))
            first_of_shape |= {start + first: lines[first] for first in firsts}
        sample += _spread(chunk, 2 if sample else _SAMPLE_LINES)
        parts.append(numbers)
        start += len(numbers)
        within(MAX_ROWS, start - _MAX_OTHER_LINES, "rows")
    return LineShapes(
        [shape.decode() for shape in known], np.concatenate(parts), sample[: 2 * _SAMPLE_LINES], first_of_shape, ready
    )


def _shapes(chunk: str) -> bytes:
    text = to_ascii(chunk).replace("€", "$").replace("£", "$").replace("¥", "$")
    if " " in text and any(end in text for end in ("- ", " -\n", "--\n", ". ", " .\n")):
        text = _LONE_SIGNS.sub("~", text)  # between spaces, they are all that shows an empty cell
    codes = np.frombuffer(text.encode("ascii", "replace").translate(_CLASSES, b"+-."), np.uint8)
    tail = codes[1:]
    kept = np.ones(len(codes), np.bool_)
    kept[1:] = (tail != codes[:-1]) | ((tail != ord("0")) & (tail != ord("a")) & (tail != ord(" ")))
    return codes.compress(kept).tobytes()


def _numbered(shapes: bytes, known: dict[bytes, int]) -> NDArray[np.int32]:
    first = shapes[: shapes.index(b"\n") + 1]
    count = len(shapes) // len(first)
    if shapes == first * count:
        return np.full(count, known.setdefault(first[:-1], len(known)), np.int32)
    lines = shapes.split(b"\n")[:-1]
    for shape in dict.fromkeys(lines):
        known.setdefault(shape, len(known))
    return np.fromiter(map(known.__getitem__, lines), np.int32, len(lines))


def _spread(chunk: str, count: int) -> list[str]:
    """About `count` lines that are not blank, and fewer if they are long."""
    lines = [line for line in chunk.split("\n", count if count < _SAMPLE_LINES else -1)[:-1] if line.strip()]
    step = max(1, len(lines) // count, sum(map(len, lines)) // _SAMPLE_CHARACTERS)
    return lines[min(step, len(lines)) // 2 :: step]
