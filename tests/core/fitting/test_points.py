import numpy as np
import pytest

from core.document import edits
from core.document.column import Column
from core.document.document import Document
from core.document.settings import Fit
from core.fitting.points import given_weights

T, K, SIGMA = np.array([280.0, 300, 320]), np.array([0.02, 0.3, 4]), np.array([0.001, 0.01, 0.3])


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [("T", "ln(k/T)", SIGMA / K), ("1/T", "ln(k/T)", SIGMA / K), ("k/T", "60*k", 60 * SIGMA)],
)
def test_sigma_is_carried_through_a_formula_y_whatever_the_form_of_x(x, y, expected):
    document = Document.of([Column.of("T", T), Column.of("k", K), Column.of("sd", SIGMA)], Fit(("T",), "k"))
    for formula in x, y:
        document = edits.with_column(document, formula)[0]
    fit = Fit((x,), y, weighting="sigma", weight_column="sd")
    assert given_weights(document, fit) ** -0.5 == pytest.approx(expected, rel=1e-12)
