import math

import numpy as np
import pytest

from core.fitting.pipeline import fit_document
from tests.core.fitting.support import example, fitted


@pytest.mark.parametrize("start", [(), (("Ki", 1e218),)])
def test_a_parameter_that_leaps_off_is_brought_back_and_gets_its_lower_limit(start):
    result = fit_document(example("puromycin", kind="substrate-inhibition", start=start))
    low, high = result.coefficients[-1].interval
    assert (result.found.outcome.runaway, high) == (("Ki",), math.inf)
    assert result.values[-1] < 1e20
    assert result.sse == pytest.approx(fit_document(example("puromycin", kind="michaelis-menten")).sse, rel=1e-12)
    at_limit = fit_document(example("puromycin", kind="substrate-inhibition", fix=(("Ki", low),)))
    assert at_limit.sse - result.sse == pytest.approx((result.critical_value * result.noise) ** 2, rel=0.01)


def test_a_parameter_that_only_overflow_stops_is_said_to_run_off():
    result = fit_document(example("puromycin", kind="gaussian"))
    assert result.found.outcome.runaway == ("height",)
    assert np.isnan(result.coefficients[0].interval).all()


def test_a_huge_parameter_that_matters_is_left_alone_and_has_an_interval():
    x = np.linspace(2000, 2020, 30)
    y = np.exp(-(x - 2000) / 5) + 1e-5 * np.random.default_rng(0).standard_normal(30)
    amplitude = fitted(x, y, kind="formula", formula="A*exp(-x/tau)").coefficients[0]
    assert amplitude.interval[0] < 0.999 * amplitude.value < 1.001 * amplitude.value < amplitude.interval[1]
    assert amplitude.value == pytest.approx(math.exp(400), rel=0.05)


def test_a_robust_fit_does_not_let_it_leap_off_again():
    assert fit_document(example("puromycin", kind="substrate-inhibition", robust=True)).values[-1] < 1e25


@pytest.mark.parametrize(("kind", "lost"), [("logistic", ["K", "x0"]), ("gaussian", ["height", "center", "fwhm"])])
def test_a_profile_that_cannot_follow_parameters_that_run_off_gives_no_interval(kind, lost):
    x = np.linspace(0, 10, 60)
    result = fitted(x, 5 * np.exp(-x / 2.2) + np.random.default_rng(0).normal(0, 0.05, 60), kind=kind)
    assert [each.name for each in result.coefficients if np.isnan(each.interval).all()] == lost


def test_a_profile_on_which_lapack_fails_gives_no_interval(monkeypatch):
    def failing(*_):
        raise np.linalg.LinAlgError

    x = np.linspace(0, 10, 60)
    result = fitted(x, 5 * np.exp(-x / 2.2) + np.random.default_rng(0).normal(0, 0.05, 60), kind="exponential")
    monkeypatch.setattr("core.solver.nonlinear.profile.descend", failing)
    assert np.isnan([each.interval for each in result.coefficients]).all()
