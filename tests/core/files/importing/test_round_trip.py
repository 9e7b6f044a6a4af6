"""Random tables, written in random dialects, come back bit for bit."""

import random

import pytest

from core.errors import Refusal
from core.files.importing import ReadOptions, read_table
from core.files.importing.preview import preview
from core.files.importing.sources import text
from tests.core.files.importing.support import values, xy

NUMBER_FORMS = ["{!r}", "{:.2f}", "{:.6E}", "{:+.4f}", "{:,.2f}", "{:.0f}"]
PREAMBLES = [[], ["Run 7", ""], ["# exported 2024-01-30", "Gain{0}2.5", "Points{0}12", ""], ["Model 2400", "12", "-1"]]
FOOTERS = [[], [""], ["End of record"], ["Total{0}17"], ["", "Saved 12:30"]]


def written_table(rng):
    separator = rng.choice([",", ";", "\t", "|", "  "])
    comma = rng.random() < 0.5
    forms = rng.choices(NUMBER_FORMS, k=rng.randint(2, 5))
    scales = [10 ** rng.randint(-1, 7) for _ in forms]
    lines, rows = [], []
    for _ in range(rng.randint(4, 60)):
        cells = [form.format(rng.gauss(0, scale)) for form, scale in zip(forms, scales, strict=True)]
        rows.append([float(cell.replace(",", "")) for cell in cells])
        if rng.random() < 0.1:
            place = rng.randrange(1, len(cells))
            cells[place], rows[-1][place] = rng.choice(["NaN", "#N/A", "n/a" if separator == "  " else ""]), None
        cells = [cell.translate(str.maketrans(".,", ",.")) if comma else cell for cell in cells]
        lines.append(separator.join(f'"{cell}"' if separator in cell else cell for cell in cells))
        lines += rng.choices([[], [""], ["# pause"]], [20, 1, 1])[0]
    names = ["load", "strain", "depth", "flow", "gain"][: len(forms)]
    before, after = ([line.format(separator) for line in rng.choice(extras)] for extras in (PREAMBLES, FOOTERS))
    whole = rng.choice(["\n", "\r\n", "\r"]).join([*before, separator.join(names), *lines, *after])
    return whole, names, [list(column) for column in zip(*rows, strict=True)]


@pytest.mark.parametrize("seed", range(150))
def test_a_table_comes_back_as_written(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(text, "CHUNK", rng.choice([300, 1 << 17]))
    whole, names, columns = written_table(rng)
    data = whole.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
    table = read_table(data)
    for reading in (table, read_table(data, table.options)):
        assert [column.name for column in reading.columns] == names
        assert [values(column) for column in reading.columns] == columns


@pytest.mark.parametrize("seed", range(20))
def test_any_text_is_read_or_refused(seed):
    rng = random.Random(seed)
    pieces = [
        *'0125,,;\t |.-:/"#%e\n\n\n',
        "x",
        "NaN",
        "Total",
        "1.5",
        "12:30",
        "01/02/2024",
        "2024-01-30",
        " PM",
        "°C",
    ]
    for _ in range(40):
        try:
            table = read_table("".join(rng.choices(pieces, k=rng.randint(1, 40))))
        except Refusal:
            continue
        assert table.x != table.y
        assert len({len(column.values) for column in table.columns}) == 1


@pytest.mark.parametrize("seed", range(10))
def test_any_pointing_is_refused_or_saved_so_that_it_reads_the_same_again(seed):
    rng = random.Random(seed)
    cells = [*"012350x#%", "", "-999", "1,5", "1e308", "0:00:00", "Time", "Total", "(1dB,2°)", "t=1", "NaN", "2001"]
    for _ in range(60):
        separator, width, pool = rng.choice(",;\t "), rng.randint(1, 6), [*rng.sample(cells, 4), *"123"]
        whole = "\n".join(separator.join(rng.choices(pool, k=width)) for _ in range(rng.randint(0, 9)))
        lines, fields = ((first := rng.randint(1, 5), rng.choice([None, first + rng.randrange(5)])) for _ in "lf")
        choices = {"lines": lines, "fields": fields, "header_line": rng.randint(1, 6), "transpose": True}
        choices |= {"unwrap": True, "header": rng.random() < 0.5, "anchor": (rng.randint(1, 12), "x")}
        table = preview(whole, ReadOptions(**dict(rng.sample(list(choices.items()), 2)))).outcome
        if not isinstance(table, Refusal):
            assert xy(read_table(whole, table.overrides)) == xy(table)


def test_thousands_of_columns_are_judged_by_three_rows():
    rows = [[f"run {row}", *(f"{row},{column % 7}5" for column in range(4500))] for row in range(9)]
    table = read_table("".join(";".join(row) + "\n" for row in rows).encode())
    assert table.columns[0].labels is not None
    assert values(table.columns[-1]) == [float(f"{row}.55") for row in range(9)]
