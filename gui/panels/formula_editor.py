"""The field for a model's formula. The fit follows as it is typed, and a mistake leaves the last good one."""

from PySide6.QtGui import QInputMethodEvent, QTextCharFormat
from PySide6.QtWidgets import QApplication, QWidget

from core.document.naming import inputs_of
from core.formula.parsing import FormulaError
from core.formula.tree import FUNCTIONS
from core.models.settings import FormulaText
from gui.state.session import Session
from gui.theme import colors_for
from gui.widgets.controls import TextField, column, named
from gui.widgets.text import text_label


class FormulaEditor(QWidget):
    def __init__(self, session: Session, key: str, setting: FormulaText) -> None:
        super().__init__()
        self._session, self._key = session, key
        self._shown: str | None = None
        hint = f"{setting.meaning} Functions: {', '.join(FUNCTIONS)}."
        self.field = named(TextField(placeholderText=setting.example), setting.label, hint)
        self.field.setObjectName(key)
        self.problem = text_label(wrap=True)
        self.setLayout(column(text_label(setting.prompt), self.field, self.problem, spacing=3))
        self.problem.hide()
        self.field.textEdited.connect(self._typed)
        self.field.returnPressed.connect(lambda: self.field.setModified(False))

    def start_typing(self) -> None:
        self.field.setFocus()
        self.field.selectAll()

    def show_text(self, text: str) -> None:
        if text != self._shown:
            self._shown = text
            self.field.setText(text)
            self._mark(None)

    def _typed(self, text: str) -> None:
        document = self._session.document
        try:
            inputs_of(document, document.fit.with_changes(**{self._key: text}))
        except FormulaError as error:
            self._mark(error)
        else:
            self._mark(None)
            self._shown = text
            self._session.change_fit(f"Change {self._key}", True, **{self._key: text})

    def _mark(self, error: FormulaError | None) -> None:
        self.problem.setText(f"⚠ {error} The last good one is still fitted." if error else "")
        self.problem.setVisible(error is not None)
        marks = []
        if error:
            colors, style = colors_for(self.palette()), QTextCharFormat()
            style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            style.setForeground(colors("curve"))
            style.setBackground(colors("warning_paper"))
            kind, start = QInputMethodEvent.AttributeType.TextFormat, error.start - self.field.cursorPosition()
            marks.append(QInputMethodEvent.Attribute(kind, start, error.end - error.start, style))
        # An input-method event is the one way to format part of a line edit.
        QApplication.sendEvent(self.field, QInputMethodEvent("", marks))
