"""The series that are drawn behind the active one."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QObject, QPointF

from core.arrays import NO_ROWS, Rows
from core.document.document import Document
from core.records import replace
from core.scene.cloud import MOST_SYMBOLS, Cloud, draw_cloud
from core.scene.projection import Projection
from core.scene.scene import Scene
from core.scene.series import MOST_BANDS
from core.scene.shapes import Frame, Shape
from core.solver import distributions
from gui.plot.points_plot import PICK_RADIUS
from gui.state.session import Session
from gui.state.worker import Worker


class OtherSeries:
    """Their shapes stay the same list until they change, so that the plot can keep them as an image."""

    def __init__(self, parent: QObject, session: Session, redraw: Callable[[], None]) -> None:
        self._session, self._redraw, self._worker = session, redraw, Worker(parent)
        self._clouds: dict[Document, Cloud] = {}
        self._asked: object = None
        self._key: object = None
        self._shapes: Sequence[Shape] = ()

    def forget(self) -> None:
        self._worker.cancel()
        self._clouds, self._asked, self._key, self._shapes = {}, None, None, ()

    def _projection(self, place: int) -> Projection:
        session = self._session
        view = replace(session.view, sticks=False, basis=False, apart=False, draws=False, size_by="", color_by="")
        return Projection(session.split[place], view, session.fitter.series.result(place))

    def shapes(self, frame: Frame, ratio: float) -> Sequence[Shape]:
        session, series = self._session, self._session.fitter.series
        states = [(p, session.split[p], series.result(p), series.is_fresh(p)) for p in session.others]
        key = states and (states, frame, session.view, series.review, distributions.is_loaded(), *self._clouds.values())
        if key != self._key:
            self._key = key
            self._ask_for_clouds(frame, ratio)
            self._shapes = [shape for place in session.others for shape in self._shapes_of(place, frame)]
        return self._shapes

    def _shapes_of(self, place: int, frame: Frame) -> list[Shape]:
        session, series, projection = self._session, self._session.fitter.series, self._projection(place)
        document, review = projection.document, series.review and series.review.reviews.get(place)
        flagged = np.sort(review.outliers.rows) if review and review.result.document is document else NO_ROWS
        scene = Scene(
            projection, self._symbol_rows(document), flagged=flagged, fresh=series.is_fresh(place),
            bands=distributions.is_loaded() and len(session.others) < MOST_BANDS, style=session.styles[place],
        )  # fmt: skip
        cloud = self._clouds.get(document)
        return scene.fit_shapes(frame, [cloud.picture] if cloud and cloud.picture else [])

    def _symbol_rows(self, document: Document) -> Rows:
        if len(document) <= MOST_SYMBOLS:
            return np.arange(len(document))
        return self._clouds[document].rows if document in self._clouds else NO_ROWS

    def _ask_for_clouds(self, frame: Frame, ratio: float) -> None:
        crowded = [each for each in map(self._projection, self._session.others) if len(each.document) > MOST_SYMBOLS]
        asked = frame, [each.document for each in crowded]
        if not crowded or asked == self._asked:
            return
        self._asked = asked

        def done(clouds: dict[Document, Cloud]) -> None:
            self._clouds = clouds
            self._redraw()

        self._worker.submit(
            lambda: {each.document: draw_cloud(each.document, each.places, frame, ratio) for each in crowded},
            done,
            patient=True,
        )

    @np.errstate(all="ignore")
    def nearest(self, frame: Frame, at: QPointF, ratio: float, within: float) -> tuple[int, int] | None:
        """The series and the row of the nearest point that is `within` so many pixels of the pointer."""
        found, place = None, frame.place(at.x(), at.y())
        for index in self._session.others if frame.holds(*place) else ():
            projection = self._projection(index)
            cloud = self._clouds.get(projection.document)
            rows = cloud.near(*place, round(PICK_RADIUS * ratio)) if cloud else self._symbol_rows(projection.document)
            x, y = projection.places(rows)
            distances = np.nan_to_num(np.hypot(frame.pixel_x(x) - at.x(), frame.pixel_y(y) - at.y()), nan=np.inf)
            if distances.min(initial=np.inf) < within:
                found, within = (index, int(rows[np.argmin(distances)])), float(distances.min())
        return found

    def within(self, box: Frame) -> tuple[int, Rows] | None:
        """The series with the most symbols in a box, and their rows."""
        found = []
        for projection, place in ((self._projection(place), place) for place in self._session.others):
            rows = self._symbol_rows(projection.document)
            found.append((place, rows[box.holds(*projection.places(rows))]))
        return max((each for each in found if len(each[1])), key=lambda each: len(each[1]), default=None)
