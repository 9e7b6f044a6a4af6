"""Keeping one fit up with the document, within a frame."""

from core.arrays import among
from core.document.document import Document
from core.document.settings import WEIGHTINGS_BY_CURVE
from core.fitting.following import MOST_POINTS, can_follow, follow
from core.fitting.incremental import Holdout, can_downdate, can_hold, holdout_cost, work_cost
from core.fitting.pipeline import fit_document
from core.fitting.result import Result

FEW_POINTS = 2000  # up to here everything about every point is live in each frame
MOST_MOVING = 5000  # rows that a frame can edit and refit
GESTURE_PAUSE_MS = 60  # between background jobs while a gesture lasts

_FULL_FIT_BUDGET = 0.004  # seconds
_HOLDOUT_BUDGET = 0.025
_RIDGE_PASSES = 20  # what a search for λ is taken to cost
_PASSES = 6  # over the points, that a nonlinear fit usually takes from the last frame's values


def by_holdout(base: Result, document: Document) -> bool:
    """Or else the fit is followed to its minimum."""
    return can_hold(base, document) and bool(base.fit.model.linear or base.fit.sigma_x or len(document) > FEW_POINTS)


class LiveFit:
    def __init__(self) -> None:
        self.base: Result | None = None  # the latest full fit
        self._holdout: Holdout | None = None
        self._latest: Result | None = None  # the base, or what has been followed from it

    def adopt(self, result: Result) -> None:
        self.base, self._latest, self._holdout = result, result, None

    def now(self, document: Document, share: float = 1.0) -> Result | None:
        """A full fit if that takes no time, else an incremental one if possible. `share` scales the time allowed."""
        fit, points = document.fit, len(document)
        passes = _RIDGE_PASSES if fit.ridge is None else 1
        cost = work_cost(points * passes, fit.model.most_terms(len(fit.x), points))
        if (
            fit.robust
            or fit.sigma_x
            or fit.weighting in WEIGHTINGS_BY_CURVE
            or fit.model.searches
            or cost > _FULL_FIT_BUDGET * share
        ):
            result = self.incremental(document, share)
            self._latest = result or self._latest
            return result
        self.adopt(fit_document(document, previous=self.base, refined=False))
        return self.base

    def incremental(self, document: Document, share: float = 1.0) -> Result | None:
        """On few points a nonlinear fit goes to its minimum. On many, one step from the base all but gets there."""
        base, latest = self.base, self._latest
        if base is None or latest is None:
            return None
        if by_holdout(base, document):
            return self._held(base, document, share)
        cost = work_cost(min(len(document), MOST_POINTS) * (1 if base.fit.model.linear else _PASSES), base.basis.size)
        return follow(latest, document) if can_follow(latest, document) and cost < _HOLDOUT_BUDGET * share else None

    def _held(self, base: Result, document: Document, share: float) -> Result | None:
        holdout = self._holdout
        if (rows := document.rows_changed_since(base.document, MOST_MOVING)) is None:
            return None
        if work_cost(len(rows), base.basis.size) * (1 + base.fit.robust) > _HOLDOUT_BUDGET * share:
            return None  # with so many terms, even the solve is too slow for a frame
        if holdout is None or not among(rows, holdout.rows).all() or len(holdout.rows) > 2 * len(rows) + 100:
            if holdout_cost(base, rows) > _HOLDOUT_BUDGET * share and not can_downdate(base, rows):
                return None
            holdout = self._holdout = Holdout(base, rows)
        return holdout.refit(document)

    def prepare(self, holdout: Holdout) -> None:
        """Take a holdout that was too costly to make within a frame."""
        if holdout.base is self.base:
            self._holdout = holdout
