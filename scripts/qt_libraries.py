"""The system libraries that Qt needs on Linux, where its wheel does not carry them."""

import ctypes
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

# Each library, with its Debian package.
_ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11.so.6": "libx11-6",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
FOR_X11 = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
_FONT = "DejaVu Sans"
_DEBIAN = _ALWAYS | FOR_X11 | {_FONT: "fonts-dejavu-core"}


def provide(x11: bool) -> None:
    """Install what is missing if that needs no password. Otherwise stop, and say how to."""
    absent = missing(x11) if sys.platform == "linux" else []
    if not absent:
        return
    commands = install_commands(absent)
    root = sys.platform == "linux" and os.geteuid() == 0
    if not root:
        commands = [["sudo", *command] for command in commands]
    if commands and (root or _may_sudo()):
        for command in commands:
            print(shlex.join(command), file=sys.stderr)
            subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr)
        if not missing(x11):
            return
    remedy = " && ".join(map(shlex.join, commands)) or "your system's package manager"
    sys.exit(f"Qt needs {', '.join(absent)}. Install them, then run this again. Use:\n\n    {remedy}\n")


def missing(x11: bool) -> list[str]:
    absent = [library for library in (*_ALWAYS, *(FOR_X11 if x11 else ())) if not _loads(library)]
    # Without fontconfig's own tools there is no asking it, and its usual folder has to do.
    has_font = shutil.which("fc-list") or any(Path("/usr/share/fonts").rglob("*.[ot]t[fc]"))
    return absent if has_font else [*absent, _FONT]


def install_commands(absent: list[str]) -> list[list[str]]:
    if shutil.which("apt-get"):
        packages = [_DEBIAN[each] for each in absent]
        return [["apt-get", "update"], ["apt-get", "install", "-y", "--no-install-recommends", *packages]]
    # RPM systems find a package by what it provides.
    provided = ["font(dejavusans)" if each == _FONT else f"{each}()(64bit)" for each in absent]
    return [[manager, "install", "-y", *provided] for manager in ("dnf", "zypper") if shutil.which(manager)][:1]


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _may_sudo() -> bool:
    return bool(shutil.which("sudo")) and not subprocess.run(["sudo", "-n", "true"], capture_output=True).returncode
