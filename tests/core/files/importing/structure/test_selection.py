"""Tables chosen by pointing, and the account of the numbers that were left out."""

import pytest

from core.errors import Refusal
from core.files.importing import read_table
from tests.core.files.importing.support import read, rows, said, titles, xy

SIDE_BY_SIDE = "Run 7,,,,\nt,U,,,\n1,3,,f,gain\n2,5,,10,7\n3,6,,20,8\n4,9,,40,2\n5,8,,,\n"
GAINS = ["f", "gain"], ([10, 20, 40], [7, 8, 2])


@pytest.mark.parametrize("lines", [(3, 6), (4, 6), (4, None), (1, 7)])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_block_is_read_with_its_header(lines, separator):
    table = read(SIDE_BY_SIDE.replace(",", separator), lines=lines, fields=(4, 5))
    assert (titles(table), xy(table)) == GAINS
    assert table.overrides.lines == (lines[0], None)


def test_part_of_a_table_keeps_the_header_and_says_where_it_ends():
    table = read(SIDE_BY_SIDE, lines=(4, 5), fields=(1, 2))
    assert (titles(table), xy(table)) == (["t", "U"], ([2, 3], [5, 6]))
    assert table.overrides.lines == (4, 5)
    assert "ends before line 6" in said(table)


def test_fields_between_spaces_keep_their_columns():
    table = read("# n   t (s)  U (V)\n1     1.0    3.0\n2            5.0\n3     4.0    9.0\n", fields=(2, 3))
    assert (titles(table), xy(table)) == (["t (s)", "U (V)"], ([1, None, 4], [3, 5, 9]))


def test_chosen_lines_join_tables_and_pass_over_text():
    table = read("x,y\n1,3\n2,5\n3,7\nRun 2\nx,y\n1,4\n2,6\n3,8", lines=(1, 9))
    assert (titles(table), xy(table)[1]) == (["x", "y", "block"], [3, 5, 7, 4, 6, 8])


@pytest.mark.parametrize(
    ("text", "line", "names"),
    [
        ("t,U\ns,mV\nGain,2\nMode,fast\n1,3\n2,5\n4,9", 1, ["t (s)", "U (mV)"]),
        ("7,7\n8,8\n10,20\n1,3\n2,5\n4,9", 3, ["10", "20"]),
        ("a,b\n" + "7,7\n8,8\n" * 5 + "\nc,d\n1,3\n2,5\n4,9", 13, ["c", "d"]),
    ],
)
def test_a_chosen_header(text, line, names):
    table = read(text, header_line=line)
    assert (titles(table), xy(table)) == (names, ([1, 2, 4], [3, 5, 9]))


def test_the_choice_follows_its_header_into_a_longer_file():
    chosen = read(SIDE_BY_SIDE, lines=(4, 6), fields=(4, 5)).overrides
    table = read_table("Operator,Jo\n\n" + SIDE_BY_SIDE.replace("5,8,,,", "5,8,,80,1"), chosen)
    assert (xy(table), table.notes) == (([10, 20, 40, 80], [7, 8, 2, 1]), ())
    assert [note.serious for note in read_table(SIDE_BY_SIDE.replace("gain", "phase"), chosen).notes] == [True]


@pytest.mark.parametrize(
    "options", [{"lines": (1, 2)}, {"lines": (90, None)}, {"lines": (5, 4)}, {"header_line": 0}, {"header_line": 90}]
)
def test_a_choice_without_numbers_is_refused(options):
    with pytest.raises(Refusal, match=r"no numbers|from 1"):
        read(SIDE_BY_SIDE, **options)


def test_lists_of_settings_are_not_tables():
    data = rows("x,y", lambda i: f"{i},{i * i}", 9)
    for settings in "Gain,2,5\nRange,0,10\nSlit,1,2\n\n", "b1 =,2,5\nb2 =,0,10\nb3 =,1,2\n\n":
        assert len(read(settings + data).tables) == 1
    assert len(read("well,x,y\nA,2,5\nB,0,10\nC,1,2\n\n" + data).tables) == 2


def test_numbers_that_were_not_read_are_counted():
    table = read(rows("t,U,range", lambda i: f"{i},{i % 7}/{i}0,{i}..{i + 1}"))
    assert [note.text for note in table.notes if note.serious] == [
        "About 48 of 72 numbers were not read into the table."
    ]
    settings = "".join(f"Setting {name},{value}\n" for value, name in enumerate("abcdefghijklmnopqrstuvwxyz"))
    assert not read(settings + "\nx,y\n1,3\n2,5\n4,9\n5,8\n6,7").notes
