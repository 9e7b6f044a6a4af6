"""Keeps the open work in place while anything that was begun on it is unfinished."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from gui.state.session import Session
from gui.state.worker import Worker


class WhenIdle(QObject):
    """Runs an action once no dialog, menu, gesture or save is under way. The newest action wins.

    Whatever replaces the document goes through here, so no dialog can outlive the document that it was opened on.
    The system's own file dialogs count, since Qt keeps a modal QDialog for each.
    """

    def __init__(self, window: QWidget, session: Session, saver: Worker) -> None:
        super().__init__(window)
        self._window, self._session, self._saver = window, session, saver
        self.action: Callable[[], object] | None = None
        # A moment later, so that the dialog's answer or the menu's command is carried out first.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._attempt)
        session.changed.connect(self._attempt_soon)
        saver.ended.connect(self._attempt_soon)

    def run(self, action: Callable[[], object]) -> None:
        self.action = action
        self._attempt()

    def cancel(self) -> None:
        self.action = None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Hide:
            watched.removeEventFilter(self)
            self._attempt_soon()
        return False

    def _attempt_soon(self) -> None:
        if self.action:
            self._soon.start()

    def _attempt(self) -> None:
        dialogs = (each for each in self._window.findChildren(QDialog) if each.isVisible() and each.isModal())
        if shown := QApplication.activePopupWidget() or next(dialogs, None):
            shown.installEventFilter(self)
        elif self.action and not (self._session.gesture or self._saver.job):
            action, self.action = self.action, None
            action()
