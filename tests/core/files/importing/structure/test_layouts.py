import pytest

from core.errors import Refusal
from core.files.importing import Ambiguous, ReadOptions
from tests.core.files.importing.support import read, titles, values, xy

POINTS = ([1, 2, 4], [3, 5, 9])


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1,3\n2,5\n4,9",
        "x;y\r\n1;3\r\n2;5\r\n4;9\r\n;\r\n;\r\n",
        "x\ty\r1\t3\r2\t5\r4\t9\r",
        "| x | y |\n|---|---|\n| 1 | 3 |\n| 2 | 5 |\n| 4 | 9 |\n",
        "# x y\n  1   3\n# pause\n  2   5  # drifting\n\n  4   9\n",
        "1\t\t3\n2\t5\n4 \t 9\n",
        "sep=;\nx;y\n1;3\n2;5\n4;9\n",
        '"x", "y",\n"1", "3",\n"2", "5",\n"4", "9",\n',
        "```\nx,y\n1,3\n2,5\n4,9\n```\n",
        "Run 7\n\n1,3\n2,5\n4,9\n",
        "Gain,2\nOffset,0\nRange,10\nSpeed,5\nx,y\n1,3\n2,5\n4,9\nEnd of record\n",
        "Gain\t2\nOffset\t0\nRange\t10\nSpeed\t5\n1\t3\n2\t5\n4\t9\n",
        "3\n1 3\n2 5\n4 9\n",
        "x z y\n1 - 3\n2 - 5\n4 - 9\n",
        "nm;\n10;\n0;\n\n1;3\n2;5\n4;9\n>>>End<<<;\n",
        "100 0.5 7\n1 3\n2 5\n4 9\n",
        "x,y\n1,3\n2,5\n4,9\n\nSlope,2\nIntercept,1\n",
        'x,y,note\n1,3,"two\nlines, 5"\n2,5,5" pipe\n4,9,a, b\n',
        'x,y,note\n1,3,"\n2,5,"\n4,9,\n',
        "x,y\n1,3\n2,5\n4,9\n\0\0\0\x1a",
    ],
)
def test_the_table_is_found(text):
    table = read(text)
    assert xy(table) == POINTS
    assert table.notes == ()


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1,3\n2,5\n4,9\nTotal,17\n",
        "name,x,y\nA,1,3\nB,2,5\nC,4,9\nTotal,7,17\nMean,2.3,5.7\n",
        "name,x,y\nA,1,3\nB,2,5\nC,4,9\n\nMean,2.3,5.7\n",
        "x,y\n1,3\n2,5\nx,y\n4,9\n",
    ],
)
def test_totals_and_repeated_headers_are_left_out_with_a_note(text):
    table = read(text)
    assert xy(table) == POINTS
    assert len(table.notes) == 1


def test_unreadable_cells_keep_their_rows_and_are_listed():
    table = read("x,y\nabout 1,2\n2,\n3,#N/A\nrestarted\n5,1e999\n6,1_0\n7,8\n8,9\nNaN,NaN\n")
    assert xy(table) == ([None, 2, 3, None, 5, 6, 7, 8, None], [2, None, None, None, None, None, 8, 9, None])
    assert list(table.unreadable.items())[:3] == [((0, 0), "about 1"), ((2, 1), "#N/A"), ((3, 0), "restarted")]


def test_a_stray_separator_shifts_nothing():
    table = read("name,x,y,flag\nDoe, Jo,1,3,ok\nB,2,5,ok\nC,3,5,7,ok\nD,4,9,ok\n")
    assert xy(table) == ([None, 2, None, 4], [None, 5, None, 9])
    assert "too many cells" in table.unreadable[2, 1]


def test_a_gap_in_aligned_columns_stays_in_its_column():
    table = read("a     b     c\n1.0   2.0   3.0\n2.0         4.0\n3.0   4.0   5.0\n")
    assert [values(column) for column in table.columns] == [[1, 2, 3], [2, None, 4], [3, 4, 5]]


def test_columns_may_differ_in_length_and_empty_ones_keep_their_place():
    table = read("a,b,,c\n1,2,,5\n2,3\n3,4\n")
    assert [values(column) for column in table.columns] == [[1, 2, 3], [2, 3, 4], [None] * 3, [5, None, None]]


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("Time (s);U [mV]", ["Time (s)", "U (mV)"]),
        ("t / s;Freq/Hz", ["t (s)", "Freq (Hz)"]),
        ("T;d\n°C;µm", ["T (°C)", "d (µm)"]),
        ("Operator;Jo\nt;V", ["t", "V"]),
        ("Probe;Probe\nt;V\n(s);(mV)", ["t (s)", "V (mV)"]),
        ('"Time\n(s)";Temp, °F (probe 2)', ["Time (s)", "Temp (°F)"]),
        ("ln(x);dy/dx", ["ln(x)", "dy/dx"]),
        ("2theta;1/T", ["2theta", "1/T"]),
        ("nm;340", ["nm", "340"]),
        ("#a;b", ["a", "b"]),
        ("Abs;Abs", ["Abs", "Abs 2"]),
    ],
)
def test_names_and_units(header, expected):
    table = read(f"{header}\n1;3\n2;5\n4;9\n")
    assert titles(table) == expected
    assert xy(table) == POINTS


