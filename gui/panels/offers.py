"""Other columns and tables of the file, as small plots. They show only where there is a choice."""

from collections.abc import Callable, Collection, Hashable, Sequence
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from core.document.document import INCLUDED, Document
from core.document.naming import likely_sigma
from core.progress import checkpoint
from core.series.suggestion import runs_of
from gui.state.session import Change, Session
from gui.state.worker import Worker
from gui.widgets.controls import TIGHT, column, flat_button, named, row
from gui.widgets.keys import modifier_name
from gui.widgets.text import text_label
from gui.widgets.thumbnail import Offer, Sketch, Thumbnail

_ADDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
_FEW_COLUMNS = 6  # among more, a σ that is offered as y does no harm


class _Card(Thumbnail):
    adding = False  # whether the last click was meant to add to the choice

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.adding = bool(event.modifiers() & _ADDING)
        super().mousePressEvent(event)


class Offers(QWidget):
    """A page of cards at a time, so that a thousand offers cost no more than a few."""

    chosen = Signal(object)  # an offer's key
    toggled = Signal(object)  # the same, to be added to the choice or taken from it
    turned = Signal()

    def __init__(self, caption: str, rows: int, across: int) -> None:
        super().__init__()
        self._keys: Sequence[Any] = ()
        self._describe: Callable[[Any], Offer] = {}.__getitem__
        self._marked: Collection[Hashable] = ()
        self._first = 0
        self.cards = [_Card(caption) for _ in range(rows * across)]
        self.earlier, self.later = flat_button("◂", "The previous ones."), flat_button("▸", "The next ones.")
        self._count, label = text_label(muted=True), text_label(caption, muted=True)
        label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        grid = QGridLayout()
        grid.setSpacing(3)
        for place, card in enumerate(self.cards):
            grid.addWidget(card, *divmod(place, across))
            card.clicked.connect(partial(self._click, place))
        for turn, name, step in (self.earlier, "Previous page", -1), (self.later, "Next page", 1):
            turn.setAccessibleName(name)
            turn.clicked.connect(partial(self._turn, step))
        top = row(label, self.earlier, self._count, self.later, spacing=0)
        top.setStretch(0, 1)
        self.setLayout(column(top, grid, spacing=TIGHT))
        self.hide()

    @property
    def page(self) -> Sequence[Offer]:
        return list(map(self._describe, self._keys[self._first : self._first + len(self.cards)]))

    def offer(self, offers: Sequence[Offer], marked: Hashable) -> None:
        by_key = {each.key: each for each in offers}
        self.offer_keys(list(by_key), by_key.__getitem__, marked)

    def offer_keys(self, keys: Sequence[Any], describe: Callable[[Any], Offer], marked: Hashable) -> None:
        """Other keys than before open at the page of the marked one."""
        if keys != self._keys:
            place = keys.index(marked) if marked in keys else 0
            self._first = place - place % len(self.cards)
        self._keys, self._describe = keys, describe
        self.mark([marked])
        self.setVisible(len(keys) > 1)

    def mark(self, keys: Collection[Hashable]) -> None:
        self._marked, page, count = keys, self.page, len(self._keys)
        for card in self.cards[len(page) :]:
            card.hide()
        for card, offer in zip(self.cards, page, strict=False):
            named(card, offer.title, offer.hint).setText(offer.title)
            card.setChecked(offer.key in keys)
            if offer.picture:
                card.show_picture(offer.picture)
            card.show()
        self._count.setText(f"{self._first // len(self.cards) + 1}/{-(-count // len(self.cards))}")
        self.earlier.setEnabled(self._first > 0)
        self.later.setEnabled(self._first + len(self.cards) < count)
        for widget in self.earlier, self._count, self.later:
            widget.setVisible(count > len(self.cards))

    def _turn(self, step: int) -> None:
        self._first += step * len(self.cards)
        self.mark(self._marked)
        self.turned.emit()

    def _click(self, place: int) -> None:
        card = self.cards[place]
        adding, card.adding = card.adding, False
        (self.toggled if adding else self.chosen).emit(self.page[place].key)
        self.mark(self._marked)


class ColumnOffers(Offers):
    """The columns that could be y, each against the present x."""

    def __init__(self, session: Session) -> None:
        title = f"y ({modifier_name('Ctrl')}-click for several)"
        super().__init__(title, rows=2, across=2)  # three across would leave no room for a name
        self._session, self._worker = session, Worker(self)
        self._shown: object = None
        self._sigma = ""
        self.turned.connect(self._draw)
        session.changed.connect(self._refresh)

    def _refresh(self, change: Change) -> None:
        document, fit = self._session.table, self._session.table.fit
        if Change.DOCUMENT not in change or self._session.gesture:
            return
        if change & (Change.LOADED | Change.NAMES):
            few = 1 < len(document.source.responses) <= _FEW_COLUMNS
            self._shown, self._sigma = None, likely_sigma(document) if few else ""
        taken = {*fit.x, *fit.own_x, fit.group, self._sigma, *fit.weight_columns}
        if taken != self._shown:
            self._shown = taken
            names = [name for name in document.source.responses if name not in taken] if len(fit.x) == 1 else []
            self.offer_keys(names, lambda name: Offer(name, name, f"Fit {name} against {fit.x[0]}."), fit.y)
            self._draw()
        self.mark(fit.outputs or [fit.y])

    def _draw(self) -> None:
        for card in self.cards:
            card.show_picture(None)
        self._worker.cancel()
        if not self.isHidden():
            self._worker.submit(partial(_pictures, self._session.table, self.page), self._show_pictures)

    def _show_pictures(self, pictures: list[Sketch]) -> None:
        for card, picture in zip(self.cards, pictures, strict=False):
            card.show_picture(picture)


def _pictures(document: Document, offers: Sequence[Offer]) -> list[Sketch]:
    included, runs, pictures = document.status.array == INCLUDED, runs_of(document), []
    for offer in offers:
        checkpoint()
        x = np.where(included, document.column(runs.get(offer.title, document.fit.x[0])).values.array, np.nan)
        pictures.append(Sketch.of(x, document.column(offer.title).values.array))
    return pictures
