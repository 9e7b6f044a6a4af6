"""Reading data in the window: from a file, the clipboard or standard input."""

from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QWidget

from core.arrays import NO_ROWS
from core.command.reading import read_options, standard_input
from core.document import edits
from core.document.document import Document
from core.errors import Refusal
from core.files.importing import Ambiguous, Data, ReadOptions, read_table
from core.files.opening import document_of
from core.files.project import Project, is_project
from core.records import Record, replace
from core.scene.first_view import first_view
from core.series.adding import with_series_added
from core.series.layout import series_of
from core.series.suggestion import with_suggested_series
from gui.dialogs.prompts import complain
from gui.files.reader import Reader, readied
from gui.state.session import Change, Session
from gui.state.worker import Worker
from gui.widgets.clipboard import full_cells
from gui.widgets.thumbnail import Offer, Sketch

Adjust = Callable[[Document], Document]

_NO_CELLS = "The clipboard holds no cells. Copy some in a spreadsheet first."
_MAX_OFFERED = 24  # tables: each is read once more. Read as… lists the rest.


class Origin(Record):
    """Data that can be read again, another way."""

    name: str
    data: Data
    options: ReadOptions = ReadOptions()

    @classmethod
    def file(cls, path: Path) -> "Origin":
        return cls(path.name, path)

    @property
    def path(self) -> Path | None:
        return self.data if isinstance(self.data, Path) else None


class _Import(Record):
    document: Document
    origin: Origin
    table: tuple[str | None, int | None]  # its sheet and its number
    several: bool  # whether the file has other sheets or tables
    doubtful: bool  # whether the user should see how it was read


