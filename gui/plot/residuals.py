"""The residuals, under the main plot and on its x axis."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Rows
from core.fitting.metrics import is_exact
from core.scene.points import CROWD
from core.scene.projection import Projection
from core.scene.shapes import Axis, Frame, Line, Segments, Shape
from gui.plot.furniture import LegendItem
from gui.plot.points_plot import PointsPlot
from gui.state.session import Change, Session


@dataclass(frozen=True, eq=False)
class Residuals:
    projection: Projection

    @np.errstate(all="ignore")
    def places(self, rows: Rows | slice | None = None) -> tuple[Floats, Floats]:
        projection, (x, y) = self.projection, self.projection.values(rows)
        assert projection.result is not None
        residuals = projection.result.predict(tuple(column.values.take(rows) for column in projection.inputs))
        np.subtract(projection.output.values.take(rows), residuals, out=residuals)
        residuals[np.isnan(y)] = np.nan
        return projection.horizontal.place(x), residuals


class ResidualPlot(PointsPlot):
    def __init__(self, session: Session) -> None:
        super().__init__("Plot of the residuals", session, label_x=False)
        self.setObjectName("residuals")
        self.vertical = Axis("Residual")
        self._reach = 1.0
        self._of: Projection | None = None
        session.changed.connect(self.refresh)

    def refresh(self, change: Change) -> None:
        session, projection = self.session, self.session.projection
        if Change.LOADED in change or projection.horizontal != self.horizontal:
            self.forget()
        if projection is not self._of:
            self._of, self.horizontal = projection, projection.horizontal
            self.placing = Residuals(projection) if projection.result else None
        if (result := projection.result) and not session.dragging_points:
            self._fit_height(session, result.rmse, is_exact(result))
        if session.view.x_range:
            self.set_ranges(session.view.x_range, (-self._reach, self._reach))
        if change & ~Change.GHOST:
            self.redraw()

    def _fit_height(self, session: Session, rmse: float, exact: bool) -> None:
        """The height changes only when the residuals outgrow it, or come to use little of it."""
        found = session.fitter.influence
        if exact:
            # Rounding is not a pattern.
            self._reach = (
                float(np.ptp(session.projection.vertical.value(np.array(session.view.y_range or (0, 1))))) / 20
            )
        elif found and not 0.45 < found.max_error / self._reach < 0.92:
            self._reach = 1.25 * found.max_error or self._reach
        elif not found and not 0.02 < rmse / self._reach < 0.9:
            self._reach = 6 * rmse or self._reach

    def compose(self, frame: Frame) -> Sequence[Shape]:
        session, fresh = self.session, self.session.fitter.fresh
        shapes = self.cloud_shapes(frame, fade=True)
        if self.placing is None:
            return shapes
        shapes.append(Line(np.array(frame.x_range), np.zeros(2), "curve", 1.0, alpha=1 if fresh else 0.3))
        if len(session.document) <= CROWD and (sigma := session.projection.sigmas(None)) is not None:
            x, y = self.placing.places()
            shapes.append(Segments(x, y - sigma, x, y + sigma, "point", 0.7))
        return [*shapes, *self.plain_marks(fresh)]

    def legend(self, shapes: Sequence[Shape]) -> Sequence[LegendItem]:
        return []
