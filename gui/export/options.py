"""What can be chosen about one export. A figure's style belongs to the project."""

from core.document.presentation import FigureStyle
from core.errors import Refusal
from core.export.conventions import STANDARD, Conventions
from core.records import Record

DPI_RANGE = (30, 2400)
MM_AN_INCH = 25.4


class ExportOptions(Record):
    dpi: int = 300
    conventions: Conventions = STANDARD  # of a table or a spreadsheet's formula

    def __post_init__(self) -> None:
        if not DPI_RANGE[0] <= self.dpi <= DPI_RANGE[1]:
            raise Refusal(f"The resolution must be from {DPI_RANGE[0]} to {DPI_RANGE[1]} dpi, not {self.dpi}.")


def pixels_of(style: FigureStyle, dpi: int) -> tuple[int, int]:
    return round(style.width_mm / MM_AN_INCH * dpi), round(style.height_mm / MM_AN_INCH * dpi)
