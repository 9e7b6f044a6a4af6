"""What can be chosen about an export."""

from dataclasses import dataclass

from core.errors import Refusal
from core.export.conventions import STANDARD, Conventions

DPI_RANGE = (30, 2400)
SIZE_RANGE_MM = (60, 1000)
_MM_AN_INCH = 25.4


@dataclass(frozen=True)
class ExportOptions:
    dpi: int = 300
    residuals: bool = False
    equation: bool = False
    width_mm: float = 160
    height_mm: float = 110
    conventions: Conventions = STANDARD  # of a table or a spreadsheet's formula

    def __post_init__(self) -> None:
        if not DPI_RANGE[0] <= self.dpi <= DPI_RANGE[1]:
            raise Refusal(f"The resolution must be from {DPI_RANGE[0]} to {DPI_RANGE[1]} dpi, not {self.dpi}.")
        if not all(SIZE_RANGE_MM[0] <= size <= SIZE_RANGE_MM[1] for size in (self.width_mm, self.height_mm)):
            raise Refusal(f"A figure’s width and height must be from {SIZE_RANGE_MM[0]} to {SIZE_RANGE_MM[1]} mm.")

    @property
    def pixels(self) -> tuple[int, int]:
        return round(self.width_mm / _MM_AN_INCH * self.dpi), round(self.height_mm / _MM_AN_INCH * self.dpi)
