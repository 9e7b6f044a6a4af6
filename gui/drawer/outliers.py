"""The Outliers page: the suspects and why, the results with and without the excluded, and three linked plots."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QModelIndex

from core.analysis.influence import survey
from core.analysis.outliers import explain
from core.analysis.review import all_metrics
from core.arrays import NO_ROWS, Rows
from core.document import edits
from core.document.document import DELETED, INCLUDED
from core.fitting.cold import fit_document
from core.fitting.result import Result
from core.scene.diagnostics import AXES, Scatter, diagnostic_plots
from core.text.glossary import METRICS
from core.text.models import term_labels
from core.text.numbers import cell_text, counted
from gui.drawer.page import Page
from gui.plot.small import ScatterPlot
from gui.state import points
from gui.state.fitter import Findings
from gui.state.session import Change, Session
from gui.state.worker import Worker
from gui.widgets.cells import measured, metric_cell, number
from gui.widgets.controls import Field, NumberField, button, column, holder, named, row
from gui.widgets.sheet import Sheet
from gui.widgets.sheet_model import Cell, number_heading
from gui.widgets.text import plain, tip

_RATE_HINT = "The false discovery rate: the share of the flags that may be false alarms. Higher flags more."
_SCORE_HINT = "The distance from the curve through the clean points, in standard deviations."


class OutliersPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._listed: Rows = NO_ROWS
        self._shown: tuple[object, ...] = ()
        self._scatters: tuple[Result | None, list[Scatter]] = None, []
        self._linking = False
        self._worker = Worker(self, "Examining the points")
        self.suspects, self.sides = Sheet("Suspect and excluded points", stretch=4), Sheet("With and without", None)
        self.plots = [ScatterPlot(session, *axes) for axes in AXES]
        self.verdict = plain(wrap=True)
        self.reason = named(Field(placeholderText="Reason (optional)"), "Reason for excluding")
        self.rate = NumberField("False discovery rate, in percent", 44)
        self.rate.setToolTip(tip(_RATE_HINT))
        self.exclude = button("Exclude", "Leave the selected points out of the fit.", self._exclude_selected)
        self.exclude_all = button("Exclude all", "Leave out every flagged point.", self._exclude_flagged)
        self.restore = button(
            "Restore", "Put the selected excluded points back, or all if none is selected.", self._restore
        )
        actions = row(self.reason, self.exclude, self.exclude_all, self.restore)
        parts = {
            "Suspects": holder(column(self.verdict, self.suspects, actions, spacing=4)),
            "Plots": holder(row(*self.plots, spacing=2)),
            "With and without": self.sides,
        }
        self.tabs, stack = self.parts("Outliers view", parts)
        self.setLayout(column(row(self.tabs, 1, plain("False discoveries"), self.rate, plain("%")), stack, margin=6))
        self.rate.entered.connect(lambda percent: session.try_fit("Change discovery rate", fdr=percent / 100))
        self.rate.rejected.connect(session.complain)
        self.reason.returnPressed.connect(self.exclude.click)
        self.suspects.selectionModel().currentRowChanged.connect(self._choose)

    def refresh(self, change: Change) -> None:
        session, fitter = self.session, self.session.fitter
        self.rate.show_value(round(100 * session.document.fit.fdr, 10))
        result = fitter.result if fitter.fresh else None
        # On many points these wait for the flags, which come first.
        ready = result if fitter.flags_current else None
        if self.tabs.key == "Suspects":
            self._show_suspects(fitter.findings)
        elif self.tabs.key == "Plots":
            if ready:
                self.ask(
                    self._worker, ("plots", ready), partial(diagnostic_plots, ready), partial(self._take_plots, ready)
                )
            self._show_plots()
        elif change & Change.RESULT:
            self.sides.setEnabled(False)
            if ready:
                self.ask(
                    self._worker, ("sides", ready, fitter.findings), partial(self._compare, ready), self._show_sides
                )

    def _show_suspects(self, findings: Findings | None) -> None:
        session = self.session
        self.exclude.setEnabled(points.any_included(session))
        self.exclude_all.setEnabled(session.fitter.reviewed and len(session.fitter.flagged) > 0)
        self.restore.setEnabled(bool(session.fitter.refusal or (findings and len(findings.changes.excluded))))
        shown = findings, session.fitter.flags_current
        if shown != self._shown:
            self._shown = shown
            self._list(findings)
        lines = np.flatnonzero(self._listed == session.selection[0]) if len(session.selection) == 1 else NO_ROWS
        at = self.suspects.model().index(int(lines[0]), 0) if len(lines) else QModelIndex()
        self._linking = True
        flag = QItemSelectionModel.SelectionFlag
        self.suspects.selectionModel().setCurrentIndex(at, flag.ClearAndSelect | flag.Rows)
        self._linking = False

    def _list(self, findings: Findings | None) -> None:
        if findings is None:
            self._listed = NO_ROWS
            self.suspects.fill_rows([], [])
            self.verdict.setText("There is no fit." if self.session.fitter.refusal else "Looking for outliers…")
            return
        result, outliers, suspects = findings.review.result, findings.review.outliers, findings.suspects
        listed = self._listed = np.concatenate([suspects, findings.changes.excluded])
        columns = result.inputs[0], result.output

        def make(line: int) -> list[Cell]:
            at, score = int(listed[line]), outliers.scores[line] if line < len(outliers.scores) else math.nan
            if line < len(suspects):
                why = Cell(explain(result, listed[line : line + 1], np.array([score]))[0])
            else:
                reason = result.document.reason(at)
                why = Cell("× excluded" + f": {reason}" * bool(reason), color="muted")
            values = [Cell(cell_text(each, each.values[at], 6), each.values[at]) for each in columns]
            return [Cell(str(at + 1), at + 1), *values, number(score, 3, _SCORE_HINT), why]

        titles = [number_heading(text) for text in ("Row", *(each.name for each in columns))]
        stale = not self.session.fitter.flags_current
        self.suspects.fill([*titles, number_heading("SD off", _SCORE_HINT), Cell("Why")], len(listed), make, stale)
        counts = {"possible outlier": len(outliers.rows), "influential point": len(suspects) - len(outliers.rows)}
        found = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
        found += ". Press N to step through them. " * bool(found)
        self.verdict.setText(found + outliers.verdict or "No point stands out as an outlier.")

    def _choose(self, current: QModelIndex) -> None:
        if (
            current.isValid()
            and not self._linking
            and (at := int(self._listed[current.row()])) < len(self.session.document)
        ):
            points.show(self.session, at)

    def _exclude_selected(self) -> None:
        points.exclude(self.session, self.session.selection, self.reason.text())

    def _exclude_flagged(self) -> None:
        points.exclude(self.session, self.session.fitter.flagged, self.reason.text())

    def _restore(self) -> None:
        status, selection = self.session.document.status, self.session.selection
        chosen = selection[status.take(selection) != INCLUDED]
        points.include(self.session, chosen if len(chosen) else np.flatnonzero(status.array > DELETED))

    def _take_plots(self, result: Result, scatters: list[Scatter]) -> None:
        self._scatters = result, scatters
        self._show_plots()

    def _show_plots(self) -> None:
        (result, scatters), session = self._scatters, self.session
        usable = (
            result is not None
            and session.fitter.result is not None
            and result.document.source is session.document.source
        )
        fresh = result is session.fitter.result or (bool(session.gesture) and session.fitter.flags_current)
        for number_, plot in enumerate(self.plots):
            plot.show_scatter(scatters[number_] if usable else None, fresh)

    def _compare(self, result: Result) -> dict[str, tuple[Result, dict[str, float]]]:
        """The fit as it is, with every point, and without the flagged. Runs on the worker."""
        document, findings = result.document, self.session.fitter.findings
        results = {"As it is": result}
        if len(excluded := np.flatnonzero(document.status.array > DELETED)):
            results = {
                "With all points": fit_document(edits.include(document, excluded)),
                "Without the excluded": result,
            }
        if findings and findings.review.result.document is document and len(findings.flagged):
            results["Without the flagged"] = fit_document(edits.exclude(document, findings.flagged))
        return {title: (each, all_metrics(each, survey(each))) for title, each in results.items()}

    def _show_sides(self, sides: dict[str, tuple[Result, dict[str, float]]]) -> None:
        blank, results = Cell(""), [result for result, _ in sides.values()]
        rows = [[Cell("Points"), *(cell for each in results for cell in (number(each.count, 9), blank))]]
        if len({len(each.values) for each in results}) == 1:
            for term, label in enumerate(term_labels(results[0])):
                pairs = [measured(each.values[term], each.errors[term]) for each in results]
                rows.append([Cell(label), *(cell for pair in pairs for cell in pair)])
        for key in ("rmse", "loo_rmse", "r2", "residual_sd"):
            cells = (cell for _, metrics in sides.values() for cell in (metric_cell(key, metrics[key]), blank))
            rows.append([Cell(METRICS[key].label, hint=METRICS[key].meaning), *cells])
        titles = (number_heading(text) for title in sides for text in (title, "± Error"))
        self.sides.fill_rows([Cell(""), *titles], rows)
        self.sides.setEnabled(True)
