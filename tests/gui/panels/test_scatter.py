import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.scene.residuals import ResidualPlacing
from tests.benchmarks.noises import STANDARDS
from tests.core.fitting.support import errors_of

X = np.repeat(STANDARDS, 2)
Y = 2 * X * (1 + 0.05 * np.random.default_rng(0).standard_normal(20))


@pytest.fixture
def standards(user):
    user.load(x=X, y=Y)
    return user


def test_even_scatter_adds_nothing_to_the_panel(line):
    assert not line.window.results.scatter.isVisible()


def test_the_textbook_errors_are_one_click_away_and_back(standards):
    note, fitter = standards.window.results.scatter, standards.session.fitter
    allowing = errors_of(fitter.result)
    assert "allow for that" in note.label.text()
    standards.push(note.textbook)
    assert_allclose(errors_of(fitter.result)[::-1], np.sqrt(np.polyfit(X, Y, 1, cov=True)[1].diagonal()))
    assert "ignore" in note.label.text()
    standards.push(note.textbook)
    assert_allclose(errors_of(fitter.result), allowing)


def test_one_button_weights_by_the_scatter_and_the_residuals_follow(standards):
    window, session = standards.window, standards.session
    before = errors_of(session.fitter.result)
    standards.push(window.results.scatter.weigh)
    assert (errors_of(session.fitter.result) < before / 2).all()
    assert not window.results.scatter.isVisible()
    residuals = ResidualPlacing(session.projection).places()[1]
    assert np.std(residuals[:10]) == pytest.approx(np.std(residuals[10:]), rel=0.6)
    assert window.residuals.vertical.title == "Weighted r"
    assert np.abs(residuals).max() < window.residuals.frame.y_range[1] < 3 * np.abs(residuals).max()


def test_the_noise_is_held_while_a_point_is_dragged(standards):
    fitter, start = standards.session.fitter, standards.point(17)
    held = fitter.result.scatter
    standards.press(start)
    for step in range(1, 6):
        standards.move(start - type(start)(0, 15 * step))
        standards.wait()
        assert fitter.result.scatter is held
    standards.release(start - type(start)(0, 75))
    standards.wait()
    assert fitter.result.scatter is not held
