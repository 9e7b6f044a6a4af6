"""The residuals, under the main plot and linked to its x axis."""

from collections.abc import Sequence

from core.fitting.metrics import is_exact
from core.fitting.result import Result
from core.scene.residuals import HEADROOM, ResidualPlacing, exact_fit_limit, residual_axis, typical_root_weight
from core.scene.shapes import Frame, Shape
from gui.plot.fit_plot import link_name
from gui.plot.legend import LegendItem
from gui.plot.points_plot import PointsPlot
from gui.state.session import Change, Session

# The axis keeps its limit while the largest residual, or until that is known the RMSE, takes these shares of it.
_LARGEST_SHARES, _RMSE_SHARES = (0.45, 0.92), (0.02, 0.9)
_RMSES_A_LIMIT = 6  # room for the largest of a million normal residuals


class ResidualPlot(PointsPlot):
    def __init__(self, session: Session) -> None:
        super().__init__("Plot of the residuals", session, label_x=False)
        self.setObjectName("residuals")
        self.vertical = residual_axis(session.document.fit)
        self.placing: ResidualPlacing | None = None
        self._limit = 1.0
        self.box.setXLink(link_name(session))
        session.changed.connect(self.refresh)

    def refresh(self, change: Change) -> None:
        session, projection = self.session, self.session.projection
        if change & (Change.LOADED | Change.SERIES) or projection.horizontal != self.horizontal:
            self.horizontal = projection.horizontal
            self.forget()
        if self.placing is None or self.placing.projection is not projection:
            self.placing = ResidualPlacing(projection) if projection.result else None
        if projection.result:
            self.vertical = residual_axis(projection.result.fit)
        if projection.result and not session.dragging_points:
            self._limit = self._suitable_limit(projection.result) or self._limit
        if self.frame.y_range != (-self._limit, self._limit):
            self.box.setYRange(-self._limit, self._limit, padding=0)
        if change & ~(Change.GHOST | Change.RANGE):
            self.redraw()

    def _suitable_limit(self, result: Result) -> float:
        """It changes only when the residuals outgrow it, or come to use little of it."""
        session, influence = self.session, self.session.fitter.influence
        if is_exact(result):
            return exact_fit_limit(result, session.projection.vertical, session.view.y_range or (0, 1))
        if influence:
            size, (least, most), factor = influence.max_weighted, _LARGEST_SHARES, HEADROOM
        else:
            size, (least, most), factor = result.rmse * typical_root_weight(result), _RMSE_SHARES, _RMSES_A_LIMIT
        return self._limit if least < size / self._limit < most else factor * size

    def compose(self, frame: Frame) -> Sequence[Shape]:
        return self.content.residual_shapes(frame, self.cloud_shapes(frame, fade=True))

    def legend(self, shapes: Sequence[Shape]) -> Sequence[LegendItem]:
        return []
