import numpy as np
from PySide6.QtCore import QPoint

from core.fitting.pipeline import fit_document
from tests.user import SHIFT


def polyfit(user, kept=slice(None)):
    return np.polyfit(user.values("x")[kept], user.values("y")[kept], 1)[::-1]


def test_a_lone_point_is_painted_flagged_and_dragged_exactly(crowd):
    at = crowd.point(4321)
    assert crowd.canvas.grab().toImage().pixelColor(at).name() == crowd.canvas.colors.point
    assert crowd.session.fitter.flagged.tolist() == [4321]
    crowd.set("degree", 10)
    crowd.press(at)
    crowd.move(at + QPoint(60, 30))
    assert crowd.session.fitter.fresh
    np.testing.assert_allclose(crowd.coefficients, fit_document(crowd.session.document).values, rtol=1e-7)
    crowd.release(at + QPoint(60, 30))
    np.testing.assert_array_equal(crowd.coefficients, fit_document(crowd.session.document).values)


def test_a_large_selection_moves_and_is_excluded_as_one_step_each(crowd):
    y = crowd.values("y")
    crowd.drag(crowd.pixel(6, 11), crowd.pixel(10.3, 4), SHIFT)
    chosen = crowd.session.selection
    assert 55_000 < len(chosen) < 65_000
    crowd.drag(crowd.pixel(8, 8), crowd.pixel(8, 6))
    np.testing.assert_allclose((y - crowd.values("y"))[chosen], 2, atol=0.05)
    np.testing.assert_allclose(crowd.coefficients, polyfit(crowd))
    crowd.keys("X")
    np.testing.assert_allclose(crowd.coefficients, polyfit(crowd, np.delete(np.arange(len(y)), chosen)))
    crowd.keys("Ctrl+Z", "Ctrl+Z")
    np.testing.assert_array_equal(crowd.values("y"), y)


def test_a_slow_fit_is_marked_until_it_arrives_and_can_be_stopped(crowd):
    crowd.session.change_fit("Robust on", robust=True)
    assert not crowd.session.fitter.fresh
    assert not crowd.window.results.equation.isEnabled()
    crowd.session.fitter.stop()
    crowd.wait()
    assert "stopped" in crowd.notice
    crowd.push("Fit again")
    assert crowd.session.fitter.result.robustness
    assert crowd.window.results.equation.isEnabled()


def test_a_fit_of_very_many_terms_is_left_to_the_worker(user):
    x = np.linspace(0, 10, 300)
    user.load(x=x, y=np.sin(x))
    user.session.change_fit("RBF", kind="rbf", centers="data", width=0.3, ridge=0.01)
    user.wait()
    user.hover(at := user.point(100))
    user.press(at)
    user.move(at + QPoint(0, 40))
    assert not user.session.fitter.fresh
    user.release(at + QPoint(0, 40))
    np.testing.assert_array_equal(user.coefficients, fit_document(user.session.document).values)
