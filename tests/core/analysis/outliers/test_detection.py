from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.analysis.outliers.detection import Outliers, Verdict, advice, explain, find_outliers
from core.fitting.incremental import Holdout
from core.fitting.pipeline import fit_document
from core.records import replace
from tests.benchmarks.coverage import PAIRS
from tests.benchmarks.noises import autoregressive
from tests.benchmarks.outliers import BENDS, bend_shares, false_alarm_share, found_shares
from tests.core.fitting.support import example, fitted


def flagged(result):
    return sorted(find_outliers(result).rows + 1)


def noise(count, seed=0):
    return np.random.default_rng(seed).standard_normal(count)


@pytest.mark.parametrize("robust", [False, True])
def test_classic_masked_outliers(robust):
    assert flagged(fit_document(example("stars", robust=robust))) == [11, 20, 30, 34]
    calls = find_outliers(fit_document(example("phone-calls", robust=robust)))
    assert (sorted(calls.rows + 1), calls.verdict) == (list(range(15, 22)), "")


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *(("ten-points", {"degree": degree}) for degree in range(10)),
        *(("motorcycle", model) for model in ({}, {"degree": 12}, {"kind": "rbf"})),
        *(("co2", model) for model in ({}, {"kind": "fourier", "harmonics": 2, "trend": 2})),
        ("anscombe", {"x": ("x2",), "y": "y2", "degree": 2}),
        ("ten-points", {"degree": 9, "ridge": 0.01}),
    ],
)
def test_good_points_are_not_flagged(name, settings):
    assert flagged(fit_document(example(name, **settings))) == []


def test_a_doubtful_suspect_does_not_mask_the_certain_ones():
    plant = example("stackloss", x=("Air.Flow", "Water.Temp", "Acid.Conc."), y="stack.loss")
    assert flagged(fit_document(plant)) == [3, 4, 21]


def test_a_wrong_model_is_named_instead_of_its_points():
    x, (a, b) = np.linspace(0, 10, 15), np.random.default_rng(0).random((2, 80))
    for result in (
        fit_document(example("anscombe", x=("x2",), y="y2")),
        fitted(x, 100 * np.exp(-x) + 0.5 * noise(15)),
        fitted(np.arange(300), np.sign(np.sin(np.arange(300) / 15)) + 0.03 * noise(300), kind="fourier"),
        fitted([a, b], 10 * a * b + 0.02 * noise(80)),
    ):
        assert flagged(result) == []
        assert find_outliers(result).finding in (Verdict.WRONG_MODEL, Verdict.PATTERN)


@pytest.mark.parametrize("sign", [-1, 1])
def test_a_spike_stands_out_of_a_wrong_model_with_its_sign(sign):
    x = np.linspace(0, 10, 50)
    found = find_outliers(fitted(x, x * x / 10 + 0.05 * noise(50) + 10 * sign * (x == x[20])))
    assert (list(found.rows), list(np.sign(found.scores))) == ([20], [sign])


@pytest.mark.parametrize("count", [4, 5, 9])
@pytest.mark.parametrize("size", [1e-4, 1, -40, 1e100])
def test_an_exact_line_with_one_outlier(count, size):
    x = np.arange(1.0, count + 1)
    for row in 0, 1, count - 1:
        for values in (0, 2), (0.7, 0.3):
            result = fitted(x, values[0] + values[1] * x + size * (x == x[row]), robust=True)
            assert_allclose(result.values, values, atol=1e-12)
            assert flagged(result) == [row + 1]


def test_the_last_digit_is_no_outlier():
    x = np.arange(40.0)
    assert flagged(fitted(x, np.round(3 * x + 0.5 * noise(40)))) == []
    assert flagged(fitted(x[:6], [0.3, 1.3, 2.4, 3.3, 4.3, 5.3])) == []


def test_exact_data_under_a_radial_fit_have_no_outliers():
    for seed in range(3):
        x = np.random.default_rng(seed).uniform(0, 10, 50)
        result = fitted(x, np.sin(x), kind="rbf", robust=True)
        assert flagged(result) == []
        assert_allclose(result.predict((x,)), np.sin(x), atol=5e-3)


def test_known_sigma_judges_even_a_few_points():
    assert flagged(fitted(range(5), [0.31, 0.62, 12.13, 3.74, 3.45], sigma=1)) == [3]


def test_a_quick_result_has_the_flags_of_a_cold_one():
    result = fit_document(example("stars"))
    assert flagged(Holdout(result, np.array([0])).refit(result.document)) == flagged(result)


