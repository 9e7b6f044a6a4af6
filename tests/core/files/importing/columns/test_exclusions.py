import numpy as np
import pytest

from core.document import edits
from core.document.edits import excluded_on_import
from core.files.opening import document_of
from tests.core.files.importing.support import excluded, read, rows, said, titles, values, xy

SALES = "week,sales\n1,10\n2,12\n3,15\n4,15\n5,19\n6,21\n"
TOTAL, MEAN, CODE = "the total of the rows above", "the mean of the rows above", "a code for a missing value"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (SALES + "21,92", {6: TOTAL}),
        (SALES + ",92", {6: TOTAL}),
        (SALES + "7,92", {6: TOTAL}),
        (SALES + "3.5,15.33", {6: MEAN}),
        (SALES + "21,92\n3.5,15.3333333", {6: TOTAL, 7: MEAN}),
        ("x,y\n1,3\n2,5\n4,9\n7,17", {3: TOTAL}),
        ("x,y\n1,3\n2,5\n6,13\n3,7", {3: MEAN}),
        ("y\n3\n5\n4\n6\n2\n20", {5: TOTAL}),
        (SALES + "0,0\n" * 3, dict.fromkeys([6, 7, 8], "padding with zeros")),
        ("group,x,y\nA,1,3\nA,2,5\nSubtotal,3,8\nB,4,9", {2: "a total or mean of other rows"}),
        ("x,y\n1,300\n2,-999\n3,1900\n4,2500", {1: CODE}),
        ("x,y\n1,3\n2,5\n3,7\n4,9999", {3: CODE}),
        ("x,y\n1,3\n2,-999.9\n3,4\n4,9", {1: CODE}),
        ("x,y\n1,3\n2,9.9E37\n3,4\n4,-99.99\n5,9", {1: CODE, 3: CODE}),
        ("x,a,b\n1,3,4\n-9999,5,6\n3,4,7\n4,9,2", {1: CODE}),
        ("x,a,b\n1,3,4\n2,-999,-999\n3,4,7\n4,9,2", {1: CODE}),
    ],
)
def test_what_is_not_a_measurement_comes_in_excluded(text, expected):
    table = read(text)
    assert excluded(table) == expected
    assert "block" not in titles(table)
    assert all(reason in said(table) for reason in expected.values())
    assert not read(text, keep_all=True).exclusions


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1,1\n2,10\n3,100\n4,999",
        "x,y\n1,1\n2,1\n3,2\n4,4\n5,8\n6,16\n7,32",
        "x,y\n1,0\n2,1\n3,0\n4,1\n5,1\n6,3",
        "x,y\n1,3.1\n2,4.9\n3,7.2\n4,9\n5,10.9\n3,7",
        "x,y\n3,7\n2,5\n1,3\n0,0\n0,0",
        "x,y\n1,0\n2,0\n3,0\n4,0\n5,0",
        "kind,x,y\nmean,1,3\nraw,1,4\nmean,2,5\nraw,2,7",
    ],
)
def test_measurements_that_resemble_them_stay(text):
    assert not read(text).exclusions


def test_noisy_data_lose_no_row():
    random = np.random.default_rng(1)
    for _ in range(300):
        count = random.integers(4, 12)
        y = np.round(random.uniform(0, 3) * np.arange(count) + random.normal(10, 2, count), random.integers(0, 3))
        assert not read("x,y\n" + "".join(f"{x},{value}\n" for x, value in enumerate(y))).exclusions


def test_a_code_beside_other_readings_empties_only_its_cell():
    text = "x,a,b\n1,3,4\n2,5,-999\n3,4,7\n4,9,2"
    table = read(text)
    assert (xy(table)[1], values(table.columns[2])) == ([3, 5, 4, 9], [4, None, 7, 2])
    assert (table.emptied, table.unreadable) == (1, {(1, 2): "-999"})
    assert values(read(text, keep_all=True).columns[2])[1] == -999


def test_the_document_keeps_the_values_and_the_reason():
    document = edits.exclude(document_of(read(SALES + "21,92"), "sales"), np.array([1]), "a holiday")
    assert (document.reason(6), document.column("sales").values[6]) == (TOTAL, 92)
    assert excluded_on_import(document).tolist() == [6]


def test_padding_between_and_after_runs_is_not_data():
    run = rows("", lambda i: f"{i * 7}:03:00\t0.{i}1\t0.{i}2", 4) + "\n0:00:00\t\t" * 30
    table = read("Time\tA1\tA2" + run)
    assert xy(table) == ([0, 7, 14, 21], [0.01, 0.11, 0.21, 0.31])
    assert len(xy(read("Time\tA1\tA2" + run * 2))[0]) == 8
