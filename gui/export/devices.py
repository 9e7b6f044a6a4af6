"""A figure as pixels, as SVG and as PDF."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF
from PySide6.QtGui import QImage, QImageWriter, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from core.errors import Refusal
from core.export.provenance import MAKER, one_line
from gui.export.figure import Figure
from gui.export.options import MM_AN_INCH, pixels_of
from gui.export.paper import PIXELS_AN_INCH

MOST_PIXELS = 120_000_000
VECTOR_DETAIL = 3.0  # a cloud of points is an image even in a vector file, at 288 dpi
_PDF_DPI = 1200


def image(figure: Figure, dpi: int) -> QImage:
    width, height = pixels_of(figure.style, dpi)
    if width * height > MOST_PIXELS:
        raise Refusal(f"An image of {width:,} × {height:,} pixels is too large. Lower its resolution or its size.")
    made = QImage(width, height, QImage.Format.Format_RGB32)
    if made.isNull():
        raise Refusal(f"There is not enough memory for an image of {width:,} × {height:,} pixels.")
    with QPainter(made) as painter:
        painter.scale(width / figure.width, height / figure.height)
        figure.paint(painter, min(dpi / PIXELS_AN_INCH, 2 * VECTOR_DETAIL))
    made.setDotsPerMeterX(round(1000 * dpi / MM_AN_INCH))
    made.setDotsPerMeterY(round(1000 * dpi / MM_AN_INCH))
    return made


def png(figure: Figure, dpi: int) -> bytes:
    def write(buffer: QBuffer) -> None:
        writer = QImageWriter(buffer, b"png")
        if not writer.write(image(figure, dpi)):
            raise Refusal(f"The image could not be made: {writer.errorString()}.")

    return collected(write)


def svg(figure: Figure) -> bytes:
    def write(buffer: QBuffer) -> None:
        generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default, SVG Tiny, cannot clip
        generator.setOutputDevice(buffer)
        generator.setResolution(PIXELS_AN_INCH)
        generator.setSize(QSize(round(figure.width), round(figure.height)))
        generator.setViewBox(QRectF(0, 0, figure.width, figure.height))
        generator.setTitle(figure.title)
        generator.setDescription(f"Made with {MAKER}")
        with QPainter(generator) as painter:
            figure.paint(painter, VECTOR_DETAIL)

    return collected(write).replace(b'font-family="Arial"', b'font-family="Arial, Helvetica, sans-serif"')


def pdf(figure: Figure) -> bytes:
    def write(buffer: QBuffer) -> None:
        millimetres = QSizeF(figure.style.width_mm, figure.style.height_mm)
        size = QPageSize(millimetres, QPageSize.Unit.Millimeter, "", QPageSize.SizeMatchPolicy.ExactMatch)
        with pdf_pages(buffer, size, figure.title) as (_, painter):
            figure.paint(painter, VECTOR_DETAIL)

    return collected(write)


@contextmanager
def pdf_pages(buffer: QBuffer, size: QPageSize, title: str) -> Iterator[tuple[QPdfWriter, QPainter]]:
    """Pages with no margins, and a painter that counts 96 to the inch."""
    writer = QPdfWriter(buffer)
    writer.setResolution(_PDF_DPI)
    writer.setPageSize(size)
    writer.setPageMargins(QMarginsF())
    writer.setTitle(one_line(title))
    writer.setCreator(MAKER)
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.scale(_PDF_DPI / PIXELS_AN_INCH, _PDF_DPI / PIXELS_AN_INCH)
        yield writer, painter


def collected(write: Callable[[QBuffer], None]) -> bytes:
    """Qt writes to memory, since it would not tell of a full disk."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    write(buffer)
    return bytes(buffer.data().data())
