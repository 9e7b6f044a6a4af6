import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize

from core.models import fourier
from core.text.equation import equation_text
from tests.core.fitting.support import fitted


def test_amplitude_and_phase():
    x = np.linspace(50, 60, 30)
    result = fitted(x, 3 * np.cos(2 * np.pi * x / 7 - 1), kind="fourier", period=7.0)
    amplitude, phase, _ = result.components.rows[0]
    assert (amplitude.value, phase.value) == pytest.approx((3, 1))


@pytest.mark.parametrize("start", [2_460_000, 1958, 1.7e9])
def test_a_found_wave_far_from_0_is_tabled_at_the_origin_of_its_equation(start):
    random = np.random.default_rng(2)
    x = start + np.sort(random.uniform(0, 30, 80))
    y = 10 + np.cos(2 * np.pi * (x - start) / 3.7 - 1) + random.normal(0, 0.1, 80)
    result = fitted(x, y, kind="fourier", harmonics=1, trend=0)
    origin = result.written_basis.origin

    def wave(t, constant, a, b, period):
        return constant + a * np.cos(2 * np.pi * t / period) + b * np.sin(2 * np.pi * t / period)

    values, covariance = optimize.curve_fit(wave, x - origin, y, [each.value for each in result.parameters])
    assert_allclose([each.value for each in result.parameters], values, atol=1e-6)
    assert_allclose([each.error for each in result.parameters], np.sqrt(covariance.diagonal()), rtol=1e-3)
    assert float(equation_text(result).partition("t = x − ")[2]) == pytest.approx(origin, abs=1e-3)
    assert result.raw_coefficients[1].error > 10 * result.coefficients[1].error


def test_a_robust_period_takes_one_step_on_many_points_in_each_search(monkeypatch):
    random, steps, exact = np.random.default_rng(0), [], fourier.linearised
    x = random.uniform(0, 10, 250_000)
    y = np.sin(2 * x) + 0.3 * x + random.normal(0, 0.2, len(x))
    monkeypatch.setattr(fourier, "linearised", lambda waves, points: steps.append(len(points)) or exact(waves, points))
    result = fitted(x, y, kind="fourier", robust=True)
    assert result.resolved.model.period == pytest.approx(np.pi, abs=1e-3)
    assert steps == [len(x)] * 2
