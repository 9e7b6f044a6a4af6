import numpy as np
import pytest

from core.analysis.selection import suggestion
from core.analysis.selection.nesting import f_test
from core.analysis.selection.ridge_path import ridge_path
from core.analysis.selection.scores import score, size_path
from core.analysis.selection.suggestion import suggest
from core.analysis.selection.trials import MOST_TRIED, for_all_points, models_to_try, thinned, try_model
from core.document.column import Column
from core.document.document import Document
from core.document.settings import Fit
from core.fitting.pipeline import fit_document
from core.models import MODELS
from core.text.notes import warnings_of
from tests.core.fitting.support import errors_of, example, table


def test_f_test_of_one_more_term_is_its_t_test():
    small, large = (fit_document(example("ten-points", degree=degree)) for degree in (2, 3))
    assert f_test(small, large) == pytest.approx(
        ((large.values[3] / errors_of(large)[3]) ** 2, large.coefficients[3].p_value)
    )
    assert f_test(small, fit_document(example("ten-points", kind="fourier", period=6.0))) is None


def test_paths_equal_separate_fits():
    result = fit_document(example("ten-points", degree=5))
    path = ridge_path(result)
    alone = score(fit_document(example("ten-points", degree=5, ridge=path.ridges[30])))
    assert (path.rmse[30], path.loo_rmse[30]) == pytest.approx((alone.rmse, alone.loo_rmse))
    assert [each.fit.model.degree for each in size_path(result)] == list(range(10))


@pytest.mark.parametrize(
    ("shape", "wanted"),
    [
        (lambda x: x, {"kind": "polynomial", "degree": 1}),
        (lambda x: (x - 4) ** 3 / 20, {"kind": "polynomial", "degree": 3}),
        (lambda x: np.sin(7 * x), {"kind": "sine"}),
        (lambda x: np.sin(3 * x) + np.cos(6 * x), {"kind": "fourier", "harmonics": 2}),
        (lambda x: 20 + 60 * np.exp(-x / 4), {"kind": "exponential"}),
        (lambda x: 9 * x / (1.5 + x), {"kind": "michaelis-menten"}),
    ],
)
def test_the_simplest_good_model_is_suggested(shape, wanted):
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 60)
    best = suggest(table(x, shape(x) + 0.1 * random.standard_normal(60)))[0].fit
    assert wanted.items() <= ({"kind": best.model.kind} | best.model.values).items()


def with_terms(terms):
    random = np.random.default_rng(1)
    x, a, b = random.uniform(0, 1, (3, 40))
    columns = map(Column.of, "xaby", (x, a, b, x + 2 * b + random.normal(0, 0.3, 40)))
    return fit_document(Document.of(list(columns), Fit().with_changes(kind="custom", terms=terms)))


def test_models_of_other_columns_are_not_nested():
    assert f_test(with_terms("x; a"), with_terms("x; b; b^2")) is None


@pytest.mark.parametrize(("smaller", "larger"), [("x", "x; b"), ("x; b", "x; a; b"), ("b; a", "a; b; x")])
def test_one_more_column_is_nested(smaller, larger):
    larger = with_terms(larger)
    [added] = (each for each in larger.coefficients[1:] if each.name not in smaller)
    assert f_test(with_terms(smaller), larger)[1] == pytest.approx(added.p_value)


def test_no_larger_law_is_tried_once_a_small_one_does_as_well_as_any(monkeypatch):
    tried = []
    monkeypatch.setattr(suggestion, "try_model", lambda data, model: tried.append(model.kind) or try_model(data, model))
    x = np.linspace(0, 30, 60)
    y = 20 + 60 * np.exp(-x / 8) + np.random.default_rng(0).normal(0, 0.5, 60)
    assert suggest(table(x, y))[0].fit.model.kind == "exponential"
    assert "damped-sine" not in tried
    suggest(table(x[::5], y[::5]))
    assert "damped-sine" in tried


def test_many_points_are_tried_on_a_sample_of_those_in_the_range():
    x = np.linspace(0, 100, 50_000)
    document = table(x, np.sin(x), x_range=(20.0, 60.0))
    few = thinned(document).column("x").values.array
    assert MOST_TRIED / 2 < len(few) < 2 * MOST_TRIED
    assert (few.min(), few.max()) == pytest.approx((20, 60), abs=0.2)
    found = try_model(thinned(document), MODELS["fourier"]).model
    assert found.period == pytest.approx(2 * np.pi)
    assert for_all_points(found, document).period is None


def test_replicates_are_left_out_together_except_at_the_ends():
    random = np.random.default_rng(2)
    x = np.repeat(np.arange(1.0, 8), [2, 3, 1, 2, 2, 4, 2])
    y = np.sqrt(x) + random.normal(0, 0.1, len(x))
    groups = [x == at for at in range(2, 7)] + [np.arange(len(x)) == row for row in (0, 1, 14, 15)]
    missed = [y[out] - np.polyval(np.polyfit(x[~out], y[~out], 2), x[out]) for out in groups]
    found = score(fit_document(table(x, y, degree=2)), by_x=True).loo_rmse
    assert found == pytest.approx(np.sqrt(np.mean(np.concatenate(missed) ** 2)))
    assert suggest(table(x[x < 3], 5 * y[x < 3] + 9 * x[x < 3]))[0].parameters == 2


@pytest.mark.parametrize(
    ("name", "kinds"),
    # The assay's Hill slope is near 1 and its floor near 0, where the dose–response is plain saturation.
    [
        ("dnase", {"michaelis-menten", "hill", "dose-response"}),
        ("puromycin", {"michaelis-menten"}),
        ("peaks", {"peaks"}),
    ],
)
def test_published_data_get_their_own_law(name, kinds):
    assert suggest(example(name))[0].fit.model.kind in kinds


def test_models_are_tried_without_the_errors_in_x():
    x = np.arange(1.0, 9)
    columns = map(Column.of, "xys", (x, 2 * x + np.cos(x), x / 10))
    document = Document.of(list(columns), Fit(weighting="sigma", weight_column="s", sigma_x="s"))
    tried = try_model(document, MODELS["power"]).best.fit
    assert (tried.weight_column, tried.sigma_x) == ("s", "")


def test_a_parameter_that_has_run_off_is_undetermined():
    document = example("puromycin")
    result = fit_document(document, document.fit.with_changes(kind="substrate-inhibition", start=(("Ki", 1e218),)))
    assert warnings_of(result) and not result.coefficients[-1].interval[1] < 2 * result.values[-1]


def test_the_count_of_peaks_holds_up_no_other_model():
    assert models_to_try(Fit())[-1].kind == "peaks"
