"""Which columns are fitted, and how the points are weighted."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QGridLayout, QMenu, QToolButton, QWidget

from core.document import edits
from core.document.document import Document
from core.document.naming import sources_of
from core.document.settings import WEIGHTINGS_BY_COLUMN
from core.errors import Refusal
from core.formatting import shortened
from core.scene.means import MEANS
from core.series.suggestion import outputs_settings
from core.text.models import WEIGHTING_NAMES
from gui.dialogs.prompts import ask_text
from gui.panels.errors_in_x import ErrorsInX
from gui.panels.offers import ColumnOffers, Offers
from gui.panels.series_choice import SeriesChoice
from gui.state.session import Change, Session
from gui.widgets.columns import ColumnChoice, column_titles
from gui.widgets.controls import Choice, check, column, flat_button, row
from gui.widgets.text import heading, menu_text, text_label

# Keys that no column can have, since names are stripped.
_FORMULA, _NEW = " formula", " new"
_LONGEST_LIST = 119  # letters, in the line that names several inputs or y columns


class DataPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._numeric: dict[str, str] = {}
        self.x_column, self.y_column = ColumnChoice("x column"), ColumnChoice("y column")
        self.weighting = Choice(
            "Weights", WEIGHTING_NAMES, "How much each point counts. Known σ gives error bars and χ²."
        )
        self.weight_column = ColumnChoice("Column of weights or σ")
        self._weight_label, self._others = text_label(), text_label(muted=True, wrap=True)
        self.more_x = self._several("Several inputs", self._toggle_input, lambda: session.table.fit.x)
        self.more_y = self._several("Several y columns", self._toggle_output, self._outputs)
        self.rescale = check(
            "Noise from the scatter",
            "Use σ only as relative weights, and estimate the noise from the residuals. Off, σ is taken as known.",
            lambda on: session.change_fit("Rescale errors", rescale=on),
        )
        self.carry = check(
            "Carry σ through the formula",
            "On, σ belongs to the measured column inside y’s formula. Off, it is already that of the formula’s value.",
            lambda on: session.change_fit("Carry σ", carry_sigma=on),
        )
        self.series, self._series_label = SeriesChoice(session), text_label("Series")
        self.means, self._means_label = Choice("Replicates drawn as", MEANS), text_label("Draw")
        self.means.chosen.connect(lambda key: session.change_view(means=key))
        grid = QGridLayout()
        grid.setSpacing(5)
        lines = [
            (text_label("x"), row(self.x_column, self.more_x, spacing=2)),
            (text_label("y"), row(self.y_column, self.more_y, spacing=2)),
            (self._series_label, row(self.series)),
            (self._means_label, row(self.means)),
            (text_label("Weights"), row(self.weighting)),
            (self._weight_label, row(self.weight_column)),
        ]
        for number, (label, controls) in enumerate(lines):
            grid.addWidget(label, number, 0)
            grid.addLayout(controls, number, 1)
        self.tables, self.columns = Offers("Tables in the file", rows=1, across=2), ColumnOffers(session)
        parts = ErrorsInX(session), self._others, self.rescale, self.carry, self.columns, self.tables
        self.setLayout(column(heading("Data"), grid, *parts, spacing=4))
        self.columns.chosen.connect(lambda name: self._use_outputs("Change y", session.table, (name,)))
        self.columns.toggled.connect(self._toggle_output)
        self.x_column.chosen.connect(partial(self._choose, self._use_x))
        self.y_column.chosen.connect(partial(self._choose, self._use_y))
        self.weight_column.chosen.connect(partial(self._choose, self._use_weights))
        self.weighting.chosen.connect(self._choose_weighting)
        session.changed.connect(self.refresh)

    def refresh(self, change: Change) -> None:
        document, fit = self._session.table, self._session.table.fit
        self.means.show_key(self._session.view.means)
        if Change.DOCUMENT not in change or self._session.gesture:
            return
        active = self._session.split.series[self._session.active]
        x, y = active.x[0][0], active.y[0]
        self.series.refresh()
        self._numeric = column_titles(document, (*fit.x, x, y, fit.weight_column))
        by_column = bool(fit.weight_columns)
        for choice, key in (self.x_column, x), (self.y_column, y), (self.weight_column, fit.weight_column):
            new = {_NEW: "New column"} if choice is self.weight_column else {}
            choice.offer(self._numeric | {_FORMULA: "Formula…"} | new)
            choice.show_key(key)
        self.weighting.show_key(fit.weighting)
        self._weight_label.setText("σ" if fit.weighting == "sigma" else "w")
        others = [
            f"{kind}: {', '.join(n)}" for kind, n in (("Inputs", fit.x), ("y columns", fit.outputs)) if len(n) > 1
        ]
        self._others.setText("\n".join(shortened(line, _LONGEST_LIST) for line in others))
        self.rescale.setChecked(fit.rescale)
        self.carry.setChecked(fit.carry_sigma)
        for widget, shown in (
            (self._weight_label, by_column),
            (self.weight_column, by_column),
            (self._series_label, len(document) > 0),
            (self.series, len(document) > 0),
            (self._means_label, bool(fit.replicates)),
            (self.means, bool(fit.replicates)),
            (self._others, bool(others)),
            (self.more_x, len(self._numeric) > 2),
            (self.more_y, len(self._numeric) > 2),
            (self.rescale, fit.has_sigma),
            (self.carry, fit.weighting == "sigma" and bool(document.column(fit.y).formula)),
        ):
            widget.setVisible(shown)

    def _choose(self, use: Callable[[Document, str], None], key: str) -> None:
        session = self._session

        def use_formula(text: str) -> None:
            if not text.strip():
                raise Refusal("Type a formula, such as ln(counts).")
            use(*edits.with_column(session.table, text))

        if key == _FORMULA:
            names = ", ".join(each.name for each in session.table.columns[:12] if each.numeric and not each.formula)
            ask_text(
                self, "Formula", f"A formula of the columns, such as ln(counts) or T^2.\nColumns: {names}", use_formula
            )
        elif key == _NEW:
            use(*self._new_weights(session.table.fit.weighting))
        else:
            use(session.table, key)
        self.refresh(Change.DOCUMENT)

    def _change(self, name: str, document: Document, **changes: object) -> None:
        changed = edits.change_fit(document, **changes)
        if changed.fit != self._session.table.fit:
            self._session.apply(name, changed)

    def _use_inputs(self, document: Document, names: tuple[str, ...]) -> None:
        if names != document.fit.x:
            # A period or a width in the old column's unit means nothing in the new one.
            self._change("Change x", edits.for_other_x(document), x=names, own_x=())

    def _use_x(self, document: Document, name: str) -> None:
        fit, active = document.fit, self._session.split.series[self._session.active]
        if fit.own_x:
            own_x = tuple(name if y in active.y else x for y, x in zip(fit.outputs, fit.own_x, strict=True))
            self._change("Change x", document, x=own_x[:1], own_x=own_x)
        else:
            self._use_inputs(document, tuple(dict.fromkeys([name, *fit.x[1:]])))

    def _use_y(self, document: Document, name: str) -> None:
        series = self._session.split.series
        if name in document.fit.outputs:
            self._session.activate(next((place for place, each in enumerate(series) if name in each.y), 0))
        else:
            self._use_outputs("Change y", document, (name,))

    def _use_outputs(self, step: str, document: Document, outputs: tuple[str, ...]) -> None:
        self._change(step, document, **outputs_settings(document, outputs))

    def _use_weights(self, document: Document, name: str) -> None:
        self._change("Change weights", document, weight_column=name)

    def _choose_weighting(self, weighting: str) -> None:
        document, fit = self._session.table, self._session.table.fit
        name = fit.weight_column
        if weighting in WEIGHTINGS_BY_COLUMN and not name:
            taken = {
                source
                for used in (*fit.x, fit.y, *fit.outputs, *fit.own_x)
                for source in (used, *sources_of(document, used))
            }
            after = [each.name for each in document.columns[document.columns.index(document.column(fit.y)) :]]
            spare = sorted((each for each in self._numeric if each not in taken), key=lambda each: each not in after)
            document, name = (document, spare[0]) if spare else self._new_weights(weighting)
        self._change("Change weights", document, weighting=weighting, weight_column=name)

    def _new_weights(self, weighting: str) -> tuple[Document, str]:
        session, result = self._session, self._session.fitter.result
        if weighting == "weight":
            return edits.with_filled_column(session.table, "w", 1.0)
        scatter = result.rmse if result else 0.0
        session.say("Every σ starts at the present scatter. Type the real ones in the Points table.")
        return edits.with_filled_column(session.table, "σ", float(f"{scatter:.1g}") or 1.0)

    def _outputs(self) -> tuple[str, ...]:
        return self._session.table.fit.outputs or (self._session.table.fit.y,)

    def _toggle_input(self, name: str) -> None:
        document = self._session.table
        if inputs := _toggled(document.fit.x, name):
            self._use_inputs(document, inputs)

    def _toggle_output(self, name: str) -> None:
        document = self._session.table
        if outputs := _toggled(self._outputs(), name):
            self._use_outputs("Change series", document, outputs)

    def _several(self, name: str, toggle: Callable[[str], None], chosen: Callable[[], tuple[str, ...]]) -> QToolButton:
        more, menu = flat_button("+", f"{name}: tick the columns to fit together."), QMenu(self)
        more.setAccessibleName(name)
        more.setMenu(menu)
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)

        def fill() -> None:
            menu.clear()
            for key, title in self._numeric.items():
                action = menu.addAction(menu_text(title), partial(toggle, key))
                action.setCheckable(True)
                action.setChecked(key in chosen())

        menu.aboutToShow.connect(fill)
        return more


def _toggled(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    return tuple(each for each in names if each != name) if name in names else (*names, name)
