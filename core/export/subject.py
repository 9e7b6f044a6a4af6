"""What an export is of."""

from core.analysis.review import Review
from core.analysis.series import SeriesReview
from core.document.view import View
from core.fitting.result import Result
from core.series.fits import SeriesFits


class Several(Review, eq=False):
    """The active series' review, which brings all the others with it."""

    series: SeriesReview

    @classmethod
    def of(cls, series: SeriesReview, view: View) -> Review:
        fits = series.fits
        active = series.reviews[active_place(fits, view)]
        return cls(active.result, active.influence, active.outliers, series) if len(fits.split) > 1 else active


def active_place(fits: SeriesFits, view: View) -> int:
    """Of the active series, or else of the first that has a fit."""
    place = fits.split.places.get(view.series, 0)
    return place if place in fits.results else next(iter(fits.results))


def results_in(review: Review) -> list[Result]:
    return [each.result for each in reviews_in(review)]


def reviews_in(review: Review) -> list[Review]:
    return list(review.series.reviews.values()) if isinstance(review, Several) else [review]
