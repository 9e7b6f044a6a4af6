"""Text that stays text: Qt would otherwise take a name such as <b> for markup."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QPalette
from PySide6.QtWidgets import QLabel, QSizePolicy


def tip(text: str) -> str:
    """For setToolTip, which also wraps it."""
    return f"<p>{escape(text)}</p>".replace("\n", "<br>") if text else ""


def text_label(text: str = "", muted: bool = False, wrap: bool = False, bold: bool = False) -> QLabel:
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    if muted:
        label.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    if wrap:
        label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    if bold:
        font = label.font()
        font.setBold(True)
        label.setFont(font)
    return label


def heading(text: str) -> QLabel:
    label = text_label(text.upper(), muted=True, bold=True)
    font = label.font()
    font.setPointSizeF(font.pointSizeF() * 0.85)
    font.setLetterSpacing(QFont.SpacingType.AbsoluteSpacing, 0.8)
    label.setFont(font)
    return label


def menu_text(text: str) -> str:
    """In a menu or on a button, & would mark a shortcut."""
    return text.replace("&", "&&")
