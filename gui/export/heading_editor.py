"""The fields for a report's title, author, date and notes."""

from datetime import date
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from core.document.presentation import ReportHeading
from core.records import replace
from gui.widgets.controls import button, named, row


class HeadingEditor(QWidget):
    changed = Signal()

    def __init__(self, heading: ReportHeading) -> None:
        super().__init__()
        self.heading = heading
        self.fields = {key: named(QLineEdit(getattr(heading, key)), key.title()) for key in ("title", "author", "date")}
        for key, field in self.fields.items():
            field.textChanged.connect(partial(self._change, key))
        self.notes = named(QPlainTextEdit(heading.notes, tabChangesFocus=True), "Notes")
        self.notes.textChanged.connect(lambda: self._change("notes", self.notes.toPlainText()))
        today = button("Today", "", lambda: self.fields["date"].setText(date.today().isoformat()))
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("&Title", self.fields["title"])
        form.addRow("&Author", self.fields["author"])
        form.addRow("Date", row(self.fields["date"], today))
        form.addRow("&Notes", self.notes)

    def _change(self, key: str, text: str) -> None:
        self.heading = replace(self.heading, **{key: text})
        self.changed.emit()
