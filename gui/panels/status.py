"""The status bar: what the mouse can do, what it is over, and the progress of long work."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMainWindow, QProgressBar, QSizePolicy, QStatusBar

from core.formatting import counted
from gui.state.session import Change, Session
from gui.state.worker import Worker
from gui.widgets.controls import flat_button, holder, named, row
from gui.widgets.keys import modifier_name
from gui.widgets.text import text_label

_SHOW_AFTER = 0.4  # seconds; quicker work would only flicker
_POLL_MS = 150


class StatusBar(QStatusBar):
    def __init__(self, window: QMainWindow, session: Session) -> None:
        super().__init__(window, sizeGripEnabled=False)
        self._session, self._window = session, window
        self.hint, self.readout, self._doing = text_label(muted=True), text_label(), text_label()
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setContentsMargins(6, 0, 10, 0)
        self._bar = named(QProgressBar(textVisible=False), "Progress")
        self._bar.setMaximumSize(120, 12)
        self.stop = flat_button("Stop", "Stop this work.")
        self.progress = holder(row(self._doing, self._bar, self.stop))
        self.addWidget(self.hint, 1)
        self.addPermanentWidget(self.readout)
        self.addPermanentWidget(self.progress)
        self.setFixedHeight(self.stop.sizeHint().height() + 6)
        self.progress.hide()
        self.stop.clicked.connect(self.stop_work)
        timer = QTimer(self, interval=_POLL_MS)
        timer.timeout.connect(self._poll)
        timer.start()
        session.changed.connect(self.refresh)

    def refresh(self, change: Change) -> None:
        session = self._session
        if session.dragging_points:
            text = "Esc cancels"
        elif len(session.selection):
            rows, document = session.selection, session.document
            chosen = f"Row {document.row_number(int(rows[0]))}" if len(rows) == 1 else counted(len(rows), "point")
            text = (
                f"{chosen} selected · scroll on it, or + and −, to weight · X excludes · Delete deletes · Esc lets go"
            )
        else:
            locked = session.view.locked
            first = "Points are locked · click to select" if locked else "Click to add · drag a point to move it"
            text = f"{first} · {modifier_name('Shift')}-drag selects a box · drag to pan · scroll to zoom"
        self.hint.setText(text)

    def _slow(self) -> list[Worker]:
        since = time.monotonic() - _SHOW_AFTER
        workers = Worker.at_work_in(self._window)
        return [w for w in workers if w.label and w.job and not w.job.cancelled and w.job.started < since]

    def _poll(self) -> None:
        slow = self._slow()
        self.progress.setVisible(bool(slow))
        if slow and (job := slow[0].job):
            self._doing.setText(f"{slow[0].label}…")
            measured = slow[0].measured and job.fraction is not None
            self._bar.setRange(0, 100 if measured else 0)
            self._bar.setValue(round(100 * (job.fraction or 0)))

    def stop_work(self) -> None:
        for worker in self._slow()[:1]:  # the one that is named
            worker.stop()
