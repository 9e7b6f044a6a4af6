"""Chooses what to export and how, beside a preview. The caller then asks for the file's name."""

from functools import partial

from PySide6.QtGui import QFontDatabase, QImage
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QFormLayout,
    QGroupBox,
    QListWidget,
    QPlainTextEdit,
    QSpinBox,
    QStackedWidget,
    QWidget,
)

from core.analysis.review import Review
from core.document.view import View
from core.errors import Refusal
from core.export.conventions import DECIMAL_COMMA, STANDARD
from core.export.subject import Several
from gui.export import FIGURES, FORMAT_OF, KINDS, TABLE_OF, ExportOptions
from gui.export.options import DPI_RANGE, SIZE_RANGE_MM
from gui.export.preview import Paper, preview
from gui.state.worker import Worker
from gui.widgets.clipboard import system_conventions
from gui.widgets.controls import check, column, dialog_buttons, row
from gui.widgets.text import text_label

_ENDINGS = [ending for _, ending in KINDS]
_PREVIEW_PIXELS = 1400  # enough for the dialog at full screen


class ExportDialog(QDialog):
    def __init__(self, review: Review, view: View, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self._review, self._view, self._worker = review, view, Worker(self)

        self.kinds = QListWidget()
        self.kinds.setAccessibleName("What to export")
        self.kinds.addItems([label for label, _ in KINDS])
        self.kinds.setCurrentRow(0)
        self.kinds.setRowHidden(_ENDINGS.index(".series.csv"), not isinstance(review, Several))
        self.kinds.setFixedWidth(self.kinds.sizeHintForColumn(0) + 48)
        self.figure_box = self._figure_controls()
        self.commas = check(
            "Decimal &commas", "With semicolons between cells, as many spreadsheets expect.", lambda _: self._refresh()
        )
        self.commas.setChecked(system_conventions() == DECIMAL_COMMA)
        self.paper, self.text, self._pages = Paper(), QPlainTextEdit(), QStackedWidget()
        self.text.setAccessibleName("Preview of the text")
        self.text.setReadOnly(True)
        self.text.setTabChangesFocus(True)
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self._pages.addWidget(self.paper)
        self._pages.addWidget(self.text)
        self.status = text_label(muted=True, wrap=True)
        self.status.setAccessibleName("About this export")

        buttons, self.go = dialog_buttons("&Export…")
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        body, foot = (
            row(column(self.kinds, self.figure_box), self._pages, spacing=12),
            row(self.status, self.commas, buttons),
        )
        body.setStretch(1, 1)
        foot.setStretch(0, 1)
        self.setLayout(column(body, foot, spacing=10, margin=12))
        self.go.setDefault(True)  # only now, when it has a dialog to be the default of
        self.resize(980, 600)
        self.kinds.currentRowChanged.connect(self._refresh)
        self.kinds.itemDoubleClicked.connect(self.go.click)
        self.kinds.setFocus()
        self._refresh()

    def show_kind(self, ending: str) -> None:
        if ending:
            self.kinds.setCurrentRow(_ENDINGS.index(ending))

    @property
    def ending(self) -> str:
        return KINDS[self.kinds.currentRow()][1]

    @property
    def options(self) -> ExportOptions:
        extras = self.residuals.isChecked(), self.equation.isChecked()
        conventions = DECIMAL_COMMA if self.commas.isChecked() else STANDARD
        return ExportOptions(self.dpi.value(), *extras, self.width_mm.value(), self.height_mm.value(), conventions)

    def done(self, result: int) -> None:
        self._worker.cancel()
        self._worker.join()  # a thread that is still painting when the program ends would crash it
        super().done(result)

    def _figure_controls(self) -> QGroupBox:
        box, usual = QGroupBox("Figure"), ExportOptions()
        form = QFormLayout(box)

        def number(label: str, limits: tuple[int, int], value: float, unit: str, step: int) -> QSpinBox:
            made = QSpinBox(minimum=limits[0], maximum=limits[1], singleStep=step, suffix=f" {unit}")
            made.setAccessibleName(label.replace("&", ""))
            made.setValue(round(value))
            made.valueChanged.connect(self._refresh)
            form.addRow(label, made)
            return made

        def switch(label: str) -> QCheckBox:
            made = QCheckBox(label)
            made.setAccessibleName(label.replace("&", ""))
            made.toggled.connect(self._refresh)
            form.addRow(made)
            return made

        self.width_mm = number("&Width", SIZE_RANGE_MM, usual.width_mm, "mm", 10)
        self.height_mm = number("&Height", SIZE_RANGE_MM, usual.height_mm, "mm", 10)
        self.dpi = number("Re&solution", DPI_RANGE, usual.dpi, "dpi", 50)
        self.residuals, self.equation = switch("Show the &residuals"), switch("Show the e&quation")
        return box

    def _refresh(self) -> None:
        ending, options = self.ending, self.options
        self.figure_box.setEnabled(ending in FIGURES)
        self.commas.setVisible(ending in TABLE_OF or FORMAT_OF.get(ending) == "spreadsheet")
        self.dpi.setEnabled(ending == ".png")
        self.go.setEnabled(True)
        size = ", {:,} × {:,} pixels".format(*options.pixels) if ending == ".png" else ""
        self.status.setText(f"A {ending} file{size}")
        self.paper.show_image(self.paper.image, stale=True)
        self.text.clear()
        pixels = round(_PREVIEW_PIXELS * self.devicePixelRatioF())
        self._worker.submit(
            partial(preview, self._review, self._view, ending, options, pixels), self._show, self._refuse
        )

    def _show(self, made: QImage | str) -> None:
        if isinstance(made, str):
            wrap = QPlainTextEdit.LineWrapMode
            self.text.setLineWrapMode(wrap.NoWrap if self.ending.endswith(".csv") else wrap.WidgetWidth)
            self.text.setPlainText(made)
        else:
            self.paper.show_image(made)
        self._pages.setCurrentWidget(self.text if isinstance(made, str) else self.paper)

    def _refuse(self, refusal: Refusal) -> None:
        self._show("")
        self.status.setText(str(refusal))
        self.go.setEnabled(False)
