"""All that takes a pass over the points, gathered once for a result."""

from dataclasses import dataclass

from core.analysis.influence import Survey, survey
from core.analysis.outliers import Outliers, find_outliers
from core.fitting.metrics import metrics_of
from core.fitting.result import Result


@dataclass(frozen=True, eq=False)
class Review:
    result: Result
    survey: Survey
    outliers: Outliers

    @property
    def metrics(self) -> dict[str, float]:
        return all_metrics(self.result, self.survey)


def review(result: Result) -> Review:
    return Review(result, survey(result), find_outliers(result))


def all_metrics(result: Result, found: Survey | None, probabilities: bool = True) -> dict[str, float]:
    surveyed = {"loo_rmse": found.loo_rmse, "max_error": found.max_error} if found else {}
    return metrics_of(result, probabilities) | surveyed
