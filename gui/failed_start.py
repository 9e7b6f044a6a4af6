"""Says why the window could not start, where there may be no console to say it in, and no Qt."""

import ctypes
import sys
from contextlib import suppress
from pathlib import Path

_LOG_NAME = "tugfit-start-error.log"  # in the home folder, where it is found without a manual
_ERROR_ICON = 0x10  # Windows' MB_ICONERROR


def explain_failed_start(cause: str, details: str = "") -> None:
    message = f"Tugfit could not start: {cause}"
    if not (sys.stderr and sys.stderr.isatty()):
        with suppress(OSError, RuntimeError):  # there may be no home
            log = Path.home() / _LOG_NAME
            log.write_text(f"{message}\n\n{details}", "utf-8", "replace")
            message += f"\nThe details are in {log}"
            details = ""
    if sys.stderr:
        print(details + message, file=sys.stderr, flush=True)
    elif sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, message, "Tugfit", _ERROR_ICON)
