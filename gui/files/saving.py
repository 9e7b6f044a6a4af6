"""Whether the work is saved, and where."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from core.errors import Refusal
from core.failures import as_refusal
from core.files.atomic import check_not_input, is_same_file
from core.files.overwriting import WouldLose, check_no_data_lost, has_content, source_paths
from core.files.project import SUFFIX, Project, save_project
from gui.dialogs.prompts import ask, complain
from gui.files.recovery import Autosave, ProjectFile, work_in
from gui.files.waiting import WhenIdle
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


def choose_target(
    window: QWidget, title: str, suggestion: Path, kind: str, use: Callable[[Path], None], inputs: Iterable[str]
) -> None:
    """Ask for a file name, add the ending if it was left off, and ask again before raw data would be replaced."""
    suffix = suggestion.suffix
    if not (name := QFileDialog.getSaveFileName(window, title, str(suggestion), f"{kind} (*{suffix})")[0]):
        return
    completed = not name.lower().endswith(suffix)
    path = Path(name + suffix if completed else name)
    try:
        check_not_input(path, inputs)
        check_no_data_lost(path)
        if completed and has_content(path):  # the file dialog asked about another name, if it asked at all
            raise WouldLose(f"“{path.name}” exists already.")
    except WouldLose as loss:
        ask(window, f"{loss} Replace it?", {"Cancel": _nothing, "Replace": partial(use, path)})
    except (Refusal, OSError) as error:
        complain(window, as_refusal(error))
    else:
        use(path)


def _nothing() -> None:
    pass


class _ChangedOnDisk(Refusal):
    """The project's file no longer holds what this window last read or wrote."""


def _check_unchanged(file: ProjectFile) -> None:
    if file.changed:
        what = "changed by another window or program" if has_content(file.path) else "deleted or moved"
        raise _ChangedOnDisk(f"“{file.path.name}” has been {what}.")


class Saving(QObject):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self.file: ProjectFile | None = None
        self._safe: object = work_in(session.project)  # what a file holds
        self._worker = Worker(self, "Saving", measured=True)
        self._worker.stopped.connect(lambda: session.complain("The save was stopped. Any earlier file is as it was."))
        self.when_idle = WhenIdle(window, session, self._worker)
        self.autosave = Autosave(self, session, self)
        session.changed.connect(self._changed)
        self._show_title()

    @property
    def path(self) -> Path | None:
        return self.file.path if self.file else None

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

    def mark(self, safe: Project | None, file: ProjectFile | None) -> None:
        """`safe` is what could be had again from a file, if anything."""
        self._safe, self.file = work_in(safe) if safe else None, file
        self._show_title()
        self.autosave.update()

    def _changed(self, change: Change) -> None:
        if change & (Change.DOCUMENT | Change.VIEW) and not self._session.gesture:
            self._show_title()

    def _show_title(self) -> None:
        self._window.setWindowTitle(f"{self.title.replace('[*]', '[*][*]')}[*] – Tugfit")
        self._window.setWindowModified(self.unsaved)

    def save(self, then: Callable[[], object] = _nothing) -> None:
        if self.path:
            self.save_to(self.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] = _nothing, warned: bool = False) -> None:
        use = partial(self.save_to, then=then, warned=warned)
        choose_target(
            self._window,
            "Save",
            self.beside(SUFFIX),
            "Tugfit project",
            use,
            source_paths(self._session.table.source, None),
        )

    def save_to(self, path: Path, then: Callable[[], object] = _nothing, warned: bool = False) -> None:
        """A user who has been `warned` that the project's file has changed is not asked again."""
        self.settle()
        project = self._session.project

        def write() -> ProjectFile:
            file = self.file  # only now, since an earlier save may have been running
            if file and not warned and (path == file.path or is_same_file(path, str(file.path))):
                _check_unchanged(file)
            save_project(project, path)
            return ProjectFile.at(path)

        def saved(file: ProjectFile) -> None:
            remember(path)
            self.mark(project, file)
            self._session.say(f"Saved {path.name}.")
            then()

        def failed(refusal: Refusal) -> None:
            if isinstance(refusal, _ChangedOnDisk):
                self.mark(None, self.file)
                answers: dict[str, Callable[[], object]] = {
                    "Save as…": partial(self.save_as, then, warned=True),
                    "Replace it" if has_content(path) else "Save it again": partial(self.save_to, path, then, True),
                    "Cancel": _nothing,
                }
                ask(self._window, f"{refusal} Where should this window’s work go?", answers)
            else:
                complain(self._window, f"{refusal}\n\nYour work is still open, and any earlier file is as it was.")

        self._worker.submit(write, saved, failed, patient=True)

    @property
    def safe_to_lose(self) -> bool:
        """Whether a file holds all the work, at this very moment."""
        return not (self.unsaved or self._worker.job or (self.file and self.file.touched and self.file.changed))

    def before_losing(self, then: Callable[[], object]) -> None:
        """Do something that drops the open work, once it is saved or the user lets it go."""
        self.when_idle.run(partial(self._offer_to_save, then))

    def _offer_to_save(self, then: Callable[[], object]) -> None:
        self.settle()
        again = partial(self.before_losing, then)  # edits made while a long save runs are unsaved again
        question = (
            f"Save the changes to “{self.title}”?" if self.file else f"Save your work on “{self.title}” as a project?"
        )
        save = {"Save": partial(self.save, again)}
        try:
            if self.file and self.file.touched:
                _check_unchanged(self.file)
        except _ChangedOnDisk as change:
            self.mark(None, self.file)
            question = f"{change} Save this window’s work?"
            save = {"Save as…": partial(self.save_as, again, warned=True)}
        if self.unsaved:
            ask(self._window, question, {**save, "Don’t save": then, "Cancel": _nothing})
        else:
            then()

    def finish(self) -> None:
        self._worker.join()
        self.autosave.discard()
