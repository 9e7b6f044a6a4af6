"""Which cells of a table are the points of one series."""

from core.arrays import Rows
from core.records import Record


class Series(Record, eq=False):
    """Its points are in the order of the table's rows, and those of one row in the order of their columns."""

    name: str
    y: tuple[str, ...]  # one column, or several that are replicates
    x: tuple[tuple[str, ...], ...]  # the inputs of each
    label: str = ""  # of its group
    rows: Rows | None = None  # each point's row, unless there is one point in every row
    replicate: Rows | None = None  # each point's place in `y`, where there are several
