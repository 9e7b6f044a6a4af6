"""The pinned fits, each kept up with the document as the present fit is."""

from contextlib import suppress

from core.document.document import Document
from core.document.settings import Fit
from core.errors import Refusal
from core.fitting.result import Result
from core.records import replace
from gui.state.live_fit import LiveFit


class Pins:
    def __init__(self) -> None:
        self.results: dict[Fit, Result] = {}  # the latest of each that can be fitted
        self._live: dict[Fit, LiveFit] = {}
        self._document = Document.empty()

    def follow(self, document: Document) -> bool:
        """Whether all could be brought up to date within the frame."""
        self._document, before, self.results, complete = document, self.results, {}, True
        self._live = {fit: self._live.get(fit) or LiveFit() for fit in document.pinned}
        for fit, live in self._live.items():
            with suppress(Refusal):
                result = live.now(replace(document, fit=fit), share=1 / len(document.pinned))
                complete &= result is not None
                if result := result or before.get(fit):
                    self.results[fit] = result
        return complete

    @property
    def fresh(self) -> bool:
        return all(result.document.same_rows(self._document) for result in self.results.values())

    def wanting_full_fits(self) -> dict[Fit, Result | None]:
        """With the last full fit of each, which may save work."""
        bases = {fit: live.base for fit, live in self._live.items()}
        return {fit: base for fit, base in bases.items() if base is None or not base.document.same_rows(self._document)}

    def adopt(self, result: Result) -> None:
        if live := self._live.get(result.fit):
            live.adopt(result)
            shown = self.results.get(result.fit)
            if not (shown and shown.document.same_rows(self._document)) or result.document.same_rows(self._document):
                self.results[result.fit] = result
