"""Keeping one fit up with the document, within a frame."""

from core.arrays import among
from core.document.document import Document
from core.fitting.incremental import Holdout, can_hold, holdout_cost, work_cost
from core.fitting.pipeline import fit_document
from core.fitting.result import Result

FEW_POINTS = 2000  # up to here everything about every point is live in each frame
MOST_MOVING = 5000

_FULL_FIT_BUDGET = 0.004  # seconds
_HOLDOUT_BUDGET = 0.025


class LiveFit:
    def __init__(self) -> None:
        self.base: Result | None = None  # the latest full fit
        self._holdout: Holdout | None = None

    def adopt(self, result: Result) -> None:
        self.base, self._holdout = result, None

    def now(self, document: Document, refined: bool, share: float = 1.0) -> Result | None:
        """A full fit if that takes no time, else an incremental one if possible. `share` scales the time allowed."""
        fit, points = document.fit, len(document)
        passes = 20 if fit.ridge is None else 1
        cost = work_cost(points * passes, fit.model.most_terms(len(fit.x), points))
        if fit.robust or fit.model.searches or cost > _FULL_FIT_BUDGET * share:
            return self.incremental(document, share)
        self.adopt(fit_document(document, refined=refined and points <= FEW_POINTS))
        return self.base

    def incremental(self, document: Document, share: float = 1.0) -> Result | None:
        base, holdout = self.base, self._holdout
        if base is None or not can_hold(base, document):
            return None
        if (rows := document.rows_changed_since(base.document, MOST_MOVING)) is None:
            return None
        if work_cost(len(rows), base.basis.size) * (1 + base.fit.robust) > _HOLDOUT_BUDGET * share:
            return None  # with so many terms, even the solve is too slow for a frame
        if holdout is None or not among(rows, holdout.rows).all() or len(holdout.rows) > 2 * len(rows) + 100:
            if holdout_cost(base, rows) > _HOLDOUT_BUDGET * share:
                return None
            holdout = self._holdout = Holdout(base, rows)
        return holdout.refit(document)

    def prepare(self, holdout: Holdout) -> None:
        """Take a holdout that was too costly to make within a frame."""
        if holdout.base is self.base:
            self._holdout = holdout
