"""A figure's style and a report's heading: in the dialog, in a project and on the command line."""

import shlex
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QColorDialog

from core.command.run import run
from core.document.presentation import FigureStyle
from core.document.view import View
from core.errors import Refusal
from core.files.project import open_project
from core.records import replace
from core.solver.parameter import Parameter
from core.text.highlights import estimate_line
from gui.export import ExportOptions, export, export_from_command, figure_image
from gui.export.dialog import ExportDialog

SVG = "{http://www.w3.org/2000/svg}"


def words(path):
    return [text.text for text in ElementTree.parse(path).iter(f"{SVG}text")]


def drawn(standards, tmp_path, **style):
    export(standards, View(figure=FigureStyle(**style)), tmp_path / "figure.svg")
    return tmp_path / "figure.svg"


def pixels(standards, **style):
    image = figure_image(standards, View(figure=FigureStyle(**style)), ExportOptions(192))
    return np.array(image.constBits()).reshape(image.height(), -1, 4)[..., 2::-1].astype(int)


def places(image, color):
    return np.argwhere(np.abs(image - QColor(color).getRgb()[:3]).max(axis=2) < 8)


def test_texts_and_ranges_are_the_ones_typed(qapp, standards, tmp_path):
    style = {"title": "<b>Lead</b> & tin", "x_label": "c", "y_label": "A", "x_limits": (100, 200), "y_limits": (0, 30)}
    assert {"<b>Lead</b> & tin", "c", "A", "120", "200", "30"} <= set(words(drawn(standards, tmp_path, **style)))


def test_the_legend_names_the_data_then_the_fit_and_then_its_band(qapp, standards, tmp_path):
    labels = words(drawn(standards, tmp_path, caption=False))
    assert labels.index("Data") < labels.index("Linear fit") < labels.index("95% confidence") < labels.index("Excluded")


def test_greyscale_has_no_colour(qapp, standards):
    assert np.ptp(pixels(standards, greyscale=True, residuals=True, parameters=True), axis=2).max() <= 1


def test_colours_and_sizes_are_obeyed(qapp, standards):
    colors = ("point", "#00ff00"), ("curve", "#ff00ff")
    usual, large = (pixels(standards, colors=colors, marker_scale=s, line_scale=s, legend="none") for s in (1, 2))
    assert 3 < len(places(large, "#00ff00")) / len(places(usual, "#00ff00")) < 6
    assert 1.6 < len(places(large, "#ff00ff")) / len(places(usual, "#ff00ff")) < 3


def test_the_legend_goes_where_it_is_put(qapp, standards, tmp_path):
    def place(legend):
        texts = ElementTree.parse(drawn(standards, tmp_path, legend=legend)).iter(f"{SVG}text")
        return next(((float(text.get("x")), float(text.get("y"))) for text in texts if text.text == "Data"), None)

    assert place("top-left")[0] < 200 < place("top-right")[0] and place("top-right")[1] < place("bottom-right")[1]
    assert place("below")[1] > place("bottom-left")[1] and place("none") is None


def test_changes_are_declared_without_a_caption(qapp, standards, tmp_path):
    assert "1 moved" in " ".join(words(drawn(standards, tmp_path, caption=False)))


@pytest.mark.parametrize(
    ("parameter", "line"),
    [
        (Parameter("K", "K", 2.3149e-7, 1.44e-8, "M"), "K = (2.31 ± 0.14)×10⁻⁷ M"),
        (Parameter("K", "K", -212.68, 6.96), "K = −212.7 ± 7.0"),
        (Parameter("K", "K", 1e-9, fixed=True), "K = 10⁻⁹ (fixed)"),
    ],
)
def test_a_parameter_is_written_with_its_error(parameter, line):
    assert estimate_line(parameter) == line


@pytest.mark.parametrize(
    "style", [{"font_points": 0}, {"x_limits": (1, 1)}, {"legend": "left"}, {"colors": (("point", "red"),)}]
)
def test_an_impossible_style_is_refused(style):
    with pytest.raises(Refusal):
        FigureStyle(**style)


@pytest.fixture
def fit(qapp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = (f"{x},{slope * x + 0.1 * (-1) ** x},{group}" for group, slope in (("a", 1), ("b", 2)) for x in range(1, 9))
    (tmp_path / "data.csv").write_text("\n".join(["t (s),d (m),run", *rows]))
    return lambda arguments: run(shlex.split(arguments), export_from_command)


def test_the_command_styles_a_figure_and_a_project_keeps_it(fit, tmp_path):
    options = "--preset journal --preset greyscale --title Fall --x-limits 0: --no-grid --with-parameters --author Me"
    assert fit(f"data.csv --group run {options} --save a.tugfit --export a.svg") == 0
    view = open_project(tmp_path / "a.tugfit").view
    journal = FigureStyle().with_preset("journal")
    assert view.figure == replace(journal, greyscale=True, title="Fall", x_limits=(0, None), parameters=True)
    assert fit("a.tugfit --export b.svg --export b.html") == 0
    assert words(tmp_path / "a.svg") == words(tmp_path / "b.svg")
    slopes = [word for word in words(tmp_path / "b.svg") if word.startswith("Slope")]
    assert slopes == ["Slope = 1.010 ± 0.017 m/s", "Slope = 2.010 ± 0.017 m/s"]
    assert "<h1>Fall</h1>" in (report := (tmp_path / "b.html").read_text("utf-8")) and ">Me<" in report


def test_a_report_leads_with_the_result(fit, tmp_path):
    assert fit("data.csv --x t --y d --notes '<script>' --export a.html") == 0
    body = (tmp_path / "a.html").read_text("utf-8").partition("<body>")[2]
    assert body.index("Slope = ") < body.index("&lt;script&gt;") < body.index("<img") < body.index("Read as")


def test_a_range_that_a_log_axis_cannot_show_is_refused(fit, capsys):
    assert fit("data.csv --log-x --x-limits 0:5 --export a.svg") == 2
    assert "log axis" in capsys.readouterr().err


def test_a_style_is_edited_on_the_preview_and_saved(user, qtbot):
    user.paste("t\td\n1\t2\n2\t4\n3\t7\n")
    user.push("Export")
    dialog = user.window.findChild(ExportDialog)
    user.push("Journal")
    qtbot.waitUntil(lambda: not dialog.paper.stale, timeout=30_000)
    QTest.mouseClick(dialog.paper, Qt.MouseButton.LeftButton, pos=QPoint(5, dialog.paper.height() // 2))
    QTest.keyClicks(dialog.focusWidget(), "Depth")
    dialog.figure_editor.point_to("x_limits")
    QTest.keyClicks(dialog.focusWidget(), "9:1")
    assert not dialog.go.isEnabled() and "lower end" in dialog.status.text()
    QTest.keyClicks(dialog.focusWidget(), "0")
    assert dialog.go.isEnabled()
    dialog.figure_editor.point_to("marker")
    QTest.mouseClick(dialog.figure_editor.fields["colors"], Qt.MouseButton.LeftButton)
    chooser = dialog.findChild(QColorDialog)
    chooser.setCurrentColor(QColor("#112233"))
    chooser.accept()
    QApplication.processEvents()
    user.push("Close")
    figure = user.session.project.view.figure
    assert (figure.width_mm, figure.y_label, figure.x_limits) == (85, "Depth", (9, 10))
    assert figure.colors == (("curve", "#112233"),)
