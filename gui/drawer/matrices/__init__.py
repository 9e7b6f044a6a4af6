"""The Matrices page: the design matrix, its singular values, and the coefficients' correlations."""

from core.formatting import short
from core.text.models import objective
from gui.drawer.matrices.design import Design
from gui.drawer.matrices.spectrum import Correlations, SpectrumPart
from gui.drawer.page import Page, Parts, on_demand
from gui.state.session import Change, Session
from gui.widgets.controls import USUAL, column, row
from gui.widgets.text import text_label


class MatricesPage(Page):
    design = on_demand(Design)
    spectrum = on_demand(SpectrumPart)
    correlations = on_demand(Correlations)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        parts = Parts(
            "Matrices view",
            {
                "Design matrix": lambda: self.design,
                "Singular values": lambda: self.spectrum,
                "Correlations": lambda: self.correlations,
            },
        )
        self.tabs, self.objective, self._facts = parts.tabs, text_label(wrap=True), text_label(muted=True)
        self.setLayout(column(row(self.tabs, 1, self._facts), parts, self.objective, margin=USUAL))

    def refresh(self, change: Change) -> None:
        fitter = self.session.fitter
        if (result := fitter.result) is None or not fitter.fresh:
            self._facts.clear()
            self.objective.setText(f"Minimises  {objective(fitter.document.fit)}")
            return
        condition = f", condition {short(result.condition, 3)}" if result.condition > 0 else ""
        self._facts.setText(f"{result.count:,} × {len(result.values)}, rank {result.rank}{condition}")
        self.objective.setText(f"Minimises  {objective(result.resolved)}")
