"""The colours and the font of a figure."""

from functools import lru_cache

from PySide6.QtGui import QFont

from core.records import replace
from gui.export.options import MM_AN_INCH
from gui.theme import LIGHT, Colors

PIXELS_AN_INCH = 96  # a figure is laid out in these, whatever the device
PIXELS_A_MM = PIXELS_AN_INCH / MM_AN_INCH
PIXELS_A_POINT = PIXELS_AN_INCH / 72

_COLOR = replace(LIGHT, ink="#000000", rule="#000000", axis="#000000")
_GREY = replace(
    _COLOR, muted="#666666", grid="#ededed", point="#000000", dense="#bbbbbb", curve="#555555", flag="#000000",
    selected="#999999", pins=("#000000", "#777777", "#333333", "#999999", "#555555"),
    series=("#000000", "#8a8a8a", "#4a4a4a", "#a8a8a8", "#2a2a2a", "#6a6a6a", "#999999"),
    ramp=("#d9d9d9", "#999999", "#555555", "#000000"),
)  # fmt: skip


@lru_cache(maxsize=8)  # the painter's caches know colours by their identity
def paper_colors(greyscale: bool, chosen: tuple[tuple[str, str], ...]) -> Colors:
    usual, own = _GREY if greyscale else _COLOR, dict(chosen)
    series = tuple(own.get(f"series{number}", color) for number, color in enumerate(usual.series))
    return replace(usual, point=own.get("point", usual.point), curve=own.get("curve", usual.curve), series=series)


def font(pixels: float, family: str = "Arial", bold: bool = False) -> QFont:
    # Every system has Arial or a font of the same widths, so an SVG keeps its layout wherever it is opened.
    made = QFont([family, "Arial", "Helvetica", "Liberation Sans", "Nimbus Sans"])
    made.setStyleHint(QFont.StyleHint.SansSerif)
    made.setPixelSize(round(pixels))
    made.setBold(bold)
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return made
