"""Help, all of it offline: the guide, the gestures and keys, and what each number means."""

import re
from collections.abc import Iterable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QTabWidget, QTextBrowser, QWidget

from core import __version__
from core.text.glossary import METRICS, POINT_QUANTITIES
from gui.widgets.controls import USUAL, column, named
from gui.widgets.keys import modifier_name
from resources import FOLDER
from resources.examples import EXAMPLES

_USUAL_SIZE = QSize(740, 620)
_MOST_SHARE = 0.9  # of the window and of the screen


def _table(head: tuple[str, str], rows: Iterable[tuple[str, ...]]) -> str:
    return "\n".join(f"| {cells[0]} | {cells[1]} |" for cells in (head, ("---", "---"), *rows))


def _page(name: str) -> str:
    """A page marks each modifier key as code, and this system's name for it is shown."""
    text = (FOLDER / "help" / f"{name}.md").read_text("utf-8")
    return re.sub(r"`(Ctrl|Shift)`", lambda key: modifier_name(key[1]), text)


class HelpDialog(QDialog):
    def __init__(self, parent: QWidget, actions: Iterable[QAction], page: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Tugfit help")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        keys = [
            (f"`{action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)}`", action.data())
            for action in actions
            if not action.shortcut().isEmpty()
        ]
        sources = "; ".join(sorted({example.credit for example in EXAMPLES}))
        pages = {
            "Guide": _page("guide"),
            "Gestures and keys": f"{_page('gestures')}\n## Keys\n\n{_table(('Key', 'Command'), keys)}",
            "Numbers": f"{_page('numbers')}\n## The fit\n\n{_table(('Number', 'Meaning'), METRICS.values())}\n\n"
            f"## Each point\n\n{_table(('Number', 'Meaning'), POINT_QUANTITIES.values())}",
            "About": f"# Tugfit {__version__}\n\n{_page('about')}\nThe examples are published data: {sources}.",
        }
        self.tabs = named(QTabWidget(), "Help pages")
        for title, text in pages.items():
            browser = named(QTextBrowser(openLinks=False), title)
            browser.document().setDocumentMargin(14)
            browser.setMarkdown(text)
            self.tabs.addTab(browser, title)
        self.tabs.setCurrentIndex(list(pages).index(page))
        self.setLayout(column(self.tabs, margin=USUAL))
        self.resize(
            _USUAL_SIZE.boundedTo(parent.size() * _MOST_SHARE).boundedTo(self.screen().availableSize() * _MOST_SHARE)
        )
