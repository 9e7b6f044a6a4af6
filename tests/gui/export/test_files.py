"""Exported files are rendered or read back."""

import base64
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from core.analysis.review import review
from core.document import edits
from core.document.column import Clock, Column
from core.document.document import Document
from core.document.presentation import FigureStyle
from core.document.settings import Fit
from core.document.source import Source
from core.document.view import View
from core.errors import Refusal
from core.fitting.pipeline import fit_document
from core.progress import Cancelled, watched
from core.records import replace
from core.scene.shapes import Frame, Line
from gui.export import KINDS, ExportOptions, export, figure_image
from gui.export.options import pixels_of
from gui.plot.painter import ShapePainter
from gui.theme import LIGHT

MAIN = Path(__file__).parents[3] / "main.py"
FULL, OPTIONS = FigureStyle(residuals=True, equation=True), ExportOptions(dpi=192)
PIXELS = pixels_of(FULL, OPTIONS.dpi)
needs_poppler = pytest.mark.skipif(not shutil.which("pdftoppm"), reason="There is no Poppler to render a PDF.")


def reviewed(x, y, names=("x", "y"), clock=None, **settings):
    columns = [Column.of(names[0], np.array(x, float), clock=clock), Column.of(names[1], np.array(y, float))]
    return review(fit_document(Document.of(columns, Fit(names[:1], names[1]).with_changes(**settings))))


def written(path, reviewed, view, options=OPTIONS, figure=FULL):
    export(reviewed, replace(view, figure=figure), path, options)
    return path


