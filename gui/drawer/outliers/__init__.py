"""The Outliers page: the suspects and why, three linked plots, and the results with and without them."""

from gui.drawer.outliers.plots import Plots
from gui.drawer.outliers.sides import Sides
from gui.drawer.outliers.suspects import Suspects
from gui.drawer.page import Page, Parts
from gui.state.session import Change, Session
from gui.widgets.controls import NumberField, column, row
from gui.widgets.text import plain, tip

_RATE_HINT = "The false discovery rate: the share of the flags that may be false alarms. Higher flags more."


class OutliersPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.suspects, self.plots, self.sides = Suspects(session), Plots(session), Sides(session)
        parts = Parts("Outliers view", {"Suspects": self.suspects, "Plots": self.plots, "With and without": self.sides})
        self.tabs, self.rate = parts.tabs, NumberField("False discovery rate, in percent", 44)
        self.rate.setToolTip(tip(_RATE_HINT))
        self.setLayout(column(row(self.tabs, 1, plain("False discoveries"), self.rate, plain("%")), parts, margin=6))
        self.rate.entered.connect(lambda percent: session.try_fit("Change discovery rate", fdr=percent / 100))
        self.rate.rejected.connect(session.complain)

    def refresh(self, change: Change) -> None:
        self.rate.show_value(round(100 * self.session.document.fit.fdr, 10))
