"""Numbers, counts and lists as people read them."""

import math

from core.arrays import Rows

UNDEFINED = "—"


def short(value: float, digits: int = 4) -> str:
    """To so many significant digits, with a true minus sign."""
    if not math.isfinite(value):
        return UNDEFINED
    whole = 10**digits <= abs(value) < 1e7
    return _tidy(f"{value:.0f}" if whole else f"{value + 0.0:.{digits}g}")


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


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def name_rows(rows: Rows, most: int = 6) -> str:
    """Such as "row 2, row 5 and 3 more", counted from 1."""
    names = [f"row {row + 1}" for row in rows[:most]] + [f"{len(rows) - most:,} more"] * (len(rows) > most)
    return listed(names)


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _tidy(text: str) -> str:
    mantissa, _, exponent = text.partition("e")
    return (f"{mantissa}e{int(exponent)}" if exponent else mantissa).replace("-", "−")
