"""Sets up all that Tugfit needs, in .venv, and runs it. Only Python has to be installed.

python scripts/run.py [FILE] [options]       the window
python scripts/run.py fit FILE [options]     the command
python scripts/run.py test [pytest options]  the tests, with no display
"""

import os
import subprocess
import sys


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Tugfit needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    import qt_libraries
    from environment import ROOT, synced_python

    arguments = sys.argv[1:]
    if arguments[:1] == ["test"]:
        qt_libraries.provide(x11=False)
        python = synced_python(ROOT / ".venv", "--inexact")
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        return subprocess.call([python, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    if arguments[:1] != ["fit"]:
        qt_libraries.provide(x11="DISPLAY" in os.environ and "WAYLAND_DISPLAY" not in os.environ)
    python = synced_python(ROOT / ".venv", "--inexact", "--no-dev")
    return subprocess.call([python, ROOT / "main.py", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
