import numpy as np
import pytest

from core.errors import Refusal
from tests.core.files.importing.support import read, rows, said, titles, xy

POINTS = ([0, 10, 20, 30], [3, 5, 4, 9])
WELLS = "".join(f"\nB{well},1,2,{well},4" for well in range(9))


@pytest.mark.parametrize(
    "text",
    [
        "conc,0,10,20,30\nA1,3,5,4,9",
        "conc,0,10,20,30\nA1,3,5,4,9" + WELLS,
        "Run 7\n\n,0,10,20,30\nA1,3,5,4,9" + WELLS,
        "Well,0 s,10 s,20 s,30 s\nA1,3,5,4,9" + WELLS,
        "Time,0:00:00,0:00:10,0:00:20,0:00:30\nA1,3,5,4,9" + WELLS,
        "Cycle Nr.;1;2;3;4\nTime [s];0;10;20;30\nTemp. [°C];37,1;37;36,9;37\nA1;3;5;4;9",
        "Well,Content,Raw,Raw,Raw,Raw\n,Time [s],0,10,20,30\nA1,Sample,3,5,4,9\nA2,Blank,1,1,2,1",
    ],
)
def test_series_along_rows_are_turned(text):
    table = read(text)
    assert (xy(table), table.columns[table.y].name) == (POINTS, "A1")
    assert "along the rows" in said(table)
    assert not read(text, transpose=False).options.transpose


def test_two_long_lines_are_x_and_y():
    assert xy(read("1 2 3 4 5 6\n3 5 4 9 8 7")) == ([1, 2, 3, 4, 5, 6], [3, 5, 4, 9, 8, 7])


@pytest.mark.parametrize(
    "text",
    [
        "name,a,b,c\nA,1,2,3\nB,2,5,9",
        "A,1,3,7,8" + WELLS,
        "A,5,3,7\nB,2,5,9",
        "1,2,3,4\n2,5,9,1\n3,1,1,8",
        "nm,10,20,30,40\n400,2,5,9,1\n410,1,1,8,2",
        "p: 1 2 3\np: 2 5 9",
    ],
)
def test_ordinary_tables_are_not(text):
    assert not read(text).options.transpose


def test_transposing_on_request():
    table = read("name,p,q,r,s\nx,0,10,20,30\ny,3,5,4,9", transpose=True)
    assert (titles(table), xy(table)) == (["name", "x", "y"], POINTS)
    assert xy(read("0,10,20,30\n3,5,4,9", transpose=True)) == POINTS
    with pytest.raises(Refusal, match="20,000 columns"):
        read("1,2\n" * 20_001, transpose=True)


@pytest.mark.parametrize("with_x", [False, True])
def test_a_wrapped_series_is_noticed_and_can_be_unwrapped(with_x):
    series = np.round(np.sin(np.arange(120) / 15), 4)
    text = rows("", lambda i: " ".join(map(str, [*([6 * i] if with_x else []), *series[6 * i : 6 * i + 6]])), 20)
    assert [note.option for note in read(text).notes if note.serious] == ["unwrap"]
    assert xy(read(text, unwrap=True, fields=(1 + with_x, None))) == (list(range(1, 121)), series.tolist())


def test_replicates_are_no_wrapped_series():
    noise = np.random.default_rng(2).normal(0, 0.1, (20, 5))
    assert not read(rows("", lambda i: " ".join(f"{value:.2f}" for value in [i, *(3 * i + noise[i])]), 20)).notes
