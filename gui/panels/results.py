"""The equation, the coefficients and the metrics."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from core.analysis.outliers.influence import summarise_influence
from core.analysis.review import all_metrics
from core.fitting.result import Result
from core.formatting import counted
from core.series.sharing import SharedResult
from core.solver import distributions
from core.text.notes import error_basis
from gui.panels.coefficients import Coefficients
from gui.panels.comparison import ComparisonPanel
from gui.panels.derived import DerivedQuantities
from gui.panels.equation import EquationView
from gui.panels.remedies import Remedies
from gui.panels.scatter import ScatterNote
from gui.panels.units_note import UnitsNote
from gui.state.live_fit import FEW_POINTS
from gui.state.query import Query
from gui.state.session import Change, Session
from gui.widgets import cells
from gui.widgets.controls import TIGHT, USUAL, button, column, flat_button, holder, row
from gui.widgets.folding import Folding
from gui.widgets.sheet import Sheet
from gui.widgets.sheet_model import Cell, number_heading
from gui.widgets.text import heading, text_label

_MOST_COEFFICIENTS, _MOST_COMPONENTS, _MOST_METRICS = 10, 4, 4  # rows, until the rest are asked for


class ResultsPanel(QWidget):
    outliers_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: tuple[object, ...] = ()
        self._ghost_metrics: tuple[Result | None, dict[str, float]] = None, {}
        self._profiled: Result | None = None
        self._profiles = Query(self, session, "Finding the intervals", self._take_profiled)
        self.comparison = ComparisonPanel(session)
        self.equation = EquationView()
        self.copy = flat_button("Copy", "The equation in any form, a table, or the figure.")
        self.copy.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.intervals = flat_button("Intervals", "Show each coefficient’s interval and p-value.", checkable=True)
        self.coefficients, self.metrics = Coefficients(session), Sheet("Metrics", header=False)
        self.derived, self.remedies = DerivedQuantities(session), Remedies(session)
        self.scatter = ScatterNote(session)
        self.metrics.setObjectName("metrics")
        self.components = Sheet("Components", header=False)
        self._basis, self._state, self._what_if = (
            text_label(muted=True, wrap=True),
            text_label(muted=True),
            text_label(muted=True),
        )
        self._what_if.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._what_if.setAlignment(Qt.AlignmentFlag.AlignRight)
        self._components_title, self._components_remark = heading(""), text_label(muted=True, wrap=True)
        self._components = holder(
            column(
                self._components_title,
                self._components_remark,
                Folding(self.components, _MOST_COMPONENTS),
                spacing=TIGHT,
            )
        )
        self.outliers = button("", "Open the Outliers view.", self.outliers_wanted.emit)
        self.outliers.setAccessibleName("Possible outliers")
        metrics_title = row(heading("Metrics"), self._what_if)
        metrics_title.setStretch(1, 1)
        layout = column(
            self.comparison.above, row(heading("Equation"), self._state, 1, self.copy), self.equation,
            row(heading("Coefficients"), 1, self.intervals), Folding(self.coefficients, _MOST_COEFFICIENTS),
            UnitsNote(self.coefficients), self._basis,
            self.scatter, self.comparison.below, self.remedies, self.derived,
            self._components, metrics_title, Folding(self.metrics, _MOST_METRICS), self.outliers, 1,
            margin=USUAL,
        )  # fmt: skip
        self.setLayout(layout)
        self.intervals.toggled.connect(lambda: self.refresh(Change.RESULT))
        session.changed.connect(self.refresh)

    def refresh(self, change: Change) -> None:
        self.equation.hold(bool(self._session.gesture))
        if not change & (Change.RESULT | Change.GHOST):
            return
        fitter, what_if = self._session.fitter, self._session.what_if
        result, stale, ghost = fitter.result, not fitter.fresh, what_if.ghost
        self._show_outliers()
        self.comparison.refresh()
        self._follow_profiles()
        self.remedies.refresh()
        # The findings are those of a series' separate fit, whose test would flatter a curve with shared parameters.
        findings = fitter.findings if result else None
        lack_of_fit = findings.lack_of_fit if findings and not isinstance(result, SharedResult) else None
        missed = bool(findings and findings.review.outliers.misfit and not findings.review.close)
        shown = (
            result,
            stale,
            ghost,
            fitter.influence,
            distributions.is_loaded(),
            self.intervals.isChecked(),
            fitter.refusal,
            fitter.stopped,
            self._profiled,
            lack_of_fit,
            missed,
            self._session.document.fit.share,
            len(self._session.split),
        )
        if shown == self._shown:
            return
        same_result, self._shown = shown[:2] == self._shown[:2], shown
        self._state.setText("" if not stale or fitter.refusal else "stopped" if fitter.stopped else "updating…")
        self._what_if.setText(f"now │ {what_if.label.lower()}" if ghost else "")
        self.copy.setEnabled(not stale)
        self.scatter.show_result(result, missed)
        self._components.setVisible(result is not None and result.components is not None)
        if result is None:
            self.equation.show_result(None)
            self._basis.clear()
            self.coefficients.fill_rows(cells.coefficient_headings(None, "", False), [])
            self.metrics.fill_rows([], [])
            self.derived.show_result(None, stale, False)
            return
        if not same_result:
            self._show_result(result, stale)
        if ghost and len(ghost.coefficients) != len(result.coefficients):
            ghost = None
        intervals = self.intervals.isChecked() and distributions.is_loaded()
        robust = " Metrics use the robust weights." if result.fit.robust else ""
        self._basis.setText(error_basis(result, intervals) + robust)
        headings = cells.coefficient_headings(result, what_if.heading if ghost else "", intervals)
        rows = cells.coefficient_rows(result, ghost, intervals, result is self._profiled)
        headings, rows = cells.with_units(result.coefficients, len(headings) if intervals else 3, headings, rows)
        if len(self._session.split) > 1 and not intervals:
            headings, rows = cells.with_sharing(result, self._session.document.fit.share, headings, rows)
        hurried = self._session.dragging_points
        self.coefficients.fill(headings, len(result.coefficients), rows, stale, hurried)
        self.derived.show_result(result, stale, intervals)
        columns = [
            all_metrics(result, fitter.influence, distributions.is_loaded()),
            *([self._metrics_of(ghost)] if ghost else []),
        ]
        titles = [Cell("Metric"), *(number_heading("") for _ in columns)]
        self.metrics.fill(titles, *cells.metric_rows(result, lack_of_fit, *columns), stale, hurried)

    def _show_result(self, result: Result, stale: bool) -> None:
        self.equation.show_result(result)
        self.equation.setEnabled(not stale)
        if result.components:
            self._components_title.setText(result.components.key.upper())
            self._components_remark.setText(result.components.remark)
            self.components.fill_rows(
                [Cell(""), number_heading(""), number_heading("")], cells.component_rows(result), stale
            )

    def _metrics_of(self, ghost: Result) -> dict[str, float]:
        if self._ghost_metrics[0] is not ghost:
            few = len(ghost.document) <= FEW_POINTS and ghost.document is not self._session.document
            self._ghost_metrics = (
                ghost,
                all_metrics(ghost, summarise_influence(ghost) if few else None, distributions.is_loaded()),
            )
        return self._ghost_metrics[1]

    def _follow_profiles(self) -> None:
        """Profile intervals take many fits, so they are found on a worker, and only for a result that is to stay."""
        result = self._session.fitter.reviewed_result
        if result and self.intervals.isChecked() and not self._session.gesture and not result.fit.model.linear:
            self._profiles.ask(result, partial(_profiled, result))
        else:
            self._profiles.abandon()
            self._profiled = self._profiled if self._profiled is self._session.fitter.result else None

    def _take_profiled(self, result: Result | None) -> None:
        self._profiled = result
        self.refresh(Change.RESULT)

    def _show_outliers(self) -> None:
        fitter = self._session.fitter
        self.outliers.setVisible(fitter.result is not None)
        if fitter.findings is None or not (fitter.reviewed or len(fitter.document) <= FEW_POINTS):
            text = "Outliers: stopped" if fitter.stopped else "Looking for outliers…"
        elif len(fitter.findings.flagged):
            text = f"◎  {counted(len(fitter.findings.flagged), 'possible outlier')}  ▸"
        elif len(fitter.findings.suspects):
            text = f"◇  {counted(len(fitter.findings.suspects), 'influential point')}  ▸"
        elif not fitter.findings.review.outliers.judged:
            text = "Too few points to find outliers"
        elif fitter.findings.review.outliers.verdict and not fitter.findings.review.close:
            text = "No outliers, but check the model  ▸"
        else:
            text = "No outliers found  ▸"
        if text != self.outliers.text():
            self.outliers.setText(text)
            self.outliers.setAccessibleDescription(text)


def _profiled(result: Result) -> Result:
    """A result keeps its intervals once they have been asked for."""
    for each in result.coefficients:
        _ = each.interval
    return result
