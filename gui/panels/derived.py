"""The quantities that follow from the parameters. There is nothing to see until a model has some, or one is typed."""

from PySide6.QtCore import QModelIndex, QPoint, Qt
from PySide6.QtWidgets import QWidget

from core.errors import Refusal
from core.fitting.result import Result
from core.solver.parameter import Parameter
from gui.dialogs.quantities import ask_area, ask_derived
from gui.panels.copying import copy_table, estimate_menu
from gui.panels.units_note import UnitsNote
from gui.state.session import Session
from gui.widgets import cells
from gui.widgets.controls import TIGHT, column, flat_button, row
from gui.widgets.folding import Folding
from gui.widgets.sheet import Sheet
from gui.widgets.sheet_model import Cell, number_heading
from gui.widgets.text import heading

_MOST_ROWS = 8  # shown until the rest are asked for
_ERROR_HINT = "The standard error, by the delta method."


class DerivedQuantities(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._shown = session, list[Parameter]()
        self.table = Sheet("Derived quantities", header=False)
        self.table.setObjectName("derived")
        self.add = flat_button("Add…", "A formula of the parameters, with its error. Double-click one to change it.")
        self.copy = flat_button("Copy", "These values and errors, with every digit, for a spreadsheet.")
        self.copy.clicked.connect(lambda: copy_table(self.table))
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._offer_copies)
        self.setLayout(
            column(
                row(heading("Derived"), 1, self.copy, self.add),
                Folding(self.table, _MOST_ROWS),
                UnitsNote(self.table),
                spacing=TIGHT,
            )
        )
        self.add.clicked.connect(lambda: ask_derived(self.window(), session))
        self.table.activated.connect(self._edit)
        self.hide()

    def show_result(self, result: Result | None, stale: bool, intervals: bool) -> None:
        try:
            self._shown = result.derived if result else []
        except Refusal:  # the full fit is about to say why
            self._shown = []
        self.setVisible(bool(self._shown) or bool(result and not result.fit.model.linear))
        self.copy.setVisible(bool(self._shown))
        self.copy.setEnabled(not stale)

        def make(line: int) -> list[Cell]:
            each = self._shown[line]
            value, error = cells.estimate_cells(each, _ERROR_HINT)
            rest = cells.interval_cells(each, _ERROR_HINT) if intervals else [error._replace(text=f"± {error.text}")]
            if each.error == 0:  # it follows from fixed parameters, or from an exact fit
                value, rest = cells.number(each.value, 6, each.meaning), [cell._replace(text="") for cell in rest]
            return [Cell(each.label, hint=each.meaning), value, *rest]

        headings = [Cell(""), *(number_heading("") for _ in range(3 if intervals else 2))]
        headings, rows = cells.with_units(self._shown, len(headings), headings, make)
        self.table.fill(headings, len(self._shown), rows, stale)

    def _offer_copies(self, at: QPoint) -> None:
        if 0 <= (line := self.table.rowAt(at.y())) < len(self._shown):
            estimate_menu(self.table, self._shown[line]).popup(self.table.viewport().mapToGlobal(at))

    def _edit(self, index: QModelIndex) -> None:
        name, fit = self._shown[index.row()].name, self._session.document.fit
        if fit.area and index.row() == len(self._shown) - 1:
            ask_area(self.window(), self._session)
        elif name in dict(fit.derive):
            ask_derived(self.window(), self._session, name)
