"""The field for terms or a formula. The fit follows as it is typed, and a mistake leaves the last good one."""

import re
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QInputMethodEvent, QTextCharFormat
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from core.document.document import Document
from core.document.naming import inputs_of, variables_of
from core.formula.parsing import FormulaError
from core.formula.tree import FUNCTIONS
from core.models.formula import Formula, typed_model
from gui.state.session import Change, Session
from gui.theme import colors_for
from gui.widgets.controls import TIGHT, TextField, column, flat_button, holder, named, row
from gui.widgets.text import menu_text, text_label

_HINT = (
    "Terms with ; between them, such as x^2; sin(x), or a formula such as A*exp(-x/tau) + c, in which every name "
    f"that is not x or a column is a parameter. Functions: {', '.join(FUNCTIONS)}."
)
_WORD_SO_FAR = re.compile(r"\[[^\]]*$|(?<![\w.])[^\W\d]\w*$|$")
_MOST_OFFERED = 4
_LEAST_FOR_TAB = 2  # letters: a single one is more often a parameter, and Tab should then leave the field
_LINEAR_ONLY = "ridge", "bayes", "intercept"


def formula_variables(document: Document) -> dict[str, str]:
    """The names that do not stand for parameters."""
    return variables_of(document, document.fit.with_changes(model=Formula()))


class _Field(TextField):
    completion = ""  # what Tab would put for the word being typed

    def word_so_far(self) -> str:
        found = _WORD_SO_FAR.search(self.text()[: self.cursorPosition()])
        return found[0] if found and not self.hasSelectedText() else ""

    def complete(self, name: str) -> None:
        if word := self.word_so_far():
            self.setSelection(self.cursorPosition() - len(word), len(word))
        self.setFocus()
        self.insert(name)

    def focusNextPrevChild(self, forward: bool) -> bool:
        if forward and self.completion and self.isModified():
            self.complete(self.completion)
            return True
        return super().focusNextPrevChild(forward)


class FormulaEditor(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: str | None = None
        self._set_aside: dict[str, Any] = {}  # half a term can read as a formula, which must not cost the user's λ
        self._names: list[str] = []
        self.field = named(_Field(placeholderText="x^2; sin(x)   or   A*exp(-x/tau)"), "Terms or formula", _HINT)
        self.field.setObjectName("terms")
        self.problem = text_label(wrap=True)
        self.offers = [flat_button("x", "Click to put it in. Tab takes the first.") for _ in range(_MOST_OFFERED)]
        for number, each in enumerate(self.offers):
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            each.clicked.connect(partial(self._take_offer, number))
        offers = holder(row(*self.offers, 1, spacing=0))
        offers.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        offers.setFixedHeight(self.offers[0].sizeHint().height())
        prompt = text_label("Terms with ; or a formula")
        self.setLayout(column(prompt, self.field, offers, self.problem, spacing=TIGHT))
        self.problem.hide()

        self.field.textEdited.connect(self._typed)
        self.field.cursorPositionChanged.connect(self._offer_names)
        self.field.returnPressed.connect(lambda: self.field.setModified(False))
        session.changed.connect(self._follow_names)

    def _follow_names(self, change: Change) -> None:
        if Change.NAMES in change and self.isVisible():
            self._offer_names()

    def start_typing(self) -> None:
        self.field.setFocus()
        self.field.selectAll()
        self._offer_names()

    def show_text(self, text: str | None) -> None:
        """None for a model that is not typed."""
        self.setVisible(text is not None)
        if text != self._shown:
            self._shown, self._set_aside = text, {}
            self.field.setText(text or "")
            self.field.setCursorPosition(0)
            self._mark(None)
            self._offer_names()

    def _typed(self, text: str) -> None:
        document, fit = self._session.table, self._session.table.fit
        self._offer_names()
        try:
            model = typed_model(text, fit.model, formula_variables(document))
            inputs_of(document, fit.with_changes(model=model))
        except FormulaError as error:
            self._mark(error)
            return
        self._mark(None)
        self._shown = text
        if fit.model.linear:
            self._set_aside = {key: getattr(fit, key) for key in _LINEAR_ONLY}
        self._session.change_fit("Change formula", True, model=model, **(self._set_aside if model.linear else {}))

    def _offer_names(self) -> None:
        """The columns, and once a word is begun, the columns and functions that start so."""
        document, word = self._session.table, self.field.word_so_far()
        columns = (c.name for c in document.columns if not c.formula and c.name != document.fit.y and c.numeric)
        names = ["x", *(name if name.isidentifier() else f"[{name}]" for name in columns)]
        names += [f"{name}(" for name in FUNCTIONS] if word else []
        start = word.lstrip("[").casefold()
        fitting = dict.fromkeys(name for name in names if name.lstrip("[").casefold().startswith(start))
        self._names = [name for name in fitting if name != word][:_MOST_OFFERED]
        begun = len(word) >= _LEAST_FOR_TAB and word not in fitting
        self.field.completion = self._names[0] if begun and self._names else ""
        for number, each in enumerate(self.offers):
            each.setVisible(number < len(self._names))
            if number < len(self._names):
                each.setText(menu_text(self._names[number]))
                each.setAccessibleName(f"Put in {self._names[number]}")

    def _take_offer(self, number: int, _checked: bool = False) -> None:
        self.field.complete(self._names[number])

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
