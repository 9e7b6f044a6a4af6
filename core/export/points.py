"""The facts about each point, for the points table and the report alike."""

from functools import cached_property

import numpy as np

from core.analysis.outliers.influence import Influence, whole_sample
from core.analysis.review import Review
from core.arrays import Floats, Mask, Rows, union
from core.document.column import Column
from core.document.document import DELETED, EXCLUDED
from core.export.point_results import diagnostics
from core.export.provenance import declared_changes
from core.fitting.points import within_range
from core.records import asdict


class Points:
    def __init__(self, review: Review) -> None:
        self.result, self.document = review.result, review.result.document
        self.changes = declared_changes(self.document)
        self.sample = whole_sample(self.result)
        self.flagged = self._mask(review.outliers.rows)
        self._changed = {kind: self._mask(rows) for kind, rows in asdict(self.changes).items() if len(rows)}

    @cached_property
    def rows(self) -> Rows:
        """All but those that were added by hand and deleted again."""
        kept = self.document.status.array != DELETED
        kept[: self.document.imported] = True
        return np.flatnonzero(kept)

    @cached_property
    def changed_rows(self) -> Rows:
        return union(*asdict(self.changes).values())

    @cached_property
    def columns(self) -> list[Column]:
        """Those that the fit reads."""
        fit = self.result.fit
        weights = list(map(self.document.column, fit.weight_columns))
        return list(dict.fromkeys([*self.result.inputs, self.result.output, *weights]))

    @cached_property
    def edited(self) -> list[Column]:
        """The columns in which a measured value was changed."""
        imported = self.document.imported
        return [c for c in self.document.columns if (union(*c.values.differences(c.measured)) < imported).any()]

    def statuses(self, rows: Rows) -> list[str]:
        status, unweighted = self.document.status.take(rows), self.document.weight.take(rows) == 0
        x = self.sample.x[0][rows]
        outside = ~within_range(self.result.fit, x) & np.isfinite(x)
        cases = [self.sample.w[rows] > 0, status == DELETED, (status >= EXCLUDED) | unweighted, outside]
        words = np.array(["included", "deleted", "excluded", "out of range", "skipped"], object)
        return list(words[np.select(cases, range(len(cases)), len(cases))].tolist())

    def kinds_of_change(self, rows: Rows) -> list[tuple[str, ...]]:
        kinds: list[tuple[str, ...]] = [()] * len(rows)
        for kind, mask in self._changed.items():
            for place in np.flatnonzero(mask[rows]).tolist():
                kinds[place] += (kind,)
        return kinds

    def diagnostics(self, rows: Rows) -> dict[str, Floats]:
        return diagnostics(Influence(self.result, self.sample[rows]), rows)

    def _mask(self, rows: Rows) -> Mask:
        mask = np.zeros(len(self.document), bool)
        mask[rows] = True
        return mask
