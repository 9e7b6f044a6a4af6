"""What `--points` adds, a block of rows at a time, so that any number of points takes the same memory."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.analysis.outliers.influence import Influence, whole_sample
from core.analysis.prediction.calibration import back_calculate
from core.arrays import Floats, Rows, blocks
from core.document.document import DELETED
from core.fitting.result import Result
from core.progress import watched
from core.records import Record
from core.text.glossary import point_quantities

_MOST_BACK_CALCULATED = 100_000  # more points are no set of standards, and solving for each is slow


class PointResults(Record):
    """Of each row that has a point, included or not."""

    result: Result

    def blocks(self) -> Iterator[dict[str, NDArray[Any]]]:
        sample, document = whole_sample(self.result), self.result.document
        present = (document.status.array != DELETED) & np.isfinite([*sample.x, sample.y]).all(axis=0)
        rows = np.flatnonzero(present)
        for block in blocks(len(rows)):
            part = sample[rows[block]]
            x = part.x[0] if len(part.x) == 1 else np.transpose(part.x)
            table: dict[str, NDArray[Any]] = {
                "row": document.table_rows(rows[block]) + 1,
                "x": x,
                "y": part.y,
                "included": part.w > 0,
                "weight": part.w,
            }
            if document.series and document.series.replicate is not None:
                table["column"] = np.array(document.series.y, object)[document.series.replicate[rows[block]]]
            yield table | diagnostics(Influence(self.result, part), rows[block], len(rows) <= _MOST_BACK_CALCULATED)


@np.errstate(all="ignore")
def diagnostics(influence: Influence, rows: Rows, back_calculated: bool = True) -> dict[str, Floats]:
    result = influence.result
    found = {key: getattr(influence, key) for key in point_quantities(bool(result.robustness))}
    if back_calculated and len(result.inputs) == 1:
        with watched(lambda _: None):  # its many short passes are no measure of the whole table's progress
            found["back_calculated"], found["percent_error"] = back_calculate(result, rows)
    return found
