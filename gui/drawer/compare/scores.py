"""Fits side by side in a table: those that are pinned, and those that are suggested."""

import math
from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QAbstractItemView

from core.analysis.prediction.calibration import total_percent_error
from core.analysis.selection.nesting import f_test
from core.analysis.selection.scores import Score, score
from core.analysis.selection.suggestion import suggest
from core.analysis.selection.trials import MOST_TRIED, for_all_points
from core.document.settings import Fit
from core.fitting.result import Result
from core.formatting import short
from core.scene.shapes import pin_color
from core.text.glossary import METRICS
from core.text.models import model_name
from core.text.pins import distinct_names
from gui.drawer.page import Page
from gui.state import fits
from gui.state.session import Change, Session
from gui.widgets.cells import metric_cell, number
from gui.widgets.controls import TIGHT, button, column, row
from gui.widgets.sheet import Sheet
from gui.widgets.sheet_model import Cell, number_heading
from gui.widgets.text import text_label

_TITLES = {
    "effective_parameters": "Parameters",
    "rmse": "RMSE",
    "loo_rmse": "Leave-one-out",
    "aicc": "AICc",
    "bic": "BIC",
}
_OPTIONAL = "rmse", "bic"  # the other scores decide between models
_HEADINGS = [
    Cell("Model"),
    *(
        number_heading(title, METRICS[key].meaning)._replace(optional=key in _OPTIONAL)
        for key, title in _TITLES.items()
    ),
]
_F_HINT = "Against the present fit, where one contains the other: the chance that the extra terms gain so much by luck."
_PERCENT_HINT = "The standards’ percentage errors, summed. Unlike RMSE, it can be compared between weightings."
_DATA = "x", "y", "weighting", "weight_column", "carry_sigma", "sigma_x", "x_range", "intercept", "robust"

Tabled = tuple[list[Fit], list[Cell], list[list[Cell]]]  # the fit of each row, the headings, and the rows


def _cells(scored: Score | None) -> list[Cell]:
    values = (scored.parameters, scored.rmse, scored.loo_rmse, scored.aicc, scored.bic) if scored else [math.nan] * 5
    return [metric_cell(key, value) for key, value in zip(_TITLES, values, strict=True)]


def _table(name: str) -> Sheet:
    sheet = Sheet(name)
    sheet.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
    return sheet


def _tabulate(present: Result, pinned: Mapping[Fit, Result | None]) -> Tabled:
    weightings = any(fit.weighting != present.fit.weighting for fit in pinned)

    def last(result: Result) -> Cell:
        if weightings:
            return number(total_percent_error(result), 3, _PERCENT_HINT)
        f, p = f_test(result, present) or (math.nan, math.nan)
        return Cell(short(p, 2), p, f"F = {short(f)}\n{_F_HINT}") if math.isfinite(p) else Cell("", p, _F_HINT)

    fitted = {present.fit: present} | {fit: each for fit, each in pinned.items() if each and fit.y == present.fit.y}
    names = dict(zip(fitted, distinct_names(list(fitted.values())), strict=True))
    rows = [[Cell(f"━ {names[present.fit]} (present)", color="curve"), *_cells(score(present)), last(present)]]
    for place, (fit, result) in enumerate(pinned.items()):
        name = names.get(fit) or model_name(result.resolved if result else fit)
        name += "" if fit.y == present.fit.y else f" ({fit.y})"
        numbers = [*_cells(score(result)), last(result)] if result else [*_cells(None), Cell("")]
        rows.append([Cell(f"━ {name}", color=pin_color(place)), *numbers])
    heading = number_heading("Σ |error| %", _PERCENT_HINT) if weightings else number_heading("F test p", _F_HINT)
    return [present.fit, *pinned], [*_HEADINGS, heading], rows


class Pinned(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table, self._fits = _table("Pinned fits"), list[Fit]()
        self._query = self.query("Comparing fits", self._show)
        self._buttons = [
            button("Use", "Make the chosen fit the present one.", partial(self._with_chosen, fits.adopt)),
            button("Unpin", "Take the chosen fit off the plot.", partial(self._with_chosen, fits.unpin)),
            button("Unpin all", "", lambda: fits.unpin(session, *session.document.pinned)),
        ]
        pin = button("Pin this fit", "Keep it on the plot while you try others.", lambda: fits.pin(session))
        self.setLayout(column(self.table, row(pin, *self._buttons, 1), spacing=TIGHT))
        self.table.activated.connect(self._buttons[0].click)

    def refresh(self, change: Change) -> None:
        if Change.RESULT not in change:
            return
        fitter = self.session.fitter
        result, pinned = fitter.reviewed_result, {fit: fitter.pins.results.get(fit) for fit in fitter.document.pinned}
        for each in self._buttons:
            each.setEnabled(bool(pinned))
        ready = result and fitter.pins.fresh
        self._query.ask((result, *pinned.items()) if ready else None, lambda: result and _tabulate(result, pinned))
        self.table.set_stale(not self._query.current)

    def _show(self, tabled: Tabled | None) -> None:
        self._fits, headings, rows = tabled or ([], [], [])
        self.table.fill_rows(headings, rows)

    def _with_chosen(self, act: Callable[[Session, Fit], None]) -> None:
        line = self.table.currentIndex().row()
        if line > 0 and self._fits[line] in self.session.document.pinned:
            act(self.session, self._fits[line])
        else:
            self.session.say("Choose a pinned fit in the table first.")


class Suggested(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table, self._advice = _table("Suggested models"), text_label(muted=True, wrap=True)
        self._scores: list[Score] = []
        self._query = self.query("Trying models", self._show)
        self.setLayout(column(self._advice, self.table, spacing=TIGHT))
        self.table.clicked.connect(self._adopt)
        self.table.activated.connect(self._adopt)

    def try_again(self) -> None:
        if not self._query.current and not self._query.job:
            self._query.abandon()
            self.refresh(Change.RESULT)

    def refresh(self, change: Change) -> None:
        if Change.RESULT not in change:
            return
        session, document = self.session, self.session.document
        data = document.columns, document.status, document.weight, *(getattr(document.fit, key) for key in _DATA)
        if not session.gesture:
            self._query.ask(data if session.fitter.result else None, partial(suggest, document))
        self.table.set_stale(not self._query.current or not document.same_rows(session.committed))
        advice = "★ is the simplest model that predicts as well as the best. Click one to use it."
        if len(document) > MOST_TRIED:
            advice += f" They were tried on a sample of up to about {MOST_TRIED:,} points."
        self._advice.setText(self._query.status or advice)

    def _show(self, scores: list[Score] | None) -> None:
        self._scores = scores or []
        marks = ["★ ", *["     "] * len(self._scores)]
        rows = [[Cell(mark + model_name(s.resolved)), *_cells(s)] for mark, s in zip(marks, self._scores, strict=False)]
        self.table.fill_rows(_HEADINGS, rows)

    def _adopt(self, index: QModelIndex) -> None:
        fits.choose_suggested(self.session, for_all_points(self._scores[index.row()].fit.model, self.session.document))
