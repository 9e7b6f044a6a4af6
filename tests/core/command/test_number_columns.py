import numpy as np
import pytest

from core.command.number_columns import aligned, lines_of


@pytest.mark.parametrize("digits", [1, 6, 9])
def test_same_text_as_python_writes(digits):
    random = np.random.default_rng(0)
    powers = 10.0 ** np.arange(-320, 309)
    values = np.concatenate(
        [
            random.normal(size=3000) * 10.0 ** random.integers(-12, 12, 3000),
            *(random.normal(0, 300, 500).round(places) for places in range(-2, 9)),  # with ties, and trailing zeros
            *(powers * factor for factor in (1, -1, 1 - 1e-15, 0.9999995, 0.99999949, 0.9999994, 0.999999, 1.5)),
        ]
    )
    assert aligned(values, digits, 17).tolist() == [f"{value + 0.0:17.{digits}g}".encode() for value in values]


def test_lines_have_true_minus_signs_and_mark_what_is_undefined():
    numbers = aligned(np.array([-2.5e-7, np.nan, -np.inf, -0.0]), 2, 9)
    assert lines_of([numbers, np.array([b"", b" x", b"", b""])]) == "\n −2.5e−07\n        — x\n        —\n        0"
