"""The fit as it would be without the hovered or selected points. Nothing is edited."""

from contextlib import suppress

import numpy as np
from PySide6.QtCore import QObject, Signal

from core.arrays import NO_ROWS, Rows
from core.document import edits
from core.document.document import INCLUDED, Document
from core.errors import Refusal
from core.fitting.following import follow
from core.fitting.incremental import Holdout
from core.fitting.result import Result
from core.formatting import counted
from gui.state.fitter import Fitter
from gui.state.live_fit import MOST_MOVING, by_holdout
from gui.state.worker import Worker

_MOST_QUICK_PARAMETERS = 10  # of a fit that is followed to its minimum, which takes nearly 1 ms for each


class WhatIf(QObject):
    changed = Signal()  # a ghost arrived from the worker

    def __init__(self, parent: QObject, fitter: Fitter) -> None:
        super().__init__(parent)
        self.ghost: Result | None = None
        self.heading = self.label = ""
        self._fitter = fitter
        self._asked: tuple[Rows, Result | None] = NO_ROWS, None
        self._worker = Worker(self)

    def follow(self, rows: Rows) -> None:
        """Included points are taken out. If all are excluded, they are put back."""
        fitter = self._fitter
        if rows is self._asked[0] and fitter.result is self._asked[1] and fitter.fresh:
            return
        self._asked, self.ghost = (rows, fitter.result), None
        self._worker.cancel()
        document, base = fitter.document, fitter.live_fit.base
        if not len(rows) or not fitter.fresh or base is None:
            return
        included = np.count_nonzero(document.status.take(rows) == INCLUDED)
        self.heading = "Without" if included else "With"
        which = (
            f"row {document.row_number(int(rows[0]))}"
            if len(rows) == 1
            else counted(int(included) or len(rows), "point")
        )
        self.label = f"{self.heading} {which}"

        def edited() -> Document:
            return edits.exclude(document, rows) if included else edits.include(document, rows)

        def held_out() -> tuple[Holdout, Result | None]:
            holdout = Holdout(base, rows)
            return holdout, holdout.without() if included else holdout.refit(edited())

        holds = by_holdout(base, document)
        quick = len(rows) <= MOST_MOVING and (holds or base.basis.size <= _MOST_QUICK_PARAMETERS)
        with suppress(Refusal):
            own = fitter.live_fit.incremental(edited(), share=0.4) if quick else None
            self.ghost = own and fitter.in_global_fit(own)
            if own is None and base.document is document:
                if holds:
                    self._worker.submit(held_out, self._take_holdout)
                else:
                    self._worker.submit(lambda: follow(base, edited()), self._take)

    def _take_holdout(self, answer: tuple[Holdout, Result | None]) -> None:
        self._fitter.live_fit.prepare(answer[0])  # a drag of these rows is likely to follow
        # A holdout keeps the document as it was, from which a nonlinear global fit would take the points back.
        held = answer[1] and (answer[1].fit.model.linear or not answer[1].fit.share)
        self._take(answer[1] if held else None)

    def _take(self, own: Result | None) -> None:
        self.ghost = own and self._fitter.in_global_fit(own)
        self.changed.emit()
