"""The design matrix, with the selected point's row marked."""

import numpy as np

from core.analysis.matrices import design_rows
from core.arrays import NO_ROWS, Floats, Rows, among
from core.document.document import INCLUDED
from core.fitting.result import Result
from core.scene.shapes import Axis, Marks, Picture, Segments
from core.text.listing import outside_range
from gui.drawer.matrices.matrix import MAP_HINT, TERMS, Matrix, heat_map
from gui.state import points
from gui.state.session import Change, Session
from gui.widgets.cells import number
from gui.widgets.sheet_model import Cell, number_heading

_MAP_ROWS = 200
_PAGE = 32  # rows that are computed together: about a screenful
_MOST_MARKED = 100  # of the selected rows


class Design(Matrix):
    def __init__(self, session: Session) -> None:
        hint, vertical = f"Each column on its own scale. {MAP_HINT}", Axis("Point", whole=True, downward=True)
        super().__init__(session, "Design matrix", hint, TERMS, vertical)
        self._rows: Rows = NO_ROWS
        self._map: Picture | None = None
        self.table.clicked.connect(lambda index: points.show(session, int(self._rows[index.row()])))

    @np.errstate(all="ignore")
    def work_out(self, result: Result) -> tuple[Rows, Floats]:
        rows = np.flatnonzero(result.document.status.array == INCLUDED)
        rows = rows[~outside_range(result.document, rows)]
        some = design_rows(result, rows[np.linspace(0, len(rows) - 1, min(len(rows), _MAP_ROWS)).astype(int)])
        return rows, some / np.fmax.reduce(np.abs(some), axis=0)

    def present(self, result: Result, found: tuple[Rows, Floats]) -> None:
        rows = self._rows = found[0]
        pages: dict[int, Floats] = {}

        def make(line: int) -> list[Cell]:
            page, place = divmod(line, _PAGE)
            if page not in pages:
                pages[page] = design_rows(result, rows[_PAGE * page : _PAGE * (page + 1)])
            row = result.document.row_number(rows[line])
            return [number(row, 9, color="muted"), *map(number, pages[page][place].tolist())]

        self.table.fill(
            [number_heading("Row"), *(number_heading(each.label) for each in result.raw_coefficients)], len(rows), make
        )
        self._map = heat_map(found[1], len(rows))

    def refresh(self, change: Change) -> None:
        if self._map and self.table.table.rowCount():
            picture, selection = self._map, self.session.selection[:_MOST_MARKED]
            lines = np.searchsorted(self._rows, selection[among(selection, self._rows)])
            (left, right), y = (np.full(len(lines), end) for end in picture.x_range), -(lines + 1).astype(float)
            marks = Segments(left, y, right, y, "ink"), Marks(left, y, "dot", "ink")
            self.plot.show_shapes([picture, *marks], (picture.x_range, picture.y_range))
            if not len(lines):
                self.table.clearSelection()
            elif Change.SELECTION in change or not self.table.selectionModel().hasSelection():
                self.table.selectRow(int(lines[0]))
        super().refresh(change)
