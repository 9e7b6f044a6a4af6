"""The one owner of the current document. Views send it edits, and redraw when it says what has changed."""

import time
from collections.abc import Callable
from dataclasses import replace
from enum import Enum, Flag, auto
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from core.arrays import NO_ROWS, Rows
from core.document import edits
from core.document.document import DELETED, Document
from core.document.history import History
from core.document.view import View
from core.errors import Refusal
from core.files.project import Project
from core.scene.projection import Projection
from gui.state.fitter import Fitter
from gui.state.what_if import WhatIf

BURST_SECONDS = 1.0  # repeats of one key or wheel within this time are one gesture


class Change(Flag):
    LOADED = auto()  # another table altogether
    DOCUMENT = auto()
    RESULT = auto()
    SELECTION = auto()
    HOVER = auto()
    GHOST = auto()
    VIEW = auto()
    RANGE = auto()


class Gesture(Enum):
    """What a drag in progress changes."""

    MOVE = auto()  # the selected points' values
    WEIGHT = auto()  # their weights
    SETTING = auto()  # the fit's settings


class Session(QObject):
    changed = Signal(Change)
    said = Signal(str, bool)  # a passing message, and whether it is a complaint
    sought = Signal(object)  # one row that should be brought into view
    entered = Signal(object)  # rows that were typed or pasted, and may lie anywhere

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.fitter = Fitter(self)
        self.what_if = WhatIf(self, self.fitter)
        self.document = self.fitter.document
        self.history = History(self.document)
        self.view = View()
        self.selection: Rows = NO_ROWS  # sorted
        self.hover: Rows = NO_ROWS  # one row or none
        self.gesture: Gesture | None = None  # the one in progress
        self.adding = False  # whether the next click on the plot adds to the model, as a peak
        self.projection = Projection(self.document, self.view, None)
        self._step_name = ""  # of the undo step that the gesture will become
        self._burst: tuple[Rows, float] = NO_ROWS, 0.0
        self.fitter.changed.connect(lambda: self._announce(Change.RESULT))
        self.what_if.changed.connect(lambda: self._announce(Change.GHOST))

    def load(self, project: Project) -> None:
        self.history, self.view, self.gesture = History(project.document), project.view, None
        self.selection = self.hover = NO_ROWS
        self._show(project.document, ~Change(0))

    @property
    def project(self) -> Project:
        return Project(self.history.document, self.view)

    @property
    def dragging_points(self) -> bool:
        """Whether a gesture is changing the selected points, and nothing else."""
        return self.gesture in (Gesture.MOVE, Gesture.WEIGHT)

    # Edits

    def apply(self, name: str, document: Document, burst: bool = False, select: Rows | None = None) -> None:
        """One undo step. In a `burst`, quick repeats on the same selection make one step together."""
        self.gesture, now = None, time.monotonic()
        merge = burst and self._burst[0] is self.selection and now - self._burst[1] < BURST_SECONDS
        self._burst = self.selection, now if burst else 0.0
        self.history.push(name, document, merge)
        if select is not None:
            self.selection, self.hover = select, NO_ROWS
        self._show(document, Change.SELECTION if select is not None else Change(0))

    def change_fit(self, name: str, burst: bool = False, **changes: Any) -> None:
        """Change settings, as a step of its own or as part of the gesture in progress."""
        document = edits.change_fit(self.document, **changes)
        if document.fit == self.document.fit:
            return
        if self.gesture and self._step_name == name:
            self.preview(document)
        else:
            self.apply(name, document, burst)

    def try_fit(self, name: str, burst: bool = False, **changes: Any) -> None:
        """The same for a typed value, which may be out of range."""
        try:
            self.change_fit(name, burst, **changes)
        except Refusal as refusal:
            self.complain(str(refusal))

    def begin(self, name: str, gesture: Gesture = Gesture.SETTING) -> None:
        """Start a gesture, which becomes one undo step of this name."""
        self.commit()
        self.gesture, self._step_name = gesture, name

    def preview(self, document: Document) -> None:
        if self.gesture:
            self._show(document)

    def preview_later(self, edit: Callable[[], Document]) -> None:
        def adopt(document: Document) -> None:
            self.document = document
            self._announce(Change.DOCUMENT | Change.RESULT)

        if self.gesture:
            self.fitter.follow_later(edit, adopt)

    def commit(self) -> None:
        start = self.history.document
        if self.document.same_rows(start) and self.document.fit == start.fit:
            self.cancel()
        elif self.gesture:
            self.apply(self._step_name, self.document)

    def cancel(self) -> None:
        if self.gesture:
            self.gesture = None
            self._show(self.history.document)

    def undo(self) -> None:
        self._travel(self.history.undo)

    def redo(self) -> None:
        self._travel(self.history.redo)

    def refit(self) -> None:
        self._show(self.document)

    def _travel(self, step: Callable[[], None]) -> None:
        if not self.gesture:
            step()
        self.gesture, self._burst = None, (NO_ROWS, 0.0)
        self._show(self.history.document)

    # What is looked at

    def select(self, rows: Rows) -> None:
        """`rows` are sorted."""
        rows = rows[: np.searchsorted(rows, len(self.document))]
        if not np.array_equal(rows, self.selection):
            self.commit()
            self.selection = rows
            self._announce(Change.SELECTION)

    def point_at(self, rows: Rows) -> None:
        if not np.array_equal(rows, self.hover):
            self.hover = rows
            self._announce(Change.HOVER)

    def change_view(self, **changes: Any) -> None:
        view = replace(self.view, **changes)
        if view != self.view:
            self.view = view
            self._announce(Change.RANGE if changes.keys() <= {"x_range", "y_range"} else Change.VIEW)

    def arm_adding(self, on: bool) -> None:
        if on != self.adding:
            self.adding = on
            self._announce(Change.VIEW)
            if on:
                self.say(f"Click on the plot where the new {self.document.fit.model.addable} should be.")

    def say(self, message: str) -> None:
        self.said.emit(message, False)

    def complain(self, message: str) -> None:
        self.said.emit(message, True)

    def _show(self, document: Document, change: Change = Change(0)) -> None:  # noqa: B008
        before, self.document = self.document, document
        self.adding = self.adding and bool(document.fit.model.addable)
        if document.status is not before.status:
            selection, self.hover = self._present(self.selection), self._present(self.hover)
            if selection is not self.selection:
                self.selection, change = selection, change | Change.SELECTION
        self.fitter.follow(document, bool(self.gesture))
        self._announce(change | Change.DOCUMENT | Change.RESULT)

    def _present(self, rows: Rows) -> Rows:
        kept = rows[: np.searchsorted(rows, len(self.document))]
        kept = kept[self.document.status.take(kept) != DELETED]
        return rows if len(kept) == len(rows) else kept

    def _announce(self, change: Change) -> None:
        old, result = self.projection, self.fitter.result
        if Change.VIEW in change or old.document is not self.document or old.result is not result:
            self.projection = Projection(self.document, self.view, result)
        if not self.dragging_points:  # the fit without them cannot change
            ghost = self.what_if.ghost
            self.what_if.follow(self.hover if len(self.hover) and len(self.selection) < 2 else self.selection)
            change |= Change.GHOST if ghost is not self.what_if.ghost else Change(0)
        self.changed.emit(change)
