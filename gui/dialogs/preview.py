"""How a file is read, with every choice open to change."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QFormLayout, QPlainTextEdit, QSpinBox, QWidget

from core.document.display import cell_text
from core.errors import Refusal
from core.files.importing import Ambiguous, ReadOptions, Table
from gui.state.worker import Worker
from gui.widgets.controls import Choice, column, dialog_buttons, named, row
from gui.widgets.sheet import Sheet
from gui.widgets.sheet_model import Cell, number_heading
from gui.widgets.text import heading, text_label

_AUTOMATIC = {"": "Automatic"}
_CHOICES = {
    "sheet": ("Sheet", {}),
    "table": ("Table", {}),
    "separator": (
        "Separator",
        {"comma": "Comma", "semicolon": "Semicolon", "tab": "Tab", "bar": "Bar", "space": "Spaces"},
    ),
    "decimal": ("Decimal mark", {"point": "Point: 1.5", "comma": "Comma: 1,5"}),
    "dates": ("Dates", {"dmy": "Day first: 31/12/2024", "mdy": "Month first: 12/31/2024", "ymd": "Year first"}),
    "header": ("Column names", {"yes": "In a header row", "no": "None"}),
}
_VALUES: dict[str, Callable[[str], Any]] = {"table": int, "header": lambda key: key == "yes"}


class PreviewDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        name: str,
        read: Callable[[ReadOptions], Table],
        lines: Callable[[int], list[str]],
        options: ReadOptions,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Read {name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.options, self._read = options, read
        self._worker, self._raw_worker = Worker(self), Worker(self)
        self.choices = {key: Choice(label, _AUTOMATIC | offered) for key, (label, offered) in _CHOICES.items()}
        self.skip = named(QSpinBox(maximum=1_000_000, value=options.skip or 0), "Lines to skip")
        self._form = QFormLayout()
        for key, choice in self.choices.items():
            choice.setMinimumWidth(190)
            choice.chosen.connect(partial(self._choose, key))
            self._form.addRow(text_label(_CHOICES[key][0]), choice)
        self._form.addRow(text_label("Lines to skip"), self.skip)
        self.raw = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "The file’s first lines")
        self.raw.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.raw.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.table, self.message = Sheet("The table as read", None), text_label(wrap=True)
        self.buttons, self._open = dialog_buttons("Open")
        views = column(heading("The file"), self.raw, heading("As read"), self.table)
        body = row(column(self._form, 1), views, spacing=14)
        body.setStretch(1, 1)
        self.setLayout(column(self.message, body, self.buttons, margin=12, spacing=10))
        self.resize(880, 540)
        for key in "sheet", "table":
            self._form.setRowVisible(self.choices[key], False)
        self.skip.valueChanged.connect(lambda count: self._reread(skip=count or None))
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.finished.connect(self._worker.cancel)
        self._raw_worker.submit(partial(lines, 200), self._show_lines)
        self._reread()

    def _show_lines(self, lines: list[str]) -> None:
        numbered = (f"{number:>3}  {line[:400]}" for number, line in enumerate(lines, 1))
        self.raw.setPlainText("\n".join(numbered) or "A spreadsheet has no lines of text to show.")

    def _choose(self, key: str, chosen: str) -> None:
        changes = {key: _VALUES.get(key, str)(chosen) if chosen else None}
        self._reread(**changes, **({"table": None} if key == "sheet" else {}))

    def _reread(self, **changes: Any) -> None:
        self.options = replace(self.options, **changes)
        self._show_options()
        self._open.setEnabled(False)
        self.table.set_stale(True)
        self.message.setText("Reading…")
        self._worker.submit(partial(self._read, self.options), self._show_table, self._show_refusal)

    def _show_options(self) -> None:
        for key, choice in self.choices.items():
            value = getattr(self.options, key)
            choice.show_key("" if value is None else ("no", "yes")[value] if key == "header" else str(value))

    def _show_table(self, table: Table) -> None:
        offered = {
            "sheet": {name: name for name in table.sheets},
            "table": {str(n): t for n, t in enumerate(table.tables, 1)},
        }
        for key, options in offered.items():
            self.choices[key].offer(_AUTOMATIC | options)
            self._form.setRowVisible(self.choices[key], len(options) > 1)
        self._show_options()
        columns = [
            (number, each) for number, each in enumerate(table.columns) if each.labels is not None or each.numeric
        ]

        def make(line: int) -> list[Cell]:
            cells = []
            for number, each in columns:
                if each.labels is not None:
                    cells.append(Cell(str(each.labels[line]), color="muted"))
                elif unread := table.unreadable.get((line, number)):
                    cells.append(
                        Cell(f"⚠ {unread}", hint=f"“{unread}” cannot be read, and is left empty.", color="curve")
                    )
                else:
                    cells.append(Cell(cell_text(each, each.values[line]), each.values[line]))
            return cells

        roles = {table.x: "x: ", table.y: "y: "}
        titles = [number_heading(roles.get(number, "") + each.title) for number, each in columns]
        self.table.fill(titles, len(table.columns[0].values), make)
        self.message.setText("\n".join([table.summary, *(note.text for note in table.notes)]))
        self._open.setEnabled(True)

    def _show_refusal(self, refusal: Refusal) -> None:
        self.table.fill_rows([], [])
        advice = ""
        if isinstance(refusal, Ambiguous):
            advice = f" Choose under “{_CHOICES[refusal.option][0]}”."
            self.choices[refusal.option].setFocus()
        self.message.setText(f"⚠ {refusal}{advice}")
