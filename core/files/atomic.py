"""Writing a file so that it is either whole and new, or as it was."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from core.errors import Refusal


@contextmanager
def replacing(path: Path, inputs: Iterable[str] = ()) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` once it is safely on disk. `inputs` are never replaced."""
    target = Path(os.path.realpath(path))
    partial = target.parent / f".{target.name[:40]}.{os.urandom(4).hex()}.partial"
    try:
        if target.exists():
            if not target.is_file():
                raise Refusal(f"“{path}” is a folder or a device, not a file. Choose another name.")
            if any(_is_same(target, source) for source in inputs):
                raise Refusal(f"“{path.name}” is the input, which is never written to. Choose another name.")
            if not os.access(target, os.W_OK):
                raise Refusal(f"“{path.name}” is read-only. Choose another name.")
        with partial.open("xb") as file:
            with suppress(OSError):  # a new file has no mode to keep, and a USB stick has no modes at all
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
        _settle(target.parent)
    except OSError as error:
        busy = " Is it open in another program?" * (isinstance(error, PermissionError) and os.name == "nt")
        raise Refusal(f"“{path}” could not be written: {error.strerror or error}.{busy}") from None
    finally:
        with suppress(OSError):
            partial.unlink()


def _is_same(target: Path, source: str) -> bool:
    # A source that has gone, or that lies on another computer, must not stand in the way of saving.
    with suppress(OSError, ValueError):
        return bool(source) and target.samefile(source)
    return False


def _settle(folder: Path) -> None:
    """Make the renaming itself outlast a power cut, on systems that can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
