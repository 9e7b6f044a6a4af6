"""How the table differs from what was measured. Every export declares it."""

import numpy as np

from core.arrays import Rows, union
from core.document.document import DELETED, EXCLUDED, Document
from core.formatting import listed
from core.records import Record, asdict


class Changes(Record, eq=False):
    excluded: Rows
    moved: Rows
    added: Rows
    reweighted: Rows
    deleted: Rows

    def __bool__(self) -> bool:
        return any(len(rows) for rows in asdict(self).values())

    def __str__(self) -> str:
        """Such as "2 excluded and 1 moved"."""
        return listed([f"{len(rows):,} {kind}" for kind, rows in asdict(self).items() if len(rows)])


def moved_rows(document: Document) -> Rows:
    """Imported rows in which a value is no longer the measured one."""
    rows = union(*(part for column in document.columns for part in column.values.differences(column.measured)))
    return rows[rows < document.imported]


def changes_of(document: Document) -> Changes:
    status = document.status.array
    present = status != DELETED
    moved, added = moved_rows(document), np.arange(document.imported, len(document))
    return Changes(
        excluded=np.flatnonzero(status >= EXCLUDED),
        moved=moved[present[moved]],
        added=added[present[added]],
        reweighted=np.flatnonzero((document.weight.array != 1) & present),
        deleted=np.flatnonzero(~present[: document.imported]),
    )
