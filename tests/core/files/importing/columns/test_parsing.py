"""Whichever parser takes a block of lines, each number is the one that Python reads."""

import numpy as np
import pytest

from core.files.importing import ReadOptions, read_table
from core.files.importing.sources.text import Text
from core.files.importing.structure import shapes


def columns_of(tmp_path, lines):
    path = tmp_path / "data.csv"
    path.write_text("\n".join(lines))
    return [np.asarray(column.values) for column in read_table(path).columns]


@pytest.mark.parametrize("separator", [",", ";", "\t", " ", ", ", "   "])
@pytest.mark.parametrize("form", ["{!r}", "{:.25e}", "{:+.6E}", "{:.0f}", "{:.3f}"])
def test_numbers_are_read_to_the_last_bit(tmp_path, separator, form):
    random = np.random.default_rng(1)
    values = random.normal(size=(200, 2)) * 10.0 ** random.integers(-30, 30, (200, 2))
    cells = [[form.format(value) for value in row] for row in values.tolist()]
    found = columns_of(tmp_path, [separator.join(row) for row in [["a", "b"], *cells]])
    assert np.transpose(found).tolist() == [list(map(float, row)) for row in cells]


@pytest.mark.parametrize("word", ["true", "false", "null", "[1]"])
def test_a_word_of_json_is_no_number(tmp_path, word):
    lines = ["a,b", *(f"{n}.5,{word if n == 20 else n * n}" for n in range(50))]
    assert np.flatnonzero(np.isnan(columns_of(tmp_path, lines)[1])).tolist() == [20]


def test_a_short_line_and_a_long_one_do_not_shift_the_cells_between_them(tmp_path):
    lines = [f"{n}.5,{n * n}.25" for n in range(50)]
    lines[10], lines[30] = "10.5", "30.5,900.25,7"
    a, b = columns_of(tmp_path, ["a,b", *lines])[:2]
    assert b[a == 20.5].tolist() == [400.25]


def long_table(separator, changes=()):
    """Several chunks of lines, so that all but the first can be read in the first pass."""
    random = np.random.default_rng(2)
    values = random.normal(size=(12_000, 3)) * 10.0 ** random.integers(-7, 7, (12_000, 3))
    lines = [separator.join(map(repr, row)) for row in values.tolist()]
    for number, line in dict(changes).items():
        lines[number] = line
    return values, [separator.join("abc"), *lines]


@pytest.mark.parametrize("separator", [",", ";", "\t", " ", "|"])
def test_bare_numbers_are_read_once_and_to_the_last_bit(separator, monkeypatch):
    values, lines = long_table(separator)
    reread, chosen = [], Text.chosen
    monkeypatch.setattr(Text, "chosen", lambda text, index, kept: reread.append(index) or chosen(text, index, kept))
    columns = read_table("\n".join(lines)).columns
    assert np.array_equal(np.transpose([column.values.array for column in columns]), values)
    assert reread == [0]


@pytest.mark.parametrize(
    "odd", ["", f"{2**64},2,3", "1,,3", "1,2", "1,2,3,4", "-,2,3", "1e999,2,3", "1,2024-01-30,3", "+1,.5,007"]
)
def test_an_odd_line_among_bare_numbers_is_read_as_without_the_shortcut(odd, monkeypatch):
    text = "\n".join(long_table(",", {7000: odd})[1])
    quick = read_table(text)
    monkeypatch.setattr(shapes, "bare_numbers", lambda _: None)
    slow = read_table(text)
    assert (quick.notes, quick.unreadable) == (slow.notes, slow.unreadable)
    for mine, theirs in zip(quick.columns, slow.columns, strict=True):
        assert np.array_equal(mine.values.array, theirs.values.array, equal_nan=True)


def test_only_the_chosen_lines_of_a_chunk_that_was_read_early_are_taken():
    values, lines = long_table(",")
    column = read_table("\n".join(lines), ReadOptions(lines=(5002, 9001), header=False)).columns[0]
    assert np.array_equal(column.values.array, values[5000:9000, 0])


def test_decimal_commas_in_one_column_are_not_taken_for_two_bare_numbers():
    values = np.random.default_rng(3).uniform(1, 900, 30_000).round(4)
    text = "\n".join(["mass", *(f"{value:.4f}".replace(".", ",") for value in values + 0.1 * (values % 1 < 0.1))])
    found = read_table(text, ReadOptions(decimal="comma")).columns[0].values.array
    assert found == pytest.approx(values + 0.1 * (values % 1 < 0.1), abs=1e-9)
