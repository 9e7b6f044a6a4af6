import pytest
from PySide6.QtCore import QTranslator
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QTextBrowser

from gui.dialogs.help import HelpDialog
from gui.widgets.keys import key_name, modifier_name


class GermanKeyboard(QTranslator):
    """Gives Qt other names for the keys, as a Mac does."""

    def isEmpty(self):
        return False

    def translate(self, context, text, *_):
        return {"Ctrl": "Strg", "Shift": "Umschalt"}.get(text, text)


@pytest.fixture
def other_keys(application):
    application.installTranslator(keyboard := GermanKeyboard())
    yield
    application.removeTranslator(keyboard)


def test_tooltips_hints_and_help_name_the_systems_own_keys(other_keys, user):
    user.load(x=[1, 2, 3], y=[2, 4, 7], z=[1, 0, 2])
    help_dialog = HelpDialog(user.window, user.window.findChildren(QAction), "Guide")
    tips = " ".join(action.toolTip() for action in user.window.findChildren(QAction))
    labels = " ".join(label.text() for label in user.window.findChildren(QLabel))
    pages = " ".join(page.toPlainText() for page in help_dialog.findChildren(QTextBrowser))
    assert f"({key_name('Ctrl+S')})" in tips
    assert f"{modifier_name('Shift')}-drag" in labels
    assert f"{modifier_name('Ctrl')}-click" in pages
    assert not [name for name in ("Ctrl", "Shift") if name in tips + labels + pages]
