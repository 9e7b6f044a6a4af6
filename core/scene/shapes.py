"""The vocabulary of a plot. Colours are named by their role, and the theme decides what they are."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats
from core.document.column import Clock
from core.records import Record

Range = tuple[float, float]
EMPTY_RANGE: Range = 0.0, 10.0  # of an axis with nothing on it
STALE = 0.3  # the opacity of what a newer fit is about to replace
PIN_COLORS = 5
_NEAR_ZERO = 1e-300


def pin_color(place: int) -> str:
    return f"pin{place % PIN_COLORS}"


class Axis(Record):
    title: str
    log: bool = False
    clock: Clock | None = None
    whole: bool = False  # ticks at whole numbers only
    downward: bool = False  # counts from the top, so its places are the negatives of its values

    def place(self, values: Any) -> Any:
        """Plot coordinates: the values, or on a log axis their logarithms, NaN where there is none."""
        return np.log10(np.where(values > 0, values, np.nan)) if self.log else values

    def floored(self, values: Floats) -> Floats:
        """The same, for the lower end of a bar or a band: on a log axis, one that reaches 0 runs off the plot."""
        return np.asarray(self.place(np.maximum(values, _NEAR_ZERO) if self.log else values))

    def value(self, places: Any) -> Any:
        return 10.0 ** np.clip(places, -300, 300) if self.log else places


class Frame(Record):
    """A rectangle of pixels, and the plot coordinates that it shows."""

    left: float
    top: float
    width: float
    height: float
    x_range: Range
    y_range: Range

    def pixel_x(self, x: Any) -> Any:
        return self.left + (x - self.x_range[0]) * (self.width / (self.x_range[1] - self.x_range[0]))

    def pixel_y(self, y: Any) -> Any:
        return self.top + (self.y_range[1] - y) * (self.height / (self.y_range[1] - self.y_range[0]))

    def place(self, column: float, line: float) -> tuple[float, float]:
        (left, right), (bottom, top) = self.x_range, self.y_range
        across, down = (column - self.left) / self.width, (line - self.top) / self.height
        return left + across * (right - left), top - down * (top - bottom)

    def holds(self, x: Any, y: Any) -> Any:
        return (x >= self.x_range[0]) & (x <= self.x_range[1]) & (y >= self.y_range[0]) & (y <= self.y_range[1])


def padded_range(values: Floats, margin: float = 0.06) -> Range:
    """A range that shows all the finite values."""
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    if not np.isfinite(high - low):
        finite = values[np.isfinite(values)]
        return padded_range(np.clip(finite, -1e300, 1e300), margin) if finite.size else EMPTY_RANGE
    pad = (high - low) * margin if high - low > 1e-13 * abs(high) else abs(high) / 4 or 1.0
    return float(low - pad), float(high + pad)


class Line(Record, eq=False):
    x: Floats
    y: Floats  # NaN leaves a gap
    color: str
    width: float = 1.0
    dash: str = "solid"  # or "dash", "dot", "dashdot"
    alpha: float = 1.0
    label: str = ""  # for the legend


class Band(Record, eq=False):
    x: Floats
    low: Floats
    high: Floats
    color: str
    alpha: float
    label: str = ""


class Segments(Record, eq=False):
    x0: Floats
    y0: Floats
    x1: Floats
    y1: Floats
    color: str
    alpha: float = 1.0
    cap: float = 0.0  # half the width, in pixels, of a bar across each end
    level: bool = False  # whether they run sideways, so that those bars are upright


class Marks(Record, eq=False):
    x: Floats
    y: Floats
    kind: str  # "dot", "square", "halo", "ring", "diamond", "cross", "triangle", "handle" or a series' marker
    color: str
    radius: Floats | float = 4.0
    shade: Floats | None = None  # from 0 to 1 along the theme's ramp, instead of the colour
    fill: Floats | None = None  # from hollow, 0, to solid, 1
    alpha: float = 1.0
    label: str = ""


class Picture(Record, eq=False):
    """An image over a range of plot coordinates. Each byte is a level of the named colour table."""

    levels: NDArray[np.uint8]
    table: str  # "cloud", "shaded", "field" or "signed"
    x_range: Range
    y_range: Range
    alpha: float = 1.0
    shift: tuple[float, float] = (0.0, 0.0)


class Label(Record, eq=False):
    x: float
    y: float
    text: str
    color: str = "muted"


Shape = Line | Band | Segments | Marks | Picture | Label

# The levels of a cloud: 0 is empty, then ever denser (or stronger), then the states that cover them.
DENSEST, OUTSIDE_LEVEL, EXCLUDED_LEVEL, SELECTED_LEVEL, FLAGGED_LEVEL = 200, 201, 202, 203, 204