def test_spaced_headings_keep_their_units():
    assert titles(read("# Time (s) Load (kN)\n1 3\n2 5\n")) == ["Time (s)", "Load (kN)"]


@pytest.mark.parametrize(
    ("text", "axes"),
    [
        ("sample,conc,area\nA,1,3\nB,2,5\n", (1, 2)),
        (",a,b\n0,1,3\n1,4,9\n", (1, 2)),
        (",400,410\n20,1,3\n30,4,9\n", (0, 1)),
        ("No.,a,b\n1,1,3\n2,4,9\n", (1, 2)),
        ("day,a,b\n1,1,3\n2,4,9\n", (0, 1)),
        ("a,bias,b\n1,0,3\n2,0,9\n", (0, 2)),
        ("y,x\n1,3\n2,9\n", (1, 0)),
        ("t,x,y\n1,3,4\n2,9,5\n", (0, 1)),
        ("#,when,v\n1,2024-01-01,3\n2,2024-01-02,9\n", (1, 2)),
    ],
)
def test_the_default_axes(text, axes):
    table = read(text)
    assert (table.x, table.y) == axes


def test_text_columns_keep_their_labels():
    column = read("id,x,y\n1A,1,3\n2B,2,5\n").columns[0]
    assert column.labels.tolist() == ["1A", "2B"]
    assert values(column) == [None, None]


def test_one_column_is_set_against_the_row_number():
    table = read("y\n0,5\n1,25\n3\n2,5\n")
    assert xy(table) == ([1, 2, 3, 4], [0.5, 1.25, 3, 2.5])
    assert "row number" in table.notes[0].text


def test_pairs_under_a_single_word_are_asked_about():
    text = "Level\n1,3\n2,5\n4,9\n"
    with pytest.raises(Ambiguous, match="line 2"):
        read(text)
    assert xy(read(text, decimal="point")) == POINTS
    assert xy(read(text, decimal="comma"))[1] == [1.3, 2.5, 4.9]


def test_the_likeliest_of_several_tables_is_read_and_the_others_offered():
    text = "Run 1\nx,y\n1,1\n2,2\n\nRun 2\nx,y\n1,3\n2,5\n4,9\n"
    table = read(text)
    assert xy(table) == POINTS
    assert table.tables == ("Lines 3–4: x, y", "Lines 8–10: x, y")
    assert table.notes[0].option == "table"
    assert xy(read(text, table=1)) == ([1, 2], [1, 2])


def test_overrides():
    assert xy(read("9,9\n1,3\n2,5\n4,9\n", skip=1)) == POINTS
    numbered = read("10,20\n1,3\n2,5\n4,9\n", header=True)
    assert (titles(numbered), xy(numbered)) == (["10", "20"], POINTS)
    assert titles(read("a,b\n1,3\n", header=False)) == ["column 1", "column 2"]
    assert xy(read("1,5 2,5\n", separator="space")) == ([1.5], [2.5])


def test_the_reading_is_reported():
    table = read("Run 7\nx;y\n1,5;3\n2;5\n")
    assert table.summary == "2 rows · semicolon-separated · decimal comma · header on line 2"
    assert table.options == ReadOptions(table=1, separator="semicolon", decimal="comma", header=True, transpose=False)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", {}, "empty"),
        ("x,y\n", {}, "numbers"),
        ("Dear colleague,\nthe samples are in the fridge.\n", {}, "numbers"),
        ("x,y\n1,5,2,25\n2,5,3,5\n", {}, "decimal mark"),
        ("1,2\n", {"table": 2}, "no table 2"),
        ("1,2\n", {"skip": 5}, "empty"),
        ("1,2\n", {"separator": "colon"}, "separator"),
    ],
)
def test_refusals_name_the_cause(text, options, cause):
    with pytest.raises(Refusal, match=cause):
        read(text, **options)


def test_a_long_dropout_does_not_end_the_table():
    assert xy(read("y\n5\n6\n" + "NaN\n" * 9 + "5\n7\n"))[1] == [5, 6, *[None] * 9, 5, 7]
    assert xy(read("x,y\n1,3\n" + "NA,NA\n" * 9 + "2,5\n"))[1] == [3, *[None] * 9, 5]


def test_a_hash_starts_a_label_only_where_no_other_rows_exist():
    assert xy(read("sample,x,y\n#1,1,3\n#2,2,5\n#3,4,9\n")) == POINTS
    assert xy(read("x,y\n1,3\n#7,7\n2,5\n4,9\n")) == POINTS


def test_very_long_lines():
    assert len(read(("0.123456789," * 3000 + "1\n") * 2).columns) == 3001
