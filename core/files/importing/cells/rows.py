"""Cutting a table's lines into rows of equal length, so that no cell slips into another column."""

import csv
import re
from functools import cached_property
from itertools import chain, repeat

from core.files.importing.cells.numerals import is_missing
from core.files.importing.cells.splitting import INNER_SPACE, is_value, split, words
from core.records import Record


class RowSplitter(Record):
    separator: str
    width: int
    typical_line: str  # which shows where aligned columns lie

    def columns(self, lines: list[str]) -> list[list[str]]:
        cells = self._split_all(lines) or list(chain.from_iterable(map(self.row, lines)))
        return [cells[place :: self.width] for place in range(self.width)]

    def cells(self, line: str) -> list[str]:
        cells = split(line, self.separator)
        return self._aligned(line) or cells if self.separator == " " and len(cells) != self.width else cells

    def row(self, line: str) -> list[str]:
        """Exactly `width` cells."""
        cells = self.cells(line)
        if any(cells[self.width :]) and not self._ends_in_remark(cells):
            # There is no telling which cell holds the stray separator, so none of them is trusted.
            return [f"{line.strip()} (too many cells)"] * self.width
        return cells[: self.width] + [""] * (self.width - len(cells))

    def _ends_in_remark(self, cells: list[str]) -> bool:
        """Whether the values of an overlong row are where they belong, with only words left over."""
        expected = self._value_places
        if is_value(cells[self.width]) and self.width - 1 in expected:
            return False
        return all(is_missing(cell) or is_value(cell) == (p in expected) for p, cell in enumerate(cells[: self.width]))

    @cached_property
    def _value_places(self) -> set[int]:
        return {place for place, cell in enumerate(split(self.typical_line, self.separator)) if is_value(cell)}

    def _split_all(self, lines: list[str]) -> list[str] | None:
        """All the cells at once, if every line has just the right number."""
        text = self.separator.join(lines)
        if self.separator == " ":
            if any(mark in text for mark in '"#\xa0\u202f') or INNER_SPACE.search(text):
                return None
            rows = list(map(str.split, lines))
        elif '"' in text:
            try:
                rows = list(csv.reader(lines, delimiter=self.separator, skipinitialspace=True))
            except csv.Error:
                return None
        else:
            even = set(map(str.count, lines, repeat(self.separator))) == {self.width - 1}
            return text.split(self.separator) if even else None
        even = len(rows) == len(lines) and set(map(len, rows)) == {self.width}
        return list(chain.from_iterable(rows)) if even else None

    def _aligned(self, line: str) -> list[str] | None:
        """Place the words by where they stand, as an empty cell between spaces leaves no other trace."""
        if len(wide := re.split(r"\s{2,}|\t", line.strip())) == self.width:
            return wide
        spans = [word.span() for word in words(self.typical_line.expandtabs())]
        cells = [""] * self.width
        for word in words(line.expandtabs()):
            under = [place for place, (start, stop) in enumerate(spans) if word.start() < stop and start < word.end()]
            if len(under) != 1 or under[0] >= self.width or cells[under[0]]:
                return None
            cells[under[0]] = word[0]
        return cells
