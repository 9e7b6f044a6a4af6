from contextlib import suppress
from itertools import cycle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.analysis.review import review
from core.errors import Refusal
from core.export.report import report_html
from core.fitting.pipeline import fit_document
from tests.core.fitting.awkward import DATA, MODELS, OPTIONS, U, Y, exercise
from tests.core.fitting.support import errors_of, fitted, table

# Each kind of data meets half of the models, and the options rotate through them.
PAIRS = [(data, model) for i, data in enumerate(DATA) for model in list(MODELS)[i % 2 :: 2]]
CASES = [(*pair, option) for pair, option in zip(PAIRS, cycle(OPTIONS))]
CASES += [("one point", "degree 15", "robust bayes"), ("huge x", "degree 15", "auto λ")]
MODELS = MODELS | {"spline": {"kind": "spline"}}
CASES += [(data, "spline", "plain") for data in DATA]


def reason_to_refuse(data, model, option):
    """Words of the one refusal that is right, if any is."""
    several_inputs = np.ndim(DATA[data]["x"]) > 1
    if data == "no points":
        return "no points"
    if several_inputs and MODELS[model].get("kind") in ("fourier", "spline"):
        return "one input"
    if model == "level" and not OPTIONS[option].get("intercept", True):
        return "no terms"
    if data in ("tinier y", "huger y"):
        return "other units"
    if several_inputs and option == "curvature":
        return "for one input"
    return "scaled penalty" if (data, model, option) in BEYOND_A_PLAIN_PENALTY else None


# The points do not determine the terms, and rounding in terms of such unlike sizes would decide the rest.
BEYOND_A_PLAIN_PENALTY = {
    ("far x", "degree 15", "plain λ"),
    ("one point", "degree 15", "robust bayes"),
    ("one point repeated", "given period", "robust bayes"),
    ("one far x", "custom", "robust bayes"),
    ("twin inputs", "thin-plate", "robust bayes"),
}


@pytest.mark.parametrize(("data", "model", "option"), CASES)
def test_awkward_data_get_their_answer_or_the_right_refusal(data, model, option):
    document = table(**DATA[data], **MODELS[model] | OPTIONS[option])
    if reason := reason_to_refuse(data, model, option):
        with pytest.raises(Refusal, match=reason):
            fit_document(document)
        return
    result = fit_document(document)
    exercise(result, paths=model == "line")
    points = result.reduction.sample.used()
    sse, size = points.w @ (points.y - result.predict(points.x)) ** 2, points.w @ points.y**2
    assert result.sse == pytest.approx(sse, rel=1e-3, abs=1e-12 * size)
    if option in ("plain", "auto λ", "bayes"):
        assert sse <= points.w @ (points.y - np.average(points.y, weights=points.w)) ** 2 + 1e-12 * size


@pytest.mark.parametrize("size", [1e-200, 1e300])
def test_y_whose_squares_do_not_exist_is_refused(size):
    with pytest.raises(Refusal, match="other units"):
        fitted(U, size * Y)


@pytest.mark.parametrize("size", [1e-100, 1e-34, 1e150])
@pytest.mark.parametrize("option", ["plain", "no constant", "auto λ", "robust", "bayes"])
def test_extreme_y_only_scales_the_answer(size, option):
    usual, scaled = (fitted(U, y, degree=3, **OPTIONS[option]) for y in (Y, size * Y))
    assert_allclose([scaled.values / size, errors_of(scaled) / size], [usual.values, errors_of(usual)], rtol=1e-5)


@pytest.mark.parametrize("heavy", [0, 5, 11])
@pytest.mark.parametrize("ratio", [1e12, 1e20])
def test_a_huge_weight_pins_the_line_to_its_point(heavy, ratio):
    result = fitted(U, Y, w=np.where(np.arange(12) == heavy, ratio, 1))
    across, up = U - U[heavy], Y - Y[heavy]
    assert result.values[1] == pytest.approx(across @ up / (across @ across), rel=1e-9)


@pytest.mark.parametrize("model", ["line", "degree 15", "fourier", "rbf", "custom"])
@pytest.mark.parametrize("option", ["plain", "robust", "bayes"])
@pytest.mark.parametrize("data", ["one point", "constant y", "one point repeated"])
def test_level_data_give_their_level(data, model, option):
    result = fitted(**DATA[data], **MODELS[model] | OPTIONS[option])
    assert_allclose(result.predict((np.array([0.3, 2]),)), DATA[data]["y"][0], rtol=1e-9)


@pytest.mark.parametrize(("data", "kind", "robust"), [("far x", "power", True), ("gaps", "logarithm", False)])
def test_a_curve_that_is_undefined_in_places_is_fitted_or_refused(data, kind, robust):
    with suppress(Refusal):
        result = fit_document(table(**DATA[data], kind=kind, robust=robust))
        exercise(result)
        assert "Coefficients" in report_html(review(result), "")
