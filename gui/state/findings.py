"""What a pass over all the points finds, as the views want it."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from core.analysis.outliers.detection import find_outliers
from core.analysis.outliers.influence import InfluenceSummary
from core.analysis.review import Review
from core.arrays import Rows
from core.document.changes import Changes, changes_of
from core.fitting.points import skipped_rows
from core.fitting.result import Result
from core.records import Record, replace
from core.series.replicates import LackOfFit

_MOST_RINGED = 150


class Findings(Record, eq=False):
    review: Review
    flagged: Rows  # sorted
    changes: Changes
    skipped: Rows
    lack_of_fit: LackOfFit | None
    provisional: bool = False  # from a held start, and so good only while the drag lasts

    @classmethod
    def of(cls, result: Result, influence: InfluenceSummary) -> Findings:
        outliers, document = find_outliers(result), result.document
        changes, skipped = changes_of(document), skipped_rows(document, document.fit)
        review = Review(result, influence, outliers)
        return cls(review, np.sort(outliers.rows), changes, skipped, review.lack_of_fit)

    def without_points(self) -> Findings:
        """To free their memory, once only the flags are wanted until new ones come."""
        result = replace(self.review.result, sample=None, reduction=None, ordinary=None)
        return replace(self, review=replace(self.review, result=result))

    @cached_property
    def worst(self) -> Rows:
        """As many outliers as can be ringed in every frame at no cost to speak of; sorted."""
        return np.sort(self.review.outliers.rows[:_MOST_RINGED])

    @cached_property
    def influential(self) -> Rows:
        return self.review.influential

    @cached_property
    def suspects(self) -> Rows:
        """The outliers, worst first, and then the influential."""
        return np.concatenate([self.review.outliers.rows, self.influential])
