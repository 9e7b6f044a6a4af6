"""Starts Tugfit: the window, or with `fit` as the first argument, the command."""

import atexit
import gc
import io
import os
import sys
from typing import Any

from core.errors import Refusal


def main() -> int:
    # The solver works on small blocks, for which BLAS threads cost more to start and to wake than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        if sys.argv[1:2] == ["fit"]:
            gc.set_threshold(100_000)  # imports make many objects, and no garbage
            from core.command.run import run

            atexit.register(gc.freeze)  # nor is there any point in looking for it at the exit
            return run(sys.argv[2:], _export)
        from core.command.options import window_parser

        options = window_parser().parse_args()
        from gui.app import launch

        return launch(options)
    except Refusal as refusal:
        print(f"tugfit: {refusal}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _export(*arguments: Any) -> None:
    from gui.export import export_from_command

    export_from_command(*arguments)


if __name__ == "__main__":
    sys.exit(main())
