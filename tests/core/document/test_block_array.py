import numpy as np
import pytest

from core.arrays import BLOCK, among, union
from core.document.block_array import BlockArray


@pytest.mark.parametrize("seed", range(5))
def test_edits_agree_with_a_plain_array(seed):
    random = np.random.default_rng(seed)
    plain = random.normal(size=random.integers(0, 3 * BLOCK))
    first, original = BlockArray.of(plain.copy()), plain.copy()
    cells = first
    for _ in range(20):
        more = random.normal(size=random.choice([1, 3, BLOCK + 1]))
        cells, plain = cells.extended(more), np.append(plain, more)
        rows = random.permutation(len(plain))[: random.choice([1, 10, 5000])]
        new = random.normal(size=len(rows))
        cells, plain[rows] = cells.put(rows, new), new
        some = random.integers(0, len(plain), random.choice([0, 2, 3000]))
        np.testing.assert_array_equal(cells.take(some), plain[some])
        run = slice(*sorted(random.choice(len(plain) + 1, 2, replace=False)))
        np.testing.assert_array_equal(cells.take(run), plain[run])
    np.testing.assert_array_equal(cells.array, plain)
    np.testing.assert_array_equal(first.array, original)
    changed = np.flatnonzero(plain[: len(original)] != original)
    np.testing.assert_array_equal(union(*cells.differences(first)), changed)


@pytest.mark.parametrize("length", [0, 3, BLOCK, 2 * BLOCK - 1])
@pytest.mark.parametrize("count", [0, 1, 2 * BLOCK + 2])
def test_columns_that_grow_together_are_as_if_each_grew_alone(length, count):
    columns = list(map(BlockArray.of, np.random.default_rng(0).normal(size=(3, length))))
    for column, grown in zip(columns, BlockArray.all_extended(columns, count, np.nan), strict=True):
        alone = column.extended(np.full(count, np.nan))
        assert (len(grown), list(map(len, grown.parts))) == (len(alone), list(map(len, alone.parts)))
        np.testing.assert_array_equal(grown.array, alone.array)


def test_an_edit_copies_one_block():
    cells = BlockArray.of(np.zeros(50 * BLOCK))
    edited = cells.put(np.array([BLOCK + 7]), 1.0)
    assert [a is b for a, b in zip(cells.parts, edited.parts, strict=True)].count(False) == 1


def test_an_empty_cell_does_not_differ_from_itself():
    cells = BlockArray.of(np.array([np.nan, 1.0, np.nan]))
    assert union(*cells.put(np.array([2]), 5.0).differences(cells)).tolist() == [2]


def test_sets_of_rows():
    assert union(np.array([1, 5]), np.array([0, 5, 9])).tolist() == [0, 1, 5, 9]
    assert among(np.array([9, 2, 10]), np.array([0, 9])).tolist() == [True, False, False]
