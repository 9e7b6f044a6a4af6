import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication
from scipy import stats

from gui.plot.charts import ScatterPlot
from gui.state.query import Query
from gui.state.worker import Worker


def test_the_stars_tell_their_story_in_three_clicks(user):
    user.example("Stars")
    assert user.coefficients[1] < 0
    user.push("◎")
    page = user.page("Outliers")
    assert sorted(user.cells(page.suspects.table, 0)[:4]) == [11, 20, 30, 34]
    user.type(page.suspects.reason, "giants", enter=False)
    user.push("Exclude all")
    assert user.coefficients[1] > 2
    assert "× excluded: giants" in user.cells(page.suspects.table, 4)
    user.push("With and without")
    slopes = [user.cells(page.with_without.table, column)[2] for column in (1, 3)]
    assert slopes == pytest.approx(
        [np.polyfit(user.values("log.Te"), user.values("log.light"), 1)[0], user.coefficients[1]]
    )
    user.push("Suspects")
    user.push("Restore")
    assert user.session.fitter.result.count == 47


def test_suspects_are_stepped_through_by_key_and_picked_in_the_plots(user):
    user.example("Phone calls")
    page = user.page("Outliers")
    user.keys("N", "N")
    assert user.session.selection.tolist() == [user.cells(page.suspects.table, 0)[1] - 1]
    user.push("Plots")
    plot = page.plots.plots[2]
    user.click(user.pixel(24, plot.placing.y[23], plot), plot=plot)
    assert user.session.selection.tolist() == [23]


@pytest.mark.parametrize(
    ("number", "verdict"), [("I:", "No outliers"), ("III", "1 possible outlier"), ("IV", "1 influential point")]
)
def test_anscombe(user, number, verdict):
    user.example(f"Anscombe {number}")
    assert verdict in user.window.results.outliers.text()


def test_anscombe_two_blames_the_model(user):
    user.example("Anscombe II:")
    assert "model misses" in user.notice
    assert not len(user.session.fitter.flagged)


def test_overlaid_degrees_follow_the_data_and_have_f_tests(user):
    user.example("Ten points")
    page = user.page("Compare")
    user.push("Overlay degrees 0 to 9")
    user.drag(user.point(4), user.pixel(0, 2))
    x, y = user.values("x"), user.values("y")
    sse = [np.sum((np.polyval(np.polyfit(x, y, degree), x) - y) ** 2) for degree in range(6)]
    np.testing.assert_allclose(user.cells(page.pinned.table, 2)[1:7], np.sqrt(np.array(sse) / 10))
    assert user.cells(page.pinned.table, 6)[2] == pytest.approx(stats.f.sf((sse[1] - sse[3]) / 2 / (sse[3] / 6), 2, 6))
    user.click_cell(page.pinned.table, 3, 0)
    user.push("Use")
    assert user.session.document.fit.model.degree == 2


def test_a_click_on_a_plot_adopts_its_setting(user):
    user.example("Ten points")
    page = user.page("Compare")
    user.click(user.pixel(5.1, 0, page.errors.by_size), plot=page.errors.by_size)
    user.click(user.pixel(-1, 0, page.errors.by_ridge), plot=page.errors.by_ridge)
    fit = user.session.document.fit
    assert (fit.model.degree, fit.ridge) == (5, pytest.approx(0.1, rel=0.2))


def test_the_suggestion_for_seasons_is_a_fourier_series(user):
    user.example("Nottingham")
    user.push("Poly")
    page = user.page("Compare")
    user.push("Suggest a model")
    user.click_cell(page.suggested.table, 0, 0)
    assert user.session.fitter.result.resolved.model.period == pytest.approx(1, rel=0.002)


def test_predictions_have_their_intervals_and_say_what_is_wrong(line):
    page = line.page("Predict")
    page.values.setPlainText("2,5\n40\nabc")
    line.wait()
    x, y = line.values("x"), line.values("y")
    slope, intercept = np.polyfit(x, y, 1)
    sd = np.sqrt(np.sum((y - intercept - slope * x) ** 2) / 10)
    reach = stats.t.ppf(0.975, 10) * sd * np.sqrt(1 + 1 / 12 + 16 / np.sum((x - 6.5) ** 2))
    assert line.cells(page.table, 5)[0] == pytest.approx(intercept + 2.5 * slope + reach)
    assert line.cells(page.table, 8) == ["", "outside the data’s range", "not a number"]


