"""The Compare page: error against size and λ, the pinned fits side by side, and suggested models."""

import math
from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtWidgets import QAbstractItemView

from core.analysis.calibration import total_percent_error
from core.analysis.compare import SIZE_SETTING, Score, f_test, ridge_path, score, size_path, suggest
from core.document.document import Document
from core.document.settings import Fit
from core.errors import Refusal
from core.fitting.result import Result
from core.scene.paths import Chart, ridge_charts, size_chart, size_of
from core.scene.shapes import Axis
from core.text.glossary import METRICS
from core.text.models import model_name
from core.text.numbers import short
from gui.drawer.page import Page
from gui.plot.small import CurvePlot
from gui.state import fits
from gui.state.session import Change, Session
from gui.state.worker import Worker
from gui.widgets.cells import metric_cell, number
from gui.widgets.controls import button, column, holder, row
from gui.widgets.sheet import Sheet
from gui.widgets.sheet_model import Cell, number_heading
from gui.widgets.text import plain

_SIZE_NAMES = {"degree": "Degree", "harmonics": "Harmonics", "centers": "Centres"}
_COLUMNS = {
    "effective_parameters": "Parameters",
    "rmse": "RMSE",
    "loo_rmse": "Leave-one-out",
    "aicc": "AICc",
    "bic": "BIC",
}
_F_HINT = "Against the present fit, where one contains the other: the chance that the extra terms gain so much by luck."
_PERCENT_HINT = "The standards’ percentage errors, summed. Unlike RMSE, it can be compared between weightings."
Tested = tuple[Score, tuple[float, float] | None, float]  # with the F test, and the sum of percentage errors


