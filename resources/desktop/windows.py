"""The shortcuts and the file association, for the current user alone, which needs no administrator."""

import ctypes
import sys
import winreg
from contextlib import suppress
from pathlib import Path
from uuid import UUID

from resources import FOLDER

assert sys.platform == "win32"

_CLASSES = "Software\\Classes\\"
_TYPE = "Tugfit.Project"
_ICON = str(FOLDER / "icons" / "tugfit.ico")
_START_MENU, _DESKTOP = 0x8002, 0x8010  # CSIDL_PROGRAMS and CSIDL_DESKTOPDIRECTORY, created if absent
_ASSOCIATIONS_CHANGED = 0x08000000


def install(programs: Path) -> None:
    program = programs / "tugfit-window.exe"
    for key, value in _keys(program).items():
        winreg.SetValue(winreg.HKEY_CURRENT_USER, _CLASSES + key, winreg.REG_SZ, value)
    for shortcut in _shortcuts():
        _link(shortcut, program)
    _refresh()


def remove() -> None:
    for key in reversed(_keys(Path())):
        with suppress(FileNotFoundError):
            winreg.DeleteKey(winreg.HKEY_CURRENT_USER, _CLASSES + key)
    for shortcut in _shortcuts():
        shortcut.unlink(missing_ok=True)
    _refresh()


def _keys(program: Path) -> dict[str, str]:
    """Each key with its value, parents first."""
    return {
        ".tugfit": _TYPE,
        _TYPE: "Tugfit project",
        rf"{_TYPE}\DefaultIcon": _ICON,
        rf"{_TYPE}\shell": "open",
        rf"{_TYPE}\shell\open": "",
        rf"{_TYPE}\shell\open\command": f'"{program}" "%1"',
    }


def _shortcuts() -> list[Path]:
    """Windows is asked for the folders, since they are often moved to a server or to OneDrive."""
    folder, found = ctypes.create_unicode_buffer(260), []
    for place in (_START_MENU, _DESKTOP):
        ctypes.oledll.shell32.SHGetFolderPathW(None, place, None, 0, folder)
        found.append(Path(folder.value, "Tugfit.lnk"))
    return found


def _link(shortcut: Path, program: Path) -> None:
    """Through COM itself, because managed computers often forbid PowerShell and VBScript."""

    def guid(number: int) -> bytes:
        return UUID(f"{number:08x}-0000-0000-c000-000000000046").bytes_le

    def invoke(interface: ctypes.c_void_p, slot: int, *arguments: object) -> None:
        table = ctypes.cast(interface, ctypes.POINTER(ctypes.POINTER(ctypes.c_void_p)))[0]
        method = ctypes.WINFUNCTYPE(ctypes.HRESULT, *[ctypes.c_void_p] * (1 + len(arguments)))(table[slot])
        method(interface, *arguments)

    shell_link, i_shell_link, i_persist_file = guid(0x21401), guid(0x214F9), guid(0x10B)
    query_interface, set_icon_location, set_path, save = 0, 17, 20, 6
    link, file = ctypes.c_void_p(), ctypes.c_void_p()
    ctypes.oledll.ole32.CoInitialize(None)
    ctypes.oledll.ole32.CoCreateInstance(shell_link, None, 1, i_shell_link, ctypes.byref(link))
    invoke(link, set_path, str(program))
    invoke(link, set_icon_location, _ICON, 0)
    invoke(link, query_interface, i_persist_file, ctypes.byref(file))
    invoke(file, save, str(shortcut), 1)


def _refresh() -> None:
    ctypes.windll.shell32.SHChangeNotify(_ASSOCIATIONS_CHANGED, 0, None, None)
