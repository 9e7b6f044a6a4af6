"""Small blocks of cells, read as they stand."""

import math

import numpy as np

from core.arrays import Floats
from core.files.importing.cells.numerals import NumberFormat, read_number
from core.files.importing.cells.splitting import SEPARATORS, split
from core.files.importing.columns.formats import find_formats
from core.files.importing.limits import MAX_CELLS, within
from core.files.importing.structure.headers import Header
from core.files.importing.structure.layout import COMMENT
from core.files.importing.structure.separators import likeliest_separator
from core.files.importing.table import Ambiguous

_EXAMINED = 200  # lines, from which the format is judged


def grid_of(text: str, matrix: bool) -> Floats:
    lines = [line for line in text.lstrip("\ufeff").strip("\r\n").splitlines() if not COMMENT.match(line)]
    lines = [line for line in lines if line.strip()] if matrix else lines
    single = not matrix and all(read_number(line) is not None for line in lines if line.strip())
    separator = "\t" if single or ("\t" in text and not matrix) else SEPARATORS[likeliest_separator(lines[:_EXAMINED])]
    rows = [split(line, separator) for line in lines]
    width = max(map(len, rows), default=0)
    within(MAX_CELLS, len(rows) * width, "cells")
    rows = [row + [""] * (width - len(row)) for row in rows]
    try:
        formats = find_formats(dict(enumerate(rows[:_EXAMINED])), Header(), separator, None)
    except Ambiguous:
        formats = find_formats(dict(enumerate(rows[:_EXAMINED])), Header(), separator, "comma")  # as if typed
    grid = np.full((len(rows), width), math.nan)
    for place, form in enumerate(formats.columns):
        grid[:, place] = (form if isinstance(form, NumberFormat) else NumberFormat()).read([row[place] for row in rows])
    return np.where(np.isfinite(grid), grid, math.nan)
