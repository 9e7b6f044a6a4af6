"""Cells to and from a spreadsheet, by way of the clipboard."""

from collections.abc import Callable

from PySide6.QtCore import QLocale, QMimeData

from core.export.conventions import DECIMAL_COMMA, STANDARD, Conventions

EXCEL_CELLS = 'application/x-qt-windows-mime;value="XML Spreadsheet"'


def system_conventions() -> Conventions:
    return DECIMAL_COMMA if QLocale().decimalPoint() == "," else STANDARD


def full_cells(dropped: QMimeData) -> Callable[[], str]:
    """Gives the cells as text, on any thread. Excel's plain text has them as displayed, and its XML in full."""
    text, xml = dropped.text(), bytes(dropped.data(EXCEL_CELLS).data())

    def cells() -> str:
        from core.files.importing.sources.clipboard import spreadsheet_text

        return spreadsheet_text(xml) or text

    return cells if xml else lambda: text
