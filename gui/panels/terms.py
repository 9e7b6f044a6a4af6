"""The field for custom terms. The fit follows as they are typed, and a mistake leaves the last good one."""

from PySide6.QtGui import QInputMethodEvent, QTextCharFormat
from PySide6.QtWidgets import QApplication, QWidget

from core.document.naming import terms_of
from core.formula.parsing import FormulaError
from core.formula.tree import FUNCTIONS
from gui.state.session import Session
from gui.theme import colors_for
from gui.widgets.controls import TextField, column, named
from gui.widgets.text import text_label


class TermsEditor(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: str | None = None
        hint = f"Terms in x or the columns’ names, with ; between them. Functions: {', '.join(FUNCTIONS)}."
        self.field = named(TextField(placeholderText="x^2; sin(x); exp(-x/3)"), "Terms", hint)
        self.field.setObjectName("terms")
        self.problem = text_label(wrap=True)
        self.setLayout(column(text_label("Terms, with ; between them"), self.field, self.problem, spacing=3))
        self.problem.hide()
        self.field.textEdited.connect(self._typed)
        self.field.returnPressed.connect(lambda: self.field.setModified(False))

    def show_terms(self, terms: str) -> None:
        if terms != self._shown:
            self._shown = terms
            self.field.setText(terms)
            self._mark(None)

    def _typed(self, text: str) -> None:
        document = self._session.document
        try:
            terms_of(document, document.fit.with_changes(terms=text))
        except FormulaError as error:
            self._mark(error)
        else:
            self._mark(None)
            self._shown = text
            self._session.change_fit("Change terms", burst=True, terms=text)

    def _mark(self, error: FormulaError | None) -> None:
        self.problem.setText(f"⚠ {error} The last good terms are still fitted." if error else "")
        self.problem.setVisible(error is not None)
        marks = []
        if error:
            colors, look = colors_for(self.palette()), QTextCharFormat()
            look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            look.setForeground(colors("curve"))
            look.setBackground(colors("warning_paper"))
            kind, start = QInputMethodEvent.AttributeType.TextFormat, error.start - self.field.cursorPosition()
            marks.append(QInputMethodEvent.Attribute(kind, start, error.end - error.start, look))
        # An input-method event is the one way to format part of a line edit.
        QApplication.sendEvent(self.field, QInputMethodEvent("", marks))
