"""The line that says when the noise is not the textbook's, with the other errors and the better fit a click away."""

from PySide6.QtWidgets import QWidget

from core.fitting.result import Result
from core.text.notes import scatter_note
from gui.state.session import Session
from gui.widgets.controls import TIGHT, button, column, row
from gui.widgets.text import text_label


class ScatterNote(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.label = text_label(wrap=True)
        self.label.setObjectName("scatter")
        self.textbook = button(
            "Textbook errors", "Assume equal, independent noise, as a spreadsheet does.", self._switch
        )
        self.textbook.setCheckable(True)
        self.weigh = button(
            "Weight by scatter",
            "Let the quieter points count for more. That changes the curve, and makes it more precise.",
            lambda: session.change_fit("Change weights", weighting="scatter"),
        )
        self.setLayout(column(self.label, row(self.textbook, 1), row(self.weigh, 1), spacing=TIGHT))
        self.hide()

    def show_result(self, result: Result | None, missed: bool) -> None:
        note = scatter_note(result) if result else ""
        self.setVisible(bool(note))
        if result and note:
            self.label.setText(note)
            self.textbook.setChecked(result.fit.errors == "textbook")
            # What a wrong model leaves is no scatter, and weights from it would only hide the miss.
            self.weigh.setVisible(result.scatter.uneven and result.fit.weighting == "equal" and not missed)

    def _switch(self) -> None:
        self._session.change_fit("Change errors", errors="textbook" if self.textbook.isChecked() else "auto")
