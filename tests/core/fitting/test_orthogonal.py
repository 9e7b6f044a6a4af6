import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.analysis.outliers.influence import Influence
from core.document import edits
from core.document.column import Column
from core.errors import Refusal
from core.fitting.pipeline import fit_document
from core.records import replace
from tests.core.fitting.support import errors_of, fitted, table

X, Y = [0.1, 0.9, 2.2, 2.8, 4.1, 5.2, 5.9, 7.1], [9.6, 7.4, 4.3, 3.9, 2.3, 1.9, 1.4, 1.3]


def with_errors(x, y, sigma_x, sigma, **settings):
    document = table(x, y, sigma=sigma, **settings)
    column = Column.of("sx", np.broadcast_to(sigma_x, len(x)).astype(float))
    return fit_document(edits.change_fit(replace(document, columns=(*document.columns, column)), sigma_x="sx"))


@pytest.mark.parametrize("model", [{}, {"kind": "formula"}])
def test_pearsons_points_with_yorks_weights(model):
    x, y = [0, 0.9, 1.8, 2.6, 3.3, 4.4, 5.2, 6.1, 6.5, 7.4], [5.9, 5.4, 4.4, 4.6, 3.5, 3.7, 2.8, 2.8, 2.4, 1.5]
    wx, wy = np.array([[1000, 1000, 500, 800, 200, 80, 60, 20, 1.8, 1], [1, 1.8, 4, 8, 20, 20, 70, 70, 100, 500]])
    result = with_errors(x, y, wx**-0.5, wy**-0.5, **model)
    assert_allclose([*result.values, result.sse], [5.479910224, -0.4805334076, 11.866353194], rtol=1e-8)
    assert_allclose(errors_of(result), [0.29497074, 0.05798501], rtol=1e-6)
    points = Influence.of(result, np.arange(10))
    assert points.sample.w @ points.residual**2 == pytest.approx(result.sse)


def test_a_decay_against_odrpack():
    """From odrpack 0.8.0. A row that is not used changes nothing."""
    result = with_errors([*X, np.nan], [*Y, 1], 0.15, 0.1, kind="exponential")
    assert_allclose([*result.values, result.sse], [9.4783546, 2.3431367, 0.7691358, 5.6055969], rtol=1e-6)
    assert_allclose(errors_of(result), [0.4565364, 0.2162758, 0.1848129], rtol=1e-5)


def test_with_no_errors_in_x_it_is_least_squares():
    assert with_errors(X, Y, 0, 1, kind="exponential").sse == pytest.approx(fitted(X, Y, kind="exponential").sse)


def test_a_negative_error_names_its_row():
    with pytest.raises(Refusal, match="row 2"):
        with_errors(X, Y, [1, -1, 1, 1, 1, 1, 1, 1], 1)
