"""Starts Tugfit: the window, or with `fit` as the first argument, the command."""

import gc
import io
import os
import sys
from typing import Any

from core.errors import Refusal
from core.failures import REFUSED, as_refusal
from core.memory import reuse_freed_memory
from gui.loading import load_qt

_INTERRUPTED = 130  # as shells report Ctrl+C
_RARE_COLLECTIONS = 100_000  # imports make many objects, and no garbage


def start() -> int:
    """As a process. The command then ends at once: to free each module and array would add a twentieth to its time."""
    status = main()
    if _is_command():
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        os._exit(status)
    return status


def _is_command() -> bool:
    return sys.argv[1:2] == ["fit"]


def main() -> int:
    # The solver works on small blocks, for which BLAS threads cost more to start and to wake than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        return _command() if _is_command() else _window()
    except (Refusal, MemoryError) as error:
        if sys.stderr:
            print(f"tugfit: {as_refusal(error)}", file=sys.stderr)
        else:
            from gui.failed_start import explain_failed_start

            explain_failed_start(str(as_refusal(error)))
        return REFUSED
    except KeyboardInterrupt:
        return _INTERRUPTED


def _command() -> int:
    gc.set_threshold(_RARE_COLLECTIONS)
    reuse_freed_memory()
    from core.command.run import run

    return run(sys.argv[2:], _export)


def _window() -> int:
    try:
        from core.command.options import parse_window

        options = parse_window(sys.argv[1:])
        load_qt()
        from gui.app import launch

        return launch(options)
    except (Refusal, MemoryError):
        raise
    except Exception as error:
        import traceback

        from gui.failed_start import explain_failed_start

        explain_failed_start(str(error), traceback.format_exc())
        return 1


def _export(*arguments: Any) -> None:
    from gui.export import export_from_command

    export_from_command(*arguments)


if __name__ == "__main__":
    sys.exit(start())
