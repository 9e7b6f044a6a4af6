"""Parameters' handles, the fit range's edges, and peaks, under the mouse."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QTableView
from scipy.optimize import curve_fit

from core.scene.shapes import EXCLUDED_LEVEL, OUTSIDE_LEVEL, Line, Marks, Segments
from tests.user import SHIFT


def with_tau(user, tau):
    """A and c, by linear least squares."""
    design = np.column_stack([np.exp(-user.values("t") / tau), np.ones(40)])
    return np.linalg.lstsq(design, user.values("T"))[0]


def marks(user, label):
    return [shape for shape in user.canvas.shapes if isinstance(shape, Marks) and shape.label == label]


def test_a_handle_fixes_its_parameter_while_the_others_refit_in_every_frame(decay):
    free, start = decay.coefficients, decay.handle("tau")
    decay.press(start)
    for right in 20, 45, 70:
        decay.move(at := start + QPoint(right, 30))
        a, tau, c = decay.coefficients
        assert tau == pytest.approx(decay.place(at)[0], abs=0.08)
        assert (a, c) == pytest.approx(with_tau(decay, tau), rel=1e-4)
    decay.release(at)
    assert decay.session.document.fit.model.fixed_values == {"tau": tau}
    assert decay.undo_name == "Undo fix tau"

    decay.click(decay.handle("tau"))
    assert decay.coefficients == pytest.approx(free)
    decay.keys("Ctrl+Z", "Ctrl+Z")
    assert decay.undo_name == "Undo change model"


@pytest.mark.parametrize("grabbed", ["handle", "edge"])
def test_esc_cancels(decay, grabbed):
    decay.keys("Ctrl+R")
    before, start = decay.session.document, decay.handle("tau") if grabbed == "handle" else decay.pixel(0, 40)
    decay.press(start)
    decay.move(start + QPoint(60, 0))
    assert decay.session.document.fit != before.fit
    QTest.keyClick(decay.canvas, Qt.Key.Key_Escape)
    decay.release(start + QPoint(60, 0))
    assert decay.session.document is before
    assert decay.window.fit_range.edges.place == (0, 30)
    assert decay.window.handles.shown["tau"].place[0] == pytest.approx(decay.coefficients[1])


def test_a_handle_on_a_log_axis_gives_the_value(user):
    user.example("DNase")
    user.menu("View", "Logarithmic x")
    start = user.handle("EC50")
    user.drag(start, QPoint(user.pixel(np.log10(2), 0).x(), start.y()))
    assert user.session.document.fit.model.fixed_values["EC50"] == pytest.approx(2, rel=0.02)


def test_an_edge_of_the_range_refits_live_and_excludes_nothing(line):
    line.push("Range")
    x, y, start = line.values("x"), line.values("y"), line.pixel(1, 6)
    line.press(start)
    for edge in 2.5, 4.5:
        line.move(at := line.pixel(edge, 6))
        assert line.coefficients == pytest.approx(np.polyfit(x[x > edge], y[x > edge], 1)[::-1])
    line.release(at)
    assert line.session.document.fit.x_range == (pytest.approx(4.5, abs=0.03), 12)
    assert line.undo_name == "Undo move range"
    assert marks(line, "Outside the range")[0].x.tolist() == [1, 2, 3, 4]
    assert not marks(line, "Excluded")
    assert not line.session.fitter.findings.changes

    table = line.page("Points").findChild(QTableView, "points").model()
    notes = [[table.index(row, column).data() for column in range(table.columnCount())] for row in range(12)]
    assert ["outside the range" in cells for cells in notes] == [True] * 4 + [False] * 8
    assert "Outside the range" in line.export("Figure, SVG", "figure.svg").read_text()
    line.push("Range")
    assert line.coefficients == pytest.approx(np.polyfit(x, y, 1)[::-1])


def test_the_range_comes_from_the_selection(decay):
    decay.drag(decay.pixel(5, 70), decay.pixel(20.3, 19), SHIFT)
    decay.push("Range")
    t, inside = decay.values("t"), (decay.values("t") > 5) & (decay.values("t") < 20.3)
    expected = curve_fit(
        lambda t, a, tau, c: a * np.exp(-t / tau) + c, t[inside], decay.values("T")[inside], (60, 8, 20)
    )
    assert decay.coefficients == pytest.approx(expected[0], rel=1e-5)
    assert not len(decay.session.selection)


def test_a_cloud_shows_what_is_outside_the_range(crowd):
    crowd.menu("Edit", "Type a range")
    crowd.answer("5:")
    crowd.canvas.repaint()
    crowd.wait()
    levels = crowd.canvas.cloud.picture.levels
    low, high = crowd.canvas.frame.x_range
    middle = round(levels.shape[1] * (5 - low) / (high - low))
    assert set(np.unique(levels[:, : middle - 10])) <= {0, OUTSIDE_LEVEL}
    assert not np.isin(levels[:, middle + 10 :], [OUTSIDE_LEVEL, EXCLUDED_LEVEL]).any()


def test_the_handles_of_many_peaks_come_a_few_at_a_time(user):
    x, counts = np.linspace(0, 40, 200), []
    y = sum(np.exp(-((x - centre) ** 2) / 4) for centre in (5, 15, 25, 35))
    user.load(x=x, y=y + np.random.default_rng(0).normal(0, 0.02, 200))
    user.session.changed.connect(lambda: counts.append(len(user.window.handles.shown)))
    user.session.change_fit("Change model", kind="peaks")
    user.wait()
    assert 0 < next(filter(None, counts)) < len(user.window.handles.shown) >= 12


def test_a_click_adds_a_peak_and_each_is_drawn_on_the_baseline(user):
    x = np.linspace(0, 10, 150)
    y = (
        100
        + 5 * np.exp(-((x - 3) ** 2))
        + 2 * np.exp(-4 * (x - 7) ** 2)
        + np.random.default_rng(0).normal(0, 0.05, 150)
    )
    user.load(x=x, y=y)
    user.session.change_fit("Change model", kind="peaks", peaks=1)
    user.wait()
    user.push("Add a peak")
    user.click(user.pixel(7.1, 103))
    assert user.coefficients[[2, 5]] == pytest.approx([3, 7], abs=0.02)
    assert (len(user.session.document), user.undo_name, user.session.adding) == (150, "Undo add peak", False)

    parts = [each for each in user.canvas.shapes if isinstance(each, Line) and each.color.startswith("pin")]
    assert [each.y.max() for each in parts] == pytest.approx([100, 105, 102], abs=0.1)
    user.push("Draw apart")
    assert not any(isinstance(each, Line) and each.color.startswith("pin") for each in user.canvas.shapes)

    user.drag(start := user.handle("fwhm2"), start + QPoint(30, 0))
    assert list(user.session.document.fit.model.fixed_values) == ["fwhm2"]
    assert user.coefficients[6] > 1.3


def test_a_dragged_peak_stays_fixed_when_a_stray_point_is_added_and_then_made_a_peak(user):
    x = np.linspace(0, 30, 200)
    y = 3 * np.exp(-((x - 5) ** 2)) + 2 * np.exp(-((x - 25) ** 2))
    user.load(x=x, y=y + np.random.default_rng(0).normal(0, 0.03, 200))
    user.session.change_fit("Change model", kind="peaks")
    user.wait()
    user.drag(start := user.handle("height2"), start - QPoint(0, 10))
    height = user.session.document.fit.model.fixed_values["height2"]
    user.click(user.pixel(15, 2))
    assert (len(user.session.document), len(user.coefficients)) == (201, 7)
    user.push("Add a peak")
    user.click(user.pixel(15, 1))
    assert user.coefficients[[2, 4, 5, 8]] == pytest.approx([5, height, 25, 15], abs=0.1)


def test_errors_in_x_are_drawn_sideways(user):
    x = np.arange(1.0, 9)
    user.load(x=x, y=2 * x + np.cos(x), sy=np.full(8, 0.5), sx=x / 20)
    choice = user.window.findChild(QComboBox, "sigma_x")
    assert not choice.isVisible()
    user.choose(user.window.data.weighting, "Known σ")
    before = user.coefficients
    user.choose(choice, "sx")
    assert user.coefficients != pytest.approx(before)
    [bars] = (each for each in user.canvas.shapes if isinstance(each, Segments) and each.level)
    assert (bars.x0, bars.x1) == (pytest.approx(0.95 * x), pytest.approx(1.05 * x))
    user.choose(choice, "None")
    assert user.coefficients == pytest.approx(before)
