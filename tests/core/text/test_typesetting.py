import numpy as np
import pytest

from core.document.column import Column
from core.document.document import Document
from core.document.settings import Fit
from core.fitting.pipeline import fit_document
from core.text.models import model_name
from core.text.typesetting import typeset_equation

X = np.linspace(1, 10, 40)


def fitted(y, x_name="t", y_name="U", units=("s", "V"), **settings):
    columns = [Column.of(x_name, X, unit=units[0]), Column.of(y_name, y, unit=units[1])]
    return fit_document(Document.of(columns, Fit(x=(x_name,), y=y_name).with_changes(**settings)))


def typeset(*arguments, **settings):
    return [line.replace("&nbsp;", " ") for line in typeset_equation(fitted(*arguments, **settings))]


def test_powers_are_raised():
    assert typeset(3e-9 * X**2 - 2e-9, degree=2) == ["U = −2×10<sup>−9</sup> + 3×10<sup>−9</sup>·t<sup>2</sup>"]
    assert typeset(5 * np.exp(-X / 2) + 1, kind="exponential") == ["U = 5·e<sup>−t/2</sup> + 1"]


def test_no_power_is_raised_within_another():
    (line,) = typeset(5 * np.exp(-((X - 4) ** 2)), kind="gaussian")
    assert "exp(" in line and line.count("<sup>") == 1


def test_a_long_sum_shows_its_form():
    form = "U = b<sub>0</sub> + b<sub>1</sub>·t + b<sub>2</sub>·t² + … + b<sub>5</sub>·t⁵"
    assert typeset(np.sin(X), degree=5) == [form]
    assert "b<sub>" not in typeset(np.sin(X), degree=4)[0]
    assert typeset(np.sin(X), kind="fourier", period=2.5)[1:] == ["period P = 2.5"]


@pytest.mark.parametrize("degree", [1, 8])
def test_names_stay_text(degree):
    line = typeset(np.sin(X), "<i>t", "U<Uc & p>1", degree=degree)[0]
    assert line.startswith("U&lt;Uc &amp; p&gt;1 = ") and "<i>" not in line


def test_a_column_named_by_a_number_is_y():
    assert typeset(2 * X + 1, y_name="1") == ["y = 1 + 2·t"]


def described(result):
    return [(each.label, each.unit) for each in (*result.coefficients, *result.derived)]


def test_a_line_has_an_intercept_and_a_slope_with_units():
    result = fitted(2 * X + 1, derive=(("root", "-intercept/slope"),))
    assert described(result) == [("Intercept", "V"), ("Slope", "V/s"), ("root", "s")]
    assert model_name(result.fit) == "Linear fit"


@pytest.mark.parametrize(
    ("settings", "units"),
    [
        ({"degree": 3}, ["V", "V/s", "V/s²", "V/s³"]),
        ({"degree": 2, "intercept": False}, ["V/s", "V/s²"]),
        ({"kind": "fourier", "harmonics": 1, "trend": 1, "period": 3.0}, ["V", "V/s", "V", "V"]),
        ({"kind": "custom", "terms": "1/x; ln(x)"}, ["V", "s·V", "V"]),
        ({"units": ("", "V")}, ["V", ""]),
        ({"units": ("s", "")}, ["", ""]),
    ],
)
def test_each_coefficient_has_the_unit_that_follows_or_none(settings, units):
    assert [unit for _, unit in described(fitted(np.sin(X), **settings))] == units


def test_many_peaks_are_shown_by_the_first():
    y = sum(np.exp(-4 * (X - centre) ** 2) for centre in (2, 3.7, 5.4, 7.1, 9))
    assert typeset(y, x_name="a<b", kind="peaks", peaks=5) == [
        "U = c<sub>0</sub> + height1·exp(−4·ln(2)·(((a&lt;b) − center1)/fwhm1)<sup>2</sup>) + …"
    ]
