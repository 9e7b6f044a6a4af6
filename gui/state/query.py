"""A view's standing question to a worker, and whether the answer that it shows still holds."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

from core.errors import Refusal
from gui.state.live_fit import FEW_POINTS
from gui.state.session import Session
from gui.state.worker import Worker


class Query(Worker):
    changed = Signal()

    def __init__(self, parent: QObject, session: Session, label: str, show: Callable[[Any], object]) -> None:
        """`show` gets each answer, and None when there is none any more."""
        super().__init__(parent, label)
        self._session, self._show = session, show
        self._wanted: object = None
        self._asked: object = None
        self._answered: object = None
        self._trouble = ""
        self.stopped.connect(lambda: self._fail("Stopped."))

    def ask(self, key: object, work: Callable[[], Any]) -> None:
        """Have the work done, once for each key. A key of None means that it cannot be asked yet."""
        self._wanted = key
        if key is None or key == self._asked:
            return
        self._asked, self._trouble = key, ""

        def done(answer: object) -> None:
            self._answered = key
            self._show(answer)
            self.changed.emit()

        def refused(refusal: Refusal) -> None:
            self._show(None)
            self._fail(str(refusal))

        self.submit(work, done, refused, patient=bool(self._session.gesture))

    @property
    def current(self) -> bool:
        """On few points the answers trail a gesture by less than anyone can see."""
        trailing = self._session.gesture and len(self._session.document) <= FEW_POINTS
        return self._answered is not None and (self._answered == self._wanted or bool(trailing))

    @property
    def status(self) -> str:
        """Why there is no current answer, if there is none."""
        fitter = self._session.fitter
        if self.current:
            return ""
        return "There is no fit." if fitter.refusal else "Stopped." if fitter.stopped else self._trouble or "Working…"

    def abandon(self) -> None:
        """The next `ask` starts afresh."""
        self.cancel()
        self._asked = None

    def _fail(self, trouble: str) -> None:
        self._trouble, self._answered = trouble, None
        self.changed.emit()

    def forget(self) -> None:
        """The last answer is of another table, or of a fit that is gone."""
        self.abandon()
        self._answered = None
        self._show(None)
