"""The one worker that reads data and projects for a window, so that the newest request wins."""

from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from core.errors import Refusal
from core.files.overwriting import has_content
from core.files.project import Project
from core.scene.series import MOST_IN_LEGEND
from core.text.listing import table_columns
from gui.files.waiting import WhenIdle
from gui.state.worker import Worker

_INSTANT_BYTES = 50_000  # a file this small is read before the window first shows


def readied(project: Project) -> Project:
    """For the worker, since showing a project looks through every column, and takes out each series that is drawn."""
    table_columns(project.document)
    list(islice(project.split, MOST_IN_LEGEND))
    return project


class Reader(Worker):
    def __init__(self, window: QWidget, when_idle: WhenIdle) -> None:
        super().__init__(window, "Reading", measured=True)
        self._window, self._when_idle = window, when_idle

    @property
    def busy(self) -> bool:
        return bool(self.job or self._when_idle.action)

    def cancel(self) -> None:
        """What has been read and waits to be shown is dropped too."""
        super().cancel()
        self._when_idle.cancel()

    def read(
        self,
        work: Callable[[], Any],
        done: Callable[[Any], None],
        refused: Callable[[Refusal], None],
        path: Path | None,
    ) -> None:
        if self._window.isVisible() or path is None or not has_content(path) or path.stat().st_size > _INSTANT_BYTES:
            self.submit(work, done, refused)
            return
        try:
            done(work())
        except (Refusal, MemoryError, OSError):
            self.submit(work, done, refused)  # its message needs a window to stand on
