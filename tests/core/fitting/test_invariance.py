"""What must not change a result: units, the order of rows, the scale of weights, and every shortcut."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from core.analysis.outliers.detection import find_outliers
from core.arrays import BLOCK
from core.document import edits
from core.document.column import Column
from core.fitting.incremental import Holdout
from core.fitting.pipeline import fit_document
from core.records import replace
from core.series.fits import fit_series
from core.series.split import Split
from tests.core.fitting.support import errors_of, fitted, table

MODELS = [
    {"degree": 5},
    {"degree": 9, "ridge": 0.01},
    {"degree": 9, "ridge": None},
    {"degree": 7, "ridge": None, "penalty": "curvature"},
    {"degree": 7, "bayes": True},
    {"degree": 5, "robust": True},
    {"degree": 9, "robust": True, "ridge": None},
    {"degree": 7, "robust": True, "bayes": True},
    {"kind": "fourier", "harmonics": 2},
    {"kind": "fourier", "harmonics": 2, "robust": True},
    {"kind": "rbf"},
    {"kind": "rbf", "robust": True},
    {"kind": "rbf", "bayes": True},
    {"kind": "rbf", "kernel": "cubic"},
    {"kind": "rbf", "kernel": "thin-plate", "centers": "data"},
    {"kind": "custom", "terms": "x", "ridge": 2.0},
]
each_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: "-".join(map(str, model.values())))


def points(count=50):
    random = np.random.default_rng(3)
    x, w = random.uniform(0, 10, count), random.uniform(0.5, 2, count)
    y = np.sin(x) + 0.1 * random.standard_normal(count) / np.sqrt(w)
    y[[3, 17]] += 1.5
    return x, y, w


@each_model
def test_units_and_the_scale_of_weights_leave_the_curve(model):
    x, y, w = points()
    usual, other = fitted(x, y, w=w, **model), fitted(1e-9 * (x + 500), 1e-34 * (y - 40), w=1e12 * w, **model)
    assert_allclose(other.predict((1e-9 * (x + 500),)) * 1e34 + 40, usual.predict((x,)), atol=1e-3)
    assert_allclose(other.curve.error_at((1e-9 * (x + 500),)) * 1e34, usual.curve.error_at((x,)), rtol=1e-2)
    assert_array_equal(find_outliers(other).rows, find_outliers(usual).rows)


@each_model
def test_row_order_and_rows_of_weight_0_change_nothing(model):
    x, y, w = points()
    x = x.round(1)
    order = np.random.default_rng(0).permutation(len(x))
    usual = fitted(x, y, w=w, **model)
    other = fitted([*x[order], 99], [*y[order], 1e9], w=[*w[order], 0], **model)
    assert_allclose(other.predict((x,)), usual.predict((x,)), atol=1e-7)
    assert_array_equal(order[find_outliers(other).rows], find_outliers(usual).rows)


@each_model
def test_typing_in_the_resolved_settings_gives_the_same_curve(model):
    x, y, w = points()
    found = fitted(x, y, w=w, **model)
    assert_allclose(fit_document(found.document, found.resolved).predict((x,)), found.predict((x,)), atol=1e-9)


@each_model
def test_an_earlier_result_never_changes_the_answer(model):
    x, y, w = points()
    earlier = fitted(x, y, w=w, **model)
    for change in {"ridge": 0.3}, {"penalty": "curvature"}, {"level": 0.9}:
        document = edits.change_fit(earlier.document, **change)
        assert_array_equal(fit_document(document, previous=earlier).values, fit_document(document).values)


@pytest.mark.parametrize("model", [{"degree": 6}, {"kind": "rbf", "centers": 8, "width": 2.0, "ridge": 0.1}])
@pytest.mark.usefixtures("short_stretches")
def test_shortcuts_over_several_blocks_equal_a_full_fit(model):
    x, y, w = points(3 * BLOCK + 5)
    base, rows = fitted(x, y, w=w, errors="textbook", **model), np.array([7, BLOCK, 3 * BLOCK + 4])
    moved = edits.set_values(base.document, rows, {"x": [1, 2, 3], "y": [50, -20, 9]})
    excluded, added = edits.exclude(base.document, rows), edits.add_rows(base.document, 1, {"x": 4, "y": 80})
    incremental = [
        (moved, Holdout(base, rows).refit(moved)),
        (excluded, Holdout(base, rows).without()),
        (added, Holdout(base, np.array([len(x)])).refit(added)),
    ]
    for document, result in incremental:
        full = fit_document(document)
        assert_allclose([result.values, errors_of(result)], [full.values, errors_of(full)], rtol=1e-9)
        assert_array_equal(fit_document(document, previous=base).values, full.values)


@pytest.mark.parametrize("model", [{"degree": 4}, {"degree": 8, "ridge": None}, {"degree": 5, "robust": True}])
@pytest.mark.usefixtures("short_stretches")
def test_shared_outputs_equal_separate_fits(model):
    x, y, w = points(BLOCK + 50)
    document = table(x, y, w=w, **model)
    more = Column.of("large", 1e9 * y * y + 1e12), Column.of("holed", np.where(x < 1, np.nan, -y))
    document = replace(document, columns=(*document.columns, *more))
    for shared in fit_series(Split(edits.change_fit(document, outputs=("y", "large", "holed")))).results.values():
        alone = fit_document(document, shared.fit)
        assert_allclose([shared.values, errors_of(shared)], [alone.values, errors_of(alone)], rtol=1e-7)


@pytest.mark.parametrize("count", [11, BLOCK + 11])
@pytest.mark.usefixtures("short_stretches")
def test_undoing_an_added_point_takes_it_out_of_the_fit(count):
    x = np.linspace(0, 10, count)
    y = np.where(x < 8, 1.0, x)  # the median, like the range, is the same with the point and without
    document = table(x, y)
    grown = fit_document(edits.add_rows(document, 1, {"x": 5.0, "y": 3.0}))
    assert_array_equal(fit_document(document, previous=grown).values, fit_document(document).values)


def test_a_basis_that_an_edit_leaves_unchanged_is_kept_with_all_that_it_has_worked_out():
    before = fitted(np.arange(20.0), np.arange(20.0) ** 2, degree=3)
    after = fit_document(edits.set_values(before.document, np.array([5]), {"y": 0.0}), previous=before)
    assert after.basis is before.basis
