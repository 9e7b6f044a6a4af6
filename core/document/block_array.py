"""An immutable array whose edited copies share every block that did not change."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from itertools import compress, count
from operator import is_not
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.arrays import BLOCK, Rows

_joining = threading.Lock()  # or two workers would each make, and keep, a copy of one column


class BlockArray:
    __slots__ = ("_joined", "_length", "parts")

    def __init__(self, parts: tuple[NDArray[Any], ...], length: int) -> None:
        self.parts = parts
        self._length = length
        # Weak, so that the undo history never keeps a whole column alive.
        self._joined: Callable[[], NDArray[Any] | None] | None = None

    @classmethod
    def of(cls, values: NDArray[Any]) -> BlockArray:
        """Wrap an array, without copying it. It must not be changed afterwards."""
        cells = cls(tuple(values[i : i + BLOCK] for i in range(0, max(len(values), 1), BLOCK)), len(values))
        cells._joined = lambda: values  # which its parts keep alive anyway
        return cells

    @classmethod
    def filled(cls, length: int, value: ArrayLike) -> BlockArray:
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
        with _joining:
            joined = self._joined() if self._joined else None
            if joined is None:
                joined = np.concatenate(self.parts)
                self._joined = weakref.ref(joined)
        return joined

    def take(self, rows: Rows | slice | None) -> NDArray[Any]:
        """The values in some rows, or in all."""
        if rows is None:
            return self.array
        if (joined := self.parts[0] if len(self.parts) == 1 else self._joined and self._joined()) is not None:
            return joined[rows]
        if isinstance(rows, slice):
            first = rows.start // BLOCK
            run = np.concatenate(self.parts[first : (rows.stop - 1) // BLOCK + 1])
            return run[rows.start - first * BLOCK : rows.stop - first * BLOCK]
        if len(rows) < 8 * len(self.parts):  # too few in each block to be worth grouping
            return np.array([self.parts[row // BLOCK][row % BLOCK] for row in rows.tolist()], self.parts[0].dtype)
        taken = np.empty(len(rows), self.parts[0].dtype)
        for part, places in _by_part(rows):
            taken[places] = self.parts[part][rows[places] - part * BLOCK]
        return taken

    def put(self, rows: Rows, values: ArrayLike) -> BlockArray:
        new = np.broadcast_to(values, rows.shape)
        parts = list(self.parts)
        for part, places in _by_part(rows):
            parts[part] = parts[part].copy()
            parts[part][rows[places] - part * BLOCK] = new[places]
        return BlockArray(tuple(parts), self._length)

    def extended(self, values: ArrayLike) -> BlockArray:
        new = np.asarray(values, self.parts[0].dtype)
        tail = BlockArray.of(np.concatenate([self.parts[-1], new]))
        return BlockArray(self.parts[:-1] + tail.parts, self._length + len(new))

    @staticmethod
    def all_extended(arrays: Sequence[BlockArray], count: int, value: float) -> list[BlockArray]:
        """Columns of one length, each with `count` more rows. Their last blocks are copied in one call."""
        filled, length = len(arrays[0].parts[-1]), len(arrays[0]) + count
        tails = np.full((len(arrays), filled + count), value)
        tails[:, :filled] = np.concatenate([each.parts[-1] for each in arrays]).reshape(len(arrays), filled)
        parts = zip(*np.split(tails, range(BLOCK, filled + count, BLOCK), axis=1), strict=True)
        return [BlockArray(each.parts[:-1] + own, length) for each, own in zip(arrays, parts, strict=True)]

    def differences(self, other: BlockArray) -> Iterator[Rows]:
        """Block by block, the rows that both have and whose values differ. Shared blocks cost nothing."""
        for index in compress(count(), map(is_not, self.parts, other.parts)):
            mine, theirs = self.parts[index], other.parts[index]
            a, b = mine[: len(theirs)], theirs[: len(mine)]
            yield np.flatnonzero((a != b) & ((a == a) | (b == b))) + index * BLOCK


def _by_part(rows: Rows) -> Iterator[tuple[int, Rows | slice]]:
    """Each block that the rows touch, with the places in `rows` that lie in it."""
    if not len(rows):
        return
    order = None if (rows[1:] >= rows[:-1]).all() else np.argsort(rows)
    ordered = rows if order is None else rows[order]
    first = int(ordered[0]) // BLOCK
    edges = np.searchsorted(ordered, np.arange(first, ordered[-1] // BLOCK + 2) * BLOCK)
    for part in np.flatnonzero(edges[1:] > edges[:-1]).tolist():
        places = slice(edges[part], edges[part + 1])
        yield first + part, places if order is None else order[places]
