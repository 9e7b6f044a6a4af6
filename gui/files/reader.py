"""The one worker that reads data and projects for a window, so that the newest request wins."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from core.errors import Refusal
from gui.state.worker import Worker

_INSTANT_BYTES = 50_000  # a file this small is read before the window first shows


class Reader(Worker):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window, "Reading")
        self._window = window

    def read(
        self,
        work: Callable[[], Any],
        done: Callable[[Any], None],
        refused: Callable[[Refusal], None],
        path: Path | None,
    ) -> None:
        if self._window.isVisible() or path is None or not path.is_file() or path.stat().st_size > _INSTANT_BYTES:
            self.submit(work, done, refused)
            return
        try:
            done(work())
        except Refusal:
            self.submit(work, done, refused)  # its message needs a window to stand on
