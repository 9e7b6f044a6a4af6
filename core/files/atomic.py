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
    target = path.resolve()
    partial = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.partial")
    try:
        if target.exists():
            if any(source and Path(source).exists() and target.samefile(source) for source in inputs):
                raise Refusal(f"“{path.name}” is the input, which is never written to. Choose another name.")
            if not os.access(target, os.W_OK):
                raise Refusal(f"“{path.name}” is read-only. Choose another name.")
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        with suppress(OSError):  # a new file has no mode to keep, and a USB stick has no modes at all
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        busy = " Is it open in another program?" * (isinstance(error, PermissionError) and os.name == "nt")
        raise Refusal(f"“{path}” could not be written: {error.strerror or error}.{busy}") from None
    finally:
        with suppress(OSError):
            partial.unlink()
