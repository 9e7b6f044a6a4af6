"""The equation on screen is read back, as a person would read it, and must redraw the curve."""

import re

import numpy as np
import pytest

from core.document.column import Column
from core.document.document import Document
from core.document.naming import column_names
from core.document.settings import Fit
from core.fitting.incremental import Holdout
from core.fitting.pipeline import fit_document
from core.formula.tree import OPERATIONS
from core.records import replace
from core.text.equation import equation_text

PLAIN = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉−·", "01234567890123456789-*")


def as_python(text):
    text = re.sub("[⁰¹²³⁴-⁹]+", r"**\g<0>", text).translate(PLAIN).replace("^", "**")
    text = re.sub(r"(\d)π\*?", r"\1*π*", text)
    return re.sub(r"\|(.*)\|", r"abs(\1)", text)


def redrawn(result):
    scope = OPERATIONS | {"π": np.pi, "ln": lambda values: np.log(np.maximum(values, 1e-300))}
    scope |= {name: result.document.column(name).values.array for name in column_names(result.document)}
    scope |= {f"T{k}": np.polynomial.Chebyshev.basis(k) for k in range(51)}
    equation, *definitions = map(as_python, equation_text(result).split("\n"))
    for line in definitions:
        if kernel := re.fullmatch(r"φ\((.*?)\) = (.*), (\w) = (.*)", line):
            scope["φ"] = eval("lambda {0}: (lambda {2}: {1})({3})".format(*kernel.groups()), scope)
        elif " = " in line:
            exec(line.replace(", ", "; "), scope)
    return eval(equation.partition(" = ")[2], scope)


def simple(x, y, **settings):
    return fit_document(
        Document.of(
            [Column.of("x", np.array(x, float)), Column.of("y", np.array(y, float))], Fit().with_changes(**settings)
        )
    )


def test_it_redraws_the_curve(result):
    curve = result.predict(tuple(column.values.array for column in result.inputs))
    assert np.abs(redrawn(result) - curve).max() < np.ptp(result.output.values.array) / 2000


@pytest.mark.parametrize(
    ("x", "y", "settings", "text"),
    [
        ([0, 1, 2], [1, -1, -3], {}, "y = 1 − 2·x"),
        ([1, 2, 3, 4], [1, 4, 9, 16], {"degree": 2}, "y = 1·x²"),
        ([1, 2], [0, 0], {}, "y = 0"),
        ([3], [7], {"degree": 0}, "y = 7"),
        ([1, 2, 4], [-1 / 3, -2 / 3, -4 / 3], {"intercept": False}, "y = −0.33333·x"),
        ([1e9, 1e9 + 3, 1e9 + 6], [1, 0, 1], {"degree": 2}, "y = 1·u²\nu = (x − 1000000003)/3"),
    ],
)
def test_simple_curves_read_simply(x, y, settings, text):
    assert equation_text(simple(x, y, **settings)) == text


@pytest.mark.parametrize("x", [[2, 2, 2], [1e-300, 2e-300, 4e-300], [1e300, 2e300, 4e300]])
def test_extreme_x_still_gives_an_equation(x):
    result = simple(x, [1, 3, 2], degree=2)
    assert redrawn(result) == pytest.approx(result.predict((np.array(x, float),)), abs=1e-3)


def test_an_incremental_result_has_the_same_equation(fit_of):
    full = fit_of(degree=4)
    assert equation_text(Holdout(full, np.array([3])).refit(replace(full.document))) == equation_text(full)


def test_symbols_give_way_to_the_columns_names(fit_of):
    assert equation_text(fit_of(x=("stamp",), y="u", degree=3)).split("\n")[1].startswith("v = (stamp − ")


def test_dates_have_their_origin_stated(fit_of):
    assert equation_text(fit_of(x=("when",))).endswith("\nwhen is the time in h since 2024-03-01 12:30:00")


def test_very_many_terms_show_their_form(fit_of):
    assert equation_text(fit_of(kind="rbf", centers=150, width=0.5, ridge=0.1)).startswith("y = Σ bⱼ·fⱼ(a)\n")


def test_names_are_kept_as_they_are(hostile):
    reviewed, name = hostile
    assert f"·({name})" in equation_text(reviewed.result)


def test_a_right_to_left_name_leaves_the_order_of_the_equation_alone(qapp):
    from PySide6.QtGui import QTextLayout

    x = np.arange(6.0)
    columns = [Column.of("זמן", x), Column.of("מתח", 2 - 3 * x + x**2)]
    text = equation_text(fit_document(Document.of(columns, Fit(("זמן",), "מתח").with_changes(degree=2))))
    layout = QTextLayout(text)
    layout.beginLayout()
    line = layout.createLine()
    layout.endLayout()
    places = [line.cursorToX(text.index(sign) + 1)[0] for sign in ("=", "2", "−", "3", "+", "1", "²")]
    assert places == sorted(places)
