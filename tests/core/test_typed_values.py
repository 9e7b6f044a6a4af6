import numpy as np
import pytest

from core.document.view import View
from core.errors import Refusal
from core.export.readings import Standards, x_from_y, y_from_x
from core.files.importing import read_table
from core.files.opening import document_of
from core.files.typed_values import MOST_TYPED_VALUES, read_typed_values
from core.fitting.pipeline import fit_document


def fitted(rows):
    return fit_document(document_of(read_table(f"x,y\n{rows}"), "data"))


LINE = fitted("1,3\n2,5\n3,7\n4,9\n")


@pytest.mark.parametrize(
    ("text", "labels", "values"),
    [
        ("0.5 0.6 0.7", ["", "", ""], [0.5, 0.6, 0.7]),
        ("0.5,0.6,0.7", ["", "", ""], [0.5, 0.6, 0.7]),
        ("2 2.5", ["", ""], [2, 2.5]),
        ("S1\t0,5\t0,6\t0,7", ["S1", "S1", "S1"], [0.5, 0.6, 0.7]),
        ("low 900 910 905", ["low", "low", "low"], [900, 910, 905]),
        ("S1,0.5,0.6", ["S1", "S1"], [0.5, 0.6]),
        ("0.5\t0.6\t0.7\n0.8", ["", "", "", ""], [0.5, 0.6, 0.7, 0.8]),
        ("1520 1530\n1710 1705", ["", "", "", ""], [1520, 1530, 1710, 1705]),
        ("S1\t0.5\tn/a\t\t0.7", ["S1", "S1", "S1"], [0.5, np.nan, 0.7]),
        ("1\t1520\t1530\n2\t1710", ["1", "1", "2"], [1520, 1530, 1710]),
        ("101 0.52\n107 0.61", ["101", "107"], [0.52, 0.61]),
        ("Sample 7 0.52", ["Sample 7"], [0.52]),
        ("2,5", [""], [2.5]),
        (";", [""], [np.nan]),
        ("", [], []),
    ],
)
def test_every_reading_on_a_line_counts(text, labels, values):
    typed = read_typed_values(text, [LINE.output])
    assert typed.labels == labels
    np.testing.assert_array_equal(typed.values[:, 0], values)


def test_several_inputs_take_their_values_in_sets():
    typed = read_typed_values("a 1 2 3 4\n7 5 6\n8,9\n10", LINE.document.columns)
    assert typed.labels == ["a", "a", "7", "", ""]
    np.testing.assert_array_equal(typed.values, [[1, 2], [3, 4], [5, 6], [8, 9], [10, np.nan]])


def test_too_many_values_are_refused():
    with pytest.raises(Refusal, match="At most"):
        read_typed_values("1.5 " * (MOST_TYPED_VALUES + 1), [LINE.output])


def test_the_curve_is_read_both_ways():
    assert [row.y for row in y_from_x(LINE, "1.5 10")] == pytest.approx([4, 21])
    rows = x_from_y(LINE, View(unknowns="S1 4 9.5 500 ?"))
    assert [row.x for row in rows] == pytest.approx([1.5, 4.25, np.nan, np.nan], nan_ok=True)
    assert [row.note for row in rows] == ["", *["outside the calibrated range"] * 2, "not a number"]
    assert [each.back_calculated for each in Standards(LINE)] == pytest.approx([1, 2, 3, 4])


def test_a_level_curve_fits_every_x_or_none():
    rows = x_from_y(fitted("1,5\n2,5\n3,5\n"), View(unknowns="5\n6"))
    assert [row.note for row in rows] == ["every x fits", "outside the calibrated range"]
