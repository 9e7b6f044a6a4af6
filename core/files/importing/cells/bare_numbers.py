"""Lines that hold nothing but numbers, read six times as fast as NumPy would by passing them off as JSON."""

from typing import NamedTuple

import numpy as np
import simdjson

from core.arrays import Floats
from core.files.importing.cells.splitting import SEPARATORS

_IN_NUMBERS = b"0123456789.eE+-"


class BareNumbers(NamedTuple):
    values: Floats  # (lines, cells)
    separator: str  # empty for one cell on each line

    def are_cut_at(self, separator: str, width: int) -> bool:
        return self.separator in ("", separator) and self.values.shape[1] == width


def bare_numbers(chunk: str) -> BareNumbers | None:
    """If every line has as many, written as JSON allows: not as +1, .5 or 007."""
    return _as_json(chunk[: chunk.index("\n") + 1]) and _as_json(chunk)  # most other text fails on its first line


def _as_json(lines: str) -> BareNumbers | None:
    cells = lines.encode()
    between = cells.translate(None, _IN_NUMBERS)
    width = between.index(b"\n") + 1
    separator = between[: width - 1][:1]
    if separator.decode("latin-1") not in ("", *SEPARATORS.values()):
        return None
    if between != (separator * (width - 1) + b"\n") * (len(between) // width):
        return None
    if separator not in b",":
        cells = cells.replace(separator, b",")
    try:
        array = simdjson.Parser().parse(b"[%b]" % cells[:-1].replace(b"\n", b","))
    except (ValueError, RuntimeError):  # the second is for a whole number beyond 64 bits
        return None
    assert isinstance(array, simdjson.Array)
    values = np.frombuffer(array.as_buffer(of_type="d"))
    # Fewer, if there is only a blank line.
    return BareNumbers(values.reshape(-1, width), separator.decode()) if len(values) == len(between) else None
