"""Taking the result away: to a file or the clipboard."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from core.analysis.review import Review
from core.document.view import View
from core.files.overwriting import source_paths
from gui.dialogs.prompts import complain
from gui.files.saving import Saving, choose_target
from gui.state.session import Change, Session
from gui.state.worker import Worker
from gui.widgets.clipboard import system_conventions

Made = TypeVar("Made")


class Exporting(QObject):
    """The exporters are imported on first use, to keep the launch short."""

    def __init__(self, window: QWidget, session: Session, saving: Saving) -> None:
        super().__init__(window)
        self._window, self._session, self._saving = window, session, saving
        self._complain = partial(complain, window)
        self._waiting: Callable[[Review, View], None] | None = None
        self._copier = Worker(self, "Copying")
        self.writing: set[Worker] = set()
        self._after_writing: Callable[[], object] | None = None
        session.changed.connect(self._proceed)

    def _when_final(self, act: Callable[[Review, View], None]) -> None:
        """Nothing is exported from a provisional or outdated result."""
        self._saving.settle()
        self._waiting = act
        if self._session.fitter.stopped:
            self._session.refit()
        self._proceed(Change.RESULT)

    def _proceed(self, change: Change) -> None:
        fitter, act = self._session.fitter, self._waiting
        several = len(self._session.split) > 1
        if (fitter.series.refusal if several else fitter.refusal) or fitter.stopped or Change.LOADED in change:
            self._waiting = None
        elif several:
            if act and fitter.series.reviewed and fitter.series.review:
                from core.export.subject import Several

                self._waiting = None
                act(Several.of(fitter.series.review, self._session.view), self._session.view)
        elif act and fitter.reviewed and fitter.findings:
            self._waiting = None
            act(fitter.findings.review, self._session.view)

    def choose(self, ending: str = "") -> None:
        self._when_final(partial(self._choose, ending))

    def _choose(self, first: str, review: Review, view: View) -> None:
        from gui.export import KINDS, export
        from gui.export.dialog import ExportDialog

        dialog = ExportDialog(review, view, self._window)
        dialog.show_kind(first)

        def accepted() -> None:
            ending, options, view, project = dialog.ending, dialog.options, dialog.view, self._saving.path
            kind = next(label for label, each in KINDS if each == ending)
            inputs = [*source_paths(review.result.document.source, project), str(project or "")]

            def write(path: Path) -> None:
                self.write(path, partial(export, review, view, path, options, inputs, ending))

            choose_target(self._window, "Export", self._saving.beside(f"-fit{ending}"), kind, write, inputs)

        def keep_style() -> None:
            self._session.change_view(figure=dialog.view.figure, report=dialog.view.report)

        dialog.finished.connect(keep_style)
        dialog.accepted.connect(accepted)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def copy_equation(self, form: str) -> None:
        from core.export.equations import equations_as
        from core.export.subject import results_in

        conventions, put = system_conventions(), QGuiApplication.clipboard().setText
        self._copy("equation", lambda review, _: equations_as(results_in(review), form, conventions), put)

    def copy_table(self, kind: str) -> None:
        from core.export.tables import table_text

        conventions, put = system_conventions(), QGuiApplication.clipboard().setText
        self._copy("table", lambda review, view: table_text(review, kind, "\t", view, conventions), put)

    def copy_figure(self) -> None:
        from gui.export import figure_image

        self._copy("figure", figure_image, QGuiApplication.clipboard().setImage)

    def _copy(self, what: str, make: Callable[[Review, View], Made], put: Callable[[Made], None]) -> None:
        def done(made: Made) -> None:
            put(made)
            self._session.say(f"Copied the {what}.")

        self._when_final(lambda review, view: self._copier.submit(partial(make, review, view), done, self._complain))

    def write(self, path: Path, work: Callable[[], None]) -> None:
        """Each file has a worker of its own, so that none is dropped for a later one."""
        writer = Worker(self, f"Exporting {path.name}")
        written = False

        def succeeded(_: None) -> None:
            nonlocal written
            written = True
            self._session.say(f"Exported {path.name}.")

        def ended() -> None:
            self.writing.discard(writer)
            writer.deleteLater()
            if not written:
                self._after_writing = None
            elif self._after_writing and not self.writing:
                then, self._after_writing = self._after_writing, None
                then()

        self.writing.add(writer)
        writer.stopped.connect(lambda: self._session.complain(f"{path.name} was not written."))
        writer.ended.connect(ended)
        writer.submit(work, succeeded, self._complain)

    def after_writing(self, then: Callable[[], object]) -> None:
        """Once every export under way has been written. If one fails, never."""
        self._after_writing = then
