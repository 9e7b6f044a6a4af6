"""What the plots of a fit show. The screen and an exported figure both draw this."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from core.arrays import NO_ROWS, Floats, Rows
from core.document.settings import Fit
from core.fitting.result import Result
from core.records import Record, field
from core.scene.curves import curve_shapes, stacked
from core.scene.means import with_means
from core.scene.points import CROWD, point_shapes, radii, state_marks
from core.scene.projection import Projection
from core.scene.residuals import ResidualPlacing
from core.scene.series import Style
from core.scene.shapes import STALE, Frame, Line, Marks, Segments, Shape
from core.scene.unknowns import unknown_shapes

_SMALL_SYMBOLS = 0.75  # their size in the secondary plots, against that in the main one


class Scene(Record, eq=False):
    """It holds for any frame, and keeps the shapes that do not depend on one. All rows are sorted."""

    projection: Projection
    symbol_rows: Rows  # any other rows are in a cloud
    pinned: Mapping[Fit, Result] = field(default_factory=dict)
    flagged: Rows = field(default_factory=lambda: NO_ROWS)
    # These four are for the screen alone.
    influential: Rows = field(default_factory=lambda: NO_ROWS)
    selected: Rows = field(default_factory=lambda: NO_ROWS)
    hovered: Rows = field(default_factory=lambda: NO_ROWS)
    ghost: tuple[Result, str] | None = None
    bands: bool = True
    fresh: bool = True  # whether the fit is that of the document; if not, it is drawn faint
    flags_fresh: bool = True
    style: Style | None = None  # where it is one of several series
    under_means: bool = True  # whether replicates are still seen faintly where their means are drawn
    unknowns: Sequence[tuple[str, float]] = ()  # the label and the reading of each

    def fit_shapes(self, frame: Frame, cloud: Sequence[Shape] = ()) -> list[Shape]:
        """The main plot, in the order of painting."""
        unknowns = unknown_shapes(self.projection, frame, self.unknowns, self.fresh)
        under = [*self.curves(frame), *unknowns[:-1]]  # so that no label veils a standard
        return self._styled([*stacked(self.projection, list(cloud), under, self._points), *unknowns[-1:]])

    def _styled(self, shapes: list[Shape]) -> list[Shape]:
        return self.style.applied(shapes) if self.style else shapes

    def curves(self, frame: Frame) -> list[Shape]:
        projection, result = self.projection, self.projection.result
        # A pin's colour goes by its place in the list. The active fit, which is never drawn as a pin, holds the
        # place of one that has no result.
        pinned = [self.pinned.get(fit, result) for fit in projection.document.pinned] if result else []
        return curve_shapes(projection, frame, pinned, self.ghost, self.bands, self.fresh)

    @np.errstate(all="ignore")
    def residual_shapes(self, frame: Frame, cloud: Sequence[Shape] = ()) -> list[Shape]:
        if self.projection.result is None:
            return list(cloud)
        zero = "muted" if self.style else "curve"
        shapes = [*cloud, Line(np.array(frame.x_range), np.zeros(2), zero, alpha=1 if self.fresh else STALE)]
        if (sigma := self.residual_bars) is not None:
            x, y = self._residuals
            shapes.append(Segments(np.where(frame.holds(x, y), x, np.nan), y - sigma, x, y + sigma, "point", 0.7))
        return self._styled(shapes + self._residual_marks)

    @cached_property
    def residual_bars(self) -> Floats | None:
        """Half the height of each symbol's error bar in the residual plot, where a crowd of them would be a blur."""
        sigmas = self.projection.sigmas(self.symbol_rows) if len(self.symbol_rows) <= CROWD else None
        return None if sigmas is None else sigmas * ResidualPlacing(self.projection).root_weights(self.symbol_rows)

    def small_marks(self, x: Floats, y: Floats, fresh: bool) -> list[Shape]:
        """The symbols' rows at these places, in a secondary plot."""
        document, rows = self.projection.document, self.symbol_rows
        radius = radii(document, rows, len(document)) * _SMALL_SYMBOLS
        dots = Marks(x, y, "dot", "point", radius, alpha=1 if fresh else 0.35)
        highlighted = self.selected if len(self.selected) else self.hovered
        return state_marks(document, rows, dots, highlighted, self.flagged, self.flags_fresh)

    @cached_property
    @np.errstate(all="ignore")
    def _points(self) -> list[Shape]:
        shapes = point_shapes(self.projection, self.symbol_rows, self.selected, self.flagged, self.flags_fresh)
        shapes = with_means(self.projection, shapes, self.under_means)
        if len(self.influential):
            x, y = self.projection.places(self.influential)
            shapes.append(Marks(x, y, "diamond", "flag", 10.0, alpha=1 if self.flags_fresh else 0.4))
        return shapes

    @cached_property
    def _residuals(self) -> tuple[Floats, Floats]:
        return ResidualPlacing(self.projection).places(self.symbol_rows)

    @cached_property
    def _residual_marks(self) -> list[Shape]:
        return self.small_marks(*self._residuals, self.fresh)
