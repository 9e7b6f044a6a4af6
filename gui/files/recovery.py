"""A copy of unsaved work, kept on disk until the window closes in good order.

Each window has its own file, and holds a lock on it. A file whose lock has no living owner was left by a crash.
"""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer

from core.errors import Refusal
from core.files.overwriting import fingerprint
from core.files.project import SUFFIX, Project, save_project
from core.records import Record
from gui.state.session import Change, Session
from gui.state.worker import Worker

_DELAY_MS = 1500  # from an edit to its copy, and from a failed copy to the next try


def data_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))


def work_in(project: Project) -> object:
    """What it would hurt to lose: the document and whatever was typed or styled, but not how it is looked at."""
    view = project.view
    return project.document, view.wanted_x, view.unknowns, view.figure, view.report


def _stamp(path: Path) -> object:
    with suppress(OSError):
        status = path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return None


class ProjectFile(Record):
    """The file that the work belongs in, as this window last read or wrote it."""

    path: Path
    fingerprint: str
    stamp: object = None

    @classmethod
    def at(cls, path: Path) -> "ProjectFile":
        stamp = _stamp(path)  # first, so that any later write alters it
        return cls(path, fingerprint(path), stamp)

    @property
    def touched(self) -> bool:
        """Whether it may have `changed`. This is instant, where that takes long for thousands of columns."""
        return self.stamp is None or _stamp(self.path) != self.stamp

    @property
    def changed(self) -> bool:
        return fingerprint(self.path) != self.fingerprint


class Copy(Record, eq=False):
    path: Path
    lock: QLockFile

    @classmethod
    def at(cls, path: Path) -> "Copy":
        lock = QLockFile(str(path.with_suffix(".lock")))
        lock.setStaleLockTime(0)  # only its owner's death frees it, never its age
        return cls(path, lock)

    @property
    def _label(self) -> Path:
        return self.path.with_suffix(".txt")

    @property
    def title(self) -> str:
        with suppress(OSError):
            return self._label.read_text("utf-8", "replace")
        return "Untitled"

    @property
    def _file_note(self) -> Path:
        return self.path.with_suffix(".json")

    @property
    def project_file(self) -> ProjectFile | None:
        with suppress(OSError, ValueError, TypeError):
            path, content = json.loads(self._file_note.read_bytes())
            return ProjectFile(Path(path), content)
        return None

    @property
    def time(self) -> str:
        return datetime.fromtimestamp(self.path.stat().st_mtime).isoformat(" ", "minutes")

    def write(self, project: Project, title: str, file: ProjectFile | None) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if not (self.lock.isLocked() or self.lock.tryLock(0)):
            raise Refusal(f"“{self.path.parent}” cannot be written to.")
        self._label.write_text(title, "utf-8", "replace")
        self._file_note.write_text(json.dumps([str(file.path.absolute()), file.fingerprint] if file else None))
        save_project(project, self.path)

    def remove(self) -> None:
        for each in (self.path, self._label, self._file_note, *self.path.parent.glob(f".{self.path.name}.*")):
            with suppress(OSError):
                each.unlink()
        self.lock.unlock()


def abandoned() -> Iterator[Copy]:
    """The copies that no window owns. Each comes locked, so that no other launch offers it too."""
    for path in sorted((data_folder() / "recovery").glob(f"*{SUFFIX}")):
        if (copy := Copy.at(path)).lock.tryLock(0):
            yield copy


class SavedState(Protocol):
    file: ProjectFile | None

    @property
    def unsaved(self) -> bool: ...

    @property
    def title(self) -> str: ...


class Autosave(QObject):
    def __init__(self, parent: QObject, session: Session, state: SavedState) -> None:
        super().__init__(parent)
        self._session, self._state = session, state
        self._copy = Copy.at(data_folder() / "recovery" / f"{os.urandom(8).hex()}{SUFFIX}")
        self._written: object = None
        self._warned = False
        self._worker = Worker(self)
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self.update)
        session.changed.connect(self._changed)

    def _changed(self, change: Change) -> None:
        # Not restarted by further edits, or steady work would never be saved.
        if change & (Change.DOCUMENT | Change.VIEW) and not self._timer.isActive():
            self._timer.start()

    def update(self) -> None:
        project, state = self._session.project, self._state
        if not state.unsaved:
            self.discard()
        elif (work_in(project), state.file) != self._written:
            self._written = work_in(project), state.file
            write = partial(self._copy.write, project, state.title, state.file)
            self._worker.submit(write, self._succeeded, self._failed, patient=True)

    def adopt(self, copy: Copy) -> None:
        """Go on with a recovered copy, so that there is never a moment without one."""
        self.discard()
        self._copy = copy

    def discard(self) -> None:
        self._timer.stop()
        self._worker.cancel()
        self._worker.join()
        self._copy.remove()
        self._written = None

    def _succeeded(self, _: None) -> None:
        self._warned = False

    def _failed(self, refusal: Refusal) -> None:
        self._written = None
        self._timer.start()
        if not self._warned:
            self._warned = True
            self._session.complain(f"Unsaved work is not protected against a crash, so save often. {refusal}")
