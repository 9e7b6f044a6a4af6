"""What the three parts share: numbers on the left, their picture on the right."""

from typing import Any

import numpy as np

from core.arrays import Floats
from core.fitting.result import Result
from core.scene.shapes import Axis, Picture
from gui.drawer.page import Page
from gui.plot.charts import CurvePlot
from gui.state.session import Change, Session
from gui.widgets.controls import row
from gui.widgets.sheet import Sheet

TERMS = Axis("Term", whole=True)
MAP_HINT = "Blue is negative and orange positive."


class Matrix(Page):
    def __init__(self, session: Session, name: str, hint: str, horizontal: Axis, vertical: Axis) -> None:
        super().__init__(session)
        self.table, self.plot = Sheet(name, None), CurvePlot(f"Picture of the {name.lower()}", hint)
        self.plot.horizontal, self.plot.vertical = horizontal, vertical
        self.plot.setFixedWidth(290)
        self.setLayout(row(self.table, self.plot))
        self._query = self.query("Decomposing", self._take)

    def work_out(self, result: Result) -> Any:
        """Runs on the worker."""
        raise NotImplementedError

    def present(self, result: Result, found: Any) -> None:
        raise NotImplementedError

    def refresh(self, change: Change) -> None:
        result = self.session.fitter.result if self.session.fitter.fresh else None
        self._query.ask(result, lambda: result and (result, self.work_out(result)))
        self.table.set_stale(not self._query.current)
        self.plot.set_faint(not self._query.current)
        self.plot.message = "" if self.table.table.rowCount() else self._query.status

    def _take(self, answer: tuple[Result, Any] | None) -> None:
        if answer:
            self.present(*answer)
        else:
            self.table.show_cells(None)
            self.plot.show_shapes([])


def heat_map(values: Floats, height: int) -> Picture:
    """Of values from −1 to 1, on an axis that counts downward."""
    levels = np.ascontiguousarray(np.nan_to_num(128 + 127 * values).astype(np.uint8))
    return Picture(levels, "signed", (0.5, values.shape[1] + 0.5), (-height - 0.5, -0.5))
