"""Taking estimates away by mouse."""

from functools import partial

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu

from core.solver.parameter import Parameter
from core.text.highlights import estimate_line
from gui.widgets.sheet import Sheet
from gui.widgets.text import menu_text


def copy_table(table: Sheet) -> None:
    QGuiApplication.clipboard().setText(table.as_text())


def estimate_menu(table: Sheet, estimate: Parameter) -> QMenu:
    """For one of the table's rows. Numbers that are out of date cannot be copied."""
    menu, line = QMenu(table), estimate_line(estimate)
    menu.aboutToHide.connect(menu.deleteLater)
    menu.addAction(menu_text(f"Copy “{line}”"), partial(QGuiApplication.clipboard().setText, line))
    menu.addAction("Copy the table", partial(copy_table, table))
    for action in menu.actions():
        action.setEnabled(not table.stale)
    return menu
