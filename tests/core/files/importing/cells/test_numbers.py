import numpy as np
import pytest

from core.files.importing import Ambiguous, read_grid, read_number
from tests.core.files.importing.support import read, xy


def column(cells, separator=";", **options):
    return read("x" + separator + "y\n" + "".join(f"{x}{separator}{y}\n" for x, y in enumerate(cells)), **options)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,5", "-2,25E-1"], [1.5, -0.225]),
        (["1.234,5", "2.000", "7"], [1234.5, 2000, 7]),
        (["1,234.5", "2,000", "12,34,567"], [1234.5, 2000, 1234567]),
        (["1\xa0234,5", "1\u202f000", "2 500"], [1234.5, 1000, 2500]),
        (["1'234.5", "1’000"], [1234.5, 1000]),
        (["0,125", "1,234"], [0.125, 1.234]),
        (["1.234,5", "0.125"], [1234.5, 0.125]),
        (["−2.5", "(3.5)", "4.5-", "+1"], [-2.5, -3.5, -4.5, 1]),
        (["1.5D+02", "2×10^3", "2×10⁻³", "\uff11\uff12"], [150, 2000, 0.002, 12]),
        (["$5.50", "7 "], [5.5, 7]),
        (["1", "2", "3", "<0.5", "2-3", "1.2.3", "2½", "10²", "inf"], [1, 2, 3, *[None] * 6]),
    ],
)
def test_number_formats(cells, expected):
    assert xy(column(cells))[1] == expected


def test_units_in_cells_name_the_column_and_prefixes_are_converted():
    table = column(["1.5 V", "2V", "300 mV", "4 V", "5 A"])
    assert xy(table)[1] == [1.5, 2, 0.3, 4, None]
    assert table.columns[1].unit == "V"


def test_another_column_can_show_the_decimal_mark():
    assert xy(read("x\ty\n0,5\t1,234\n1,5\t2,345\n"))[1] == [1.234, 2.345]
    assert xy(read("x\ty\n0.5\t1,234\n1.5\t2,345\n"))[1] == [1234, 2345]


def test_whole_numbers_beside_groups_of_three_show_thousands():
    assert xy(column(["900", '"1,200"'], ","))[1] == [900, 1200]
    assert xy(column(["900", "1.200"], ";"))[1] == [900, 1200]


@pytest.mark.parametrize(("cells", "separator"), [(["1,234", "2,345"], "\t"), (["7", "1.200"], ";")])
def test_thousands_or_decimals_are_asked_about(cells, separator):
    with pytest.raises(Ambiguous, match=r"on line \d could be") as raised:
        column(cells, separator)
    assert (raised.value.option, raised.value.choices) == ("decimal", ("point", "comma"))
    readings = sorted(xy(column(cells, separator, decimal=choice))[1][1] for choice in raised.value.choices)
    assert readings[1] == pytest.approx(1000 * readings[0])


@pytest.mark.parametrize(
    ("text", "expected"),
    [("1e-3", 0.001), (" 1,5 ", 1.5), ("1,234", 1.234), ("1.234", 1.234), ("−2", -2), ("1.234,5", 1234.5), (".5", 0.5)],
)
def test_a_typed_number(text, expected):
    assert read_number(text) == expected


@pytest.mark.parametrize("text", ["", "nan", "inf", "1e999", "1_0", "5 V", "1e", "--1", "1,2,3", "2024-01-30"])
def test_what_is_not_a_number(text):
    assert read_number(text) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,5", [[1.5]]),
        ("1,5\r\n\r\n2,5\r\n", [[1.5], [np.nan], [2.5]]),
        ("1\t2,5\n\tx\n", [[1, 2.5], [np.nan, np.nan]]),
        ("1, 2, 3", [[1, 2, 3]]),
    ],
)
def test_a_pasted_block(text, expected):
    np.testing.assert_array_equal(read_grid(text), expected, strict=False)
    assert read_grid(text).shape == np.shape(expected)


@pytest.mark.parametrize("text", ["1,0\n\n0,2\n", "# Γ\n1 0\n0 2", "1,0;0\n0;2,0"])
def test_a_matrix(text):
    assert read_grid(text, matrix=True).tolist() == [[1, 0], [0, 2]]


@pytest.mark.parametrize("cells", [["7.750", "9.500", "10,250"], ["7,750", "9,500", "10.250"]])
def test_both_decimal_marks_in_one_column(cells):
    table = column(cells)
    assert xy(table)[1] == [7.75, 9.5, 10.25]
    assert table.notes[0].option == "decimal"


def test_both_marks_are_asked_about_where_thousands_are_possible():
    with pytest.raises(Ambiguous, match="both points and commas"):
        column(["7.5", "950.25", "1,200"])
    assert [xy(column(["7.5", "1,200"], decimal=mark))[1] for mark in ("point", "both")] == [[7.5, 1200], [7.5, 1.2]]
    assert xy(column(["7.5", '"1,200"'], ","))[1] == [7.5, 1200]
