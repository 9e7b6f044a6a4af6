"""Reading data in the window: from a file, the clipboard or standard input."""

from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from core.command.reading import read_options, standard_input
from core.document import edits
from core.document.document import Document
from core.errors import Refusal
from core.files.importing import Ambiguous, ReadOptions, Table, head_lines, read_bytes, read_file, read_text
from core.files.opening import document_of
from gui.dialogs.prompts import complain
from gui.files.reader import Reader
from gui.state.session import Session

Adjust = Callable[[Document], Document]


@dataclass(frozen=True)
class Origin:
    """Data that can be read again, another way."""

    name: str
    read: Callable[[ReadOptions], Table]
    lines: Callable[[int], list[str]]
    path: Path | None = None
    options: ReadOptions = ReadOptions()  # noqa: RUF009

    @classmethod
    def file(cls, path: Path) -> "Origin":
        return cls(path.name, partial(read_file, path), partial(head_lines, path), path)

    @classmethod
    def text(cls, text: str) -> "Origin":
        return cls("Pasted data", partial(read_text, text), partial(head_lines, text))


class Importing(QObject):
    imported = Signal(object, object)  # a Document and its Origin, to take the place of the open work
    file_received = Signal(object)  # a Path that was dropped or pasted, which may be a project

    def __init__(self, window: QWidget, session: Session, reader: Reader) -> None:
        super().__init__(window)
        self._window, self._session, self._reader = window, session, reader
        self.origin: Origin | None = None  # of the open document; set when it is loaded

    def read_arguments(self, options: Namespace, adjust: Adjust) -> None:
        if options.file == "-":
            data = standard_input()
            lines = partial(head_lines, data[:100_000].decode(errors="replace"))
            self.read(Origin("Standard input", partial(read_bytes, data), lines, None, read_options(options)), adjust)
        else:
            self.read(replace(Origin.file(Path(options.file)), options=read_options(options)), adjust)

    def paste(self) -> None:
        self.receive(QGuiApplication.clipboard().mimeData())

    def receive(self, dropped: QMimeData | None) -> None:
        """Files or cells, dropped or pasted."""
        files = [url.toLocalFile() for url in dropped.urls() if url.isLocalFile()] if dropped else []
        if files:
            self.file_received.emit(Path(files[0]))
        elif dropped and dropped.text().strip():
            self.read(Origin.text(dropped.text()))
        else:
            complain(self._window, "The clipboard holds no cells. Copy some in a spreadsheet first.")

    def read(self, origin: Origin, adjust: Adjust | None = None) -> None:
        def work() -> Document:
            document = document_of(origin.read(origin.options), origin.name, origin.path)
            return adjust(document) if adjust else document

        def refused(refusal: Refusal) -> None:
            if isinstance(refusal, Ambiguous):
                self.preview(origin, adjust)
            else:
                complain(self._window, str(refusal))

        self._reader.read(work, lambda document: self.imported.emit(document, origin), refused, origin.path)

    def preview(self, origin: Origin | None = None, adjust: Adjust | None = None) -> None:
        from gui.dialogs.preview import PreviewDialog

        def keep_settings(document: Document) -> Document:
            """The model stays, and so do the columns if they are still there."""
            present = self._session.document
            with suppress(Refusal):
                return edits.apply_settings(document, present)
            return edits.apply_model(document, present.fit)

        adjust = adjust if origin else keep_settings
        if (shown := origin or self.origin) is not None:
            dialog = PreviewDialog(self._window, shown.name, shown.read, shown.lines, shown.options)
            dialog.accepted.connect(lambda: self.read(replace(shown, options=dialog.options), adjust))
            dialog.open()
