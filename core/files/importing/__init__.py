"""Reading a table of numbers out of whatever an instrument or a spreadsheet saved."""

from core.document.source import ReadOptions
from core.files.importing.cells.numerals import read_number
from core.files.importing.limits import MAX_ROWS
from core.files.importing.reading import Data, head_lines, read_grid, read_table
from core.files.importing.table import CHOICES, Ambiguous, NoTable, Option, Table

__all__ = [
    "CHOICES",
    "MAX_ROWS",
    "Ambiguous",
    "Data",
    "NoTable",
    "Option",
    "ReadOptions",
    "Table",
    "head_lines",
    "read_grid",
    "read_number",
    "read_table",
]
