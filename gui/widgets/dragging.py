"""Numbers that are set by dragging."""

import math


def to_step(value: float, step: float) -> float:
    """With no more digits than a step of one pixel can mean."""
    return round(value, -math.floor(math.log10(step))) if 0 < step < math.inf else value
