"""What a figure draws: the scene of a finished fit, with the work done at once that the window leaves to workers."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from core.analysis.outliers.influence import per_point
from core.analysis.review import Review
from core.arrays import NO_ROWS, union
from core.document.settings import Fit
from core.document.view import View
from core.errors import Refusal
from core.export.provenance import declaration, declared_changes
from core.fitting.metrics import is_exact
from core.fitting.pipeline import fit_document
from core.fitting.result import Result
from core.scene.captions import caption
from core.scene.cloud import MOST_SYMBOLS, Places, draw_cloud
from core.scene.points import strength
from core.scene.projection import Projection
from core.scene.residuals import HEADROOM, Residuals, exact_fit_limit
from core.scene.scene import Scene
from core.scene.shapes import Frame, Marks, Range, Shape


class Content:
    @np.errstate(all="ignore")
    def __init__(self, review: Review, view: View) -> None:
        self.review, self.result, self.document = review, review.result, review.result.document
        self.projection = Projection(self.document, view, self.result)
        x_range, y_range = (view.x_range, view.y_range) if view.x_range and view.y_range else self.projection.extent()
        x_range, y_range = view.x_range or x_range, view.y_range or y_range
        self.x_range: Range = x_range[0], x_range[1]
        self.y_range: Range = y_range[0], y_range[1]

    @cached_property
    def _scene(self) -> Scene:
        """With symbols for all the rows if they are few, and else for those that are flagged or were changed."""
        rows, flagged = np.arange(len(self.document)), np.sort(self.review.outliers.rows)
        if len(rows) > MOST_SYMBOLS:
            notable = flagged, *vars(declared_changes(self.document)).values()
            rows = union(*(each for each in notable if len(each) <= MOST_SYMBOLS))
        return Scene(self.projection, rows, self._fit_pinned(), flagged)

    def _fit_pinned(self) -> dict[Fit, Result]:
        """One that can no longer be fitted is left out, as it is on screen."""
        results = {}
        for fit in self.document.pinned:
            with suppress(Refusal):
                results[fit] = self.result if fit == self.result.fit else fit_document(self.document, fit)
        return results

    @property
    def residual_limit(self) -> float:
        """Room for the included points and their error bars."""
        if is_exact(self.result):
            limit = exact_fit_limit(self.result, self.projection.vertical, self.y_range)
        else:
            bars = self._scene.residual_bars
            longest = 0 if bars is None else np.fmax.reduce(bars[np.isfinite(bars)], initial=0)
            limit = HEADROOM * self.review.influence.max_weighted + float(longest)
        return limit if 0 < limit < np.inf else 1.0

    def caption(self, width: float, height: float) -> str:
        """For a plot of about this size."""
        curves = self._scene.curves(Frame(0, 0, width, height, self.x_range, self.y_range))
        return f"{caption(self.projection, curves)} {declaration(self.document)}".strip()

    def fit_shapes(self, frame: Frame, detail: float) -> list[Shape]:
        """`detail` is the pixels of a cloud's image for each of the frame's."""
        scene, cloud = self._with_cloud(self.projection.places, frame, detail, self.projection.view.color_by)
        return scene.fit_shapes(frame, cloud)

    def residual_shapes(self, frame: Frame, detail: float) -> list[Shape]:
        scene, cloud = self._with_cloud(Residuals(self.projection).places, frame, detail)
        return scene.residual_shapes(frame, cloud)

    def cloud_outline(self) -> list[Shape]:
        """Enough of a cloud's points for the legend to name it and to keep clear of it."""
        count = len(self.document)
        if count <= MOST_SYMBOLS:
            return []
        x, y = self.projection.places(np.arange(0, count, count // MOST_SYMBOLS + 1))
        return [Marks(x, y, "dot", "point", 2.5, label="Data")]

    def _with_cloud(self, places: Places, frame: Frame, detail: float, color_by: str = "") -> tuple[Scene, list[Shape]]:
        """The scene, and the image of the points if many are in view."""
        scene = self._scene
        if len(self.document) <= MOST_SYMBOLS:
            return scene, []
        shade = strength(self.result, color_by, *per_point(self.result, color_by)) if color_by else None
        flagged = scene.flagged if len(scene.flagged) > MOST_SYMBOLS else NO_ROWS
        cloud = draw_cloud(self.document, places, frame, detail, flagged=flagged, shade=shade)
        return (scene, [cloud.picture]) if cloud.picture else (replace(scene, symbol_rows=cloud.rows), [])
