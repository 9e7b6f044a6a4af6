"""Numbers, counts and lists as people read them."""

import math
import unicodedata
from collections.abc import Sequence

from core.arrays import Rows

UNDEFINED = "—"
RAISED = str.maketrans("0123456789−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_LEFT_TO_RIGHT = "\u200e"


def short(value: float, digits: int = 4) -> str:
    """To so many significant digits, with a true minus sign."""
    if not math.isfinite(value):
        return UNDEFINED
    whole = 10**digits <= abs(value) < 1e7
    return _tidy(f"{value:.0f}" if whole else f"{value + 0.0:.{digits}g}")


def powered(number: str) -> str:
    """A number's text, with 2.5e−9 as 2.5×10⁻⁹ and 1e8 as 10⁸."""
    factor, _, exponent = number.partition("e")
    if not exponent:
        return number
    return {"1": "", "−1": "−"}.get(factor, f"{factor}×") + "10" + exponent.translate(RAISED)


def exact(value: float) -> str:
    """The shortest text that reads back as the same number; empty if there is none."""
    return repr(float(value) + 0.0).removesuffix(".0") if math.isfinite(value) else ""


def with_error(value: float, error: float) -> tuple[str, str]:
    """The error to two digits, and the value to the same place."""
    if not math.isfinite(value) or not 0 < error < math.inf or error < abs(value) * 1e-13:
        return short(value, 6 if math.isnan(error) else 12), short(error, 2)
    place = int(f"{error:.1e}".partition("e")[2]) - 1
    lead = math.floor(math.log10(abs(value))) if value else place
    if -5 < max(lead, place + 1) < 7 and place < 5:
        decimals = max(-place, 0)
        return _tidy(f"{round(value, decimals) + 0.0:.{decimals}f}"), f"{error:.{decimals}f}"
    return _tidy(f"{value:.{max(lead - place, 1)}e}"), _tidy(f"{error:.1e}")


def percent(share: float) -> str:
    return f"{100 * share:g}%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def name_rows(rows: Rows, most: int = 6) -> str:
    """Such as "row 2, row 5 and 3 more", counted from 1."""
    names = [f"row {row + 1}" for row in rows[:most]]
    return listed([*names, f"{len(rows) - most:,} more"] if len(rows) > most else names)


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def distinct_texts(points: Sequence[tuple[float, ...]]) -> list[str]:
    """Each point's coordinates, to as few digits as tell them all apart."""
    for digits in range(4, 18):
        texts = [", ".join(f"{value:.{digits}g}" for value in point) for point in points]
        if len(set(texts)) == len(set(points)):
            break
    return texts


def isolated(name: str) -> str:
    """A name that cannot reorder the numbers and signs around it, even if it is written from right to left."""
    if name.isascii() or not any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in name):
        return name
    return f"{_LEFT_TO_RIGHT}{name}{_LEFT_TO_RIGHT}"


def _tidy(text: str) -> str:
    mantissa, _, exponent = text.partition("e")
    return (f"{mantissa}e{int(exponent)}" if exponent else mantissa).replace("-", "−")
