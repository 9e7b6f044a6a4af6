import pytest

from tests.core.files.importing.support import read, rows, said, titles, values, xy


@pytest.mark.parametrize(
    ("header", "row", "count", "names"),
    [
        ("S/No,Temps[s],Force", lambda i: f"{10 * i + 1},{i / 10},{i * i}", 6, ["Temps", "Force"]),
        ("Record,strain,stress", lambda i: f"{50 * i},{i / 10},{i * i}", 6, ["strain", "stress"]),
        ("n,time,memory", lambda i: f"{10 * i},{i * i}.5,{i % 3}", 6, ["n", "time", "memory"]),
        ("Cycle Nr.,Time,A1", lambda i: f"{i + 1},{600 * i + i % 2},0.{i}1", 5, ["Time", "A1"]),
        ("Zyklus,Zeit [s],A1", lambda i: f"{i + 1},{600 * i},0.{i}1", 5, ["Zeit", "A1"]),
        ("Cycle,A1,A2", lambda i: f"{i + 1},0.{i}2,0.{i}1", 5, ["Cycle", "A1", "A2"]),
        ("t,packet,U", lambda i: f"{i / 2},{16 * i},{i % 7}.5", 24, ["t", "U"]),
        ("t,a,b", lambda i: f"{i},{2 * i},{i % 3}", 6, ["t", "a", "b"]),
        ("when,millis,U", lambda i: f"10:0{i}:00,{60_001 * i + 312},{i % 3}.5", 6, ["when", "U"]),
        ("t (s),t (min),U", lambda i: f"{30 * i},{i / 2},{i % 3}.5", 6, ["t", "U"]),
        ("date,month,U", lambda i: f"2024-0{i + 1}-15,{i + 1},{i % 3}.5", 6, ["date", "U"]),
        ("", lambda i: f"{2001 + i // 12} {i % 12 + 1} {2001 + (i + 0.5) / 12:.3f} {i % 5}", 18, ["date", "column 4"]),
        ("t,Temp,A1", lambda i: f"{i},{36.8 + i % 3 / 10},0.{i}1", 5, ["t", "A1"]),
        ("t,Temp,A1", lambda i: f"{i},{21 + i / 10},0.{i}1", 5, ["t", "Temp", "A1"]),
        ("t,Temp 1,Temp 2", lambda i: f"{i},{36.8 + i % 3 / 10},{i * i}", 5, ["t", "Temp 1", "Temp 2"]),
        ("x,y1,y2", lambda i: f"{i},{i * i},{i % 3}", 5, ["x", "y1", "y2"]),
    ],
)
def test_x_and_the_columns_that_could_be_y(header, row, count, names):
    table = read(rows(header, row, count))
    assert [table.columns[place].name for place in (table.x, *table.responses)] == names


def test_runs_are_numbered_where_x_starts_over():
    table = read("x,y\n5,1\n4,2\n3,3\n5,4\n4,5\n4,6\n3,7\n\n5.1,8\n4,9\n2,1")
    assert (titles(table)[-1], values(table.columns[-1])) == ("block", [1, 1, 1, 2, 2, 2, 2, 3, 3, 3])
    assert len(xy(table)[0]) == 10
    assert "3 runs" in said(table)


@pytest.mark.parametrize("x", [[1, 2, 3, 2, 1, 0], [1, 4, 9, 3, 5, 7], [1, 2, 1, 2, 1, 2], [1, 1, 1, 1, 1, 1]])
def test_other_courses_of_x_make_no_runs(x):
    assert titles(read(rows("x,y", lambda i: f"{x[i]},{i * i}", 6))) == ["x", "y"]


def test_an_unnamed_third_column_may_be_sigma():
    assert read("1 30 2\n2 50 3\n4 90 2.5").sigma == 2
    assert read("1 30 20\n2 50 43\n4 90 75").sigma is None
    assert read("t a b\n1 30 2\n2 50 3\n4 90 2.5").sigma is None