def rendered(path):
    if path.suffix == ".pdf":
        subprocess.run(["pdftoppm", "-r", str(OPTIONS.dpi), "-singlefile", "-png", path, path], check=True)
        return QImage(f"{path}.png")
    if path.suffix == ".png":
        return QImage(str(path))
    image = QImage(*PIXELS, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        QSvgRenderer(str(path)).render(painter)
    return image


def where(image, color):
    """The lines and the columns of the pixels of a colour."""
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    pixels = np.array(image.constBits()).reshape(image.height(), -1, 4)[..., :3].astype(int)
    return np.nonzero(np.abs(pixels - QColor(color).getRgb()[:3]).max(axis=2) < 12)


def words(path):
    return [text.text for text in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_a_png_has_its_size_and_resolution_on_white(standards, tmp_path):
    image = rendered(written(tmp_path / "figure.png", standards, View(), ExportOptions(254), FigureStyle()))
    assert (image.width(), image.height(), image.dotsPerMeterX()) == (1600, 1100, 10_000)
    assert image.pixelColor(0, 0) == QColor("white")
    assert image == figure_image(standards, View(), ExportOptions(254))


@pytest.mark.parametrize("ending", [".svg", pytest.param(".pdf", marks=needs_poppler)])
def test_vector_files_are_drawings_of_the_same_picture(standards, tmp_path, ending):
    path = written(tmp_path / f"figure{ending}", standards, View())
    assert b"<image" not in path.read_bytes() and b"/Subtype /Image" not in path.read_bytes()
    for color in LIGHT.point, LIGHT.curve:
        found, expected = (
            where(rendered(path), color),
            where(figure_image(standards, View(figure=FULL), OPTIONS), color),
        )
        for ours, theirs in zip(found, expected, strict=True):
            assert (ours.min(), ours.max()) == pytest.approx((theirs.min(), theirs.max()), abs=4)


def test_the_figure_names_what_it_shows(standards, tmp_path):
    document = edits.pin(standards.result.document, standards.result.fit.with_changes(degree=2))
    text = words(written(tmp_path / "figure.svg", review(fit_document(document)), View(prediction=True)))
    assert {"conc (mg/L)", "signal (AU)", "Weighted r", "Data", "Linear fit", "Degree 2", "95% prediction"} <= set(text)
    assert text[0].startswith("signal = 0.00")
    assert "1 excluded, 1 moved, 1 added and 1 reweighted." in " ".join(text)


def test_log_axes_space_decades_evenly(qapp):
    x = 10.0 ** np.arange(5)
    image = figure_image(
        reviewed(x, 3 / x, kind="custom", terms="1/x"), View((-1, 5), (-6, 6), True, True), ExportOptions(192)
    )
    lines, columns = where(image, LIGHT.point)
    dots = np.digitize(columns, np.unique(columns)[1:][np.diff(np.unique(columns)) > 5])
    centres = np.array([(columns[dots == dot].mean(), lines[dots == dot].mean()) for dot in range(dots.max() + 1)])
    steps = np.diff(centres[-5:], axis=0)  # the legend has a dot too, to their left
    assert np.ptp(steps, axis=0).max() < 1.5 and steps.min() > 20


def test_the_view_decides_the_range(standards, tmp_path):
    text = words(written(tmp_path / "figure.svg", standards, View((100, 200), (0, 30))))
    assert {"120", "180"} <= set(text) and "12" not in text


def test_a_date_axis_shows_dates(qapp, tmp_path):
    days = np.arange(0.0, 200, 10)
    fit = reviewed(days, np.sin(days), clock=Clock(datetime(2024, 1, 1), "d"))
    assert "2024-03" in words(written(tmp_path / "figure.svg", fit, View()))


def test_a_million_points_make_small_files_that_show_a_lone_one(qapp, tmp_path):
    random = np.random.default_rng(0)
    x, y = random.uniform(0, 1, (2, 1_000_000))
    x[0], y[0] = 0.9, 5
    fit = reviewed(x, y)
    for ending in ".png", ".svg", ".pdf", ".html", ".report.pdf":
        assert written(tmp_path / f"many{ending}", fit, View()).stat().st_size < 600_000
    lines, columns = where(rendered(tmp_path / "many.svg"), LIGHT.point)
    assert ((lines < 0.25 * PIXELS[1]) & (columns > 0.8 * PIXELS[0])).any()


@pytest.mark.parametrize("name", ["<b>x</b> & ]]>", "=cmd()", "a\0b\nc"])
def test_names_stay_text(qapp, tmp_path, name):
    text = words(written(tmp_path / "figure.svg", reviewed([1, 2, 3], [1, 3, 2], (name, "T<Tc and p>1")), View()))
    assert re.sub("[\0\n]", " ", name) in text and "T<Tc and p>1" in text


@pytest.mark.parametrize(
    ("x", "y", "settings"),
    [
        ([1], [2], {}),
        ([1, 2], [0, 0], {}),
        ([-1, -2, -3], [-1, -3, -2], {"degree": 5}),
        ([1e-300, 2e-300, 3e-300, 4e-300], [1e100, 3e100, 2e100, 4e100], {}),
        (range(30), np.sin(range(30)), {"kind": "rbf", "centers": "data", "bayes": True}),
    ],
)
def test_every_kind_is_written_for_awkward_fits_on_another_thread(qapp, tmp_path, x, y, settings):
    fit = reviewed(x, y, **settings)
    with ThreadPoolExecutor(1) as pool:
        for view in View(), View(log_x=True, log_y=True, prediction=True):
            for _, ending in KINDS:
                assert pool.submit(written, tmp_path / f"a{ending}", fit, view).result().stat().st_size


@pytest.mark.parametrize("mode", ["slice", "observed", "contour"])
def test_two_inputs_are_drawn_in_each_way(standards, tmp_path, mode):
    document = edits.change_fit(standards.result.document, x=("conc", "sd"))
    text = " ".join(words(written(tmp_path / "figure.svg", review(fit_document(document)), View(mode=mode))))
    assert {"slice": "Slice at sd", "observed": "Predicted signal", "contour": "Contours of signal"}[mode] in text


def test_the_html_report_stands_alone(standards, tmp_path):
    page = written(tmp_path / "report.html", standards, View()).read_text(encoding="utf-8")
    (address,) = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert address.startswith("data:image/svg+xml;base64,")
    assert QSvgRenderer(base64.b64decode(address.partition(",")[2])).isValid()


def test_a_students_report_is_one_a4_page(standards, tmp_path):
    data = written(tmp_path / "lab.report.pdf", standards, View()).read_bytes()
    assert len(re.findall(rb"/Type /Page\b", data)) == 1 and re.search(rb"/MediaBox \[0 0 595[.0]* 842", data)


@needs_poppler
def test_a_long_report_loses_no_row_between_its_pages(qapp, tmp_path):
    document = reviewed(np.arange(300), np.sin(np.arange(300))).result.document
    for row in range(150):
        document = edits.exclude(document, np.array([row]), f"why{row}.")
    path = written(tmp_path / "long.report.pdf", review(fit_document(document)), View())
    text = subprocess.check_output(["pdftotext", "-layout", path, "-"]).decode()
    assert re.findall(r"why(\d+)\.", text) == list(map(str, range(150))) and "2 of" in " ".join(text.split())
    assert len(where(rendered(path), LIGHT.curve)[0])


def test_a_table_is_marked_as_utf8_only_where_excel_needs_it(qapp, tmp_path):
    for name, start in ("t", b"row,t,"), ("µ", "\ufeffrow,µ,".encode()):
        assert written(tmp_path / "a.csv", reviewed([1, 2], [1, 2], (name, "y")), View()).read_bytes().startswith(start)


def test_failures_name_their_cause_and_leave_nothing(standards, tmp_path):
    source, other = tmp_path / "source.csv", tmp_path / "other.csv"
    for path in source, other:
        path.write_text("precious")
    fit = review(fit_document(replace(standards.result.document, source=Source("source.csv", str(source)))))
    causes = {
        source: "is the input",
        other: "is the input",
        tmp_path / "a.jpg": ".png .svg",
        tmp_path / "no/a.c": "written",
    }
    for path, cause in (causes | {tmp_path / "huge.png": "too large"}).items():
        with pytest.raises(Refusal, match=cause):
            export(fit, View(figure=FigureStyle(width_mm=1000)), path, ExportOptions(2400), [other])
    assert {path.read_text() for path in tmp_path.iterdir()} == {"precious"}
    with pytest.raises(Refusal, match="resolution"):
        ExportOptions(dpi=0)


def command(folder, *arguments):
    (folder / "data.csv").write_text("x,y\n1,2\n2,4.1\n3,5.9\n4,8.2\n")
    bare = {key: value for key, value in os.environ.items() if "DISPLAY" not in key and key != "QT_QPA_PLATFORM"}
    line = [sys.executable, "-X", "importtime", MAIN, "fit", "data.csv", *arguments]
    return subprocess.run(line, cwd=folder, env=bare, capture_output=True, encoding="utf-8")


def test_the_command_writes_every_kind_with_no_display(tmp_path):
    assert not command(tmp_path, *(f"--export=out{ending}" for _, ending in KINDS), "--dpi=127").returncode
    assert len(list(tmp_path.glob("out.*"))) == len(KINDS)
    assert rendered(tmp_path / "out.png").width() == 800


def test_the_command_needs_no_qt_for_tables_and_code(tmp_path):
    done = command(tmp_path, "--export=out.csv", "--export=out.py")
    assert not done.returncode and "PySide6" not in done.stderr


def test_the_command_spares_all_its_inputs(tmp_path):
    (tmp_path / "next.csv").write_text(text := "x,y\n1,1\n2,3\n3,4\n")
    done = command(tmp_path, "next.csv", "--export=next.csv")
    assert done.returncode == 2 and "is the input" in done.stderr and (tmp_path / "next.csv").read_text() == text


def test_a_figure_says_how_many_points_a_log_axis_hides(qapp, tmp_path):
    fit = reviewed([0, 1, 2, 3, 4], [-1, 0, 3, 4, 6])
    for view, said in (View(), False), (View(log_x=True, log_y=True), True):
        assert ("2 points at or below 0" in " ".join(words(written(tmp_path / "figure.svg", fit, view)))) == said


def test_painting_a_figure_can_be_stopped_between_its_shapes(qapp):
    def stop(_):
        raise Cancelled

    line, image = Line(np.array([0.0, 1]), np.array([0.0, 1]), "curve"), QImage(9, 9, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        with watched(stop), pytest.raises(Cancelled):
            ShapePainter(painter, Frame(0, 0, 9, 9, (0, 1), (0, 1)), LIGHT).paint([line])
        assert not painter.hasClipping()
