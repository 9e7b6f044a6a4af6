"""The suspects, each with its reason, and below them the points that are excluded."""

import math
from functools import cache

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QModelIndex

from core.analysis.outliers.detection import explain
from core.arrays import NO_ROWS, Rows
from core.document.display import cell_text
from core.document.document import DELETED, INCLUDED
from core.formatting import counted
from gui.drawer.page import Page
from gui.state import points
from gui.state.findings import Findings
from gui.state.session import Change, Session
from gui.widgets.cells import number
from gui.widgets.controls import TIGHT, TextField, button, column, named, row
from gui.widgets.sheet import Sheet
from gui.widgets.sheet_model import Cell, number_heading
from gui.widgets.text import text_label

_EXPLAINED_TOGETHER = 32  # about a screenful, which costs little more than one
_SCORE_HINT = "The distance from the curve through the clean points, or from the neighbours, in standard deviations."


class Suspects(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._listed: Rows = NO_ROWS
        self._shown: tuple[object, ...] = ()
        self._linking = False
        self.table, self.verdict = Sheet("Suspect and excluded points", stretch=4), text_label(wrap=True)
        self.reason = named(TextField(placeholderText="Reason (optional)"), "Reason for excluding")
        self.exclude = button("Exclude", "Leave the selected points out of the fit.", self._exclude_selected)
        self.exclude_all = button("Exclude all", "Leave out every flagged point.", self._exclude_flagged)
        self.restore = button("Restore", "Put back the selected excluded points, or else all.", self._restore)
        actions = row(self.reason, self.exclude, self.exclude_all, self.restore)
        self.setLayout(column(self.verdict, self.table, actions, spacing=TIGHT))
        self.reason.returnPressed.connect(self.exclude.click)
        self.table.selectionModel().currentRowChanged.connect(self._choose)

    def refresh(self, change: Change) -> None:
        session, findings = self.session, self.session.fitter.findings
        self.exclude.setEnabled(len(points.included(session)) > 0)
        self.exclude_all.setEnabled(session.fitter.reviewed and len(session.fitter.flagged) > 0)
        self.restore.setEnabled(bool(session.fitter.refusal or (findings and len(findings.changes.excluded))))
        shown = findings, session.fitter.reviewed, session.fitter.refusal, session.fitter.stopped
        if shown != self._shown:
            self._shown = shown
            self._list(findings)
        lines = np.flatnonzero(self._listed == session.selection[0]) if len(session.selection) == 1 else NO_ROWS
        at = self.table.model().index(int(lines[0]), 0) if len(lines) else QModelIndex()
        self._linking = True
        flag = QItemSelectionModel.SelectionFlag
        self.table.selectionModel().setCurrentIndex(at, flag.ClearAndSelect | flag.Rows)
        self._linking = False

    def _list(self, findings: Findings | None) -> None:
        if findings is None:
            self._listed = NO_ROWS
            self.table.fill_rows([], [])
            self.verdict.setText(
                "There is no fit."
                if self.session.fitter.refusal
                else "Stopped."
                if self.session.fitter.stopped
                else "Looking for outliers…"
            )
            return
        result, outliers, suspects = findings.review.result, findings.review.outliers, findings.suspects
        listed = self._listed = np.concatenate([suspects, findings.changes.excluded])
        columns = result.inputs[0], result.output

        scores = np.append(outliers.scores, np.full(len(listed) - len(outliers.scores), math.nan))

        @cache
        def reasons(page: int) -> list[str]:
            lines = slice(page * _EXPLAINED_TOGETHER, (page + 1) * _EXPLAINED_TOGETHER)
            return explain(result, outliers, suspects[lines], scores[: len(suspects)][lines])

        def make(line: int) -> list[Cell]:
            at, score = int(listed[line]), scores[line]
            if line < len(suspects):
                why = Cell(reasons(line // _EXPLAINED_TOGETHER)[line % _EXPLAINED_TOGETHER])
            else:
                reason = result.document.reason(at)
                why = Cell(f"× excluded: {reason}" if reason else "× excluded", color="muted")
            values = [Cell(cell_text(each, each.values[at], 6), each.values[at]) for each in columns]
            known_as = result.document.row_number(at)
            return [Cell(str(known_as), known_as), *values, number(score, 3, _SCORE_HINT), why]

        titles = [number_heading(text) for text in ("Row", *(each.name for each in columns))]
        stale = not self.session.fitter.reviewed
        self.table.fill([*titles, number_heading("SD off", _SCORE_HINT), Cell("Why")], len(listed), make, stale)
        counts = {"possible outlier": len(outliers.rows), "influential point": len(suspects) - len(outliers.rows)}
        found = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
        found = f"{found}. Press N to step through them. " if found else ""
        self.verdict.setText(found + outliers.verdict or "No point stands out as an outlier.")

    def _choose(self, current: QModelIndex) -> None:
        if current.isValid() and not self._linking:
            points.show(self.session, int(self._listed[current.row()]))

    def _exclude_selected(self) -> None:
        points.exclude(self.session, points.included(self.session), self.reason.text())

    def _exclude_flagged(self) -> None:
        points.exclude(self.session, self.session.fitter.flagged, self.reason.text())

    def _restore(self) -> None:
        status, selection = self.session.document.status, self.session.selection
        chosen = selection[status.take(selection) != INCLUDED]
        points.include(self.session, chosen if len(chosen) else np.flatnonzero(status.array > DELETED))
