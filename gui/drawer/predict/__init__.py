"""The Predict page: y from x, x from y, how well the standards come back, and the extremes and the area."""

import math

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QPlainTextEdit

from core.export.readings import limits_text
from core.files.typed_values import MOST_TYPED_VALUES
from core.solver import distributions
from gui.dialogs.quantities import ask_area
from gui.drawer.page import Page
from gui.drawer.predict.tables import PredictionTable, features_table, predicted_table, solved_table, standards_table
from gui.state.session import Change, Session
from gui.widgets.controls import NumberField, button, check, column, holder, named, row
from gui.widgets.segments import SegmentedButtons
from gui.widgets.sheet import Sheet
from gui.widgets.text import text_label

_MODES = {"y": "y from x", "x": "x from y", "standards": "Standards", "features": "Extremes, area"}
_TABLES = {"y": predicted_table, "x": solved_table, "standards": standards_table, "features": features_table}
_KEPT_IN = {"y": "wanted_x", "x": "unknowns"}  # in the view, so that a project saves them
_MOST_COPIED_ROWS = 2 * MOST_TYPED_VALUES  # every unknown, even with two roots each
_INPUT_WIDTH, _DILUTION_WIDTH = 170, 64


class PredictPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._query = self.query("Predicting", self._show)
        self.tabs = SegmentedButtons("Predict view", _MODES)
        self.values = named(QPlainTextEdit(tabChangesFocus=True), "Values to predict for")
        self.values.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)  # or one sample would look like several
        self.values.setTabStopDistance(self.fontMetrics().horizontalAdvance("000"))
        self.table, self.remark = Sheet("Predictions", stretch=None), text_label(muted=True, wrap=True)
        self.copy = button("Copy table", "With every digit, for a spreadsheet.", self._copy)
        self.limits = button("Area limits…", "The area is then kept with the results.", lambda: ask_area(self, session))
        self.limits.hide()
        self.average = check(
            "Average replicates",
            "Readings on one line, or under one label, are one unknown. Their mean has a narrower interval.",
            lambda on: session.change_view(average_unknowns=on),
        )
        hint = "Results are multiplied by it. End a line with x10 to give that unknown a factor of its own."
        self.mark = check("Mark on the plot", "And on the figure.", lambda on: session.change_view(mark_unknowns=on))
        self.mark.hide()
        self.dilution = named(NumberField("Dilution", _DILUTION_WIDTH), "Dilution", hint)
        self.dilution.entered.connect(self._dilute)
        self.dilution.rejected.connect(session.complain)
        self._options = holder(column(self.average, row(text_label("Dilution ×"), self.dilution, 1), spacing=2))
        self._options.setFixedWidth(max(_INPUT_WIDTH, self._options.sizeHint().width()))
        self.values.setFixedWidth(self._options.width())
        self._options.hide()
        self.warning = text_label(wrap=True)
        self.warning.hide()
        sides = row(column(self.values, self._options, spacing=2), self.table)
        self.setLayout(
            column(row(self.tabs, 1, self.mark, self.limits, self.copy), sides, self.warning, self.remark, margin=6)
        )
        self.setFocusProxy(self.values)
        self.tabs.show_key("y")
        self.tabs.chosen.connect(self._choose)
        self.values.textChanged.connect(self._typed)

    def _choose(self, mode: str) -> None:
        self.tabs.show_key(mode)
        self.values.setVisible(mode in _KEPT_IN)
        self._options.setVisible(mode == "x")
        self.mark.setVisible(mode == "x")
        self.limits.setVisible(mode == "features")
        self.refresh(Change.VIEW)
        self.setFocusProxy(self.values if mode in _KEPT_IN else self.table)
        self.take_focus()

    def _typed(self) -> None:
        if self.tabs.key in _KEPT_IN:
            self.session.change_view(**{_KEPT_IN[self.tabs.key]: self.values.toPlainText()})

    def _dilute(self, factor: float) -> None:
        if 0 < factor < math.inf:
            self.session.change_view(dilution=factor)
        else:
            self.session.complain("A dilution factor must be above 0.")

    def _copy(self) -> None:
        if self.table.table.rowCount() > _MOST_COPIED_ROWS:
            self.session.complain(f"At most {_MOST_COPIED_ROWS:,} rows can be copied here.")
        else:
            QGuiApplication.clipboard().setText(self.table.as_text())

    def refresh(self, change: Change) -> None:
        if not change & (Change.RESULT | Change.VIEW):
            return
        fitter, view, mode = self.session.fitter, self.session.view, self.tabs.key
        result, text = fitter.result, getattr(view, _KEPT_IN[mode]) if mode in _KEPT_IN else ""
        self.average.setChecked(view.average_unknowns)
        self.mark.setChecked(view.mark_unknowns)
        self.dilution.show_value(view.dilution)
        if text != self.values.toPlainText():
            self.values.setPlainText(text)
        if result:
            asked = "; ".join(each.name for each in result.inputs) if mode == "y" else result.output.name
            each = "a line for each sample, after any label" if mode == "x" else "one on each line"
            self.values.setPlaceholderText(f"Type or paste values of {asked}, {each}")
        ready = result if fitter.fresh and distributions.is_loaded() else None
        key = mode, ready, text, view.average_unknowns, view.dilution
        self._query.ask(ready and key, lambda: ready and _TABLES[mode](ready, view))
        current = self._query.current
        self.table.set_stale(not current)
        self.copy.setEnabled(current)
        self.warning.setEnabled(current)
        limits = limits_text(result) if result and mode in ("x", "standards") else ""
        self.remark.setText(self._query.status or limits)

    def _show(self, table: PredictionTable | None) -> None:
        headings, rows, make, warning = table or PredictionTable([], 0, lambda _: [])
        self.table.fill(headings, rows, make)
        self.warning.setText(warning)
        self.warning.setVisible(bool(warning))
