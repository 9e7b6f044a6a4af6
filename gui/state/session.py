"""The one owner of the current document. Views send it edits, and redraw when it says what has changed.

`document` is the active series, and `table` holds all of them. With one series they are the same.
"""

import time
from collections.abc import Callable
from enum import Enum, Flag, auto
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QObject, Signal

from core.arrays import NO_ROWS, Rows
from core.document import edits
from core.document.document import DELETED, Document
from core.document.history import History
from core.document.renaming import is_renamed
from core.document.states import for_new_outputs
from core.document.view import View
from core.errors import Refusal
from core.files.project import Project
from core.records import replace
from core.scene.projection import Projection
from core.scene.series import MOST_IN_LEGEND, Style, among_others, share_axes, styles_of
from core.series.renaming import view_after_renaming
from core.series.split import Split, identity
from gui.state.fitter import Fitter
from gui.state.what_if import WhatIf
from gui.state.worker import gui_priority

BURST_SECONDS = 1.0  # repeats of one key or wheel within this time are one gesture


class Change(Flag):
    LOADED = auto()  # another table altogether
    SERIES = auto()  # another series of it, whose rows are others
    NAMES = auto()  # the same table, with other names or units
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
        self.split, self.active = Split(self.document), 0
        self.styles: list[Style] = []  # of the series, where several share the plot
        self.others: list[int] = []  # those drawn besides the active one
        self._edited: WeakKeyDictionary[Document, str] = WeakKeyDictionary()  # the series that led to each table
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
        self._show_split(project.split, ~Change(0))

    @property
    def table(self) -> Document:
        return self.split.table

    @property
    def committed(self) -> Document:
        """The document without the gesture in progress."""
        return self.split[self.active]

    @property
    def project(self) -> Project:
        return Project(self.history.document, self.view)

    @property
    def dragging_points(self) -> bool:
        """Whether a gesture is changing the selected points, and nothing else."""
        return self.gesture in (Gesture.MOVE, Gesture.WEIGHT)

    # Edits

    def apply(self, name: str, document: Document, burst: bool = False, select: Rows | None = None) -> None:
        """One undo step. In a `burst`, quick repeats on the same selection make one step together.

        The document is one series, or else the whole table.
        """
        try:
            split = self._with(document)
        except Refusal as refusal:
            self.complain(str(refusal))
            return
        self.gesture, now = None, time.monotonic()
        merge = burst and self._burst[0] is self.selection and now - self._burst[1] < BURST_SECONDS
        self._burst = self.selection, now if burst else 0.0
        self.history.push(name, split.table, merge)
        if select is not None:
            self.selection, self.hover = select, NO_ROWS
        self._show_split(split, Change.SELECTION if select is not None else Change(0))

    def _with(self, document: Document) -> Split:
        if is_renamed(self.table, document):
            return Split(document)
        if document.series is None:
            return self.split.changed_to(for_new_outputs(document, self.table.fit))
        if document.series.name not in self.split.places:
            raise Refusal("That series is gone, so nothing was changed.")
        split = self.split.edited(self.split.places[document.series.name], document)
        if not split.table.same_rows(self.table):
            self._edited[split.table] = document.series.name
        return split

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
        start = self.committed
        if self.document.same_rows(start) and self.document.fit == start.fit:
            self.cancel()
        elif self.gesture:
            self.apply(self._step_name, self.document)

    def cancel(self) -> None:
        if self.gesture:
            self.gesture = None
            self._show(self.committed)

    def undo(self) -> None:
        self._travel(self.history.undo)

    def redo(self) -> None:
        self._travel(self.history.redo)

    def refit(self) -> None:
        self._show(self.document)

    def _travel(self, step: Callable[[], None]) -> None:
        """The series whose points change is brought into view."""
        before = self.table
        if not self.gesture:
            step()
        self.gesture, self._burst, table = None, (NO_ROWS, 0.0), self.history.document
        if table is not before and (name := self._edited.get(before if step == self.history.undo else table)):
            self.view = replace(self.view, series=name)
        self._show_split(self.split.changed_to(table))

    # What is looked at

    def activate(self, place: int, select: Rows = NO_ROWS) -> None:
        if place != self.active and 0 <= place < len(self.split):
            self.commit()
            self.view = replace(self.view, series=self.split.series[place].name)
            self._show_split(self.split)
            self.select(select)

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
            restyled, self.view = view.hidden != self.view.hidden, view
            if restyled:
                self._style_series()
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

    def _show_split(self, split: Split, change: Change = Change(0)) -> None:  # noqa: B008
        if is_renamed(self.table, split.table) and Change.LOADED not in change:
            self.view, change = view_after_renaming(self.view, self.split, split), change | Change.NAMES
        self.split, self.active = split, split.places.get(self.view.series, 0)
        if identity(self.committed) != identity(self.document):
            self.selection = self.hover = NO_ROWS
            change |= Change.SERIES | Change.SELECTION
        if (name := split.series[self.active].name) in self.view.hidden:
            self.view = replace(self.view, hidden=tuple(each for each in self.view.hidden if each != name))
        self._style_series()
        self._show(self.committed, change)

    def _style_series(self) -> None:
        together = share_axes(self.split) and len(self.split) <= MOST_IN_LEGEND
        self.styles = styles_of(self.split, self.view, self.active) if together else []
        self.others = [style.place for style in self.styles if style.quiet and not style.hidden]

    def _show(self, document: Document, change: Change = Change(0)) -> None:  # noqa: B008
        before, self.document = self.document, document
        self.adding = self.adding and bool(document.fit.model.addable)
        if document.status is not before.status:
            selection, self.hover = self._present(self.selection), self._present(self.hover)
            if selection is not self.selection:
                self.selection, change = selection, change | Change.SELECTION
        self.fitter.follow(document, bool(self.gesture), self.split, self.active)
        self._announce(change | Change.DOCUMENT | Change.RESULT)

    def _present(self, rows: Rows) -> Rows:
        kept = rows[: np.searchsorted(rows, len(self.document))]
        kept = kept[self.document.status.take(kept) != DELETED]
        return rows if len(kept) == len(rows) else kept

    def _announce(self, change: Change) -> None:
        gui_priority.claim()
        old, result = self.projection, self.fitter.result
        if self.gesture and Change.VIEW not in change:
            if old.document is not self.document or old.result is not result:
                self.projection = replace(old, document=self.document, result=result)
        elif change & (Change.VIEW | Change.DOCUMENT) or old.result is not result:
            self.projection = Projection(self.document, self.view, result)
            if self.styles:
                self.projection = among_others(self.projection, self.split, self.others)
        if not self.dragging_points:  # the fit without them cannot change
            ghost = self.what_if.ghost
            self.what_if.follow(self.hover if len(self.hover) and len(self.selection) < 2 else self.selection)
            change |= Change.GHOST if ghost is not self.what_if.ghost else Change(0)
        self.changed.emit(change)