class Importing(QObject):
    imported = Signal(object, object)  # a Project and its Origin, to take the place of the open work
    file_received = Signal(object)  # a Path that was dropped or pasted, which may be a project
    tables_found = Signal(object, object)  # a list of Offers, and the key of the one that is open

    def __init__(self, window: QWidget, session: Session, reader: Reader) -> None:
        super().__init__(window)
        self._window, self._session, self._reader = window, session, reader
        self._complain = partial(complain, window)
        self._origin: Origin | None = None
        self._latest: _Import | None = None
        self._open: _Import | None = None
        self._offers: list[Offer] = []
        self._finder = Worker(self)
        session.changed.connect(self._changed)

    @property
    def origin(self) -> Origin | None:
        """Of the open document. A project's is the file that it came from."""
        source = self._session.table.source
        return self._origin or (Origin(source.name, Path(source.path), source.options) if source.path else None)

    @origin.setter
    def origin(self, origin: Origin | None) -> None:
        self._origin = origin

    def read_arguments(self, options: Namespace, adjust: Adjust) -> None:
        origin = Origin("Standard input", standard_input()) if options.file == "-" else Origin.file(Path(options.file))
        self._read(lambda: replace(origin, options=read_options(options)), origin.path, adjust)

    def paste(self) -> None:
        self.receive(QGuiApplication.clipboard().mimeData())

    def receive(self, dropped: QMimeData | None) -> None:
        """Files or cells, dropped or pasted."""
        files = [url.toLocalFile() for url in dropped.urls() if url.isLocalFile()] if dropped else []
        if len(files) > 1 and not any(is_project(Path(file)) for file in files):
            first, *others = (Origin.file(Path(file)) for file in files)
            self._read(lambda: first, None, partial(_with_added, origins=others))
        elif files:
            self.file_received.emit(Path(files[0]))
        elif dropped and dropped.text().strip():
            cells = full_cells(dropped)
            self._read(lambda: Origin("Pasted data", cells()), None, None)
        else:
            self._complain(_NO_CELLS)

    def add_files(self, paths: list[Path]) -> None:
        self._add(lambda: list(map(Origin.file, paths)))

    def add_pasted(self) -> None:
        copied = QGuiApplication.clipboard().mimeData()
        if copied and copied.hasUrls() and all(url.isLocalFile() for url in copied.urls()):
            self.add_files([Path(url.toLocalFile()) for url in copied.urls()])
        elif copied and copied.text().strip():
            cells = full_cells(copied)
            self._add(lambda: [Origin("Pasted data", cells())])
        else:
            self._complain(_NO_CELLS)

    def _add(self, locate: Callable[[], list[Origin]]) -> None:
        """As more series of the open table."""
        session = self._session
        session.commit()
        table = session.table

        def done(grown: Document) -> None:
            if session.table is table and not session.gesture:
                session.apply("Add series", grown, select=NO_ROWS)
                session.activate(len(session.split) - 1)
            else:
                self._complain("The table changed while the new series was being read. Add it again.")

        self._reader.submit(lambda: _with_added(table, locate()), done, self._complain)

    def read(self, origin: Origin, adjust: Adjust | None = None) -> None:
        self._read(lambda: origin, origin.path, adjust)

    def preview(self, origin: Origin | None = None, adjust: Adjust | None = None) -> None:
        """Of new data, or else of the open ones."""
        from gui.dialogs.preview import PreviewDialog

        if (shown := origin or self.origin) is None:
            return
        dialog = PreviewDialog(self._window, shown.name, shown.data, shown.options)
        if origin:
            dialog.accepted.connect(
                lambda: self._read(partial(replace, origin, options=dialog.options), None, adjust, True)
            )
        else:
            dialog.accepted.connect(lambda: self.reread(dialog.options))
        dialog.open()

    def reread(self, options: ReadOptions) -> None:
        """The open data, another way. The model stays, and so do columns that the user chose."""
        present, opened = self._session.table, self._open
        columns = present.fit.x, present.fit.y

        def keep_settings(document: Document) -> Document:
            default = opened and columns == (opened.document.fit.x, opened.document.source.responses[0])
            if not default or present.fit.outputs or columns == (document.fit.x, document.fit.y):
                with suppress(Refusal):
                    return edits.apply_settings(document, present)
            return edits.apply_model(document, present.fit)

        if origin := self.origin:
            self._read(partial(replace, origin, options=options), None, keep_settings, previewed=True)

    def keep_all(self) -> None:
        if origin := self.origin:
            self.reread(replace(origin.options, keep_all=True))

    def _read(
        self, locate: Callable[[], Origin], path: Path | None, adjust: Adjust | None, previewed: bool = False
    ) -> None:
        """`locate` may take long, so it runs with the reading."""

        def work() -> tuple[_Import, Project] | Origin:
            origin = locate()
            try:
                table = read_table(origin.data, origin.options)
            except Ambiguous:
                return origin
            document = with_suggested_series(document_of(table, origin.name, origin.path))
            document = adjust(document) if adjust else document
            found = _Import(
                document,
                replace(origin, options=table.overrides),
                (table.options.sheet, table.options.table),
                several=len(table.sheets) > 1 or len(table.tables) > 1,
                doubtful=not previewed and any(note.serious for note in table.notes),
            )
            return found, readied(Project(document, first_view(document)))

        def done(answer: tuple[_Import, Project] | Origin) -> None:
            if isinstance(answer, Origin):
                self.preview(answer, adjust)
                return
            found, project = answer
            self._latest = found
            if previewed and self._loses_nothing(found):
                self._origin = found.origin
                self._session.load(project)
            else:
                self.imported.emit(project, found.origin)

        self._reader.read(work, done, self._complain, path)

    def _loses_nothing(self, found: _Import) -> bool:
        """Whether unsaved data are only being read again, with no work done on them, so that nobody need be asked."""
        session, opened = self._session, self._open
        if not (opened and opened.origin.data is found.origin.data and self._window.isWindowModified()):
            return False
        busy = session.gesture or QApplication.activeModalWidget() or QApplication.activePopupWidget()
        return session.table.same_rows(opened.document) and not (busy or session.table.pinned or session.view.unknowns)

    def _changed(self, change: Change) -> None:
        if Change.LOADED not in change:
            return
        before, latest = self._open, self._latest
        self._open = opened = latest if latest and latest.document is self._session.table else None
        self._latest = None
        if not (opened and before and before.origin.data is opened.origin.data and self._offers):
            self._finder.cancel()
            self._offers = []
            if opened and opened.several:
                self._finder.submit(partial(_tables_of, opened.origin), self._offer_tables)
        self._offer_tables(self._offers)
        if opened and opened.doubtful:
            self.preview()

    def _offer_tables(self, offers: list[Offer]) -> None:
        self._offers = offers
        self.tables_found.emit(offers, self._open.table if self._open else None)

    def choose_table(self, key: tuple[str | None, int | None]) -> None:
        """The key is that of an offer. Until it is read, the open one stays marked."""
        self._offer_tables(self._offers)
        if self._open and key != self._open.table:
            given = self._open.origin.options
            self.reread(ReadOptions(*key, separator=given.separator, decimal=given.decimal, dates=given.dates))


def _with_added(table: Document, origins: list[Origin]) -> Document:
    for origin in origins:
        try:
            new = document_of(read_table(origin.data, origin.options), origin.name, origin.path)
        except Refusal as refusal:
            raise Refusal(f"“{origin.name}” was not added. {refusal}") from None
        table = with_series_added(table, with_suggested_series(new))
    series_of(table)
    return table


def _tables_of(origin: Origin) -> list[Offer]:
    from core.files.importing.preview import tables_in

    return [
        Offer((table.options.sheet, table.options.table), title, f"{title}: {table.summary}", Sketch.of(*table.points))
        for title, table in islice(tables_in(origin.data, origin.options), _MAX_OFFERED)
    ]
