"""Chooses what to export and how, beside a preview. The caller then asks for the file's name."""

from functools import partial
from itertools import islice

from PySide6.QtCore import QEvent, QSize
from PySide6.QtGui import QFontDatabase, QImage
from PySide6.QtWidgets import (
    QDialog,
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
from core.records import replace
from core.scene.series import MOST_IN_LEGEND, Style
from gui.export import FIGURES, FORMAT_OF, KINDS, REPORTS, TABLE_OF, ExportOptions
from gui.export.heading_editor import HeadingEditor
from gui.export.options import DPI_RANGE, pixels_of
from gui.export.preview import Paper, preview
from gui.export.style_editor import StyleEditor
from gui.state.worker import Worker, gui_priority
from gui.widgets.clipboard import system_conventions
from gui.widgets.controls import check, column, dialog_buttons, row
from gui.widgets.text import text_label

_ENDINGS = [ending for _, ending in KINDS]
_LARGEST, _SCREEN_SHARE = QSize(1200, 600), 0.92
_MARGIN = 0.12  # of a figure: where its title and labels lie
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
        self.kinds.setFixedWidth(self.kinds.sizeHintForColumn(0) + 12)
        self.figure_editor = StyleEditor(view.figure, _color_roles(review))
        self.heading_editor = HeadingEditor(view.report)
        self.dpi = QSpinBox(minimum=DPI_RANGE[0], maximum=DPI_RANGE[1], singleStep=50, suffix=" dpi")
        self.dpi.setAccessibleName("Resolution")
        self.dpi.setValue(ExportOptions().dpi)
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

        buttons, self.go = dialog_buttons("&Export…", "Close")
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        body, foot = (
            row(self.kinds, self._pages, self.figure_editor, self.heading_editor, spacing=10),
            row(self.status, self.commas, self.dpi, buttons),
        )
        body.setStretch(1, 1)
        foot.setStretch(0, 1)
        self.setLayout(column(body, foot, spacing=10, margin=12))
        self.go.setDefault(True)  # only now, when it has a dialog to be the default of
        self.resize(_LARGEST.boundedTo(self.screen().availableSize() * _SCREEN_SHARE))
        self.kinds.currentRowChanged.connect(self._refresh)
        self.kinds.itemDoubleClicked.connect(self.go.click)
        self.figure_editor.changed.connect(self._refresh)
        self.figure_editor.refused.connect(self._hold)
        self.heading_editor.changed.connect(self._refresh)
        self.dpi.valueChanged.connect(self._refresh)
        self.paper.pressed.connect(self._point_to)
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
        return ExportOptions(self.dpi.value(), DECIMAL_COMMA if self.commas.isChecked() else STANDARD)

    def event(self, event: QEvent) -> bool:
        gui_priority.claim()  # it is shown and painted in many steps, each of which the preview would hold up
        return super().event(event)

    def done(self, result: int) -> None:
        self._worker.cancel()
        if self._worker.job and self.parent():
            # The window waits for its workers when it closes, since one that is still painting would crash the exit.
            self._worker.setParent(self.parent())
            self._worker.ended.connect(self._worker.deleteLater)
        else:
            self._worker.join()
        super().done(result)

    @property
    def view(self) -> View:
        """With the figure's style and the report's heading as they have been edited."""
        return replace(self._view, figure=self.figure_editor.figure, report=self.heading_editor.heading)

    def _point_to(self, across: float, down: float) -> None:
        """A click on the preview goes to the field for what lies there."""
        if self.ending in FIGURES:
            key = "y_label" if across < _MARGIN else "title" if down < _MARGIN else "x_label"
            self.figure_editor.point_to(key if min(across, down, 1 - down) < _MARGIN else "marker_scale")

    def _refresh(self) -> None:
        ending, options = self.ending, self.options
        self.figure_editor.setVisible(ending in FIGURES)
        self.heading_editor.setVisible(ending in REPORTS)
        self.commas.setVisible(ending in TABLE_OF or FORMAT_OF.get(ending) == "spreadsheet")
        self.dpi.setVisible(ending == ".png")
        self.go.setEnabled(True)
        size = ", {:,} × {:,} pixels".format(*pixels_of(self.view.figure, options.dpi)) if ending == ".png" else ""
        self.status.setText(f"A {ending} file{size}")
        self.paper.show_image(self.paper.image, stale=True)
        self.text.clear()
        pixels = round(_PREVIEW_PIXELS * self.devicePixelRatioF())
        gui_priority.claim()
        self._worker.submit(
            partial(preview, self._review, self.view, ending, options, pixels), self._show, self._refuse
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
        self._hold(str(refusal))

    def _hold(self, why: str) -> None:
        self.status.setText(why)
        self.go.setEnabled(False)


def _color_roles(review: Review) -> dict[str, str]:
    """Those that can be chosen, each with what it draws."""
    if not isinstance(review, Several):
        return {"point": "the points", "curve": "the curve"}
    fits, roles = review.series.fits, dict[str, str]()
    for place in islice(fits.results, MOST_IN_LEGEND):
        roles.setdefault(Style(place, "").color, f"“{fits.name(place)}”")
    return roles
