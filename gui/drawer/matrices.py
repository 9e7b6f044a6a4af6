"""The Matrices page: the design matrix, its singular values, and the coefficients' correlations."""

import math

import numpy as np

from core.analysis.matrices import Damping, correlations, damping, design_rows
from core.arrays import NO_ROWS, Floats, Rows
from core.document.document import INCLUDED
from core.errors import Refusal
from core.fitting.result import Result
from core.scene.shapes import Axis, Line, Marks, Picture, Segments, Shape, padded_range
from core.text.models import objective, term_labels
from core.text.numbers import short
from gui.drawer.page import Page
from gui.plot.small import CurvePlot
from gui.state import points
from gui.state.session import Change, Session
from gui.state.worker import Worker
from gui.widgets.cells import number
from gui.widgets.controls import column, holder, row
from gui.widgets.sheet import Sheet
from gui.widgets.sheet_model import Cell, number_heading
from gui.widgets.text import plain

_MAP_ROWS = 200
_MAP_HINT = "Blue is negative and orange positive."


class MatricesPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._rows: Rows = NO_ROWS
        self._rows_of: object = None
        self._shown: object = None
        self._map: Picture | None = None
        self._worker = Worker(self, "Decomposing")
        self.design, self.singular = Sheet("Design matrix", None), Sheet("Singular values", None)
        self.correlations = Sheet("Correlations of the coefficients", None)
        self.heat = CurvePlot("Heat map of the design matrix", f"Each column on its own scale. {_MAP_HINT}")
        self.spectrum = CurvePlot("Singular values", "λ damps the directions whose singular value is below √λ.")
        self.correlation_map = CurvePlot("Heat map of the correlations", _MAP_HINT)
        self.heat.horizontal = self.correlation_map.horizontal = Axis("Term", whole=True)
        self.correlation_map.vertical = Axis("Term", whole=True, downward=True)
        self.heat.vertical = Axis("Point", whole=True, downward=True)
        self.spectrum.horizontal, self.spectrum.vertical = (
            Axis("Direction", whole=True),
            Axis("Singular value", log=True),
        )
        self.objective = plain(wrap=True)
        self._facts = plain(muted=True)
        pairs = {
            "Design matrix": (self.design, self.heat),
            "Singular values": (self.singular, self.spectrum),
            "Correlations": (self.correlations, self.correlation_map),
        }
        for _, plot in pairs.values():
            plot.setFixedWidth(290)
        self.tabs, stack = self.parts("Matrices view", {name: holder(row(*pair)) for name, pair in pairs.items()})
        self.setLayout(column(row(self.tabs, 1, self._facts), stack, self.objective, margin=6))
        self.design.clicked.connect(lambda index: points.show(session, int(self._rows[index.row()])))

    def refresh(self, change: Change) -> None:
        result, fresh = self.session.fitter.result, self.session.fitter.fresh
        for each in self.design, self.singular, self.correlations:
            each.set_stale(not fresh)
        if result is None:
            self._clear(Refusal("There is no fit."))
        elif fresh and (result, self.tabs.key) != self._shown:
            self._shown, problem = (result, self.tabs.key), result.problem
            sizes = problem.singular_values
            condition = f", condition {short(sizes[0] / sizes[-1], 3)}" if problem.rank == len(sizes) else ""
            self._facts.setText(f"{result.count:,} × {len(result.values)}, rank {problem.rank}{condition}")
            self.objective.setText(f"Minimises  {objective(result.resolved)}")
            if self.tabs.key == "Design matrix":
                self._show_design(result)
            elif self.tabs.key == "Singular values":
                self.ask(self._worker, self._shown, lambda: (result, damping(result)), self._show_spectrum, self._clear)
            else:
                self.ask(self._worker, self._shown, lambda: (result, correlations(result)), self._show_correlations)
        if self._map and self.tabs.key == "Design matrix":
            self._mark_selection(self._map, scroll=Change.SELECTION in change)

    def _clear(self, refusal: Refusal) -> None:
        self._shown = self._map = None
        self.objective.setText(str(refusal))
        self._facts.clear()
        for sheet in self.design, self.singular, self.correlations:
            sheet.fill_rows([], [])
        for plot in self.heat, self.spectrum, self.correlation_map:
            plot.show_shapes([])

    def _show_design(self, result: Result) -> None:
        if result.document.status is not self._rows_of:
            self._rows_of, self._rows = result.document.status, np.flatnonzero(result.document.status.array == INCLUDED)
        rows, labels = self._rows, term_labels(result)

        def make(line: int) -> list[Cell]:
            values = design_rows(result, rows[line : line + 1])[0]
            return [number(rows[line] + 1, 9, color="muted"), *map(number, values.tolist())]

        self.design.fill([number_heading("Row"), *map(number_heading, labels)], len(rows), make)
        some = design_rows(result, rows[np.linspace(0, len(rows) - 1, min(len(rows), _MAP_ROWS)).astype(int)])
        with np.errstate(all="ignore"):
            self._map = _heat_map(some / np.fmax.reduce(np.abs(some), axis=0), len(rows))

    def _mark_selection(self, picture: Picture, scroll: bool) -> None:
        rows, selection = self._rows, self.session.selection[:100]
        lines = np.searchsorted(rows, selection)
        lines = lines[rows[np.minimum(lines, len(rows) - 1)] == selection]
        left, right = (np.full(len(lines), end) for end in picture.x_range)
        marks: list[Shape] = [Segments(left, -1.0 - lines, right, -1.0 - lines, "ink")]
        marks.append(Marks(left, -1.0 - lines, "dot", "ink", 4.0))
        self.heat.show_shapes([picture, *marks], (picture.x_range, picture.y_range))
        if len(lines) and (scroll or not self.design.selectionModel().hasSelection()):
            self.design.selectRow(int(lines[0]))
        elif not len(lines):
            self.design.clearSelection()

    def _show_spectrum(self, answer: tuple[Result, Damping]) -> None:
        result, damped = answer
        free = [[Cell("free", math.nan, "The penalty leaves this direction alone."), Cell(""), number(1)]] * damped.free
        rows = [
            [number(k), number(s), number(kept)]
            for k, (s, kept) in enumerate(zip(damped.sizes, damped.kept, strict=True), 1)
        ]
        titles = [
            number_heading("Direction"),
            number_heading("Singular value s", "Of the weighted design matrix, on the scale that the penalty sees."),
            number_heading("Kept: s² / (s² + λ)", "The share that λ leaves. These add up to the effective parameters."),
        ]
        self.singular.fill_rows(titles, [*free, *rows])
        x, y = np.arange(1.0, len(rows) + 1), np.log10(damped.sizes)
        shapes: list[Shape] = [Line(x, y, "point"), Marks(x, y, "dot", "point", fill=damped.kept)]
        across = 0.5, len(rows) + 1.0
        if ridge := result.resolved.ridge:
            shapes.append(Line(np.array(across), np.full(2, math.log10(ridge) / 2), "curve", dash="dash", label="√λ"))
            y = np.append(y, math.log10(ridge) / 2)
        self.spectrum.show_shapes(shapes, (across, padded_range(y, 0.12)))

    def _show_correlations(self, answer: tuple[Result, Floats]) -> None:
        labels, matrix = term_labels(answer[0]), answer[1]

        def make(line: int) -> list[Cell]:
            return [Cell(labels[line]), *(number(value, 3) for value in matrix[line].round(6).tolist())]

        self.correlations.fill([Cell(""), *map(number_heading, labels)], len(labels), make)
        picture = _heat_map(matrix, len(labels))
        self.correlation_map.show_shapes([picture], (picture.x_range, picture.y_range))


def _heat_map(values: Floats, height: int) -> Picture:
    """Values from −1 to 1."""
    levels = np.ascontiguousarray(np.nan_to_num(128 + 127 * values).astype(np.uint8))
    return Picture(levels, "signed", (0.5, values.shape[1] + 0.5), (-height - 0.5, -0.5))
