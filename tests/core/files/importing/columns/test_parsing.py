"""Whichever parser takes a block of lines, each number is the one that Python reads."""

import numpy as np
import pytest

from core.files.importing import read_table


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
