"""What a figure draws: the scene of a finished fit, with the work done at once that the window leaves to workers."""

from contextlib import suppress
from functools import cached_property

import numpy as np

from core.analysis.outliers.influence import per_point
from core.analysis.review import Review
from core.arrays import NO_ROWS, union
from core.document.presentation import FigureStyle
from core.document.settings import Fit
from core.document.view import View
from core.errors import Refusal
from core.export.provenance import declaration, declared_changes
from core.export.subject import Several, active_place
from core.files.typed_values import unknowns_to_mark
from core.fitting.metrics import is_exact
from core.fitting.pipeline import fit_document
from core.fitting.result import Result
from core.formatting import percent
from core.records import asdict, replace
from core.scene.captions import caption
from core.scene.cloud import MOST_SYMBOLS, Places, draw_cloud
from core.scene.points import strength
from core.scene.projection import Projection
from core.scene.residuals import HEADROOM, ResidualPlacing, exact_fit_limit
from core.scene.scene import Scene
from core.scene.series import MOST_BANDS, MOST_IN_LEGEND, Style, among_others, share_axes, styles_of
from core.scene.shapes import Frame, Marks, Shape
from core.scene.styling import limited
from core.text.models import model_name
from core.text.series import verdict_of


class Content:
    @np.errstate(all="ignore")
    def __init__(self, review: Review, view: View, style: Style | None = None, bands: bool = True) -> None:
        self._style, self._bands = style, bands
        self.review, self.result, self.document = review, review.result, review.result.document
        self.projection = Projection(self.document, view, self.result)
        self.others: list[Content] = []
        self.legend: list[Style] = []
        if isinstance(review, Several) and share_axes(review.series.fits.split):
            self._add_series(review, view)
        x_range, y_range = (view.x_range, view.y_range) if view.x_range and view.y_range else self.projection.extent()
        x_range, y_range = view.x_range or x_range, view.y_range or y_range
        self.x_range = limited((x_range[0], x_range[1]), view.figure.x_limits, self.projection.horizontal)
        self.y_range = limited((y_range[0], y_range[1]), view.figure.y_limits, self.projection.vertical)

    def _add_series(self, review: Several, view: View) -> None:
        """Every one that has a fit and is not hidden. A plate's worth are drawn with no legend."""
        fits, active = review.series.fits, active_place(review.series.fits, view)
        styles = [
            s
            for s in styles_of(fits.split, view, None)
            if s.place == active or (s.place in fits.results and not s.hidden)
        ]
        self._bands, plain = (
            len(styles) <= MOST_BANDS,
            replace(view, sticks=False, apart=False, x_range=(0, 1), y_range=(0, 1), figure=FigureStyle()),
        )
        self._style = next(style for style in styles if style.place == active)
        others = [style for style in styles if style is not self._style]
        self.others = [Content(review.series.reviews[style.place], plain, style, self._bands) for style in others]
        self.legend = styles if len(styles) <= MOST_IN_LEGEND else []
        projection = replace(self.projection, view=replace(view, sticks=False))
        self.projection = among_others(projection, fits.split, (style.place for style in others))

    @cached_property
    def _scene(self) -> Scene:
        """With symbols for all the rows if they are few, and else for those that are flagged or were changed."""
        rows, flagged = np.arange(len(self.document)), np.sort(self.review.outliers.rows)
        if len(rows) > MOST_SYMBOLS:
            notable = flagged, *asdict(declared_changes(self.document)).values()
            rows = union(*(each for each in notable if len(each) <= MOST_SYMBOLS))
        pinned = {} if self._style and not self.others else self._fit_pinned()
        return Scene(
            self.projection, rows, pinned, flagged, style=self._style, under_means=False, bands=self._bands,
            unknowns=unknowns_to_mark(self.projection.view, self.result.output),
        )  # fmt: skip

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
        return max([self._own_residual_limit, *(each.residual_limit for each in self.others)])

    @property
    def _own_residual_limit(self) -> float:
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
        return " ".join(filter(None, [self._series_caption, caption(self.projection, curves), self.declarations]))

    @property
    def declarations(self) -> str:
        """Of the changes to the data."""
        return " ".join(filter(None, (each._declaration for each in (self, *self.others))))

    @property
    def drawn(self) -> list[tuple[Review, str]]:
        """Each series in their order, with the role of its colour."""
        ordered = sorted((self, *self.others), key=lambda each: each._style.place if each._style else 0)
        return [(each.review, each._style.color if each._style and self.others else "ink") for each in ordered]

    @property
    def _declaration(self) -> str:
        text, series = declaration(self.document), self.document.series
        return f"{series.name}: {text}" if text and series and self._style else text

    @property
    def _series_caption(self) -> str:
        if not isinstance(self.review, Several):
            return ""
        fits, fit = self.review.series.fits, self.result.resolved
        if not self.others:
            return f"The series “{fits.name(active_place(fits, self.projection.view))}”. {verdict_of(fits)}".strip()
        banded = self._bands and self.projection.view.confidence
        bands = f", with {percent(fit.level)} confidence bands" if banded else ""
        return f"{len(self.others) + 1:,} series: {model_name(fit)}{bands}. {verdict_of(fits)}".strip()

    def fit_shapes(self, frame: Frame, detail: float) -> list[Shape]:
        """`detail` is the pixels of a cloud's image for each of the frame's."""
        scene, cloud = self._with_cloud(self.projection.places, frame, detail, self.projection.view.color_by)
        return [*(s for each in self.others for s in each.fit_shapes(frame, detail)), *scene.fit_shapes(frame, cloud)]

    def residual_shapes(self, frame: Frame, detail: float) -> list[Shape]:
        scene, cloud = self._with_cloud(ResidualPlacing(self.projection).places, frame, detail)
        others = (shape for each in self.others for shape in each.residual_shapes(frame, detail))
        return [*others, *scene.residual_shapes(frame, cloud)]

    def cloud_outline(self) -> list[Shape]:
        """Enough of a cloud's points for the legend to name it and to keep clear of it."""
        count = len(self.document)
        if count <= MOST_SYMBOLS:
            return []
        x, y = self.projection.places(np.arange(0, count, count // MOST_SYMBOLS + 1))
        return [Marks(x, y, "dot", "point", 2.5, label="" if self._style else "Data")]

    def _with_cloud(self, places: Places, frame: Frame, detail: float, color_by: str = "") -> tuple[Scene, list[Shape]]:
        """The scene, and the image of the points if many are in view."""
        scene = self._scene
        if len(self.document) <= MOST_SYMBOLS:
            return scene, []
        shade = strength(self.result, color_by, *per_point(self.result, color_by)) if color_by else None
        flagged = scene.flagged if len(scene.flagged) > MOST_SYMBOLS else NO_ROWS
        cloud = draw_cloud(self.document, places, frame, detail, flagged=flagged, shade=shade)
        return (scene, [cloud.picture]) if cloud.picture else (replace(scene, symbol_rows=cloud.rows), [])
