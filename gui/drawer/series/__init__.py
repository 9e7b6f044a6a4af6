"""All the series together: their parameters, their fits as small plots, and their differences."""

from PySide6.QtCore import Signal

from core.scene.series import MOST_IN_LEGEND
from gui.drawer.page import Page, Parts, on_demand
from gui.drawer.series.grid import GridPart
from gui.drawer.series.tables import DifferencesPart, ParametersPart
from gui.state.session import Change, Session
from gui.widgets.controls import button, column, row
from gui.widgets.text import text_label


class SeriesPage(Page):
    copy_wanted = Signal()
    export_wanted = Signal()

    parameters = on_demand(ParametersPart)
    grid = on_demand(GridPart)
    differences = on_demand(DifferencesPart)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.parts = Parts(
            "Series",
            {"Parameters": lambda: self.parameters, "Fits": lambda: self.grid, "Differences": lambda: self.differences},
        )
        self._status, self._many = text_label(muted=True), False
        copy = button("Copy", "The parameters of every series, for a spreadsheet.", self.copy_wanted.emit)
        export = button("Export…", "The same, as a CSV file.", self.export_wanted.emit)
        self.setLayout(column(row(self.parts.tabs, self._status, 1, copy, export), self.parts, margin=4))

    def refresh(self, change: Change) -> None:
        series, count = self.session.fitter.series, len(self.session.split)
        if self._many != (count > MOST_IN_LEGEND):
            self._many = not self._many
            self.parts.choose("Fits" if self._many else "Parameters")
        unfinished = "stopped" if self.session.fitter.stopped else "working…"
        state = f"{series.doubtful_count:,} doubtful" if series.reviewed else unfinished
        self._status.setText("There are no fits." if series.refusal else f"{count:,} series, {state}")
