"""Error against the model's size and against λ, and the coefficients' paths. A click adopts a setting."""

import math

from core.analysis.selection.ridge_path import ridge_path
from core.analysis.selection.scores import Score, size_path
from core.document.settings import Fit
from core.scene.paths import Chart, ridge_charts, size_chart, size_of
from core.scene.shapes import Axis
from gui.drawer.page import Page
from gui.plot.charts import CurvePlot
from gui.state.query import Query
from gui.state.session import Change, Session
from gui.widgets.controls import TIGHT, column, row
from gui.widgets.text import text_label


def size_label(fit: Fit) -> str:
    return fit.model.settings()[fit.model.size_setting].label


class Errors(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.by_size = CurvePlot("Error against the model’s size", "Click to adopt a size. The ring predicts best.")
        self.by_ridge = CurvePlot("Error against λ", "Click to adopt a λ. The ring predicts best.")
        self.paths = CurvePlot("Coefficient paths", "Each coefficient, on the penalty’s scale. Click to adopt a λ.")
        self.by_size.vertical = self.by_ridge.vertical = Axis("RMSE", log=True)
        self.by_ridge.horizontal = self.paths.horizontal = Axis("λ", log=True)
        self.paths.vertical = Axis("Coefficients")
        self.footer = row(text_label("╌ training   ━ leave-one-out", muted=True), 1)
        self.setLayout(column(row(self.by_size, self.by_ridge, self.paths, spacing=TIGHT), self.footer, spacing=TIGHT))
        self._charts: dict[CurvePlot, Chart | None] = dict.fromkeys((self.by_size, self.by_ridge, self.paths))
        self._scores: list[Score] = []
        self._sizes = self.query("Comparing sizes", self._take_sizes)
        self._ridges = self.query("Comparing λ", self._take_ridges)
        self.by_size.picked.connect(self._adopt_size)
        self.by_ridge.picked.connect(self._adopt_ridge)
        self.paths.picked.connect(self._adopt_ridge)

    def refresh(self, change: Change) -> None:
        if Change.RESULT not in change:
            return
        shown, result = self.session.fitter.result, self.session.fitter.reviewed_result
        self._ridges.ask(result, lambda: result and ridge_charts(ridge_path(result)))
        self._sizes.ask(result, lambda: result and size_path(result))
        fit = shown.resolved if shown else self.session.document.fit
        self._draw(self.by_size, self._sizes, size_of(fit))
        for plot in self.by_ridge, self.paths:
            self._draw(plot, self._ridges, math.log10(fit.ridge or 1e-300))

    def _draw(self, plot: CurvePlot, query: Query, setting: float) -> None:
        if chart := self._charts[plot]:
            plot.show_shapes(chart.marked(setting), chart.ranges, faint=not query.current)
        else:
            plot.show_shapes([], message=query.status or "This model has no size to vary.")

    def _take_sizes(self, scores: list[Score] | None) -> None:
        self._scores, self._charts[self.by_size] = scores or [], size_chart(scores) if scores else None
        self.by_size.horizontal = Axis(size_label(scores[0].fit) if scores else "", whole=True)

    def _take_ridges(self, charts: tuple[Chart, Chart] | None) -> None:
        self._charts[self.by_ridge], self._charts[self.paths] = charts or (None, None)

    def _adopt_size(self, size: float) -> None:
        if self._scores and self._scores[0].fit.model.kind == self.session.document.fit.model.kind:
            nearest = min((each.fit for each in self._scores), key=lambda fit: abs(size_of(fit) - size))
            setting = {nearest.model.size_setting: int(size_of(nearest))}
            self.session.change_fit(f"Change {size_label(nearest).lower()}", False, **setting)

    def _adopt_ridge(self, ridge: float) -> None:
        self.session.change_fit("Change ridge λ", ridge=float(f"{ridge:.2g}"), bayes=False)
