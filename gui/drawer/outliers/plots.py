"""Leverage, normal quantiles and row order: three plots in which points can be selected."""

from core.scene.diagnostics import AXES, Scatter, diagnostic_plots
from gui.drawer.page import Page
from gui.plot.charts import ScatterPlot
from gui.state.session import Change, Session
from gui.widgets.controls import TIGHT, row


class Plots(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plots = [ScatterPlot(session, *axes) for axes in AXES]
        self._scatters: list[Scatter] | None = None
        self._query = self.query("Examining the points", self._take)
        self.setLayout(row(*self.plots, spacing=TIGHT))

    def refresh(self, change: Change) -> None:
        result = self.session.fitter.reviewed_result
        self._query.ask(result, lambda: result and diagnostic_plots(result))
        for number, plot in enumerate(self.plots):
            plot.message = "" if self._scatters else self._query.status
            plot.show_scatter(self._scatters[number] if self._scatters else None, self._query.current)

    def _take(self, scatters: list[Scatter] | None) -> None:
        self._scatters = scatters
