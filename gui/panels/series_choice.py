"""The control that says what the series are."""

import numpy as np
from PySide6.QtCore import Signal

from core.arrays import Floats
from core.document import edits
from core.document.column import Column
from core.document.document import Document
from core.series.suggestion import outputs_settings, replicate_names, runs_of, runs_settings
from gui.state.session import Session
from gui.widgets.controls import Choice

# Keys that no column can have, since names are stripped.
_ONE, _COLUMNS, _REPLICATES, _FILES, _PASTE = "", " columns", " replicates", " files", " paste"
_EXAMINED_COLUMNS = 50
_HINT = "Fit groups, runs or files each with its own curve, and compare them."


class SeriesChoice(Choice):
    files_wanted = Signal()
    paste_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__("Series", hint=_HINT)
        self._session = session
        self._examined: object = None
        self._groupings: list[str] = []
        self.chosen.connect(self._choose)

    def refresh(self) -> None:
        table, fit = self._session.table, self._session.table.fit
        if table.source is not self._examined:
            self._examined = table.source
            self._groupings = [column.name for column in table.columns[:_EXAMINED_COLUMNS] if _could_group(column)]
        groupings = [name for name in (*self._groupings, fit.group) if name and name not in (*fit.x, fit.y)]
        options = {_ONE: "One series"} | {name: f"By {name}" for name in groupings}
        taken = {*fit.x, *self._groupings}
        if fit.outputs or len(set(table.source.responses[: len(taken) + 2]) - taken) > 1:  # two that are free will do
            options |= {_COLUMNS: "Each y column", _REPLICATES: "y are replicates"}
        self.offer(options | ({_FILES: "Add files…", _PASTE: "Add from clipboard"} if len(table) else {}))
        self.show_key(fit.group or (_REPLICATES if fit.replicates else _COLUMNS if fit.outputs else _ONE))

    def _choose(self, key: str) -> None:
        session, table = self._session, self._session.table
        if key in (_FILES, _PASTE):
            (self.files_wanted if key == _FILES else self.paste_wanted).emit()
        elif (changed := edits.change_fit(table, **self._settings(table, key))).fit != table.fit:
            session.apply("Change series", changed)
        self.refresh()

    def _settings(self, table: Document, key: str) -> dict[str, object]:
        fit, active = table.fit, self._session.split.series[self._session.active]
        if key == _ONE:
            return {"group": "", "outputs": (), "share": (), "x": active.x[0], "y": active.y[0]}
        if key not in (_COLUMNS, _REPLICATES):
            return {"group": key}
        settings: dict[str, object] = {}
        if not (outputs := fit.outputs):
            taken = {*fit.x, *fit.weight_columns, *self._groupings}
            settings = runs_settings(table, runs_of(table)) or outputs_settings(
                table, tuple(name for name in table.source.responses if name not in taken)
            )
            outputs = edits.change_fit(table, **settings).fit.outputs
        return settings | {"replicates": replicate_names(table, outputs) if key == _REPLICATES and outputs else ()}


def _could_group(column: Column) -> bool:
    """Text, or numbers that come again and again."""
    head = column.values.parts[0][~np.isnan(column.values.parts[0])]
    return column.labels is not None or (not column.formula and 0 < 2 * _count_distinct(head) <= len(head))


def _count_distinct(values: Floats) -> int:
    """np.unique would import numpy.ma, which adds 15 ms to a launch."""
    ordered = np.sort(values)
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + bool(len(values))
