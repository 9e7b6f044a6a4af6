"""Replacing the open work: by a project, imported data, an example or recovered work."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from core.command.configure import configure
from core.document import edits
from core.document.document import Document
from core.document.source import ReadOptions
from core.errors import Refusal
from core.files.importing import read_table
from core.files.opening import document_of
from core.files.project import Project, is_project, open_project
from core.records import replace
from gui.dialogs.prompts import ask, complain
from gui.files.importing import Adjust, Importing, Origin
from gui.files.reader import Reader, readied
from gui.files.recovery import Copy, ProjectFile, abandoned
from gui.files.saving import Saving, last_folder, remember
from gui.state.session import Session
from resources import FOLDER
from resources.examples import Example

_FILTERS = "All files (*);;Tugfit projects (*.tugfit);;Data (*.csv *.tsv *.txt *.dat *.xlsx *.xls *.ods)"


class Opening(QObject):
    opened = Signal()

    def __init__(self, window: QWidget, session: Session, saving: Saving) -> None:
        super().__init__(window)
        self._window, self._session, self._saving = window, session, saving
        self._complain = partial(complain, window)
        self._reader = Reader(window, saving.when_idle)
        self.importing = Importing(window, session, self._reader)
        self.importing.imported.connect(self._offer)
        self.importing.file_received.connect(self.open)

    def new(self) -> None:
        self._reader.cancel()
        self._offer(Project(Document.empty()))

    def choose_file(self) -> None:
        if path := self._ask_for_file("Open"):
            self.open(path)

    def add_series(self) -> None:
        if names := QFileDialog.getOpenFileNames(self._window, "Add as series", str(last_folder()), _FILTERS)[0]:
            self.importing.add_files(list(map(Path, names)))

    def open(self, path: Path, adjust: Adjust | None = None, options: ReadOptions | None = None) -> None:
        if not is_project(path):
            self.importing.read(Origin(path.name, path, options or ReadOptions()), adjust)
            return

        def work() -> tuple[Project, Project, ProjectFile]:
            file = ProjectFile.at(path)  # first, so that a change during the read is noticed
            project = open_project(path)
            saved = project.document
            document = adjust(saved) if adjust else saved
            unchanged = document.same_rows(saved) and (document.fit, document.pinned) == (saved.fit, saved.pinned)
            return readied(project if unchanged else replace(project, document=document)), project, file

        self._reader.read(work, lambda found: self._offer(found[0], file=found[2], safe=found[1]), self._complain, path)

    def open_example(self, example: Example) -> None:
        self._reader.cancel()
        table = read_table(FOLDER / "examples" / example.file)
        document = edits.change_fit(document_of(table, example.file), **example.settings)
        source = replace(document.source, summary=f"{example.story} Data: {example.credit}.", notes=())
        self._offer(Project(replace(document, source=source)))

    def open_arguments(self, options: Namespace) -> None:
        adjust = partial(configure, options=options)
        if options.file is None:
            self._offer(Project(adjust(Document.empty())))
        elif is_project(Path(options.file)):
            self.open(Path(options.file), adjust)
        else:
            self.importing.read_arguments(options, adjust)

    def refit_new_data(self) -> None:
        """Other data, under the present settings."""
        if path := self._ask_for_file("Fit new data with these settings"):
            template = self._session.table
            self.open(path, partial(edits.apply_settings, template=template), template.source.options)

    def take_settings(self) -> None:
        """The present data, under another project's settings."""

        def apply(template: Project) -> None:
            try:
                self._session.apply("Apply settings", edits.apply_settings(self._session.table, template.document))
            except Refusal as refusal:
                self._complain(refusal)

        if path := self._ask_for_file("Take settings from", "*.tugfit"):
            self._reader.submit(partial(open_project, path), apply, self._complain)

    def offer_recovery(self, elsewhere: Callable[[], "Opening"]) -> None:
        """Ask about each piece of work that a crash left. It is restored `elsewhere` if this window is taken."""
        waiting = list(abandoned())

        def answer(act: Callable[[], object]) -> None:
            act()
            offer()

        def restore(copy: Copy) -> None:
            taken = len(self._session.table) or self._reader.busy
            (elsewhere() if taken else self).recover(copy)

        def offer() -> None:
            if waiting:
                copy = waiting.pop()
                acts: dict[str, Callable[[], object]] = {
                    "Restore": partial(restore, copy),
                    "Discard": copy.remove,
                    "Later": copy.lock.unlock,
                }
                question = f"Tugfit closed with unsaved work on “{copy.title}”, from {copy.time}. Restore it?"
                ask(self._window, question, {label: partial(answer, act) for label, act in acts.items()})

        offer()

    def recover(self, copy: Copy) -> None:
        def restored(project: Project) -> None:
            self._load(project, None, copy.project_file, None)
            self._saving.autosave.adopt(copy)
            self._session.say("Your work is back. It is not saved yet.")

        def failed(refusal: Refusal) -> None:
            copy.lock.unlock()
            self._complain(refusal)

        self._reader.submit(
            lambda: readied(open_project(copy.path)),
            lambda project: self._saving.before_losing(partial(restored, project)),
            failed,
        )

    def _offer(
        self,
        project: Project,
        origin: Origin | None = None,
        file: ProjectFile | None = None,
        safe: Project | None = None,
    ) -> None:
        """The open work is touched only now, when the new is known to be good."""
        pasted = origin is not None and origin.path is None
        self._saving.before_losing(partial(self._load, project, origin, file, None if pasted else safe or project))

    def _load(self, project: Project, origin: Origin | None, file: ProjectFile | None, safe: Project | None) -> None:
        self.importing.origin = origin
        self._session.load(project)
        self._saving.mark(safe, file)
        if path := file.path if file else origin.path if origin else None:
            remember(path)
        self.opened.emit()

    def _ask_for_file(self, title: str, filters: str = _FILTERS) -> Path | None:
        name = QFileDialog.getOpenFileName(self._window, title, str(last_folder()), filters)[0]
        return Path(name) if name else None