def test_the_design_matrix_marks_the_selected_point(line):
    line.set("degree", 2)
    page = line.page("Matrices")
    assert line.cells(page.design.table, 3) == pytest.approx(line.values("x") ** 2)
    line.click(line.point(7))
    assert [index.row() for index in page.design.table.selectionModel().selectedRows()] == [7]
    line.push("Correlations")
    inverse = np.linalg.inv((design := np.vander(line.values("x"), 3, True)).T @ design)
    assert line.cells(page.correlations.table, 1)[1] == pytest.approx(
        inverse[0, 1] / np.sqrt(inverse[0, 0] * inverse[1, 1]), abs=1e-6
    )
    line.set("ridge", 0.5)
    line.push("Singular values")
    assert sum(line.cells(page.spectrum.table, 2)) == pytest.approx(line.metrics["Effective parameters"])


def test_a_closed_page_does_no_work(line):
    page = line.page("Compare")
    line.keys("Ctrl+3")
    line.session.change_fit("Change degree", degree=3)
    assert not any(worker.job for worker in page.findChildren(Worker))


def test_copies_carry_every_digit(line):
    sheet = line.window.results.coefficients
    line.click_cell(sheet, 1, 0)
    line.keys("Ctrl+C")
    assert float(QApplication.clipboard().text().splitlines()[1].split("\t")[1]) == line.coefficients[1]
    assert len(line.cells(sheet, 1, Qt.ItemDataRole.DisplayRole)[1]) < 7
    line.menu("Edit", "Copy", "Equation: Python")
    assert "import numpy" in QApplication.clipboard().text()
    line.menu("Edit", "Copy figure")
    assert QApplication.clipboard().image().width() > 1000


def test_unknowns_keep_their_labels_and_one_number_format_and_are_saved(user):
    user.load(x=[1, 2, 4, 8], y=[1000, 2000, 4000, 8000])
    page = user.page("Predict")
    user.push("x from y")
    user.paste("S1\t1520.5\n2\t1,250\nlow\t900\nhigh\t92,500.5\n")
    assert user.cells(page.table, 0) == ["S1", "2", "low", "high"]
    assert user.cells(page.table, 2) == pytest.approx([1.5205, 1.25, 0.9, np.nan], nan_ok=True)
    assert user.cells(page.table, 6)[1:] == ["", *["outside the calibrated range"] * 2]
    path = user.save()
    user.keys("Ctrl+N")
    assert not page.values.toPlainText()
    user.open(path)
    assert user.cells(page.table, 0)[0] == "S1"


def test_pinned_weightings_are_compared_by_percentage_error(user):
    x, y = np.array([1, 2, 5, 10, 100.0]), np.array([10.2, 19.7, 50.9, 99, 985])
    user.load(x=x, y=y)
    user.keys("Ctrl+P")
    user.choose(user.window.data.weighting, "1/x²")
    page = user.page("Compare")
    user.push("Pinned")
    lines = np.polyfit(x, y, 1, w=1 / x), np.polyfit(x, y, 1)
    assert user.cells(page.pinned.table, 6) == pytest.approx(
        [100 * np.abs((y - b) / a / x - 1).sum() for a, b in lines]
    )


def test_a_suggestion_changes_only_the_model(line):
    line.session.change_fit("Change level", level=0.99, degree=4)
    page = line.page("Compare")
    line.push("Suggest a model")
    line.click_cell(page.suggested.table, 0, 0)
    assert (line.session.document.fit.model.degree, line.session.document.fit.level) == (1, 0.99)


def test_no_page_looks_current_after_a_fit_is_stopped(crowd):
    for name in ("Outliers", "Compare", "Predict", "Matrices"):
        page = crowd.page(name)
        for button in list(page.tabs.buttons.values())[:2]:
            crowd.push(button)
            asking = [each for each in page.findChildren(Query) if each.parent().isVisible()]
            assert all(each.current for each in asking)
            crowd.session.change_fit("Robust on", robust=True)
            crowd.session.fitter.stop()
            crowd.wait()
            assert [each.status for each in asking] == ["Stopped."] * len(asking)
            crowd.session.undo()
            crowd.wait()


def test_a_part_of_a_page_is_built_when_it_is_first_shown(line):
    page = line.page("Outliers")
    assert not page.findChildren(ScatterPlot)
    line.push("Plots")
    assert [plot.isVisible() for plot in page.findChildren(ScatterPlot)] == [True] * 3


def test_suspects_far_down_the_list_have_their_own_reasons(user):
    x, y = np.linspace(0, 10, 1000), np.random.default_rng(1).normal(0, 1, 1000)
    y[10:900:20] += 30
    x[-1], y[-1] = 1000, 0
    user.load(x=x, y=y)
    table = user.page("Outliers").suspects.table
    reasons = dict(zip(user.cells(table, 0), user.cells(table, 4), strict=True))
    assert list(reasons).index(1000) > 40
    assert "alone at this x" in reasons.pop(1000)
    assert all("far" in reason for reason in reasons.values())
