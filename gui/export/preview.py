"""What an export will look like, made quickly enough to follow the dialog's controls."""

from itertools import islice

from PySide6.QtCore import QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from core.analysis.review import Review
from core.document.view import View
from core.export.equations import equations_as
from core.export.subject import results_in
from core.export.tables import table_parts
from core.progress import checkpoint
from core.records import replace
from gui.export import FIGURES, FORMAT_OF, REPORTS, TABLE_OF, ExportOptions, figure_image, report
from gui.export.options import DPI_RANGE, MM_AN_INCH

_MOST_LINES = 200


def preview(review: Review, view: View, ending: str, options: ExportOptions, pixels: int) -> QImage | str:
    """A picture about `pixels` across, or the beginning of the text."""
    checkpoint()  # the dialog is painted first
    if ending in FIGURES:
        dpi = round(pixels * MM_AN_INCH / max(view.figure.width_mm, view.figure.height_mm))
        return figure_image(review, view, replace(options, dpi=min(max(dpi, DPI_RANGE[0]), DPI_RANGE[1])))
    if ending in REPORTS:
        return report.first_page(review, view, pixels / 1000)
    if ending in TABLE_OF:
        parts = table_parts(review, TABLE_OF[ending], view=view, conventions=options.conventions)
        lines = list(islice((line for part in parts for line in part.splitlines()), _MOST_LINES + 1))
    else:
        lines = equations_as(results_in(review)[:_MOST_LINES], FORMAT_OF[ending], options.conventions).splitlines()
    return "\n".join([*lines[:_MOST_LINES], "…"] if len(lines) > _MOST_LINES else lines)


class Paper(QWidget):
    """Shows an image whole, and faintly while a newer one is being made."""

    pressed = Signal(float, float)  # the shares of the way across the image and down it

    def __init__(self) -> None:
        super().__init__(accessibleName="Preview")
        self.image, self.stale = QImage(), False
        self._fitted: tuple[object, QImage] = None, self.image
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_image(self, image: QImage, stale: bool = False) -> None:
        self.image, self.stale = image, stale
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(600, 440)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.image.isNull() and (target := self._target()).contains(event.position()):
            at = event.position() - target.topLeft()
            self.pressed.emit(at.x() / target.width(), at.y() / target.height())

    def _target(self) -> QRectF:
        room = QRectF(self.rect()).adjusted(1, 1, -1, -1)
        target = QRectF(
            room.topLeft(), QSizeF(self.image.size()).scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
        )
        target.moveCenter(room.center())
        return target

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        target, ratio = self._target(), self.devicePixelRatioF()
        # QPainter alone would skip pixels when it shrinks, and break up the text.
        if (key := (self.image.cacheKey(), size := (target.size() * ratio).toSize())) != self._fitted[0]:
            self._fitted = key, self.image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
        with QPainter(self) as painter:
            painter.setOpacity(0.5 if self.stale else 1)
            painter.drawImage(target, self._fitted[1])
            painter.setPen(self.palette().mid().color())
            painter.drawRect(target)
