"""Values typed or pasted to be read off the curve."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from core.arrays import Floats
from core.document.column import Clock, Column
from core.document.view import View
from core.errors import Refusal
from core.files.importing import read_grid, read_number
from core.files.opening import read_value

MOST_TYPED_VALUES = 10_000
_LONGEST_MARKED = 8000  # characters: more could not be read between two frames
_DILUTION = re.compile(r"(?<=[\s,;])[xX×*] ?([\d.,]+(?:[eE][-+]?\d+)?)$")


class TypedValues(NamedTuple):
    """A row for each place on the curve."""

    labels: list[str]  # whatever stood before the values, such as a sample's name
    texts: list[str]  # the values as they were typed
    values: Floats  # (rows, columns); NaN where a value cannot be read
    lines: list[int]  # on which each stands


class Unknown(NamedTuple):
    label: str
    text: str  # its readings, as they were typed
    y: float  # their mean; NaN if it cannot be read
    replicates: int = 1
    dilution: float = 1.0


class _Line(NamedTuple):
    label: list[str]
    cells: list[str]


def read_typed_values(text: str, columns: Sequence[Column]) -> TypedValues:
    """Each line has an optional label, and then one or more sets of a value for each column."""
    count = len(columns)
    lines = [_line(line.strip(), columns) for line in text.splitlines() if line.strip()]
    numbered = [
        (number, _Line(label, cells[start : start + count]))
        for number, (label, cells) in enumerate(_with_sample_numbers(lines, count))
        for start in range(0, len(cells), count)
    ]
    rows = [row for _, row in numbered]
    if len(rows) > MOST_TYPED_VALUES:
        raise Refusal(f"At most {MOST_TYPED_VALUES:,} values can be read off at once.")
    values = [
        _values([cells[number] if number < len(cells) else "" for _, cells in rows], column)
        for number, column in enumerate(columns)
    ]
    labels, texts = [" ".join(r.label) for r in rows], [" ".join(r.cells) for r in rows]
    return TypedValues(labels, texts, np.transpose(values), [number for number, _ in numbered])


def read_unknowns(view: View, column: Column) -> list[Unknown]:
    """A line may end in its own dilution factor, as ×10. A reading that cannot be read joins no mean."""
    lines = [_without_dilution(line.strip(), column) for line in view.unknowns.splitlines() if line.strip()]
    typed = read_typed_values("\n".join(text for text, _ in lines), (column,))
    samples: dict[object, list[Unknown]] = {}
    for place, (label, text, (y,), line) in enumerate(zip(*typed, strict=True)):
        dilution = lines[line][1] or view.dilution
        key = (label or line, dilution) if view.average_unknowns and math.isfinite(y) else place
        samples.setdefault(key, []).append(Unknown(label, text, float(y), 1, dilution))
    return [
        readings[0]._replace(
            text="; ".join(each.text for each in readings),
            y=sum(each.y for each in readings) / len(readings),
            replicates=len(readings),
        )
        for readings in samples.values()
    ]


def unknowns_to_mark(view: View, column: Column) -> Sequence[tuple[str, float]]:
    """The label and the reading of each, for a plot."""
    few = 0 < len(view.unknowns) <= _LONGEST_MARKED
    return (
        _marked(view.unknowns, view.average_unknowns, view.dilution, column.clock) if few and view.mark_unknowns else ()
    )


@lru_cache(maxsize=4)
def _marked(text: str, average: bool, dilution: float, clock: Clock | None) -> tuple[tuple[str, float], ...]:
    view = View(unknowns=text, average_unknowns=average, dilution=dilution)
    try:
        return tuple((each.label, each.y) for each in read_unknowns(view, Column.of("", np.empty(0), clock=clock)))
    except Refusal:  # which their table explains
        return ()


def _without_dilution(line: str, column: Column) -> tuple[str, float | None]:
    if (found := _DILUTION.search(line)) and 0 < (factor := read_number(found[1]) or 0) < math.inf:
        rest = line[: found.start()].strip().rstrip(",;").strip()
        if rest and read_value(_line(rest, (column,)).cells[-1], column) is not None:
            return rest, factor
    return line, None


def _line(text: str, columns: Sequence[Column]) -> _Line:
    """The label is the words before the first value."""
    dated = any(column.clock for column in columns)
    separator = r"[\t;]" if re.search(r"[\t;]", text) else r",\s+" if dated else r",?\s+"
    cells = [cell.strip() for cell in re.split(separator, text)]
    if len(cells) == 1 and (len(columns) > 1 or read_value(text, columns[0]) is None):
        cells = [cell.strip() for cell in text.split(",")]
    if len(columns) == 1:
        cells = list(filter(None, cells)) or [text]  # with several columns, an empty cell holds a place
    last = max(len(cells) - len(columns), 0)
    start = next((place for place in range(last) if read_value(cells[place], columns[0]) is not None), last)
    return _Line(cells[:start], cells[start:])


def _with_sample_numbers(lines: list[_Line], count: int) -> list[_Line]:
    """A whole number before the values joins the label if it counts the lines, or cannot be one of a set of repeats."""
    firsts = [float(cells[0]) if len(cells) > count and cells[0].isdecimal() else math.nan for _, cells in lines]
    counting = len(lines) > 1 and all(after == before + 1 for before, after in pairwise(firsts))

    def is_numbered(line: _Line, first: float) -> bool:
        if math.isnan(first) or len(line.cells) != count + 1:
            return counting
        unlike_the_value = not line.cells[1].isdecimal() and (len(lines) > 1 or bool(line.label))
        return counting or count > 1 or unlike_the_value

    return [
        _Line([*line.label, line.cells[0]], line.cells[1:]) if is_numbered(line, first) else line
        for line, first in zip(lines, firsts, strict=True)
    ]


def _values(texts: list[str], column: Column) -> list[float]:
    values = [math.nan if (value := read_value(text, column)) is None else value for text in texts]
    if not column.clock and any("," in text for text in texts):
        # Whether 1,250 has a decimal comma is for all the values together to say.
        numbers = [text for text, value in zip(texts, values, strict=True) if not math.isnan(value)]
        together = iter(read_grid("\n".join(numbers)).ravel().tolist() if numbers else ())
        values = [value if math.isnan(value) else next(together, math.nan) for value in values]
    return values
