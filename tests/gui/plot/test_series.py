import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from core.series.fits import fit_series
from core.series.split import Split
from tests.core.series.tables import plate
from tests.user import SHIFT, choosing

T = np.arange(1.0, 11)
NOISE = np.random.default_rng(0).normal(0, 0.1, (3, 10))


@pytest.fixture(params=["columns", "groups"])
def three(user, request):
    ys = [k * 10 + (1 + k / 10) * T + NOISE[k] for k in range(3)]
    if request.param == "columns":
        user.load(t=T, run1=ys[0], run2=ys[1], run3=ys[2])
    else:
        user.load(t=np.tile(T, 3), y=np.concatenate(ys))
    assert len(user.session.split) == 3
    return user


def counts(user):
    return [result.count for result in user.session.fitter.series.fits.results.values()]


def test_every_gesture_works_on_any_series(three):
    user, session = three, three.session
    before = session.split[0].column("t").values.array.copy()
    user.drag(user.point(4, series=2), user.point(4, series=2) + QPoint(25, -30))
    assert (session.active, user.undo_name) == (2, "Undo move point")
    assert_allclose(user.coefficients[::-1], np.polyfit(user.values("t"), user.values(session.document.fit.y), 1))
    assert user.values("t")[4] != 5
    assert_allclose(session.split[0].column("t").values.array, before)
    user.click(user.point(2, series=1))
    user.keys("X", "Esc")
    user.click(user.pixel(8, 13))
    user.click(user.pixel(9, 14))
    assert counts(user) == [10, 11, 10]
    user.drag(user.pixel(0.6, 0.5), user.pixel(3.5, 4), SHIFT)
    assert (session.active, session.selection.tolist()) == (0, [0, 1, 2])
    user.keys("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert (session.active, counts(user)) == (1, [10, 10, 10])


def test_the_legend_selects_and_hides_and_a_project_keeps_both(three):
    user, session, ranges = three, three.session, three.session.view.y_range
    user.click(user.legend(1))
    user.click(user.legend(2, symbol=True))
    assert (session.active, session.others, len(session.table), session.view.y_range) == (
        1,
        [0],
        session.table.imported,
        ranges,
    )
    user.share(1)
    shown = user.coefficients
    path = user.save()
    user.keys("Ctrl+N")
    user.open(path)
    assert (session.active, session.others) == (1, [0])
    assert_allclose(user.coefficients, shown)
    assert user.verdict.startswith("Slope differs")
    figure = user.export("Figure, SVG", "figure.svg").read_text("utf-8")
    assert ("#d55e00" in figure, "#009e73" in figure) == (True, False)


def test_a_drag_moves_a_shared_slope_live(three):
    user, session = three, three.session
    user.share(1)
    user.press(user.point(9))
    user.move(user.point(9) + QPoint(0, -40))
    live = user.coefficients
    assert_allclose(live, fit_series(session.split.edited(0, session.document)).results[0].values)
    user.release(user.point(9))
    assert_allclose(user.coefficients, live, rtol=0.02)


def test_sharing_that_is_refused_can_be_lifted(three):
    three.share(1)
    three.session.change_fit("Change degree", degree=0)
    three.wait()
    assert "no parameter “x”" in three.notice
    three.push("Share nothing")
    assert len(three.coefficients) == 1


def test_one_click_pools_the_groups(user):
    user.example("Treated")
    user.push("Pool")
    assert user.session.fitter.result.count == 23
    assert not user.window.results.comparison.above.isVisible()
    user.choose(user.window.data.series, "By state")
    assert counts(user) == [12, 11]


def test_files_and_pastes_are_added_as_series(user):
    user.load(t=T, y=T + NOISE[0])
    user.click(user.point(3))
    user.keys("X", "Esc")
    user.click(user.pixel(2, 8))
    with choosing(user.write("later.csv", time=T, level=2 * T, spare=T * 0 + 7)):
        user.choose(user.window.data.series, "Add files…")
    user.activate()
    QApplication.clipboard().setText("1\t3\n2\t6\n3\t9")
    user.keys("Ctrl+Shift+V")
    assert (list(user.session.split.places), counts(user)) == (["data", "later", "Pasted data"], [10, 10, 3])
    assert_allclose([each.values[1] for each in user.session.fitter.series.fits.results.values()][1:], [2, 3])
    assert np.nansum(user.session.table.column("spare").values.array) == 70
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert user.session.fitter.result.count == 10


def test_a_series_is_not_added_to_a_table_that_changed_while_it_was_read(user):
    user.load(t=T, y=T + NOISE[0])
    user.window.importing.add_files([user.write("later.csv", time=T, level=2 * T)])
    user.session.change_fit("Change degree", degree=2)
    user.wait()
    assert len(user.session.split) == 1
    assert user.dialog().text().startswith("The table changed while the new series was being read.")


def test_a_plate_opens_as_a_grid_that_marks_the_doubtful(user):
    runs = plate(20)
    user.load(dose=runs[0][0], **{f"A{k + 1}": y for k, (_, y) in enumerate(runs)}, A21=np.r_[1, 2, [np.nan] * 8])
    user.session.change_fit("Change model", kind="dose-response")
    user.wait()
    grid = user.window.drawer.currentWidget().grid
    assert grid.isVisible()
    doubted = {place for place in range(len(user.session.split)) if grid.cards.card(place).note}
    assert {6, 13} <= doubted
    assert len(doubted) < 8
    user.click_cell(grid.view, 4, 0)
    assert_allclose(user.coefficients, fit_series(Split(user.session.table)).results[4].values, rtol=1e-7)
    assert user.coefficients[3] < 0
    user.double_click(grid.view.viewport(), grid.view.visualRect(grid.cards.index(4)).center())
    assert grid.view.state() != grid.view.State.EditingState


def test_a_point_of_another_crowded_series_can_be_picked(user):
    t = np.linspace(0, 10, 4000)
    user.load(t=t, run1=np.sin(t), run2=np.where(np.arange(4000) == 2000, 9, 3 + np.sin(t)))
    user.canvas.viewport().repaint()
    user.wait()
    user.drag(user.point(2000, series=1), user.point(2000, series=1) + QPoint(0, 40))
    assert (user.session.active, user.session.selection.tolist()) == (1, [2000])
    assert user.values("run2")[2000] < 8.9


def test_the_status_bar_counts_rows_as_the_table_does(user):
    user.load(t=np.tile(T, 3), y=np.concatenate([k * 10 + T + NOISE[k] for k in range(3)]))
    user.click(user.point(4, series=2))
    assert user.window.status.hint.text().startswith("Row 25 selected")


def test_the_doubts_about_one_model_are_not_shown_on_the_curves_of_the_next(three):
    series = three.session.fitter.series
    series.doubts = {"stale": "1 possible outlier."}
    three.session.change_fit("Change degree", degree=2)
    three.session.fitter.stop()
    assert series.doubtful_count == 0
