"""An immutable array whose edited copies share every block that did not change."""

from __future__ import annotations

import weakref
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.arrays import BLOCK, Rows


class Cells:
    __slots__ = ("_joined", "_length", "parts")

    def __init__(self, parts: tuple[NDArray[Any], ...], length: int) -> None:
        self.parts = parts
        self._length = length
        # Weak, so that the undo history never keeps a whole column alive.
        self._joined: weakref.ref[NDArray[Any]] | None = None

    @classmethod
    def of(cls, values: NDArray[Any]) -> Cells:
        """Wrap an array, without copying it. It must not be changed afterwards."""
        cells = cls(tuple(values[i : i + BLOCK] for i in range(0, max(len(values), 1), BLOCK)), len(values))
        cells._joined = weakref.ref(values)
        return cells

    @classmethod
    def filled(cls, length: int, value: ArrayLike) -> Cells:
        """The same value in every row, at no cost in memory."""
        return cls.of(np.broadcast_to(value, length))

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, row: int) -> Any:
        return self.parts[row // BLOCK][row % BLOCK].item()

    @property
    def array(self) -> NDArray[Any]:
        if len(self.parts) == 1:
            return self.parts[0]
        joined = self._joined() if self._joined else None
        if joined is None:
            joined = np.concatenate(self.parts)
            self._joined = weakref.ref(joined)
        return joined

    def take(self, rows: Rows | None) -> NDArray[Any]:
        """The values in some rows, or in all."""
        if rows is None:
            return self.array
        if len(self.parts) == 1 or len(rows) > BLOCK:
            return self.array[rows]
        taken = np.empty(len(rows), self.parts[0].dtype)
        for part, places in _by_part(rows):
            taken[places] = self.parts[part][rows[places] % BLOCK]
        return taken

    def put(self, rows: Rows, values: ArrayLike) -> Cells:
        new = np.broadcast_to(values, rows.shape)
        parts = list(self.parts)
        for part, places in _by_part(rows):
            parts[part] = parts[part].copy()
            parts[part][rows[places] % BLOCK] = new[places]
        return Cells(tuple(parts), self._length)

    def extended(self, values: ArrayLike) -> Cells:
        new = np.asarray(values, self.parts[0].dtype)
        tail = Cells.of(np.concatenate([self.parts[-1], new]))
        return Cells(self.parts[:-1] + tail.parts, self._length + len(new))

    def differences(self, other: Cells) -> Rows:
        """The rows, among those that both have, whose values differ. Shared blocks cost nothing."""
        found = [np.empty(0, np.intp)]
        for index, (mine, theirs) in enumerate(zip(self.parts, other.parts, strict=False)):
            if mine is not theirs:
                a, b = mine[: len(theirs)], theirs[: len(mine)]
                found.append(np.flatnonzero((a != b) & ((a == a) | (b == b))) + index * BLOCK)
        return np.concatenate(found)


def _by_part(rows: Rows) -> Iterator[tuple[int, Rows]]:
    """Each block that the rows touch, with the places in `rows` that lie in it."""
    if len(rows):
        parts = rows // BLOCK
        order = np.argsort(parts, kind="stable")
        for places in np.split(order, np.flatnonzero(np.diff(parts[order])) + 1):
            yield int(parts[places[0]]), places
