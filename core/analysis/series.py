"""The review of every series, and which of them are doubtful."""

from collections.abc import Mapping

import numpy as np

from core.analysis.outliers.detection import Outliers, advice
from core.analysis.outliers.influence import summarise_influence
from core.analysis.review import Review, review
from core.progress import checkpoint
from core.records import Record
from core.series.fits import SeriesFits
from core.series.sharing import alone


class SeriesReview(Record, eq=False):
    fits: SeriesFits
    reviews: Mapping[int, Review]  # of the series that have a result
    typical_scatter: float


def review_series(fits: SeriesFits, previous: SeriesReview | None = None) -> SeriesReview:
    known = {each.result: each for each in previous.reviews.values()} if previous else {}
    scatters = [scatter for each in fits.results.values() if (scatter := each.rmse) > 0]
    typical, reviews = float(np.median(scatters)) if scatters else 0.0, {}
    for index, result in fits.results.items():
        checkpoint(index / len(fits.split))
        if index in fits.unremarkable:
            reviews[index] = known.get(result) or Review(
                result, summarise_influence(result), Outliers(finding=advice(alone(result)))
            )
        else:
            reviews[index] = known.get(result) or review(result)
    return SeriesReview(fits, reviews, typical)
