"""Cells pasted into the table of points."""

import numpy as np

from core.arrays import Floats
from core.errors import Refusal
from core.files.importing import read_grid

MOST_PASTED_ROWS = 20_000


def read_pasted_cells(text: str, dated: bool) -> list[list[str]] | Floats:
    """As numbers if all are plain ones, else as text, so that each keeps its place."""
    lines = text.splitlines()
    if len(lines) > MOST_PASTED_ROWS:
        raise Refusal(
            f"At most {MOST_PASTED_ROWS:,} rows can be pasted into the table. Paste onto the plot to open more."
        )
    if not dated and all(map(str.strip, lines)):
        grid = read_grid(text)
        if len(grid) == len(lines) and np.isfinite(grid).all() and grid.shape[1] > lines[0].count("\t"):
            return grid
    cells = [line.split("\t") for line in lines]
    width = max(map(len, cells))
    return [each + [""] * (width - len(each)) for each in cells]
