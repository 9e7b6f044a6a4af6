"""Every model drawn fitted to the user's points, best first. The pictures fill in as the fits arrive."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QSizePolicy, QWidget

from core.analysis.selection.scores import Score
from core.analysis.selection.trials import (
    MOST_TRIED,
    Trial,
    as_good_as_the_best,
    for_all_points,
    models_to_try,
    ranked,
    thinned,
    try_model,
)
from core.errors import Refusal
from core.fitting.points import sample_of
from core.formatting import counted, short
from core.models.model import Model
from core.scene.projection import Projection
from core.text.notes import warnings_of
from gui.state.session import Change, Session
from gui.state.worker import Worker
from gui.widgets.controls import WIDE, button, column, holder, named, row
from gui.widgets.text import heading, text_label
from gui.widgets.thumbnail import Sketch, Thumbnail

_ACROSS = 6
_CARD_SIZE = 11.5, 6.2  # in lines of text
_HELP_LINES = 4
_CURVE_STEPS = 300
_ADVICE = "Point at a model to read about it, and click to use it. ★ is the simplest that predicts as well as the best."


class Gallery(QFrame):
    chosen = Signal(object)  # a model
    typing_wanted = Signal()

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)  # or a click on More… to close it would open it again
        named(self, "Gallery of models").setObjectName("gallery")
        self._session, self._worker = session, Worker(self)
        self.cards: dict[str, Thumbnail] = {}
        self.order: list[str] = []  # the kinds on show
        self._models: dict[str, Model] = {}
        self._scores: dict[str, Score | None] = {}  # of those that have been tried
        self._grid = QGridLayout()
        self._grid.setSpacing(4)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._sheet = holder(self._grid)
        self._sheet.installEventFilter(self)
        self.status, self.help = text_label(muted=True), text_label(wrap=True)
        self.help.setFixedHeight(_HELP_LINES * self.fontMetrics().lineSpacing())
        self.help.setAlignment(Qt.AlignmentFlag.AlignTop)
        own = button("Type a formula…", "Any formula, with no starting values.", self._type)
        top = row(heading("Models, fitted to your points"), self.status, 1, own, spacing=WIDE)
        self.setLayout(column(top, self._sheet, self.help, margin=WIDE))
        session.changed.connect(self._changed)

    def open_beside(self, widget: QWidget) -> None:
        projection, fit = self._session.projection, self._session.document.fit
        models = models_to_try(fit)
        self._models, self._scores = {model.kind: model for model in models}, {}
        for model in models:
            card = self.cards.get(model.kind) or self._add_card(model.kind)
            card.setText(model.name)
            card.setChecked(model.kind == fit.model.kind)
            card.note = ""
            card.show_picture(None)
            card.setAccessibleDescription(model.help)
        for kind, card in self.cards.items():
            card.setVisible(kind in self._models)
        self.order = []
        self._arrange()
        self.help.setText(_ADVICE)
        self._show_progress()
        self._place_beside(widget)
        self.show()
        self._worker.submit(partial(_trials, projection, models), self._take, self._refused)

    def _place_beside(self, widget: QWidget) -> None:
        room, line = widget.screen().availableGeometry(), self.fontMetrics().height()
        self.adjustSize()
        size = self.size()
        size.setWidth(round(_ACROSS * _CARD_SIZE[0] * line))
        size.setHeight(round(-(-len(self.order) // _ACROSS) * _CARD_SIZE[1] + _HELP_LINES + 4) * line)
        self.resize(size.boundedTo(room.size()))
        wanted = widget.mapToGlobal(QPoint(widget.width() + 6, -self.height() // 4))
        self.move(
            max(min(wanted.x(), room.right() - self.width()), room.left()),
            max(min(wanted.y(), room.bottom() - self.height()), room.top()),
        )

    def _add_card(self, kind: str) -> Thumbnail:
        self.cards[kind] = card = Thumbnail(self._models[kind].name)
        card.setParent(self._sheet)
        card.setToolTip("")  # its help shows under the cards
        card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        card.clicked.connect(lambda: self._choose(kind))
        card.installEventFilter(self)
        return card

    def _choose(self, kind: str) -> None:
        self.hide()
        self.chosen.emit(for_all_points(self._models[kind], self._session.document))

    def _type(self) -> None:
        self.hide()
        self.typing_wanted.emit()

    def _take(self, arrived: tuple[Trial, Sketch]) -> None:
        trial, picture = arrived
        kind, best = trial.model.kind, trial.best
        card = self.cards[kind]
        self._models[kind], self._scores[kind] = trial.model, best
        card.note = "no fit" if best is None else "doubtful" if best.doubtful else ""
        card.setAccessibleDescription(f"{trial.model.help}\n{_verdict(trial)}")
        card.show_picture(picture)
        if card.underMouse():
            self._explain(card)
        self._show_progress()
        self._arrange()
        self._name_cards()

    def _refused(self, refusal: Refusal) -> None:
        self.status.setText(str(refusal))

    def _show_progress(self) -> None:
        left, many = len(self._models) - len(self._scores), len(self._session.document) > MOST_TRIED
        done = f"Best first, on a sample of up to about {MOST_TRIED:,} points" if many else "Best first"
        self.status.setText(f"{left} to go…" if left else done)

    def _ranking(self) -> list[Score]:
        return ranked([each for each in self._scores.values() if each])

    def _name_cards(self) -> None:
        """The star waits for the last fit."""
        ranking = self._ranking()
        judged = len(self._scores) == len(self._models) and as_good_as_the_best(ranking)
        for each in ranking:
            model = each.fit.model
            title = _title(model)
            self.cards[model.kind].setText(f"★ {title}" if judged and each is ranking[0] else title)

    def _arrange(self) -> None:
        fitted = [each.fit.model.kind for each in self._ranking()]
        order = [*fitted, *sorted((kind for kind in self._models if kind not in fitted), key=self._scores.__contains__)]
        if pointed := next((kind for kind in self.order if self.cards[kind].underMouse()), None):
            order.remove(pointed)  # it must not move from under the pointer
            order.insert(self.order.index(pointed), pointed)
        if order == self.order:
            return
        self.order, before = order, None
        for card in self.cards.values():
            self._grid.removeWidget(card)
        for place, kind in enumerate(order):
            self._grid.addWidget(card := self.cards[kind], *divmod(place, _ACROSS))
            if before:
                self.setTabOrder(before, card)
            before = card

    def _explain(self, card: Thumbnail) -> None:
        self.help.setText(f"{card.text()}: {card.accessibleDescription()}")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(watched, Thumbnail) and event.type() in (QEvent.Type.Enter, QEvent.Type.FocusIn):
            self._explain(watched)
        elif event.type() == QEvent.Type.Leave and watched is self._sheet:
            self._arrange()
            self.help.setText(_ADVICE)
        return False

    def _changed(self, change: Change) -> None:
        if Change.DOCUMENT in change:
            self.hide()

    def hideEvent(self, event: QHideEvent) -> None:
        self._worker.cancel()


def _trials(projection: Projection, models: list[Model]) -> Iterator[tuple[Trial, Sketch]]:
    document = thinned(projection.document)
    for model in models:
        trial = try_model(document, model)
        yield trial, _picture(Projection(document, projection.view, None), trial)


@np.errstate(all="ignore")
def _picture(projection: Projection, trial: Trial) -> Sketch:
    """On the main plot's axes. With several inputs, observed against predicted."""
    document, across, up = projection.document, projection.horizontal, projection.vertical
    result = trial.results[trial.best] if trial.best else None
    points = sample_of(document, result.fit if result else document.fit).used()
    x, y = across.place(points.x[0]), up.place(points.y)
    if result is None or not np.isfinite(x).any():
        return Sketch.of(x, y)
    if len(result.inputs) > 1:
        ends = np.array(points.y_range)
        return Sketch.of(result.predict(points.x), points.y, (ends, ends))
    steps = np.linspace(np.nanmin(x), np.nanmax(x), _CURVE_STEPS)
    return Sketch.of(x, y, (steps, up.place(result.predict((across.value(steps),)))))


def _title(model: Model) -> str:
    """With the size that was found best, if the model has one."""
    if model.typed:
        return model.title
    if (size := model.values.get(model.size_setting)) is None:
        return model.name
    return f"{model.name}, {model.settings()[model.size_setting].label.lower()} {size}"


def _verdict(trial: Trial) -> str:
    if (best := trial.best) is None:
        return f"No fit. {trial.refusal}"
    size = counted(round(best.parameters), "parameter")
    doubts = warnings_of(trial.results[best])[:1] if best.doubtful else []
    return " ".join([f"{size}; leave-one-out error {short(best.loo_rmse, 3)}.", *doubts])
