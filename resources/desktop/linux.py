"""The freedesktop.org entry, icon and file type, in the user's data folder."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from resources import FOLDER

_ENTRY = "applications/tugfit.desktop"
_COPIES = {
    "mime/packages/tugfit.xml": FOLDER / "desktop" / "tugfit.xml",
    "icons/hicolor/256x256/apps/tugfit.png": FOLDER / "icons" / "tugfit.png",
    "icons/hicolor/scalable/apps/tugfit.svg": FOLDER / "icons" / "tugfit.svg",
}


def install(programs: Path) -> None:
    entry = (FOLDER / "desktop" / "tugfit.desktop").read_text("utf-8")
    _write(_ENTRY, os.fsencode(entry.replace("Exec=tugfit", f"Exec={_command(programs / 'tugfit')}")))
    for name, source in _COPIES.items():
        _write(name, source.read_bytes())
    _refresh()


def remove() -> None:
    for name in (_ENTRY, *_COPIES):
        (_data() / name).unlink(missing_ok=True)
    _refresh()


def _data() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")


def _write(name: str, content: bytes) -> None:
    path = _data() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def _command(program: Path) -> str:
    if re.fullmatch(r"[\w/.+-]+", str(program)):
        return str(program)
    # The specification escapes twice, as an argument and then as a value. Launchers look the first word up before they
    # unescape it, so that word is env.
    argument = re.sub(r'["`$\\]', r"\\\g<0>", str(program))
    return 'env "{}"'.format(argument.replace("\\", "\\\\").replace("%", "%%"))


def _refresh() -> None:
    # The bundle's own libraries are not for the system's programs.
    variables = {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}
    for program, folder in (("update-mime-database", "mime"), ("update-desktop-database", "applications")):
        if shutil.which(program) and (_data() / folder).is_dir():
            subprocess.run([program, _data() / folder], env=variables)
    if (icons := _data() / "icons" / "hicolor").is_dir():
        icons.touch()  # which tells a running desktop to look again
