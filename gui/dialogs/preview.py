"""Read as…: the file with its table marked, to be corrected by pointing, and what comes of it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from core.document.display import cell_text
from core.document.source import Span
from core.errors import Refusal
from core.files.importing import Ambiguous, Data, ReadOptions, Table
from core.files.importing.preview import Preview, preview
from core.records import replace
from gui.dialogs.file_view import FileView
from gui.state.worker import Worker
from gui.widgets.controls import Choice, button, check, column, dialog_buttons, holder, row
from gui.widgets.sheet import Sheet
from gui.widgets.sheet_model import Cell, number_heading
from gui.widgets.text import heading, text_label, tip
from gui.widgets.thumbnail import Sketch, Thumbnail

_AUTOMATIC = {"": "Automatic"}
_CHOICES = {
    "sheet": ("Sheet", {}),
    "table": ("Table", {}),
    "separator": (
        "Separator",
        {"comma": "Comma", "semicolon": "Semicolon", "tab": "Tab", "bar": "Bar", "space": "Spaces"},
    ),
    "decimal": ("Decimal mark", {"point": "Point: 1.5", "comma": "Comma: 1,5", "both": "Both: 1.5 and 2,5"}),
    "dates": ("Dates", {"dmy": "Day first: 31/12/2024", "mdy": "Month first: 12/31/2024", "ymd": "Year first"}),
    "header": ("Column names", {"yes": "In a header row", "no": "None"}),
}
_SWITCHES = {
    "transpose": ("Transpose", "The series run along the rows."),
    "unwrap": ("Unwrap into one series", "The cells are one series, wrapped over the lines."),
    "keep_all": ("Keep totals and codes", "Also fit totals, codes such as −999, and hidden rows."),
}
_VALUES: dict[str, Callable[[str], Any]] = {"table": int, "header": lambda key: key == "yes"}
_UNPOINTED: dict[str, Any] = dict.fromkeys(("lines", "fields", "header_line", "anchor"))
# The choices that no longer apply when another is made.
_OUTDATES = {
    "sheet": _UNPOINTED | {"table": None},
    "table": _UNPOINTED,
    "separator": {"fields": None, "anchor": None},
    "header": {"header_line": None, "anchor": None},
    "transpose": {"unwrap": False},
    "unwrap": {"transpose": None},
}
_MAX_COLUMNS = 40  # shown as read


class PreviewDialog(QDialog):
    def __init__(self, parent: QWidget, name: str, data: Data, options: ReadOptions) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Read {name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.options, self._data = options, data
        self._table: Table | None = None
        self._worker = Worker(self)
        self.choices = {key: Choice(label, _AUTOMATIC | offered) for key, (label, offered) in _CHOICES.items()}
        self.switches = {key: check(*words, partial(self._set, key)) for key, words in _SWITCHES.items()}
        self._form = QFormLayout()
        for key, choice in self.choices.items():
            choice.chosen.connect(partial(self._choose, key))
            self._form.addRow(text_label(_CHOICES[key][0]), choice)
        self.file, self.table, self.message = FileView(), Sheet("The table as read", None), text_label(wrap=True)
        self.plot = Thumbnail("")
        self.plot.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.buttons, self._open = dialog_buttons("Open")
        self._lay_out()
        self.file.block_chosen.connect(self._use_block)
        self.file.line_chosen.connect(self._use_header)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.finished.connect(self._worker.cancel)
        self._reread(options)

    def _lay_out(self) -> None:
        text = self.fontMetrics().height()
        self.message.setMinimumHeight(2 * text + 4)
        for widget in self.table, self.plot:
            widget.setFixedHeight(8 * text)
        for key in "sheet", "table":
            self._form.setRowVisible(self.choices[key], False)
        reset = button("Reset", "Leave every choice to the evidence in the file.", lambda: self._reread(ReadOptions()))
        side = holder(column(self._form, *self.switches.values(), row(reset, 1), 1, self.plot, spacing=8))
        side.setFixedWidth(18 * text)
        advice = text_label("Drag over a block to make it the table. Click a line to make it the header.", muted=True)
        views = column(row(heading("The file"), advice, 1, spacing=12), self.file, heading("As read"), self.table)
        self.setLayout(column(self.message, row(views, side, spacing=14), self.buttons, margin=12, spacing=8))
        self.resize(QSize(76 * text, 50 * text).boundedTo(self.screen().availableSize() * 0.92))
        self.file.setFocus()

    def _choose(self, key: str, chosen: str) -> None:
        self._set(key, _VALUES.get(key, str)(chosen) if chosen else None)

    def _set(self, key: str, value: Any) -> None:
        self._reread(replace(self.options, **_OUTDATES.get(key, {}), **{key: value}))

    def _use_block(self, lines: Span, fields: Span | None) -> None:
        """A header that was clicked stays, if the block is part of the table under it."""
        place = self._table and self._table.placement
        same = not place or (lines[0] <= place.start + len(place.rows) and place.start < (lines[1] or 0))
        header_line = self.options.header_line if same else None
        self._point(lines=lines, fields=fields, header_line=header_line)

    def _use_header(self, line: int) -> None:
        """A click on the header itself does away with it. A block stays, unless the line is below it."""
        place = self._table and self._table.placement
        if place and place.header == line - 1:
            self._set("header", False)
        elif place and line < place.start + len(place.rows):
            self._point(header=None, header_line=line)
        else:
            self._point(header=None, header_line=line, lines=None, fields=None)

    def _point(self, **changes: Any) -> None:
        sheet = self._table.options.sheet if self._table else self.options.sheet
        sheet = sheet if self._table is None or len(self._table.sheets) > 1 else None
        self._reread(replace(self.options, sheet=sheet, table=None, skip=None, anchor=None, **changes))

    def _reread(self, options: ReadOptions) -> None:
        def work() -> tuple[Preview, Sketch | None]:
            shown = preview(self._data, options)
            return shown, Sketch.of(*shown.outcome.points) if isinstance(shown.outcome, Table) else None

        self.options = options
        self._show_options()
        self._open.setEnabled(False)
        self.plot.setEnabled(False)
        self.table.set_stale(True)
        self._say(["Reading…"])
        self._worker.submit(work, lambda found: self._show(*found), self._show_refusal)

    def _show(self, shown: Preview, picture: Sketch | None) -> None:
        table = shown.outcome if isinstance(shown.outcome, Table) else None
        offered = {
            "sheet": {name: name for name in shown.sheets},
            "table": {str(number): text for number, text in enumerate(table.tables if table else (), 1)},
        }
        for key, options in offered.items():
            self.choices[key].offer(_AUTOMATIC | options)
            self._form.setRowVisible(self.choices[key], len(options) > 1 or bool(getattr(self.options, key)))
        self._form.setRowVisible(self.choices["separator"], not shown.sheets)
        self.file.show_preview(shown, self.options.fields)
        if isinstance(shown.outcome, Refusal):
            self._show_refusal(shown.outcome)
        else:
            self._show_table(shown.outcome)
        self.plot.show_picture(picture)
        self._show_options()

    def _show_options(self) -> None:
        for key, choice in self.choices.items():
            value = getattr(self.options, key)
            choice.show_key("" if value is None else ("no", "yes")[value] if key == "header" else str(value))
        for key, switch in self.switches.items():
            given = getattr(self.options, key)
            switch.setChecked(bool(self._table and self._table.options.transpose) if given is None else given)

    def _show_table(self, table: Table) -> None:
        self._table, self.options = table, table.overrides
        places = sorted({*range(min(len(table.columns), _MAX_COLUMNS)), table.x, table.y})
        columns = {n: each for n in places if (each := table.columns[n]).labels is not None or each.numeric}

        def make(line: int) -> list[Cell]:
            reason = next((reason for rows, reason in table.exclusions if line in rows), "")
            hint, color = (f"Excluded: {reason}.", "muted") if reason else ("", "ink")
            cells = []
            for number, each in columns.items():
                if each.labels is not None:
                    cells.append(Cell(str(each.labels[line]), color="muted"))
                elif unread := table.unreadable.get((line, number)):
                    cells.append(Cell(f"⚠ {unread}", hint=f"“{unread}” is left empty.", color="curve"))
                else:
                    cells.append(Cell(cell_text(each, each.values[line]), each.values[line], hint, color))
            return cells

        roles = {table.x: "x: ", table.y: "y: "}
        titles = [number_heading(roles.get(number, "") + each.title) for number, each in columns.items()]
        self.table.fill(titles, len(table.columns[0].values), make)
        self.plot.setText(f"{table.columns[table.y].name} against {table.columns[table.x].name}")
        warnings = [f"⚠ {note.text}" for note in table.notes if note.serious]
        self._say([*warnings, table.summary, *(note.text for note in table.notes if not note.serious)])
        self.plot.setEnabled(True)
        self._open.setEnabled(True)

    def _show_refusal(self, refusal: Refusal) -> None:
        self._table = None
        self.table.fill_rows([], [])
        self.plot.setText("")
        advice = []
        if isinstance(refusal, Ambiguous):
            advice.append(f"Choose under “{_CHOICES[refusal.option][0]}”.")
            self.choices[refusal.option].setFocus()
        self._say([f"⚠ {refusal}", *advice])

    def _say(self, lines: list[str]) -> None:
        self.message.setText("\n".join(lines))
        self.message.setToolTip(tip(self.message.text()))
