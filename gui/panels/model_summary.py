"""Under the model buttons: a chosen model's name and formula, what can be added to it, and what is held in it."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from core.formatting import short
from core.models.model import Model
from core.models.settings import Limits
from gui.state import parameters
from gui.state.session import Session
from gui.widgets.controls import TIGHT, check, column, flat_button, holder, named, row
from gui.widgets.text import menu_text, text_label, tip


class ModelSummary(QWidget):
    edit_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.name, self.formula = text_label(wrap=True, bold=True), text_label(muted=True, wrap=True)
        self.edit = flat_button("Edit", "Open this model as a formula that you can change.")
        self.edit.clicked.connect(self.edit_wanted)
        self.add = flat_button("Add", "Then click on the plot where it should be.", checkable=True)
        self.add.setAutoRaise(False)
        self.add.clicked.connect(lambda: session.arm_adding(self.add.isChecked()))
        self.apart = check("Draw apart", "Draw each one by itself.", lambda on: session.change_view(apart=on))
        self._parts = holder(row(self.add, 1, self.apart))
        title = row(self.name, self.edit)
        title.setStretch(0, 1)
        self.setLayout(column(title, self.formula, self._parts, spacing=TIGHT))

    def show_model(self, model: Model) -> None:
        self.setVisible(not model.featured and model.typed is None)
        self.setToolTip(tip(model.help))
        self.name.setText(model.name)
        self.formula.setText(model.written)
        self.formula.setVisible(bool(model.written))
        self.edit.setVisible(not model.linear)
        self.edit.setEnabled(parameters.adjustable(self._session) is not None)
        self._parts.setVisible(bool(model.addable))
        self.add.setText(f"Add a {model.addable}")
        self.add.setAccessibleName(self.add.text())
        self.add.setChecked(self._session.adding)
        self.apart.setChecked(self._session.view.apart)


class ConstraintList(QWidget):
    """Each fixed value and bound, as a button that lifts it. They stay in reach when they leave no fit."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._rows = session, column(spacing=0)
        self.buttons: list[QToolButton] = []
        self._held: list[tuple[str, bool]] = []  # each button's parameter, and whether it is fixed or else bounded
        self.setLayout(self._rows)

    def show_model(self, model: Model) -> None:
        texts = {(name, True): f"{name} = {short(value, 6)}" for name, value in model.fixed_values.items()}
        texts |= {(name, False): _bounded(name, ends) for name, ends in model.bounds.items()}
        self._held = list(texts)
        while len(self.buttons) < len(texts):
            made = flat_button("", "")
            made.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
            made.clicked.connect(partial(self._lift, len(self.buttons)))
            self._rows.addWidget(made)
            self.buttons.append(made)
        for each, text in zip(self.buttons, texts.values(), strict=False):
            named(each, f"Lift {text}", "Click to lift this.").setText(f"✕  {menu_text(text)}")
        for number, each in enumerate(self.buttons):
            each.setVisible(number < len(texts))
        self.setVisible(bool(texts))

    def _lift(self, number: int, _checked: bool = False) -> None:
        name, fixed = self._held[number]
        if fixed:
            parameters.free(self._session, name)
        else:
            parameters.bound(self._session, name, (None, None))


def _bounded(name: str, ends: Limits) -> str:
    low, high = (None if end is None else short(end, 6) for end in ends)
    return " ≤ ".join(filter(None, [low, name, high]))
