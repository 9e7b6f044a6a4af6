"""A page of the drawer, or a part of one. It costs nothing while it is not shown."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTableView, QWidget

from gui.state.query import Query
from gui.state.session import Change, Session
from gui.widgets.segments import SegmentedButtons


class Page(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._queries: list[Query] = []
        self._missed = False  # a change of series, while it was not shown
        session.changed.connect(self._changed)

    def refresh(self, change: Change) -> None:
        """Called only while the page is shown."""

    def take_focus(self) -> None:
        """Keys go to what has just been opened: its focus proxy, or else its first table, or else the page."""
        tables = (table for table in self.findChildren(QTableView) if table.isVisible())
        (self.focusProxy() or next(tables, self)).setFocus(Qt.FocusReason.ShortcutFocusReason)

    def query(self, label: str, show: Callable[[Any], object]) -> Query:
        query = Query(self, self.session, label, show)
        query.changed.connect(lambda: self._changed(Change.RESULT))
        self._queries.append(query)
        return query

    def _changed(self, change: Change) -> None:
        if change & (Change.LOADED | Change.SERIES) or (Change.RESULT in change and self.session.fitter.result is None):
            for query in self._queries:
                query.forget()
        self._missed |= Change.SERIES in change and not self.isVisible()
        if self.isVisible() and change != Change.RANGE:
            self.refresh(change)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh(~(Change.LOADED | Change.SERIES) | (Change.SERIES if self._missed else Change(0)))
        self._missed = False

    def hideEvent(self, event: QHideEvent) -> None:
        for query in self._queries:
            if query.job or not query.current:
                query.abandon()


Part = TypeVar("Part", bound=Page)


def on_demand(kind: Callable[[Session], Part]) -> cached_property[Part]:
    """A page's attribute for one of its parts, which is built when it is first wanted."""
    return cached_property(lambda page: kind(page.session))


class Parts(QStackedWidget):
    """Shows the part whose button in `tabs` is down. A part is asked for only then, so it need not exist before."""

    def __init__(self, name: str, parts: Mapping[str, Callable[[], Page]]) -> None:
        super().__init__()
        self._parts = parts
        self.tabs = SegmentedButtons(name, {key: key for key in parts})
        self.tabs.chosen.connect(self.choose)
        self.tabs.chosen.connect(lambda key: parts[key]().take_focus())
        self.choose(next(iter(parts)))

    def choose(self, key: str) -> None:
        self.tabs.show_key(key)
        if self.indexOf(part := self._parts[key]()) < 0:
            self.addWidget(part)
        self.setCurrentWidget(part)