class ComparePage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._charts: dict[CurvePlot, Chart] = {}
        self._charted: dict[CurvePlot, Result] = {}
        self._sizes: list[Score] = []
        self._tabled: list[Fit] = []
        self._suggested: list[Score] = []
        self._suggested_for: Document | None = None
        self._worker, self._suggester = Worker(self, "Comparing fits"), Worker(self, "Trying models")
        self.by_size = CurvePlot("Error against the model’s size", "Click to adopt a size. The ring predicts best.")
        self.by_ridge = CurvePlot("Error against λ", "Click to adopt a λ. The ring predicts best.")
        self.paths = CurvePlot("Coefficient paths", "Each coefficient, on the penalty’s scale. Click to adopt a λ.")
        self.by_size.vertical = self.by_ridge.vertical = Axis("RMSE", log=True)
        self.by_ridge.horizontal = self.paths.horizontal = Axis("λ", log=True)
        self.paths.vertical = Axis("Coefficients")
        self.pinned, self.suggestions = Sheet("Pinned fits"), Sheet("Suggested models")
        for sheet in self.pinned, self.suggestions:
            sheet.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self._key = plain("╌ training   ━ leave-one-out", muted=True)
        self._advice = plain(muted=True, wrap=True)
        self.overlay = button("Overlay", "Pin the present fit at a range of sizes.", self.overlay_sizes)
        self.suggest = button(
            "Suggest a model", "Rank all three families by how well they predict.", self.suggest_model
        )
        self.use = button("Use", "Make the chosen fit the present one.", lambda: self._with_chosen(fits.adopt))
        self.unpin = button("Unpin", "Take the chosen fit off the plot.", lambda: self._with_chosen(fits.unpin))
        self.unpin_all = button("Unpin all", "", lambda: fits.unpin(session, *session.document.pinned))
        pin = button("Pin this fit", "Keep it on the plot while you try others.", lambda: fits.pin(session))
        parts = {
            "Errors": holder(row(self.by_size, self.by_ridge, self.paths, spacing=2)),
            "Pinned": holder(row(self.pinned, column(pin, self.use, self.unpin, self.unpin_all, 1, spacing=4))),
            "Suggested": holder(column(self._advice, self.suggestions, spacing=4)),
        }
        self.tabs, stack = self.parts("Compare view", parts)
        self.setLayout(column(row(self.tabs, 1, self._key, 1, self.overlay, self.suggest), stack, margin=6))
        self.by_size.picked.connect(self._adopt_size)
        self.by_ridge.picked.connect(self._adopt_ridge)
        self.paths.picked.connect(self._adopt_ridge)
        self.pinned.activated.connect(self.use.click)
        for signal in self.suggestions.clicked, self.suggestions.activated:
            signal.connect(lambda index: fits.adopt(session, self._suggested[index.row()].fit))

    def overlay_sizes(self) -> None:
        fits.pin(self.session, *fits.size_range(self.session))
        self.tabs.chosen.emit("Pinned")

    def suggest_model(self) -> None:
        self._suggested_for = None
        self.tabs.chosen.emit("Suggested")

    def refresh(self, change: Change) -> None:
        if Change.RESULT not in change:
            return
        session, fitter = self.session, self.session.fitter
        sizes, name = fits.size_range(session), _SIZE_NAMES[SIZE_SETTING.get(session.document.fit.kind, "degree")]
        self.overlay.setVisible(len(sizes) > 1)
        if len(sizes) > 1:
            self.overlay.setText(
                f"Overlay {name.lower().removesuffix('s')}s {size_of(sizes[0]):g} to {size_of(sizes[-1]):g}"
            )
        self._key.setVisible(self.tabs.key == "Errors")
        self.by_size.horizontal = Axis(name, whole=True)
        result = fitter.result if fitter.fresh and fitter.flags_current else None
        if self.tabs.key == "Errors":
            self._show_charts()
            if result:
                self.ask(self._worker, ("charts", result), partial(self._chart, result), self._take_chart)
        elif self.tabs.key == "Pinned":
            self._ask_for_table(result)
        else:
            self._ask_for_suggestions()

    # Errors

    def _chart(self, result: Result) -> Iterator[tuple[Result, dict[CurvePlot, Chart], list[Score] | None]]:
        try:
            yield result, dict(zip((self.by_ridge, self.paths), ridge_charts(ridge_path(result)), strict=True)), None
        except Refusal:
            yield result, {}, None
        scores = size_path(result)
        yield result, {self.by_size: size_chart(scores)} if scores else {}, scores

    def _take_chart(self, answer: tuple[Result, dict[CurvePlot, Chart], list[Score] | None]) -> None:
        result, charts, scores = answer
        for plot in (self.by_ridge, self.paths) if scores is None else (self.by_size,):
            self._charts.pop(plot, None)
            self._charted[plot] = result
        self._charts |= charts
        self._sizes = self._sizes if scores is None else scores
        self._show_charts()

    def _show_charts(self) -> None:
        session, result = self.session, self.session.fitter.result
        for plot in self.by_size, self.by_ridge, self.paths:
            chart = self._charts.get(plot)
            current = self._charted.get(plot) is result or (bool(session.gesture) and session.fitter.flags_current)
            if result is None or chart is None:
                waiting = result is not None and not current
                plot.show_shapes([], message="Working…" if waiting else "Nothing to compare for this model.")
            else:
                setting = (
                    size_of(result.resolved) if plot is self.by_size else math.log10(result.resolved.ridge or 1e-300)
                )
                plot.show_shapes(chart.marked(setting), chart.ranges, faint=not current)

    def _adopt_size(self, size: float) -> None:
        fit = self.session.document.fit
        if self._sizes and self._sizes[0].fit.kind == fit.kind:
            nearest, key = min(self._sizes, key=lambda each: abs(size_of(each.fit) - size)), SIZE_SETTING[fit.kind]
            self.session.change_fit(f"Change {_SIZE_NAMES[key].lower()}", **{key: getattr(nearest.fit, key)})

    def _adopt_ridge(self, ridge: float) -> None:
        self.session.change_fit("Change ridge λ", ridge=float(f"{ridge:.2g}"), bayes=False)

    # Pinned fits

    def _ask_for_table(self, result: Result | None) -> None:
        fitter, pinned = self.session.fitter, self.session.document.pinned
        for each in self.use, self.unpin, self.unpin_all:
            each.setEnabled(bool(pinned))
        others = {fit: fitter.pinned.get(fit) for fit in pinned}

        def percent(of: Result) -> float:
            return (
                total_percent_error(of)
                if any(fit.weighting != fitter.document.fit.weighting for fit in pinned)
                else math.nan
            )

        def work() -> list[tuple[Fit, Tested | None]]:
            assert result is not None
            tested = [(fit, (score(r), f_test(r, result), percent(r)) if r else None) for fit, r in others.items()]
            return [(result.fit, (score(result), None, percent(result))), *tested]

        if not self.session.gesture:
            self.pinned.set_stale(True)
        if result and all(each is None or fitter.pin_is_fresh(fit) for fit, each in others.items()):
            self.ask(self._worker, ("table", result, *others.values(), fitter.findings), work, self._show_table)
        elif fitter.refusal:
            self._show_table([(self.session.document.fit, None), *((fit, None) for fit in pinned)])

    def _show_table(self, entries: list[tuple[Fit, Tested | None]]) -> None:
        self._tabled, rows = [fit for fit, _ in entries], []
        weightings = any(tested and math.isfinite(tested[2]) for _, tested in entries)
        for place, (fit, tested) in enumerate(entries):
            name = model_name(tested[0].resolved if tested else fit)
            name += f" ({fit.y})" * (fit.y != entries[0][0].y)
            title = (
                Cell(f"━ {name}", color=f"pin{(place - 1) % 5}")
                if place
                else Cell(f"━ {name} (present)", color="curve")
            )
            f, p = tested[1] if tested and tested[1] else (math.nan, math.nan)
            test = Cell(short(p, 2), p, f"F = {short(f)}\n{_F_HINT}") if math.isfinite(p) else Cell("", p, _F_HINT)
            last = number(tested[2] if tested else math.nan, 3, _PERCENT_HINT) if weightings else test
            rows.append([title, *_score_cells(tested[0] if tested else None), last])
        self.pinned.fill_rows(
            [*_headings(), number_heading(*(("Σ |error| %", _PERCENT_HINT) if weightings else ("F test p", _F_HINT)))],
            rows,
        )

    def _with_chosen(self, act: Callable[[Session, Fit], None]) -> None:
        if (line := self.pinned.currentIndex().row()) > 0:
            act(self.session, self._tabled[line])
        else:
            self.session.say("Choose a pinned fit in the table first.")

    # Suggestions

    def _ask_for_suggestions(self) -> None:
        document, before = self.session.document, self._suggested_for
        data = {"x", "y", "weighting", "weight_column", "intercept", "robust"}
        same = before and before.same_rows(document) and not before.fit.differences(document.fit) & data
        if not same and not self.session.gesture:
            self._suggested_for = document
            self.suggestions.set_stale(True)
            self._advice.setText("Trying polynomials, Fourier series and radial bases…")
            self._suggester.submit(partial(suggest, document), self._show_suggestions, self._refuse_suggestions)

    def _show_suggestions(self, scores: list[Score]) -> None:
        self._suggested = scores
        rows = [
            [Cell(("     " if n else "★ ") + model_name(s.resolved)), *_score_cells(s)] for n, s in enumerate(scores)
        ]
        self.suggestions.fill_rows(_headings(), rows)
        self._advice.setText("★ is the simplest model that predicts as well as the best. Click one to use it.")

    def _refuse_suggestions(self, refusal: Refusal) -> None:
        self._show_suggestions([])
        self._advice.setText(str(refusal))


def _headings() -> list[Cell]:
    return [Cell("Model"), *(number_heading(title, METRICS[key].meaning) for key, title in _COLUMNS.items())]


def _score_cells(scored: Score | None) -> list[Cell]:
    values = (scored.parameters, scored.rmse, scored.loo_rmse, scored.aicc, scored.bic) if scored else [math.nan] * 5
    return [metric_cell(key, value) for key, value in zip(_COLUMNS, values, strict=True)]
