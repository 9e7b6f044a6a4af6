"""Numbers and ranges as they are typed in the window, where a decimal comma is as good as a point."""

from core.errors import Refusal
from core.files.importing import read_number
from core.formatting import exact
from core.models.settings import Limits, is_ordered


def typed_number(text: str) -> float | None:
    """None if the text is empty."""
    if not text.strip():
        return None
    if (value := read_number(text.strip())) is None:
        raise Refusal(f"“{text.strip()}” is not a number.")
    return value


def typed_limits(text: str) -> Limits:
    """Of A:B, where either or both may be left out."""
    low, colon, high = text.partition(":")
    if text.strip() and not colon:
        raise Refusal(f"“{text.strip()}” is not a range such as 0:10, 5: or :5.")
    if not is_ordered(ends := (typed_number(low), typed_number(high))):
        raise Refusal("Give the lower end first.")
    return ends


def limits_text(ends: Limits | None) -> str:
    return ":".join("" if end is None else exact(end) for end in ends) if ends else ""
