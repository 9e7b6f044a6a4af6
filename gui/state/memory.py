"""Giving freed memory back to the system."""

import ctypes
import sys

_MALLOC_OPTIONS = {-8: 1, -3: 4_000_000, -1: 8_000_000}  # M_ARENA_MAX, M_MMAP_THRESHOLD, M_TRIM_THRESHOLD


def share_one_heap() -> None:
    """Or each worker thread keeps its own heap of freed columns: 30 MB at a million points."""
    if sys.platform == "linux":
        for option, value in _MALLOC_OPTIONS.items():
            ctypes.CDLL(None).mallopt(option, value)


def release_freed_memory() -> None:
    """The gaps that a pass over a million points leaves in the heap come to 20 MB."""
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)
