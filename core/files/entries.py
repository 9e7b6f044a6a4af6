"""Values typed or pasted to be read off the curve."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.arrays import Floats
from core.document.column import Column
from core.errors import Refusal
from core.files.importing import read_grid
from core.files.opening import read_value

MOST_ENTRIES = 10_000
MOST_PASTED = 20_000


class Entries(NamedTuple):
    labels: list[str]  # whatever stood before the values, such as a sample's name
    typed: list[str]
    values: Floats  # (entries, sources); NaN where a value cannot be read


def read_entries(text: str, sources: Sequence[Column]) -> Entries:
    """One entry on each line, with a value for each source. For one source, a single line may hold many."""
    count, dated = len(sources), any(source.clock for source in sources)
    lines = [_fields(line.strip(), count, dated) for line in text.splitlines() if line.strip()]
    if count == 1 == len(lines) and read_value(lines[0][0], sources[0]) is not None:
        lines = [[field] for field in lines[0]]
    if len(lines) > MOST_ENTRIES:
        raise Refusal(f"At most {MOST_ENTRIES:,} values can be read off at once.")
    cells = [[""] * (count - len(fields)) + fields[-count:] for fields in lines]
    columns = [_values([row[number] for row in cells], source) for number, source in enumerate(sources)]
    labels = [" ".join(fields[:-count]) for fields in lines]
    return Entries(labels, [" ".join(row).strip() for row in cells], np.transpose(columns))


def _fields(line: str, count: int, dated: bool) -> list[str]:
    between = r"[\t;]" if re.search(r"[\t;]", line) else r",\s+" if dated else r",?\s+"
    fields = [field.strip() for field in re.split(between, line)]
    return line.split(",") if len(fields) == 1 < count else fields


def _values(texts: list[str], source: Column) -> list[float]:
    values = [math.nan if (value := read_value(text, source)) is None else value for text in texts]
    if not source.clock and any("," in text for text in texts):
        # Whether 1,250 has a decimal comma is for all the values together to say.
        numbers = [text for text, value in zip(texts, values, strict=True) if not math.isnan(value)]
        together = iter(read_grid("\n".join(numbers)).ravel().tolist() if numbers else ())
        values = [value if math.isnan(value) else next(together, math.nan) for value in values]
    return values


def read_block(text: str, dated: bool) -> list[list[str]] | Floats:
    """Cells pasted into the table: as numbers if all are plain ones, else as text, so that each keeps its place."""
    lines = text.splitlines()
    if len(lines) > MOST_PASTED:
        raise Refusal(f"At most {MOST_PASTED:,} rows can be pasted into the table. Paste onto the plot to open more.")
    if not dated and all(map(str.strip, lines)):
        grid = read_grid(text)
        if len(grid) == len(lines) and np.isfinite(grid).all() and grid.shape[1] > lines[0].count("\t"):
            return grid
    cells = [line.split("\t") for line in lines]
    width = max(map(len, cells))
    return [each + [""] * (width - len(each)) for each in cells]
