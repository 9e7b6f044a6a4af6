"""Refits within a frame, at any size: the changed rows are stacked on the triangle of all the others.

An incremental result holds the basis and the automatic settings of the full fit that it starts from.
"""

import numpy as np

from core.arrays import Rows
from core.document.document import Document
from core.errors import Refusal
from core.fitting.estimate import Estimator
from core.fitting.noise import holding_noise
from core.fitting.pipeline import UNSEARCHED, guarded
from core.fitting.points import NO_POINTS
from core.fitting.result import Result
from core.records import replace
from core.stretches import stretch_length


class Holdout:
    """A full fit with some rows taken out, ready to take them back in any state."""

    @guarded()
    def __init__(self, base: Result, rows: Rows) -> None:
        assert base.reduction is not None
        self.base, self.rows = base, rows
        self._rest = base.reduction.without(rows) if len(rows) else base.reduction.triangle
        self._ordinary = Holdout(base.ordinary, rows) if base.ordinary else None

    @guarded()
    def refit(self, document: Document) -> Result:
        """The fit of a document that differs from the base only in these rows and in `UNSEARCHED` settings."""
        base, fit = self.base, document.fit
        moved = base.points_in(document, self.rows[self.rows < len(document)])
        if base.robustness:
            residuals = base.weighted_residuals(moved)
            trusted = moved.reweighted(base.robustness.weights(residuals))
            moved = trusted if trusted.count or self._rest.count else moved
        triangle = self._rest.plus(base.basis, moved)
        if not triangle.count:
            raise Refusal(NO_POINTS)
        if fit == base.fit:
            estimator = replace(Estimator.holding(base), document=document)
        else:
            estimator = Estimator.of(document, fit, base.found, base.basis)
        result = estimator.estimate(triangle, None, base.robustness, step=True)
        ordinary = self._ordinary.refit(document) if self._ordinary else None
        notes, inflation = (base.notes, base.inflation_to_hold) if fit == base.fit else ((), None)
        return holding_noise(replace(result, ordinary=ordinary, notes=notes, held_inflation=inflation), base)

    @guarded()
    def without(self) -> Result | None:
        """The fit if these rows were left out, unless that leaves none."""
        base = self.base
        if not self._rest.count:
            return None
        robustness = base.robustness and replace(base.robustness, count=base.count - len(self.rows))
        return holding_noise(Estimator.holding(base).estimate(self._rest, None, robustness, step=True), base)


def can_hold(base: Result, document: Document) -> bool:
    """Whether a holdout of `base` can follow this document."""
    return document.source is base.document.source and document.fit.differences(base.fit) <= UNSEARCHED


def can_downdate(base: Result, rows: Rows) -> bool:
    """Whether these rows can be held out with no stretch refactored."""
    rows = rows[rows < len(base.document)]
    return all(each.reduction and each.reduction.downdated(rows) for each in (base, base.ordinary) if each)


def holdout_cost(base: Result, rows: Rows) -> float:
    """Roughly the seconds that it takes to hold these rows out by refactoring their stretches."""
    length = stretch_length(base.basis.breadth)
    touched = min(len(np.unique(rows // length)) * length, base.count) if len(rows) < 10_000 else base.count
    return work_cost(touched + len(base.document) // length * base.basis.size, base.basis.size) * (1 + base.fit.robust)


def work_cost(points: int, terms: int) -> float:
    """Roughly the seconds that it takes to reduce and solve, on an ordinary computer."""
    return points * (2e-8 + terms * 3e-9 + terms**2 * 2e-10) + terms**3 * 4e-9
