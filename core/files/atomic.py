"""Writing a file so that it is either whole and new, or as it was."""

import errno
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from core.errors import Refusal
from core.progress import checkpoint

# A virus scanner, an indexer or a sync program holds a new file for a moment, in which Windows cannot rename it.
_RENAME_PATIENCE_SECONDS = 2.0
_RENAME_PAUSE_SECONDS = 0.02
_KEPT_LETTERS = 40  # of the target's name in the partial file's, which must itself fit in 255 bytes


@contextmanager
def replacing(path: Path, inputs: Iterable[str] = ()) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` once it is safely on disk. `inputs` are never replaced."""
    target = Path(os.path.realpath(path))
    partial = target.parent / f".{target.name[:_KEPT_LETTERS]}.{os.urandom(4).hex()}.partial"
    try:
        if target.exists():
            if not target.is_file():
                raise Refusal(f"“{path}” is a folder or a device, not a file. Choose another name.")
            check_not_input(path, inputs)
            if not os.access(target, os.W_OK):
                raise Refusal(f"“{path.name}” is read-only. Choose another name.")
        with partial.open("xb") as file:
            with suppress(OSError):  # a new file has no mode to keep, and a USB stick has no modes at all
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        _rename(partial, target)
        _sync_folder(target.parent)
    except OSError as error:
        busy = " Is it open in another program?" if isinstance(error, PermissionError) and os.name == "nt" else ""
        raise Refusal(f"“{path}” could not be written: {error.strerror or error}.{busy}") from None
    finally:
        with suppress(OSError):
            partial.unlink()


def check_not_input(path: Path, inputs: Iterable[str | int]) -> None:
    if any(is_same_file(path, each) for each in inputs):
        raise Refusal(f"“{path.name}” is the input, which is never written to. Choose another name.")


def is_same_file(path: Path, other: str | int) -> bool:
    """Through any link. `other` is a name or a descriptor."""
    # A file that has gone, or that lies on another computer, must not stand in the way of saving.
    with suppress(OSError, ValueError):
        return os.path.samestat(path.stat(), os.fstat(other) if isinstance(other, int) else Path(other).stat())
    return False


def _rename(partial: Path, target: Path) -> None:
    deadline = time.monotonic() + _RENAME_PATIENCE_SECONDS
    while True:
        try:
            partial.replace(target)
            return
        except OSError as error:
            busy = isinstance(error, PermissionError) or error.errno == errno.EBUSY
            if not busy or time.monotonic() >= deadline:
                raise
        time.sleep(_RENAME_PAUSE_SECONDS)
        checkpoint()


def _sync_folder(folder: Path) -> None:
    """Make the renaming itself outlast a power cut, on systems that can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
