"""A refusal that names rows."""

from core.arrays import Rows
from core.errors import Refusal
from core.formatting import name_rows


class BadRows(Refusal):
    """It keeps them apart from its words, since a series' rows have other numbers in the whole table."""

    def __init__(self, before: str, rows: Rows, after: str) -> None:
        super().__init__(f"{before} {name_rows(rows)}. {after}")
        self.before, self.rows, self.after = before, rows, after
