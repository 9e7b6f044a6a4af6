"""The Outliers page: the suspects and why, three linked plots, and the results with and without them."""

from gui.drawer.outliers.plots import Plots
from gui.drawer.outliers.suspects import Suspects
from gui.drawer.outliers.with_without import WithWithout
from gui.drawer.page import Page, Parts, on_demand
from gui.state.session import Change, Session
from gui.widgets.controls import USUAL, NumberField, column, row
from gui.widgets.text import text_label, tip

_RATE_HINT = "The false discovery rate: the share of the flags that may be false alarms. Higher flags more."


class OutliersPage(Page):
    suspects = on_demand(Suspects)
    plots = on_demand(Plots)
    with_without = on_demand(WithWithout)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        parts = Parts(
            "Outliers view",
            {
                "Suspects": lambda: self.suspects,
                "Plots": lambda: self.plots,
                "With and without": lambda: self.with_without,
            },
        )
        self.tabs, self.rate = parts.tabs, NumberField("False discovery rate, in percent", 44)
        self.rate.setToolTip(tip(_RATE_HINT))
        self.setLayout(
            column(row(self.tabs, 1, text_label("False discoveries"), self.rate, text_label("%")), parts, margin=USUAL)
        )
        self.rate.entered.connect(lambda percent: session.try_fit("Change discovery rate", fdr=percent / 100))
        self.rate.rejected.connect(session.complain)

    def refresh(self, change: Change) -> None:
        self.rate.show_value(round(100 * self.session.document.fit.fdr, 10))
