"""The report with its figure in it, as one HTML file or on A4 pages."""

import base64

from PySide6.QtCore import QBuffer, QEventLoop, QPointF, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QImage,
    QPageRanges,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextDocument,
)

from core.analysis.review import Review
from core.document.view import View
from core.export.report import FIGURE_PIXELS, report_html
from core.progress import checkpoint
from core.records import replace
from gui.export import devices
from gui.export.figure import Figure
from gui.export.paper import PIXELS_A_MM, font
from gui.theme import LIGHT

_PAGE = QSizeF(210, 297) * PIXELS_A_MM
_MARGIN = 15 * PIXELS_A_MM
_BODY = _PAGE - QSizeF(2 * _MARGIN, 2 * _MARGIN)
_IMAGE = "\ufffc"  # the character that stands for one in Qt's text
_ROWS_ON_A_PAGE = 80  # at most
_SMALLER = (0.95, 0.9, 0.85)  # to keep a report that only just overflows on one page


def as_html(review: Review, view: View) -> str:
    picture = base64.b64encode(devices.svg(_figure(review, view))).decode()
    return report_html(review, f"data:image/svg+xml;base64,{picture}", view=view)


def as_pdf(review: Review, view: View) -> bytes:
    def write(buffer: QBuffer) -> None:
        pages = _Pages(review, view)
        with devices.pdf_pages(buffer, QPageSize(QPageSize.PageSizeId.A4), pages.figure.title) as (writer, painter):
            for number in range(pages.count):
                checkpoint(number / pages.count)
                if number:
                    writer.newPage()
                pages.paint(painter, number)

    return devices.collected(write)


def first_page(review: Review, view: View, scale: float) -> QImage:
    """`scale` is the image's pixels for each 1/96 inch."""
    image = QImage((_PAGE * scale).toSize(), QImage.Format.Format_RGB32)
    image.fill(LIGHT("paper"))
    with QPainter(image) as painter:
        painter.scale(scale, scale)
        _Pages(review, view, _ROWS_ON_A_PAGE).paint(painter, 0)
    return image


def _figure(review: Review, view: View) -> Figure:
    width, height = (pixels / PIXELS_A_MM for pixels in FIGURE_PIXELS)
    # It has the figure's labels and colours, but the report gives the sizes, the title and the numbers.
    sized = replace(view.figure.with_preset("standard"), width_mm=width, height_mm=height)
    shown = replace(sized, greyscale=view.figure.greyscale, title="", residuals=True, equation=False, parameters=False)
    return Figure(review, replace(view, figure=shown))


def _lay_out(text: QTextDocument) -> None:
    """By printing a page that it does not have: of all that lays text out, only printing lets other threads run."""
    writer = QPdfWriter(buffer := QBuffer())
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer.setPageRanges(QPageRanges.fromString(str(text.characterCount() + 1)))
    text.print_(writer)


class _Pages:
    """The text is laid out around a blank, over which the figure is painted so that it stays a drawing."""

    def __init__(self, review: Review, view: View, most_rows: int | None = None) -> None:
        """The text may end after so many rows of tables, since no other thread runs while Qt reads them."""
        QEventLoop()  # gives a worker's thread the dispatcher that the layout's timers ask for
        self.figure, self.text = _figure(review, view), QTextDocument()
        blank = QImage(1, 1, QImage.Format.Format_RGB32)
        blank.fill(LIGHT("paper"))
        self.text.addResource(QTextDocument.ResourceType.ImageResource, QUrl("figure"), blank)
        self.text.setDefaultFont(font(11))
        self.text.setUseDesignMetrics(True)
        self.text.setDocumentMargin(0)
        parts = report_html(review, "figure", for_browser=False, view=view).split("</tr>")
        self._whole = len(parts[:most_rows]) == len(parts)
        self.text.setHtml("</tr>".join(parts[:most_rows]))
        self.scale, self.count = 1.0, self._paginated(1)
        if self.count == 2 and self._whole:
            self.scale = next((scale for scale in _SMALLER if self._paginated(scale) == 1), 1.0)
            self.count = self._paginated(self.scale)

    def _paginated(self, scale: float) -> int:
        self.text.setPageSize(_BODY / scale)
        _lay_out(self.text)
        return self.text.pageCount()

    def paint(self, painter: QPainter, number: int) -> None:
        body = QRectF(QPointF(0, number * self.text.pageSize().height()), self.text.pageSize())
        layout, context = self.text.documentLayout(), QAbstractTextDocumentLayout.PaintContext()
        context.clip = body
        context.palette.setColor(QPalette.ColorRole.Text, LIGHT("ink"))
        painter.save()
        try:
            painter.translate(_MARGIN, _MARGIN - number * _BODY.height())
            painter.scale(self.scale, self.scale)
            painter.setClipRect(body)
            layout.draw(painter, context)
            if not number:
                blank = layout.blockBoundingRect(self.text.find(_IMAGE).block())
                painter.translate((body.width() - self.figure.width) / 2, blank.top())
                self.figure.paint(painter, devices.VECTOR_DETAIL)
        finally:  # the work may be cancelled
            painter.restore()
        if self.count > 1 and self._whole:
            painter.setFont(font(10))
            painter.setPen(LIGHT("muted"))
            foot = QRectF(0, _PAGE.height() - _MARGIN, _PAGE.width(), _MARGIN)
            painter.drawText(foot, Qt.AlignmentFlag.AlignCenter, f"{number + 1} of {self.count}")
