"""The Predict page: y from x, x from y, and how well the standards come back."""

import math
from functools import partial

import numpy as np
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QPlainTextEdit

from core.analysis.calibration import Roots, back_calculate, detection_limits, extrapolate, solve_for
from core.analysis.predict import predict
from core.arrays import Floats
from core.document.column import Column
from core.document.document import DELETED, INCLUDED
from core.errors import Refusal
from core.files.entries import MOST_ENTRIES, Entries, read_entries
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

_MODES = {"y": "y from x", "x": "x from y", "standards": "Standards"}
_KEPT_IN = {"y": "wanted_x", "x": "unknowns"}  # in the view, so that a project saves them
Answer = tuple[list[Cell], list[list[Cell]]]


class PredictPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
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
        self.values.setVisible(mode in _KEPT_IN)
        self.refresh(Change.VIEW)
        self.values.setFocus()

    def _typed(self) -> None:
        if self.tabs.key in _KEPT_IN:
            self.session.look(**{_KEPT_IN[self.tabs.key]: self.values.toPlainText()})

    def _copy(self) -> None:
        if self.table.table.rowCount() > 2 * MOST_ENTRIES:
            self.session.complain("That is too many rows to copy here. Use Edit ▸ Copy ▸ Points, or export them.")
        else:
            QGuiApplication.clipboard().setText(self.table.as_text())

    def refresh(self, change: Change) -> None:
        if not change & (Change.RESULT | Change.VIEW):
            return
        fitter, mode = self.session.fitter, self.tabs.key
        result, text = fitter.result, getattr(self.session.view, _KEPT_IN[mode]) if mode in _KEPT_IN else ""
        if text != self.values.toPlainText():
            self.values.setPlainText(text)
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
            work = partial(_forward if mode == "y" else _backward, result, text)
            self.ask(self._worker, (mode, result, text), work, partial(self._show, result), self._refuse)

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
        pages: dict[int, tuple[Floats, Floats]] = {}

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


def _labelled(entries: Entries, titles: list[Cell], answers: list[list[list[Cell]] | None]) -> Answer:
    """One or more rows for each entry, after its label if any has one. None stands for an unreadable entry."""
    count = entries.values.shape[1]
    problem = [*[Cell("")] * (len(titles) - 2), Cell("not a number" if count == 1 else f"needs {count} numbers")]
    skip = not any(entries.labels)
    rows = [
        [Cell(label), *cells][skip:]
        for label, typed, answer in zip(entries.labels, entries.typed, answers, strict=True)
        for cells in answer or [[Cell(typed), *problem]]
    ]
    return [Cell("Label"), *titles][skip:], rows


def _forward(result: Result, text: str) -> Answer:
    entries, level = read_entries(text, result.inputs), f"{100 * result.fit.level:g}%"
    titles = [*(number_heading(each.title) for each in result.inputs), number_heading(result.output.title)]
    for kind, hint in ("Curve", "Where the true curve lies."), ("New point", "Where one new point falls."):
        titles += [number_heading(f"{kind}: {level} from", hint), number_heading("to", hint)]
    found = predict(result, tuple(entries.values.T))

    def answer(line: int) -> list[list[Cell]]:
        y, reaches = found.y[line], (found.confidence[line], found.prediction[line])
        numbers = [y, *(y + side * reach for reach in reaches for side in (-1, 1))]
        cells = [measured(value, reaches[0] / 2)[0] for value in numbers]
        note = Cell("outside the data’s range" * bool(found.outside[line]))
        return [[*map(_cell, result.inputs, entries.values[line]), *cells, note]]

    readable = [np.isfinite(values).all() for values in entries.values]
    return _labelled(entries, [*titles, Cell("")], [answer(n) if ok else None for n, ok in enumerate(readable)])


def _backward(result: Result, text: str) -> Answer:
    entries, x = read_entries(text, (result.output,)), result.inputs[0]
    hint = "For one new reading of y, with the uncertainty of the curve."
    names = (result.output.title, x.title, "± Error", f"{100 * result.fit.level:g}% from", "to")
    readings = entries.values[:, 0].tolist()
    solved = iter(solve_for(result, [reading for reading in readings if math.isfinite(reading)]))

    def answer(roots: Roots) -> list[list[Cell]]:
        y, why, note = _cell(result.output, roots.y), roots.note, ""
        if "level" in why:
            note = "every x fits"
        elif why:
            roots, note = extrapolate(result, roots.y), "outside the calibrated range"
        rows = []
        for count, (root, error) in enumerate(zip(roots.x, roots.se, strict=True), 1):
            places = root, root - result.reach * error, root + result.reach * error
            value, low, high = (_cell(x, at) if x.clock else measured(at, error)[0] for at in places)
            which = f"root {count} of {len(roots.x)}" * (len(roots.x) > 1)
            rows.append([y, value, measured(root, error)[1], low, high, Cell(note or which, hint=why)])
        return rows or [[y, *[Cell("—", math.nan)] * 4, Cell(note, hint=why)]]

    answers = [answer(next(solved)) if math.isfinite(reading) else None for reading in readings]
    return _labelled(entries, [*(number_heading(name, hint) for name in names), Cell("")], answers)
