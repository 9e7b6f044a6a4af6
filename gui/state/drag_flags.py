"""Outlier flags during a drag. A full review takes ten times as long, and would slow the frames."""

import math
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from core.analysis.outliers.influence import summarise_influence
from core.document.document import Document
from core.fitting.result import Result
from core.records import replace
from core.solver.robust.s_estimate import Start
from gui.state.findings import Findings
from gui.state.live_fit import FEW_POINTS, GESTURE_PAUSE_MS
from gui.state.worker import Worker

_MOST_MOVED_SHARE = 0.1  # of the points; with more, the majority may lie elsewhere


class HeldStart(NamedTuple):
    """The resistant fit of a document. It follows the majority, so it still serves while a few points are dragged."""

    document: Document
    start: Start

    def lent_to(self, result: Result) -> Result | None:
        """The result with this start, so that the outlier test need not find one, nor judge the noise again."""
        document, most = result.document, math.ceil(_MOST_MOVED_SHARE * len(self.document))
        if document.source is not self.document.source or document.fit != self.document.fit:
            return None
        return None if document.rows_changed_since(self.document, most) is None else replace(result, start=self.start)


class DragFlags(QObject):
    found = Signal(object)  # provisional Findings
    outdated = Signal()  # the held start serves no more, so only a full review will do

    def __init__(self, parent: QObject, worker: Worker) -> None:
        """The `worker` is that of the full reviews, which come first."""
        super().__init__(parent)
        self._worker = worker
        self._held: HeldStart | None = None
        self._frame: Result | None = None
        self._timer = QTimer(self, singleShot=True, interval=GESTURE_PAUSE_MS)
        self._timer.timeout.connect(self._flag)

    def hold(self, full: Result) -> None:
        if full.start:
            self._held = HeldStart(full.document, full.start) if len(full.document) <= FEW_POINTS else None

    def serves(self, frame: Result) -> bool:
        return self._held is not None and self._held.document.fit == frame.fit and len(frame.document) <= FEW_POINTS

    def follow(self, frame: Result | None) -> None:
        """The latest frame is flagged soon. None stops that."""
        self._frame = frame
        if frame is None:
            self._timer.stop()
        elif not self._timer.isActive():
            self._timer.start()

    def _flag(self) -> None:
        if self._frame is None or self._held is None or self._worker.job:
            return
        if (result := self._held.lent_to(self._frame)) is None:
            self.outdated.emit()
            return

        def work() -> Findings:
            return replace(Findings.of(result, summarise_influence(result)), provisional=True)

        self._worker.submit(work, self.found.emit)
