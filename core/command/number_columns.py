"""Long columns of numbers as `%g` writes them. Python takes seconds over millions, one at a time.

Numbers of one sign, exponent and count of digits differ only in those digits. So Python lays out one of each kind, and
NumPy fills in the rest.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats
from core.formatting import UNDEFINED

Texts = NDArray[np.bytes_]

_MISSING = "?"  # one byte, until the columns are aligned
_NEAR_TIE = 1e-6  # of the last digit; far more than the rounding of the scaling
_FARTHEST = 99  # exponent


@np.errstate(all="ignore")
def aligned(values: Floats, digits: int, width: int) -> Texts:
    """Set to the right, to at most 9 significant digits, in a width that holds any such number."""
    exponents = np.clip(np.nan_to_num(np.floor(np.log10(np.abs(values)))), -_FARTHEST, _FARTHEST).astype(np.intp)
    scaled = np.abs(values) * (10.0 ** (digits - 1 - np.arange(-_FARTHEST, _FARTHEST + 1)))[exponents + _FARTHEST]
    whole = np.rint(scaled)
    plain = (scaled >= 10 ** (digits - 1)) & (whole < 10**digits) & (np.abs(scaled - whole) < 0.5 - _NEAR_TIE)
    rest, figures = np.where(plain, whole, 1).astype(np.uint32), []
    shown, zeros = np.full(len(values), digits, np.uint8), np.ones(len(values), bool)
    for _ in range(digits):
        before, rest = rest, rest // 10
        figures.append((before - rest * 10).astype(np.uint8))
        zeros &= figures[-1] == 0
        shown -= zeros
    kinds = ((exponents + _FARTHEST) * 2 + (values < 0)) * digits + shown - 1
    layouts, places = _layouts(digits, width)
    letters, starts = layouts[kinds].view(np.uint8), np.arange(len(values)) * width
    for place, figure in zip(places, reversed(figures), strict=True):
        letters[starts + place[kinds]] += figure
    texts, finite = letters.view(layouts.dtype), np.isfinite(values)
    texts[~finite], texts[values == 0] = _MISSING.rjust(width), "0".rjust(width)
    others = ~plain & finite & (values != 0)
    texts[others] = [f"{value:{width}.{digits}g}" for value in values[others].tolist()]
    return np.asarray(texts)


@cache
def _layouts(digits: int, width: int) -> tuple[Texts, NDArray[np.intp]]:
    """For each kind: its text with 0 for every digit, and where those stand. Trailing zeros add nothing anywhere."""
    texts, places = [], []
    for exponent in range(-_FARTHEST, _FARTHEST + 1):
        for sign in "+-":
            for shown in range(1, digits + 1):
                number = float(f"{sign}1.{'1' * (shown - 1)}e{exponent}")
                mantissa, mark, power = f"{number:{width}.{digits}g}".partition("e")
                texts.append(mantissa.replace("1", "0") + mark + power)
                places.append(
                    [place for place, letter in enumerate(mantissa) if letter == "1"] + [0] * (digits - shown)
                )
    return np.array(texts, bytes), np.array(places).T.copy()


def lines_of(columns: Sequence[Texts]) -> str:
    """Side by side, each line after a line break, with true minus signs."""
    lines = np.rec.fromarrays([np.full(len(columns[0]), b"\n"), *columns]).tobytes().replace(b"\0", b"")
    return lines.decode().replace("-", "−").replace(_MISSING, UNDEFINED)
