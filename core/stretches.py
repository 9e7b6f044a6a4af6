"""Passes over many rows, a stretch at a time and on several cores.

The stretches and the order of their results do not depend on the number of cores, so neither does any digit.
"""

import os
from collections.abc import Callable
from contextvars import copy_context
from typing import TypeVar

from core.arrays import BLOCK, blocks
from core.progress import checkpoint

_T = TypeVar("_T")

_COLUMNS = 128  # of one block, or 4 MB; in shorter calls, threads spend their time handing over the interpreter
_FEWEST_COLUMNS = 4  # any pass also holds x, y, the weights and its result
_THREADS = min(os.cpu_count() or 1, 4)  # more would only wait for the interpreter, each with a stretch in memory


def stretch_length(columns: int) -> int:
    """How many rows of so many columns a pass takes at once."""
    return BLOCK * max(1, _COLUMNS // max(columns, _FEWEST_COLUMNS))


def over_stretches(work: Callable[[slice], _T], count: int, columns: int) -> list[_T]:
    """What `work` gives for each stretch of `count` rows, in order."""
    length = stretch_length(columns)
    if count <= length or _THREADS == 1:
        return [work(rows) for rows in blocks(count, length)]
    from concurrent.futures import ThreadPoolExecutor  # which a small fit need not wait for

    def reported(start: int) -> _T:
        checkpoint(start / count)
        return work(slice(start, min(start + length, count)))

    context = copy_context()  # with the watcher of progress, and NumPy's treatment of errors
    with ThreadPoolExecutor(_THREADS) as pool:
        return list(pool.map(lambda start: context.copy().run(reported, start), range(0, count, length)))
