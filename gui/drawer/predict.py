"""The Predict page: y from x, x from y, and how well the standards come back."""

import math
import re
from functools import partial

import numpy as np
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QPlainTextEdit

from core.analysis.calibration import back_calculate, detection_limits, solve_for
from core.analysis.predict import predict
from core.document.column import Column
from core.document.document import DELETED, INCLUDED
from core.errors import Refusal
from core.files.opening import read_value
from core.fitting.result import Result
from core.text.numbers import cell_text, short
from gui.drawer.page import Page
from gui.state.session import Change, Session
from gui.state.worker import Worker
from gui.widgets.cells import measured, number
from gui.widgets.controls import button, column, named, row
from gui.widgets.segments import Segments
from gui.widgets.sheet import Cell, Sheet, number_heading
from gui.widgets.text import plain

MOST_VALUES = 10_000
_MODES = {"y": "y from x", "x": "x from y", "standards": "Standards"}
Answer = tuple[list[Cell], list[list[Cell]]]


class PredictPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._texts = {"y": "", "x": ""}
        self._worker = Worker(self, "Predicting")
        self.tabs = Segments("Predict view", _MODES)
        self.values = named(QPlainTextEdit(tabChangesFocus=True), "Values to predict for")
        self.values.setFixedWidth(150)
        self.table, self.remark = Sheet("Predictions", stretch=None), plain(muted=True, wrap=True)
        self.copy = button("Copy table", "With every digit, for a spreadsheet.", self._copy)
        self.setLayout(column(row(self.tabs, 1, self.copy), row(self.values, self.table), self.remark, margin=6))
        self.tabs.show_key("y")
        self.tabs.chosen.connect(self._choose)
        self.values.textChanged.connect(self._typed)

    def _choose(self, mode: str) -> None:
        self.tabs.show_key(mode)
        self.values.setVisible(mode in self._texts)
        self.values.setPlainText(self._texts.get(mode, ""))
        self.values.setFocus()

    def _typed(self) -> None:
        if self.tabs.key in self._texts:
            self._texts[self.tabs.key] = self.values.toPlainText()
        self.refresh(Change.RESULT)

    def _copy(self) -> None:
        if self.table.table.rowCount() > 2 * MOST_VALUES:
            self.session.complain("That is too many rows to copy here. Use Edit ▸ Copy ▸ Points, or export them.")
        else:
            QGuiApplication.clipboard().setText(self.table.as_text())

    def refresh(self, change: Change) -> None:
        if Change.RESULT not in change:
            return
        fitter, mode = self.session.fitter, self.tabs.key
        result = fitter.result
        if result is None:
            self._refuse(Refusal("There is no fit to read."))
            return
        asked = "; ".join(each.name for each in result.inputs) if mode == "y" else result.output.name
        self.values.setPlaceholderText(f"Type or paste values of {asked}, one on each line")
        if not fitter.fresh or not fitter.warm:
            self.table.set_stale(True)
        elif mode == "standards":
            self._worker.cancel()
            self._asked.clear()
            self._show_standards(result)
        else:
            work = partial(_forward if mode == "y" else _backward, result, self._texts[mode])
            self.ask(self._worker, (mode, result, self._texts[mode]), work, partial(self._show, result), self._refuse)

    def _show(self, result: Result, answer: Answer) -> None:
        self.table.fill_rows(*answer)
        self.remark.setText(_limits(result) if self.tabs.key == "x" else "")

    def _refuse(self, refusal: Refusal) -> None:
        self.table.fill_rows([], [])
        self.remark.setText(f"⚠ {refusal}")

    def _show_standards(self, result: Result) -> None:
        if len(result.inputs) > 1:
            self._refuse(Refusal("Back-calculation needs a model with one input."))
            return
        status, (x, y) = result.document.status, (result.inputs[0], result.output)
        rows = np.flatnonzero(status.array != DELETED)
        pages: dict[int, tuple[np.ndarray, np.ndarray]] = {}

        def make(line: int) -> list[Cell]:
            at, (page, place) = int(rows[line]), divmod(line, 64)
            if page not in pages:
                pages[page] = back_calculate(result, rows[64 * page : 64 * page + 64])
            back, error = (float(values[place]) for values in pages[page])
            percent = Cell(f"{error:+.2f}".replace("-", "−") if math.isfinite(error) else "—", error)
            note = Cell("" if status[at] == INCLUDED else "excluded", color="muted")
            return [number(at + 1, 9), _cell(x, x.values[at]), _cell(y, y.values[at]), _cell(x, back), percent, note]

        titles = [
            *map(number_heading, ("Row", x.title, y.title)),
            number_heading("Back-calculated", "The x that the curve gives for this standard’s y."),
            number_heading("Error (%)", "How far that is from the standard’s own x."),
            Cell(""),
        ]
        self.table.fill(titles, len(rows), make)
        self.remark.setText(_limits(result))


