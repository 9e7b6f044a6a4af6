"""Global fits against one large problem, solved the slow obvious way."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, optimize, signal, stats

from core.analysis.outliers.detection import Verdict
from core.analysis.outliers.influence import per_point
from core.analysis.series import review_series
from core.document import edits
from core.document.column import Column
from core.document.document import Document
from core.document.settings import Fit
from core.errors import Refusal
from core.fitting.pipeline import fit_document
from core.progress import watched
from core.series.comparison import differences
from core.series.fits import completed, drafts_of, fit_series
from core.series.screening import unremarkable
from core.series.sharing import followed
from core.series.split import Split
from core.text.series import ParameterTable, doubts_of, verdict_of
from tests.core.series.tables import decays, plate, stacked


def fitted(runs, **settings):
    return fit_series(Split(stacked(runs, **{"errors": "textbook"} | settings)))


def errors(result):
    return [each.error for each in result.raw_coefficients]


@pytest.mark.parametrize("shared", [(0,), (1,), (0, 2), (0, 1, 2)])
@pytest.mark.parametrize("last", [12, 1])
def test_a_linear_global_fit_is_that_of_one_design(shared, last):
    runs, own = decays(4), [k for k in range(3) if k not in shared]
    runs[-1] = tuple(each[: max(last, len(own))] for each in runs[-1])  # too few to be fitted alone
    fits = fitted(runs, degree=2, share=tuple(["1", "x", "x^2"][k] for k in shared))
    powers = [np.vander(x, 3, increasing=True) for x, _ in runs]
    design = np.hstack([np.vstack(powers)[:, shared], linalg.block_diag(*(each[:, own] for each in powers))])
    y = np.concatenate([y for _, y in runs])
    values, sse = np.linalg.lstsq(design, y)[:2]
    covariance = np.linalg.inv(design.T @ design) * sse / (len(y) - len(values))
    places = [
        [shared.index(k) if k in shared else len(shared) + s * len(own) + own.index(k) for k in range(3)]
        for s in range(4)
    ]
    for result, at in zip(fits.results.values(), places, strict=True):
        assert_allclose([result.values, errors(result)], [values[at], np.sqrt(covariance[at, at])], rtol=1e-8)
    leverage = np.concatenate([per_point(result, "leverage")[0] for result in fits.results.values()])
    assert_allclose(leverage, np.diag(design @ np.linalg.pinv(design)), rtol=1e-8)
    for k, found in zip(own, differences(fits.results[1], fits.results[0]), strict=True):
        a, b = places[1][k], places[0][k]
        variance = covariance[a, a] + covariance[b, b] - 2 * covariance[a, b]
        assert_allclose([found.value, found.error], [values[a] - values[b], variance**0.5], rtol=1e-8)
    alone = [np.linalg.lstsq(each, y) for each, (_, y) in zip(powers, runs, strict=True)]
    apart, used = sum(each[1].sum() for each in alone), sum(each[2] for each in alone)
    f = (sse[0] - apart) / (used - len(values)) / (apart / (len(y) - used))
    assert_allclose([fits.comparison.f, fits.comparison.p], [f, stats.f.sf(f, used - len(values), len(y) - used)])


def joint_decay(runs, start, held=None):
    """tau first, then A and c of each."""

    def residuals(free):
        p = free if held is None else np.insert(free, *held)
        return np.concatenate([p[2 * k + 1] * np.exp(-x / p[0]) + p[2 * k + 2] - y for k, (x, y) in enumerate(runs)])

    start = start if held is None else np.delete(start, held[0])
    return optimize.least_squares(residuals, start, "cs", xtol=1e-15, ftol=1e-15, gtol=1e-15)


@pytest.mark.parametrize("count", [2, 10])
def test_a_nonlinear_global_fit_and_its_profile(count):
    runs = decays(count)
    results = fitted(runs, kind="exponential", share=("tau",), errors="textbook").results
    best = joint_decay(runs, np.array([3.0, *[6, 1] * count]))
    dof = len(best.fun) - len(best.x)
    se = np.sqrt(np.diag(np.linalg.inv(best.jac.T @ best.jac)) * 2 * best.cost / dof)
    for k, result in results.items():
        at = [2 * k + 1, 0, 2 * k + 2]
        assert_allclose([result.values, errors(result)], [best.x[at], se[at]], rtol=1e-6)
    for parameter, at in zip(results[1].raw_coefficients, [3, 0, 4], strict=True):
        for end in parameter.interval:
            rise = (joint_decay(runs, best.x, (at, end)).cost / best.cost - 1) * dof
            linearised = count > 4 and not parameter.shared  # the other series are, to keep the cost linear
            assert rise == pytest.approx(stats.f.ppf(0.95, 1, dof), rel=2e-2 if linearised else 2e-3)


@pytest.mark.parametrize("model", [{"degree": 2, "share": ("x",)}, {"kind": "exponential", "share": ("tau",)}])
def test_a_drag_follows_the_global_fit(model):
    fits = fitted(decays(5), errors="textbook", **model)  # a drag holds the noise, which a full fit finds again
    moved = edits.set_values(fits.split[2], np.array([3]), {"y": fits.split[2].column("y").values[3] + 0.3})
    quick, full = followed(fits.results[2], fit_document(moved)), fit_series(fits.split.edited(2, moved)).results[2]
    tolerance = 1e-9 if full.fit.model.linear else 0.05  # standard errors: in a frame the others are linearised
    assert_allclose(
        np.array([quick.values - full.values, errors(quick)]) / errors(full), [[0] * 3, [1] * 3], 0, tolerance
    )


def test_separate_fits_differ_by_welch():
    runs = [(np.arange(5.0), np.array([1, 2, 4, 3, 9.0])), (np.arange(4.0), np.array([7, 7.5, 8, 7.2]))]
    results = fitted(runs, degree=0).results
    (found,), welch = differences(results[1], results[0]), stats.ttest_ind(runs[1][1], runs[0][1], equal_var=False)
    assert_allclose([found.p_value, *found.interval], [welch.pvalue, *welch.confidence_interval()])


def test_a_shared_value_keeps_to_its_bound_and_a_fixed_one_stays():
    runs = decays(3)
    bound = fitted(runs, kind="exponential", share=("tau",), bound=(("tau", (None, 2.0)),)).results[1]
    fixed = fitted(runs, kind="exponential", share=("tau",), fix=(("tau", 2.0),)).results[1]
    assert_allclose([bound.values, errors(bound)], [fixed.values, errors(fixed)], rtol=1e-8)
    assert bound.values[1] == 2


@pytest.mark.parametrize(
    ("settings", "why"),
    [({"share": ("tau",)}, "no parameter “tau”"), ({"share": ("x",), "ridge": 1.0}, "ridge"),
     ({"kind": "fourier", "harmonics": 1, "share": ("1",)}, "differ from series")],
)  # fmt: skip
def test_what_cannot_be_shared_says_why(settings, why):
    with pytest.raises(Refusal, match=why):
        fitted(decays(2), **settings)


def test_drifting_records_of_one_line_seldom_differ():
    random, x, alarms, covered = np.random.default_rng(0), np.linspace(0, 10, 150), {"auto": 0, "textbook": 0}, 0
    for _ in range(10):
        runs = [(x, k + 2 * x + signal.lfilter([1], [1, -0.8], random.normal(0, 0.2, len(x)))) for k in range(3)]
        for kind in alarms:
            fits = fitted(runs, share=("x",), errors=kind)
            alarms[kind] += fits.comparison.differs
            low, high = fits.results[0].coefficients[1].interval
            covered += kind == "auto" and low < 2 < high
    assert alarms["auto"] <= 2 < 5 <= alarms["textbook"]
    assert covered >= 8


@pytest.mark.parametrize("growth", [0, 0.08])
def test_a_screened_plate_finds_its_outliers_and_its_errors_hold(growth):
    random, dose = np.random.default_rng(1), np.repeat(np.geomspace(0.01, 100, 8), 2)
    curve = 10 + 90 * dose / (1 + dose)
    sd = np.hypot(0.5, growth * curve)
    ys = curve + random.normal(0, sd, (120, len(dose)))
    ys[3, 12] += 12 * sd[12]
    ys[4, [6, 13]] += 15 * sd[[6, 13]]  # which mask each other
    fits = fitted([(dose, y) for y in ys], kind="dose-response", errors="auto")
    assert len(fits.unremarkable) > 100
    assert not {3, 4} & fits.unremarkable
    assert review_series(fits).reviews[3].outliers.rows.tolist() == [12]
    misses = [np.abs(r.values - [10, 100, 1, 1]) / errors(r) / r.critical_value for r in fits.results.values()]
    assert (np.mean(np.array(misses) < 1, axis=0) > 0.88).all()


def test_a_plate_that_the_model_misses_is_screened_too():
    random, dose = np.random.default_rng(2), np.repeat(np.geomspace(0.01, 100, 8), 3)
    potency, rise = 10 ** random.uniform(-1, 0.5, (60, 1)), np.where(np.arange(60) < 50, 90, 0)[:, None]
    ys = 10 + rise * dose / (potency + dose) + random.normal(0, 2, (60, len(dose)))
    ys[3, 19] += 40
    reviewed = review_series(fitted([(dose, y) for y in ys], degree=1, errors="auto"))
    screened, findings = reviewed.fits.unremarkable, [each.outliers.finding for each in reviewed.reviews.values()]
    assert len(screened) > 50
    assert 3 not in screened
    assert set(findings[:50]) <= {Verdict.WRONG_MODEL, Verdict.PATTERN}
    assert all(doubts_of(reviewed, place) for place in range(50))
    assert findings[50:].count(Verdict.NONE) >= 9


def test_decays_under_a_line_are_screened_up_to_their_steep_ends():
    random, x = np.random.default_rng(4), np.linspace(0, 10, 60)
    runs = [(x, 5 * np.exp(-x / 3) + random.normal(0, 0.05, len(x))) for _ in range(40)]
    assert len(fitted(runs, degree=1, errors="auto").unremarkable) > 30


@pytest.mark.parametrize("decimals", [1, 17])
def test_rounding_alone_is_no_pattern_in_a_plate(decimals):
    x = np.linspace(0, 10, 60)
    runs = [(x, np.round(1 + slope * x, decimals)) for slope in np.linspace(0.03, 0.1, 40)]
    reviews = review_series(fitted(runs, degree=1, errors="auto")).reviews.values()
    assert {each.outliers.finding for each in reviews} == {Verdict.NONE}


def test_the_errors_of_many_drifting_records_hold():
    random, x = np.random.default_rng(3), np.linspace(0, 10, 120)
    noise = signal.lfilter([1], [1, -0.85], random.normal(0, 0.2, (80, 2 * len(x))))[:, len(x) :]
    fits = fitted([(x, 2 * x + each) for each in noise], degree=1, errors="auto")
    ends = np.array([result.coefficients[1].interval for result in fits.results.values()])
    assert np.mean((ends[:, 0] < 2) & (ends[:, 1] > 2)) > 0.88


def test_a_wrong_model_is_not_said_to_fit_all_the_series():
    x = np.linspace(0, 10, 30)
    runs = [(x, a * np.exp(-x / 2) + np.random.default_rng(a).normal(0, 0.02, 30)) for a in (5, 6)]
    assert verdict_of(fitted(runs, errors="auto")).endswith("Check the model.")


def test_a_point_added_to_one_well_leaves_the_fits_of_the_others():
    runs = plate(6)
    columns = [Column.of("x", runs[0][0]), *(Column.of(f"w{k}", y) for k, (_, y) in enumerate(runs))]
    fit = Fit(y="w0", outputs=tuple(column.name for column in columns[1:])).with_changes(kind="dose-response")
    before = fit_series(Split(Document.of(columns, fit)))
    split = before.split.edited(1, edits.add_rows(before.split[1], 1, {"x": 3.0, "w1": 70.0}))
    after, afresh = completed(drafts_of(split, before)), fit_series(split)
    assert [after.results[k].basis is before.results[k].basis for k in range(3)] == [True, False, True]
    for index, result in after.results.items():
        assert_allclose([result.values, errors(result)], [afresh.results[index].values, errors(afresh.results[index])])
        assert result.document is split[index]


def test_warm_starts_find_what_each_series_would_alone():
    fits = fitted(plate(30), kind="dose-response")
    assert len(fits.results) >= 26
    for index, result in fits.results.items():
        alone = fit_document(fits.split[index])
        assert_allclose(result.values, alone.values, rtol=1e-6)
        assert result.found.notes == alone.found.notes


def test_a_pooled_table_is_fitted_as_the_window_fits_it_whatever_was_shared():
    table = stacked(decays(2), group="", share=("x",), ridge=0.1)
    assert fit_series(Split(table)).results[0].values.tolist() == fit_document(table).values.tolist()


@pytest.mark.parametrize("work", [lambda fits: unremarkable(fits.results), ParameterTable.of])
def test_work_on_a_plate_can_pause_after_each_series(work):
    fits, pauses = fitted(decays(40), degree=3), []
    with watched(pauses.append):
        work(fits)
    assert len(pauses) >= 40
