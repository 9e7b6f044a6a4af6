"""How a figure and a report are made. It is saved with a project, and never changes a fit."""

import math
import re
from typing import Any

from core.errors import Refusal
from core.models.settings import Limits
from core.records import Record, replace

SIZE_RANGE_MM = (60, 1000)
FONT_RANGE_POINTS = (5, 40)
SCALE_RANGE = (0.25, 4.0)
LEGEND_PLACES = ("auto", "top-left", "top-right", "bottom-right", "bottom-left", "below", "none")
MARKERS = {"dot": "Circle", "square": "Square", "up": "Triangle", "lozenge": "Diamond", "star": "Star"}


class FigureStyle(Record):
    title: str = ""
    x_label: str = ""  # by default, the column's name and unit
    y_label: str = ""
    x_limits: Limits = (None, None)  # in the axis's units; an open end is where the window has it
    y_limits: Limits = (None, None)

    width_mm: float = 160.0
    height_mm: float = 110.0
    font: str = "Arial"
    font_points: float = 9.0
    greyscale: bool = False
    colors: tuple[tuple[str, str], ...] = ()  # roles, each with the #rrggbb that it has instead of the usual
    marker: str = "dot"  # of a single series
    marker_scale: float = 1.0
    line_scale: float = 1.0
    grid: bool = True
    sticks: bool = True  # to the curve, where the window shows them
    legend: str = "auto"

    caption: bool = True  # changes to the data are declared even without it
    residuals: bool = False
    equation: bool = False
    parameters: bool = False

    def __post_init__(self) -> None:
        for name, values, (least, most), unit in (
            ("width and height", (self.width_mm, self.height_mm), SIZE_RANGE_MM, " mm"),
            ("font size", (self.font_points,), FONT_RANGE_POINTS, " points"),
            ("markers and lines", (self.marker_scale, self.line_scale), SCALE_RANGE, " times the usual"),
        ):
            if not all(least <= value <= most for value in values):
                raise Refusal(f"A figure’s {name} must be from {least:g} to {most:g}{unit}.")
        for name, value, choices in ("legend", self.legend, LEGEND_PLACES), ("marker", self.marker, MARKERS):
            if value not in choices:
                raise Refusal(f"The {name} must be one of {', '.join(choices)}, not “{value}”.")
        for low, high in self.x_limits, self.y_limits:
            ends = [end for end in (low, high) if end is not None]
            if not all(map(math.isfinite, ends)) or (ends[1:] and ends[0] >= ends[1]):
                raise Refusal("An axis must run from a lower number to a higher one.")
        if not all(re.fullmatch("#[0-9a-fA-F]{6}", color) for _, color in self.colors):
            raise Refusal("A colour must be written as #rrggbb.")

    def with_preset(self, name: str) -> "FigureStyle":
        return replace(self, **PRESETS[name])


_SIZES = ("width_mm", "height_mm", "font_points", "marker_scale", "line_scale")
_PLAIN = {"grid": False, "sticks": False, "caption": False}
# Each leaves the texts and ranges as they are. Greyscale goes with any of the others.
PRESETS: dict[str, dict[str, Any]] = {
    "standard": {key: getattr(FigureStyle(), key) for key in (*_SIZES, *_PLAIN, "greyscale")},
    "journal": dict(zip(_SIZES, (85.0, 70.0, 7.5, 0.65, 0.6), strict=True)) | _PLAIN,  # one column of two
    "slide": dict(zip(_SIZES, (254.0, 143.0, 16.0, 1.4, 1.4), strict=True)) | _PLAIN,  # 16:9
    "greyscale": {"greyscale": True, "colors": ()},
}


class ReportHeading(Record):
    title: str = ""  # by default, y against x
    author: str = ""
    date: str = ""  # as typed, so that the same project always gives the same report
    notes: str = ""