def _cell(source: Column, value: float) -> Cell:
    return Cell(cell_text(source, value, 7) or "—", None if source.clock else value)


def _limits(result: Result) -> str:
    if (limits := detection_limits(result)) is None:
        return ""
    unit = f" {result.inputs[0].unit}".rstrip()
    return (
        f"Detection limit {short(limits.detection, 3)}{unit}, "
        f"quantitation limit {short(limits.quantitation, 3)}{unit}: "
        f"3.3 and 10 σ over the slope, where σ = {short(limits.sigma, 3)} is {limits.sigma_is}."
    )


def _parse(text: str, sources: tuple[Column, ...]) -> list[tuple[str, list[float] | None]]:
    """Each entry, with its values if it can be read. With one source, a row of values is as good as a column."""
    between = r"[\t;]|,\s+" if any(source.clock for source in sources) else r"[;,]?\s+|;"
    entries = [re.split(between, line.strip()) for line in text.splitlines() if line.strip()]
    if len(sources) == 1:
        entries = [[piece] for pieces in entries for piece in pieces if piece]
    if len(entries) > MOST_VALUES:
        raise Refusal(f"At most {MOST_VALUES:,} values can be read off at once.")
    parsed = []
    for pieces in entries:
        pieces = pieces[0].split(",") if len(pieces) == 1 < len(sources) else pieces
        values = [v for v in map(read_value, pieces, sources) if v is not None]
        parsed.append((" ".join(pieces), values if len(values) == len(sources) == len(pieces) else None))
    return parsed


def _unreadable(text: str, width: int, count: int = 1) -> list[Cell]:
    return [Cell(text), *[Cell("")] * (width - 2), Cell("not a number" if count == 1 else f"needs {count} numbers")]


def _forward(result: Result, text: str) -> Answer:
    entries, level = _parse(text, result.inputs), f"{100 * result.fit.level:g}%"
    titles = [*(number_heading(each.title) for each in result.inputs), number_heading(result.output.title)]
    for kind, hint in ("Curve", "Where the true curve lies."), ("New point", "Where one new point falls."):
        titles += [number_heading(f"{kind}: {level} from", hint), number_heading("to", hint)]
    titles.append(Cell(""))
    places = np.array([values or [math.nan] * len(result.inputs) for _, values in entries]).reshape(
        -1, len(result.inputs)
    )
    found, rows = predict(result, tuple(places.T)), []
    for line, (typed, values) in enumerate(entries):
        if values is None:
            rows.append(_unreadable(typed, len(titles), len(result.inputs)))
            continue
        y, reaches = found.y[line], (found.confidence[line], found.prediction[line])
        numbers = [y, *(y + side * reach for reach in reaches for side in (-1, 1))]
        cells = [measured(value, reaches[0] / 2)[0] for value in numbers]
        rows.append(
            [*map(_cell, result.inputs, values), *cells, Cell("outside the data’s range" * bool(found.outside[line]))]
        )
    return titles, rows


def _backward(result: Result, text: str) -> Answer:
    entries, x = _parse(text, (result.output,)), result.inputs[0]
    hint = "For one new reading of y, with the uncertainty of the curve."
    names = (result.output.title, x.title, "± Error", f"{100 * result.fit.level:g}% from", "to")
    titles = [*(number_heading(name, hint) for name in names), Cell("")]
    solved, rows = iter(solve_for(result, [values[0] for _, values in entries if values])), []
    for typed, values in entries:
        if values is None:
            rows.append(_unreadable(typed, len(titles)))
            continue
        roots, y = next(solved), _cell(result.output, values[0])
        if not len(roots.x):
            level = "level" in roots.note
            rows.append(
                [
                    y,
                    *[Cell("—", math.nan)] * 4,
                    Cell("every x fits" if level else "outside the calibrated range", hint=roots.note),
                ]
            )
        for count, (root, error) in enumerate(zip(roots.x, roots.se, strict=True), 1):
            value, low, high = (
                _cell(x, at) if x.clock else measured(at, error)[0]
                for at in (root, root - result.reach * error, root + result.reach * error)
            )
            note = Cell(f"root {count} of {len(roots.x)}" * (len(roots.x) > 1))
            rows.append([y, value, measured(root, error)[1], low, high, note])
    return titles, rows
