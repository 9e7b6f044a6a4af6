"""Progress and cancellation for long work, without passing a token through every call."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[float | None], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


class Cancelled(Exception):
    """Raised by a watcher to stop the work at its next checkpoint."""


def checkpoint(fraction: float | None = None) -> None:
    """Say how far the current step has come, and let the watcher cancel it."""
    if watcher := _watcher.get():
        watcher(fraction)


@contextmanager
def watched(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
