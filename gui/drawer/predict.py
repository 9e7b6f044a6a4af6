"""The Predict page: y from x, x from y, and how well the standards come back."""

import math
from functools import partial

import numpy as np
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QPlainTextEdit

from core.analysis.calibration import back_calculate
from core.arrays import Floats
from core.document.document import DELETED, INCLUDED
from core.errors import Refusal
from core.files.entries import MOST_ENTRIES
from core.fitting.result import Result
from gui.drawer.page import Page
from gui.drawer.readings import Answer, limits_text, value_cell, x_from_y, y_from_x
from gui.state.session import Change, Session
from gui.state.worker import Worker
from gui.widgets.cells import number
from gui.widgets.controls import button, column, named, row
from gui.widgets.segments import Segments
from gui.widgets.sheet import Sheet
from gui.widgets.sheet_model import Cell, number_heading
from gui.widgets.text import plain

_MODES = {"y": "y from x", "x": "x from y", "standards": "Standards"}
_KEPT_IN = {"y": "wanted_x", "x": "unknowns"}  # in the view, so that a project saves them


class PredictPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._worker = Worker(self, "Predicting")
        self.tabs = Segments("Predict view", _MODES)
        self.values = named(QPlainTextEdit(tabChangesFocus=True), "Values to predict for")
        self.values.setFixedWidth(150)
        self.table, self.remark = Sheet("Predictions", stretch=None), plain(muted=True, wrap=True)
        self.copy = button("Copy table", "With every digit, for a spreadsheet.", self._copy)
        self.setLayout(column(row(self.tabs, 1, self.copy), row(self.values, self.table), self.remark, margin=6))
        self.tabs.show_key("y")
        self.tabs.chosen.connect(self._choose)
        self.values.textChanged.connect(self._typed)

    def _choose(self, mode: str) -> None:
        self.tabs.show_key(mode)
        self.values.setVisible(mode in _KEPT_IN)
        self.refresh(Change.VIEW)
        self.values.setFocus()

    def _typed(self) -> None:
        if self.tabs.key in _KEPT_IN:
            self.session.look(**{_KEPT_IN[self.tabs.key]: self.values.toPlainText()})

    def _copy(self) -> None:
        if self.table.table.rowCount() > 2 * MOST_ENTRIES:
            self.session.complain("That is too many rows to copy here. Use Edit ▸ Copy ▸ Points, or export them.")
        else:
            QGuiApplication.clipboard().setText(self.table.as_text())

    def refresh(self, change: Change) -> None:
        if not change & (Change.RESULT | Change.VIEW):
            return
        fitter, mode = self.session.fitter, self.tabs.key
        result, text = fitter.result, getattr(self.session.view, _KEPT_IN[mode]) if mode in _KEPT_IN else ""
        if text != self.values.toPlainText():
            self.values.setPlainText(text)
        if result is None:
            self._refuse(Refusal("There is no fit to read."))
            return
        asked = "; ".join(each.name for each in result.inputs) if mode == "y" else result.output.name
        self.values.setPlaceholderText(f"Type or paste values of {asked}, one on each line")
        if not fitter.fresh or not fitter.warm:
            self.table.set_stale(True)
        elif mode == "standards":
            self._worker.cancel()
            self._asked.clear()
            self._show_standards(result)
        else:
            work = partial(y_from_x if mode == "y" else x_from_y, result, text)
            self.ask(self._worker, (mode, result, text), work, partial(self._show, result), self._refuse)

    def _show(self, result: Result, answer: Answer) -> None:
        self.table.fill_rows(*answer)
        self.remark.setText(limits_text(result) if self.tabs.key == "x" else "")

    def _refuse(self, refusal: Refusal) -> None:
        self.table.fill_rows([], [])
        self.remark.setText(f"⚠ {refusal}")

    def _show_standards(self, result: Result) -> None:
        if len(result.inputs) > 1:
            self._refuse(Refusal("Back-calculation needs a model with one input."))
            return
        status, (x, y) = result.document.status, (result.inputs[0], result.output)
        rows = np.flatnonzero(status.array != DELETED)
        pages: dict[int, tuple[Floats, Floats]] = {}

        def make(line: int) -> list[Cell]:
            at, (page, place) = int(rows[line]), divmod(line, 64)
            if page not in pages:
                pages[page] = back_calculate(result, rows[64 * page : 64 * page + 64])
            back, error = (float(values[place]) for values in pages[page])
            percent = Cell(f"{error:+.2f}".replace("-", "−") if math.isfinite(error) else "—", error)
            note = Cell("" if status[at] == INCLUDED else "excluded", color="muted")
            return [
                number(at + 1, 9),
                value_cell(x, x.values[at]),
                value_cell(y, y.values[at]),
                value_cell(x, back),
                percent,
                note,
            ]

        titles = [
            *map(number_heading, ("Row", x.title, y.title)),
            number_heading("Back-calculated", "The x that the curve gives for this standard’s y."),
            number_heading("Error (%)", "How far that is from the standard’s own x."),
            Cell(""),
        ]
        self.table.fill(titles, len(rows), make)
        self.remark.setText(limits_text(result))
