"""All that takes a pass over the points, gathered once for a result."""

from functools import cached_property

import numpy as np

from core.analysis.outliers.detection import Outliers, find_outliers
from core.analysis.outliers.influence import InfluenceSummary, summarise_influence
from core.arrays import Rows, among, union
from core.fitting.metrics import metrics_of
from core.fitting.result import Result
from core.records import Record
from core.series.replicates import LackOfFit, lack_of_fit
from core.series.sharing import alone

_NEARLY_ALL = 0.99  # R²


class Review(Record, eq=False):
    result: Result
    influence: InfluenceSummary
    outliers: Outliers

    @property
    def influential(self) -> Rows:
        """The points that are no outliers, but pull hard, alone or as a group; sorted."""
        pulling = union(self.influence.influential, self.outliers.group)
        return pulling[~among(pulling, np.sort(self.outliers.rows))]

    @cached_property
    def r2(self) -> float:
        return metrics_of(self.result, probabilities=False)["r2"]

    @property
    def close(self) -> bool:
        """Whether the curve explains next to all of the variation."""
        return self.r2 > _NEARLY_ALL

    @property
    def metrics(self) -> dict[str, float]:
        return all_metrics(self.result, self.influence)

    @cached_property
    def lack_of_fit(self) -> LackOfFit | None:
        return lack_of_fit(self.result)


def review(result: Result) -> Review:
    """A point is judged against its series' separate fit, so that it is not blamed for a wrongly shared parameter."""
    return Review(result, summarise_influence(result), find_outliers(alone(result)))


def all_metrics(result: Result, found: InfluenceSummary | None, probabilities: bool = True) -> dict[str, float]:
    per_point = {"loo_rmse": found.loo_rmse, "max_error": found.max_error} if found else {}
    return metrics_of(result, probabilities) | per_point
