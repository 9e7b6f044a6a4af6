"""The fit with and without the excluded and the flagged points, side by side."""

from core.analysis.outliers.influence import summarise_influence
from core.analysis.review import all_metrics
from core.document import edits
from core.fitting.pipeline import fit_document
from core.text.glossary import METRICS
from gui.drawer.page import Page
from gui.state.findings import Findings
from gui.state.session import Change, Session
from gui.widgets.cells import measured, metric_cell, number
from gui.widgets.controls import TIGHT, column
from gui.widgets.sheet import Sheet
from gui.widgets.sheet_model import Cell, Content, number_heading
from gui.widgets.text import text_label


class WithWithout(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table, self._status = Sheet("With and without", None), text_label(muted=True, wrap=True)
        self._query = self.query("Refitting", self.table.show_cells)
        self.setLayout(column(self.table, self._status, spacing=TIGHT))

    def refresh(self, change: Change) -> None:
        findings = self.session.fitter.findings if self.session.fitter.reviewed else None
        self._query.ask(findings, lambda: findings and _compare(findings))
        self.table.set_stale(not self._query.current)
        self._status.setText(self._query.status)


def _compare(findings: Findings) -> Content:
    result, excluded = findings.review.result, findings.changes.excluded
    variants = {"As it is": result}
    if len(excluded):
        everything = fit_document(edits.include(result.document, excluded))
        variants = {"With all points": everything, "Without the excluded": result}
    if len(findings.flagged):
        variants["Without the flagged"] = fit_document(edits.exclude(result.document, findings.flagged))
    results, blank = list(variants.values()), Cell("")
    rows = [[Cell("Points"), *(cell for each in results for cell in (number(each.count, 9), blank))]]
    if len({len(each.coefficients) for each in results}) == 1:
        for label, *same in zip(result.coefficients, *(each.coefficients for each in results), strict=True):
            rows.append([Cell(label.label), *(cell for each in same for cell in measured(each.value, each.error))])
    metrics = [all_metrics(each, summarise_influence(each)) for each in results]
    for key in ("rmse", "loo_rmse", "r2", "residual_sd"):
        cells = (cell for each in metrics for cell in (metric_cell(key, each[key]), blank))
        rows.append([Cell(METRICS[key].label, hint=METRICS[key].meaning), *cells])
    return [blank, *(number_heading(text) for title in variants for text in (title, "± Error"))], rows
