"""A nonlinear model on the way from a document to its result, against SciPy and the slow obvious way."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

from core.analysis.outliers.detection import find_outliers
from core.analysis.outliers.influence import Influence
from core.analysis.review import review
from core.analysis.selection.nesting import f_test
from core.document import edits
from core.document.column import Column
from core.document.document import Document
from core.document.naming import variables_of
from core.document.settings import Fit
from core.errors import Refusal
from core.export.summary import summarise
from core.fitting.following import follow
from core.fitting.incremental import Holdout
from core.fitting.pipeline import fit_document
from core.formula.parsing import FormulaError
from core.models import MODELS
from core.models.formula import as_formula, typed_model
from core.records import replace
from core.text.equation import equation_text
from core.text.notes import warnings_of
from tests.core.fitting.support import errors_of, fitted, table


def decay(x, a, tau, c):
    return a * np.exp(-x / tau) + c


def points(count=40, seed=0):
    x = np.linspace(0, 10, count)
    return x, decay(x, 5, 3, 1) + np.random.default_rng(seed).normal(0, 0.05, count)


X, Y = points()


def by_scipy(x, y, model=decay, start=(5, 3, 1), **options):
    values, covariance = optimize.curve_fit(model, x, y, start, xtol=1e-14, ftol=1e-14, **options)
    return values, covariance


def test_values_errors_band_and_derived_quantities():
    result = fitted(X, Y, kind="exponential", derive=(("start", "A + c"), ("twice", "2*half_life")))
    values, covariance = by_scipy(X, Y)
    assert_allclose([result.values, errors_of(result)], [values, np.sqrt(covariance.diagonal())], rtol=1e-6)
    half_life, start, twice = result.derived
    assert (start.value, start.error) == pytest.approx((values[0] + values[2], np.sqrt(covariance[::2, ::2].sum())))
    assert start.error == pytest.approx(result.curve.error_at((np.zeros(1),))[0])
    assert (twice.value, twice.error) == pytest.approx((2 * half_life.value, 2 * half_life.error))


def test_the_interval_is_where_the_least_sse_has_risen_by_f():
    result = fitted(X, Y, kind="exponential")
    for end in result.coefficients[1].interval:
        held = fitted(X, Y, kind="exponential", fix=(("tau", end),))
        assert held.sse / result.sse == pytest.approx(1 + stats.f.ppf(0.95, 1, 37) / 37, rel=1e-4)


def test_a_fixed_parameter_has_no_error_and_gives_an_f_test():
    free, held = (fitted(X, Y, kind="exponential", fix=fix, errors="textbook") for fix in ((), (("c", 0.9),)))
    values, covariance = by_scipy(X, Y, lambda x, a, tau: decay(x, a, tau, 0.9), (5, 3))
    assert_allclose([held.values[:2], errors_of(held)[:2]], [values, np.sqrt(covariance.diagonal())], rtol=1e-6)
    assert (held.coefficients[2].fixed, held.values[2], held.effective_parameters) == (True, 0.9, 2)
    assert np.isnan([held.coefficients[2].error, *held.coefficients[2].interval]).all()
    assert f_test(free, held)[0] == pytest.approx((held.sse / free.sse - 1) * 37)
    assert f_test(free, fitted(X, Y)) is None


def test_every_parameter_may_be_fixed():
    result = fitted(X, Y, kind="exponential", fix=(("A", 5.0), ("c", 1.0), ("tau", 3.0)))
    assert summarise(review(result), points=True)["metrics"]["sse"] == pytest.approx(
        np.sum((Y - decay(X, 5, 3, 1)) ** 2)
    )


@pytest.mark.parametrize("count", [1, 2, 3, 4])
@pytest.mark.parametrize("kind", ["exponential", "michaelis-menten", "damped-sine", "peaks", "dose-response"])
def test_points_added_one_by_one_are_always_fitted(kind, count):
    result = fitted(X[1 : 9 * count : 9], Y[1 : 9 * count : 9], kind=kind)
    assert summarise(review(result))["n"] == count
    assert "nan" not in equation_text(result)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"kind": "exponential", "bound": (("c", (1.5, None)),)}, "c sits on its bound, 1.5"),
        ({"kind": "formula", "formula": "a*b*exp(-x/tau) + c"}, "cannot tell a and b apart"),
    ],
)
def test_doubts_are_said_plainly(settings, words):
    assert words in warnings_of(fitted(X, Y, **settings))[0]


@pytest.mark.parametrize(("bend", "words"), [(0.002, "no limit to Km"), (-0.001, "no upper limit to the size of Km")])
def test_a_saturation_with_no_plateau_in_the_data_says_so(bend, words):
    x = np.arange(1.0, 13)
    result = fitted(x, 2 * x + bend * x**2 + 0.2 * (-1) ** (x // 1.5), kind="michaelis-menten")
    assert words in warnings_of(result)[0]
    assert result.coefficients[1].interval[1] == np.inf


def test_a_search_that_does_not_converge_is_no_result(monkeypatch):
    from core.models import library

    search = library.search
    monkeypatch.setattr(library, "search", lambda *given: replace(search(*given), converged=False))
    with pytest.raises(Refusal, match="did not converge"):
        fitted(X, Y, kind="exponential")


def test_outliers_are_flagged_and_the_robust_fit_ignores_them():
    y, bad = Y.copy(), [3, 20, 21, 22, 35]
    y[bad] += 1.5
    assert sorted(find_outliers(fitted(X, y, kind="exponential")).rows) == bad
    clean = by_scipy(np.delete(X, bad), np.delete(y, bad))[0]
    assert_allclose(fitted(X, y, kind="exponential", robust=True).values, clean, rtol=0.01)


def test_leverage_comes_from_the_jacobian():
    result = fitted(X, Y, kind="exponential")
    a, tau, _ = result.values
    q = np.linalg.qr(np.transpose([np.exp(-X / tau), a * X / tau**2 * np.exp(-X / tau), 0 * X + 1]))[0]
    assert_allclose(Influence.of(result, np.arange(len(X))).leverage, (q**2).sum(axis=1))


def test_among_many_points_one_step_follows_a_drag():
    x, y = points(20_000)
    result, rows = fitted(x, y, kind="exponential"), np.array([100])
    moved = edits.set_values(result.document, rows, {"y": 9.0})
    step, whole = Holdout(result, rows).refit(moved).values - result.values, fit_document(moved).values - result.values
    assert_allclose(step, whole, rtol=1e-2)


@pytest.mark.parametrize("change", [{"fix": (("c", 1.3),)}, {"x_range": (2.0, 8.0)}])
@pytest.mark.parametrize(("count", "tolerance"), [(40, 1e-4), (100_000, 0.05)])
def test_a_fixed_value_or_a_range_is_followed_without_a_search(change, count, tolerance):
    result = fitted(*points(count), kind="exponential", errors="textbook")
    document = edits.change_fit(result.document, **change)
    followed, whole = follow(result, document), fit_document(document)
    assert_allclose([followed.values, errors_of(followed)], [whole.values, errors_of(whole)], rtol=tolerance)
    assert followed.count == pytest.approx(whole.count, rel=tolerance)


def test_ridge_gives_way_to_a_nonlinear_model_and_cannot_be_asked_of_it():
    fit = Fit(ridge=2.0, bayes=True, intercept=False).with_changes(kind="exponential")
    assert not fit.penalised
    with pytest.raises(Refusal, match="no ridge"):
        fit.with_changes(ridge=1.0)


def with_units(x_unit, y_unit, x=X, y=Y, **settings):
    columns = [Column.of("t", x, unit=x_unit), Column.of("A", y, unit=y_unit)]
    return fit_document(Document.of(columns, Fit(("t",), "A").with_changes(**settings)))


@pytest.mark.parametrize(
    ("settings", "units"),
    [
        ({"kind": "exponential", "area": (None, None)}, ["V", "s", "V", "s", "V·s"]),
        ({"kind": "formula", "formula": "A*exp(-k*(t - 2)) + b*t^2"}, ["V", "1/s", "V/s²"]),
        ({"kind": "formula", "formula": "a*(t + 1)^b"}, ["", ""]),
        ({"kind": "formula", "formula": "A*exp(-t/(60*tau)) + c"}, ["V", "", "V"]),
        ({"kind": "formula", "formula": "a*b*exp(-t/tau)"}, ["", "", "s"]),
    ],
)
def test_units_are_given_where_they_follow(settings, units):
    result = with_units("s", "V", **settings)
    assert [each.unit for each in (*result.parameters, *result.derived)] == units


def test_no_unit_is_given_that_needs_one_that_is_not_known():
    result = with_units("mg/L", "", X + 1, X / (2 + X), kind="michaelis-menten")
    assert [each.unit for each in (*result.parameters, *result.derived)] == ["", "mg/L", ""]


@pytest.mark.parametrize("kind", ["exponential", "logistic", "peaks"])
def test_a_named_model_opened_as_a_formula_gives_the_same_curve(kind):
    x = X + 1.7e9
    columns = [Column.of("t", x), Column.of("y", Y), Column.of("c", X), Column.of("K", X)]
    result = fit_document(Document.of(columns, Fit(("t",)).with_changes(kind=kind)))
    model = as_formula(result.found, variables_of(result.document, result.fit))
    assert_allclose(fit_document(edits.change_fit(result.document, model=model)).predict((x,)), result.predict((x,)))


def test_typed_text_is_terms_unless_it_has_parameters():
    variables, present = {"x": "x"}, replace(MODELS["formula"], formula="a*x + b", fix=(("a", 1.0), ("b", 2.0)))
    assert [typed_model(text, present, variables).kind for text in ("sin(x)", "x; x^2")] == ["custom", "custom"]
    assert typed_model("a*exp(k*x)", present, variables).fix == (("a", 1.0),)
    with pytest.raises(FormulaError, match="unknown name"):
        typed_model("x; sin(k)", present, variables)


@pytest.mark.parametrize("kind", ["exponential", "gaussian", "peaks"])
def test_a_grip_at_its_own_place_gives_the_parameter_its_value(kind):
    y = Y if kind == "exponential" else Y - decay(X, 5, 3, 0) + 3 * np.exp(-((X - 4) ** 2))
    result = fitted(X + 1000, y, kind=kind)
    values = {each.name: each.value for each in result.coefficients}
    grips = result.basis.grips(result.values)
    assert len(grips) >= 3
    assert [grip.value_at(grip.x, grip.y) for grip in grips] == pytest.approx([values[g.parameter] for g in grips])


def test_a_peak_can_be_added_at_a_place():
    x = np.linspace(0, 10, 200)
    y = np.exp(-((x - 3) ** 2)) + 0.03 * np.exp(-4 * (x - 8) ** 2) + np.random.default_rng(0).normal(0, 0.02, 200)
    document = table(x, y, kind="peaks")
    one = fit_document(document)
    model = one.fit.model.with_one_more(8.1, {each.name: each.value for each in one.coefficients})
    two = fit_document(edits.change_fit(document, model=model))
    assert (one.resolved.model.peaks, two.values[[2, 5]]) == (1, pytest.approx([3, 8], abs=0.4))


def test_a_negative_number_is_written_into_its_sum():
    x = np.linspace(-5, 0, 20)
    assert equation_text(fitted(x, 2 * np.exp(x / 4) - 7, kind="exponential")) == "y = 2·exp(x/4) − 7"


@pytest.mark.parametrize("seed", range(4))
def test_a_step_fitted_to_a_line_is_never_made_of_rounding(seed):
    x = np.linspace(0, 2.3, 200)
    result = fitted(x, 1 + x + np.random.default_rng(seed).normal(0, 0.1, 200), kind="error-function")
    assert np.abs(np.diff(result.predict((x,)), 2)).max() < 1e-3
