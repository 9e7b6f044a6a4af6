"""The results of the current document: at once where that is possible, and else from the worker."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from core.analysis.outliers.detection import find_outliers
from core.analysis.outliers.influence import InfluenceSummary, summarise_influence
from core.analysis.review import Review
from core.arrays import NO_ROWS, Rows, among
from core.document.changes import Changes, changes_of
from core.document.document import Document
from core.document.settings import Fit
from core.errors import Refusal
from core.fitting.metrics import metrics_of
from core.fitting.pipeline import fit_document
from core.fitting.points import skipped_rows
from core.fitting.result import Result
from core.solver import distributions
from gui.state.live_fit import FEW_POINTS, LiveFit
from gui.state.worker import Worker

_MOST_RINGED = 150
_GESTURE_PAUSE_MS = 60  # between background jobs while a gesture lasts


@dataclass(frozen=True, eq=False)
class Findings:
    review: Review
    flagged: Rows  # sorted
    changes: Changes
    skipped: Rows

    def lightened(self) -> Findings:
        """Without the copy of the points, once only the flags are wanted: as stand-ins until new ones come."""
        result = replace(self.review.result, sample=None, reduction=None, ordinary=None)
        return replace(self, review=replace(self.review, result=result))

    @cached_property
    def close(self) -> bool:
        """Whether the curve explains next to all of the variation."""
        return metrics_of(self.review.result, probabilities=False)["r2"] > 0.99

    @cached_property
    def worst(self) -> Rows:
        """As many outliers as can be ringed in every frame at no cost to speak of; sorted."""
        return np.sort(self.review.outliers.rows[:_MOST_RINGED])

    @cached_property
    def influential(self) -> Rows:
        """The points that are no outliers, but lie alone and pull hard."""
        influential = self.review.influence.influential
        return influential[~among(influential, self.flagged)]

    @cached_property
    def suspects(self) -> Rows:
        """The outliers, worst first, and then the influential."""
        return np.concatenate([self.review.outliers.rows, self.influential])


class Fitter(QObject):
    changed = Signal()  # something arrived from the worker

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.document = Document.empty()
        self.result: Result | None = None  # may be of an earlier document: see `fresh`
        self.influence: InfluenceSummary | None = None  # always of `result`
        self.findings: Findings | None = None  # may be of an earlier result: see `reviewed`
        self.pinned: dict[Fit, Result] = {}
        self.refusal = ""
        self.stopped = False
        self.warm = False  # whether intervals can be had without a pause to import their library
        self.live_fit = LiveFit()
        self._live_pins: dict[Fit, LiveFit] = {}
        self._gesture = self._final = False
        self._worker = Worker(self, "Fitting")
        self._worker.stopped.connect(self.stop)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._submit)

    @property
    def fresh(self) -> bool:
        return self.result is not None and self.result.document is self.document

    @property
    def reviewed(self) -> bool:
        return self.findings is not None and self.findings.review.result.document is self.document

    @property
    def flags_current(self) -> bool:
        """On few points the flags trail a drag by less than anyone can see."""
        return self.reviewed or (self._gesture and len(self.document) <= FEW_POINTS)

    @property
    def settled_result(self) -> Result | None:
        """The current result, once further work on it would no longer hold up the flags."""
        return self.result if self.fresh and self.flags_current else None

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
    def settled(self) -> bool:
        return not self._timer.isActive() and self._worker.job is None

    def follow(self, document: Document, gesture: bool = False) -> None:
        if document.source is not self.document.source:
            self.live_fit, self._live_pins = LiveFit(), {}
        if document.source is not self.document.source or document.fit.differences(self.document.fit) & {"x", "y"}:
            self.result, self.influence, self.findings, self.pinned = None, None, None, {}
        self.document, self._gesture, self.refusal, self.stopped = document, gesture, "", False
        try:
            result = self.live_fit.now(document, refined=not gesture)
        except Refusal as refusal:
            self.cancel()
            self._refuse(document, refusal)
            return
        few = len(document) <= FEW_POINTS
        self._final = result is not None and result is self.live_fit.base and (few or gesture)
        if result:
            self._show(result)
        pins_follow = self._follow_pinned()
        if not gesture:
            self._worker.cancel()
            self._timer.start(0)  # after the paint, which the worker would only slow down
        elif (few or not result or not pins_follow) and not self._timer.isActive():
            self._timer.start(_GESTURE_PAUSE_MS if result else 0)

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
        self._timer.stop()
        self._worker.cancel()

    def _show(self, result: Result) -> None:
        self.result = result
        self.influence = (
            summarise_influence(result) if len(result.document) <= FEW_POINTS and result.basis.size <= 100 else None
        )

    def _follow_pinned(self) -> bool:
        """Whether every pinned fit could be brought up to date."""
        document = self.document
        self._live_pins = {fit: self._live_pins.get(fit) or LiveFit() for fit in document.pinned}
        before, self.pinned, complete = self.pinned, {}, True
        for fit, live_fit in self._live_pins.items():
            with suppress(Refusal):
                result = live_fit.now(replace(document, fit=fit), refined=False, share=1 / len(document.pinned))
                complete &= result is not None
                if result := result or before.get(fit):
                    self.pinned[fit] = result
        return complete

    def _submit(self) -> None:
        document, gesture = self.document, self._gesture
        bases = [self.live_fit.base]  # in a list, so that the job can let go of it
        known, surveyed = (self.result, self.influence) if self._final else (None, None)
        lagging = {
            fit: live_fit.base
            for fit, live_fit in self._live_pins.items()
            if live_fit.base is None or not live_fit.base.document.same_rows(document)
        }

        def work() -> Iterator[Callable[[], None]]:
            result = known or fit_document(document, previous=bases.pop(), refined=not gesture)
            if not known:
                yield partial(self._take_result, result)
            for fit, previous in lagging.items():
                with suppress(Refusal):
                    yield partial(self._take_pinned, fit_document(replace(document, fit=fit), None, previous, False))
            if gesture and len(document) > FEW_POINTS:
                return
            distributions.load()
            found = surveyed or summarise_influence(result)
            yield partial(self._take_influence, result, found)
            outliers = find_outliers(result)
            changes, skipped = changes_of(document), skipped_rows(document, document.fit)
            findings = Findings(Review(result, found, outliers), np.sort(outliers.rows), changes, skipped)
            yield partial(setattr, self, "findings", findings)

        def refused(refusal: Refusal) -> None:
            self._refuse(document, refusal)
            self.changed.emit()

        self._worker.submit(work, self._take, refused, patient=gesture)

    def _take(self, update: Callable[[], None]) -> None:
        update()
        self.changed.emit()

    def _take_result(self, result: Result) -> None:
        self.live_fit.adopt(result)
        if self.findings and len(result.document) > FEW_POINTS:
            self.findings = self.findings.lightened()
        if not self.refusal and (result.document is self.document or not self.fresh):
            self._show(result)

    def _take_pinned(self, result: Result) -> None:
        if live_fit := self._live_pins.get(result.fit):
            live_fit.adopt(result)
            if result.document.same_rows(self.document) or not self.pin_is_fresh(result.fit):
                self.pinned[result.fit] = result

    def _take_influence(self, result: Result, found: InfluenceSummary) -> None:
        self.warm = True
        if result is self.result:
            self.influence = found

    def pin_is_fresh(self, fit: Fit) -> bool:
        return fit in self.pinned and self.pinned[fit].document.same_rows(self.document)

    def _refuse(self, document: Document, refusal: Refusal) -> None:
        if document is self.document:
            self.refusal, self.result, self.influence, self.findings, self.pinned = str(refusal), None, None, None, {}

    def stop(self) -> None:
        self.cancel()
        self.stopped = True
        self.changed.emit()
