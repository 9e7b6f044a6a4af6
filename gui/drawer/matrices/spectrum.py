"""The singular values with what λ leaves of each, and the coefficients' correlations."""

import math

import numpy as np

from core.analysis.matrices import Damping, correlations, damping
from core.arrays import Floats
from core.fitting.result import Result
from core.scene.shapes import Axis, Line, Marks, Shape, padded_range
from gui.drawer.matrices.matrix import MAP_HINT, TERMS, Matrix, heat_map
from gui.state.session import Session
from gui.widgets.cells import number
from gui.widgets.sheet_model import Cell, number_heading
from gui.widgets.text import tip

_RIDGE_HINT = "λ damps the directions whose singular value is below √λ."
_JACOBIAN_HINT = "Of the Jacobian. A small one is a mix of parameters that the data hardly determine."
_HEADINGS = [
    number_heading("Direction"),
    number_heading("Singular value s", "Of the weighted design matrix, on the scale that the penalty sees."),
    number_heading("Kept: s² / (s² + λ)", "The share that λ leaves. These add up to the effective parameters."),
]


class SpectrumPart(Matrix):
    def __init__(self, session: Session) -> None:
        super().__init__(
            session, "Singular values", _RIDGE_HINT, Axis("Direction", whole=True), Axis("Singular value", log=True)
        )

    def work_out(self, result: Result) -> Damping:
        return damping(result)

    def present(self, result: Result, found: Damping) -> None:
        free = [[Cell("free", math.nan, "The penalty leaves this direction alone."), Cell(""), number(1)]] * found.free
        x, y = np.arange(1.0, len(found.sizes) + 1), np.log10(found.sizes)
        rows = [list(map(number, values)) for values in np.transpose([x, found.sizes, found.kept]).tolist()]
        columns = slice(None if result.fit.model.linear else -1)  # the last is about λ
        self.table.fill_rows(_HEADINGS[columns], [cells[columns] for cells in (*free, *rows)])
        self.plot.setToolTip(tip(_RIDGE_HINT if result.fit.model.linear else _JACOBIAN_HINT))
        shapes: list[Shape] = [Line(x, y, "point"), Marks(x, y, "dot", "point", fill=found.kept)]
        across = 0.5, len(rows) + 1.0
        if ridge := result.resolved.ridge:
            shapes.append(Line(np.array(across), np.full(2, math.log10(ridge) / 2), "curve", dash="dash", label="√λ"))
            y = np.append(y, math.log10(ridge) / 2)
        self.plot.show_shapes(shapes, (across, padded_range(y, 0.12)))


class Correlations(Matrix):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Correlations", MAP_HINT, TERMS, Axis("Term", whole=True, downward=True))

    def work_out(self, result: Result) -> Floats:
        return correlations(result)

    def present(self, result: Result, found: Floats) -> None:
        labels = [each.label for each in result.raw_coefficients]

        def make(line: int) -> list[Cell]:
            return [Cell(labels[line]), *(number(value, 3) for value in found[line].round(6).tolist())]

        self.table.fill([Cell(""), *map(number_heading, labels)], len(labels), make)
        picture = heat_map(found, len(labels))
        self.plot.show_shapes([picture], (picture.x_range, picture.y_range))
