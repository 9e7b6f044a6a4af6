"""A page of the drawer. It costs nothing while it is not shown."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from core.errors import Refusal
from gui.state.session import Change, Session
from gui.state.worker import Worker
from gui.widgets.segments import Segments


class Page(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._asked: dict[Worker, object] = {}
        session.changed.connect(self._changed)

    def refresh(self, change: Change) -> None:
        raise NotImplementedError

    def ask(
        self,
        worker: Worker,
        key: object,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        refused: Callable[[Refusal], object] | None = None,
    ) -> None:
        """Have work done, unless that for the same key has been asked for already."""
        if self._asked.get(worker) != key:
            self._asked[worker] = key
            worker.submit(work, done, refused, patient=bool(self.session.gesture))

    def parts(self, name: str, parts: Mapping[str, QWidget]) -> tuple[Segments, QStackedWidget]:
        """Buttons, and a stack that shows the part of the one that is down."""
        tabs, stack = Segments(name, {key: key for key in parts}), QStackedWidget()
        for part in parts.values():
            stack.addWidget(part)

        def choose(key: str) -> None:
            tabs.show_key(key)
            stack.setCurrentWidget(parts[key])
            self._changed(~Change.LOADED)

        tabs.chosen.connect(choose)
        tabs.show_key(next(iter(parts)))
        return tabs, stack

    def _changed(self, change: Change) -> None:
        if self.isVisible() and change != Change.RANGE:
            self.refresh(change)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh(~Change.LOADED)

    def hideEvent(self, event: QHideEvent) -> None:
        for worker in self._asked:
            worker.cancel()
        self._asked.clear()
