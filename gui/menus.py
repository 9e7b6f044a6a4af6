"""Commands and menus as data, and the Qt actions that are made from them and kept up to date."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from core.records import Record
from gui.widgets.keys import key_name
from gui.widgets.text import tip


class Command(Record):
    key: str
    text: str
    run: Callable[[], object]
    shortcuts: tuple[str, ...] = ()
    hint: str = ""
    enabled: Callable[[], object] = lambda: True
    checked: Callable[[], bool] | None = None


class Menu(Record):
    """A `live` menu is filled each time that it opens."""

    text: str
    entries: Callable[[], Iterator[MenuItem]]
    live: bool = False


MenuItem = Command | Menu | None  # None is a separator


class Actions(dict[str, QAction]):
    """The commands' actions, each under its `key`. A command whose key is empty is only in its menu."""

    def __init__(self, window: QWidget) -> None:
        super().__init__()
        self._window = window
        self._commands: dict[str, Command] = {}

    def menu(self, described: Menu) -> QMenu:
        menu = QMenu(described.text, self._window)
        if described.live:
            menu.aboutToShow.connect(partial(self._fill, menu, described))
        else:
            self._fill(menu, described)
        return menu

    def add_to(self, widget: QWidget, keys: Iterable[str | None]) -> None:
        for key in keys:
            widget.addAction(self[key] if key else _separator(widget))

    def refresh(self) -> None:
        for key, command in self._commands.items():
            _show_state(self[key], command)

    def _fill(self, menu: QMenu, described: Menu) -> None:
        menu.clear()
        for entry in described.entries():
            menu.addAction(self._action(entry, menu))

    def _action(self, entry: MenuItem, menu: QMenu) -> QAction:
        if entry is None:
            return _separator(menu)
        if isinstance(entry, Menu):
            return self.menu(entry).menuAction()
        name = entry.text.replace("&", "").removesuffix("…")
        action = QAction(entry.text, menu, checkable=entry.checked is not None, iconText=name)
        action.setObjectName(entry.key)
        action.setShortcuts([QKeySequence(keys) for keys in entry.shortcuts])
        hint = f"{entry.hint or name} ({key_name(entry.shortcuts[0])})" if entry.shortcuts else entry.hint
        action.setToolTip(tip(hint))
        action.setData(name)
        action.triggered.connect(lambda: entry.run())
        _show_state(action, entry)
        if entry.key:
            self[entry.key], self._commands[entry.key] = action, entry
        return action


def _show_state(action: QAction, command: Command) -> None:
    action.setEnabled(bool(command.enabled()))
    if command.checked:
        action.setChecked(command.checked())


def _separator(parent: QWidget) -> QAction:
    action = QAction(parent)
    action.setSeparator(True)
    return action
