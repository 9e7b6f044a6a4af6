import pytest

from tests.core.files.importing.support import read, rows, said, titles, values, xy


@pytest.mark.parametrize(
    "line",
    [
        "03/17/2025 09:10:1{i} 2{i}.5C, 3{i}.1C",
        "[2025-03-17 09:10:1{i}] 2{i}.5;3{i}.1",
        "09:10:1{i}.000 2{i}.5,3{i}.1",
        "9:10:1{i} AM 2{i}.5\t3{i}.1",
        "09:10:1{i} 2{i},5 3{i},1",
        "[09:10:1{i}] Temp: 2{i}.5 *C, Rel humidity: 3{i}.1 % RH",
        "2025-03-17T09:10:1{i}Z T=2{i}.5'C flow=3{i}.1 1/min pump=ON",
        "09:10:1{i}.000 -> Air temp = 2{i}.5 [K] | dust = 3{i}.1 µg/m³",
    ],
)
def test_a_timestamp_and_then_values(line):
    table = read("\n".join(line.format(i=i) for i in range(4)))
    assert xy(table) == ([0, 1, 2, 3], [20.5, 21.5, 22.5, 23.5])
    assert values(table.columns[table.y + 1]) == [30.1, 31.1, 32.1, 33.1]


def test_a_header_over_stamps_and_odd_units_name_the_columns():
    assert titles(read(rows("Time T1,T2", lambda i: f"09:10:1{i} 2{i}.5,3{i}.1", 4))) == ["Time (s)", "T1", "T2"]
    assert titles(read("Hum: 40 %\tTemp: 21 *C\nHum: 41 %\tTemp: 23 *C")) == ["Hum (%)", "Temp (*C)"]


@pytest.mark.parametrize(
    ("header", "line", "names"),
    [
        ("f\tV(out)\tI", "{i}\t(-{i}.5dB,4{i}°)\t7", ["f", "V(out) (dB)", "V(out) 2 (°)", "I"]),
        ("f,Z", "{i},(-{i}.5, 4{i})", ["f", "Z", "Z 2"]),
        ("f\tZ", "{i}\t-{i}.5e0,4.{i}e1", ["f", "Z", "Z 2"]),
        ("f;m (g)", "{i};-{i},5 ± 4{i}", ["f", "m (g)", "σ m (g)"]),
    ],
)
def test_two_numbers_in_a_cell_become_two_columns(header, line, names):
    table = read(rows(header, lambda i: line.format(i=i + 1), 3))
    assert titles(table) == names
    assert [values(column) for column in table.columns[:3]] == [[1, 2, 3], [-1.5, -2.5, -3.5], [41, 42, 43]]


def test_a_negative_number_in_brackets_is_no_pair():
    assert xy(read("x;y\n1;(1,5)\n2;(2,5)\n3;(3,5)"))[1] == [-1.5, -2.5, -3.5]


@pytest.mark.parametrize("separator", ["\t", ",", " "])
@pytest.mark.parametrize("names", [["1", "2", "3"], ["ant", "bee", "cat"], ["7", "2", "15"], ['"a"', '"b"', '"c"']])
def test_a_header_one_name_short_stands_over_row_names(separator, names):
    table = read("dose resp\n{} 0.5 2\n{} 1 3\n{} 4 9".format(*names).replace(" ", separator))
    assert (titles(table)[1:], xy(table)) == (["dose", "resp"], ([0.5, 1, 4], [2, 3, 9]))


def test_an_even_x_is_no_row_name():
    table = read("nm,A\n400,0.5,2\n410,1,3\n420,4,9")
    assert xy(table) == ([400, 410, 420], [0.5, 1, 4])
    assert "2 names" in said(table)


@pytest.mark.parametrize("directive", ["@TYPE xy", "@target G0.S0", "set grid", "plot '-'", "READ SERR", "# set key"])
def test_a_plotting_directive_is_no_header(directive):
    assert titles(read(f"{directive}\n1 3\n2 5\n")) == ["column 1", "column 2"]
    assert titles(read(f"# t U\n{directive}\n1 3\n2 5\n")) == ["t", "U"]


def test_names_like_directives_stay_names():
    assert titles(read("plot yield\n1 3\n2 5")) == ["plot", "yield"]
    assert titles(read("@time\tset point\n1\t3\n2\t5")) == ["@time", "set point"]
