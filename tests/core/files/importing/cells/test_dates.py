from datetime import date, datetime, timedelta

import pytest

from core.files.importing import Ambiguous
from tests.core.files.importing.support import read, values, xy


def series(cells, heading="when", **options):
    return read(f"{heading}\tv\n" + "".join(f"{cell}\t{v * v}\n" for v, cell in enumerate(cells)), **options)


def moments(table):
    column = table.columns[table.x]
    return [None if value is None else column.clock.moment(value) for value in values(column)]


def seconds(table):
    times = moments(table)
    return [(moment - times[0]).total_seconds() for moment in times]


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y/%m/%d %H:%M",
        "%Y%m%dT%H%M%S",
        "%Y%m%d%H%M%S",
        "%d/%m/%Y %H:%M:%S.%f",
        "%m/%d/%y %I:%M:%S %p",
        "%d.%m.%Y, %H:%M:%S,000",
        "%d-%b-%y %H:%M",
        "%d %B %Y %I:%M%p",
        "%A, %B %d, %Y %I:%M %p",
        "%a %b %d %H:%M:%S %Y",
    ],
)
def test_forms_of_date_and_time(form):
    expected = [datetime(2024, 1, 30, 0, 5), datetime(2024, 1, 30, 12, 30), datetime(2024, 2, 1, 18)]
    table = series([moment.strftime(form) for moment in expected], "date")
    assert moments(table) == expected
    assert table.notes == ()


@pytest.mark.parametrize("cells", [["2024-03", "2024-04"], ["Mar-24", "Apr-24"], ["1. März 2024", "1. April 2024"]])
def test_months(cells):
    assert moments(series(cells)) == [datetime(2024, 3, 1), datetime(2024, 4, 1)]


@pytest.mark.parametrize(
    "text",
    [
        "Date,Time,T\n1/31/2024,11:59 PM,5\n2/1/2024,12:01 AM,6\n",
        "Time;Date;T\n23:59;31.01.2024;5\n00:01;01.02.2024;6\n",
        "When T\n31 Jan 2024 11:59 PM 5\n01 Feb 2024 12:01 AM 6\n",
    ],
)
def test_a_date_and_a_time_in_separate_columns_are_joined(text):
    table = read(text)
    assert moments(table) == [datetime(2024, 1, 31, 23, 59), datetime(2024, 2, 1, 0, 1)]
    assert (table.columns[table.y].name, xy(table)[1]) == ("T", [5, 6])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2024-03-31T01:30+01:00", "2024-03-31T03:30+02:00"], [0, 3600]),
        (["2024-03-31 01:30 CET", "2024-03-31 03:30 CEST"], [0, 3600]),
        (["23:59:58", "23:59:59.5", "00:00:01"], [0, 1.5, 3]),
        (["9:00:00", "8:00:00", "23:00:00", "1:00:00"], [0, -3600, 50400, -28800]),
        (["0:00:00", "30:00:00"], [0, 108000]),
        (["59:58.5", "59:59.5", "00:00.5"], [0, 1, 2]),
        (["0:00", "59:30", "1:00:00"], [0, 3570, 3600]),
    ],
)
def test_elapsed_time(cells, expected):
    assert seconds(series(cells)) == expected


def test_two_part_times_follow_their_heading():
    assert seconds(series(["0:00", "1:30"], "t (mm:ss)")) == [0, 90]
    table = series(["0:00", "1:30"])
    assert seconds(table) == [0, 5400]
    assert "hours and minutes" in table.notes[0].text
    assert not table.columns[0].clock.dated


def test_dates_that_read_both_ways_are_asked_about():
    cells = ["01/01/2024", "01/02/2024", "04/03/2024"]
    with pytest.raises(Ambiguous, match=r"“01/02/2024” on line 3.*month") as raised:
        series(cells)
    assert (raised.value.option, raised.value.choices) == ("dates", ("dmy", "mdy"))
    assert moments(series(cells, dates="mdy"))[1] == datetime(2024, 1, 2)
    assert moments(series(cells, "date (dd/mm/yyyy)"))[1] == datetime(2024, 2, 1)


@pytest.mark.parametrize(
    ("cells", "order"),
    [
        (["01/02/2024 23:00", "01/03/2024 01:00"], "mdy"),
        (["01/02/2024 23:00", "02/02/2024 01:00"], "dmy"),
        ([f"01/{month % 12 + 1:02}/{2020 + month // 12}" for month in range(14)], "dmy"),
    ],
)
def test_the_course_of_the_dates_can_settle_their_order(cells, order):
    table = series(cells)
    assert table.options.dates == order
    assert table.notes[0].option == "dates"


def test_one_late_date_settles_the_order():
    days = [date(2024, 1, 1) + timedelta(row // 2000) for row in range(24_001)]
    assert moments(series([f"{day:%m/%d/%Y}" for day in days]))[-1] == datetime(2024, 1, 13)


def test_doubtful_dates_off_to_the_side_do_not_stop_the_read():
    table = read("a,b,made\n1,3,01/02/2024\n2,5,02/03/2024\n")
    assert xy(table) == ([1, 2], [3, 5])
    assert table.notes[0].option == "dates"


def test_a_date_that_does_not_exist_is_unreadable():
    table = series(["2024-02-28", "2024-02-30", "2024-03-01"])
    assert xy(table)[0] == [0, None, 2]
    assert table.unreadable == {(1, 0): "2024-02-30"}


@pytest.mark.parametrize("form", ["{}-Mar-2025", "{}Mar2025", "{}-Mar-25"])
def test_dates_in_one_month_are_no_numbers_with_a_unit(form):
    assert moments(series([form.format(day) for day in (3, 4, 10)])) == [datetime(2025, 3, day) for day in (3, 4, 10)]


def test_a_day_without_a_year_is_not_a_negative_number():
    assert series(["3-Mar", "4-Mar"]).columns[0].labels.tolist() == ["3-Mar", "4-Mar"]


def test_negative_durations_keep_their_zero():
    assert xy(series(["-0:10:00", "0:00:00", "0:05:30"]))[0] == [-10, 0, 5.5]
