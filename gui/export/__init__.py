"""Writes every export. Qt is imported only for figures and reports, and everything here may run on any thread."""

from __future__ import annotations

import codecs
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from core.analysis.review import Review
from core.document.view import View
from core.errors import Refusal
from core.export.conventions import DECIMAL_COMMA, STANDARD
from core.export.equations import equations_as
from core.export.subject import results_in
from core.export.tables import table_parts
from core.files.atomic import replacing
from core.files.overwriting import source_paths
from gui.export.options import ExportOptions

if TYPE_CHECKING:
    from PySide6.QtGui import QImage

__all__ = ["KINDS", "ExportOptions", "ending_of", "export", "export_from_command", "figure_image"]

KINDS = (
    ("Figure, PNG", ".png"),
    ("Figure, SVG", ".svg"),
    ("Figure, PDF", ".pdf"),
    ("Report, HTML", ".html"),
    ("Report, PDF", ".report.pdf"),
    ("Table of points", ".csv"),
    ("Table of coefficients", ".coefficients.csv"),
    ("Table of the curve", ".curve.csv"),
    ("Table of parameters by series", ".series.csv"),
    ("Equation, text", ".txt"),
    ("Equation, spreadsheet formula", ".formula.txt"),
    ("Equation, LaTeX", ".tex"),
    ("Equation, Python", ".py"),
    ("Equation, C", ".c"),
)
FIGURES = (".png", ".svg", ".pdf")
REPORTS = (".html", ".report.pdf")
TABLE_OF = {".csv": "points", ".coefficients.csv": "coefficients", ".curve.csv": "curve", ".series.csv": "series"}
FORMAT_OF = {".txt": "text", ".formula.txt": "spreadsheet", ".tex": "latex", ".py": "python", ".c": "c"}

_USUAL = ExportOptions()


def ending_of(path: Path) -> str:
    """The ending in KINDS that decides what the file gets."""
    endings = [ending for _, ending in KINDS]
    if matches := [ending for ending in endings if path.name.lower().endswith(ending)]:
        return max(matches, key=len)
    raise Refusal(f"“{path.name}” does not say what to export. End its name with one of {' '.join(endings)}")


def export(
    review: Review,
    view: View,
    path: Path,
    options: ExportOptions = _USUAL,
    inputs: Iterable[str | Path] = (),
    ending: str = "",
) -> None:
    """The `ending` of one of the KINDS says what to write. By default it is the path's."""
    ending = ending or ending_of(path)
    with replacing(path, [*source_paths(review.result.document.source, None), *map(str, inputs)]) as file:
        file.writelines(_contents(review, view, ending, options))


def figure_image(review: Review, view: View, options: ExportOptions = _USUAL) -> QImage:
    from gui.export import devices
    from gui.export.figure import Figure

    return devices.image(Figure(review, view), options.dpi)


def export_from_command(review: Review, view: View, path: Path, namespace: Namespace) -> None:
    options = ExportOptions(namespace.dpi, DECIMAL_COMMA if namespace.decimal_commas else STANDARD)
    if ending_of(path) in (*FIGURES, *REPORTS):
        _application()
    export(review, view, path, options)


@cache  # which keeps it alive
def _application() -> object:
    """Qt's fonts need an application. It needs no display, but on Windows only the native platform finds fonts."""
    try:
        from PySide6.QtGui import QGuiApplication
    except ImportError as error:
        raise Refusal(f"Figures and reports need Qt, which could not be loaded: {error}.") from None
    platform = [] if sys.platform == "win32" else ["-platform", "offscreen"]
    return QGuiApplication.instance() or QGuiApplication(["tugfit", *platform])


def _contents(review: Review, view: View, ending: str, options: ExportOptions) -> Iterator[bytes]:
    if ending in TABLE_OF:
        names = [series.name for each in results_in(review) if (series := each.document.series)]
        for number, part in enumerate(
            table_parts(review, TABLE_OF[ending], view=view, conventions=options.conventions)
        ):
            # Without the mark Excel misreads all but ASCII, and with it some scripts misread the first heading.
            if not number and not "".join([part, *review.result.document.reasons, *names]).isascii():
                yield codecs.BOM_UTF8
            yield part.encode()
    elif ending in FORMAT_OF:
        yield equations_as(results_in(review), FORMAT_OF[ending], options.conventions).encode()
    elif ending in REPORTS:
        from gui.export import report

        yield report.as_html(review, view).encode() if ending == ".html" else report.as_pdf(review, view)
    else:
        from gui.export import devices
        from gui.export.figure import Figure

        writers: dict[str, Callable[[Figure], bytes]] = {
            ".png": partial(devices.png, dpi=options.dpi),
            ".svg": devices.svg,
            ".pdf": devices.pdf,
        }
        yield writers[ending](Figure(review, view))