@pytest.mark.parametrize("model", [{"kind": "rbf"}, {"degree": 12}])
def test_a_robust_flexible_fit_keeps_the_dip(model):
    assert -135 < fit_document(example("motorcycle", robust=True, **model)).predict((np.array([21.0]),))[0] < -110


@pytest.mark.parametrize("model", ["line", "weights", "3 inputs"])
def test_planted_outliers_are_found_and_clean_sets_left_alone(model):
    assert found_shares(model, "one-sided", 25)[0] >= 0.95
    assert false_alarm_share(model, 20, 60) <= 0.05


@pytest.mark.parametrize("degree", [5, 6])
def test_a_wave_that_the_model_misses_is_not_flagged_among_many_points(degree):
    x = np.random.default_rng(0).uniform(0, 10, 60_000)
    y, planted = np.sin(1.3 * x) + 0.2 * noise(len(x)), np.arange(0, len(x), 200)
    y[planted] += 3
    found = find_outliers(fitted(x, y, degree=degree))
    assert len(np.setdiff1d(found.rows, planted)) < 0.03 * len(found.rows)  # 1% is expected
    assert len(found.rows) > len(planted) / 2


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_bad_leverage_points_are_told_from_good_ones(order):
    *x, y = np.loadtxt(Path(__file__).parents[3] / "data/hawkins-bradu-kass.csv", delimiter=",").T
    assert flagged(fitted(np.array(x)[list(order)], y)) == list(range(1, 11))


@pytest.mark.parametrize("row", [0, 2, 9, 19])
def test_a_slip_is_judged_by_the_noise_at_its_own_level(row):
    y = 2 * PAIRS * (1 + 0.05 * noise(20))
    assert flagged(fitted(PAIRS, y)) == []
    y[row] *= 1.5
    assert flagged(fitted(PAIRS, y)) == [row + 1]


@pytest.mark.parametrize("rows", [[0], [150], [150, 153], [150, 151, 152]])
def test_spikes_within_the_range_of_a_drift(rows):
    y = autoregressive(np.random.default_rng(0), 400, 0.98)
    assert flagged(fitted(range(400), y)) == []
    y[rows] += 2
    assert flagged(fitted(range(400), y)) == [row + 1 for row in rows]


@pytest.mark.parametrize("shape", BENDS)
def test_a_bend_gets_advice_and_no_flags(shape):
    with_flags, advised = bend_shares(shape, 30, 6)
    assert with_flags < 0.2 < 0.8 < advised


def test_a_run_that_a_flexible_curve_follows_is_shown():
    x = np.linspace(0, 10, 30)
    y = 10 * np.sin(0.7 * x) + noise(30) + 8 * (np.abs(np.arange(30) - 14.5) < 3)
    found = find_outliers(fitted(x, y, kind="rbf"))
    assert sorted([*found.rows, *found.group]) == list(range(12, 18))


@pytest.mark.parametrize("kind", ["rbf", "spline"])
@pytest.mark.parametrize("spikes", [[40], [40, 42]])
@pytest.mark.parametrize("size", [10, 50])
def test_spikes_and_their_good_neighbours_are_no_run_under_a_smoother(kind, spikes, size):
    x = np.linspace(0, 10, 100)
    y = 10 * np.sin(x) + noise(100)
    y[spikes] += size
    found = find_outliers(fitted(x, y, kind=kind))
    assert (sorted(found.rows), found.finding) == (spikes, Verdict.NONE)


@pytest.mark.parametrize("kind", ["rbf", "spline"])
@pytest.mark.parametrize("seed", [0, 6, 7])
def test_a_spike_is_not_blamed_on_a_run_beside_it(kind, seed):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10, 30)
    y = np.sin(x) + random.normal(0, 0.1, 30) + 2 * (np.arange(30) == 7)
    assert find_outliers(fitted(x, y, kind=kind)).rows.tolist() == [7]


@pytest.mark.parametrize("seed", range(50, 54))
def test_a_spike_that_a_peak_has_left_the_others_for_is_flagged(seed):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10, 100)
    y = 60 * np.exp(-((x - 5) ** 2) / 2) + random.normal(0, 1, 100) + 1000 * (np.arange(100) == 7)
    assert find_outliers(fitted(x, y, kind="gaussian")).rows.tolist() == [7]


def test_a_point_with_a_replicate_is_not_alone():
    x = np.array([1, 2, 3, 4, 5, 6, 7, 8, 30, 30])
    twins, single = (fitted(x[:count], x[:count] + noise(count)) for count in (10, 9))
    assert "alone" not in explain(twins, Outliers(), np.array([8]), [np.nan])[0]
    assert "alone" in explain(single, Outliers(), np.array([8]), [np.nan])[0]


