"""What an exported figure shows: the screen's shapes, for a frame of any size."""

from contextlib import suppress
from functools import cached_property

import numpy as np

from core.analysis.outliers.influence import per_point
from core.analysis.review import Review
from core.arrays import NO_ROWS, Floats, Rows, union
from core.document.view import View
from core.errors import Refusal
from core.export.provenance import declaration, declared_changes
from core.fitting.metrics import is_exact
from core.fitting.pipeline import fit_document
from core.fitting.result import Result
from core.formatting import short
from core.scene.cloud import MOST_SYMBOLS, draw_cloud
from core.scene.curves import curve_shapes, stacked
from core.scene.points import point_shapes, radii, state_marks, strength
from core.scene.projection import Projection
from core.scene.shapes import Frame, Line, Marks, Segments, Shape
from core.text.glossary import POINT_QUANTITIES
from core.text.models import model_name

Range = tuple[float, float]


class Scene:
    @np.errstate(all="ignore")
    def __init__(self, review: Review, view: View) -> None:
        self.review, self.result, self.document, self.view = review, review.result, review.result.document, view
        self.projection = Projection(self.document, view, self.result)
        self.flagged = np.sort(review.outliers.rows)
        self.x, self.y = self.projection.places()
        x_range, y_range = (view.x_range, view.y_range) if view.x_range and view.y_range else self.projection.extent()
        x_range, y_range = view.x_range or x_range, view.y_range or y_range
        self.x_range: Range = x_range[0], x_range[1]
        self.y_range: Range = y_range[0], y_range[1]

    @cached_property
    def pinned(self) -> dict[int, Result]:
        """By their place among the pins. One that can no longer be fitted is left out, as it is on screen."""
        fits = {}
        for number, fit in enumerate(self.document.pinned):
            with suppress(Refusal):
                fits[number] = self.result if fit == self.result.fit else fit_document(self.document, fit)
        return fits

    @cached_property
    def residuals(self) -> Floats:
        return np.where(np.isnan(self.projection.values()[1]), np.nan, per_point(self.result, "residual")[0])

    @property
    def residual_reach(self) -> float:
        """Room for the included points and their error bars."""
        if is_exact(self.result):  # rounding is not a pattern
            reach = float(np.ptp(self.projection.vertical.value(np.array(self.y_range)))) / 20
        else:
            sigmas = self.projection.sigmas(None) if len(self.document) <= MOST_SYMBOLS else None
            bar = 0 if sigmas is None else np.fmax.reduce(sigmas[np.isfinite(sigmas)], initial=0)
            reach = 1.25 * self.review.influence.max_error + float(bar)
        return reach if 0 < reach < np.inf else 1.0

    @property
    def caption(self) -> str:
        """What the picture alone does not say."""
        projection, view = self.projection, self.view
        held = ", ".join(f"{name} = {short(value, 6)}" for name, value in projection.held.items())
        curved = projection.mode in ("curve", "slice")
        looks = (("Size", view.size_by), ("Colour", view.color_by))
        sentences = [
            f"Slice at {held}." * (projection.mode == "slice"),
            f"Contours of {projection.output.title}: {model_name(self.result.resolved)}."
            * (projection.mode == "contour"),
            "Error bars are ±1 σ." * (projection.sigmas(NO_ROWS) is not None and len(self.document) <= MOST_SYMBOLS),
            "Hollow points are those that the robust fit sets aside." * self.result.fit.robust,
            "Thin curves are drawn from the posterior." * (curved and self.result.fit.bayes and view.draws),
            "Triangles mark the centres." * (projection.mode == "curve" and self.result.fit.kind == "rbf"),
            *(f"{look}: {POINT_QUANTITIES[key].label}." for look, key in looks if key in POINT_QUANTITIES),
            declaration(self.document),
        ]
        return " ".join(filter(None, sentences))

    @np.errstate(all="ignore")
    def main_shapes(self, frame: Frame, detail: float) -> list[Shape]:
        """`detail` is the pixels of a cloud's image for each of the frame's."""
        # A pin keeps its colour, which goes by its place; the active fit is not drawn a second time.
        pinned = [self.pinned.get(number, self.result) for number in range(len(self.document.pinned))]
        curves = curve_shapes(self.projection, frame, pinned)
        cloud, rows = self._cloud(self.y, frame, detail, self.view.color_by)
        points = point_shapes(self.projection, rows, flagged=self.flagged)
        return stacked(self.projection, cloud, curves, points)

    @np.errstate(all="ignore")
    def residual_shapes(self, frame: Frame, detail: float) -> list[Shape]:
        shapes, rows = self._cloud(self.residuals, frame, detail)
        x, y = self.x[rows], self.residuals[rows]
        shapes.append(Line(np.array(frame.x_range), np.zeros(2), "curve"))
        if (sigma := self.projection.sigmas(rows)) is not None:
            shapes.append(Segments(np.where(frame.holds(x, y), x, np.nan), y - sigma, x, y + sigma, "point", 0.7))
        dots = Marks(x, y, "dot", "point", radii(self.document, rows, len(self.document)) * 0.75)
        return [*shapes, *state_marks(self.document, rows, dots, flagged=self.flagged)]

    def cloud_outline(self) -> list[Shape]:
        """Enough of a cloud's points for the legend to name it and to keep clear of it."""
        step = len(self.x) // MOST_SYMBOLS + 1
        return [Marks(self.x[::step], self.y[::step], "dot", "point", 2.5, label="Data")] if step > 1 else []

    def _cloud(self, y: Floats, frame: Frame, detail: float, color_by: str = "") -> tuple[list[Shape], Rows]:
        """The image of the points if they are many, and the rows to draw as symbols."""
        if len(self.document) <= MOST_SYMBOLS:
            return [], np.arange(len(self.document))
        shade = strength(self.result, color_by, *per_point(self.result, color_by)) if color_by else None
        crowd = self.flagged if len(self.flagged) > MOST_SYMBOLS else NO_ROWS
        cloud = draw_cloud(
            self.document, lambda rows: (self.x[rows], y[rows]), frame, detail, flagged=crowd, shade=shade
        )
        if cloud.picture is None:
            return [], cloud.rows
        changes = declared_changes(self.document)
        few = [rows for rows in (self.flagged, *vars(changes).values()) if len(rows) <= MOST_SYMBOLS]
        return [cloud.picture], union(*few)
