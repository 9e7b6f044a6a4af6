"""When freed memory goes back to the system."""

import ctypes
import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # as glibc numbers them


def share_one_heap() -> None:
    """For the window. Or each worker thread keeps its own heap of freed columns: 30 MB at a million points."""
    _tune({_M_ARENA_MAX: 1, _M_MMAP_THRESHOLD: 4_000_000, _M_TRIM_THRESHOLD: 8_000_000})


def reuse_freed_memory() -> None:
    """For the command, which would spend up to a tenth of its time on having the same pages mapped again."""
    _tune({_M_MMAP_THRESHOLD: 16_000_000, _M_TRIM_THRESHOLD: 32_000_000})


def release_freed_memory() -> None:
    """The gaps that a pass over a million points leaves in the heap come to 20 MB."""
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)


def _tune(options: dict[int, int]) -> None:
    if sys.platform == "linux":
        for option, value in options.items():
            ctypes.CDLL(None).mallopt(option, value)
