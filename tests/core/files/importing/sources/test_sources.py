import io
import zipfile
from datetime import datetime

import pytest

from core.errors import Refusal
from core.files.importing import ReadOptions, head_lines, read_table
from core.files.importing.structure import shapes
from core.progress import Cancelled, watched
from tests.core.files.importing.support import FIXTURES, read, titles, values, xy

LONG = "x,y\n" + "".join(f"{row},{row / 8}\n" for row in range(60_000))


def altered(name, part, old, new):
    """A workbook with one change to one of its parts."""
    copy = io.BytesIO()
    with zipfile.ZipFile(FIXTURES / name) as source, zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED) as target:
        assert old in source.read(part)
        for member in source.namelist():
            target.writestr(member, source.read(member).replace(old, new, member == part))
    return copy.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    table = read_table("T (°C)\td (µm)\r\n1\t3\r\n2\t5\r\n".encode(encoding))
    assert (titles(table), xy(table)) == (["T (°C)", "d (µm)"], ([1, 2], [3, 5]))


@pytest.mark.parametrize(
    "data",
    ["t,v\n1,3\n2,−5\n".encode(), "t,v\n1,3\n2,-5\n".encode("utf-16-le"), "時間、,v\n1,3\n2,-5\n".encode("cp932")],
)
def test_numbers_survive_any_encoding(data):
    assert xy(read_table(data)) == ([1, 2], [3, -5])


def test_utf_8_may_first_show_far_down_the_file():
    rows = "".join(f"{row},{row % 7}\n" for row in range(40_000))
    assert xy(read_table(f"t,v\n{rows}40000,−5\n".encode()))[1][-1] == -5


@pytest.mark.parametrize("name", ["cooling.xlsx", "cooling.xls", "cooling.ods"])
def test_workbooks(name):
    table = read_table((FIXTURES / name).read_bytes())
    assert (table.sheets, table.options.sheet) == (("Cover", "Data", "Second"), "Data")
    assert titles(table) == ["column 1", "When (h)", "Mass (g)", "Level"]
    assert xy(table) == ([0, 12, 42], [1.234, 0.3, None])
    assert table.columns[1].clock.origin == datetime(2024, 2, 1, 12)
    assert values(table.columns[3]) == [0.5, 1.5, 2.5]
    for sheet in ("second", "3"):
        assert xy(read_table(FIXTURES / name, ReadOptions(sheet=sheet))) == ([0, 10, 30], [1, 2, 4])
    with pytest.raises(Refusal, match="Cover, Data, Second"):
        read_table(FIXTURES / name, ReadOptions(sheet="4"))
    with pytest.raises(Refusal, match="damaged"):
        read_table((FIXTURES / name).read_bytes()[:700])


@pytest.mark.parametrize(
    ("name", "part", "old", "new", "cause"),
    [
        ("cooling.xlsx", "xl/worksheets/sheet2.xml", b"</sheetData>", b" " * 25_000_000, "inflates"),
        ("cooling.ods", "content.xml", b'rows-repeated="1"', b'rows-repeated="20000000"', "cells in a sheet"),
    ],
    ids=["inflating", "repeated rows"],
)
def test_workbooks_that_would_not_fit_in_memory_are_refused(name, part, old, new, cause):
    with pytest.raises(Refusal, match=cause):
        read_table(altered(name, part, old, new))


def test_limits(monkeypatch):
    with pytest.raises(Refusal, match="characters in a line"):
        read("1" * 2_000_000)
    with pytest.raises(Refusal, match="columns"):
        read("1," * 30_000, separator="comma")
    monkeypatch.setattr(shapes, "MAX_ROWS", 1000)
    with pytest.raises(Refusal, match="1,000 rows"):
        read(LONG)


def test_what_cannot_be_opened_is_refused(tmp_path):
    with pytest.raises(Refusal, match="does not exist"):
        read_table(tmp_path / "gone.csv")
    with pytest.raises(Refusal, match="folder"):
        read_table(tmp_path)
    with pytest.raises(Refusal, match="neither text nor a spreadsheet"):
        read_table(bytes(range(256)) * 4)


def test_a_long_read_reports_progress_and_can_be_cancelled():
    fractions = []
    with watched(fractions.append):
        read(LONG)
    fractions = [fraction for fraction in fractions if fraction is not None]
    assert len(fractions) > 4
    assert fractions == sorted(fractions)

    def cancel(fraction):
        if fraction and fraction > 0.5:
            raise Cancelled

    with watched(cancel), pytest.raises(Cancelled):
        read(LONG)


def test_a_bad_cell_far_down_keeps_its_row():
    table = read(LONG.replace("\n50000,6250.0", "\n\n# pause\n50000,oops"))
    assert table.unreadable == {(50_000, 1): "oops"}
    assert xy(table) == (list(range(60_000)), [None if row == 50_000 else row / 8 for row in range(60_000)])


def test_a_file_that_shrinks_during_the_read_is_refused(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text(LONG)

    def shorten(fraction):
        if fraction == 1 / 2:
            path.write_text("x,y\n")

    with watched(shorten), pytest.raises(Refusal, match="changed"):
        read_table(path)


def test_the_first_lines_as_they_stand(tmp_path):
    path = tmp_path / "data.txt"
    path.write_bytes("°C\r\n\r\n1\r\n2\r\n".encode("utf-16"))
    assert head_lines(path, 3) == ["°C", "", "1"]
    assert head_lines("a\rb", 5) == ["a", "b"]
    assert head_lines(FIXTURES / "cooling.xlsx", 1) == ["Cooling run\t"]
