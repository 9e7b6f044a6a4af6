"""Work off the GUI thread: one job at a time, and the newest request wins."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Generator
from contextlib import suppress
from typing import Any, ClassVar
from weakref import WeakSet

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from shiboken6 import isValid

from core.errors import Refusal
from core.failures import as_refusal
from core.memory import release_freed_memory
from core.progress import Cancelled, watched
from core.records import MutableRecord, field

_END = object()
_LONGEST_PAUSE = 0.05  # seconds from the last claim; the GUI thread may be waiting for a lock that the worker holds


class _Priority:
    """Makes workers pause at their next checkpoint, until the GUI thread has no more events waiting.

    NumPy and Qt let go of the interpreter hundreds of times in a frame, and a running worker would take it each time.
    """

    def __init__(self) -> None:
        self._idle, self._deadline = threading.Event(), 0.0
        self._idle.set()

    def claim(self) -> None:
        """For the event at hand, and for the layout and the painting that follow from it."""
        self._deadline = time.monotonic() + _LONGEST_PAUSE
        if self._idle.is_set():
            self._idle.clear()
            QTimer.singleShot(0, self.release)

    def release(self) -> None:
        self._idle.set()

    def wait(self) -> None:
        while (left := self._deadline - time.monotonic()) > 0 and not self._idle.wait(left):
            pass


gui_priority = _Priority()
_LONG_SECONDS = 0.02  # a shorter job has freed too little to matter


class _Job(MutableRecord, eq=False):
    work: Callable[[], Any]
    done: Callable[[Any], object]
    refused: Callable[[Refusal], object] | None
    started: float = field(default_factory=time.monotonic)
    fraction: float | None = None
    cancelled: bool = False

    def watch(self, fraction: float | None) -> None:
        if self.cancelled:
            raise Cancelled
        self.fraction = self.fraction if fraction is None else fraction
        gui_priority.wait()


class Worker(QObject):
    stopped = Signal()  # by the user
    ended = Signal()  # a job is over, in whatever way, and its answer has been delivered
    _posted = Signal(object, object)
    _started: ClassVar[WeakSet[Worker]] = WeakSet()

    def __init__(self, parent: QObject, label: str = "", measured: bool = False) -> None:
        """A worker with a `label` shows its progress, and can be stopped, once it has taken a while.

        If it is `measured`, its work is one pass, so that the fraction done means something.
        """
        super().__init__(parent)
        self.label, self.measured = label, measured
        self.job: _Job | None = None
        self._next: _Job | None = None
        self._thread: threading.Thread | None = None
        self._posted.connect(self._receive, Qt.ConnectionType.QueuedConnection)

    @classmethod
    def at_work_in(cls, owner: QObject) -> list[Worker]:
        """The oldest job first. Qt's `findChildren` would take the interpreter from a worker for each widget."""
        busy = {each: each.job.started for each in cls._started if each.job and isValid(each)}
        return [each for each in sorted(busy, key=busy.__getitem__) if _is_within(each, owner)]

    def submit(
        self,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        refused: Callable[[Refusal], object] | None = None,
        patient: bool = False,
    ) -> None:
        """`done` gets what `work` returns, or each thing that it yields, on the GUI thread.

        A `patient` request lets the running job finish, so that a stream of requests still yields answers.
        """
        if not patient:
            self.cancel()
        self._next = _Job(work, done, refused)
        self._start_next()

    def cancel(self) -> None:
        self._next = None
        if self.job:
            self.job.cancelled = True

    def stop(self) -> None:
        self.cancel()
        self.stopped.emit()

    def join(self) -> None:
        if self._thread:
            gui_priority.release()
            self._thread.join()

    def _start_next(self) -> None:
        if self._next and not self.job:
            self.job, self._next = self._next, None
            self._thread = threading.Thread(target=self._run, args=(self.job,), daemon=True)
            self._thread.start()
            self._started.add(self)

    def _run(self, job: _Job) -> None:
        last: object = _END
        try:
            with watched(job.watch):
                answer = job.work()
                for each in answer if isinstance(answer, Generator) else [answer]:
                    self._post(job, [each])
        except (Cancelled, Refusal) as error:
            last = error.with_traceback(None)  # whose frames hold the job's arrays
        except (MemoryError, OSError) as error:
            last = as_refusal(error) if job.refused else error.with_traceback(None)
        except Exception as error:
            last = error
        if time.monotonic() - job.started > _LONG_SECONDS:
            release_freed_memory()
        self._post(job, last)

    def _post(self, job: _Job, message: object) -> None:
        with suppress(RuntimeError):  # the window has gone
            self._posted.emit(job, (message,))

    def _receive(self, job: _Job, wrapped: tuple[object]) -> None:
        (message,) = wrapped
        if isinstance(message, list):
            if not job.cancelled:
                gui_priority.claim()
                job.done(message[0])
            return
        self.job = None
        self._start_next()
        try:
            if isinstance(message, Exception) and not job.cancelled:
                if not isinstance(message, Refusal):
                    raise message
                if job.refused:
                    job.refused(message)
        finally:
            self.ended.emit()


def _is_within(child: QObject | None, owner: QObject) -> bool:
    return child is not None and (child is owner or _is_within(child.parent(), owner))