def test_the_first_loud_points_after_a_quiet_stretch_are_seldom_flagged():
    x = np.arange(100)
    sets = (fitted(x, x + np.where(x < 56, 0.1, 1) * noise(100, seed)) for seed in range(10))
    assert sum(bool(flagged(each)) for each in sets) <= 2


def slightly_missed(count=400_000):
    """A line through a wave far smaller than the noise, which only the means of many points show."""
    x = np.random.default_rng(1).uniform(0, 10, count)
    return x, x + 0.15 * np.sin(3 * x) + noise(count)


def test_a_faint_pattern_hides_no_outlier_and_makes_no_noise_uneven():
    x, y = slightly_missed()
    planted = np.arange(0, len(x), 1000)
    y[planted] += 9
    result = fitted(x, y)
    found = find_outliers(result)
    assert result.scatter.correlated and not result.scatter.uneven
    assert set(planted) <= set(found.rows) and len(found.rows) < 1.04 * len(planted)
    assert found.finding in (Verdict.PATTERN, Verdict.WRONG_MODEL)


def test_a_narrow_missed_peak_among_many_points_is_no_faint_pattern():
    x, y = slightly_missed()
    assert len(find_outliers(fitted(x, y + 8 * np.exp(-(((x - 5) / 0.02) ** 2)))).rows) < 3


def test_among_many_points_a_nonlinear_fit_scores_outliers_as_a_full_refit_would():
    x = np.linspace(0, 10, 30_000)
    y = 20 + 5 * np.exp(-x / 2) + 0.1 * noise(len(x))
    y[100:1100:100] += 1
    found = find_outliers(fitted(x, y, kind="exponential"))
    others = np.delete(np.arange(len(x)), found.rows)
    clean = fitted(x[others], y[others], kind="exponential")
    at = (x[found.rows],)
    expected = (y[found.rows] - clean.predict(at)) / np.hypot(clean.noise, clean.curve.error_at(at))
    assert sorted(found.rows) == list(range(100, 1100, 100))
    assert_allclose(found.scores, expected, rtol=1e-5)


DOSES = np.repeat(np.geomspace(1e-9, 1e-4, 8), 3)


@pytest.mark.parametrize("x", [DOSES, np.log10(DOSES)], ids=["dose", "log dose"])
def test_triplicates_of_a_sigmoid_are_no_outliers_from_a_line(x):
    potencies = np.geomspace(5e-8, 3e-6, 10)
    ys = [5 + 90 / (1 + potency / DOSES) + 4 * noise(24, seed) for seed, potency in enumerate(potencies)]
    assert max(len(flagged(fitted(x, y, degree=1))) for y in ys) <= 1


def test_one_wrong_standard_is_flagged_with_all_its_replicates():
    x = np.repeat(np.arange(1.0, 9), 3)
    assert flagged(fitted(x, 2 * x + 0.05 * noise(24) + 1.5 * (x == 5), degree=1)) == [13, 14, 15]


@pytest.mark.parametrize(
    "slips",
    [
        {8: 1000, 9: 0.1, 10: 1200, 11: 120},
        {8: 100, 9: 100.1, 10: 120, 11: 120.1},
        {8: 12, 9: 12.1, 10: 10, 11: 10.1},
        {16: 0, 17: 0, 18: 0, 19: 0},
        {16: 180, 17: 180.1, 18: 200, 19: 200.1},
    ],
    ids=["wild", "ten times", "swapped", "zeros", "ten times at the end"],
)
def test_slips_at_two_neighbouring_standards_are_flagged(slips):
    x = np.repeat(np.arange(1.0, 11), 2)
    y = 2 * x + 0.1 * noise(20, 1)
    y[list(slips)] = list(slips.values())
    assert set(flagged(fitted(x, y, degree=1))) >= {row + 1 for row in slips}


@pytest.mark.parametrize(
    ("spike", "verdict"), [(0, Verdict.WRONG_MODEL), (5, Verdict.WRONG_MODEL), (2000, Verdict.NONE)]
)
def test_among_many_points_advice_waits_only_for_outliers_that_overshadow_the_pattern(spike, verdict):
    x = np.linspace(0, 10, 30_000)
    y = 5 * np.exp(-x / 2) + 0.02 * (x - 5) ** 2 + 0.02 * noise(len(x))
    y[15_000] += spike
    fit = fitted(x, y, kind="exponential")
    assert advice(replace(fit, scatter=replace(fit.scatter, bent=True)), np.array([15_000])) is verdict
