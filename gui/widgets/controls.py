"""Everyday controls, each with an accessible name. Their signals tell of the user's changes only."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QDialogButtonBox,
    QHBoxLayout,
    QLayout,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from core.files.importing import read_number
from core.formatting import exact
from gui.widgets.text import tip

Box = TypeVar("Box", bound=QBoxLayout)
Widget = TypeVar("Widget", bound=QWidget)
Item = QWidget | QLayout | int  # a number is stretch

# The scale of spacing, in pixels: within a control, between controls, and between sections.
TIGHT, USUAL, WIDE = 3, 6, 12
_LIST_MARGINS, _WIDEST_LIST = 24, 500  # pixels, of a choice's open list


def row(*items: Item, spacing: int = USUAL, margin: int = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, spacing, margin)


def column(*items: Item, spacing: int = USUAL, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, spacing, margin)


def _filled(layout: Box, items: tuple[Item, ...], spacing: int, margin: int) -> Box:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        if isinstance(item, QWidget):
            layout.addWidget(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addStretch(item)
    return layout


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def named(widget: Widget, name: str, hint: str = "") -> Widget:
    """With the name that assistive tools read out, and a tooltip."""
    widget.setAccessibleName(name)
    widget.setToolTip(tip(hint))
    return widget


def button(text: str, hint: str, run: Callable[[], object]) -> QPushButton:
    made = named(QPushButton(text, autoDefault=False), text, hint)
    made.clicked.connect(lambda: run())
    return made


def dialog_buttons(accept: str, reject: str = "Cancel") -> tuple[QDialogButtonBox, QPushButton]:
    """The button that accepts and the one that rejects, without the dated icons of the standard ones."""
    box = QDialogButtonBox()
    box.addButton(reject, QDialogButtonBox.ButtonRole.RejectRole).setAutoDefault(False)
    go = box.addButton(accept, QDialogButtonBox.ButtonRole.AcceptRole)
    go.setDefault(True)
    return box, go


def flat_button(text: str, hint: str, checkable: bool = False) -> QToolButton:
    made = named(QToolButton(autoRaise=True), text, hint)
    made.setText(text)
    made.setCheckable(checkable)
    return made


def check(text: str, hint: str, run: Callable[[bool], object]) -> QCheckBox:
    box = named(QCheckBox(text), text, hint)
    box.clicked.connect(lambda: run(box.isChecked()))
    return box


def finish_typing() -> None:
    """Enter whatever is half typed in a field or a cell, as leaving it would."""
    if isinstance(editor := QApplication.focusWidget(), QLineEdit) and editor.isModified():
        editor.clearFocus()
        (editor if isinstance(editor, TextField) else editor.parentWidget() or editor).setFocus()


def is_offer_of(event: QEvent, *keys: QKeySequence.StandardKey) -> bool:
    """Whether Qt is asking a widget if it wants one of these keys for itself, before a menu gets it."""
    return (
        event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and any(map(event.matches, keys))
    )


class Choice(QComboBox):
    chosen = Signal(str)

    def __init__(self, name: str, options: Mapping[str, str] | None = None, hint: str = "") -> None:
        """`options` maps each key to its label."""
        super().__init__(maxVisibleItems=20)
        named(self, name, hint)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._options: Mapping[str, str] = {}
        self.offer(options or {})
        self.activated.connect(lambda index: self.chosen.emit(self.itemData(index)))

    def offer(self, options: Mapping[str, str]) -> None:
        if list(options.items()) != list(self._options.items()):
            self._options = options
            self.clear()
            for key, label in options.items():
                self.addItem(label, key)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + _LIST_MARGINS, _WIDEST_LIST))
        super().showPopup()

    def show_key(self, key: str) -> None:
        self.setCurrentIndex(self.findData(key))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a panel must not change the model


class TextField(QLineEdit):
    """A line of text that leaves Undo to the document unless it is being typed in."""

    def event(self, event: QEvent) -> bool:
        if is_offer_of(event, QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo) and not self.isModified():
            return False
        return super().event(event)


class NumberField(TextField):
    """Takes any number, such as 6.626e-34, which a spin box would turn into 0."""

    entered = Signal(float)
    rejected = Signal(str)

    def __init__(self, name: str, width: int = 84) -> None:
        super().__init__()
        named(self, name)
        self.setFixedWidth(width)
        self._shown = self._exact = self._brief = ""
        self.editingFinished.connect(self._finish)

    def show_value(self, value: float | None, digits: int | None = None) -> None:
        """With `digits`, it has the rest of them only while it has the focus."""
        self._exact = "" if value is None else exact(value)
        self._brief = exact(float(f"{value:.{digits}g}")) if digits and value is not None else self._exact
        self._show(self.hasFocus())

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._show(True)
        super().focusInEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._show(event.reason() == Qt.FocusReason.PopupFocusReason)  # its menu copies every digit

    def _show(self, whole: bool) -> None:
        self._shown = self._exact if whole else self._brief
        if not self.isModified() and self.text() != self._shown:
            self.setText(self._shown)
            self.setCursorPosition(0)

    def _finish(self) -> None:
        if not self.isModified():
            return
        text, value = self.text(), read_number(self.text())
        self.setText(self._shown)
        if value is None:
            self.rejected.emit(f"“{text}” is not a number.")
        else:
            self.entered.emit(value)
