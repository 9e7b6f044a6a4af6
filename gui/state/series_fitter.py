"""The fits of all the series, from a worker: the curves, then their errors and comparison, then their review."""

from collections.abc import Iterator

from PySide6.QtCore import QObject, QTimer, Signal

from core.analysis.series import SeriesReview, review_series
from core.document.document import Document
from core.errors import Refusal
from core.fitting.result import Result
from core.records import Record
from core.series.fits import SeriesFits, completed, drafts_of
from core.series.split import Split
from core.text.series import ParameterTable, doubts_of, verdict_of
from gui.state.live_fit import FEW_POINTS, GESTURE_PAUSE_MS
from gui.state.worker import Worker


class Overview(Record, eq=False):
    fits: SeriesFits
    table: ParameterTable
    verdict: str


def suits(result: Result, document: Document) -> bool:
    """Whether an earlier result is of the same columns."""
    same_axes = (result.fit.x, result.fit.y) == (document.fit.x, document.fit.y)
    return same_axes and all(column.name in document.names for column in result.inputs)


class SeriesFitter(QObject):
    changed = Signal()
    stopped = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        # Each of these may be of an earlier table.
        self.drafts: SeriesFits | None = None  # separate curves, whose errors may not be final
        self.fits: SeriesFits | None = None
        self.overview: Overview | None = None
        self.review: SeriesReview | None = None
        self.doubts: dict[str, str] = {}  # by the series' name
        self.refusal = ""
        self.split = Split(Document.empty())
        self._preview: tuple[int, Document] | None = None  # the series that a gesture has changed
        self._worker = Worker(self, "Fitting the series")
        self._worker.stopped.connect(self.stopped)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._submit)

    def follow(self, split: Split, active: int, document: Document) -> None:
        before, previewed = self.split, self._preview
        self.split, self._preview = split, None if document is split[active] else (active, document)
        if split.table.source is not before.table.source or (split is not before and split.places != before.places):
            self._forget()
        if split.table.fit != before.table.fit:
            self.doubts = {}  # they were of other curves
        if len(split) < 2:
            self.refusal = ""
            self.cancel()
        elif self._preview is None:
            if split is not before or previewed or not (self.reviewed or self.busy or self.refusal):
                self.refusal = ""
                self._worker.cancel()
                self._timer.start(0)
        elif (self._is_small or document.fit is not split[active].fit) and not self._timer.isActive():
            self._timer.start(GESTURE_PAUSE_MS)

    @property
    def _is_small(self) -> bool:
        return len(self.split.table) * max(len(self.split.table.fit.outputs), 1) <= FEW_POINTS

    @property
    def busy(self) -> bool:
        return self._timer.isActive() or self._worker.job is not None

    def is_current(self, fits: SeriesFits | None) -> bool:
        """On few points the fits trail a gesture by less than anyone can see."""
        return fits is not None and (self._is_small if self._preview else fits.split is self.split)

    @property
    def reviewed(self) -> bool:
        return self.review is not None and self.review.fits.split is self.split and self._preview is None

    @property
    def doubtful_count(self) -> int:
        return sum(map(bool, self.doubts.values()))

    def result(self, place: int) -> Result | None:
        """The latest, if it can be drawn over the series as that is now."""
        result = self.fits.results.get(place) if self.fits else None
        return result if result and suits(result, self.split[place]) else None

    def is_fresh(self, place: int) -> bool:
        """Unless parameters are shared, a change to one series' points leaves the others' fits as they are."""
        result, split = self.result(place), self.split
        if result is None or self.is_current(self.fits):
            return result is not None
        settled = self._preview is None or self._preview[1].fit is split[self._preview[0]].fit
        return result.document is split[place] and settled and not split.table.fit.share

    def cancel(self) -> None:
        self._timer.stop()
        self._worker.cancel()

    def _forget(self) -> None:
        self.drafts, self.fits, self.overview, self.review, self.doubts = None, None, None, None, {}

    def _submit(self) -> None:
        split, preview, known, reviewed = self.split, self._preview, self.fits, self.review

        def work() -> Iterator[dict[str, object]]:
            wanted = split.edited(*preview) if preview else split
            if (fits := known) is None or fits.split is not wanted:
                drafts = drafts_of(wanted, known)
                yield {"drafts": drafts}
                fits = completed(drafts)
            yield {"fits": fits}
            yield {"overview": Overview(fits, ParameterTable.of(fits), verdict_of(fits))}
            if not preview:
                review = review_series(fits, reviewed)
                doubts = {fits.name(place): " ".join(doubts_of(review, place)) for place in range(len(split))}
                yield {"review": review, "doubts": doubts}

        def refused(refusal: Refusal) -> None:
            self._forget()
            self._take({"refusal": str(refusal)})

        self._worker.submit(work, self._take, refused, patient=preview is not None)

    def _take(self, found: dict[str, object]) -> None:
        for name, value in ({"refusal": ""} | found).items():
            setattr(self, name, value)
        self.changed.emit()
