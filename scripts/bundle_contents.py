"""What the bundle leaves out of all that PyInstaller finds."""

import re
from pathlib import PurePath

from qt_libraries import FOR_X11

# Tugfit never uses the network or a line editor, and GNU Readline is under the GPL alone.
UNUSED_MODULES = [
    "PySide6.QtNetwork", "_hashlib", "_ssl", "_uuid", "curses", "readline", "setuptools", "sqlite3", "ssl", "tkinter",
]  # fmt: skip
# Optional imports lead from scipy.special to the whole of SciPy.
_UNUSED_SCIPY = "fft integrate interpolate ndimage optimize signal sparse spatial stats"
UNUSED_MODULES += [f"scipy.{name}" for name in _UNUSED_SCIPY.split()]

# A list of what stays, so that a new plugin under the GPL alone, as the virtual keyboard is, cannot slip in.
_PLUGINS = re.compile(
    r"platforms/(lib)?q(cocoa|offscreen|wayland|windows|xcb)\.|styles/|iconengines/|imageformats/(lib)?q(ico|svg)\."
    r"|platforminputcontexts/lib(compose|ibus)|platformthemes/libqxdg|wayland-decoration-client/|.*/libxdg-shell"
)
# Only the plugins that are left out need these.
_UNUSED_LIBRARIES = re.compile(r"Qt6?(EglFS|Network|Pdf|Qml|Quick|VirtualKeyboard|WlShell)|opengl32sw", re.IGNORECASE)
# Windows 10 and later have their own C runtime, and never load a program's copy.
_PART_OF_WINDOWS = re.compile(r"(^|/)(api-ms-win-[^/]*|ucrtbase)\.dll$", re.IGNORECASE)
# Of Linux's own libraries, those that a desktop may lack. The rest have to match its drivers and its fonts.
_CARRIED = (*FOR_X11.keys() - {"libX11-xcb.so.1"}, "libxkbcommon.so", "libpython", "libffi.", "libbz2.")
_SYSTEM_FOLDERS = ("/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/")


def wanted(target: str, source: str) -> bool:
    """Whether the file `source` goes into the bundle, at `target`."""
    target = PurePath(target).as_posix()
    if _UNUSED_LIBRARIES.search(target) or _PART_OF_WINDOWS.search(target):
        return False
    if target.startswith("PySide6/"):
        plugin = target.partition("/plugins/")[2]
        return bool(_PLUGINS.match(plugin)) if plugin else "/translations/" not in target
    if re.fullmatch(r"lib[^/]*\.so[^/]*", target):
        if source.startswith(_SYSTEM_FOLDERS):
            return target.startswith(_CARRIED)
        return source.startswith("/")  # the others are links, which Linux does not need and a USB stick cannot hold
    return True
