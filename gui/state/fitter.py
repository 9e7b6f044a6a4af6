"""The results of the current document: at once where that is possible, and else from the worker.

What is shown catches up with the document in two steps: the curve becomes `fresh`, and then it is `reviewed`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from core.analysis.outliers.influence import InfluenceSummary, summarise_influence
from core.arrays import NO_ROWS, Rows
from core.document.document import Document
from core.document.renaming import is_renamed
from core.errors import Refusal
from core.fitting.pipeline import fit_document
from core.fitting.renaming import under_new_names
from core.fitting.result import Result
from core.records import replace
from core.series.sharing import SharedResult, alone, followed
from core.series.split import Split, identity
from core.solver import distributions
from gui.state.drag_flags import DragFlags
from gui.state.findings import Findings
from gui.state.live_fit import FEW_POINTS, GESTURE_PAUSE_MS, LiveFit
from gui.state.pins import Pins
from gui.state.series_fitter import SeriesFitter, suits
from gui.state.worker import Worker

_MOST_LIVE_TERMS = 100  # with more, even a pass over few points is too slow for a frame
_REST_MS = 150  # without a move, after which a drag is reviewed in full


class Fitter(QObject):
    changed = Signal()  # something arrived from the worker

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.document = Document.empty()
        self.result: Result | None = None  # may be of an earlier document: see `fresh`
        self.influence: InfluenceSummary | None = None  # always of `result`
        self.findings: Findings | None = None  # may be of an earlier result: see `reviewed`
        self.pins = Pins()
        self.refusal = ""
        self.stopped = False
        self.live_fit = LiveFit()
        self.series = SeriesFitter(self)
        self.series.changed.connect(self._series_changed)
        self.series.stopped.connect(self.stop)
        self._active = 0
        self._gesture = False
        self._needs_full_fit = True
        self._worker = Worker(self, "Fitting")
        self._worker.stopped.connect(self.stop)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._submit)
        self._drag_flags = DragFlags(self, self._worker)
        self._drag_flags.found.connect(self._take_findings)
        self._drag_flags.outdated.connect(self._submit)

    @property
    def fresh(self) -> bool:
        return self.result is not None and self.result.document is self.document

    @property
    def reviewed(self) -> bool:
        """Whether the findings are current too. On few points they trail a drag by less than anyone can see."""
        if self.findings is None or not self.fresh:
            return False
        current = self.findings.review.result.document is self.document and not self.findings.provisional
        return current or (self._gesture and len(self.document) <= FEW_POINTS)

    @property
    def reviewed_result(self) -> Result | None:
        """For further work, which would hold up the flags if it began earlier."""
        return self.result if self.reviewed else None

    @property
    def flagged(self) -> Rows:
        return self._existing(self.findings.flagged if self.findings else NO_ROWS)

    @property
    def worst_flagged(self) -> Rows:
        return self._existing(self.findings.worst if self.findings else NO_ROWS)

    @property
    def influential(self) -> Rows:
        return self._existing(self.findings.influential if self.findings else NO_ROWS)

    def _existing(self, rows: Rows) -> Rows:
        """An undo may have taken away rows that earlier findings name."""
        return rows[: np.searchsorted(rows, len(self.document))]

    @property
    def busy(self) -> bool:
        return self._timer.isActive() or self._worker.job is not None or self.series.busy

    def follow(self, document: Document, gesture: bool, split: Split, active: int) -> None:
        """`document` is the active series of the split, as any gesture has changed it."""
        other = document.source is not self.document.source or identity(document) != identity(self.document)
        renamed = self._renamed(document)
        if other:
            self.live_fit, self.pins = LiveFit(), Pins()
        moved = document.fit.differences(self.document.fit) & {"x", "y"}
        if other or moved or (self.result and not suits(self.result, document)):
            self._forget()
        self.document, self._gesture, self.refusal, self.stopped = document, gesture, "", False
        self._active = active
        self.series.follow(split, active, document)
        if self._sharing and self.series.refusal:
            self._give_up(self.series.refusal)
            return
        try:
            if renamed:
                self.live_fit.adopt(renamed)
            result = renamed or self._from_series(document) or self.live_fit.now(document)
        except Refusal as refusal:
            self._give_up(str(refusal))
            return
        few = len(document) <= FEW_POINTS
        self._needs_full_fit = result is None or result is not self.live_fit.base or not gesture
        if result:
            self._show(result)
        pins_follow = self.pins.follow(document)
        waits = gesture and result is not None and pins_follow and self._can_wait_for_rest(result)
        self._drag_flags.follow(result if waits else None)
        if not gesture:
            self._worker.cancel()
            self._timer.start(0)  # after the paint, which the worker would only slow down
        elif waits:
            self._timer.start(_REST_MS)
        elif (few or not result or not pins_follow) and not self._timer.isActive():
            self._timer.start(GESTURE_PAUSE_MS if result else 0)

    def _can_wait_for_rest(self, result: Result) -> bool:
        """Whether the frames bring this fit to its minimum, so that only its flags need the worker."""
        exact = not result.fit.robust and (result is self.live_fit.base or not result.fit.model.linear)
        return exact and self._drag_flags.serves(result)

    def _renamed(self, document: Document) -> Result | None:
        """The last full fit, if only names have changed since."""
        base = self.live_fit.base
        if base is None or document.series is not None or not is_renamed(self.document, document):
            return None
        return under_new_names(base, document)

    def _from_series(self, document: Document) -> Result | None:
        if (known := self.series.result(self._active)) is None or known.document is not document:
            return None
        self.live_fit.adopt(alone(known))
        return self.live_fit.base

    def follow_later(self, edit: Callable[[], Document], adopt: Callable[[Document], None]) -> None:
        """For a gesture whose very edit is too slow for a frame."""
        base = self.live_fit.base

        def arrived(result: Result) -> None:
            self.document, self._gesture = result.document, True
            self.live_fit.adopt(result)
            self._show(result)
            adopt(result.document)

        self._timer.stop()
        self._worker.submit(lambda: fit_document(edit(), previous=base, refined=False), arrived, patient=True)

    def cancel(self) -> None:
        self._stop_own_work()
        self.series.cancel()

    def _stop_own_work(self) -> None:
        self._timer.stop()
        self._drag_flags.follow(None)
        self._worker.cancel()

    @property
    def _sharing(self) -> bool:
        return bool(self.document.fit.share) and len(self.series.split) > 1

    def in_global_fit(self, own: Result) -> Result | None:
        """A separate fit of the active series, under whatever it shares with the others as they last were."""
        if not self._sharing:
            return own
        latest = self.series.result(self._active)
        if isinstance(latest, SharedResult) and latest.fit == own.fit:
            with suppress(Refusal):
                return followed(latest, own)
        return None

    def _series_changed(self) -> None:
        series, result = self.series, self.series.result(self._active)
        newer = result and (result.document is self.document or (self._sharing and not self.fresh))
        if self._sharing and series.refusal:
            self._give_up(series.refusal)
        elif newer and result and result is not self.result and not self.refusal:
            self._display(result)
        if series.review and (review := series.review.reviews.get(self._active)) and review.result is self.result:
            self.influence = review.influence
        self.changed.emit()

    def _show(self, own: Result) -> None:
        """Once the series have been fitted together, that is the result to show, so that all views agree."""
        series = self.series
        if not self._sharing:
            known = series.result(self._active)
            self._display(known if known and known.document is own.document else own)
            return
        settled = series.result(self._active) if series.is_current(series.fits) else None
        if result := self.in_global_fit(own) if self._gesture else settled:
            self._display(result)

    def _display(self, result: Result) -> None:
        self.result = result
        self.influence = (
            summarise_influence(result)
            if len(result.document) <= FEW_POINTS and result.basis.size <= _MOST_LIVE_TERMS
            else None
        )

    def _submit(self) -> None:
        document, gesture = self.document, self._gesture
        bases = [self.live_fit.base]  # in a list, so that the job can let go of it
        known, known_influence = None if self._needs_full_fit else bases[0], None
        if known is self.result:
            known_influence = self.influence
        lagging = self.pins.wanting_full_fits()

        def work() -> Iterator[Callable[[], None]]:
            result = known or fit_document(document, previous=bases.pop(), refined=not gesture)
            if not known:
                yield partial(self._take_result, result)
            for fit, previous in lagging.items():
                with suppress(Refusal):
                    yield partial(self._take_pin, fit_document(replace(document, fit=fit), None, previous, False))
            if gesture and len(document) > FEW_POINTS:
                return
            distributions.load()
            found = known_influence or summarise_influence(result)
            yield partial(self._take_influence, result, found)
            yield partial(setattr, self, "findings", Findings.of(result, found))

        def refused(refusal: Refusal) -> None:
            if document is self.document:
                self._refuse(str(refusal))
            self.changed.emit()

        self._worker.submit(work, self._take, refused, patient=gesture)

    def _take(self, update: Callable[[], None]) -> None:
        update()
        self.changed.emit()

    def _take_result(self, result: Result) -> None:
        self.live_fit.adopt(result)
        self._drag_flags.hold(result)
        if self.findings and len(result.document) > FEW_POINTS:
            self.findings = self.findings.without_points()
        if not self.refusal and (result.document is self.document or not self.fresh):
            self._show(result)

    def _take_findings(self, findings: Findings) -> None:
        self.findings = findings
        self.changed.emit()

    def _take_pin(self, result: Result) -> None:
        self.pins.adopt(result)

    def _take_influence(self, result: Result, found: InfluenceSummary) -> None:
        if self.result and (result is self.result or (not self._sharing and result.document is self.result.document)):
            self.influence = found

    def _give_up(self, why: str) -> None:
        self._stop_own_work()
        self._refuse(why)

    def _refuse(self, why: str) -> None:
        self.refusal = why
        self._forget()

    def _forget(self) -> None:
        self.result, self.influence, self.findings, self.pins.results = None, None, None, {}

    def stop(self) -> None:
        self.cancel()
        self.stopped = True
        self.changed.emit()
