import numpy as np
import pytest

from core.document import edits
from core.document.changes import changes_of
from core.errors import Refusal
from core.records import replace
from core.series.adding import with_series_added
from core.series.split import Split
from tests.core.series.tables import read


def values(document):
    return [document.column(name).values.array.tolist() for name in (document.fit.x[0], document.fit.y)]


def test_a_formula_and_the_edits_so_far_carry_over():
    table, y = edits.with_column(read("t,y\n1,1\n2,4\n3,9\n"), "sqrt(y)")
    table = edits.exclude(edits.change_fit(table, y=y), np.array([1]), "spilt")
    table = edits.add_rows(table, 1, {"t": 4.0, "y": 16.0})
    old, new = Split(with_series_added(table, read("Y,T\n25,1\n36,2\n49,3\n")))
    assert (old.series.name, new.series.name) == ("data", "data 2")
    assert (values(old), values(new)) == ([[1, 2, 3, 4], [1, 2, 3, 4]], [[1, 2, 3], [5, 6, 7]])
    assert (str(changes_of(old)), old.reason(1), bool(changes_of(new))) == ("1 excluded and 1 added", "spilt", False)


def test_a_file_joins_several_y_columns_that_have_edits_of_their_own():
    split = Split(read("t,a,b\n1,1,2\n2,2,4\n3,3,6\n", y="a", outputs=("a", "b")))
    table = split.edited(0, edits.set_values(split[0], np.array([0]), {"t": 0.5})).table
    new = read("t,a\n1,7\n2,8\n3,9\n")
    grown = Split(with_series_added(table, replace(new, source=replace(new.source, name="more.csv"))))
    assert {each.series.name: values(each) for each in grown} == {
        "a, data": [[0.5, 2, 3], [1, 2, 3]],
        "a, more": [[1, 2, 3], [7, 8, 9]],
        "b, data": [[1, 2, 3], [2, 4, 6]],
    }


def test_dates_keep_their_moments():
    table = read("day,y\n2024-03-01,1\n2024-03-05,2\n2024-03-09,3\n")
    _, new = Split(with_series_added(table, read("day,y\n2024-03-03,1\n2024-03-07,2\n2024-03-11,3\n")))
    x = new.column("day")
    assert [x.clock.moment(each).day for each in x.values.array] == [3, 7, 11]


def test_another_unit_is_refused():
    with pytest.raises(Refusal, match="is in ms"):
        with_series_added(read("t (s),y\n1,1\n2,2\n3,4\n"), read("t (ms),y\n1,1\n2,2\n3,4\n"))
