"""Habits of instruments' exports, each in a small file made up for the purpose."""

from datetime import datetime

import pytest

from tests.core.files.importing.support import read, rows, titles, values, xy


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Strain;Stress\n%;MPa\n1;3\n2;5\n", ["Strain (%)", "Stress (MPa)"]),
        ("Pt\tT\tU\n#\ts\tV\n0\t1\t3\n1\t2\t5\n", ["Pt (#)", "T (s)", "U (V)"]),
        ("Time,Load\ns,N\nbatch A,batch B\n1,3\n2,5\n", ["Time (s)", "Load (N)"]),
        ("Run 7\nf\tRe\tIm\nEnd of header\n1\t3\t4\n2\t5\t6\n", ["f", "Re", "Im"]),
        ("t\tU\nStep 1 of 1\n1\t3\n2\t5\n", ["t", "U"]),
        ("Run 7\nMode\tfast\nBegin\n1\t3\n2\t5\n", ["column 1", "column 2"]),
        ("[Header]\n[Data]\n1;3\n2;5\n", ["column 1", "column 2"]),
        ('@ title "Run"\n@ legend on\n1 3 4\n2 5 6\n', ["column 1", "column 2", "column 3"]),
        ('"  f (Hz)   Re   Im"\n1,3,4\n2,5,6\n', ["f (Hz)", "Re", "Im"]),
        ('"a" "b"\n"5" 1 3\n"8" 2 5\n', ["column 1", "a", "b"]),
        ("Speed km/h;Flow/(mW/mg);Length l/m\n1;3;4\n2;5;6\n", ["Speed (km/h)", "Flow (mW/mg)", "Length l (m)"]),
    ],
)
def test_headers(text, expected):
    assert titles(read(text)) == expected


@pytest.mark.parametrize(
    ("header", "row", "axes"),
    [
        ("mode,flag,time,U", lambda i: f"2,{i // 12},{i / 5},{i * i}.5", (2, 3)),
        ("when,valve,conc,flow", lambda i: f"10:{i:02}:00,{20 + i % 3},{i * i}.5,{i}.5", (0, 2)),
        ("when,Temp,A1,A2", lambda i: f"10:{i:02}:00,37.{i % 2},0.{i}1,0.{i}2", (0, 2)),
        ("when,FTime,A", lambda i: f"10:{i:02}:00,{i * 60},{i % 7}.5", (0, 2)),
        ("Cycle,Time,A1", lambda i: f"{i + 1},{i * 600},0.{i}1", (1, 2)),
        ("Temp,Time,Flow", lambda i: f"{20 + i * 2.5},{i / 4},{i % 7}.5", (0, 2)),
        ("height,time,error", lambda i: f"{i + 1},{(i + 1) ** 0.5},0.{i}1", (0, 1)),
        ("dose,a,b,c", lambda i: f"{i // 6},{i}.5,{i}.2,{i}.7", (0, 1)),
        ("Points,24,0,7", lambda i: f"{'Gain,2' if i < 3 else ','},{i + 1},{i % 7}.5", (2, 3)),
    ],
)
def test_the_default_axes_pass_over_what_only_describes_a_run(header, row, axes):
    table = read(rows(header, row))
    assert (table.x, table.y) == axes


def test_a_log_that_names_its_values():
    table = read("t:1,temp:3 C\nt:2,temp:5 C\nt:3,hum:40\nt:4,temp:9 C\nt:5,temp:nan\n" + "t:6,temp:2 C\n" * 5)
    assert titles(table) == ["t", "temp (C)"]
    assert [column[:5] for column in xy(table)] == [[1, 2, None, 4, 5], [3, 5, None, 9, None]]


def test_a_log_with_a_time_and_an_arrow_before_each_line():
    table = read("14:02:10.000 -> 3,30\n14:02:10.500 -> 5,50\n14:02:12.000 -> 9,90\n")
    assert xy(table) == ([0, 0.5, 2], [3, 5, 9])
    assert values(table.columns[2]) == [30, 50, 90]


def test_two_numbers_after_one_name_stay_two():
    assert xy(read("p: 1 300\np: 2 500\np: 4 900\n")) == ([1, 2, 4], [300, 500, 900])


def test_a_date_spread_over_columns_is_joined():
    table = read("#YY MM DD hh mm wind\n2023 12 31 23 30 3\n2024 01 01 00 00 5\n2024 01 01 01 30 9\n")
    assert xy(table) == ([0, 30, 120], [3, 5, 9])
    assert table.columns[table.x].clock.origin == datetime(2023, 12, 31, 23, 30)
    assert "joined" in table.notes[0].text
    assert xy(read("year,month,v\n2023,12,3\n2024,1,5\n")) == ([0, 31], [3, 5])
    assert xy(read("year,mm,v\n2023,640,3\n2024,710,5\n")) == ([2023, 2024], [640, 710])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Date,v\n45352.5,3\n45353,5\n", "serial dates, from 2024-03-01"),
        ("1 2 3\n4 5\n" * 8, "runs over several lines"),
    ],
)
def test_suspect_numbers_get_a_note(text, words):
    assert words in " ".join(note.text for note in read(text).notes)


@pytest.mark.parametrize(
    "text",
    [
        "Date,v\n1,3\n2,5\n",
        "Updates,v\n45352,3\n45353,5\n",
        "x,y\n1,1\n2,2\n3,3\n4,6\n",
        "x,y\n1,990\n2,999\n3,980\n4,970\n",
    ],
)
def test_ordinary_numbers_get_none(text):
    assert read(text).notes == ()
