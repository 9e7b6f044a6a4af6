"""A frame holds the inflation of the errors only where finding it anew would give the same."""

import numpy as np
import pytest

from core.document import edits
from core.document.column import Column
from core.document.document import Document
from core.document.settings import Fit
from core.fitting.incremental import Holdout
from core.fitting.pipeline import fit_document
from core.records import replace
from core.solver.noise.model import Covariance
from tests.core.fitting.support import errors_of


@pytest.mark.parametrize("ridge", [0.0, 50.0])
@pytest.mark.parametrize(("weight", "held"), [(1, True), (5000, False)])
def test_held_errors_are_those_found_anew(weight, held, ridge, monkeypatch):
    random, rows = np.random.default_rng(1), np.array([7])
    x = random.uniform(-1, 1, 30_000)
    columns = [Column.of("x", x), Column.of("y", x**2 + random.normal(0, 0.1 + x**2))]
    base = fit_document(Document.of(columns, Fit().with_changes(degree=4, ridge=ridge)))
    assert base.allowed_for.covariance
    moved = edits.set_values(base.document, rows, {"x": np.array([0.4]), "y": np.array([9.0])})
    result = Holdout(base, rows).refit(edits.scale_weights(moved, rows, weight))
    anew = errors_of(replace(result, held_inflation=None))

    calls, inflation = [], Covariance.inflation
    monkeypatch.setattr(Covariance, "inflation", lambda *given: calls.append(1) or inflation(*given))
    np.testing.assert_allclose(errors_of(result), anew, rtol=2e-3)
    assert bool(calls) != held


def test_a_held_inflation_turns_with_the_root():
    random = np.random.default_rng(2)
    x = random.uniform(0, 1, 3000)
    columns = [Column.of("x", x), Column.of("y", x + random.normal(0, 0.05 + x))]
    base = fit_document(Document.of(columns, Fit().with_changes(degree=2)))
    root = base.error_root @ np.linalg.qr(random.normal(size=(3, 3)))[0]
    expected = base.scatter.covariance.inflation(base.basis, root, base.scatter.reference)
    np.testing.assert_allclose(base.inflation_to_hold.turned_to(root).matrix, expected.matrix, atol=1e-9)
