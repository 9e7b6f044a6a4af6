"""Short questions and messages. None blocks: the answer comes to a callback."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QMessageBox, QWidget

from core.errors import Refusal
from gui.widgets.controls import column, dialog_buttons, named
from gui.widgets.text import text_label

Role = QMessageBox.ButtonRole
_PROMPT_WIDTH = 420


def _box(parent: QWidget, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, "Tugfit", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def complain(parent: QWidget, why: str | Refusal, details: str = "") -> None:
    box = _box(parent, QMessageBox.Icon.Warning, str(why))
    box.setDetailedText(details)
    box.setEscapeButton(box.addButton("OK", Role.AcceptRole))
    box.open()


def ask(parent: QWidget, text: str, answers: Mapping[str, Callable[[], object]]) -> None:
    """Enter gives the first answer, and the second destroys something. Esc gives the third, or else the first."""
    box = _box(parent, QMessageBox.Icon.Question, text)
    roles = Role.AcceptRole, Role.DestructiveRole, Role.RejectRole
    buttons = [box.addButton(label, role) for label, role in zip(answers, roles, strict=False)]
    escape = buttons[-1] if len(buttons) == len(roles) else buttons[0]
    box.setDefaultButton(buttons[0])
    box.setEscapeButton(escape)
    runs = dict(zip(buttons, answers.values(), strict=True))
    box.finished.connect(lambda: runs.get(box.clickedButton(), runs[escape])())  # type: ignore[call-overload]
    box.open()


def ask_text(parent: QWidget, title: str, question: str, use: Callable[[str], object], text: str = "") -> None:
    ask_texts(parent, title, question, use, {title: text})


def ask_texts(parent: QWidget, title: str, question: str, use: Callable[..., object], texts: Mapping[str, str]) -> None:
    """A field for each label. If `use` refuses their texts, the dialog stays open and says why."""
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setMinimumWidth(_PROMPT_WIDTH)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    fields, problem, form = [], text_label(wrap=True), QFormLayout()
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for label, text in texts.items():
        fields.append(field := named(QLineEdit(text), label))
        if label == title:
            form.addRow(field)
        else:
            form.addRow(label, field)
    asked = text_label(question, wrap=True)
    buttons, _ = dialog_buttons("OK")
    dialog.setLayout(column(asked, form, problem, buttons, margin=14, spacing=8))
    asked.setVisible(bool(question))

    def accept() -> None:
        try:
            use(*(field.text() for field in fields))
        except Refusal as refusal:
            problem.setText(str(refusal))
            dialog.resize(dialog.width(), dialog.heightForWidth(dialog.width()))
        else:
            dialog.accept()

    buttons.accepted.connect(accept)
    buttons.rejected.connect(dialog.reject)
    dialog.open()
    fields[0].setFocus()
    fields[0].selectAll()
