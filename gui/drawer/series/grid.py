"""Every series' fit as a small plot. Only those in view are painted, so a thousand cost no more than a dozen."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QRectF, QSize, QStringListModel, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFrame, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from core.document.document import INCLUDED, Document
from core.document.view import View
from core.fitting.result import Result
from core.progress import checkpoint
from core.scene.projection import Projection
from core.series.fits import SeriesFits
from gui.drawer.page import Page
from gui.state.query import Query
from gui.state.session import Change, Session
from gui.state.worker import gui_priority
from gui.theme import STALE_OPACITY, colors_for
from gui.widgets.controls import column, named
from gui.widgets.sheet_model import Index, Role
from gui.widgets.text import tip
from gui.widgets.thumbnail import Card, Sketch, paint_card

_CURVE_STEPS = 40
_CARD = 5.2, 3.9  # lines of text
_Key = tuple[Document, Result | None, bool, bool]  # all that a picture depends on


class _Cards(QStringListModel):
    """Qt keeps the names too, since it asks for their number several times for each card."""

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self.names: list[str] = []
        self.pictures: dict[_Key, Sketch] = {}
        self._in_order: list[Sketch] = []
        self.stale = False

    def list_series(self, names: list[str]) -> None:
        if names != self.names:
            self.names, self._in_order = names, []
            self.setStringList(names)

    def show_pictures(self, pictures: dict[_Key, Sketch] | None) -> None:
        if pictures is not None:
            self.pictures, self._in_order = pictures, list(pictures.values())

    def card(self, place: int) -> Card:
        series, name = self._session.fitter.series, self.names[place]
        doubt = "check" if series.doubts.get(name) else ""
        note = "no fit" if series.drafts and place in series.drafts.refusals else doubt
        picture = self._in_order[place] if place < len(self._in_order) else None
        return Card(name, picture, note, checked=place == self._session.active)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        name = self.names[index.row()]
        doubt = self._session.fitter.series.doubts.get(name, "")
        texts = {
            Role.DisplayRole: name,
            Role.AccessibleDescriptionRole: doubt,
            Role.ToolTipRole: tip(f"{name}\n{doubt}".strip()),
        }
        return texts.get(Role(role))


class _CardPainter(QStyledItemDelegate):
    def __init__(self, view: QListView, cards: _Cards) -> None:
        super().__init__(view)
        self._view, self._cards = view, cards

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(*(round(lines * self._view.fontMetrics().height()) for lines in _CARD))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        gui_priority.claim()
        card = self._cards.card(index.row())._replace(lit=bool(option.state & QStyle.StateFlag.State_MouseOver))
        painter.save()
        painter.setOpacity(STALE_OPACITY if self._cards.stale else 1)
        paint_card(painter, QRectF(option.rect), card, colors_for(self._view.palette()))
        painter.restore()


class GridPart(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.cards, self.view = _Cards(self, session), named(QListView(), "Fits of all the series")
        view = self.view
        view.setObjectName("fits")
        view.setModel(self.cards)
        view.setItemDelegate(_CardPainter(view, self.cards))
        view.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        view.setFlow(QListView.Flow.LeftToRight)
        view.setWrapping(True)
        view.setResizeMode(QListView.ResizeMode.Adjust)
        view.setUniformItemSizes(True)
        view.setFrameShape(QFrame.Shape.NoFrame)
        view.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        view.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        view.selectionModel().selectionChanged.connect(self._open_chosen)
        self._query = Query(self, session, "Drawing the series", self.cards.show_pictures)  # it outlasts a series
        self._query.changed.connect(lambda: self.refresh(Change.RESULT))
        self._shown: object = None
        self.setFocusProxy(view)
        self.setLayout(column(view))

    def _open_chosen(self) -> None:
        for index in self.view.selectedIndexes():
            self.session.activate(index.row())

    def refresh(self, change: Change) -> None:
        session, series, cards = self.session, self.session.fitter.series, self.cards
        if session.gesture:
            return
        cards.list_series(list(session.split.places))
        fits = series.fits if series.is_current(series.fits) or session.table.fit.share else series.drafts
        if fits and series.is_current(fits):
            view = View(log_x=session.view.log_x, log_y=session.view.log_y)
            self._query.ask((fits, view), partial(_pictures, fits, view, cards.pictures))
        cards.stale = not (series.is_current(fits) and self._query.current)
        if self.view.currentIndex().row() != session.active:
            self.view.setCurrentIndex(cards.index(session.active))
        if (shown := (cards.stale, id(cards.pictures), series.review, session.active)) != self._shown:
            self._shown = shown
            self.view.viewport().update()


def _pictures(fits: SeriesFits, view: View, known: dict[_Key, Sketch]) -> dict[_Key, Sketch]:
    pictures = {}
    for place, document in enumerate(fits.split):
        checkpoint()
        result = fits.results.get(place)
        key = document, result, view.log_x, view.log_y
        pictures[key] = known.get(key) or _picture(Projection(document, view, result))
    return pictures


@np.errstate(all="ignore")
def _picture(projection: Projection) -> Sketch:
    x, y = projection.places()
    x = np.where(projection.document.status.array == INCLUDED, x, np.nan)
    if projection.result is None or not np.isfinite(x).any():
        return Sketch.of(x, y)
    steps = np.linspace(np.nanmin(x), np.nanmax(x), _CURVE_STEPS)
    curve = projection.result.predict(projection.inputs_at(projection.horizontal.value(steps)))
    return Sketch.of(x, y, (steps, projection.vertical.place(curve)))
