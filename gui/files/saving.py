"""Whether the work is saved, and where."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from core.files.project import SUFFIX, Project, save_project
from gui.dialogs.prompts import ask, complain
from gui.files.recovery import Autosave, work_in
from gui.state.session import Change, Session
from gui.state.worker import Worker
from gui.widgets.controls import finish_typing

_MOST_RECENT = 10


def recent_files() -> list[Path]:
    return [Path(line) for line in str(QSettings().value("recent", "")).splitlines()]


def remember(path: Path) -> None:
    paths = list(dict.fromkeys([path.resolve(), *recent_files()]))[:_MOST_RECENT]
    QSettings().setValue("recent", "\n".join(map(str, paths)))


def last_folder() -> Path:
    return next((path.parent for path in recent_files()), Path.home())


def choose_target(window: QWidget, title: str, suggestion: Path, kind: str, use: Callable[[Path], None]) -> None:
    """Ask for a file name, and add the ending if it was left off."""
    suffix = suggestion.suffix
    name = QFileDialog.getSaveFileName(window, title, str(suggestion), f"{kind} (*{suffix})")[0]
    if name.lower().endswith(suffix):
        use(Path(name))
    elif name:
        path = Path(name + suffix)
        if path.exists():  # the file dialog asked about another name, if it asked at all
            keep = {"Cancel": lambda: None, "Replace": lambda: use(path)}
            ask(window, f"“{path.name}” exists already. Replace it?", keep)
        else:
            use(path)


class Saving(QObject):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self.path: Path | None = None
        self._safe: object = work_in(session.project)  # what a file holds
        self._worker = Worker(self, "Saving")
        self._worker.stopped.connect(lambda: session.complain("The save was stopped. Any earlier file is as it was."))
        self.autosave = Autosave(self, session, lambda: self.unsaved, lambda: self.title)
        session.changed.connect(self._changed)
        self._show_title()

    @property
    def unsaved(self) -> bool:
        project = self._session.project
        return work_in(project) != self._safe and len(project.document) > 0

    @property
    def title(self) -> str:
        return self.path.name if self.path else self._session.document.source.name or "Untitled"

    def beside(self, ending: str) -> Path:
        """A name for a new file, next to the project or its data."""
        source = self._session.document.source.path
        origin = self.path or (Path(source) if source else last_folder() / self.title)
        return origin.with_name(origin.stem + ending)

    def settle(self) -> None:
        """Whatever is under way counts as part of the work."""
        finish_typing()
        self._session.commit()

    def mark(self, safe: Project | None, path: Path | None) -> None:
        self._safe, self.path = work_in(safe) if safe else None, path
        self._show_title()
        self.autosave.update()

    def _changed(self, change: Change) -> None:
        if change & (Change.DOCUMENT | Change.VIEW) and not self._session.gesture:
            self._show_title()

    def _show_title(self) -> None:
        self._window.setWindowTitle(f"{self.title.replace('[*]', '[*][*]')}[*] – Tugfit")
        self._window.setWindowModified(self.unsaved)

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        if self.path:
            self.save_to(self.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] = lambda: None) -> None:
        choose_target(self._window, "Save", self.beside(SUFFIX), "Tugfit project", lambda p: self.save_to(p, then))

    def save_to(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        self.settle()
        project = self._session.project

        def saved(_: None) -> None:
            remember(path)
            if self._session.document.source is project.document.source:
                self.mark(project, path)
            self._session.say(f"Saved {path.name}.")
            then()

        def failed(refusal: Exception) -> None:
            complain(self._window, f"{refusal}\n\nYour work is still open, and any earlier file is as it was.")

        self._worker.submit(lambda: save_project(project, path), saved, failed, patient=True)

    def before_losing(self, then: Callable[[], object]) -> None:
        """Do something that drops the open work, once it is saved or the user lets it go."""
        self.settle()
        if not self.unsaved:
            then()
            return
        # Edits made while a long save runs are unsaved again, so it is asked again.
        answers = {
            "Save": lambda: self.save(lambda: self.before_losing(then)),
            "Don’t save": then,
            "Cancel": lambda: None,
        }
        ask(
            self._window,
            f"Save the changes to “{self.title}”?" if self.path else f"Save your work on “{self.title}” as a project?",
            answers,
        )

    def finish(self) -> None:
        self._worker.join()
        self.autosave.discard()
